"""For a table with unknown headers: a preview, and a choice of what each column holds."""

import panel as pn
import param

from qedash.app.components.card import TableCard
from qedash.app.widgets import button, row, select, stack
from qedash.corpus import UnknownColumns
from qedash.exhibits import Table

_ROLES = {
    "source": "Source text",
    "mt": "MT output",
    "post_edit": "Post-edit",
    "editor": "Editor column",
    "language": "Language column",
    "hter": "HTER",
    "seconds": "Time in seconds",
    "milliseconds": "Time in milliseconds",
    "keystrokes": "Keystrokes",
    "score": "Quality score",
    "system": "MT system",
    "document": "Document",
}
_ADVICE = (
    "Say below which column holds what. qedash needs the source and the MT output and, to learn from them, "
    "a post-edit or a measure of effort."
)


class ColumnMapping(pn.viewable.Viewer):
    """`columns` (our name -> their header) is set when the user confirms."""

    columns = param.Dict(default={})

    def __init__(self) -> None:
        super().__init__()
        self._error: Exception | None = None
        self._layout = stack(visible=False)

    def __panel__(self) -> pn.Column:
        return self._layout

    def offer(self, error: Exception | None) -> None:
        """Appear if `error` is about unknown headers, and go otherwise."""
        if error is self._error:
            return
        self._error = error
        if not isinstance(error, UnknownColumns):
            self._layout.param.update(objects=[], visible=False)
            return
        preview = TableCard()
        preview.fill(Table("The first rows of the file", error.preview, _ADVICE))
        # The browser gets positions, since the real headers may be hidden.
        positions = {"–": -1} | {title: position for position, title in enumerate(error.preview)}
        recognised = {role: error.headers.index(header) for role, header in error.recognised.items()}
        selects = {role: select(title, positions, recognised.get(role, -1)) for role, title in _ROLES.items()}

        def confirm() -> None:
            self.columns = {role: error.headers[box.value] for role, box in selects.items() if box.value >= 0}

        controls = row(*selects.values()), row(button("Read with these columns", confirm, "primary"))
        self._layout.param.update(objects=[preview, *controls], visible=True)
