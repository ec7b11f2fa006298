"""How well a model predicts the next job. docs/forecasts.md gives the method.

QEDASH_TEST_DATA=FOLDER python benchmarks/next_job.py [SET ...]
"""

import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import qedash
from qedash.corpus import Corpus
from qedash.corpus.blocks import find_blocks
from qedash.corpus.splits import FOLDS, split_folds
from qedash.effort.labels import LABELS

SETS = ("iwslt2019", "zouhar2021", "wmt18")
WMT_JOB = 50
SECONDS = LABELS["seconds"]


def trials(corpus: Corpus) -> Iterator[tuple[Corpus, list[pd.DataFrame]]]:
    """Past work, and the jobs that it is to predict."""
    table = corpus.table
    if "split" in table:
        rows = SECONDS.usable_rows(table[table["split"] == "test"])[0]
        turn = rows.groupby("editor").cumcount() // WMT_JOB
        yield corpus, [job for _, job in rows.groupby(["editor", turn]) if len(job) == WMT_JOB]
        return
    folds = split_folds(table, find_blocks(table, "documents"), seed=0)
    for fold in range(FOLDS):
        past = replace(corpus, table=table[folds != fold].reset_index(drop=True))
        rows = SECONDS.usable_rows(table[folds == fold])[0]
        yield past, [job for _, job in rows.groupby(["editor", "document"])]


def run(corpus: Corpus) -> dict[str, float]:
    segments, jobs = [], []
    for past, coming in trials(corpus):
        model = qedash.train(past)
        learned = SECONDS.usable_rows(
            past.table.query("split == 'train'") if "split" in past.table else past.table
        )[0]
        sums = learned.groupby("editor")[["seconds", "words"]].sum()
        flat = sums["seconds"].sum() / sums["words"].sum()
        for rows in coming:
            editor, words = rows["editor"].iloc[0], rows["words"].sum()
            job = replace(past, table=rows.assign(skipped="").reset_index(drop=True))
            result = qedash.forecast(model, job, [editor])
            segments.append(result.segments.sort_index().join(job.table[["hter", "seconds"]]))
            rate = (sums["seconds"] / sums["words"]).get(editor, flat)
            rules = {"real": rows["seconds"].sum(), "flat": flat * words, "editor": rate * words}
            jobs.append(dict(3600 * result.editors.filter(like="hours").iloc[0]) | rules)
    return summarise(pd.concat(segments), pd.DataFrame(jobs))


def summarise(rows: pd.DataFrame, jobs: pd.DataFrame) -> dict[str, float]:
    def error(method: str) -> float:
        return 100 * (jobs[method] - jobs["real"]).abs().sum() / jobs["real"].sum()

    minutes = rows["seconds"] / 60
    return {
        "Jobs": len(jobs),
        "HTER r": rows["hter"].corr(rows["edit_rate"]),
        "Time r": np.log(minutes / rows["words"]).corr(np.log(rows["minutes"] / rows["words"])),
        "Total, bias %": 100 * (jobs["hours"].sum() / jobs["real"].sum() - 1),
        "Job error %": error("hours"),
        "Flat rate %": error("flat"),
        "Editor's rate %": error("editor"),
        "HTER covered %": 100 * rows["hter"].between(rows["edit_rate_lower"], rows["edit_rate_upper"]).mean(),
        "Times covered %": 100 * minutes.between(rows["minutes_lower"], rows["minutes_upper"]).mean(),
        "Jobs covered %": 100 * jobs["real"].between(jobs["hours_lower"], jobs["hours_upper"]).mean(),
        "Unfamiliar %": 100 * (~rows["familiar"]).mean(),
    }


def main(*names: str) -> None:
    results = {}
    for name in names or SETS:
        path = Path(os.environ["QEDASH_TEST_DATA"], "data", name)
        for part in sorted(filter(Path.is_dir, path.iterdir())) if name == "wmt18" else [path]:
            results[part.name] = run(qedash.load(part))
    print(pd.DataFrame(results).to_markdown(floatfmt=".2f"))


if __name__ == "__main__":
    main(*sys.argv[1:])
