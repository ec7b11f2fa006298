"""A manager's decisions: job forecasts, routing thresholds, and the choice among MT outputs."""

from qedash.study.planning.backtest import backtest, backtest_errors
from qedash.study.planning.forecast_options import Terms
from qedash.study.planning.forecasts import Forecast, forecast, plan_job
from qedash.study.planning.jobs import NEW_EDITOR, EstimatedJob, estimate_job
from qedash.study.planning.split import SPLITS
from qedash.study.planning.systems import (
    compare_choices,
    languages_with_choice,
    split_afresh,
    system_outputs,
)
from qedash.study.planning.thresholds import (
    Policy,
    default_policy,
    threshold_segments,
    threshold_table,
)

__all__ = [
    "NEW_EDITOR",
    "SPLITS",
    "EstimatedJob",
    "Forecast",
    "Policy",
    "Terms",
    "backtest",
    "backtest_errors",
    "compare_choices",
    "default_policy",
    "estimate_job",
    "forecast",
    "languages_with_choice",
    "plan_job",
    "split_afresh",
    "system_outputs",
    "threshold_segments",
    "threshold_table",
]
