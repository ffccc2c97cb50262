"""The small plot of a run's cost, beside the timeline."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPalette, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from segviewer.core.arrays import Array
from segviewer.core.text import number_text
from segviewer.gui.widgets.basic import described, letters

Role = QPalette.ColorRole
_MARGIN = 5
_MOST_NUMBERED_STARTS = 8


class CostPlot(QWidget):
    """A curve for each start of the method. `starts` holds the index of each one's first step."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        described(
            self,
            "Cost plot",
            "The method's cost at each step. The dot is the step shown, and each dashed line is a "
            "new start. Click to go to a step.",
        )
        self.values, self._index, self._name = np.empty(0), 0, ""
        self.starts: Sequence[int] = ()

    def show_values(self, name: str, values: list[float | None], starts: Sequence[int]) -> None:
        self.values, self._name, self.starts = np.array(values, float), name, starts
        self.update()

    def show_step(self, index: int) -> None:
        self._index = index
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(letters(self, 24), 3 * self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.values.size:
            xs = self._xs(np.arange(self.values.size))
            self.chosen.emit(int(np.abs(xs - event.position().x()).argmin()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, _: QPaintEvent) -> None:
        known, color = np.flatnonzero(np.isfinite(self.values)), self.palette().color
        metrics = self.fontMetrics()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(color(Role.PlaceholderText))
            value = number_text(self.values[self._index]) if self._index in known else ""
            title = f"{self._name} {value}" if known.size else f"No {self._name} so far"
            painter.drawText(_MARGIN, metrics.ascent(), title if self._name else "")
            if known.size == 0:
                return
            top, bottom = metrics.height() + 3, self.height() - _MARGIN
            self._mark_starts(painter, top, bottom)
            values = self.values[known]
            ys = bottom - (values - values.min()) / (np.ptp(values) or 1) * (bottom - top)
            points = np.column_stack([self._xs(known), ys])
            painter.setPen(QPen(color(Role.Highlight), 1.5))
            for curve in np.split(points, known.searchsorted(self.starts)):
                painter.drawPolyline(QPolygonF([QPointF(*point) for point in curve.tolist()]))
            if value:
                painter.setBrush(color(Role.Text))
                painter.drawEllipse(QPointF(*points[known.searchsorted(self._index)]), 3, 3)

    def _xs(self, indices: Array) -> Array:
        return _MARGIN + indices / max(len(self.values) - 1, 1) * (self.width() - 2 * _MARGIN)

    def _mark_starts(self, painter: QPainter, top: int, bottom: int) -> None:
        if len(self.starts) < 2:
            return
        faint, font = self.palette().color(Role.PlaceholderText), self.font()
        font.setPixelSize(round(0.8 * self.fontInfo().pixelSize()))
        painter.setFont(font)
        painter.setPen(QPen(faint, 1, Qt.PenStyle.DashLine))
        for number, x in enumerate(self._xs(np.array(self.starts)).tolist(), start=1):
            painter.drawLine(QLineF(x, top, x, bottom))
            if len(self.starts) <= _MOST_NUMBERED_STARTS:
                painter.drawText(QPointF(x + 5, top + 0.8 * font.pixelSize()), str(number))
