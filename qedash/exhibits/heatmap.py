"""Who finds the same segments hard: the heatmap, its tree, and two editors side by side."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from qedash.exhibits.kinds import Exhibit, Figure, Note, Table
from qedash.phrases import listed, rounded
from qedash.plots.dendrogram import plot_dendrogram
from qedash.plots.editor_pair import plot_pair
from qedash.plots.heatmap import MOST_MARKED, plot_heatmap
from qedash.study import Study, relationships
from qedash.study.relationships import camps
from qedash.study.relationships.camps import Camps
from qedash.study.relationships.pair import cell_of
from qedash.study.relationships.wording import noun_for

_NUMBERS = {2: "Two", 3: "Three", 4: "Four", 5: "Five"}
_KEYS = {
    "correlation": "Blue: the same segments are hard for both. White: no relationship. Red: the opposite.",
    "covariance": "This is the paper's matrix M. Cells grow with agreement and with the spread of effort.",
    "normalised": "This is the paper's matrix M, scaled to correlations.",
}


def heatmap(study: Study, language: str, measure: str = "correlation") -> Iterator[Exhibit]:
    """How alike the editors of `study` are in the pair `language`, by a `measure` from `correlations`."""
    cells = relationships.correlations(study, language)
    sentences = [_KEYS[measure]]
    if not cells["supported"].all():
        sentences.append("Grey cells are those that the data cannot support.")
    if (cells["different_material"] & cells["correlation"].notna()).any() and len(cells) <= MOST_MARKED**2:
        sentences.append("A diamond marks two who worked on different material.")
    sentences.append("Only the predictable part of effort counts, and how much each one edits does not.")
    sentences += relationships.camp_findings(cells)
    yield Figure(_headline(Camps(cells)), partial(plot_heatmap, measure=measure), cells, " ".join(sentences))
    if notices := material_notices(cells):
        yield Note(" ".join(notices), "warning")


def material_notices(cells: pd.DataFrame) -> list[str]:
    """Warnings where editors worked on different material."""
    team, notices = Camps(cells), []
    if len(set(team.languages)) > 1:
        notices.append(
            "Different language pairs are different material: a cell between two of them says whether the "
            "same signs of trouble mean effort in both, not whether people would edit a segment alike."
        )
    if odd_ones := list(team.names[team.on_other_material]):
        notices.append(
            f"{listed(odd_ones)} worked on different material from some colleagues (other "
            "kinds of text, or another MT system). They are not directly comparable with them: a difference "
            "may come from the material and not from the person."
        )
    return notices


def tree(study: Study, language: str) -> Iterator[Exhibit]:
    nodes = relationships.dendrogram(study, language)
    root = nodes.iloc[-1]
    doubt = (
        "This engine gives no uncertainty, so no camp is marked."
        if np.isnan(root["lower"])
        else "A pale bar shows where a join may lie (90% interval). The last join, between the least alike, "
        "is at a correlation of {correlation:z.2f} (likely {lower:z.2f} to {upper:z.2f}).".format(**root)
    )
    key = "Branches that join further to the left are more alike, and a colour marks a camp."
    yield Figure("Who is closest to whom?", plot_dendrogram, nodes, f"{key} {doubt}")


def two_editors(study: Study, language: str, pair: tuple[str, str] | None = None) -> Iterator[Exhibit]:
    cell = cell_of(relationships.correlations(study, language), pair)
    first, second = cell["first"], cell["second"]
    rows = relationships.compare_editors(study, first, second, language)
    unit, higher = study.label.comparable_unit, (rows["first_effort"] > rows["second_effort"]).mean()
    interval = "" if np.isnan(cell["lower"]) else f", likely {cell['lower']:z.2f} to {cell['upper']:z.2f}"
    caveat = " They worked on different material, so part of this is guesswork." * bool(
        cell["different_material"]
    )
    yield Figure(
        f"{first} and {second} on the same segments",
        plot_pair,
        rows,
        f"Each dot is one of {len(rows):,} segments, and on the dashed line both would be the same. The "
        f"model expects {rounded(rows['first_effort'].mean())} {unit} of {first} on average and "
        f"{rounded(rows['second_effort'].mean())} of {second}, and the higher value of {first} on "
        f"{higher:.0%} of the segments. A narrow band means that they find the same segments hard, and a "
        "wide cloud that they do not. These are predictions, not their real edits. The verdict on this pair: "
        f"{cell['verdict']} (correlation {cell['correlation']:z.2f}{interval}).{caveat}",
    )
    if "source" in rows:
        headers = {
            "source": "Source",
            "mt": "MT",
            "first_effort": f"For {first}",
            "second_effort": f"For {second}",
        }
        yield Table(
            "Where they differ most",
            rows.filter(headers).rename(columns=headers),
            f"Predicted {unit}, in order of the difference beyond their usual gap.",
            page_size=5,
        )


def _headline(team: Camps) -> str:
    noun, count, everyone = noun_for(team), len(team.camps), len(team.names)
    largest = len(team.camps[0]) if team.camps else 0
    who = f"{largest} of {everyone}" if largest < everyone else "Both" if everyone == 2 else f"All {everyone}"
    return {
        camps.UNMEASURED: f"Which {noun}s find the same segments hard?",
        camps.CAMPS: f"{_NUMBERS.get(count, count)} camps of {noun}s find different segments hard",
        camps.ONE_CAMP: f"{who} {noun}s find the same segments hard",
        camps.AGREE: f"The {noun}s agree, at least in part, on which segments are hard",
        camps.DIFFER: f"The {noun}s differ in which segments they find hard",
        camps.UNCLEAR: f"The data cannot tell which {noun}s find the same segments hard",
    }[team.verdict]
