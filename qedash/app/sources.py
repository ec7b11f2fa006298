"""Where a tab's data comes from. A browser picks among these; it never names a path on the server."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakValueDictionary

from qedash import progress
from qedash.corpus import Corpus
from qedash.corpus.simulate import DEFAULT_ROWS, simulate
from qedash.corpus.simulate.team import PAPER_ROWS
from qedash.study import Selection, Study, open_corpus

SIMULATED_SIZES = (2_000, DEFAULT_ROWS, 30_000, PAPER_ROWS, 10 * PAPER_ROWS)

# Tabs that show the same content hold one copy of it, which goes when the last of them closes.
_in_use: WeakValueDictionary = WeakValueDictionary()


@dataclass(frozen=True)
class Source:
    """`kind` is given, upload, simulated, or the name of a public set."""

    kind: str
    items: tuple[str | Path, ...] = ()
    rows: int = DEFAULT_ROWS
    columns: Mapping[str, str] | None = None

    def read(self) -> Corpus:
        progress.report("Simulating post-edits" if self.kind == "simulated" else "Reading the data")
        if self.kind == "simulated" and self.rows != DEFAULT_ROWS:
            return _shared_corpus(simulate(self.rows))
        return _shared_corpus(open_corpus(*self.items, columns=self.columns))


def with_pseudonyms(corpus: Corpus) -> Corpus:
    return _shared_corpus(corpus.pseudonymised())


def study_of(corpus: Corpus, selection: Selection) -> Study:
    return _shared((id(corpus), selection), Study(corpus, selection))  # a study keeps its corpus alive


def _shared_corpus(corpus: Corpus) -> Corpus:
    return _shared((corpus.fingerprint, corpus.name, corpus.notes, corpus.simulated), corpus)


def _shared[Shared: (Corpus, Study)](key: Hashable, value: Shared) -> Shared:
    return _in_use.setdefault(key, value)
