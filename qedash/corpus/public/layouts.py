"""Readers for the public sets that have a layout of their own."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from qedash.corpus.columns import SPLITS
from qedash.corpus.dates import parse_dates
from qedash.corpus.files import File, Siblings
from qedash.corpus.messages import bad_row, counted
from qedash.corpus.names import language_code
from qedash.corpus.origins import MT, SCRATCH
from qedash.corpus.part import Part
from qedash.corpus.public.registry import CREDITS
from qedash.corpus.tables.interpret import as_text
from qedash.corpus.tables.labels import read_hter
from qedash.corpus.tables.numbers import read_numbers, refuse
from qedash.corpus.wmt import aligned_lines
from qedash.errors import QedashError

_WMT12_FILES = {
    "source": "{}_set/source.eng",
    "mt": "{}_set/target_system.spa",
    "post_edit": "{}_set_annotations/target_postedited.spa",
    "score": "{}_set_annotations/target_system.effort",
    "judge": "{}_set_annotations/target_system.effort3scores",
    "feature": "{}.qe.baseline.tsv",
}
_WMT12_SPARE = (
    "README",
    "target_reference.spa",
    "target_system.effort3weights",
    "training.effort",
    "test.effort",
)
_QUEST_IDS = [1000 + n for n in (1, 2, 6, 9, 12, 15, 22, 36, 46, 49, 50, 53, 54, 57, 58, 74, 75)]

_IWSLT_COLUMNS = {"<file_name>": "document", "<S>": "source", "<MT>": "mt", "<PE>": "post_edit"}
MQM_HEADERS = {"system", "seg_id", "rater", "source", "target", "category", "severity"}
_DIVEMT_TEXTS = {"subject_id", "task_type", "lang_id", "src_text", "mt_text", "tgt_text"}
DIVEMT_HEADERS = {*_DIVEMT_TEXTS, "hter", "time_s", "k_total"}


def find_wmt12(files: Sequence[File]) -> Iterator[Siblings]:
    spare = {f"spare {i}": file for i, file in enumerate(files) if file.path.name in _WMT12_SPARE}
    for name in ("training", "test"):
        found = {
            column: file
            for column, pattern in _WMT12_FILES.items()
            for file in files
            if file.path.as_posix().endswith("/" + pattern.format(name))
        }
        if {"source", "mt"} <= found.keys():
            yield found | spare


def read_wmt12(found: Siblings, job: bool) -> Part:
    lines = aligned_lines({column: found[column] for column in _WMT12_FILES if column in found})
    rows = lines.filter(["source", "mt", "post_edit"]).apply(lambda text: text.str.strip())
    if "score" in found:
        rows["score"] = read_numbers(lines["score"], found["score"].name)
    for prefix, suffixes in (("judge", (1, 2, 3)), ("feature", _QUEST_IDS)):
        if prefix in found:
            cells = _cells(lines[prefix].str.strip(), found[prefix].name, [f"{prefix}_{s}" for s in suffixes])
            rows = rows.join(cells.apply(read_numbers, origin=found[prefix].name))
    name = found["source"].path.parent.name.removesuffix("_set")
    rows = rows.assign(language="en-es", split=SPLITS[name])
    return Part(f"WMT12 {name} set", rows, credit=CREDITS["wmt12"])


def find_iwslt2019(files: Sequence[File]) -> Iterator[Siblings]:
    for header in (file for file in files if file.path.name == "header"):
        if {*_IWSLT_COLUMNS, "<time>", "<keystrokes>", "<DA>"} <= set(_headers(header)):
            for file in files:
                if file.path.parent == header.path.parent and file.path.match("ann[0-9]"):
                    yield {"header": header, "rows": file}


def read_iwslt2019(found: Siblings, job: bool) -> Part:
    """One file is one editor. The published HTER seems to be per MT word, so it is measured afresh."""
    file = found["rows"]
    cells = _cells(aligned_lines({"line": file})["line"], file.name, _headers(found["header"]))
    rows = cells[list(_IWSLT_COLUMNS)].rename(columns=_IWSLT_COLUMNS)
    rows = rows.assign(
        language="en-es",
        editor=file.path.name,
        seconds=read_numbers(cells["<time>"], file.name) / 1000,
        keystrokes=read_numbers(cells["<keystrokes>"], file.name),
        direct_assessment=read_numbers(cells["<DA>"], file.name),
    )
    return Part(file.name, rows, credit=CREDITS["iwslt2019"])


def _headers(file: File) -> list[str]:
    return "".join(file.lines()).split("\t")


def _cells(lines: pd.Series, origin: str, names: list[str]) -> pd.DataFrame:
    if lines.empty:
        raise QedashError(f"{origin} is empty.")
    if (wrong := lines.str.count("\t") != len(names) - 1).any():
        raise bad_row(origin, wrong.idxmax(), f"expected {len(names)} values with tabs between them")
    return lines.str.split("\t", expand=True).set_axis(names, axis=1)


def read_mqm(errors: pd.DataFrame, origin: str) -> Part:
    """One row for each error becomes one for each rated translation, with Freitag et al.'s weights."""
    errors = errors.apply(lambda cells: as_text(cells).str.strip())
    category, severity = errors["category"].str.lower(), errors["severity"].str.lower()
    known = severity.isin(["major", "minor", "neutral", "no-error", "no_error"])
    refuse(~known, errors["severity"], origin, "is not major, minor, neutral or no-error")
    penalty = np.select(
        [
            category.str.startswith("non-translation"),
            severity == "major",
            (severity == "minor") & (category == "fluency/punctuation"),
            severity == "minor",
        ],
        [25, 5, 0.1, 1],
    )
    # The marks around each error would give the label away.
    source, mt = (
        errors[name].str.replace("</?v>", "", regex=True).str.strip() for name in ("source", "target")
    )
    rated = pd.DataFrame({"editor": errors["rater"], "source": source, "mt": mt, "system": errors["system"]})
    rated["document"] = errors.get("doc", "")
    rating = rated.groupby(["system", "document", errors["seg_id"], "editor"], sort=False).ngroup()
    rated["mqm"] = pd.Series(penalty, errors.index).groupby(rating).transform("sum").round(6)
    rated = rated[~rating.duplicated()]
    if pair := next(iter(re.findall(r"[_.-]([a-z]{2})([a-z]{2})\.", origin.rpartition("/")[2])), None):
        rated["language"] = "-".join(pair)
    human = rated["system"].str.fullmatch(r"(?i)ref[-.]?[a-d]?|human-.*")
    rated["skipped"] = np.where(human, "a human reference translation, not MT", "")
    note = f"Summed {counted(len(errors), 'MQM annotation')} into {counted(len(rated), 'rated translation')}."
    return Part(origin, rated, [note], CREDITS["wmt-mqm-ted"] if "mqm_ted" in origin else "")


def read_divemt(cells: pd.DataFrame, origin: str) -> Part:
    hter, notes = read_hter(cells["hter"], origin)
    rows = pd.DataFrame(
        {
            "language": "en-" + cells["lang_id"].map(language_code),
            "editor": cells["subject_id"],
            "source": cells["src_text"],
            "mt": cells["mt_text"],
            "post_edit": cells["tgt_text"],
            "hter": hter,
            "seconds": read_numbers(cells["time_s"], origin),
            "keystrokes": read_numbers(cells["k_total"], origin),
            "system": cells["task_type"],
            "origin": np.where(as_text(cells["mt_text"]) == "", SCRATCH, MT),
        }
    )
    if "last_modification_time" in cells:
        rows["date"] = parse_dates(as_text(cells["last_modification_time"]))
    return Part(origin, rows, notes, CREDITS["divemt"])
