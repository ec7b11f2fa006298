"""The choice among MT outputs, beside the best single system.

QEDASH_TEST_DATA=FOLDER python benchmarks/systems.py
"""

import os
from collections.abc import Iterator
from pathlib import Path

from qedash.corpus import Corpus, load
from qedash.study import Selection, Study
from qedash.study.planning import compare_choices, split_afresh, system_outputs
from qedash.study.planning.systems import BEST_SINGLE, CHOICE

CHOICES = {"wmt-mqm-ted": ("en-de", "zh-en"), "wmt18": ("en-de",)}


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
    data = Path(os.environ["QEDASH_TEST_DATA"]) / "data"
    print(
        "| Data | Held-out sources | Best single system | Choice by QE | Effort saved | Best output found |"
    )
    print("|---|---|---|---|---|---|")
    for name, languages in CHOICES.items():
        print(*choice_rows(name, load(data / name), languages), sep="\n", flush=True)


if __name__ == "__main__":
    main()
