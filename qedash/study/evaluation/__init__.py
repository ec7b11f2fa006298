"""How well each model predicts: the paper's settings, the tests between models, curves and calibration."""

from qedash.study.evaluation.comparison import (
    Comparison,
    compare,
    compare_in_stages,
    evaluate,
    settings_overview,
)
from qedash.study.evaluation.counts import segment_counts
from qedash.study.evaluation.inducing import inducing_curve
from qedash.study.evaluation.learning import learning_curve
from qedash.study.evaluation.settings import FIGURES, SETTINGS

__all__ = [
    "FIGURES",
    "SETTINGS",
    "Comparison",
    "compare",
    "compare_in_stages",
    "evaluate",
    "inducing_curve",
    "learning_curve",
    "segment_counts",
    "settings_overview",
]
