"""The line-aligned files of the WMT quality estimation tasks: train.src, train.mt, train.pe and so on."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from qedash.corpus.columns import SPLITS
from qedash.corpus.files import File, Siblings, list_files
from qedash.corpus.messages import bad_row, counted, quoted
from qedash.corpus.names import is_language
from qedash.corpus.part import Part
from qedash.corpus.public.registry import CREDITS, MLQE_PE_PAIRS
from qedash.corpus.tables.labels import read_hter
from qedash.corpus.tables.numbers import read_numbers
from qedash.errors import QedashError

_TEXTS = {".src": "source", ".source": "source", ".mt": "mt", ".target": "mt", ".pe": "post_edit"}
SUFFIXES = {*_TEXTS, ".hter", ".add-labels", ".tags", ".source_tags", ".src_tags", ".alignments", ".ref"}

_SYSTEMS = ("smt", "nmt", "pbmt", "pbsmt")
_ADD_LABELS = 12  # seconds, ten counts of keys, the editor


def find_siblings(files: Iterable[File]) -> list[Siblings]:
    """The files that share a folder and a stem, by suffix."""
    found: dict[PurePosixPath, dict[str, File]] = {}
    for file in files:
        if file.suffix in SUFFIXES:
            found.setdefault(file.path.with_suffix(""), {})[file.suffix] = file
    return [siblings for siblings in found.values() if siblings.keys() & {*_TEXTS, ".hter"}]


def read_wmt(siblings: Siblings, job: bool) -> Part:
    texts = {column: siblings[suffix] for suffix, column in _TEXTS.items() if suffix in siblings}
    any_file = next(iter(siblings.values()))
    stem = any_file.relative.removesuffix(any_file.path.suffix)
    for column, suffix in (("source", ".src"), ("mt", ".mt")):
        if column not in texts:
            raise QedashError(
                f"{quoted(stem + suffix)} is missing: give the whole folder of line-aligned files."
            )
    labels = {suffix: siblings[suffix] for suffix in (".hter", ".add-labels") if suffix in siblings}
    if job:
        texts.pop("post_edit", None)
    lines = aligned_lines(
        texts | {suffix: labels[suffix] for suffix in labels if suffix != ".hter" or not job}
    )

    rows = lines[list(texts)].assign(tokenized=True, **_named_in(any_file.path))
    notes: list[str] = []
    if ".hter" in lines:
        rows["hter"], notes = read_hter(lines[".hter"].rename("HTER"), labels[".hter"].name)
    if ".add-labels" in lines:
        added = _read_add_labels(lines[".add-labels"], labels[".add-labels"].name)
        rows = rows.join(added[["editor"]] if job else added)
    return Part(quoted(stem), rows, notes, _credit(siblings, any_file.path.parent.name, len(rows)))


def aligned_lines(files: Mapping[str, File]) -> pd.DataFrame:
    """A column for each file, indexed by line number."""
    columns = {name: file.lines() for name, file in files.items()}
    # Blank lines at the end of a file do not count against the others.
    filled = {
        name: max((i for i, line in enumerate(lines, 1) if line), default=0)
        for name, lines in columns.items()
    }
    longest = max(filled, key=filled.__getitem__)
    n = filled[longest]
    for name, lines in columns.items():
        if len(lines) < n:
            raise QedashError(
                f"{files[name].name} has {counted(len(lines), 'line')} but {files[longest].name} has "
                f"{n:,}, so they are not line-aligned."
            )
    return pd.DataFrame(
        {name: lines[:n] for name, lines in columns.items()}, pd.RangeIndex(1, n + 1), dtype="str"
    )


def published_word_tags(path: str | Path) -> pd.DataFrame:
    """The `.tags` files under `path`, in the order of `load(path)`: language, split, mt and `bad`.

    `bad` holds a boolean for each MT token. The tags of the gaps between tokens are left out.
    """
    return pd.concat(_word_tags(list_files(Path(path))), ignore_index=True)


def _word_tags(files: list[File]) -> Iterator[pd.DataFrame]:
    for siblings in find_siblings(files):
        if ".tags" in siblings:
            lines = aligned_lines({"mt": siblings[".mt"], "bad": siblings[".tags"]})
            bad = [np.array(tags.split()[1::2]) == "BAD" for tags in lines["bad"]]
            yield lines.assign(bad=bad, **_named_in(siblings[".mt"].path))


def _read_add_labels(lines: pd.Series, origin: str) -> pd.DataFrame:
    widths = lines.str.rstrip().str.count("\t") + 1
    if (wrong := widths != _ADD_LABELS).any():
        raise bad_row(
            origin, wrong.idxmax(), "expected seconds, ten counts of keys and the editor, with tabs"
        )
    cells = lines.str.split("\t", expand=True)
    numbers = [
        read_numbers(cells[i].rename(f"value {i + 1}"), origin, whole=i > 0) for i in range(_ADD_LABELS - 1)
    ]
    return pd.DataFrame(
        {"seconds": numbers[0], "keystrokes": sum(numbers[1:]), "editor": cells[_ADD_LABELS - 1]}
    )


def _named_in(path: PurePosixPath) -> dict[str, str]:
    """What names such as en-de.smt/train.smt.src or ro-en-dev/dev.src say about their rows."""
    names = [path.stem.lower(), *(folder.lower() for folder in reversed(path.parts[-4:-1]))]
    words = re.findall("[a-z]+", " ".join(names[:2]))
    pairs = re.findall(r"(?<![a-z])(?=([a-z]{2})[-_]([a-z]{2})(?![a-z]))", " ".join(names))
    found = {
        "language": ["-".join(pair) for pair in pairs if pair[0] != "mt" and all(map(is_language, pair))],
        "system": [word for word in words if word in _SYSTEMS],
        "split": [SPLITS[word] for word in words if word in SPLITS],
    }
    return {column: values[0] for column, values in found.items() if values}


def _credit(siblings: Siblings, folder: str, rows: int) -> str:
    """Known by their layout and size, since teams use the same file names for their own data."""
    if rows >= 1000 and ".source_tags" in siblings and folder.startswith(MLQE_PE_PAIRS):
        return CREDITS["mlqe-pe"]
    if rows >= 1000 and ".add-labels" in siblings and re.search(r"[._][sn]mt", siblings[".add-labels"].name):
        return CREDITS["wmt18"]
    return ""
