"""What each source of knowledge says about the words of the MT, and about the whole segment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

Columns = dict[str, np.ndarray]


class Evidence(NamedTuple):
    segments: Columns  # each [N]
    words: Sequence[np.ndarray] = ()  # each [T], over the MT tokens
    terms: Sequence[np.ndarray] = ()  # each [T]: keys for which the network learns embeddings
