"""Views laid out for a file: side by side, over a legend and a caption."""

from collections.abc import Sequence
from typing import Self

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPalette

from segviewer.gui.panes.canvas import Canvas
from segviewer.gui.panes.marks import paint_sketch
from segviewer.views.legend import legend
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Snapshot
from segviewer.workspace.running.workers import Workers

Role = QPalette.ColorRole
USUAL_PANE = QSize(560, 420)
# A figure of any size is laid out with views about this large, so that its text stays readable.
_LOGICAL_SIDE, _LOGICAL_SIDE_OF_TWO = 620, 1120
_ENTRY_PIXELS, _MARGIN, _BAR_PIXELS = 76, 8, 3


class _StandIn(Canvas):
    """An unseen copy of a canvas, of another size."""

    def __init__(self, original: Canvas, size: QSize) -> None:
        super().__init__("figure", original.draw, Workers(print))
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setPalette(original.palette())
        self.setFont(original.font())
        self.restyle()
        self.setMinimumSize(1, 1)
        self.resize(size)
        self.show()
        self._original_area = original.area

    def _redraw(self, *_: object) -> None:
        pass

    def paint_sight(self, sight: Sight, painter: QPainter, target: QRectF, density: float) -> None:
        self.show_sight(sight, self._original_area)
        self.draw_now(density)
        self.render(painter, target, self.rect(), Qt.AspectRatioMode.IgnoreAspectRatio)


class Plate:
    """Paints any sight at (width, height). Use it in a `with`, which frees its stand-ins.

    The legend is that of `keyed`, if given. A plate with `has_caption` keeps room for a sentence.
    """

    def __init__(
        self,
        canvases: Sequence[Canvas],
        size: tuple[int, int],
        keyed: Snapshot | None = None,
        has_caption: bool = False,
    ) -> None:
        self._font, self._palette = canvases[0].font(), canvases[0].palette()
        self._scale = max(size) / (_LOGICAL_SIDE if len(canvases) == 1 else _LOGICAL_SIDE_OF_TWO)
        self._width, self._height = (side / self._scale for side in size)
        line, columns = (
            canvases[0].fontMetrics().height(),
            max(1, int(self._width / _ENTRY_PIXELS) - 1),
        )
        self._legend = keyed and legend(keyed, columns)
        legend_height = self._legend.lines * line + _MARGIN if self._legend else 0
        caption_height = (2 * line + _MARGIN) * has_caption
        top = self._height - legend_height - caption_height
        width = self._width - 2 * _MARGIN
        self._legend_room = QRectF(_MARGIN, top, width, legend_height - _MARGIN)
        self._caption_room = QRectF(
            _MARGIN, top + legend_height, width, caption_height - _BAR_PIXELS
        )
        self._view_size = QSize(max(1, round(self._width / len(canvases))), max(1, round(top)))
        self._stand_ins = [_StandIn(canvas, self._view_size) for canvas in canvases]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for stand_in in self._stand_ins:
            stand_in.deleteLater()

    def paint(
        self, painter: QPainter, sight: Sight, caption: str = "", progress: float = 0
    ) -> None:
        color, (width, height) = (
            self._palette.color,
            (self._view_size.width(), self._view_size.height()),
        )
        painter.scale(self._scale, self._scale)
        painter.fillRect(QRectF(0, 0, self._width, self._height), color(Role.Base))
        for place, stand_in in enumerate(self._stand_ins):
            stand_in.paint_sight(
                sight, painter, QRectF(place * width, 0, width, height), self._scale
            )
        if self._legend:
            colors = color(Role.Text), color(Role.Base)
            paint_sketch(painter, self._legend, self._legend_room, *colors, self._font)
        if caption:
            painter.setPen(color(Role.Text))
            painter.setFont(self._font)
            wrapped = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self._caption_room, wrapped, caption)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            bar = QRectF(0, self._height - _BAR_PIXELS, progress * self._width, _BAR_PIXELS)
            painter.fillRect(bar, color(Role.Highlight))
