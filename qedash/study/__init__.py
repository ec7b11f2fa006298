"""Experiments on a corpus. Results are frames, whose verdict columns say what the data supports."""

from qedash.study.cached_corpus import open_corpus
from qedash.study.design import Design, Scope
from qedash.study.fit import Fit, FitSpec
from qedash.study.selection import Selection
from qedash.study.study import Study
from qedash.study.training import train

__all__ = ["Design", "Fit", "FitSpec", "Scope", "Selection", "Study", "open_corpus", "train"]
