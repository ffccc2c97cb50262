"""Paints a drawing's rasters and marks, on the screen or into a figure."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from segviewer.core.arrays import Array, Bytes
from segviewer.render.drawing import Color, Label, Lines, Mark, Markers, Raster

_FAR = 1e5  # Qt's rasteriser gives up on coordinates much larger than a screen.


def as_qimage(pixels: Bytes) -> QImage:
    rows, columns, channels = pixels.shape
    layout = QImage.Format.Format_RGBA8888 if channels == 4 else QImage.Format.Format_RGB888
    return QImage(
        np.ascontiguousarray(pixels).data, columns, rows, columns * channels, layout
    ).copy()


class DrawingItem(pg.GraphicsObject):  # type: ignore[misc]
    """Fills a view box. Sizes of marks are in logical pixels, times `enlargement`."""

    def __init__(self) -> None:
        super().__init__()
        self.ink, self.paper = QColor("black"), QColor("white")
        self.enlargement = 1.0
        self._rasters: list[tuple[QImage, QTransform]] = []
        self._marks: Sequence[Mark] = ()
        self._overlay: Sequence[Mark] = ()

    def show_content(self, rasters: Sequence[Raster], marks: Sequence[Mark]) -> None:
        grids = [raster.viewport for raster in rasters]
        places = [QTransform(grid.step_x, 0, 0, grid.step_y, grid.left, grid.top) for grid in grids]
        self._rasters = [
            (as_qimage(r.pixels), place) for r, place in zip(rasters, places, strict=True)
        ]
        self._marks = marks
        self.update()

    def show_overlay(self, marks: Sequence[Mark]) -> None:
        """Marks that follow the pointer, and so cannot wait for a new drawing."""
        if marks or self._overlay:
            self._overlay = marks
            self.update()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        view = self.getViewBox()
        outside = view.mapRectToScene(view.rect())
        to_scene = self.sceneTransform()
        # Scene units are logical pixels. Inverting `to_scene` would fail for very large data.
        page = QTransform(painter.transform())
        scale_x, scale_y = page.m11() / to_scene.m11(), page.m22() / to_scene.m22()
        page = QTransform(
            scale_x,
            0,
            0,
            scale_y,
            page.dx() - to_scene.dx() * scale_x,
            page.dy() - to_scene.dy() * scale_y,
        )
        for image, place in self._rasters:
            painter.setTransform(place * to_scene * page)
            painter.drawImage(0, 0, image)
        painter.setTransform(page)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

        def on_screen(points: Array) -> Array:
            return np.asarray(
                points * np.array([to_scene.m11(), to_scene.m22()]) + [to_scene.dx(), to_scene.dy()]
            ).clip(-_FAR, _FAR)

        for mark in (*self._marks, *self._overlay):
            match mark:
                case Markers():
                    self._markers(painter, mark, on_screen(mark.points))
                case Lines():
                    self._lines(painter, mark, on_screen(mark.paths))
                case Label():
                    self._label(painter, mark, on_screen(mark.point), outside)

    def _color(self, color: Color) -> QColor:
        return self.ink if color is None else QColor(*color)

    def _batches(self, items: Array, colors: Array | Color) -> Iterator[tuple[QColor, Array]]:
        if not isinstance(colors, np.ndarray):
            yield self._color(colors), items
            return
        keys = colors.astype(np.int64) @ 256 ** np.arange(colors.shape[1])
        order = keys.argsort(kind="stable")
        for batch in (
            np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(order) else ()
        ):
            yield QColor(*colors[batch[0]].tolist()), items[batch]

    def _markers(self, painter: QPainter, mark: Markers, points: Array) -> None:
        radius = mark.size * self.enlargement / 2
        for color, batch in self._batches(points, mark.colors):
            if mark.shape == "ring":
                painter.setBrush(Qt.BrushStyle.NoBrush)
                pens = [QPen(self.paper, 4 * self.enlargement), QPen(color, 2 * self.enlargement)]
            elif mark.shape == "diamond":
                painter.setBrush(color)
                pens = [
                    QPen(self.paper, 4 * self.enlargement),
                    QPen(self.ink, 1.5 * self.enlargement),
                ]
            else:
                painter.setBrush(color)
                edge = QColor(self.ink)
                edge.setAlpha(color.alpha() // 3)
                pens = [QPen(edge, 1)]
            for pen in pens:
                painter.setPen(pen)
                for x, y in batch.tolist():
                    if mark.shape == "diamond":
                        corners = (x - radius, y), (x, y - radius), (x + radius, y), (x, y + radius)
                        painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
                    else:
                        painter.drawEllipse(QPointF(x, y), radius, radius)

    def _lines(self, painter: QPainter, mark: Lines, paths: Array) -> None:
        if paths.shape[1] < 2:
            return
        width = mark.width * self.enlargement
        for color, batch in self._batches(paths, mark.colors):
            segments = np.concatenate([batch[:, :-1], batch[:, 1:]], axis=2).reshape(-1, 4)
            if mark.arrows:
                segments = np.concatenate([segments, _arrow_heads(batch, 4 + 2 * width)])
            # Paths that have merged, or have stopped, would only be drawn over and over.
            segments = segments[(segments[:, :2] != segments[:, 2:]).any(axis=1)]
            if len(segments) > 500:
                keys = np.rint(segments) @ np.array([1e15, 1e10, 1e5, 1])
                segments = segments[np.unique(keys, return_index=True)[1]]
            lines = [QLineF(*segment) for segment in segments.tolist()]
            halo = QColor(self.paper)
            halo.setAlpha(190)
            for pen in [QPen(halo, width + 2)] * mark.halo + [QPen(color, width)]:
                pen.setCapStyle(Qt.PenCapStyle.RoundCap)
                painter.setPen(pen)
                painter.drawLines(lines)

    def _label(self, painter: QPainter, mark: Label, point: Array, outside: QRectF) -> None:
        font = self.getViewWidget().font()
        outline = QPainterPath()
        outline.addText(0, 0, font, mark.name)
        size = outline.boundingRect()
        if not outside.adjusted(-40, -40, 40, 40).contains(*point):
            return
        x = max(outside.left() + 4, min(point[0] + 9, outside.right() - size.width() - 6))
        y = max(outside.top() + size.height() + 2, min(point[1] - 6, outside.bottom() - 6))
        outline.translate(x, y)
        painter.strokePath(outline, QPen(self.paper, 4, j=Qt.PenJoinStyle.RoundJoin))
        painter.fillPath(outline, self._color(mark.color))


def _arrow_heads(paths: Array, size: float) -> Array:
    tips, back = paths[:, -1], paths[:, -2] - paths[:, -1]
    lengths = np.linalg.norm(back, axis=1, keepdims=True)
    back = back * np.minimum(size / np.maximum(lengths, 1e-9), 0.6)
    side = back[:, ::-1] * [0.5, -0.5]
    return np.concatenate(
        [np.hstack([tips, tips + back + side]), np.hstack([tips, tips + back - side])]
    )
