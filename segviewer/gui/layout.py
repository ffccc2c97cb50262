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

_MARGIN = 6
_EQUATIONS_HEIGHT, _ANSWER_HEIGHT = 140, 285  # The least, before and after a token is clicked.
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
    drawer: "Drawer" = field(init=False)

    def arrange(self, card: QWidget) -> tuple[QWidget, dict[QSplitter, list[int]]]:
        """Return the window's central widget, and the usual sizes of each splitter's parts."""
        above = QWidget()
        stack = column(self.status.banner, self.pictures, self.timeline)
        stack.setSpacing(0)
        stack.setStretchFactor(self.pictures, 1)
        above.setLayout(stack)
        self._arrange_side(card)
        self.drawer = rows = Drawer(above, self.inspectors)
        columns = Splitter("panel", Qt.Orientation.Horizontal, rows, self.side)
        for splitter in (rows, columns):
            splitter.setStretchFactor(0, 1)
        columns.setContentsMargins(_MARGIN, 0, 0, 0)
        return columns, {
            self.pictures: [1000, 1000],
            columns: [10_000, 1],
        }

    def _arrange_side(self, card: QWidget) -> None:
        """The panel takes the height that it needs, and the explanation has the rest."""
        self.explanation.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.explanation.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # So that keys can scroll it.
        self.explanation.explanation.grew.connect(self._make_room_for_answer)
        self._make_room_for_answer()
        side = column(card, self.panel, self.layers, self.explanation)
        side.setSpacing(0)
        side.setStretchFactor(self.explanation, 1)
        self.side.setLayout(side)

    def _make_room_for_answer(self) -> None:
        content = self.explanation.explanation.content
        wanted = _ANSWER_HEIGHT if content and content.why else _EQUATIONS_HEIGHT
        self.explanation.setMinimumHeight(min(wanted, self.side.height() // 2))


class Drawer(Splitter):
    """The divider above the tables. Each tab gets the height it asks for, until it is dragged."""

    def __init__(self, above: QWidget, tabs: Inspectors) -> None:
        super().__init__("tables", Qt.Orientation.Vertical, above, tabs)
        self._tabs, self._is_dragged = tabs, False
        tabs.currentChanged.connect(self._fit)
        tabs.toggle.toggled.connect(self._fit)
        self.splitterMoved.connect(self._keep_size)

    def reset(self) -> None:
        self._is_dragged = False
        self._fit()

    def _keep_size(self) -> None:
        self._is_dragged = True

    def _fit(self) -> None:
        if self._tabs.isHidden() or self._is_dragged:
            return
        least, most = (round(share * self.height()) for share in _TABLES_SHARES)
        wanted = min(most, max(least, self._tabs.currentWidget().sizeHint().height()))
        self.setSizes([self.height() - wanted - self.handleWidth(), wanted])
