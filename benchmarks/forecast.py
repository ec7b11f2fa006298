"""The error of forecast hours on held-out 200-segment jobs, beside a flat and a per-editor rate.

Then the choice among MT outputs, beside the best single system.

QEDASH_TEST_DATA=FOLDER python benchmarks/forecast.py [--quick]
"""

import argparse
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from qedash.corpus import Corpus, load
from qedash.study import Selection, Study
from qedash.study.planning import backtest, backtest_errors, compare_choices, split_afresh, system_outputs
from qedash.study.planning.systems import BEST_SINGLE, CHOICE

SIZE = 200
# iwslt2019 holds out one job for each editor, so it takes many splits to measure coverage.
# WMT18's files are shuffled and name no documents, so its jobs can only be random.
RUNS = (
    ("iwslt2019", "unbroken stretches", 10),
    ("iwslt2019", "unseen documents", 10),
    ("iwslt2019", "random segments", 10),
    ("wmt18", "random segments", 2),
)
CHOICES = {"wmt-mqm-ted": ("en-de", "zh-en"), "wmt18": ("en-de",)}


def by_document(corpus: Corpus, seed: int) -> Corpus:
    """Hold out whole documents, a quarter of the rows."""
    sizes = corpus.table["document"].value_counts().sort_index().sample(frac=1, random_state=seed)
    is_test = corpus.table["document"].isin(sizes.index[sizes.cumsum() > 0.75 * sizes.sum()])
    return replace(corpus, table=corpus.table.assign(split=np.where(is_test, "test", "train")))


def by_stretch(corpus: Corpus, start: float) -> Corpus:
    """Hold out one unbroken stretch of everybody's work, from that share of the way through."""
    turn = corpus.table.groupby("editor").cumcount()
    length = SIZE + 10  # a few rows are breaks
    first = round(start * (turn.max() + 1 - length))
    is_test = turn.between(first, first + length - 1)
    return replace(corpus, table=corpus.table.assign(split=np.where(is_test, "test", "train")))


def held_out_jobs(corpus: Corpus, kind: str, splits: int) -> Iterator[pd.DataFrame]:
    for seed in range(splits):
        if kind == "unbroken stretches":
            split, draw = by_stretch(corpus, seed / (splits - 1)), "consecutive"
        elif kind == "unseen documents":
            split, draw = by_document(corpus, seed), "documents"
        else:
            split, draw = (
                split_afresh(Study(corpus)).corpus,
                "random",
            )  # WMT18's dev sets are too small for most editors
        yield backtest(Study(split, Selection(label="seconds", seed=seed)), SIZE, draw)


def row(name: str, kind: str, jobs: pd.DataFrame) -> str:
    errors = backtest_errors(jobs)
    shares = errors[["flat_rate", "editor_rate", "forecast"]].map("{:.1%}".format)
    cells = [name, kind, f"{len(jobs):,}", *shares, f"{errors['bias']:+.1%}", f"{errors['coverage']:.0%}"]
    return f"| {' | '.join(cells)} |"


def choice_rows(name: str, corpus: Corpus, languages: tuple[str, ...]) -> Iterator[str]:
    study = split_afresh(Study(corpus, Selection(languages=languages)))
    for language in languages:
        table = compare_choices(system_outputs(study, language), study.label).set_index("choice")
        choice, single = table.loc[CHOICE], table.loc[BEST_SINGLE]
        cells = [
            f"{name} {language}, {study.label.name}",
            f"{choice['sources']:,}",
            f"{single['effort']:.3f} ({single['system']})",
            f"{choice['effort']:.3f}",
            "{gain:+.3f} ({gain_lower:+.3f} to {gain_upper:+.3f})".format(**choice),
            f"{choice['accuracy']:.0%} against {single['accuracy']:.0%}",
        ]
        yield f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="two splits of iwslt2019")
    quick, data = parser.parse_args().quick, Path(os.environ["QEDASH_TEST_DATA"]) / "data"
    runs = [(name, kind, 2) for name, kind, _ in RUNS[:3]] if quick else RUNS
    print("| Data | Jobs made of | Jobs | Flat rate | Per-editor rate | Forecast | Bias | 90% coverage |")
    print("|---|---|---|---|---|---|---|---|")
    for name, kind, splits in runs:
        print(row(name, kind, pd.concat(held_out_jobs(load(data / name), kind, splits))), flush=True)
    if quick:
        return
    print(
        "\n| Data | Held-out sources | Best single system | Choice by QE | Effort saved | Best output found |"
    )
    print("|---|---|---|---|---|---|")
    for name, languages in CHOICES.items():
        print(*choice_rows(name, load(data / name), languages), sep="\n", flush=True)


if __name__ == "__main__":
    main()
