"""The base of every page. `SomePage(study)` also displays in a notebook."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import panel as pn
import param

from qedash.app.components.download import Download
from qedash.app.jobs import Jobs
from qedash.app.section import Compute, Section
from qedash.app.widgets import row, stack, widget
from qedash.exhibits import Exhibit
from qedash.progress import Callback
from qedash.study import Study


class Page(pn.viewable.Viewer):
    """Controls and sections. A hidden page computes nothing until it is shown.

    Parameters
    ----------
    study : Study, optional
        What the page is about.
    jobs : Jobs, optional
        Where its work runs in the background. The dashboard's pages share one.
    **params
        First values of the page's controls.
    """

    study = param.Parameter()
    shown = param.Boolean(default=True)

    def __init__(self, study: Study | None = None, jobs: Jobs | None = None, **params: Any) -> None:
        super().__init__(study=study, **params)
        self.jobs = jobs or Jobs()
        self.sections: list[Section] = []
        self._outdated: set[Section] = set()
        self._preparing = False
        self._layout = stack(*self.build())
        self._adopt_study()

    def __panel__(self) -> pn.Column:
        return self._layout

    @property
    def results(self) -> list[Exhibit]:
        """Everything that the page shows at present."""
        return [result for section in self.sections for result in section.results]

    def build(self) -> Iterable[Any]:
        """The controls, sections and buttons, from top to bottom. Called once."""
        raise NotImplementedError

    def prepare(self, study: Study) -> None:
        """Fit the controls to a new study, before any section runs. It runs on the event loop: be quick."""

    def offer(self, name: str, options: Iterable[Any] | Mapping[str, Any]) -> None:
        """Set the `options` of the selector `name`, and keep as much of the choice as is still on offer."""
        selector, chosen = self.param[name], getattr(self, name)
        selector.objects = dict(options) if isinstance(options, Mapping) else list(options)
        if isinstance(selector, param.ListSelector):
            setattr(self, name, [value for value in chosen or [] if value in selector.objects])
        elif chosen not in selector.objects:
            setattr(self, name, next(iter(selector.objects), None))

    def controls(self, *items: Any) -> Any:
        """A line of widgets for the parameters named in `items`. Anything else is placed as it is."""
        return row(*(widget(self.param[item]) if isinstance(item, str) else item for item in items))

    def section(self, compute: Compute, *inputs: str, button: str = "", invitation: str = "") -> Section:
        """Cards from `compute(study, progress)`, which runs again when one of `inputs` changes.

        With a `button`, it shows the `invitation` and waits to be asked.
        """
        section = Section(compute, self.jobs, button, invitation)
        self.sections.append(section)
        self.param.watch(lambda *_: self._refresh(section), list(inputs), precedence=1)
        return section

    def exhibit(self, exhibits: Callable[..., Iterable[Exhibit]], *inputs: str, **waiting: str) -> Section:
        """A section of `exhibits(study, ...)`, which gets the parameters named in `inputs` as keywords.

        `waiting` is the button and invitation of `section`.
        """

        def compute(study: Study, progress: Callback) -> Iterable[Exhibit]:
            return exhibits(study, **{name: getattr(self, name) for name in inputs})

        return self.section(compute, *inputs, **waiting)

    def download(self, label: str, filename: str, make: Callable[[Study], bytes]) -> Download:
        """A button with this `label` that saves what `make(study)` returns as `filename`."""
        size = {"sizing_mode": None, "width": 50 + 8 * len(label), "align": "end"}
        return Download(filename, lambda: make(self.study), self.jobs, label=label, **size)

    @param.depends("study", watch=True)
    def _adopt_study(self) -> None:
        for section in self.sections:
            section.clear()
        self._layout.visible = self.study is not None
        if self.study is not None:
            self._preparing = True
            try:
                self.prepare(self.study)
            finally:
                self._preparing = False
            self._refresh(*self.sections)

    @param.depends("shown", watch=True)
    def _refresh(self, *sections: Section) -> None:
        self._outdated.update(sections)
        if self.shown and self.study is not None and not self._preparing:
            outdated, self._outdated = self._outdated, set()
            for section in filter(outdated.__contains__, self.sections):
                section.update(self.study)


class PairPage(Page):
    """A page about one language pair at a time. `study`, `jobs` and `params` are as for `Page`."""

    language = param.Selector(label="Language pair")

    def prepare(self, study: Study) -> None:
        self.offer("language", study.languages)
