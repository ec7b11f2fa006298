"""From a command's arguments to the corpus or study that it works on."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qedash.cli.terminal import hide_names, progress_bar, tell
from qedash.errors import QedashError

if TYPE_CHECKING:
    from qedash.corpus import Corpus
    from qedash.effort import EffortModel
    from qedash.study import Study


def open_data(data: tuple[str, ...], **reading: Any) -> Corpus:
    from qedash.study import open_corpus

    with progress_bar():
        corpus = open_corpus(*data, **reading)
    if corpus.simulated:
        tell("This is simulated data, not real post-edits.")
    tell(*corpus.credits, *corpus.notes)
    return corpus


def open_job(files: tuple[str, ...], **reading: Any) -> Corpus:
    from qedash.corpus import load

    with progress_bar():
        job = load(*files, **reading, job=True)
    tell(*job.notes)
    return job


@contextmanager
def opened_past(data: tuple[str, ...], **choices: Any) -> Iterator[Study | EffortModel]:
    """What a forecast learns from: one model file, or else a study of the data."""
    from qedash.effort.model_file import is_model_file

    if not any(is_model_file(Path(item)) for item in data):
        with opened_study(data, testing=False, **choices) as study:
            yield study
        return
    if len(data) > 1:
        raise QedashError("Give either one model file or the past work, not both.")
    model = open_model(Path(data[0]))
    harmless = {"tokenized", "columns", *["pseudonyms"] * bool(model.pseudonyms)}
    if given := [
        name
        for name, value in choices.items()
        if name not in harmless and value not in (None, ()) and value is not False
    ]:
        raise QedashError(
            f"--{given[0].replace('_', '-')} is an option of training, so give it to qedash train."
        )
    yield model


def open_model(path: Path) -> EffortModel:
    from qedash.effort import EffortModel

    model = EffortModel.load(path)
    if model.pseudonyms:
        hide_names(model.pseudonyms)
    return model


@contextmanager
def opened_study(
    data: tuple[str, ...],
    *,
    tokenized: bool,
    columns: Mapping[str, str],
    paper: bool,
    pseudonyms: bool,
    scheduler: str | None,
    testing: bool = True,
    **choices: Any,
) -> Iterator[Study]:
    """A study whose cluster, if it has one, stays connected for the length of the block."""
    from qedash.study import Selection, Study
    from qedash.study.executor import ClusterExecutor

    given = {name: value for name, value in choices.items() if value not in (None, ())}
    if paper and given.keys() & {"features", "rank", "inducing"}:
        raise QedashError("--paper sets --features, --rank and --inducing, so give either it or them.")
    selection = Selection(**given).paper() if paper else Selection(**given)
    with ExitStack() as stack:
        executor = stack.enter_context(closing(ClusterExecutor(scheduler))) if scheduler else None
        corpus = open_data(data, tokenized=tokenized, columns=columns)
        study = Study(corpus, selection, testing=testing, executor=executor)
        study = study.pseudonymised() if pseudonyms else study
        tell(*study.notes)
        yield study
