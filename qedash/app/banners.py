"""What appears above the page: progress, problems, staleness, and offers of other data."""

from dataclasses import replace

import panel as pn
import param

from qedash.app.components.notice import Notice
from qedash.app.mapping import ColumnMapping
from qedash.app.picker import DataPicker
from qedash.app.state import State
from qedash.app.widgets import stack

_INVITATION = (
    "These post-edits are simulated, so the findings describe no real team. "
    "Drop your own files in the sidebar, or try real ones."
)


class Banners(pn.viewable.Viewer):
    first_page = param.Boolean(default=True)

    def __init__(self, state: State, picker: DataPicker) -> None:
        super().__init__()
        self._state, self._picker = state, picker
        self._remark = Notice()
        self._reading = Notice(state.read_again)
        self._status = Notice(state.train)
        self._invitation = Notice(picker.toggle_public_sets)
        self._mapping = ColumnMapping()
        self._mapping.param.watch(self._read_again, "columns", onlychanged=False)
        self._layout = stack(
            self._remark, self._reading, self._mapping, self._status, self._invitation, picker.public_sets
        )
        state.param.watch(self._update, ["reading", "job", "stale", "study", "corpus"], onlychanged=False)
        state.param.watch(self._drop_remark, "source")
        self.param.watch(self._update, "first_page")

    def __panel__(self) -> pn.Column:
        return self._layout

    def remark(self, text: str) -> None:
        """Say something until other data is opened."""
        self._remark.say(text, "warning")

    def _drop_remark(self, _: param.parameterized.Event) -> None:
        if self._state.corpus is not None:  # the first data is what the remark is about
            self.remark("")

    def _update(self, *_: param.parameterized.Event) -> None:
        state, job = self._state, self._state.job
        inviting = self.first_page and state.source.kind == "simulated"
        self._invitation.say(_INVITATION if inviting else "", action="Try a public set")
        self._follow_reading()
        if job is None:
            return
        if job.status == "failed" or (job.status == "running" and state.study is None):
            self._status.follow(job)
        elif state.stale:
            self._status.say(
                "The selection has changed: these results are for the earlier one.", "warning", "Train"
            )
        elif job.status == "cancelled":
            self._status.say("Training was cancelled. Models that had finished are kept.", action="Resume")
        elif state.study is None:
            self._status.say("Press Train to see the results of this selection.", action="Train")
        else:
            self._status.say("")

    def _follow_reading(self) -> None:
        state, reading = self._state, self._state.reading
        self._mapping.offer(reading.error if reading else None)
        if reading is None or (reading.status == "cancelled" and state.corpus is not None):
            self._reading.say("")
        elif reading.status == "failed":
            kept = "" if state.corpus is None else " The data that you had before is still open."
            retry = "" if state.wanted.kind == "upload" else "Try again"
            self._reading.say(f"{reading.error}{kept}", "warning", retry)
        else:
            self._reading.follow(reading, retry="Resume")

    def _read_again(self, columns: param.parameterized.Event) -> None:
        self._state.open(replace(self._state.wanted, columns=columns.new))
