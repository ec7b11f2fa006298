"""Arguments and options that several subcommands take."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from qedash.errors import QedashError

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

data = click.argument("data", nargs=-1)
model = click.argument("model", type=_EXISTING_FILE)


def names(flag: str, description: str) -> Decorator:
    """An option that takes a comma-separated list, or is repeated. Quotes protect a comma."""

    def split(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name.strip() for row in csv.reader(values) for name in row if name.strip())

    return click.option(flag, multiple=True, callback=split, metavar="A,B", help=description)


def out(description: str, *, table: bool = False, required: bool = True) -> Decorator:
    """`--out`, checked before any long work starts."""

    def check(context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
        if path is None:
            return None
        if not path.parent.is_dir():
            raise QedashError(f"The folder {path.parent} does not exist.")
        if table:
            from qedash.corpus.export import check_suffix

            check_suffix(path.suffix)
        return path

    kind = click.Path(dir_okay=False, readable=False, writable=True, path_type=Path)
    return click.option("--out", type=kind, required=required, callback=check, help=description)


def setting_numbers(settings: tuple[str, ...]) -> str | list[int] | None:
    if "all" in settings:
        return "all"
    if not all(number.isdecimal() for number in settings):
        raise QedashError("--settings takes all, or numbers from 1 to 13 such as 1,2,3.")
    return [int(number) for number in settings] or None


def _columns(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise QedashError('--column takes NAME=HEADER, such as --column "mt=Engine output".')
    return {name.strip(): header for name, _, header in (pair.partition("=") for pair in pairs)}


def _rank(_context: click.Context, _option: click.Parameter, rank: str | None) -> Any:
    return int(rank) if rank and rank.isdecimal() else rank


def _together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


reading = _together(
    click.option("--tokenized", is_flag=True, help="The text is already tokenised."),
    click.option(
        "--column",
        "columns",
        multiple=True,
        callback=_columns,
        metavar="NAME=HEADER",
        help="Read a column, such as source, mt, post_edit or editor, from this header.",
    ),
)

selection = _together(
    click.option(
        "--label", help="hter, seconds, keystrokes, score or a numeric column.  [default: the first]"
    ),
    click.option("--features", help="history, quest17, encoder or given.  [default: history]"),
    names("--models", "Model types, or baselines such as svr.  [default: individual,pooled,multitask]"),
    names("--languages", "Language pairs, such as en-de.  [default: all]"),
    names("--editors", "Editors.  [default: all]"),
    click.option("--inducing", type=int, help="Inducing points.  [default: 300]"),
    click.option("--rank", callback=_rank, help="Rank of the coregionalisation matrix.  [default: auto]"),
    click.option(
        "--hold-out",
        help="What the next job is like, and so what to test on: latest, documents or sources.  "
        "[default: auto]",
    ),
    click.option("--seed", type=int, help="Seed of the split and of training.  [default: 0]"),
    click.option(
        "--paper", is_flag=True, help="The paper's set-up: 17 features, rank 1, 300 inducing points."
    ),
    click.option("--engine", help="fast, or gpy for stock GPy.  [default: fast]"),
    click.option("--encoder", metavar="NAME", help="A Hugging Face model or a folder, for encoder features."),
    click.option(
        "--parallel",
        type=_EXISTING_FILE,
        nargs=2,
        metavar="SOURCE TARGET",
        help="A line-aligned corpus for the language models and the lexicon.",
    ),
    click.option("--pseudonyms", is_flag=True, help="Replace editors' names in all output."),
    click.option("--scheduler", metavar="ADDRESS", help="Train on this Dask cluster."),
)
