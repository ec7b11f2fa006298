"""Any mix of files, folders, archives and public sets becomes one corpus."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from qedash import progress
from qedash.corpus import readers
from qedash.corpus.assemble import assemble
from qedash.corpus.cat import markup, xliff
from qedash.corpus.cat.bilingual import Export
from qedash.corpus.cat.rows import as_parts
from qedash.corpus.corpus import Corpus
from qedash.corpus.files import File, Siblings, list_files
from qedash.corpus.messages import counted, joined, quoted
from qedash.corpus.part import Part
from qedash.corpus.public.download import locate
from qedash.corpus.tables import formats
from qedash.corpus.tables.headers import UnknownColumns, with_plain_headers
from qedash.corpus.tables.interpret import interpret
from qedash.errors import QedashError


@progress.reported
def load(
    *data: str | Path,
    tokenized: bool = False,
    columns: Mapping[str, str] | None = None,
    job: bool = False,
) -> Corpus:
    """Read files, folders, archives and public sets (by name) into one segment table.

    Parameters
    ----------
    *data : str or Path
        Any mix of paths and names of public sets.
    tokenized : bool, default False
        Whether the text is already split into tokens by spaces.
    columns : mapping of str to str, optional
        A table's header for each of our column names, such as ``{"mt": "Maschine"}``.
    job : bool, default False
        Whether this is work still to be done. A job needs no label and keeps every row in order.
        Where a row cannot be predicted, `skipped` says why.
    progress : callable, optional
        Called with the share done (0 to 1) and the current step.

    Returns
    -------
    Corpus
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
    """Read a DataFrame as `load` reads a table.

    Parameters
    ----------
    frame : DataFrame
        One row for each editor's work on each segment.
    name : str, default "The table"
        What messages and reports call the data.
    tokenized, columns, job, progress
        As for `load`.
    simulated : bool, default False
        Whether to label the data as simulated wherever it is shown or saved.

    Returns
    -------
    Corpus
    """
    one = interpret(formats.numbered(frame), quoted(name), columns or {}, job)
    one.simulated |= simulated
    return assemble([one], name, tokenized=tokenized, job=job)


def _name(paths: Sequence[Path]) -> str:
    names = list(dict.fromkeys(path.name or path.resolve().name for path in paths))
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more"


def _read(files: list[File], name: str, columns: Mapping[str, str], job: bool) -> list[Part]:
    """The parts in the order of their files, which is the order of a job's rows."""
    found: list[Part | Export] = []
    notes: list[str] = []
    ignored = []
    for item in progress.each(_with_sets_grouped(files), "Reading"):
        if not isinstance(item, File):
            reader, siblings = item
            found.append(reader.read(siblings, job))
        elif read := _read_tables(item, columns, job, notes) or _read_xml(item):
            found += read
        elif item.named:
            raise QedashError(f"{item.name} is not a table, a CAT-tool file or an archive that qedash reads.")
        else:
            ignored.append(item.name)
    if not found:
        raise QedashError(f"{quoted(name)} holds no table, CAT-tool file or line-aligned .src and .mt files.")
    if ignored:
        notes.append(f"Ignored {counted(len(ignored), 'file')} of other kinds: {joined(ignored)}.")
    parts = as_parts(found, job)
    parts[-1].notes += notes
    return parts


def _with_sets_grouped(files: list[File]) -> list[File | tuple[readers.FileSet, Siblings]]:
    """Public sets come first. Any other set stands where its first file stood."""
    place = {file: number for number, file in enumerate(files)}
    placed: list[tuple[int, File | tuple[readers.FileSet, Siblings]]] = []
    for reader in readers.FILE_SETS:
        sets = list(reader.find(files))
        for one in sets:
            placed.append((place[next(iter(one.values()))] if reader.suffixes else -1, (reader, one)))
        taken = {file for siblings in sets for file in siblings.values()}
        files = [file for file in files if file not in taken and file.suffix not in reader.suffixes]
    placed += [(place[file], file) for file in files]
    return [item for _, item in sorted(placed, key=lambda pair: pair[0])]


def _read_xml(file: File) -> list[Part | Export]:
    if any(file.suffix in reader.suffixes for reader in readers.XML_FORMATS):
        root = markup.parse(file)
        for reader in readers.XML_FORMATS:
            if reader.root == markup.name_of(root) and reader.namespace in ("", *xliff.dialects(root)):
                simulated = bool(reader.namespace and root.findall("{*}file[@category='simulated']"))
                return [Export(file.name, list(reader.read(root)), reader.advice, simulated)]
    return []


def _read_tables(file: File, columns: Mapping[str, str], job: bool, notes: list[str]) -> list[Part | Export]:
    """A workbook may have sheets of other things beside those with segments."""
    for reader in readers.TABLE_FORMATS:
        if file.suffix in reader.suffixes or (file.named and file.suffix in reader.if_named):
            break
    else:
        return []
    found: list[Part | Export] = []
    unread = {}
    for origin, cells in reader.read(file, columns).items():
        plain = with_plain_headers(cells)
        layout = next((one for one in readers.TABLE_LAYOUTS if one.headers <= set(plain.columns)), None)
        try:
            found.append(layout.read(plain, origin) if layout else interpret(cells, origin, columns, job))
        except UnknownColumns as error:
            unread[origin] = (len(cells), error)
    if not found:
        raise max(unread.values(), key=lambda sheet: sheet[0])[1]
    if unread:
        notes.append(f"Ignored {counted(len(unread), 'sheet')} without the columns needed: {joined(unread)}.")
    return found
