"""What routing segments by their predicted effort would have done on held-out work."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qedash.effort import Label
from qedash.effort.labels import choose_label, word_counts
from qedash.errors import QedashError
from qedash.phrases import with_name
from qedash.stats.multiple_tests import proven_safe
from qedash.stats.sizes import FEWEST_TO_CHOOSE
from qedash.study import Study
from qedash.study.testing import held_out_predictions

LIGHT, POST_EDIT, RETRANSLATE = "Light review", "Post-edit", "Retranslate"
EVERYONE = ""  # in the `editor` column

_SHARES = np.linspace(0.01, 1, 100)


@dataclass(frozen=True)
class Policy:
    """All values are in the label's unit; times and keystrokes are per word."""

    tolerance: float  # a lightly reviewed segment whose real effort is worse than this has slipped through
    retranslate: float  # segments predicted to be worse than this are translated afresh
    risk: float = 0.1  # the share of lightly reviewed segments that may slip through
    light: float | None = None  # the light-review threshold; None takes each editor's recommended one

    def __post_init__(self) -> None:
        if not 0 < self.risk < 1:
            raise QedashError("The risk must be above 0% and below 100%.")


def default_policy(study: Study) -> Policy:
    """The label's usual levels if it has any, or else the training rows' median and worst tenth."""
    if study.label.routing:
        return Policy(*study.label.routing)
    values = study.label.comparable(study.rows["actual"], word_counts(study.rows))[~study.rows["held_out"]]
    tolerance, retranslate = np.quantile(values, [0.5, 0.1 if study.label.high_is_good else 0.9]).round(2)
    return Policy(float(tolerance), float(retranslate))


def threshold_segments(study: Study, language: str) -> pd.DataFrame:
    """Held-out rows: language, editor, group, words, predicted, real, and seconds (NaN where unusable)."""
    rows = held_out_predictions(study, language)
    if (sources := rows["group"].nunique()) < FEWEST_TO_CHOOSE:
        raise QedashError(
            f"There is too little data to try thresholds: that takes {FEWEST_TO_CHOOSE} different held-out "
            f"segments, and there are {sources}{with_name(' in {}', language)}."
        )
    seconds = np.nan
    if "seconds" in rows and rows["seconds"].notna().any():
        seconds = choose_label(rows, "seconds").usable_rows(rows)[0]["actual"]
    return rows[["language", "editor", "group"]].assign(
        words=word_counts(rows),
        predicted=study.label.comparable(rows["prediction"], word_counts(rows)),
        real=study.label.comparable(rows["actual"], word_counts(rows)),
        seconds=seconds,
    )


def threshold_table(segments: pd.DataFrame, label: Label, policy: Policy) -> pd.DataFrame:
    """Every light-review threshold of one language pair, for everyone and for each editor.

    Rows go from no light review at all to the laxest threshold. `recommended` and `chosen` mark one each.
    """
    sign = -1.0 if label.high_is_good else 1.0  # from here on, high is bad
    segments = segments.assign(
        predicted=sign * segments["predicted"], serious=sign * segments["real"] > sign * policy.tolerance
    )
    segments["hopeless"] = sign * segments["real"] > sign * policy.retranslate
    rows = segments.sort_values("predicted", kind="stable")
    editors = list(rows.groupby("editor")) if rows["editor"].nunique() > 1 else []
    tables = {
        (rows["language"].iloc[0], name): _one_editor(own, policy, sign)
        for name, own in [(EVERYONE, rows), *editors]
    }
    return pd.concat(tables, names=["language", "editor"]).reset_index([0, 1]).reset_index(drop=True)


def easier_half_speeds(table: pd.DataFrame) -> tuple[float, float]:
    """Words a second with and without QE, within editors, since quick ones would flatter the team's."""
    timed = table.dropna(subset="words_per_second_with_qe")
    own = timed[timed["editor"] != EVERYONE] if timed["editor"].nunique() > 1 else timed
    halves = own.loc[(own["light_share"] - 0.5).abs().groupby(own["editor"]).idxmin()]
    speeds = halves[["words_per_second_with_qe", "words_per_second_without_qe"]]
    with_qe, without = np.average(speeds, axis=0, weights=halves["segments"])
    return with_qe, without


def _one_editor(rows: pd.DataFrame, policy: Policy, sign: float) -> pd.DataFrame:
    predicted = rows["predicted"].to_numpy()
    # Candidates depend on predictions alone, never on the outcomes that they are tested on.
    candidates = np.unique(np.ceil(np.quantile(predicted, _SHARES) * 200) / 200)
    own = [] if policy.light is None else [sign * policy.light]
    thresholds = np.unique([-np.inf, *candidates, *own])
    light = np.searchsorted(predicted, thresholds, "right")
    kept = np.maximum(light, np.searchsorted(predicted, sign * policy.retranslate, "right"))

    def first(count: np.ndarray | int, values: pd.Series) -> np.ndarray:
        return np.append(0.0, np.cumsum(values.to_numpy(float)))[count]

    def speed(count: np.ndarray | int) -> np.ndarray:
        timed = rows["seconds"].notna()
        return _share(first(count, rows["words"] * timed), first(count, rows["seconds"].fillna(0)))

    words, slipped = rows["words"].sum(), first(light, rows["serious"])
    # Two editors' work on one source is not two pieces of evidence.
    sources = first(light, ~rows["group"].duplicated())
    table = pd.DataFrame(
        {
            "threshold": np.where(np.isfinite(thresholds), sign * thresholds, np.nan),
            "segments": len(rows),
            "light_segments": light,
            "light_share": first(light, rows["words"]) / words,
            "post_edit_share": (first(kept, rows["words"]) - first(light, rows["words"])) / words,
            "retranslate_share": 1 - first(kept, rows["words"]) / words,
            "slipped_segments": slipped.astype(int),
            "slip_rate": _share(slipped, light),
            "share_of_errors_slipped": _share(slipped, rows["serious"].sum()),
            "retranslation_justified": _share(
                rows["hopeless"].sum() - first(kept, rows["hopeless"]), len(rows) - kept
            ),
            "words_per_second_without_qe": float(speed(len(rows))),
            "words_per_second_with_qe": speed(light),
        }
    )
    tested = np.flatnonzero(np.isin(thresholds, candidates) & (light > 0))
    safe = [0, *tested[proven_safe(table["slip_rate"].to_numpy()[tested], sources[tested], policy.risk)]]
    # However much risk is left to spend, stop where most of the further segments would slip through.
    table["recommended"] = table.index == safe[np.argmax((light - 2 * slipped)[safe])]
    table["chosen"] = thresholds == own[0] if own else table["recommended"]
    return table


def _share(part: np.ndarray, whole: np.ndarray | float) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)
