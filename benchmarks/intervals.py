"""The share of held-out labels inside the multitask model's 90% intervals, on real post-edits.

QEDASH_TEST_DATA=FOLDER python benchmarks/intervals.py
"""

import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from qedash.study import Selection, Study, open_corpus
from qedash.study.evaluation.reliability import reliability
from qedash.study.testing import held_out_predictions

CASES = (("wmt18", "hter"), ("wmt18", "seconds"), ("iwslt2019", "hter"), ("iwslt2019", "seconds"))
FEWEST_ROWS = 200


def coverage(name: str, label: str) -> Iterator[dict[str, str]]:
    study = Study(open_corpus(Path(os.environ["QEDASH_TEST_DATA"], "data", name)), Selection(label))
    for language in study.languages:
        found = reliability(study, language)
        rows = held_out_predictions(study, language)["editor"].value_counts()
        editors = found.by_editor.set_index("editor")["covered"][rows.index[rows >= FEWEST_ROWS]]
        widths = (found.by_effort["upper"] - found.by_effort["lower"]).to_numpy()
        yield {
            "Data": f"{name} {language}",
            "Label": label,
            "Rows": f"{rows.sum():,}",
            "Covered": f"{found.by_level.set_index('promised')['covered'][0.9]:.1%}",
            f"Editors with {FEWEST_ROWS} rows": f"{editors.min():.1%} to {editors.max():.1%}",
            "Width: easiest tenth, hardest": f"{widths[0]:.2f}, {widths[-1]:.2f}",
        }


if __name__ == "__main__":
    print(pd.DataFrame(row for case in CASES for row in coverage(*case)).to_markdown(index=False))
