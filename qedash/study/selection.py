"""What the user chose: everything besides the data that decides a result."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Self

from qedash.errors import QedashError
from qedash.features.sets import FEATURE_SETS
from qedash.limits import MAX_INDUCING, MAX_RANK, MAX_SEED
from qedash.study.model_types import CHOICES, PAPER_MODELS

ENGINES = ("fast", "gpy")
HOLD_OUTS = ("auto", "latest", "documents", "sources")


@dataclass(frozen=True)
class Selection:
    """The options of a study. A value that could not work on any data raises `QedashError` at once.

    Parameters
    ----------
    label : str
        What to predict: hter, seconds, keystrokes, score, mqm or another numeric column. "auto" takes the
        first of those that is not mostly missing.
    features : str
        history, quest17, encoder or given.
    models : str or sequence of str
        The model types to compare: individual, pooled, multitask, and any baselines.
    languages, editors : str or sequence of str
        The rows to use. Empty means all.
    inducing : int
        The number of inducing points.
    rank : int or "auto"
        The rank of the coregionalisation matrix.
    seed : int
        The seed of the split and of training.
    engine : str
        "fast", or "gpy" for stock GPy.
    encoder : str, optional
        A Hugging Face model or a folder, for the encoder features.
    parallel : pair of paths, optional
        Line-aligned source and target files, for the language models and the lexicon.
    hold_out : str
        What to test on: the "latest" work, whole "documents", or "sources". "auto" takes a published split,
        or else the first of those that the data has enough of.
    """

    label: str = "auto"
    features: str = "history"
    models: tuple[str, ...] = PAPER_MODELS
    languages: tuple[str, ...] = ()
    editors: tuple[str, ...] = ()
    inducing: int = 300
    rank: int | str = "auto"
    seed: int = 0
    engine: str = "fast"
    encoder: str | None = None
    parallel: tuple[Path, Path] | None = None
    hold_out: str = "auto"

    def __post_init__(self) -> None:
        for name in ("models", "languages", "editors"):
            object.__setattr__(self, name, _names(name, getattr(self, name)))
        if not isinstance(self.label, str):
            raise QedashError(f"The label must be the name of a column, not {self.label}.")
        if not self.models:
            raise QedashError("Choose at least one model type.")
        for model in self.models:
            _check_choice("model type", model, CHOICES)
        _check_choice("features", self.features, FEATURE_SETS)
        _check_choice("engine", self.engine, ENGINES)
        _check_choice("hold-out", self.hold_out, HOLD_OUTS)
        _check_range("number of inducing points", self.inducing, 1, MAX_INDUCING)
        _check_range("seed", self.seed, 0, MAX_SEED)
        if self.rank != "auto":
            _check_range("rank, unless it is auto,", self.rank, 1, MAX_RANK)
        if self.encoder is not None:
            object.__setattr__(self, "encoder", str(self.encoder))
        if self.parallel is not None:
            object.__setattr__(self, "parallel", _two_files(self.parallel))

    def paper(self) -> Self:
        """These options with the paper's set-up: 17 features, rank 1, 300 inducing points."""
        return replace(self, features="quest17", rank=1, inducing=300)


def _names(option: str, given: object) -> tuple[str, ...]:
    names = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    if not all(isinstance(name, str) for name in names):
        raise QedashError(f"The {option} must be given by name, not as {given}.")
    return names


def _check_choice(noun: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise QedashError(f"The {noun} must be one of {', '.join(choices)}, not {value}.")


def _check_range(noun: str, value: object, least: int, most: int) -> None:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise QedashError(f"The {noun} must be a whole number from {least} to {most:,}, not {value}.")


def _two_files(given: object) -> tuple[Path, ...]:
    paths = tuple(Path(path).expanduser() for path in given) if isinstance(given, tuple | list) else ()
    if len(paths) != 2 or not all(path.is_file() for path in paths):
        raise QedashError("The parallel corpus must be two files that exist: the source and the target.")
    return paths
