"""The validated table of segments that everything else works on."""

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from qedash.corpus.columns import DERIVED, STANDARD
from qedash.corpus.pseudonyms import Pseudonyms
from qedash.hashing import content_hash
from qedash.storage import State


@dataclass(frozen=True, eq=False)
class Corpus:
    """One row for each editor's work on each segment, and what a user should know about the reading.

    Attributes
    ----------
    table : DataFrame
        The segment table.
    name : str
        What messages and reports call the data.
    notes : tuple of str
        Sentences on what was set aside, merged or converted.
    simulated : bool
        Whether any of the rows are simulated.
    credits : tuple of str
        Who published the public sets among the rows.
    pseudonyms : Pseudonyms or None
        The numbers that stand for names, once those are hidden.
    """

    table: pd.DataFrame
    name: str
    notes: tuple[str, ...] = ()
    simulated: bool = False
    credits: tuple[str, ...] = ()
    pseudonyms: Pseudonyms | None = None

    @cached_property
    def fingerprint(self) -> str:
        return content_hash(self.table)

    def pseudonymised(self, known: Pseudonyms | None = None) -> Corpus:
        """The same rows with numbers in place of names. Those in `known` keep the numbers that they have."""
        pseudonyms = (known or self.pseudonyms or Pseudonyms()).covering(self.table)
        return replace(
            self,
            table=pseudonyms.in_table(self.table),
            name="Simulated data" if self.simulated else "Pseudonymised data",
            notes=tuple(map(pseudonyms.in_message, self.notes)),
            pseudonyms=pseudonyms,
        )

    def state(self) -> State:
        return {name: getattr(self, name) for name in ("table", "name", "notes", "simulated", "credits")}

    @classmethod
    def from_state(cls, state: State) -> Corpus:
        return cls(
            state["table"], state["name"], tuple(state["notes"]), state["simulated"], tuple(state["credits"])
        )


def public_table(corpus: Corpus) -> pd.DataFrame:
    """The table as it is written to a file, which reads back to the same rows."""
    table = corpus.table.drop(columns=list(DERIVED), errors="ignore")
    if "skipped" in table and table["skipped"].eq("").all():
        table = table.drop(columns="skipped")
    return table.assign(simulated=True) if corpus.simulated else table


def in_standard_order(table: pd.DataFrame) -> pd.DataFrame:
    first = [name for name in STANDARD if name in table]
    last = [name for name in ("tokenized", "skipped", *DERIVED) if name in table]
    return table[[*first, *table.columns.difference([*first, *last], sort=False), *last]]
