"""Every kind of input, declared once. To add a reader, add its row to one of the four lists."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from qedash.corpus import wmt
from qedash.corpus.cat import markup, matecat, memoq, pet, phrase, qualitivity, tmx, trados, xliff
from qedash.corpus.cat.bilingual import Export, Segment
from qedash.corpus.files import File, Siblings
from qedash.corpus.part import Part
from qedash.corpus.public import layouts
from qedash.corpus.tables import formats


class FileSet(NamedTuple):
    """Rows that are spread over several files. No later reader sees the files with these suffixes."""

    name: str
    suffixes: Sequence[str]  # none for a public set, which is known by the names of its files
    find: Callable[[Sequence[File]], Iterable[Siblings]]
    read: Callable[[Siblings, bool], Part]  # the flag is true for a job


class TableFormat(NamedTuple):
    """A kind of file that holds tables."""

    name: str
    suffixes: Sequence[str]
    read: Callable[[File, Mapping[str, str]], formats.Sheets]  # given the user's mapping of columns
    if_named: Sequence[str] = ()  # suffixes that count only for a file that the user names


class TableLayout(NamedTuple):
    """A table, in any format, that is known by its headers. Others go to `tables.interpret`."""

    name: str
    headers: set[str]
    read: Callable[[pd.DataFrame, str], Part | Export]


class XmlFormat(NamedTuple):
    """A CAT tool's file. Tools share suffixes, so the content decides: the first that fits is used."""

    name: str
    suffixes: Sequence[str]
    root: str
    read: Callable[[markup.Element], Iterable[Segment]]
    advice: str  # how to get the raw MT out of this tool
    namespace: str = ""  # of a dialect of XLIFF 1.2


FILE_SETS = (
    FileSet("WMT12", (), layouts.find_wmt12, layouts.read_wmt12),
    FileSet("IWSLT2019", (), layouts.find_iwslt2019, layouts.read_iwslt2019),
    FileSet("WMT folders", sorted(wmt.SUFFIXES), wmt.find_siblings, wmt.read_wmt),
)
TABLE_FORMATS = (
    TableFormat("CSV", (".csv", ".tsv", ".tab"), formats.read_csv, if_named=(".txt", "")),
    TableFormat("Parquet", (".parquet",), formats.read_parquet),
    TableFormat("Excel", (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), formats.read_workbook),
    TableFormat("JSON", (".jsonl", ".ndjson", ".json"), formats.read_json),
)
TABLE_LAYOUTS = (
    TableLayout("MateCat", matecat.HEADERS, matecat.read_matecat),
    TableLayout("MQM", layouts.MQM_HEADERS, layouts.read_mqm),
    TableLayout("DivEMT", layouts.DIVEMT_HEADERS, layouts.read_divemt),
)
XML_FORMATS = (
    XmlFormat("Phrase", (".mxliff",), "xliff", phrase.read, phrase.ADVICE, phrase.NAMESPACE),
    XmlFormat("memoQ", (".mqxliff",), "xliff", memoq.read, memoq.ADVICE, memoq.NAMESPACE),
    XmlFormat("Trados", (".sdlxliff",), "xliff", trados.read, trados.ADVICE, trados.NAMESPACE),
    XmlFormat("XLIFF", (".xliff", ".xlf"), "xliff", xliff.read, xliff.ADVICE),
    XmlFormat("TMX", (".tmx",), "tmx", tmx.read, tmx.ADVICE),
    XmlFormat("PET", (".per", ".pej"), "job", pet.read, pet.ADVICE),
    XmlFormat("Qualitivity", (".xml",), "QualitivityProfessional", qualitivity.read, qualitivity.ADVICE),
)
