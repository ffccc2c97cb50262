"""The item that shows a drawing in a plot's view box."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from segviewer.gui.panes.marks import MarkPainter, placed_image
from segviewer.render.drawing import Mark, Raster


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
        self._rasters = [placed_image(raster) for raster in rasters]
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
        painter.setTransform(page)
        font = self.getViewWidget().font()
        MarkPainter(painter, to_scene, outside, self.ink, self.paper, font, self.enlargement).paint(
            self._rasters, (*self._marks, *self._overlay)
        )
