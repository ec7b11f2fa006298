"""What was read, what was set aside, and whose work it is."""

from collections.abc import Iterator
from functools import partial

from qedash.corpus import public_table
from qedash.corpus.columns import LABELS, TEXTS
from qedash.corpus.messages import counted
from qedash.exhibits.kinds import Exhibit, Figure, Table, Text
from qedash.phrases import rounded
from qedash.plots.label_histogram import plot_label_histogram
from qedash.study import Study
from qedash.study.evaluation.counts import editor_counts, label_histogram, segment_counts
from qedash.study.testing import describe_tests

_HEADERS = {
    "language": "Language pair",
    "editor": "Editor",
    "training": "Training rows",
    "set_aside": "Set aside",
    "total": "Total",
    "train": "Train",
    "test": "Test",
    "overlap": "Source also in another pair",
}


def what_was_read(study: Study) -> Iterator[Exhibit]:
    corpus, table = study.corpus, study.corpus.table
    rows = counted(len(table), "simulated row" if corpus.simulated else "row")
    editors, pairs = (
        counted(table["editor"].nunique(), "editor"),
        counted(table["language"].nunique(), "language pair"),
    )
    yield Text("What was read", [f"{corpus.name}: {rows} from {editors} in {pairs}.", *corpus.notes])
    if corpus.credits:
        yield Text("Credit and terms", corpus.credits)


def what_is_used(study: Study) -> Iterator[Exhibit]:
    if study.notes:
        yield Text("What this selection leaves out", study.notes)
    counts, label = editor_counts(study), study.label
    fewest, most = counts["training"].min(), counts["training"].max()
    each = f"{most:,}" if fewest == most else f"between {fewest:,} and {most:,}"
    yield Table(
        "How much work each editor has",
        counts.rename(columns=_HEADERS | {"test": "Test rows", "mean": f"Mean ({label.unit})"}),
        f"Models learn from {counts['training'].sum():,} rows, {each} an editor, and are judged on "
        f"{counts['test'].sum():,} others that they never see. " + " ".join(describe_tests(study)),
        page_size=20,
    )
    low, median, high = study.rows["actual"].quantile([0.25, 0.5, 0.75]).map(rounded)
    yield Figure(
        "How effort is spread over the segments",
        partial(plot_label_histogram, unit=f"{label.title}, in {label.unit}"),
        label_histogram(study),
        f"The middle segment has {median} {label.unit}, and half of all segments lie between {low} and "
        f"{high}. "
        "The last bar includes the highest 1%.",
    )


def every_row(study: Study) -> Iterator[Exhibit]:
    table = public_table(study.corpus)
    yield Table(
        "Every row, as qedash understood it",
        table,
        "The CSV holds all columns, and reads back to the same data.",
        columns=[name for name in ("language", "editor", *TEXTS, *LABELS) if name in table],
        page_size=8,
    )


def papers_table_1(study: Study) -> Iterator[Exhibit]:
    counts = segment_counts(study)
    total, train, test, overlap = counts.loc[
        counts["editor"] == "", ["total", "train", "test", "overlap"]
    ].sum()
    sentence = f"Of {total:,} segments, {train:,} train the models and {test:,} are kept aside to test them."
    if overlap:
        sentence += (
            f" For {overlap / total:.0%} of them the source text also occurs in another language pair."
        )
    elif len(study.languages) > 1:
        sentence += " The language pairs share no source text."
    table = counts.assign(editor=counts["editor"].replace("", "everyone")).rename(columns=_HEADERS)
    yield Table("Table 1. Segments of each editor", table, sentence, page_size=16)
