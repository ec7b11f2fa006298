"""The one way in: training rows get out-of-fold features, and new rows get them from all that was learned."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from qedash import progress
from qedash.corpus.blocks import find_blocks
from qedash.corpus.near_copies import source_groups
from qedash.corpus.origins import EXACT, is_match, match_percentages
from qedash.corpus.tokens import as_arrow
from qedash.errors import QedashError
from qedash.features.counts.parallel_corpus import read_parallel
from qedash.features.counts.resources import Resources
from qedash.features.encoder.model import DEFAULT_ENCODER, Encoder
from qedash.features.evidence import Columns
from qedash.features.given import Given
from qedash.features.history import Description, History
from qedash.features.quest import quest_features
from qedash.features.segments import Lesson, Segments, text_columns
from qedash.features.sets import ANSWERS, FEATURE_SETS, VISIBLE
from qedash.features.text import ranges
from qedash.storage import State
from qedash.threads import single_threaded

FOLDS = 14
LEARNED_TOKENS = 2_000_000
"""Source and MT tokens. Beyond this a random sample of blocks is learned from, which bounds memory."""
BATCH_TOKENS = 80_000
_FEWEST_FOLDS = 4


@dataclass(frozen=True)
class Features:
    """The features of N segments.

    Attributes
    ----------
    names : tuple of str
        The names of the F features.
    values : ndarray of shape (N, F)
        Finite numbers, in their natural units.
    word_risk : ndarray or None
        The probability that each MT token is edited, for all rows end to end. Only the history and
        encoder sets have it, and only if they learned from post-edits.
    word_starts : ndarray of shape (N + 1,) or None
        Where each row starts in `word_risk`.
    """

    names: tuple[str, ...]
    values: np.ndarray
    word_risk: np.ndarray | None
    word_starts: np.ndarray | None


class Featurizer:
    """Features for one language pair. It never reads who the editor was.

    Parameters
    ----------
    kind : {"history", "quest17", "encoder", "given"}, default "history"
        The feature set.
    seed : int, default 0
        Decides the folds and the training of the word networks.
    parallel : (Path, Path), optional
        Line-aligned source and target files for the language models and the lexicon.
    encoder : str, optional
        A Hugging Face name or a folder, for the encoder set. The default is LaBSE.
    """

    def __init__(
        self,
        kind: str = "history",
        *,
        seed: int = 0,
        parallel: tuple[Path, Path] | None = None,
        encoder: str | None = None,
    ) -> None:
        if kind not in FEATURE_SETS:
            raise QedashError(
                f"There is no feature set called {kind}; choose from {', '.join(FEATURE_SETS)}."
            )
        self.kind, self.seed, self.parallel = kind, seed, parallel
        self.encoder = Encoder(encoder or DEFAULT_ENCODER) if kind == "encoder" else None

    @progress.reported
    @single_threaded
    def fit_transform(self, rows: pd.DataFrame, y: np.ndarray) -> Features:
        """Learn from the rows. Nothing learned from a row's own document or near-copies enters its features.

        Parameters
        ----------
        rows : DataFrame
            Training rows of a corpus's table. A `block` column, if any, says which rows belong together.
        y : array of shape (N,)
            Each row's label.
        progress : callable, optional
            Called with the share done (0 to 1) and the current step.

        Returns
        -------
        Features
        """
        self.given_ = Given.learn(rows, with_features=self.kind != "quest17")
        self.text_: History | Resources | None = None
        texts = text_columns(rows, VISIBLE + ANSWERS)
        has_text = (texts[["source_tokens", "mt_tokens"]] != "").any(axis=None)
        if self.kind == "given" or (self.kind == "history" and not has_text):
            if not self.given_.medians:
                raise QedashError(
                    "The given features are the columns named feature_..., and this data has none."
                )
            return self.transform(rows)
        if not has_text:
            raise QedashError(f"The {self.kind} features need source and MT text, and this data has none.")

        blocks = rows if "block" in rows else find_blocks(texts.assign(**rows.filter(["document", "date"])))
        order, block, tokens_before = _shuffled(texts, blocks["block"].to_numpy(), self.seed)
        learned = (tokens_before < LEARNED_TOKENS) | (block < _FEWEST_FOLDS)
        folds = _split(order[learned], block[learned] * FOLDS // (block[learned][-1] + 1))
        # What becomes of a memory match says nothing about the faults of MT.
        texts["edits"] = texts["edits"].where(~is_match(rows), "")
        with progress.stage(float(learned.mean())):
            described = self._learn(texts, _apart_from_origin(rows, np.asarray(y, float)), folds)
        described += self._describe(texts, _split(order[~learned], tokens_before[~learned] // BATCH_TOKENS))
        return _assemble(texts, order, described, self.given_.columns(rows))

    @progress.reported
    @single_threaded
    def transform(self, rows: pd.DataFrame) -> Features:
        """Features of new rows, from their source, MT, system, origin, match and feature_* columns alone.

        Parameters
        ----------
        rows : DataFrame
            Rows of a corpus's table. They need no post-edit or label.
        progress : callable, optional
            Called with the share done (0 to 1) and the current step.

        Returns
        -------
        Features
        """
        given = self.given_.columns(rows)
        if self.text_ is None:
            return Features(tuple(given), np.stack(list(given.values()), axis=1, dtype=float), None, None)
        if "source_tokens" not in rows or "mt_tokens" not in rows:
            raise QedashError("The model was trained on source and MT text, which these segments lack.")
        if not len(rows):  # one blank row gives the names
            blank = self.transform(rows.reset_index(drop=True).reindex([0]))
            starts = None if blank.word_starts is None else blank.word_starts[:1]
            return Features(blank.names, blank.values[:0], blank.word_risk, starts)
        texts = text_columns(rows, VISIBLE)
        order, _, tokens_before = _shuffled(texts, source_groups(texts), self.seed)
        described = self._describe(texts, _split(order, tokens_before // BATCH_TOKENS))
        return _assemble(texts, order, described, given)

    def _learn(self, rows: pd.DataFrame, y: np.ndarray, folds: list[np.ndarray]) -> list[Description]:
        # Without post-edits, the MT is the only sample of the target language.
        target = "post_edit_tokens" if (rows["post_edit_tokens"] != "").any() else "mt_tokens"
        with progress.stage(0.05):
            reading = progress.each(folds, "Reading the text")
            lessons = [Lesson.read(rows.iloc[fold], y[fold], target) for fold in reading]
        with progress.stage(0.05):
            parallel = read_parallel(self.parallel) if self.parallel else []
        if self.kind != "quest17":
            with progress.stage():
                self.text_, described = History.learn(lessons, parallel, self.encoder, self.seed)
            return described
        with progress.stage(0.7):
            self.text_, views = Resources.learn([] if parallel else [one.bitext for one in lessons], parallel)
        return [
            Description(quest_features(lesson.segments, self.text_ if parallel else views[fold]))
            for fold, lesson in enumerate(progress.each(lessons, "Computing features"))
        ]

    def _describe(self, rows: pd.DataFrame, batches: list[np.ndarray]) -> list[Description]:
        described = []
        for batch in progress.each(batches, "Computing features"):
            segments = Segments(rows.iloc[batch])
            if isinstance(self.text_, History):
                described.append(self.text_.describe(segments))
            elif self.text_:
                described.append(Description(quest_features(segments, self.text_)))
        return described

    def state(self) -> State:
        """All that was learned, in a form that can be saved without pickles.

        Returns
        -------
        dict
        """
        text = self.text_ and self.text_.state()
        return {"kind": self.kind, "seed": self.seed, "given": vars(self.given_), "text": text}

    @classmethod
    def from_state(cls, state: State) -> Featurizer:
        """Restore a fitted featurizer.

        Parameters
        ----------
        state : dict
            What `state` returned.

        Returns
        -------
        Featurizer
        """
        featurizer = cls(state["kind"], seed=state["seed"])
        featurizer.given_ = Given(**state["given"])
        restore = Resources.from_state if state["kind"] == "quest17" else History.from_state
        featurizer.text_ = restore(state["text"]) if state["text"] else None
        return featurizer


def _assemble(
    texts: pd.DataFrame, order: np.ndarray, described: Sequence[Description], given: Columns
) -> Features:
    """Put the batches' results back in the order of the rows."""
    names, place = list(described[0].columns), np.argsort(order)
    columns = {name: np.concatenate([one.columns[name] for one in described])[place] for name in names}
    columns |= given
    values = np.stack(list(columns.values()), axis=1, dtype=float)
    risks = [one.word_risk for one in described if one.word_risk is not None]
    if not risks:
        return Features(tuple(columns), values, None, None)
    sizes = _token_counts(texts["mt_tokens"])
    tokens, starts = ranges((np.cumsum(sizes[order]) - sizes[order])[place], sizes)
    return Features(tuple(columns), values, np.concatenate(risks)[tokens], starts)


