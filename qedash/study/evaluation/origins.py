"""Memory matches beside MT: what each really took, and how well the main model foresaw it."""

import numpy as np
import pandas as pd

from qedash import progress
from qedash.corpus.origins import EXACT, is_match, match_percentages
from qedash.effort.labels import word_counts
from qedash.stats.metrics import Scorer
from qedash.study.design import Scope
from qedash.study.model_types import MODEL_TYPES
from qedash.study.study import Study
from qedash.study.testing import held_out_predictions, tested_on

KINDS = ("MT", "Exact matches", "Fuzzy matches", "Matches without a percentage")


@progress.reported
def origin_scores(study: Study) -> pd.DataFrame:
    """A row for MT and for each kind of memory match, in each language pair of `study` that has matches.

    `actual` and `predicted` are totals over total words for times, keystrokes and edit rates, or else means.
    """
    scores, label = [], study.label
    has_model = any(MODEL_TYPES[name].richness for name in study.selection.models)
    for language in progress.each(study.languages if has_model else ()):
        if not is_match(study.rows_in(Scope((language,)))).any():
            continue
        rows = held_out_predictions(study, language, with_matches=True)
        match = match_percentages(rows)
        kinds = np.select([~is_match(rows), match >= EXACT, match < EXACT], [0, 1, 2], 3)
        for kind, own in rows.groupby(kinds):
            words = word_counts(own)
            weights = words if label.is_share or label.grows_with_length else None
            actual, predicted = (
                np.average(label.comparable(own[name], words), weights=weights)
                for name in ("actual", "prediction")
            )
            found = Scorer(own, seed=study.selection.seed).score(own)
            scores.append(
                {
                    "language": language,
                    "origin": KINDS[kind],
                    "n": len(own),
                    "actual": actual,
                    "predicted": predicted,
                }
                | {name: found[name] for name in ("pearson", "coverage")}
                | {"tested_on": tested_on(study, language)}
            )
    return pd.DataFrame(scores)
