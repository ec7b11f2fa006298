"""A button that makes a file off the event loop, with progress and errors, and hands it to the browser.

Panel's `FileDownload` sends base64 text, and takes over three times as long for a large model.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import param

from qedash.app.components.base import Component, script
from qedash.app.jobs import Job, Jobs


class Download(Component):
    label = param.String()
    step = param.String()
    problem = param.String()

    _esm = script("download")

    def __init__(self, filename: str, make: Callable[[], bytes], jobs: Jobs, **params: Any) -> None:
        super().__init__(**params)
        self._filename, self._make, self._jobs = filename, make, jobs
        jobs.param.watch(lambda _: setattr(self, "problem", ""), "hide_names")  # it may name a file

    def _handle_msg(self, data: object) -> None:
        if not self.step:
            self._jobs.start(lambda: [self._make()], partial(self._save, self._filename), self._follow)

    def _follow(self, job: Job) -> None:
        step = f"Preparing… {job.done:.0%}" if job.status == "running" else ""
        self.param.update(step=step, problem=str(job.error or ""))
