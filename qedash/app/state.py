"""All that one browser tab knows. It has no widgets."""

from collections.abc import Callable, Iterator, Sequence

import param

from qedash import progress
from qedash.app.choices import Choices, Options
from qedash.app.jobs import Job, Jobs, Work
from qedash.app.sources import Source, study_of, with_pseudonyms
from qedash.corpus import Corpus
from qedash.errors import QedashError
from qedash.study import FitSpec, Scope, Study
from qedash.study.model_types import MODEL_TYPES


class State(param.Parameterized):
    source = param.ClassSelector(class_=Source, default=Source("simulated"), allow_None=False)
    pseudonyms = param.Boolean(default=False, label="Hide editors' names")
    corpus = param.ClassSelector(
        class_=Corpus, doc="The data as it is shown, with pseudonyms if they are on."
    )
    study = param.ClassSelector(class_=Study, doc="What the pages show; results fill in as it trains.")
    stale = param.Boolean(default=False, doc="Whether the choices have changed since `study` was made.")
    reading = param.ClassSelector(class_=Job, doc="Of `wanted`, until it is open; triggered as it goes on.")
    job = param.ClassSelector(class_=Job, doc="The latest work on the open data; triggered as it goes on.")

    def __init__(self, given: Sequence[str] = ()) -> None:
        super().__init__()
        self.given = tuple(given)
        self.wanted = self.source
        self.choices = Choices()
        self.jobs = Jobs()
        self._named: Corpus | None = None
        self._offered: Corpus | None = None  # the `_named` corpus that the choices belong to
        self._earlier: Study | None = None  # held, so that going back to it is instant
        self._on_loaded: Callable[[], None] | None = None
        self.choices.param.watch(self._check_stale, list(self.choices.param))

    def open(self, source: Source, on_loaded: Callable[[], None] | None = None) -> None:
        """Read other data and train on it, or call `on_loaded` instead. If that fails, the old data stays."""
        if reading := self.reading:
            self.reading = None
            reading.cancel()
        self.wanted, self._on_loaded = source, on_loaded
        if self._named is None:
            self._announce(source)

        def adopt(corpus: Corpus) -> None:
            self._named, self._earlier, self.reading = corpus, None, None
            self._announce(source)
            self._present(corpus)

        self._start("reading", lambda: [source.read()], adopt)

    def read_again(self) -> None:
        self.open(self.wanted, self._on_loaded)

    def train(self) -> None:
        """Show the results for the present choices, and train what is missing."""
        if self._named is None:  # reading was cancelled, or failed
            self.read_again()
            return
        if self.corpus is None:
            self._present(self._named)
            return
        self.jobs.cancel(but=self.reading)
        corpus = self.corpus

        def work() -> Iterator[Study]:
            study = study_of(corpus, self.choices.selection())
            progress.report("Setting test segments aside")
            _ = study.languages, study.signature  # pages read these on the event loop
            yield study
            models = [name for name in study.selection.models if MODEL_TYPES[name].richness]
            specs = [FitSpec(model, Scope((language,))) for language in study.languages for model in models]
            list(study.fits(specs))

        self._start("job", work, self._show)

    def close(self) -> None:
        """Stop all work and let go of the data."""
        self.jobs.cancel()
        self._named = self._offered = self._earlier = None
        with param.discard_events(self):
            self.param.update(corpus=None, study=None, reading=None, job=None)

    @param.depends("pseudonyms", watch=True)
    def _rename(self) -> None:
        if self._named is not None:
            self._present(self._named)
        self.jobs.hide_names = self.pseudonyms
        if self.reading and self.reading.status == "failed":
            self.read_again()  # so that its message and preview follow

    def _announce(self, source: Source) -> None:
        with param.discard_events(self):
            self.source = source
        self.param.trigger("source")  # also when it is the one that a tab starts with

    def _present(self, named: Corpus) -> None:
        """Take everything off the screen, then show this data under its own names or pseudonyms."""
        self.jobs.cancel(but=self.reading)
        self.param.update(corpus=None, study=None, stale=False)
        pseudonyms = self.pseudonyms

        def work() -> Iterator[tuple[Corpus, Options]]:
            shown = with_pseudonyms(named) if pseudonyms else named
            yield shown, Options.of(shown)

        def ready(result: tuple[Corpus, Options]) -> None:
            shown, options = result
            (self.choices.rename if named is self._offered else self.choices.offer)(options)
            self._offered, self.corpus = named, shown
            proceed, self._on_loaded = self._on_loaded, None
            (proceed or self.train)()

        self._start("job", work, ready)

    def _start(self, slot: str, work: Work, deliver: Callable) -> None:
        """Run a job as the parameter `slot`. One that has been replaced there is no longer followed."""
        started = False

        def follow(job: Job) -> None:
            nonlocal started
            if not started:
                started = True
                setattr(self, slot, job)
            elif job is getattr(self, slot):
                self.param.trigger(slot)

        self.jobs.start(work, deliver, follow)

    def _show(self, study: Study) -> None:
        if study is self.study:
            self.param.trigger("study")  # Train also resumes whatever was cancelled
        else:
            self._earlier, self.study = self.study, study
        self._check_stale()

    def _check_stale(self, *_: param.parameterized.Event) -> None:
        try:
            self.stale = self.study is not None and self.study.selection != self.choices.selection()
        except QedashError:
            self.stale = True
