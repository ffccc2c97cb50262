"""A zoomable picture of a Sight. It draws in the background, and reports what the mouse does."""

import itertools
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPalette, QResizeEvent, QShowEvent, QWheelEvent

from segviewer.core.arrays import Doubles
from segviewer.gui.painting import DrawingItem
from segviewer.gui.plot import Plot
from segviewer.io.workspaces import Area
from segviewer.render.drawing import HIGHLIGHT, Lines, Mark
from segviewer.render.viewport import Viewport
from segviewer.workspace.selection import Combine
from segviewer.workspace.sight import Sight
from segviewer.workspace.tools import Gesture
from segviewer.workspace.views.drawing import Drawing
from segviewer.workspace.workers import Workers

Drag = Literal["pan", "live", "lasso", "rectangle", "brush"]

_DRAG_PIXELS = 4
_ZOOM_PER_NOTCH = 1.25
_DEEPEST_ZOOM, _WIDEST_ZOOM = 1e-5, 100
_serials = itertools.count()


class Canvas(Plot):
    """`draw` is one of the functions of `workspace.views`. `drawing` is what is on the screen.

    `area` is the part that the user zoomed to, or None while the view fits everything.
    """

    drawn = Signal()
    navigated = Signal()
    pointed = Signal(object)  # (x, y), or None when the pointer leaves.
    gestured = Signal(object)

    def __init__(
        self, name: str, draw: Callable[[Sight, Viewport], Drawing], workers: Workers
    ) -> None:
        self.item = DrawingItem()
        super().__init__(name)
        self.draw = draw
        self.drawing: Drawing | None = None
        self.area: Area | None = None
        self.drag_for: Callable[[Drawing, Doubles], Drag] = lambda *_: "pan"
        self.brush_radius = 5.0
        self.sight: Sight | None = None
        self._painter = workers.add("replace")
        self._layout_key: Hashable = None
        self._shown_area: Area | None = None
        self._requested: tuple[Sight, Viewport] | None = None
        self._pointer_marks: Sequence[Mark] = ()
        self._press: _Press | None = None
        self.box.addItem(self.item, ignoreBounds=True)
        self.box.disableAutoRange()
        self.box.sigResized.connect(self._redraw)
        self.box.sigRangeChanged.connect(self._redraw)
        self.plotItem.showAxes(False)
        self.setMinimumSize(160, 120)

    def restyle(self) -> None:
        super().restyle()
        self.item.ink = self.palette().color(QPalette.ColorRole.Text)
        self.item.paper = self.palette().color(QPalette.ColorRole.Base)
        self.item.update()

    def show_sight(self, sight: Sight | None, area: Area | None = None) -> None:
        self.sight = sight
        if sight is None:
            self._painter.cancel()
            self.drawing, self._layout_key, self._requested, self._press = None, None, None, None
            self.item.show_content((), ())
        if area != self.area:
            self.area = area
            if area is not None or (
                self.drawing and sight and sight.view.axes == self.drawing.sight.view.axes
            ):
                self._fit()
        self._redraw()

    def show_pointer(self, marks: Sequence[Mark]) -> None:
        self._pointer_marks = marks
        self._show_overlay()

    def draw_now(self, density: float) -> None:
        """Draw on this thread, for a figure with `density` cells to a logical pixel."""
        assert self.sight is not None
        for _ in range(3):  # The first drawing may change the axes, and so the viewport.
            self.plotItem.layout.activate()
            viewport = self.grid(density)
            self._receive(self.draw(self.sight, viewport))
            if self.grid(density) == viewport:
                break
        self._painter.cancel()

    def grid(self, density: float | None = None) -> Viewport:
        density = density or self.devicePixelRatioF()
        (left, right), (low, high) = self.box.viewRange()
        size = self.box.rect().size()
        width, height = max(size.width(), 1) * density, max(size.height(), 1) * density
        top, bottom = (low, high) if self.box.yInverted() else (high, low)
        return Viewport(
            left,
            top,
            (right - left) / width,
            (bottom - top) / height,
            int(width) + 1,
            int(height) + 1,
            density * self.item.enlargement,  # Raster points and outlines are sized by it.
        )

    def point_at(self, position: QPointF) -> Doubles:
        """Return the (x, y) under a position in the widget."""
        inside, grid = position - self.box.scenePos(), self.grid(1)
        return np.array([grid.left + inside.x() * grid.step_x, grid.top + inside.y() * grid.step_y])

    def position_of(self, point: Doubles) -> QPointF:
        return QPointF(*self.grid(1).cells_of(point)) + QPointF(self.box.scenePos())

    def zoom(self, factor: float, around: Doubles | None = None) -> None:
        if self.drawing is None:
            return
        ranges, bounds = np.array(self.box.viewRange()), self.drawing.bounds
        centre = ranges.mean(axis=1) if around is None else around
        zoomed = centre[:, None] + (ranges - centre[:, None]) / factor
        share = (zoomed[0, 1] - zoomed[0, 0]) / (bounds[1] - bounds[0])
        if (share > _DEEPEST_ZOOM) if factor > 1 else (share < _WIDEST_ZOOM):
            self._navigate(zoomed)

    def hold_still(self) -> None:
        """Stop following the content's bounds, as while the user edits that content."""
        if self.area is None:
            self._navigate(np.array(self.box.viewRange()))

    def _navigate(self, ranges: Doubles) -> None:
        if self.drawing and self.drawing.projection and self.drawing.projection.kind == "histogram":
            ranges[1] = self.drawing.bounds[2:]
        left, right, low, high = ranges.ravel().tolist()
        self.area = left, right, low, high
        self._fit()
        self.navigated.emit()

    def _fit(self) -> None:
        area = self.area or (self.drawing.bounds if self.drawing else None)
        if area is not None and area != self._shown_area:
            self._shown_area = area
            self.box.setRange(xRange=area[:2], yRange=area[2:], padding=0)

    def _redraw(self, *_: object) -> None:
        if (
            self.sight is not None
            and self.isVisible()
            and self._requested != (self.sight, self.grid())
        ):
            self._requested = self.sight, self.grid()
            self._painter.call(partial(self.draw, *self._requested), self._receive)

    def _receive(self, drawing: Drawing) -> None:
        self.drawing, projection = drawing, drawing.projection
        key = (projection.kind, projection.names, projection.aspect) if projection else "image"
        if key != self._layout_key:
            new_axes = isinstance(self._layout_key, tuple) and self._layout_key[:2] != key[:2]
            self._layout_key, self._shown_area = key, None
            self.plotItem.showAxes(
                (True, False, False, True) if projection and projection.kind != "3d" else False
            )
            self.box.invertY(
                projection is None
                or (projection.kind == "plane" and projection.names[1:] == ("row",))
            )
            aspect = projection.aspect if projection else 1
            self.box.setAspectLocked(aspect is not None, aspect)
            if new_axes and self.area is not None:
                self.area = None
                self.navigated.emit()
        if projection and projection.kind != "3d":
            for side, title in zip(("bottom", "left"), projection.titles, strict=True):
                if self.plotItem.getAxis(side).labelText != title:
                    self.plotItem.setLabel(side, title)
        self._fit()
        self.item.show_content(drawing.rasters, drawing.marks)
        self.drawn.emit()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if "_press" in vars(self):
            self._shown_area = None
            self._fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(
            _ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120), self.point_at(event.position())
        )

    def leaveEvent(self, _: QEvent) -> None:
        self.pointed.emit(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.drawing is not None and self._press is None:
            point, is_left = (
                self.point_at(event.position()),
                event.button() == Qt.MouseButton.LeftButton,
            )
            self._press = _Press(
                event, self.drawing, point, self.drag_for(self.drawing, point) if is_left else "pan"
            )

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, press = self.point_at(event.position()), self._press
        if press is None:
            self.pointed.emit(point)
            return
        press.has_moved |= (event.position() - press.position).manhattanLength() > _DRAG_PIXELS
        if not press.has_moved:
            return
        if press.drag == "pan":
            self._navigate(np.array(self.box.viewRange()) + (press.points[0] - point)[:, None])
            return
        press.points.append(point)
        if press.drag == "live":
            self.gestured.emit(press.gesture("drag"))
        self._show_overlay()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press = self._press
        if press is None or event.button() != press.button:
            return
        self._press = None
        self._show_overlay()
        if press.button == Qt.MouseButton.LeftButton and not (
            press.has_moved and press.drag == "pan"
        ):
            self.gestured.emit(press.gesture("release" if press.has_moved else "click"))

    def _show_overlay(self) -> None:
        marks, press = list(self._pointer_marks), self._press
        if press is not None and press.drag == "brush":
            marks = [Lines("stroke", press.shape()[None], HIGHLIGHT, 2 * self.brush_radius)]
        elif press is not None and press.drag in ("lasso", "rectangle"):
            outline = np.concatenate([press.shape(), press.shape()[:1]])
            marks = [Lines("outline", outline[None], HIGHLIGHT, 1.5, halo=True)]
        self.item.show_overlay(marks)


class _Press:
    def __init__(self, event: QMouseEvent, drawing: Drawing, point: Doubles, drag: Drag) -> None:
        self.button, self.position = event.button(), event.position()
        self.drawing, self.points, self.drag = drawing, [point], drag
        self.has_moved = False
        self._serial = next(_serials)
        self._notes: dict[str, int] = {}
        keys, modifier = event.modifiers(), Qt.KeyboardModifier
        subtracts = keys & (modifier.AltModifier | modifier.ControlModifier)
        self._combine: Combine = (
            "subtract" if subtracts else "add" if keys & modifier.ShiftModifier else "replace"
        )

    def shape(self) -> Doubles:
        if self.drag != "rectangle":
            return np.array(self.points)
        (left, top), (right, bottom) = self.points[0], self.points[-1]
        return np.array([[left, top], [right, top], [right, bottom], [left, bottom]])

    def gesture(self, phase: Literal["click", "drag", "release"]) -> Gesture:
        return Gesture(self.drawing, self.shape(), phase, self._combine, self._serial, self._notes)
