"""The plots beside a contact sheet: one quantity against the swept values."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QSizePolicy

from segviewer.gui.widgets.basic import described, letters
from segviewer.gui.widgets.plot import Plot
from segviewer.render.drawing import HIGHLIGHT

_MOST_TICKS = 6


class Chart(Plot):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name)
        described(self, name, tip)
        self.setMinimumHeight(80)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.plotItem.getAxis("left").setWidth(letters(self, 9))
        self.marked: int | None = None

    def show_lines(
        self,
        title: str,
        ticks: Sequence[str],
        lines: Sequence[Sequence[float]],
        active: int = 0,
        marked: int | None = None,
        joined: bool = True,
    ) -> None:
        """Values are evenly spaced, under their `ticks`. `marked` indexes the suggested one."""
        self.plotItem.clear()
        self.show_note("" if np.isfinite(lines).any() else f"{title}: no values so far.")
        self.marked = marked
        self.plotItem.getAxis("left").setLabel(title)
        shown = list(enumerate(ticks))[:: -(-len(ticks) // _MOST_TICKS) or 1]
        self.plotItem.getAxis("bottom").setTicks([shown])
        self.box.setXRange(-0.4, len(ticks) - 0.6, padding=0)
        for index in sorted(range(len(lines)), key=lambda index: index == active):
            role = QPalette.ColorRole.Highlight if index == active else QPalette.ColorRole.Mid
            color, values = self.palette().color(role), np.array(lines[index], float)
            known = np.flatnonzero(np.isfinite(values))
            pen = pg.mkPen(color, width=2) if joined else None
            dots = {"symbol": "o", "symbolSize": 6, "symbolBrush": color, "symbolPen": None}
            self.plotItem.plot(known, values[known], pen=pen, antialias=True, **dots)
        if marked is not None:
            self.plotItem.addItem(pg.InfiniteLine(marked, pen=pg.mkPen(HIGHLIGHT, width=2)))
