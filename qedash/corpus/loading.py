"""Any mix of files, folders, archives and public sets becomes one corpus."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from qedash import progress
from qedash.corpus import wmt
from qedash.corpus.assemble import assemble
from qedash.corpus.cat import matecat
from qedash.corpus.cat.bilingual import Export
from qedash.corpus.cat.rows import as_parts
from qedash.corpus.corpus import Corpus
from qedash.corpus.files import TAR_SUFFIXES, ZIP_SUFFIXES, File, list_files
from qedash.corpus.messages import counted, joined, quoted
from qedash.corpus.part import Part
from qedash.corpus.public.download import locate
from qedash.corpus.public.layouts import read_file_sets, read_known_table
from qedash.corpus.tables import formats
from qedash.corpus.tables.headers import UnknownColumns, with_plain_headers
from qedash.corpus.tables.interpret import interpret
from qedash.errors import QedashError

_XML_SUFFIXES = (".mxliff", ".mqxliff", ".sdlxliff", ".xliff", ".xlf", ".tmx", ".per", ".pej", ".xml")
SUFFIXES = (
    *formats.SUFFIXES,
    ".txt",
    *_XML_SUFFIXES,
    *ZIP_SUFFIXES,
    *TAR_SUFFIXES,
    ".gz",
    *sorted(wmt.SUFFIXES),
)
"""Of every file that `load` reads."""


@progress.reported
def load(
    *data: str | Path,
    tokenized: bool = False,
    columns: Mapping[str, str] | None = None,
    job: bool = False,
) -> Corpus:
    """Read files, folders, archives and public sets (by name) into one segment table.

    `columns` maps our column names to a table's headers. A `job` is work still to be done: it needs
    no label, and keeps every row in order, with the reason in `skipped` where one cannot be predicted.
    """
    if not data:
        raise QedashError("Name at least one file, folder or public set.")
    with progress.stage(0.1):
        paths = [locate(item) for item in progress.each(data)]
    name = _name(paths)
    with progress.stage(0.3):
        parts = _read([file for path in paths for file in list_files(path)], name, columns or {}, job)
    with progress.stage():
        return assemble(parts, name, tokenized=tokenized, job=job)


@progress.reported
def from_frame(
    frame: pd.DataFrame,
    name: str = "The table",
    *,
    tokenized: bool = False,
    columns: Mapping[str, str] | None = None,
    job: bool = False,
    simulated: bool = False,
) -> Corpus:
    """Read a DataFrame as `load` reads a table."""
    one = interpret(formats.numbered(frame), quoted(name), columns or {}, job)
    one.simulated |= simulated
    return assemble([one], name, tokenized=tokenized, job=job)


def _name(paths: Sequence[Path]) -> str:
    names = list(dict.fromkeys(path.name or path.resolve().name for path in paths))
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more"


def _read(files: list[File], name: str, columns: Mapping[str, str], job: bool) -> list[Part]:
    """The parts in the order of their files, which is the order of a job's rows."""
    public, files = read_file_sets(files)
    found: list[Part | Export] = [*public]
    aligned = wmt.find_siblings(file for file in files if file.suffix in wmt.SUFFIXES)
    starts = {next(iter(siblings.values())): siblings for siblings in aligned}
    notes: list[str] = []
    ignored = []
    for file in progress.each(files, "Reading"):
        if file in starts:
            found.append(wmt.read_wmt(starts[file], job))
        elif file.suffix in wmt.SUFFIXES:
            continue
        elif file.suffix in formats.SUFFIXES or (file.named and file.suffix in (".txt", "")):
            found += _read_tables(file, columns, job, notes)
        elif file.suffix in _XML_SUFFIXES and (export := _read_xml(file)):
            found.append(export)
        elif file.named:
            raise QedashError(f"{file.name} is not a table, a CAT-tool file or an archive that qedash reads.")
        else:
            ignored.append(file.name)
    if not found:
        raise QedashError(f"{quoted(name)} holds no table, CAT-tool file or line-aligned .src and .mt files.")
    if ignored:
        notes.append(f"Ignored {counted(len(ignored), 'file')} of other kinds: {joined(ignored)}.")
    parts = as_parts(found, job)
    parts[-1].notes += notes
    return parts


def _read_xml(file: File) -> Export | None:
    from qedash.corpus.cat.formats import read_xml  # only these files need lxml

    return read_xml(file)


def _read_tables(file: File, columns: Mapping[str, str], job: bool, notes: list[str]) -> list[Part | Export]:
    """A workbook may have sheets of other things beside those with segments."""
    found: list[Part | Export] = []
    unread = {}
    for origin, cells in formats.read_sheets(file, columns).items():
        try:
            plain = with_plain_headers(cells)
            if set(plain.columns) >= matecat.HEADERS:
                found.append(matecat.read_matecat(plain, origin))
            else:
                found.append(read_known_table(plain, origin) or interpret(cells, origin, columns, job))
        except UnknownColumns as error:
            unread[origin] = (len(cells), error)
    if not found:
        raise max(unread.values(), key=lambda sheet: sheet[0])[1]
    if unread:
        notes.append(f"Ignored {counted(len(unread), 'sheet')} without the columns needed: {joined(unread)}.")
    return found
