"""Choosing the data: what the server was started with, an upload, a public set or a simulation."""

from functools import partial

import panel as pn
import param

from qedash.app.components.notice import Notice
from qedash.app.components.upload import Upload
from qedash.app.sources import SIMULATED_SIZES, Source
from qedash.app.state import State
from qedash.app.widgets import button, stack, widget
from qedash.corpus import PUBLIC_SETS
from qedash.corpus.simulate.team import PAPER_ROWS

_TITLES = {
    "given": "The files named at start-up",
    "upload": "Uploaded files",
    "simulated": "Simulated corpus",
}
_TITLES |= {name: entry.title for name, entry in PUBLIC_SETS.items()}
_SIZES = {f"{rows:,} rows" + " (as in the paper)" * (rows == PAPER_ROWS): rows for rows in SIMULATED_SIZES}


class DataPicker(pn.viewable.Viewer):
    """The sidebar's controls. `public_sets` is a list of offers for the wider main area."""

    kind = param.Selector(label="Data set")
    rows = param.Selector(default=Source.rows, objects=_SIZES, label="Size")

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._sources = {"given": Source("given", state.given)} if state.given else {}
        self._sources["simulated"] = Source("simulated")
        self._upload = Upload(label="Drop your post-edits here, or click to choose files")
        self._size = widget(self.param.rows, sizing_mode="stretch_width")
        self.public_sets = stack(visible=False)
        self._upload.param.watch(lambda paths: state.open(Source("upload", tuple(paths.new))), "paths")
        state.param.watch(self._follow, "source")
        state.param.watch(self._go_back, "reading", onlychanged=False)

    def __panel__(self) -> pn.Column:
        kind = widget(self.param.kind, sizing_mode="stretch_width")
        return stack(
            kind, self._size, stack(self._upload, button("Public sets…", self.toggle_public_sets)), gap=10
        )

    def toggle_public_sets(self) -> None:
        """Show each set's credit and terms before anything is downloaded."""
        self.public_sets.objects = self.public_sets.objects or [
            Notice(
                partial(self._state.open, Source(name, (name,))),
                text=f"{entry.title}. {entry.description} Credit: {entry.credit}. Terms: {entry.terms}. "
                f"Downloaded once from {entry.homepage} (about {entry.megabytes:g} MB).",
                action=f"Open {name}",
            )
            for name, entry in PUBLIC_SETS.items()
        ]
        self.public_sets.visible = not self.public_sets.visible

    def close(self) -> None:
        self._upload.close()

    def _follow(self, event: param.parameterized.Event) -> None:
        source = event.new
        self._sources[source.kind] = source
        if source.kind == "upload":
            self._upload.keep(source.items)
        self.param.kind.objects = {_TITLES[kind]: kind for kind in self._sources}
        self.param.update(kind=source.kind, rows=self._sources["simulated"].rows)
        self._size.visible = source.kind == "simulated"

    def _go_back(self, reading: param.parameterized.Event) -> None:
        """If other data was not opened after all, show again which data is."""
        self.public_sets.visible = False
        if reading.new and reading.new.status != "running" and self._state.corpus is not None:
            self.param.update(kind=self._state.source.kind, rows=self._sources["simulated"].rows)

    @param.depends("kind", "rows", watch=True)
    def _open(self) -> None:
        source = Source("simulated", rows=self.rows) if self.kind == "simulated" else self._sources[self.kind]
        state = self._state
        if source != state.source:
            state.open(source)
        elif state.reading and state.corpus is not None:
            state.reading.cancel()  # the user has gone back to what is open
