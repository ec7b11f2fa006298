"""The sidebar: which data, what to train on it, and the Train and Cancel buttons."""

import tempfile
from pathlib import Path
from typing import Any

import panel as pn
import param

from qedash.app.components.download import Download
from qedash.app.components.notice import Notice
from qedash.app.picker import DataPicker
from qedash.app.state import State
from qedash.app.widgets import button, stack, widget
from qedash.errors import QedashError
from qedash.study import train

_WIDE: dict[str, Any] = {"sizing_mode": "stretch_width"}


class Sidebar(pn.viewable.Viewer):
    def __init__(self, state: State, picker: DataPicker) -> None:
        super().__init__()
        self._state = state
        choices = state.choices.param
        self._cancel = button("Cancel", state.jobs.cancel, "outlined", width=90)
        self._progress = Notice()
        self._expert = stack(gap=10, visible=False)
        self._selection = stack(
            widget(choices.languages, **_WIDE),
            widget(choices.editors, **_WIDE),
            widget(choices.label, **_WIDE),
            widget(choices.models, placeholder="None", **_WIDE),
            widget(choices.inducing, **_WIDE),
            gap=10,
        )
        self._unfold = button("Expert settings ▾", self._toggle_expert)
        train_button = button("Train", state.train, "primary", **_WIDE)
        self._layout = stack(
            picker,
            widget(state.param.pseudonyms, **_WIDE),
            self._selection,
            pn.Row(train_button, self._cancel, margin=(6, 0, 0, 0), styles={"gap": "8px"}, **_WIDE),
            self._progress,
            self._unfold,
            self._expert,
            Download("model.qedash", self._model_file, state.jobs, label="Download the model"),
            gap=10,
        )
        state.param.watch(self._follow, "job", onlychanged=False)
        state.jobs.param.watch(self._follow, "running")
        state.param.watch(self._hide_old_choices, "corpus")

    def __panel__(self) -> pn.Column:
        return self._layout

    def _follow(self, *_: param.parameterized.Event) -> None:
        job = self._state.job
        self._cancel.disabled = not self._state.jobs.running
        if job and job.status == "running":
            self._progress.follow(job)
        else:
            self._progress.say("")

    def _hide_old_choices(self, event: param.parameterized.Event) -> None:
        """While data is being read or renamed, the choices still belong to what came before."""
        self._selection.styles = {"visibility": "hidden" if event.new is None else "visible"}

    def _toggle_expert(self) -> None:
        if not len(self._expert):  # built on demand: every widget slows the first page down
            choices = self._state.choices
            names = ("hold_out", "features", "engine", "rank", "seed")
            self._expert.objects = [
                widget(choices.param.baselines, placeholder="None", **_WIDE),
                *(widget(choices.param[name], **_WIDE) for name in names),
                button("Use the paper's set-up", choices.use_paper_preset),
            ]
        self._expert.visible = not self._expert.visible
        self._unfold.label = "Expert settings " + ("▴" if self._expert.visible else "▾")

    def _model_file(self) -> bytes:
        """What `qedash train` would save for the selection on screen: it learns from the test rows too."""
        study = self._state.study
        if study is None:
            raise QedashError("There is no model yet: press Train first.")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "model.qedash"
            train(study.corpus, study.selection).save(path)
            return path.read_bytes()
