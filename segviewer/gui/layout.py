"""Where each part of the window goes."""

from dataclasses import dataclass, field

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from segviewer.gui.inspectors.tabs import Inspectors
from segviewer.gui.panel.settings import Panel
from segviewer.gui.panes.explanation import ExplanationArea
from segviewer.gui.panes.pictures import Pictures
from segviewer.gui.panes.source import SourcePane
from segviewer.gui.panes.space import SpacePane
from segviewer.gui.panes.timeline import Timeline
from segviewer.gui.panes.toolstrip import LayerBar, ToolStrip
from segviewer.gui.status import Status
from segviewer.gui.widgets.basic import column
from segviewer.gui.widgets.keyboard import Splitter

_MARGIN, _LEAST_EXPLANATION = 6, 60
_TABLES_SHARES = 0.28, 0.47  # The least and the most of the height that the tables take unasked.


@dataclass
class Layout:
    """The window's parts. The pictures take all the room that the others leave.

    Under them are the timeline and, when they are open, the tables. Beside them is `side`.
    """

    source_pane: SourcePane
    space_pane: SpacePane
    pictures: Pictures
    timeline: Timeline
    inspectors: Inspectors
    panel: Panel
    layers: LayerBar
    explanation: ExplanationArea
    tools: ToolStrip
    status: Status
    side: QWidget = field(default_factory=QWidget)

    def arrange(self, card: QWidget) -> tuple[QWidget, dict[QSplitter, list[int]]]:
        """Return the window's central widget, and the usual sizes of each splitter's parts."""
        above = QWidget()
        stack = column(self.status.banner, self.pictures, self.timeline)
        stack.setSpacing(0)
        stack.setStretchFactor(self.pictures, 1)
        above.setLayout(stack)
        controls = QWidget()
        controls.setLayout(column(card, self.panel, self.layers))
        self.explanation.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.explanation.setMinimumHeight(_LEAST_EXPLANATION)
        halves = Splitter("explanation", Qt.Orientation.Vertical, controls, self.explanation)
        self.side.setLayout(column(halves))
        rows = _Drawer(above, self.inspectors)
        columns = Splitter("panel", Qt.Orientation.Horizontal, rows, self.side)
        for splitter in (rows, columns):
            splitter.setStretchFactor(0, 1)
        columns.setContentsMargins(_MARGIN, 0, 0, 0)
        return columns, {
            self.pictures: [1000, 1000],
            halves: [446, 234],
            columns: [10_000, 1],
        }


class _Drawer(Splitter):
    """Gives each tab the height that it asks for, until the user drags the divider."""

    def __init__(self, above: QWidget, tabs: Inspectors) -> None:
        super().__init__("tables", Qt.Orientation.Vertical, above, tabs)
        self._tabs, self._is_dragged = tabs, False
        tabs.currentChanged.connect(self._fit)
        tabs.toggle.toggled.connect(self._fit)
        self.splitterMoved.connect(self._keep_size)

    def _keep_size(self) -> None:
        self._is_dragged = True

    def _fit(self) -> None:
        if self._tabs.isHidden() or self._is_dragged:
            return
        least, most = (round(share * self.height()) for share in _TABLES_SHARES)
        wanted = min(most, max(least, self._tabs.currentWidget().sizeHint().height()))
        self.setSizes([self.height() - wanted - self.handleWidth(), wanted])
