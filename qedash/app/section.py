"""One part of a page: the work that fills it, and the cards that show the results as they arrive."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import panel as pn
import param

from qedash.app.components.card import Card, FigureCard, TableCard
from qedash.app.components.notice import Notice
from qedash.app.jobs import Job, Jobs
from qedash.app.look import stack
from qedash.app.results import Figure, Note, Result, Table, Text
from qedash.errors import QedashError
from qedash.plots.theme import render
from qedash.progress import Progress

if TYPE_CHECKING:
    from qedash.study.study import Study

Compute = Callable[["Study", Progress], Iterable[Result]]
_CARDS = {Figure: FigureCard, Table: TableCard, Text: Card, Note: Notice}


class Section(pn.viewable.Viewer):
    """Runs `compute` when asked to show a study. With a `button`, it waits for a click first."""

    error = param.ClassSelector(class_=QedashError, doc="Why the latest run stopped, if it did.")

    def __init__(self, compute: Compute, jobs: Jobs, button: str = "", invitation: str = "") -> None:
        super().__init__()
        self._compute, self._jobs = compute, jobs
        self._button, self._invitation = button, invitation
        self._study: Study | None = None
        self._job: Job | None = None
        self._asked = False
        self._keys: list[object] = []  # of this run's results, in the order of their cards
        self.results: list[Result] = []
        self._notice = Notice(self.run)
        self._cards = stack()

    def __panel__(self) -> pn.Column:
        return stack(self._cards, self._notice)

    def update(self, study: Study) -> None:
        """Compute again, for a new study or because a control has changed."""
        if study is not self._study:
            self.clear()
            self._study = study
        if self._button and not self._asked:
            self._notice.say(self._invitation or "This takes a little longer.", action=self._button)
        else:
            self.run()

    def clear(self) -> None:
        """Forget the study, so that nothing of it stays on screen beside a newer one."""
        self._stop()
        self._study, self._asked, self.results, self.error = None, False, [], None
        self._cards.clear()
        self._notice.say("")

    def run(self) -> None:
        """Start now, as the button does."""
        self._stop()
        self._asked, self._keys, self.results = True, [], []
        study = self._study

        def work(progress: Progress) -> Iterator[tuple[Result, Any]]:
            for result in self._compute(study, progress) if study else ():
                yield result, render(result.plot, result.frame) if isinstance(result, Figure) else None

        self._job = self._jobs.start(work, self._place, self._follow)

    def _stop(self) -> None:
        job, self._job = self._job, None
        if job:
            job.cancel()

    def _follow(self, job: Job) -> None:
        if job.status == "cancelled" and job is not self._job:
            return  # superseded: the next run takes over the cards
        if job.status != "running" and len(self._cards) > len(self._keys):
            self._cards.objects = self._cards.objects[: len(self._keys)]
        self.error = job.error
        self._notice.follow(job, retry="Resume")

    def _place(self, drawn: tuple[Result, Any]) -> None:
        """A result replaces the one of the same key. Cards are reused, so that the page does not jump."""
        result, model = drawn
        key = result.text if isinstance(result, Note) else getattr(result, "key", "") or result.title
        if key not in self._keys:
            self._keys.append(key)
        place = self._keys.index(key)
        self.results[place : place + 1] = [result]
        kind = _CARDS[type(result)]
        reusable = place < len(self._cards) and type(self._cards[place]) is kind
        card: Any = self._cards[place] if reusable else kind()
        match result:
            case Figure():
                card.draw(result, model)
            case Table():
                card.fill(result)
            case Text():
                card.write(result)
            case Note():
                card.say(result.text, result.tone)
        if not reusable:
            self._cards.objects = [*self._cards.objects[:place], card, *self._cards.objects[place + 1 :]]
