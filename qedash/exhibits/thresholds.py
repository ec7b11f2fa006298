"""Which segments can go to light review, and which are not worth post-editing."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from qedash.effort import Label
from qedash.exhibits.kinds import Exhibit, Figure, Note, Table
from qedash.plots.routing import plot_routing
from qedash.plots.threshold_curves import plot_slips, plot_speed
from qedash.study import Study
from qedash.study.planning import Policy, default_policy, threshold_segments, threshold_table
from qedash.study.planning.thresholds import EVERYONE, easier_half_speeds

_HEADERS = {
    "editor": "Editor",
    "segments": "Held-out segments",
    "threshold": "Threshold",
    "light_share": "Light review",
    "post_edit_share": "Post-edit",
    "retranslate_share": "Retranslate",
    "slipped_segments": "Segments slipped",
    "slip_rate": "Slip rate",
    "retranslation_justified": "Rightly retranslated",
    "words_per_second_without_qe": "Words/s without QE",
    "words_per_second_with_qe": "Words/s with QE",
}
_PERCENTAGES = ("Light review", "Post-edit", "Retranslate", "Slip rate", "Rightly retranslated")


def thresholds(
    study: Study, language: str, policy: Policy | None = None, *, brief: bool = False
) -> Iterator[Exhibit]:
    label, policy = study.label, policy or default_policy(study)
    table = threshold_table(threshold_segments(study, language), label, policy)
    yield Note(_describe_policy(label, policy))
    yield Figure("Where would the words go?", plot_routing, table, _describe_routing(table, label, policy))
    if not brief:
        yield Figure(
            "How many errors would slip through?",
            partial(plot_slips, risk=policy.risk),
            table,
            f"Without QE, {_team(table)['slip_rate'].iloc[-1]:.0%} of these segments would slip through. "
            f"A threshold is recommended only if its slips stay under {100 * policy.risk:g}% with "
            "90% confidence, so it lies somewhat below the dashed line.",
        )
    if table["words_per_second_without_qe"].notna().any():
        yield Figure(
            "Does QE find the quick segments?",
            plot_speed,
            table,
            "On the half of their words that was predicted easiest, editors averaged {:.2f} words a second, "
            "against {:.2f} on segments picked without QE. These are real times of full post-editing, "
            "less breaks.".format(*easier_half_speeds(table)),
        )
    if brief:
        return
    chosen = table.loc[table["chosen"], list(_HEADERS)].replace({"editor": {EVERYONE: "Everyone"}})
    yield Table(
        "A threshold for each editor",
        chosen.dropna(axis="columns", how="all").rename(columns=_HEADERS),
        "No threshold means too few held-out segments, or too many slips, to prove one safe.",
        formats=dict.fromkeys(_PERCENTAGES, ".0%") | {"Threshold": ".1%" if label.is_share else ".3g"},
    )


def _describe_policy(label: Label, policy: Policy) -> str:
    worse = "under" if label.high_is_good else "over"
    return (
        f"A segment slips through if it gets only a light review but really comes to {worse} "
        f"{label.in_words(policy.tolerance)}. Segments predicted at {worse} "
        f"{label.in_words(policy.retranslate)} go to retranslation. All figures are from held-out "
        "segments, which the model never saw."
    )


def _describe_routing(table: pd.DataFrame, label: Label, policy: Policy) -> str:
    """What the chosen thresholds would have done for the whole team."""
    row = _team(table).query("chosen").iloc[0]
    if pd.isna(row["threshold"]):
        light = (
            f"Send nothing to light review: {row['segments']:,} held-out segments show no threshold that "
            f"is sure to keep slips under {100 * policy.risk:g}%."
        )
    else:
        level = f"{'at least' if label.high_is_good else 'at most'} {label.in_words(row['threshold'])}"
        opening = "Send" if policy.light is None else "Your threshold sends"
        light = (
            f"{opening} segments with a prediction of {level} to light review: "
            f"{row['light_share']:.0%} of the words."
        )
    if row["light_segments"]:
        light += (
            f" Of those {row['light_segments']:,} segments, {row['slipped_segments']:,} "
            f"({row['slip_rate']:.0%}) would have slipped through."
        )
    if pd.isna(row["retranslation_justified"]):
        return f"{light} No segment was predicted to need retranslation."
    return (
        f"{light} Retranslation would get {row['retranslate_share']:.1%} of the words, and "
        f"{row['retranslation_justified']:.0%} of those segments really were that bad."
    )


def _team(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["editor"] == EVERYONE]
