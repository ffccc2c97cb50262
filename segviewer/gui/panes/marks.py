"""Paints rasters and marks with a QPainter, for the panes, small pictures and figures alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import copysign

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
from segviewer.render.drawing import Color, Label, Lines, Mark, Markers, Polygons, Raster, Texts
from segviewer.render.palette import brightness
from segviewer.render.trails import HALO_ALPHA, HALO_PIXELS, THINNEST, arrow_heads, faded_pieces
from segviewer.views.explanation import Sketch

_FAR = 1e5  # Qt's rasteriser gives up on coordinates much larger than a screen.
_BADGE_PIXELS = 18
_MOST_DOTS_AVOIDED = 100
_ALIGNED = {"left": 0, "centre": 0.5, "right": 1}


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
    """`to_screen` takes the view's units to logical pixels, and labels stay within `room`."""

    painter: QPainter
    to_screen: QTransform
    room: QRectF
    ink: QColor
    paper: QColor
    font: QFont
    enlargement: float = 1
    _few_dots: Array = field(default_factory=lambda: np.empty((0, 2)), init=False)

    def paint(self, images: Sequence[tuple[QImage, QTransform]], marks: Sequence[Mark]) -> None:
        painter, page = self.painter, self.painter.transform()
        for image, place in images:
            painter.setTransform(place * self.to_screen * page)
            painter.drawImage(0, 0, image)
        painter.setTransform(page)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for mark in marks:
            match mark:
                case Markers():
                    self._markers(mark)
                case Lines():
                    self._lines(mark)
                case Polygons():
                    self._polygons(mark)
                case Texts():
                    self._texts(mark)
                case Label():
                    self._label(mark)

    def _on_screen(self, points: Array) -> Array:
        to = self.to_screen
        moved = points * np.array([to.m11(), to.m22()]) + [to.dx(), to.dy()]
        return np.asarray(moved).clip(-_FAR, _FAR)

    def _each_color(self, colors: Array | Color, count: int) -> list[QColor]:
        if isinstance(colors, np.ndarray):
            return [QColor(*row) for row in colors.tolist()]
        return [self.ink if colors is None else QColor(*colors)] * count

    def _batches(self, items: Array, colors: Array | Color) -> Iterator[tuple[QColor, Array]]:
        if not isinstance(colors, np.ndarray):
            yield self._each_color(colors, 1)[0], items
        elif len(items):
            keys = colors.astype(np.int64) @ 256 ** np.arange(colors.shape[1])
            order = keys.argsort(kind="stable")
            for batch in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
                yield QColor(*colors[batch[0]].tolist()), items[batch]

    def _markers(self, mark: Markers) -> None:
        painter, scale = self.painter, self.enlargement
        points, radius = self._on_screen(mark.points), mark.size * scale / 2
        if mark.texts and mark.shape == "dot":
            self._badges(mark, points, radius)
            return
        if mark.shape == "dot" and len(self._few_dots) < len(points) <= _MOST_DOTS_AVOIDED:
            self._few_dots = points
        for color, batch in self._batches(points, mark.colors):
            painter.setBrush(Qt.BrushStyle.NoBrush if mark.shape in ("ring", "pin") else color)
            for pen in self._edges(mark.shape, color):
                painter.setPen(pen)
                for x, y in batch.tolist():
                    if mark.shape == "diamond":
                        corners = (x - radius, y), (x, y - radius), (x + radius, y), (x, y + radius)
                        painter.drawPolygon([QPointF(*corner) for corner in corners])
                    else:
                        painter.drawEllipse(QPointF(x, y), radius, radius)
        if mark.texts:
            size = _BADGE_PIXELS * scale / 2
            self._badges(
                mark,
                points + (radius + size + scale) * _clear_sides(points, self._few_dots, scale),
                size,
            )

    def _edges(self, shape: str, color: QColor) -> list[QPen]:
        """Return the pens that outline a marker, the widest first."""
        scale, alpha = self.enlargement, color.alphaF()
        if shape == "dot":
            return [QPen(_faded(self.ink, alpha / 2), 1)]
        if shape == "pin":
            return [QPen(_against(color), 5 * scale), QPen(color, 2.4 * scale)]
        halo = QPen(_faded(self.paper, alpha), 4 * scale)
        if shape == "ring":
            return [halo, QPen(color, 2 * scale)]
        return [halo, QPen(_faded(self.ink, alpha), 1.5 * scale)]

    def _badges(self, mark: Markers, points: Array, radius: float) -> None:
        """Discs in the marks' colours, each with its text in black or white."""
        painter, font = self.painter, QFont(self.font)
        font.setBold(True)
        colors = self._each_color(mark.colors, len(points))
        for (x, y), color, text in zip(points.tolist(), colors, mark.texts, strict=True):
            on = _against(color)
            around = _faded(_against(on), 0.8)
            painter.setBrush(color)
            for pen in QPen(around, 3.2 * self.enlargement), QPen(on, 1.2 * self.enlargement):
                painter.setPen(pen)
                painter.drawEllipse(QPointF(x, y), radius, radius)
            font.setPixelSize(max(1, round(radius * min(1.3, 2.3 / max(len(text), 1)))))
            painter.setFont(font)
            painter.drawText(QRectF(x - 50, y - 50, 100, 100), Qt.AlignmentFlag.AlignCenter, text)

    def _lines(self, mark: Lines) -> None:
        paths = self._on_screen(mark.paths)
        if paths.shape[1] < 2:
            return
        width = mark.width * self.enlargement
        for color, batch in self._batches(paths, mark.colors):
            pieces = faded_pieces(batch) if mark.fade else [(batch, 1.0)]
            for piece, strength in pieces:
                thickness = width * (THINNEST + (1 - THINNEST) * strength)
                self._segments(mark, piece, _faded(color, strength), thickness)
            if mark.arrows:
                self._segments(mark, arrow_heads(batch, width), color, width)
        middles = (paths[:, (paths.shape[1] - 1) // 2] + paths[:, paths.shape[1] // 2]) / 2
        lengths = np.linalg.norm(paths[:, -1] - paths[:, 0], axis=1)
        metrics = QFontMetricsF(self.font)
        for (x, y), length, text in zip(middles.tolist(), lengths, mark.texts, strict=False):
            if length > metrics.horizontalAdvance(text) + 24:  # Or it would hide its own line.
                self._write(text, x, y, self.ink, 0.5, self.font, halo=True)

    def _segments(self, mark: Lines, paths: Array, color: QColor, width: float) -> None:
        segments = np.concatenate([paths[:, :-1], paths[:, 1:]], axis=2).reshape(-1, 4)
        # Paths that have merged, or have stopped, would only be drawn over and over.
        segments = segments[(segments[:, :2] != segments[:, 2:]).any(axis=1)]
        segments = segments[np.isfinite(segments).all(axis=1)]
        if len(segments) > 500:
            keys = np.rint(segments) @ np.array([1e15, 1e10, 1e5, 1])
            segments = segments[np.unique(keys, return_index=True)[1]]
        lines = [QLineF(*segment) for segment in segments.tolist()]
        line = QPen(color, width, c=Qt.PenCapStyle.RoundCap)
        if mark.dashed:
            line.setDashPattern([2, 2.5])
        halo = QPen(
            _faded(self.paper, HALO_ALPHA * color.alphaF()),
            width + HALO_PIXELS,
            c=Qt.PenCapStyle.RoundCap,
        )
        for pen in [halo, line] if mark.halo else [line]:
            self.painter.setPen(pen)
            self.painter.drawLines(lines)

    def _polygons(self, mark: Polygons) -> None:
        painter, colors = self.painter, self._each_color(mark.colors, len(mark.corners))
        painter.setPen(Qt.PenStyle.NoPen if mark.edge is None else QPen(QColor(*mark.edge), 1))
        for corners, color in zip(mark.corners, colors, strict=True):
            painter.setBrush(color)
            painter.drawPolygon(
                QPolygonF([QPointF(*one) for one in self._on_screen(corners).tolist()])
            )

    def _texts(self, mark: Texts) -> None:
        font = QFont(self.font)
        font.setPixelSize(max(1, round(QFontInfo(self.font).pixelSize() * mark.scale)))
        points, colors = (
            self._on_screen(mark.points),
            self._each_color(mark.colors, len(mark.texts)),
        )
        for (x, y), text, color in zip(points.tolist(), mark.texts, colors, strict=True):
            self._write(text, x, y, color, _ALIGNED[mark.align], font, mark.halo)

    def _label(self, mark: Label) -> None:
        (x, y), room = self._on_screen(mark.point).tolist(), self.room
        if room.adjusted(-40, -40, 40, 40).contains(x, y):
            size = QFontMetricsF(self.font).size(0, mark.name)
            x = max(room.left() + 4, min(x + 9, room.right() - size.width() - 6))
            y = max(room.top() + size.height() / 2, min(y - 11, room.bottom() - 11))
            self._write(mark.name, x, y, self._each_color(mark.color, 1)[0], 0, self.font, True)

    def _write(
        self, text: str, x: float, y: float, color: QColor, along: float, font: QFont, halo: bool
    ) -> None:
        """(x, y) is halfway up the text, and the share `along` of its width."""
        metrics = QFontMetricsF(font)
        start = QPointF(x - along * metrics.horizontalAdvance(text), y + metrics.capHeight() / 2)
        if halo:
            outline = QPainterPath()
            outline.addText(start, font, text)
            self.painter.strokePath(outline, QPen(self.paper, 4, j=Qt.PenJoinStyle.RoundJoin))
        self.painter.setFont(font)
        self.painter.setPen(color)
        self.painter.drawText(start, text)


def paint_sketch(
    painter: QPainter, sketch: Sketch, place: QRectF, ink: QColor, paper: QColor, font: QFont
) -> None:
    left, right, top, bottom = sketch.bounds
    across, down = place.width() / (right - left or 1), place.height() / (bottom - top or 1)
    if sketch.to_scale:
        least = min(abs(across), abs(down))
        across, down = copysign(least, across), copysign(least, down)
    x = place.center().x() - across * (left + right) / 2
    y = place.center().y() - down * (top + bottom) / 2
    painter.save()
    painter.setClipRect(place.adjusted(-2, -2, 2, 2))
    MarkPainter(painter, QTransform(across, 0, 0, down, x, y), place, ink, paper, font).paint(
        [placed_image(raster) for raster in sketch.rasters], sketch.marks
    )
    painter.restore()


def _against(color: QColor) -> QColor:
    """Return black or white, whichever shows on a colour."""
    is_light = brightness(rgb(color)) > 140
    return _faded(QColor("#15171a" if is_light else "white"), color.alphaF())


def _faded(color: QColor, share: float) -> QColor:
    faded = QColor(color)
    faded.setAlphaF(color.alphaF() * share)
    return faded


def _clear_sides(pins: Array, dots: Array, scale: float) -> Array:
    """Return a direction for each pin's disc. It turns smoothly away from other pins, and dots."""
    apart = (pins[:, None] - np.concatenate([pins, dots])) / scale
    distances = np.linalg.norm(apart, axis=2, keepdims=True)
    pushes = apart / (distances + 3) * np.exp(-((distances / 36) ** 2))
    directions = 0.2 * np.array([1, -1]) + pushes.sum(axis=1)
    return np.asarray(directions / (np.linalg.norm(directions, axis=1, keepdims=True) + 1e-9))
