"""Accuracy of each feature set on the published splits, beside the 17-feature baselines.

    QEDASH_TEST_DATA=FOLDER python benchmarks/accuracy.py [--quick] [--features SET ...] [--sets NAME ...]

Every figure comes from a `Study`, as the dashboard's do. Results are cached like any other.
"""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import matthews_corrcoef

from qedash.corpus.wmt import published_word_tags
from qedash.study import Scope, Selection, Study, open_corpus
from qedash.study.evaluation import evaluate

MLQE_PAIRS = ("ro-en", "et-en", "en-de", "en-zh", "ne-en", "si-en", "ru-en")
SETS = {
    **{f"wmt18/{system}": [f"wmt18/{system}"] for system in ("de-en.smt", "en-de.smt", "en-de.nmt")},
    **{
        f"mlqe-pe/{pair}": [f"mlqe-pe/{pair}-{split}.tar.gz" for split in ("train", "dev")]
        for pair in MLQE_PAIRS
    },
    "wmt12": ["wmt12"],
}
WITHOUT_EDITORS = ("svr", "trees", "pooled")
WITH_EDITORS = ("svr+editor", "trees+editor", "multitask")


def sentence_scores(study: Study) -> Iterator[dict[str, object]]:
    for row in evaluate(study, [5, 6]).itertuples():
        if row.model in study.selection.models:
            yield {"model": row.model} | {name: getattr(row, name) for name in ("pearson", "mae", "deltaavg")}


def word_mcc(study: Study, paths: list[Path]) -> float:
    """MCC against the published tags, at the threshold that is best on the training rows."""
    design = study.design(Scope(tuple(study.languages)))
    tags = pd.concat(map(published_word_tags, paths), ignore_index=True)["bad"]

    def risks_and_tags(held_out: bool) -> tuple[np.ndarray, np.ndarray]:
        rows = design.rows.index[design.rows["held_out"] == held_out]
        return np.concatenate([design.word_risk(row) for row in rows]), np.concatenate(list(tags[rows]))

    risk, bad = risks_and_tags(held_out=False)
    threshold = max(np.arange(0.1, 0.7, 0.05), key=lambda cut: matthews_corrcoef(bad, risk > cut))
    risk, bad = risks_and_tags(held_out=True)
    return matthews_corrcoef(bad, risk > threshold)


def measure(name: str, features: str, data: Path) -> Iterator[dict[str, object]]:
    paths = [data / path for path in SETS[name]]
    corpus = open_corpus(*paths)
    if features == "given" and corpus.table.filter(like="feature_").empty:
        return
    models = WITHOUT_EDITORS + (WITH_EDITORS if corpus.table["editor"].nunique() > 1 else ())
    if features in ("history", "encoder"):
        models = tuple(model for model in models if not model.startswith("svr"))
    study = Study(corpus, Selection("score" if name == "wmt12" else "hter", features, models))
    key = {"set": name, "features": features}
    yield from (key | scores for scores in sentence_scores(study))
    if name.startswith("mlqe-pe") and features in ("history", "encoder"):
        yield key | {"model": "words", "mcc": word_mcc(study, paths)}


def show(title: str, results: pd.DataFrame, index: list[str], columns: list[str], values: str) -> None:
    if values in results and results[values].notna().any():
        table = results.pivot_table(values, index, columns, sort=False).reset_index()
        print(f"\n{title}\n\n{table.to_markdown(index=False, floatfmt='.3f').replace(' nan ', '     ')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--features", nargs="+", default=["given", "quest17", "history", "encoder"])
    parser.add_argument("--quick", action="store_true", help="history features on one small set")
    options = parser.parse_args()
    sets, feature_sets = (
        (["mlqe-pe/et-en"], ["history"]) if options.quick else (options.sets, options.features)
    )
    data = Path(os.environ["QEDASH_TEST_DATA"]) / "data"
    results = pd.DataFrame(row for name in sets for kind in feature_sets for row in measure(name, kind, data))
    show("Pearson", results, ["set", "features"], ["model"], "pearson")
    show("Word-level MCC", results, ["set"], ["features"], "mcc")
    for metric in ("mae", "deltaavg"):
        show(f"WMT12 {metric}", results[results["set"] == "wmt12"], ["features"], ["model"], metric)


if __name__ == "__main__":
    main()
