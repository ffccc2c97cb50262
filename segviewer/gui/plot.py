"""The plain plot that every canvas and chart is built on."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame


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
        self.restyle()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and "box" in vars(
            self
        ):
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
