"""Predict machine-translation post-editing effort, and see how editors relate.

Each name is imported when it is first used, so that importing qedash costs and changes nothing.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "AccuracyPage": "qedash.app.pages.accuracy",
    "Corpus": "qedash.corpus",
    "EditorsPage": "qedash.app.pages.editors",
    "EffortModel": "qedash.effort",
    "QedashError": "qedash.errors",
    "Selection": "qedash.study",
    "Study": "qedash.study",
    "SummaryPage": "qedash.app.pages.summary",
    "Terms": "qedash.study.planning",
    "camp_findings": "qedash.study.relationships",
    "compare": "qedash.study.evaluation",
    "compare_editors": "qedash.study.relationships",
    "correlations": "qedash.study.relationships",
    "editor_profiles": "qedash.study.relationships",
    "evaluate": "qedash.study.evaluation",
    "forecast": "qedash.study.planning",
    "from_frame": "qedash.corpus",
    "inducing_curve": "qedash.study.evaluation",
    "learning_curve": "qedash.study.evaluation",
    "load": "qedash.corpus",
    "plot_editor_bars": "qedash.plots.editor_bars",
    "plot_heatmap": "qedash.plots.heatmap",
    "plot_inducing_curve": "qedash.plots.inducing_curve",
    "plot_learning_curve": "qedash.plots.learning_curve",
    "plot_levels": "qedash.plots.estimates",
    "plot_pair": "qedash.plots.editor_pair",
    "plot_pooled_bars": "qedash.plots.pooled_bars",
    "plot_sharing": "qedash.plots.estimates",
    "predict": "qedash.effort",
    "segment_counts": "qedash.study.evaluation",
    "settings_overview": "qedash.study.evaluation",
    "sharing_gains": "qedash.study.relationships",
    "show": "qedash.app.section",
    "simulate": "qedash.corpus.simulate",
    "train": "qedash.study",
    "write_report": "qedash.report",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'qedash' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
