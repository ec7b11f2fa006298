"""A job's forecast in a manager's words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from qedash.corpus.messages import counted
from qedash.corpus.names import UNKNOWN
from qedash.corpus.origins import is_match
from qedash.effort.labels import word_counts
from qedash.phrases import listed, with_name
from qedash.stats.sizes import FEWEST_TO_COMPARE
from qedash.study.planning.forecast_options import Terms
from qedash.study.planning.jobs import EstimatedJob, JobPart
from qedash.study.planning.thresholds import LIGHT, RETRANSLATE


def describe_part(
    piece: JobPart, alone: pd.DataFrame, shares: pd.DataFrame, chosen: dict[str, np.ndarray]
) -> Iterator[str]:
    """One language pair's size, its shortest forecast, and its split. `chosen` has each editor's rows."""
    first = alone.loc[alone["hours"].idxmin()] if "hours" in alone else alone.iloc[0]
    size = [counted(first[f"{noun}s"], noun) for noun in ("segment", "word") if f"{noun}s" in alone]
    yield f"The job has {' and '.join(size)}{with_name(' in {}', piece.language)}."
    yield from _make_up(piece)
    yield from _short_records(piece)
    if piece.edits:
        rates = alone["edit_rate"].agg(["min", "max"]).map("{:.0%}".format).unique()
        varies = ", depending on the editor" if len(rates) > 1 else ""
        yield f"Expect {' to '.join(rates)} of the words to be edited{varies}."
    if "hours" not in alone:
        return
    if not piece.times:
        yield f"At the pace that you gave, one editor needs {_duration(first['hours'])}{_cost(first)}."
    else:
        hours, lower, upper = (_duration(first[name]) for name in ("hours", "hours_lower", "hours_upper"))
        who = "One editor" if first["editor"] == UNKNOWN else first["editor"]
        rivals = alone[(alone["hours_lower"] < first["hours_upper"]) & (alone["editor"] != first["editor"])]
        sentence = f"{who} alone would need {hours} (likely {lower} to {upper}){_cost(first)}."
        if len(rivals):
            sentence += (
                f" That is the shortest forecast, but {listed(list(rivals['editor']))} may be as quick."
            )
        elif len(alone) > 1:
            sentence += " That is clearly the shortest forecast."
        yield sentence
    if len(shares) > 1:
        total, longest = shares.sum(numeric_only=True), _duration(shares["hours"].max())
        sentence = f"Split among {len(shares)} editors{_cost(total)}, the longest share takes {longest}."
        if piece.times:
            sentence += f" To be safe, allow {_duration(_last_finish(piece, chosen))} for the last to finish."
        yield sentence


def _make_up(piece: JobPart) -> Iterator[str]:
    """The parts of the job that are costed apart, or that the past work says little about."""
    table, novelty = piece.prepared.table, piece.prepared.novelty
    words = word_counts(table)

    def size(chosen: np.ndarray | pd.Series) -> str:
        chosen = np.asarray(chosen, bool)
        return f"{counted(chosen.sum(), 'segment')}, {words[chosen].sum() / words.sum():.0%} of the words"

    if (matches := is_match(table)).any():
        yield f"Memory matches: {size(matches)}."
    if piece.times and (repeated := piece.times[piece.editors[0]].segments["costed_as_repetition"]).any():
        yield (
            f"Repetitions: {size(repeated)}. Each is costed at {piece.repetition_cost:.0%} of its first "
            "occurrence."
        )
    if (unfamiliar := ~novelty["familiar"]).any():
        yield f"Unlike anything in the past work: {size(unfamiliar)}. The likely ranges allow for that."
    if suppliers := sorted(set(novelty["new_supplier"]) - {""}):
        yield describe_new_suppliers(suppliers)


def describe_new_suppliers(names: list[str]) -> str:
    return (
        f"The past work has nothing from {listed(names)}, so those segments are taken to be like its usual "
        "MT, with wider ranges."
    )


def _short_records(piece: JobPart) -> Iterator[str]:
    """A warning that belongs beside the figures, since work may be handed out by them."""
    estimates = [*piece.edits.items(), *piece.times.items()]
    short = list(dict.fromkeys(name for name, found in estimates if 0 < found.record < FEWEST_TO_COMPARE))
    if short:
        whose = with_name(" on {}", listed(short))
        yield (
            f"There is too little data{whose} (under {FEWEST_TO_COMPARE} different past segments), so take "
            "those figures as a guess."
        )


def _last_finish(piece: JobPart, chosen: dict[str, np.ndarray]) -> float:
    """The hours within which all of them are done, 19 times in 20."""
    draws = np.random.default_rng(0).standard_normal((len(chosen), 4_000))
    seconds = [
        piece.times[name].total(rows).quantile(z)
        for (name, rows), z in zip(chosen.items(), draws, strict=True)
    ]
    return float(np.quantile(np.max(seconds, axis=0), 0.95)) / 3600


def _cost(row: pd.Series) -> str:
    return f", at a cost of about {row['cost']:,.{0 if row['cost'] >= 100 else 2}f}" if "cost" in row else ""


def _duration(hours: float) -> str:
    if hours >= 1.5:
        return f"{hours:,.{1 if hours < 20 else 0}f} hours"
    return (
        counted(round(hours * 60), "minute") if hours * 60 >= 1.5 else counted(round(hours * 3600), "second")
    )


def describe_advice(segments: pd.DataFrame, terms: Terms) -> Iterator[str]:
    counts = segments["advice"].value_counts() if "advice" in segments else {}
    if LIGHT in counts:
        yield f"Segments that look good enough for light review: {counts[LIGHT]:,}."
    if RETRANSLATE in counts:
        yield (
            f"Segments that may not be worth post-editing, with over {terms.retranslate:.0%} of their words "
            f"expected to change: {counts[RETRANSLATE]:,}."
        )


def caveats(estimated: EstimatedJob, terms: Terms) -> Iterator[str]:
    for reason, count in estimated.job.table["skipped"].value_counts().items():
        if reason:
            yield f"Segments left out of every total ({reason}): {count:,}."
    for piece in estimated.parts:
        where = with_name(" in {}", piece.language)
        for what, estimates in (("post-edits", piece.edits), ("times", piece.times)):
            if strangers := [name for name, estimate in estimates.items() if estimate.task < 0]:
                yield (
                    f"No past {what}{where} for {listed(strangers)}: the forecast is for a "
                    "typical editor, with a wider range."
                )
        if not piece.times:
            remedy = (
                "hours follow from your rate and have no range"
                if terms.words_per_hour
                else ("give a words-per-hour rate to get hours")
            )
            yield f"The past work{where} has no editing times: {remedy}."
    if any(piece.times for piece in estimated.parts):
        yield (
            "Hours are time spent post-editing every segment, without breaks or any other work. "
            "A likely range holds the real figure about 9 times in 10."
        )
