"""Each start of k-means, and the cost that it came to."""

from PySide6.QtCore import QModelIndex

from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.widgets.basic import column
from segviewer.gui.widgets.tables import Table
from segviewer.methods.kmeans.explain.explainer import Restart, restarts
from segviewer.views.sight import Sight
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.viewer import Viewer


class RestartInspector(Inspector):
    title = "Restarts"

    def __init__(self, draft: Draft, viewer: Viewer, messages: Messages) -> None:
        super().__init__(draft, viewer, messages)
        self.table = Table(
            "Restarts",
            "Click a start to see where it ended. On a large image, starts are tried on a sample.",
        )
        self.table.clicked.connect(self._seek)
        self.table.activated.connect(self._seek)
        self._restarts: list[Restart] = []
        self.setLayout(column(self.table))

    def subject(self, sight: Sight) -> object:
        return self.draft.run.started, len(self.draft.run.steps)

    def refresh(self, sight: Sight) -> None:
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

    def _seek(self, index: QModelIndex) -> None:
        self.viewer.seek(self._restarts[index.row()].last_step)
