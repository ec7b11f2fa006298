"""A simulated post-editing log with planted camps of editors, for a first run and for tests."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from qedash.corpus import Corpus, from_frame
from qedash.corpus.simulate.team import PAPER_OVERLAP, PAPER_ROWS, TEAM_SIZE, team
from qedash.corpus.simulate.text import (
    FLAWS,
    Segments,
    draw_flaws,
    draw_segments,
    read_lexicon,
    write_source,
    write_translation,
)
from qedash.errors import QedashError

DEFAULT_ROWS = 10_000

_COMMON_SHARE = 0.12  # of each editor's work comes from one list that the whole team of a language edits
_BREAK_CHANCE = 0.003
_CARE = (1.2, 0.45)  # a beta distribution: most segments get full attention, and some are skimmed

# What one change costs, in the order of FLAWS.
_COSTS = pd.DataFrame(
    {
        "edits": [1, 1, 1, 1, 1, 2, 1],
        "added_tokens": [0, 0, 0, 0, 1, 0, 1],
        "seconds": [9, 6, 4, 2, 2, 11, 4],
        "keystrokes": [16, 10, 6, 3, 4, 9, 8],
    },
    index=list(FLAWS),
)


def simulate(rows: int = DEFAULT_ROWS, seed: int = 0, *, editors: int = TEAM_SIZE) -> Corpus:
    """Generate simulated post-edits in en-es and en-fr.

    Parameters
    ----------
    rows : int, default 10,000
        The number of post-edits.
    seed : int, default 0
        The same arguments give the same corpus.
    editors : int, default 14
        The size of the team. Beyond 14, the editors repeat with numbered names.

    Returns
    -------
    Corpus
    """
    if rows < 1 or editors < 1:
        raise QedashError("A simulated corpus needs at least one row and one editor.")
    return from_frame(simulated_log(rows, seed, editors), name="Simulated corpus", simulated=True)


def simulated_log(rows: int, seed: int, editors: int = TEAM_SIZE) -> pd.DataFrame:
    """The raw log, as a team would export it: no HTER and no tokens."""
    rng = np.random.default_rng(seed)
    lexicon = read_lexicon()
    members = team(rows, editors)
    overlap = round(rows * PAPER_OVERLAP / PAPER_ROWS)
    segments = draw_segments(rows, lexicon, rng)
    logs, unused = [], overlap
    for language, colleagues in members[members["segments"] > 0].groupby("language"):
        workers, sources = _assign(colleagues, overlap, unused, rng)
        unused = max(unused, sources.max() + 1)
        logs.append(_post_edit(segments, sources, workers, lexicon, str(language), rng))
    return pd.concat(logs, ignore_index=True)


def planted_camps(editors: int = TEAM_SIZE) -> pd.DataFrame:
    """The camp that each simulated editor belongs to.

    Parameters
    ----------
    editors : int, default 14
        As given to `simulate`.

    Returns
    -------
    DataFrame
        Columns `language`, `editor` and `camp`, which is terminology, grammar or independent.
    """
    return team(PAPER_ROWS, editors)[["language", "editor", "camp"]]


def planted_correlations(editors: int = TEAM_SIZE) -> pd.DataFrame:
    """The correlation, over segments, between the HTERs to be expected of each two simulated editors.

    Parameters
    ----------
    editors : int, default 14
        As given to `simulate`.

    Returns
    -------
    DataFrame
        Editors by editors. A value holds for editors of one language, who see the same MT.
    """
    rng = np.random.default_rng(0)
    lexicon, members = read_lexicon(), team(PAPER_ROWS, editors)
    segments = draw_segments(100_000, lexicon, rng)
    flaws = draw_flaws(segments, lexicon, rng)
    mt = write_translation(segments, flaws, lexicon, "es")
    tokens = pc.count_substring_regex(mt, "[ ,;.]").to_numpy() + 1
    counts, chances = segments.total(flaws.to_numpy()), _fix_chances(members).T * _CARE[0] / sum(_CARE)
    edits, added = (
        counts * _COSTS[cost].to_numpy() @ chances for cost in ("edits", "added_tokens")
    )  # [N, editors]
    expected = np.corrcoef(edits / (tokens[:, None] + added), rowvar=False)
    return pd.DataFrame(expected, list(members["editor"]), list(members["editor"]))


def _fix_chances(members: pd.DataFrame) -> np.ndarray:
    return members[list(FLAWS.values())].to_numpy(np.float32)


def _assign(
    colleagues: pd.DataFrame, overlap: int, unused: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, np.ndarray]:
    """Each row's editor and source. All languages get those below `overlap`; this one those from `unused`."""
    counts = colleagues["segments"].to_numpy()
    worker = np.repeat(np.arange(len(counts)), counts)
    turn = np.concatenate([np.arange(count) for count in counts])
    common = turn < (counts * _COMMON_SHARE).astype(int)[worker]
    sources = unused + turn
    own = rng.permutation(np.count_nonzero(~common))
    after_common = unused + turn[common].max(initial=-1) + 1
    sources[~common] = np.where(own < overlap, own, after_common + own - overlap)
    order = rng.permutation(len(worker))
    return colleagues.iloc[worker[order]], sources[order]


def _post_edit(
    pool: Segments,
    sources: np.ndarray,
    workers: pd.DataFrame,
    lexicon: pd.DataFrame,
    language: str,
    rng: np.random.Generator,
) -> pd.DataFrame:
    # The MT errs once a source, so editors who share a source see the same output.
    translated = Segments(draw_flaws(pool, lexicon, rng), pool.starts)
    segments, flaws = pool.take(sources), translated.take(sources).items
    care = rng.beta(*_CARE, (len(sources), 1)).astype(np.float32)
    chances = np.repeat(care * _fix_chances(workers), np.diff(segments.starts), axis=0)
    fixed = flaws & (rng.random(flaws.shape, np.float32) < chances)
    cost = dict(zip(_COSTS, (segments.total(fixed.to_numpy()) @ _COSTS.to_numpy()).T, strict=True))

    target = language.removeprefix("en-")
    source = write_source(segments, lexicon)
    words = pc.count_substring(source, " ").to_numpy() + 1
    size = len(sources)
    seconds = (
        (1.5 + 0.7 * words + cost["seconds"]) * workers["pace"].to_numpy() * rng.lognormal(0, 0.35, size)
    )
    breaks = (rng.random(size) < _BREAK_CHANCE) * rng.uniform(1_200, 7_200, size)
    return pd.DataFrame(
        {
            "language": language,
            "editor": workers["editor"].array,
            "source": source.to_pandas(),
            "mt": write_translation(segments, flaws, lexicon, target).to_pandas(),
            "post_edit": write_translation(segments, flaws & ~fixed, lexicon, target).to_pandas(),
            "seconds": np.round(seconds + breaks, 1),
            "keystrokes": np.round(cost["keystrokes"] * rng.lognormal(0, 0.3, size)),
            "score": np.clip(np.round(rng.normal(4.9 - 6 * cost["edits"] / words, 0.55)), 1, 5),
        }
    )
