"""Each start of k-means and the cost that it came to, and a box to type a start into."""

import re

from PySide6.QtCore import QModelIndex, QSize
from PySide6.QtWidgets import QLineEdit

from segviewer.core.errors import Error
from segviewer.core.text import quantity
from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.widgets.basic import column, described, label, row
from segviewer.gui.widgets.fields import parse_number
from segviewer.gui.widgets.tables import Table
from segviewer.methods.kmeans.explain.explainer import Restart, restarts
from segviewer.views.sight import Sight
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.viewer import Viewer


def parse_places(text: str, axes: int) -> list[list[float]]:
    """Read places such as "(1, 2) (3.5, 4)" or "1 2; 3,5 4". With one axis, "1 4 9" is three."""
    places = []
    for place in re.split(r"[;\n]|[)\]]\s*,?", re.sub(r"[(\[]", " ", text)):
        parts = re.split(r",?\s+", place.strip())
        if len(parts) < axes:  # Then its commas part numbers, and are no decimal marks.
            parts = re.split(r"[,\s]+", place.strip())
        numbers = [parse_number(part) for part in parts if part]
        if len(numbers) % axes:
            raise Error(f"Give each centre {quantity(axes, 'number')}, not “{place.strip()}”.")
        places += [numbers[start : start + axes] for start in range(0, len(numbers), axes)]
    return places


class RestartInspector(Inspector):
    title, tool = "Starts", "centres"

    def __init__(self, draft: Draft, viewer: Viewer, messages: Messages) -> None:
        super().__init__(draft, viewer, messages)
        self.table = Table(
            "Restarts",
            "Click a start to see where it ended. On a large image, starts are tried on a sample.",
        )
        self.table.clicked.connect(self._seek)
        self.table.activated.connect(self._seek)
        self._restarts: list[Restart] = []
        self.centres = described(
            QLineEdit(),
            "Starting centres",
            "Type each centre in brackets, and press Enter. Empty lets k-means choose.",
        )
        self.centres.returnPressed.connect(self._start_from_typed)
        self.setLayout(column(row(label("Start from"), self.centres, margin=4), self.table))

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()  # The tool that opens this tab needs the pictures large.

    def subject(self, sight: Sight) -> object:
        return self.draft.run.started, len(self.draft.run.steps)

    def refresh(self, sight: Sight) -> None:
        self.centres.setPlaceholderText(
            f"({', '.join(sight.snapshot.space.names)}) for each centre"
        )
        if not self.centres.isModified():
            given = self.draft.settings.method.places
            self.centres.setText(
                " ".join(f"({', '.join(f'{value:.10g}' for value in one)})" for one in given)
            )
        self._restarts = restarts(self.draft.run.steps)
        best = min((one.cost for one in self._restarts), default=0)
        rows = [
            [
                one.number,
                one.updates,
                one.cost,
                "best" if one.cost == best else f"+{one.cost / (best or 1) - 1:.2%}",
            ]
            for one in self._restarts
        ]
        self.table.show_rows(
            ["Start", "Updates", "Cost", "Against the best"], rows, "No start has run."
        )

    def _start_from_typed(self) -> None:
        if (snapshot := self.viewer.snapshot) is not None:
            with self.messages.complaining():
                places = parse_places(self.centres.text(), len(snapshot.space.axes))
                self.centres.setModified(False)
                self.draft.set_values(centers=places or None)

    def _seek(self, index: QModelIndex) -> None:
        self.viewer.seek(self._restarts[index.row()].last_step)
