"""Labels, calibrated predictions, and the model that is trained once and used on new jobs."""

from qedash.effort.labels import Label, available_labels
from qedash.effort.model import EffortModel, predict
from qedash.effort.prepared_job import PreparedJob

__all__ = ["EffortModel", "Label", "PreparedJob", "available_labels", "predict"]
