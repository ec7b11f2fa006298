"""Progress reports, which are also the points where work can be cancelled.

Work says what it is doing with `each`, `stage` and `report`. The reports go to whoever is `listening` in
the same thread, so no function passes a callback on. Loops and stages nest: each fills a stretch of the
one around it.
"""

import functools
from annotationlib import Format
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from inspect import Parameter, signature
from typing import Any, cast

type Callback = Callable[[float, str], None]
"""Called with the share done (0 to 1) and the current step. It may raise `Cancelled`."""


@dataclass
class _Bar:
    callback: Callback
    done: float = 0.0
    stretch: tuple[float, float] = (0.0, 1.0)  # of the innermost loop turn or stage
    subject: str = ""


_bar: ContextVar[_Bar | None] = ContextVar("progress", default=None)


@contextmanager
def listening(callback: Callback) -> Iterator[None]:
    """Send the block's reports to `callback`."""
    with _bar.set(_Bar(callback)):
        yield


def report(step: str, share: float = 0.0) -> None:
    """Name the current step and, where a library runs the loop, the share of this stage that is done."""
    if bar := _bar.get():
        start, end = bar.stretch
        bar.done = max(bar.done, start + min(share, 1.0) * (end - start))
        bar.callback(bar.done, bar.subject + step)


def each[Item](items: Collection[Item], step: str = "") -> Iterator[Item]:
    """Yield the items, which evenly fill what is left of this stage. Report `step` before each."""
    bar = _bar.get()
    share = (bar.stretch[1] - bar.done) / (len(items) or 1) if bar else 0.0
    for item in items:
        with _advancing(share):
            if step:
                report(step)
            yield item


@contextmanager
def stage(share: float = 1.0, subject: str = "") -> Iterator[None]:
    """A block that takes about this share of the stage around it. `subject` goes before its steps."""
    bar = _bar.get()
    with _advancing(share * (bar.stretch[1] - bar.stretch[0]) if bar else 0.0, subject and f"{subject}: "):
        yield


def relay() -> Callback:
    """What `report` does here, for work that goes on in other threads."""
    bar = _bar.get()

    def callback(share: float, step: str) -> None:
        with _bar.set(bar):
            report(step, share)

    return callback


def reported[**P, Result](function: Callable[P, Result]) -> Callable[P, Result]:
    """Give a public function a last parameter, `progress`, for a `Callback` that listens during the call."""
    shown = signature(function, annotation_format=Format.STRING)
    own = list(shown.parameters.values())
    positional = all(parameter.kind is Parameter.POSITIONAL_OR_KEYWORD for parameter in own)

    @functools.wraps(function)
    def call(*arguments: Any, progress: Callback | None = None, **options: Any) -> Result:
        if positional and len(arguments) == len(own) + 1:
            arguments, progress = arguments[:-1], arguments[-1]
        with listening(progress) if progress else nullcontext():
            return function(*arguments, **options)

    kind = Parameter.POSITIONAL_OR_KEYWORD if positional else Parameter.KEYWORD_ONLY
    added = Parameter("progress", kind, default=None)
    call.__signature__ = shown.replace(parameters=[*own, added])  # type: ignore[attr-defined]
    return cast(Callable[P, Result], call)


@contextmanager
def _advancing(width: float, subject: str = "") -> Iterator[None]:
    if not (bar := _bar.get()):
        yield
        return
    outer = bar.stretch, bar.subject
    end = min(bar.done + width, bar.stretch[1])
    bar.stretch, bar.subject = (bar.done, end), bar.subject + subject
    try:
        yield
        bar.done = max(bar.done, end)
    finally:
        bar.stretch, bar.subject = outer
