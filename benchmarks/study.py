"""The study's results on real data, and what the inducing-point curve costs.

QEDASH_TEST_DATA=FOLDER python benchmarks/study.py [settings] [baselines] [curves] [speed] [--quick]
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import pandas as pd

from qedash.corpus import from_frame
from qedash.corpus.simulate import simulated_log
from qedash.gp import FastEngine
from qedash.study import FitSpec, Scope, Selection, Study, open_corpus
from qedash.study.evaluation import (
    FIGURES,
    Comparison,
    compare,
    evaluate,
    inducing_curve,
    learning_curve,
    settings_overview,
)
from qedash.study.evaluation.learning import crossing_point

PAPER_ROWS = 176_319


def show(title: str, frame: pd.DataFrame) -> None:
    cells = frame.map(lambda cell: f"{cell:z.3f}" if isinstance(cell, float) else cell).replace("nan", "–")
    lines = [cells.columns, ["---"] * cells.shape[1], *cells.to_numpy()]
    print(f"\n{title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n", flush=True)


def study_of(name: str, **options: object) -> Study:
    return Study(open_corpus(Path(os.environ["QEDASH_TEST_DATA"]) / "data" / name), Selection(**options))


def settings(quick: bool) -> None:
    main_set = "iwslt2019" if quick else "wmt18"
    overview = settings_overview(evaluate(study_of(main_set), "all"))
    show(f"All settings on {main_set}", overview.drop(columns=["setting_name", "reason"]))

    cases = [("iwslt2019", "hter", "history"), ("iwslt2019", "seconds", "history")]
    if not quick:
        cases = [
            ("wmt18", "hter", "history"),
            ("wmt18", "hter", "quest17"),
            ("wmt18", "seconds", "history"),
            *cases,
        ]
    rows = []
    for name, label, features in cases:
        study = study_of(name, label=label, features=features)
        for language in study.languages:
            case = {"data": f"{name} {language}", "label": label, "features": features}
            rows.append(case | wins(compare(study).only(language=language)))
    show("Where the multitask model wins", pd.DataFrame(rows))


def wins(comparison: Comparison) -> dict[str, object]:
    pooled = comparison.only([5, 6]).scores
    stars = pooled["star"].map({True: " ★", False: ""})
    shown = (pooled["pearson"].map("{:.3f}".format) + stars).set_axis(pooled["model"])
    editors = comparison.only(FIGURES[2]).scores.dropna(subset="pearson")
    best = editors.loc[editors.groupby("editor")["pearson"].idxmax()]
    multitask = best["model"] == "multitask"
    return shown[["pooled", "offset", "multitask"]].to_dict() | {
        "editors with multitask ahead": f"{multitask.sum()} of {len(best)}",
        "with a star": best["star"][multitask].sum(),
        "stars for another model": best["star"][~multitask].sum(),
    }


def baselines(quick: bool) -> None:
    models = ("mean", "svr", "trees", "pooled", "oracle")
    scores = evaluate(study_of("wmt12", label="score", features="given", models=models), [5])
    show("WMT12, official features", scores[["contender", "mae", "rmse", "deltaavg", "spearman", "note"]])


def curves(quick: bool) -> None:
    study = study_of("iwslt2019" if quick else "wmt18")
    inducing, learning = [], []
    for language in study.languages:
        curve = inducing_curve(study, language).set_index("inducing")
        inducing.append({"language": language, **curve["pearson"], "flattens at": curve["enough"].idxmax()})
        editor = study.rows.loc[study.rows["language"] == language, "editor"].mode()[0]
        curve = learning_curve(study, language, editor)
        for model, points in curve.groupby("model"):
            pearson = points.set_index("rows")["pearson"]
            learning.append(
                {"editor": f"{language} {editor}", "model": model, **pearson.iloc[:-1]}
                | {
                    "all": pearson.iloc[-1],
                    "rows": pearson.index[-1],
                    "level from": str(crossing_point(curve)),
                }
            )
    show("Inducing points", pd.DataFrame(inducing))
    show("Learning curves of the busiest editors", pd.DataFrame(learning))


def speed(quick: bool) -> None:
    log = simulated_log(8_000 if quick else PAPER_ROWS, 0)
    with tempfile.TemporaryDirectory() as cold:
        os.environ["QEDASH_CACHE"] = cold
        study = Study(from_frame(log, simulated=True))
        study.fit(FitSpec("pooled", Scope(("en-es",)), inducing=5))  # learns the features and imports GPy

        started = time.perf_counter()
        inducing_curve(study, "en-es")
        seconds = {f"Inducing-point curve, en-es of {len(log):,} rows": time.perf_counter() - started}

        design = study.design(Scope(("en-es",)))
        training = design.rows[~design.rows["held_out"]]
        started = time.perf_counter()
        FastEngine().fit(
            design.X[~design.rows["held_out"]], training["y"], pd.factorize(training["editor"])[0]
        )
        seconds["Its largest fit alone"] = time.perf_counter() - started
    show("Speed", pd.DataFrame({"work": seconds.keys(), "seconds": seconds.values()}))


def main() -> None:
    parts = {part.__name__: part for part in (settings, baselines, curves, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--quick", action="store_true", help="use small data")
    arguments = parser.parse_args()
    for name, part in parts.items():
        if name in (arguments.parts or parts):
            part(arguments.quick)


if __name__ == "__main__":
    main()
