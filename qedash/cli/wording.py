"""What the commands say about a model and its predictions."""

import pandas as pd

from qedash.corpus import Corpus
from qedash.effort import EffortModel
from qedash.phrases import listed, with_name
from qedash.stats.sizes import FEWEST_TO_COMPARE
from qedash.study import Study
from qedash.study.evaluation.counts import training_counts
from qedash.study.planning.wording import describe_new_suppliers


def describe_training(study: Study) -> list[str]:
    """What a model of this study learns from, and where that is too little to rely on."""
    counts, where = training_counts(study), with_name(" in {}", listed(study.languages))
    sentences = [f"Learned {study.label.name} from {counts['rows'].sum():,} rows{where}."]
    if scarce := list(counts.index[~counts["enough"]]):
        sentences.append(
            f"There is too little data{with_name(' in {}', listed(scarce))} (under {FEWEST_TO_COMPARE} "
            "different segments), so do not rely on those predictions."
        )
    return sentences


def describe_predictions(model: EffortModel, job: Corpus, predictions: pd.DataFrame) -> list[str]:
    sentences = [f"Predicted: {model.label.title}, in {model.label.unit}."]
    if model.simulated:
        sentences.append("The model was trained on simulated data, not on real post-edits.")
    if strangers := int((~predictions["known_editor"]).sum()):
        sentences.append(
            f"For {strangers:,} of {len(predictions):,} rows the editor is unknown to the model, "
            "so they have a typical editor's prediction and a wider interval."
        )
    if predictions["familiar"].isna().all():
        sentences.append("This model is from qedash 0.1: train it again to have unfamiliar text flagged.")
    elif unfamiliar := int((~predictions["familiar"]).sum()):
        sentences.append(
            f"In {unfamiliar:,} of {len(predictions):,} rows the text is in another language or unlike "
            "anything that the model learned from. Do not rely on the predictions where `familiar` is false."
        )
    if suppliers := model.new_suppliers(job):
        sentences.append(describe_new_suppliers(suppliers))
    return sentences
