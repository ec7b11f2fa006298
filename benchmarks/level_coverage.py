"""How often the 90% intervals of editors' levels hold on simulated teams, and how often equals are ranked.

python benchmarks/level_coverage.py [--quick] [--seed FIRST] [--seeds COUNT] [--only CASE ...]
"""

import argparse
import os
import tempfile
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from qedash.corpus import from_frame
from qedash.stats.intervals import Z90
from qedash.study import Selection, Study
from qedash.study.relationships import editor_profiles
from qedash.study.relationships.profiles import ABOVE, BELOW

FEATURES = ["feature_a", "feature_b", "feature_c"]


@dataclass(frozen=True)
class Case:
    """A simulated team. Segment, document and row each add a normal term to a curve of three features."""

    label: str = "load"  # or hter, which is cut off at 0, or seconds, which is the exponential
    rows: tuple[int, ...] = (60, 60, 150, 150, 400, 400, 1000, 1000)
    inducing: int = 20
    level_spread: float = 0.3
    shared: bool = False  # whether all editors work down one list of segments
    document_rows: int = 0  # on average; 0 for a log without documents
    document_spread: float = 0.4
    topic_share: float = 0.0  # of the features' variance that lies between documents
    segment_spread: float = 0.5
    row_spread: float = 0.5


_DOCUMENTS = Case(rows=(100, 100, 200, 200, 400, 400, 800, 800), document_rows=30, level_spread=0.0)
CASES = {
    "plain": Case(),
    "300 inducing points": Case(inducing=300),
    "large editors, little noise": Case(rows=(3000,) * 4, segment_spread=0.1, row_spread=0.1),
    "HTER piled at 0": Case("hter"),
    "log-normal times": Case("seconds"),
    "shared segments": Case(shared=True),
    "equal editors": Case(level_spread=0.0),
    "equal editors, documents": _DOCUMENTS,
    "equal editors, documents with topics": replace(_DOCUMENTS, topic_share=0.5),
    "equal editors, few documents, times": replace(_DOCUMENTS, label="seconds", document_rows=150),
}


def simulated_team(case: Case, seed: int) -> tuple[Study, pd.Series]:
    """A study, and each editor's true level: their expected label, averaged over the team's segments."""
    rng = np.random.default_rng(seed)
    editor = np.repeat(np.arange(len(case.rows)), case.rows)
    turn = np.concatenate([np.arange(count) for count in case.rows])
    segment = turn if case.shared else np.arange(len(editor))
    starts = rng.random(len(editor)) < 1 / max(case.document_rows, 1)
    document = (np.cumsum(starts | (turn == 0)) - 1)[segment]
    topic, own = rng.normal(size=(2, len(editor), len(FEATURES)))
    X = np.sqrt(case.topic_share) * topic[document] + np.sqrt(1 - case.topic_share) * own[segment]
    levels, tastes = rng.normal(0, case.level_spread, (2, len(case.rows), 1))
    curve = 0.5 * X[:, 0] + 0.4 * np.sin(2.5 * X[:, 1]) + 0.2 * X[:, 0] * X[:, 2]
    centre = levels + curve + tastes * X[:, 2]  # [editors, rows]

    spreads = np.array(
        [case.segment_spread, case.document_spread * bool(case.document_rows), case.row_spread]
    )
    terms = rng.normal(size=(3, len(editor)))
    value = centre[editor, np.arange(len(editor))] + spreads @ [
        terms[0, segment],
        terms[1, document],
        terms[2],
    ]
    spread, expected = np.linalg.norm(spreads), centre
    if case.label == "hter":
        value, expected = np.clip(value / 5, 0, 1), (_above(centre, spread) - _above(centre - 5, spread)) / 5
    elif case.label == "seconds":
        value, expected = np.exp(value), np.exp(centre + spread**2 / 2)

    names = np.array([f"editor {number}" for number in range(len(case.rows))])
    log = pd.DataFrame(X, columns=FEATURES).assign(editor=names[editor], **{case.label: value})
    if case.document_rows:
        log["document"] = [f"document {number}" for number in document]
    study = Study(from_frame(log, simulated=True), Selection(inducing=case.inducing, seed=seed))
    return study, pd.Series(expected.mean(axis=1), names)


def _above(mean: np.ndarray, spread: float) -> np.ndarray:
    """The expectation of max(0, a normal value)."""
    return mean * ndtr(mean / spread) + spread * np.exp(-0.5 * (mean / spread) ** 2) / np.sqrt(2 * np.pi)


def measure(case: Case, seeds: range) -> pd.DataFrame:
    """One row for each seed and editor. `z` is the error in units of the interval's half-width over 1.645."""
    frames = []
    for seed in seeds:
        study, planted = simulated_team(case, seed)
        frames.append(editor_profiles(study).join(planted.rename("planted"), on="name").assign(seed=seed))
    editors = pd.concat(frames, ignore_index=True)
    width = editors["level_upper"] - editors["level_lower"]
    return editors.assign(
        covered=editors["planted"].between(editors["level_lower"], editors["level_upper"]),
        z=(editors["level"] - editors["planted"]) / (width / 2 / Z90),
        width=width,
        named=editors["verdict"].isin([ABOVE, BELOW]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="two seeds a case")
    parser.add_argument("--seed", type=int, default=1000, help="the first seed")
    parser.add_argument("--seeds", type=int, default=40, help="the number of teams for each case")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES, metavar="CASE")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + (2 if options.quick else options.seeds))
    print("| Simulated team | Levels | Covered (± s.e.) | s.d. of z | Median width | Teams with a verdict |")
    print("|---" + "|--:" * 5 + "|")
    for name in options.only:
        editors = measure(CASES[name], seeds)
        teams = editors.groupby("seed")
        covered = f"{editors['covered'].mean():.0%} ± {teams['covered'].mean().sem():.0%}"
        spread, width = f"{editors['z'].std():.2f}", f"{editors['width'].median():.3f}"
        named = f"{teams['named'].any().mean():.0%}"
        print(f"| {' | '.join([name, str(len(editors)), covered, spread, width, named])} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["QEDASH_CACHE"]:
        main()
