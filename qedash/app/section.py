"""One part of a page: the work that fills it, and the cards that show the results as they arrive."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import panel as pn
import param

from qedash import progress
from qedash.app.components.card import Card, FigureCard, TableCard
from qedash.app.components.notice import Notice
from qedash.app.jobs import Job, Jobs
from qedash.app.widgets import stack
from qedash.errors import QedashError
from qedash.exhibits import Exhibit, Figure, Note, Table, Text
from qedash.exhibits.kinds import key_of
from qedash.plots.theme import render
from qedash.study import Study

type Compute = Callable[[Study, progress.Callback], Iterable[Exhibit]]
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
        self.results: list[Exhibit] = []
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

        def work() -> Iterator[tuple[Exhibit, Any]]:
            for result in self._compute(study, progress.relay()) if study else ():
                yield result, _drawn(result)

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

    def _place(self, drawn: tuple[Exhibit, Any]) -> None:
        """A result replaces the one of the same key. Cards are reused, so that the page does not jump."""
        result, model = drawn
        key = key_of(result)
        if key not in self._keys:
            self._keys.append(key)
        place = self._keys.index(key)
        self.results[place : place + 1] = [result]
        kind = _CARDS[type(result)]
        reusable = place < len(self._cards) and type(self._cards[place]) is kind
        card: Any = self._cards[place] if reusable else kind()
        _fill(card, result, model)
        if not reusable:
            self._cards.objects = [*self._cards.objects[:place], card, *self._cards.objects[place + 1 :]]


def show(exhibits: Iterable[Exhibit]) -> pn.Column:
    """Lay `exhibits` out in a notebook as the dashboard would. The modules of `qedash.exhibits` make them."""
    latest = {key_of(exhibit): exhibit for exhibit in exhibits}.values()
    return stack(*(_fill(_CARDS[type(exhibit)](), exhibit, _drawn(exhibit)) for exhibit in latest))


def _drawn(exhibit: Exhibit) -> Any:
    return render(exhibit.plot, exhibit.frame) if isinstance(exhibit, Figure) else None


def _fill(card: Any, exhibit: Exhibit, model: Any) -> Any:
    match exhibit:
        case Figure():
            card.draw(exhibit, model)
        case Table():
            card.fill(exhibit)
        case Text():
            card.write(exhibit)
        case Note():
            card.say(exhibit.text, exhibit.tone)
    return card
