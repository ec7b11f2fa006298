"""What a model keeps of its past work besides the GP, so that it can judge and add up a new job."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from qedash.corpus.blocks import days, documents
from qedash.effort.labels import Label, word_counts
from qedash.effort.repetitions import repetition_cost
from qedash.effort.totals import JobErrors
from qedash.storage import State

if TYPE_CHECKING:
    from qedash.features.familiarity import Familiarity

FORECAST_LABELS = ("hter", "seconds")


@dataclass(frozen=True)
class Experience:
    familiarity: Familiarity
    repetition_cost: float  # as a share of the first occurrence's
    job_errors: JobErrors | None  # only for `FORECAST_LABELS`
    records: np.ndarray  # how many different sources each task has
    notes: list[str]  # on the rows that were set aside

    @classmethod
    def learn(
        cls, label: Label, rows: pd.DataFrame, X: np.ndarray, read: pd.DataFrame, notes: list[str]
    ) -> Self:
        """From training `rows` with `task` and `left_out`, their features, and all that were `read`."""
        from qedash.features.familiarity import Familiarity

        cost, errors = 1.0, None
        if label.grows_with_length:
            cost = repetition_cost(
                read, read[label.name].where(~label.breaks(read) & (read[label.name] >= 0))
            )
        if label.name in FORECAST_LABELS:
            checked = rows[rows["left_out"].notna()]
            words = word_counts(checked)
            past = {
                "task": checked["task"].to_numpy(),
                "words": words,
                "document": documents(checked),
                "day": days(checked),
                "amount": label.amounts(checked["actual"], words),
                "expected": label.amounts(checked["left_out"], words),
            }
            errors = JobErrors.fit(pd.DataFrame(past))
        records = rows.groupby("task")["group"].nunique().to_numpy()
        return cls(Familiarity.learn(rows, X), cost, errors, records, notes)

    def state(self) -> State:
        errors = self.job_errors and vars(self.job_errors)
        return vars(self) | {"familiarity": self.familiarity.state(), "job_errors": errors}

    @classmethod
    def from_state(cls, state: State) -> Self:
        from qedash.features.familiarity import Familiarity

        errors = state["job_errors"] and JobErrors(**state["job_errors"])
        familiarity = Familiarity.from_state(state["familiarity"])
        return cls(familiarity, state["repetition_cost"], errors, state["records"], state["notes"])
