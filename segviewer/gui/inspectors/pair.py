"""The distance between two tokens, feature by feature."""

from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.widgets.basic import Caption, column
from segviewer.gui.widgets.tables import Table
from segviewer.views.sight import Sight
from segviewer.views.two_tokens import HEADINGS, compare_pair
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.viewer import Viewer


class PairInspector(Inspector):
    title, tool = "Two tokens", "pair"

    def __init__(self, draft: Draft, viewer: Viewer, messages: Messages) -> None:
        super().__init__(draft, viewer, messages)
        self.summary, self.table = (
            Caption(),
            Table("Distance by feature", "How far apart A and B are in each feature."),
        )
        self.setLayout(column(self.summary, self.table, margin=3))

    def refresh(self, sight: Sight) -> None:
        hint = "Choose the tool Two tokens (T), and click two of them."
        rows, summary = compare_pair(sight) if len(sight.focus.pair) == 2 else ([], "")
        self.summary.show_text(summary)
        self.summary.setVisible(bool(summary))
        self.table.show_rows(HEADINGS, rows, hint)
