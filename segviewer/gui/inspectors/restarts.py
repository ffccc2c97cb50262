"""Each start of k-means, and the cost that it came to."""

from PySide6.QtCore import QModelIndex

from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.widgets.basic import column
from segviewer.gui.widgets.tables import Table
from segviewer.methods.kmeans.explain.explainer import Restart, restarts
from segviewer.views.sight import Sight
from segviewer.workspace.workspace import Workspace


class RestartInspector(Inspector):
    title = "Restarts"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.table = Table(
            "Restarts",
            "Click a start to see where it ended. On a large image, starts are tried on a sample.",
        )
        self.table.clicked.connect(self._seek)
        self.table.activated.connect(self._seek)
        self._restarts: list[Restart] = []
        self.setLayout(column(self.table))

    def subject(self, sight: Sight) -> object:
        return self.workspace.run.started, len(self.workspace.run.steps)

    def refresh(self, sight: Sight) -> None:
        self._restarts = restarts(self.workspace.run.steps)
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
        self.workspace.seek(self._restarts[index.row()].last_step)
