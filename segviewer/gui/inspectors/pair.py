"""The distance between two tokens, feature by feature."""

from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.tables import Table
from segviewer.gui.widgets import Line, column
from segviewer.workspace.pairs import HEADINGS, compare_pair
from segviewer.workspace.sight import Sight
from segviewer.workspace.workspace import Workspace


class PairInspector(Inspector):
    title, tool = "Two tokens", "pair"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.summary, self.table = Line(), Table("Distance by feature")
        self.setLayout(column(self.summary, self.table, margin=3))

    def refresh(self, sight: Sight) -> None:
        hint = "Take the ruler (T), and click two tokens in either view."
        rows, summary = compare_pair(sight) if len(sight.focus.pair) == 2 else ([], hint)
        self.summary.show_text(summary)
        self.table.show_rows(HEADINGS, rows)
        self.table.resizeColumnsToContents()
