"""The options of a forecast."""

from dataclasses import dataclass

import numpy as np

from qedash.errors import QedashError
from qedash.study.planning.split import SPLITS


@dataclass(frozen=True)
class Terms:
    """The manager's own choices in a forecast. A change to them needs no new training.

    Parameters
    ----------
    hourly_rate : float, optional
        The cost of an hour's work.
    words_per_hour : float, optional
        The pace to assume where the past work has no times.
    split : "stretches", "documents" or "segments"
        The pieces in which the job is shared out.
    light : float, optional
        Advise a light review up to this predicted edit rate.
    retranslate : float
        Advise retranslation above this one.
    """

    hourly_rate: float | None = None
    words_per_hour: float | None = None
    split: str = "stretches"
    light: float | None = None
    retranslate: float = 0.5

    def __post_init__(self) -> None:
        if self.split not in SPLITS:
            raise QedashError(f"The split must be one of {', '.join(SPLITS)}, not {self.split}.")
        if any(
            rate is not None and not 0 < rate < np.inf for rate in (self.hourly_rate, self.words_per_hour)
        ):
            raise QedashError("The hourly rate and the words per hour must be above zero.")
        if not 0 <= (self.light or 0) <= self.retranslate <= 1:
            raise QedashError("Thresholds are edit rates from 0 to 100%, with light review the lower one.")
