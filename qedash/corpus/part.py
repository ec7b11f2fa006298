"""What a reader makes of one file, and the wording of notes and errors about it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from qedash.errors import QedashError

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


def quoted(name: object) -> str:
    """Mark text from the user's files. Any of it may name a person, and is hidden by these marks."""
    return "“" + " ".join(str(name).replace("“", '"').replace("”", '"').split()) + "”"


def listed(names: Iterable[object], most: int = 5) -> str:
    return joined(map(quoted, names), most)


def joined(phrases: Iterable[str], most: int = 5) -> str:
    items = list(phrases)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]])) or "none"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def bad_row(origin: str, row: object, cause: str) -> QedashError:
    return QedashError(f"{origin}, row {row}: {cause}.")
