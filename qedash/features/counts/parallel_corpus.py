"""A parallel corpus that the user supplies, for the language models and the lexicon."""

from pathlib import Path

import pandas as pd

from qedash import progress
from qedash.corpus.files import list_files
from qedash.corpus.messages import quoted
from qedash.corpus.tokens import tokenise
from qedash.corpus.wmt import aligned_lines
from qedash.errors import QedashError
from qedash.features.segments import Bitext

MAX_CHARACTERS = 40_000_000
"""Of both sides together. A larger corpus is thinned evenly, which bounds memory."""
LINES_PER_BLOCK = 5_000


def read_parallel(paths: tuple[Path, Path]) -> list[Bitext]:
    files = {}
    for side, path in zip(("source_tokens", "target_tokens"), paths, strict=True):
        found = list_files(Path(path))
        if len(found) != 1:
            raise QedashError(
                f"{quoted(Path(path).name)} must be one text file with a sentence on each line."
            )
        files[side] = found[0]
    lines = aligned_lines(files)
    lines = lines[(lines != "").all(axis=1)]
    if lines.empty:
        raise QedashError("The parallel corpus has no line with text in both languages.")
    lines = lines[:: 1 + sum(lines[side].str.len().sum() for side in lines) // MAX_CHARACTERS]
    bitexts = []
    for first in progress.each(range(0, len(lines), LINES_PER_BLOCK), "Reading the parallel corpus"):
        block = lines.iloc[first : first + LINES_PER_BLOCK]
        bitexts.append(
            Bitext.read(pd.DataFrame({side: tokenise(block[side]) for side in block}), "target_tokens")
        )
    return bitexts
