"""Paints rasters and marks with a QPainter, for the panes, small pictures and figures alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontInfo,
    QFontMetricsF,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QTransform,
)

from segviewer.core.arrays import Array, Bytes
from segviewer.render.drawing import Mark, Raster
from segviewer.render.shapes import (
    DASHES,
    TEXT_HALO_PIXELS,
    Circles,
    Outlines,
    Shaper,
    Strokes,
    Words,
)
from segviewer.render.viewport import fitted_viewport
from segviewer.views.explanation import Sketch


def as_qimage(pixels: Bytes) -> QImage:
    rows, columns, channels = pixels.shape
    layout = QImage.Format.Format_RGBA8888 if channels == 4 else QImage.Format.Format_RGB888
    image = QImage(np.ascontiguousarray(pixels).data, columns, rows, columns * channels, layout)
    quickest = QImage.Format.Format_ARGB32_Premultiplied
    return image.convertToFormat(quickest if channels == 4 else QImage.Format.Format_RGB32)


def rgb(color: QColor) -> tuple[int, ...]:
    return color.red(), color.green(), color.blue()


def placed_image(raster: Raster) -> tuple[QImage, QTransform]:
    """Return a raster's image, and what takes its pixels to the view's units."""
    grid = raster.viewport
    return as_qimage(raster.pixels), QTransform(grid.step_x, 0, 0, grid.step_y, grid.left, grid.top)


@dataclass
class MarkPainter:
    """Paints a drawing's marks with Qt.

    `to_screen` takes the view's units to logical pixels, and labels stay within `room`.
    """

    painter: QPainter
    to_screen: QTransform
    room: QRectF
    ink: QColor
    paper: QColor
    font: QFont
    enlargement: float = 1

    def paint(self, images: Sequence[tuple[QImage, QTransform]], marks: Sequence[Mark]) -> None:
        painter, page, to = self.painter, self.painter.transform(), self.to_screen
        for image, place in images:
            painter.setTransform(place * to * page)
            painter.drawImage(0, 0, image)
        painter.setTransform(page)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        room = self.room
        shaper = Shaper(
            (to.m11(), to.m22()),
            (to.dx(), to.dy()),
            (room.left(), room.top(), room.right(), room.bottom()),
            rgb(self.ink),
            rgb(self.paper),
            QFontInfo(self.font).pixelSize(),
            QFontMetricsF(self.font).horizontalAdvance,
            self.enlargement,
        )
        for shape in (shape for mark in marks for shape in shaper.shapes(mark)):
            match shape:
                case Circles():
                    self._circles(shape)
                case Outlines():
                    self._outlines(shape)
                case Strokes():
                    self._strokes(shape)
                case Words():
                    self._words(shape)

    def _circles(self, shape: Circles) -> None:
        painter, (edges, width), radius = self.painter, shape.pen, shape.radius
        fills = np.zeros_like(edges) if shape.fill is None else shape.fill
        for colors, centres in _batches(
            shape.centres, np.hstack(np.broadcast_arrays(fills, edges))
        ):
            painter.setBrush(Qt.BrushStyle.NoBrush if shape.fill is None else QColor(*colors[:4]))
            painter.setPen(QPen(QColor(*colors[4:]), width))
            for x, y in centres.tolist():
                painter.drawEllipse(QPointF(x, y), radius, radius)

    def _outlines(self, shape: Outlines) -> None:
        painter, pen, rows = self.painter, shape.pen, (len(shape.corners), 4)
        fills, edges = (
            np.broadcast_to(one, rows).tolist() for one in (shape.fill, pen.colors if pen else 0)
        )
        for corners, fill, edge in zip(shape.corners, fills, edges, strict=True):
            painter.setBrush(QColor(*fill))
            painter.setPen(QPen(QColor(*edge), pen.width) if pen else Qt.PenStyle.NoPen)
            painter.drawPolygon(QPolygonF([QPointF(*one) for one in corners.tolist()]))

    def _strokes(self, shape: Strokes) -> None:
        for color, paths in _batches(shape.paths, shape.pen.colors):
            segments = np.concatenate([paths[:, :-1], paths[:, 1:]], axis=2).reshape(-1, 4)
            # Paths that have merged, or have stopped, would only be drawn over and over.
            segments = segments[(segments[:, :2] != segments[:, 2:]).any(axis=1)]
            segments = segments[np.isfinite(segments).all(axis=1)]
            if len(segments) > 500:
                keys = np.rint(segments) @ np.array([1e15, 1e10, 1e5, 1])
                segments = segments[np.unique(keys, return_index=True)[1]]
            pen = QPen(QColor(*color), shape.pen.width, c=Qt.PenCapStyle.RoundCap)
            if shape.dashed:
                pen.setDashPattern(DASHES)
            self.painter.setPen(pen)
            self.painter.drawLines([QLineF(*segment) for segment in segments.tolist()])

    def _words(self, words: Words) -> None:
        font = QFont(self.font)
        font.setPixelSize(max(1, round(words.size)))
        font.setBold(words.bold or font.bold())
        metrics = QFontMetricsF(font)
        start = QPointF(
            words.x - words.along * metrics.horizontalAdvance(words.text),
            words.y + metrics.capHeight() / 2,
        )
        if words.halo is not None:
            outline = QPainterPath()
            outline.addText(start, font, words.text)
            halo = QPen(QColor(*words.halo.tolist()), TEXT_HALO_PIXELS, j=Qt.PenJoinStyle.RoundJoin)
            self.painter.strokePath(outline, halo)
        self.painter.setFont(font)
        self.painter.setPen(QColor(*words.color.tolist()))
        self.painter.drawText(start, words.text)


def paint_sketch(
    painter: QPainter, sketch: Sketch, place: QRectF, ink: QColor, paper: QColor, font: QFont
) -> None:
    size = place.width(), place.height()
    grid = fitted_viewport(sketch.bounds, size, 1 if sketch.to_scale else None)
    across, down = 1 / grid.step_x, 1 / grid.step_y
    x, y = place.left() - across * grid.left, place.top() - down * grid.top
    painter.save()
    painter.setClipRect(place.adjusted(-2, -2, 2, 2))
    MarkPainter(painter, QTransform(across, 0, 0, down, x, y), place, ink, paper, font).paint(
        [placed_image(raster) for raster in sketch.rasters], sketch.marks
    )
    painter.restore()


def _batches(items: Array, colors: Bytes) -> Iterator[tuple[list[int], Array]]:
    """Yield each different row of colours with its items, as a change of pen is slow."""
    if len(colors) == 1:
        yield colors[0].tolist(), items
    elif len(items):
        keys = colors.astype(np.uint64) @ 256 ** np.arange(colors.shape[1], dtype=np.uint64)
        order = keys.argsort(kind="stable")
        for batch in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            yield colors[batch[0]].tolist(), items[batch]
