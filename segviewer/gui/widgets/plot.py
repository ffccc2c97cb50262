"""The plain plot that every canvas and chart is built on."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame

from segviewer.gui.widgets.basic import Note

_TICK_ROOM = 9  # For the half of an end tick's number that overhangs its axis.


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """A pyqtgraph plot with no menus or buttons, in the colours of its palette."""

    def __init__(self, name: str) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.plotItem.hideButtons()
        self.box: Any = self.plotItem.vb
        self.box.setMouseEnabled(False, False)
        for side in ("left", "bottom"):
            self.plotItem.getAxis(side).enableAutoSIPrefix(False)
        # To scale, a narrower axis can bring wider numbers, and those a narrower plot, for ever.
        self.plotItem.getAxis("left").setStyle(autoReduceTextSpace=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.note = Note(self.viewport())
        self.show_axes(True)
        self.restyle()

    def show_axes(self, is_shown: bool) -> None:
        self.plotItem.showAxes((is_shown, False, False, is_shown))
        self.plotItem.getAxis("left").textWidth = 0  # It grows again to fit the new numbers.
        spare = _TICK_ROOM if is_shown else 1
        self.plotItem.layout.setContentsMargins(1, spare, spare, 1)

    def show_note(self, why_empty: str) -> None:
        """A note takes the place of the axes."""
        self.note.show_text(why_empty)
        self.show_axes(not why_empty)

    def changeEvent(self, event: QEvent) -> None:
        is_built = "note" in vars(self)  # Qt sends events from within pyqtgraph's constructor.
        if is_built and event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self.restyle()
        super().changeEvent(event)

    def restyle(self) -> None:
        self.setBackground(self.palette().color(QPalette.ColorRole.Base))
        for side in ("left", "bottom"):
            axis = self.plotItem.getAxis(side)
            axis.setPen(self.palette().color(QPalette.ColorRole.PlaceholderText))
            axis.setTextPen(self.palette().color(QPalette.ColorRole.Text))
            axis.setTickFont(self.font())
            axis.label.setFont(self.font())
