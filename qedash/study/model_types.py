"""Every model that a study can compare, declared once."""

from collections.abc import Callable
from dataclasses import dataclass

from qedash.study import baselines


@dataclass(frozen=True)
class ModelType:
    name: str
    title: str
    colour: str  # Okabe and Ito's, which people with any common colour blindness can tell apart
    richness: int = 0  # above 0 for a kind of Gaussian process; the richest chosen one makes the predictions
    learner: Callable[[baselines.Problem], baselines.Outcome] | None = None  # of a baseline
    told_editor: bool = False  # a baseline that gets columns for who edits each segment
    oracle_of: str = ""  # the column that it sees, though that is known only after the work


MODEL_TYPES = {
    model.name: model
    for model in (
        ModelType("individual", "individual", "#e69f00", richness=2),
        ModelType("pooled", "pooled", "#009e73", richness=1),
        ModelType("multitask", "multitask", "#0072b2", richness=4),
        ModelType("offset", "pooled + editor offset", "#56b4e9", richness=3),
        ModelType("mean", "training mean", "#a9b1ba", learner=baselines.training_mean),
        ModelType("svr", "SVR", "#cc79a7", learner=baselines.support_vectors),
        ModelType(
            "svr+editor", "SVR + editor", "#cc79a7", learner=baselines.support_vectors, told_editor=True
        ),
        ModelType("trees", "boosted trees", "#d55e00", learner=baselines.boosted_trees),
        ModelType(
            "trees+editor",
            "boosted trees + editor",
            "#d55e00",
            learner=baselines.boosted_trees,
            told_editor=True,
        ),
        ModelType("oracle", "oracle (the label)", "#44484d", oracle_of="y"),
        ModelType("oracle-hter", "oracle (real HTER)", "#44484d", oracle_of="hter"),
    )
}
PAPER_MODELS = ("individual", "pooled", "multitask")
CHOICES = tuple(name for name, model in MODEL_TYPES.items() if model.oracle_of in ("", "y"))
"""What a selection may name. Choosing `oracle` brings in the other oracles."""