def _token_counts(tokens: pd.Series) -> np.ndarray:
    return pc.count_substring(as_arrow(tokens), " ").to_numpy() + (tokens != "").to_numpy()


def _apart_from_origin(rows: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """The label as if MT, fuzzy and exact matches were equally easy: the words cannot tell them apart."""
    kind = is_match(rows) * (1 + (match_percentages(rows) < EXACT))
    return y - pd.Series(y).groupby(kind).transform("mean").to_numpy() + y.mean() if kind.any() else y


def _shuffled(rows: pd.DataFrame, groups: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Row numbers, with groups shuffled; for each, its group's rank and the tokens of earlier groups."""
    groups = np.unique(groups, return_inverse=True)[1]
    keys = np.random.default_rng(seed).permutation(groups.max() + 1)[groups]
    order = np.argsort(keys, kind="stable")
    _, first, rank = np.unique(keys[order], return_index=True, return_inverse=True)
    tokens = (_token_counts(rows["source_tokens"]) + _token_counts(rows["mt_tokens"]) + 2)[order]
    return order, rank, (np.cumsum(tokens) - tokens)[first][rank]


def _split(numbers: np.ndarray, part: np.ndarray) -> list[np.ndarray]:
    return np.split(numbers, np.flatnonzero(np.diff(part)) + 1) if len(numbers) else []
