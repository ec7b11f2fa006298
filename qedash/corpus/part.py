"""What a reader makes of one file."""

from dataclasses import dataclass, field

import pandas as pd

# Reasons to skip a row that more than one reader needs.
FROM_SCRATCH = "translated from scratch, with no MT to edit"
LOCKED = "locked"
ALREADY_TRANSLATED = "already translated"


@dataclass
class Part:
    """Rows under the segment table's column names, indexed by their numbers in the file.

    Two more columns may be there: `skipped`, the reason why a row is of no use, and `tokenized`.
    """

    origin: str  # for messages, with the names of the file and sheet `quoted`
    rows: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    credit: str = ""
    simulated: bool = False
