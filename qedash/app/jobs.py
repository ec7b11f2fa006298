"""Work that runs off the event loop, reports its progress and can be cancelled."""

import logging
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import panel as pn
import param

from qedash.corpus.pseudonyms import Pseudonyms
from qedash.errors import Cancelled, QedashError
from qedash.progress import listening

type Work = Callable[[], Iterable[Any]]
"""Runs in a worker thread and yields results as they finish."""

# Many more threads than cores, so that a quick view never queues behind other people's training.
_WORKERS = ThreadPoolExecutor(64, thread_name_prefix="qedash")
_REPORT_EVERY = 0.2  # seconds
_log = logging.getLogger(__name__)


class Job(param.Parameterized):
    """One piece of work. Its parameters change on the event loop only."""

    status = param.Selector(objects=["running", "finished", "failed", "cancelled"])
    done = param.Magnitude(default=0)
    step = param.String(default="Starting")
    error = param.ClassSelector(class_=QedashError)

    def cancel(self) -> None:
        """Stop at the next progress report. Nothing more is delivered from now on."""
        if self.status == "running":
            self.status = "cancelled"


class Jobs(param.Parameterized):
    """The jobs of one browser tab. Outside a server, as in a notebook, they run at once."""

    running = param.List(item_type=Job)
    hide_names = param.Boolean(
        default=False, doc="Every error reaches the screen from here, so it is masked here."
    )

    def __init__(self) -> None:
        super().__init__()
        document: Any = pn.state.curdoc
        self._document = document if document and document.session_context else None
        # Bokeh may build a tab in a worker thread, where no loop is running.
        self._loop = self._document and document.session_context.server_context.application_context.io_loop

    def start(self, work: Work, deliver: Callable[[Any], None], watch: Callable[[Job], None]) -> Job:
        """Run `work`. On the event loop, `deliver` gets each result and `watch` each change of the job."""
        job = Job()
        job.param.watch(lambda *_: watch(job), ["status", "done", "step"])
        job.param.watch(
            lambda _: setattr(self, "running", [j for j in self.running if j is not job]), "status"
        )
        self.running = [*self.running, job]
        watch(job)
        if self._document:
            _WORKERS.submit(self._run, job, work, deliver)
        else:
            self._run(job, work, deliver)
        return job

    def cancel(self, but: Job | None = None) -> None:
        """Cancel everything that this tab is doing."""
        for job in self.running:
            if job is not but:
                job.cancel()

    def _run(self, job: Job, work: Work, deliver: Callable[[Any], None]) -> None:
        reported = time.monotonic()

        def report(done: float, step: str) -> None:
            nonlocal reported
            if job.status == "cancelled":
                raise Cancelled
            if time.monotonic() - reported > _REPORT_EVERY:
                reported = time.monotonic()
                self._post(job, partial(job.param.update, done=min(max(done, 0), 1), step=step))

        try:
            with listening(report):
                for result in work():
                    if job.status == "cancelled":
                        return
                    self._post(job, partial(deliver, result))
        except Cancelled:
            self._post(job, job.cancel)
        except Exception as error:
            self._post(job, partial(self._fail, job, error))
        else:
            self._post(job, partial(job.param.update, status="finished"))

    def _fail(self, job: Job, error: Exception) -> None:
        job.param.update(status="failed", error=self._explain(error))

    def _explain(self, error: Exception) -> QedashError:
        if isinstance(error, QedashError):
            # The traceback's frames would keep the data alive.
            return Pseudonyms().in_error(error) if self.hide_names else error.with_traceback(None)
        if not self._document:
            raise error
        _log.error("A job failed.", exc_info=error)
        if isinstance(error, MemoryError):
            return QedashError("The server ran out of memory: choose fewer editors or inducing points.")
        return QedashError("qedash could not finish this; the server's log has the details.")

    def _post(self, job: Job, update: Callable[[], Any]) -> None:
        self.soon(lambda: job.status == "running" and update())

    def soon(self, update: Callable[[], Any]) -> None:
        """From any thread, have an update made under the lock of this tab's document."""
        document, loop = self._document, self._loop
        if document is None or loop is None:
            update()
            return

        def apply() -> None:
            with pn.io.hold(document):
                update()

        def schedule() -> None:  # a worker that did this itself could land in the middle of a `hold`
            if document.session_context and not document.session_context.destroyed:
                document.add_next_tick_callback(apply)

        loop.add_callback(schedule)
