"""An interpolated n-gram language model that needs nothing but counts."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from qedash.features.text import Text

UNSEEN_WORDS = 20_000


def log_probabilities(text: Text, counts: Sequence[np.ndarray], tokens: float) -> np.ndarray:
    """[T] base-10 log probabilities, from the counts of the n-grams that end at each token.

    This is Witten-Bell smoothing, with the number of distinct words that follow a context estimated from the
    context's count. Unlike that number, counts add up, so one fold's share can be taken away.
    """
    segments = counts[0][-1]  # the count of END
    p = (counts[0] + 0.5) / (tokens + 0.5 * UNSEEN_WORDS)
    for shorter, longer in pairwise(counts):
        context = text.shifted(shorter, -1, segments)
        reserve = 1 + 1.5 * context**0.6
        p = (longer + reserve * p) / (context + reserve)
    return np.log10(p)
