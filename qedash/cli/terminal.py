"""Messages and progress on standard error; results on standard output."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from qedash.progress import listening

if TYPE_CHECKING:
    import pandas as pd

    from qedash.corpus.pseudonyms import Pseudonyms


def hide_names(pseudonyms: Pseudonyms) -> None:
    """From now on, this command's messages and errors name nobody."""
    click.get_current_context().meta["pseudonyms"] = pseudonyms


def masked(message: str) -> str:
    context = click.get_current_context(silent=True)
    pseudonyms = context and context.meta.get("pseudonyms")
    return pseudonyms.in_message(message) if pseudonyms else message


def tell(*sentences: str) -> None:
    for sentence in sentences:
        click.echo(masked(sentence), err=True)


@contextmanager
def progress_bar() -> Iterator[None]:
    """A bar that shows on a terminal only, so that logs stay clean."""
    from tqdm import tqdm

    layout = "{percentage:3.0f}% |{bar:24}| {elapsed} {desc}"
    with tqdm(total=1.0, bar_format=layout, disable=None, leave=False, miniters=0, dynamic_ncols=True) as bar:

        def show(done: float, step: str) -> None:
            bar.set_description_str(step, refresh=False)
            bar.update(max(0.0, min(done, 1.0) - bar.n))

        with listening(show):
            yield


def show_table(results: pd.DataFrame) -> None:
    from tabulate import tabulate

    cells = results.astype(object).where(results.notna() & (results != ""), None).dropna(axis=1, how="all")
    names = [i for i, name in enumerate(cells) if results[name].dtype.kind not in "fiu"]  # 007 is a name
    click.echo(
        tabulate(cells, "keys", showindex=False, floatfmt=",.3f", intfmt=",", disable_numparse=names or False)
    )
