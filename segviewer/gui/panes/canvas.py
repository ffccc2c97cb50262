"""A zoomable picture of a Sight. It draws in the background."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QPalette, QResizeEvent, QShowEvent

from segviewer.core.arrays import Doubles
from segviewer.document.view import Area
from segviewer.gui.panes.marks import rgb
from segviewer.gui.panes.painting import DrawingItem
from segviewer.gui.widgets.plot import Plot
from segviewer.render.drawing import Raster
from segviewer.render.trails import with_crowds_as_pixels
from segviewer.render.viewport import Viewport
from segviewer.views.drawing import Drawing
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Backdrop
from segviewer.workspace.running.workers import Worker, Workers

_DEEPEST_ZOOM, _WIDEST_ZOOM = 1e-5, 100
_PATIENCE_SECONDS = 0.03


def _for_screen(
    draw: Callable[[Sight, Viewport], Drawing],
    sight: Sight,
    viewport: Viewport,
    ink: tuple[int, ...],
    paper: tuple[int, ...],
) -> tuple[Drawing, Drawing]:
    """Return a drawing, and a copy that is quick to paint. A figure keeps its lines as lines."""
    drawing = draw(sight, viewport)
    rasters, marks = with_crowds_as_pixels(drawing.marks, viewport, ink, paper)
    return drawing, replace(drawing, rasters=(*drawing.rasters, *rasters), marks=tuple(marks))


def _with_stand_in(sight: Sight, shown: Drawing | None) -> Sight:
    """Let the slow rasters on show stay a moment, under the points of another run."""
    if shown is None or not shown.underlay or sight.phase < 1:
        return sight
    earlier, snapshot = shown.sight.snapshot, sight.snapshot
    is_same_plot = (shown.sight.view, earlier.space.key) == (sight.view, snapshot.space.key)
    is_new_run = (snapshot.final or snapshot) is not earlier.final
    return replace(sight, underlay=shown.underlay) if is_same_plot and is_new_run else sight


class _Axes(NamedTuple):
    """The axes that the user asked for, and those that a drawing has."""

    asked: Hashable = None
    drawn: Hashable = None


def _axes_of(drawing: Drawing | None) -> _Axes:
    if drawing is None or (projection := drawing.projection) is None:
        return _Axes()
    view = drawing.sight.view
    return _Axes((view.plot, view.axes), (projection.kind, projection.names))


class Canvas(Plot):
    """A picture of a sight, as `draw` makes it. `drawing` is what is on the screen.

    `area` is the part that the user zoomed to, or None while the view fits everything. It belongs
    to the axes that it was chosen on, and outlasts any others that a run only passes through.
    """

    drawn = Signal()
    navigated = Signal()

    def __init__(
        self, name: str, draw: Callable[[Sight, Viewport], Drawing], workers: Workers
    ) -> None:
        self.item = DrawingItem()
        super().__init__(name)
        self.draw = draw
        self.depends_on: Callable[[Sight], object] = lambda sight: sight  # All that `draw` reads.
        self.drawing: Drawing | None = None
        self.area: Area | None = None
        self.sight: Sight | None = None
        self._painter = workers.add("replace")
        self._finisher = workers.add("cancel", _PATIENCE_SECONDS)
        self._layout_key: Hashable = None
        self._shown_area: Area | None = None
        self._area_axes: _Axes | None = None  # Of a saved zoom, unknown until the result is drawn.
        self._requested: tuple[Sight, Viewport] | None = None
        self.box.addItem(self.item, ignoreBounds=True)
        self.box.disableAutoRange()
        self.box.sigResized.connect(self._redraw)
        self.box.sigRangeChanged.connect(self._redraw)
        self.show_axes(False)
        self.setMinimumSize(160, 120)

    def restyle(self) -> None:
        super().restyle()
        self.item.ink = self.palette().color(QPalette.ColorRole.Text)
        self.item.paper = self.palette().color(QPalette.ColorRole.Base)
        if "_requested" in vars(self):  # As in `Plot.changeEvent`.
            self._requested = None
            self._redraw()
        self.item.update()

    def show_sight(self, sight: Sight | None, area: Area | None = None) -> None:
        self.sight = sight
        if sight is None:
            self._cancel()
            self.drawing, self._layout_key, self._requested = None, None, None
            self._area_axes = None
            self.show_axes(False)
            self.item.show_content((), ())
        if area != self.area:
            self.area, self._area_axes = area, None
            if area is not None or (
                self.drawing and sight and sight.view.axes == self.drawing.sight.view.axes
            ):
                self._fit()
        self._redraw()

    def show_backdrop(self, backdrop: Backdrop) -> None:
        """Show a bare picture until there is a drawing. It needs no kernel, and so never waits."""
        rows, columns = backdrop.picture.shape[:2]
        self.box.invertY()
        self.box.setAspectLocked()
        self._shown_area = None
        self.box.setRange(xRange=(-0.5, columns - 0.5), yRange=(-0.5, rows - 0.5), padding=0)
        cells = self.grid().over_image((rows, columns))
        self.item.show_content([Raster(backdrop.sample(cells), cells)], ())

    def draw_now(self, density: float) -> None:
        """Draw on this thread, for a figure with `density` cells to a logical pixel."""
        assert self.sight is not None
        for _ in range(3):  # The first drawing may change the axes, and so the viewport.
            self.plotItem.layout.activate()
            viewport = self.grid(density)
            drawing = self.draw(self.sight, viewport)
            self._receive(drawing, drawing)
            if self.grid(density) == viewport:
                break
        self._cancel()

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
            self.navigate(zoomed)

    def navigate(self, ranges: Doubles) -> None:
        if self.drawing and self.drawing.projection and self.drawing.projection.kind == "histogram":
            ranges[1] = self.drawing.bounds[2:]
        left, right, low, high = ranges.ravel().tolist()
        self.area, self._area_axes = (left, right, low, high), _axes_of(self.drawing)
        self._fit()
        self.navigated.emit()

    def _fit(self) -> None:
        applies = self._area_axes is None or self._area_axes.drawn == _axes_of(self.drawing).drawn
        area = (self.area if applies else None) or (self.drawing.bounds if self.drawing else None)
        if area is not None and area != self._shown_area:
            self._shown_area = area
            self.box.setRange(xRange=area[:2], yRange=area[2:], padding=0)

    def _redraw(self, *_: object) -> None:
        if (sight := self.sight) is None or not self.isVisible():
            return
        earlier, self._requested = self._requested, (sight, grid := self.grid())
        if earlier == (sight, grid):
            return
        looks_same = (
            earlier is not None
            and (self.depends_on(earlier[0]), earlier[1]) == (self.depends_on(sight), grid)
            and not self._painter.busy
        )
        if looks_same and self.drawing is not None:
            self.drawing = replace(self.drawing, sight=sight)
        else:
            self._finisher.cancel()
            self._request(self._painter, _with_stand_in(sight, self.drawing))

    def _request(self, worker: Worker, sight: Sight) -> None:
        def receive(drawings: tuple[Drawing, Drawing]) -> None:
            self._receive(*drawings)
            if sight.underlay and self._requested == (sight, grid):
                self._request(self._finisher, self._requested[0])

        grid, colors = self.grid(), (rgb(self.item.ink), rgb(self.item.paper))
        worker.call(partial(_for_screen, self.draw, sight, grid, *colors), receive)

    def _cancel(self) -> None:
        self._painter.cancel()
        self._finisher.cancel()

    def _receive(self, drawing: Drawing, painted: Drawing) -> None:
        self.drawing, projection = drawing, drawing.projection
        key = (projection.kind, projection.names, projection.aspect) if projection else "image"
        if key != self._layout_key:
            self._layout_key, self._shown_area = key, None
            self._lay_out_axes(drawing)
        if self.area is not None:
            self._review_zoom(drawing)
        if projection and projection.has_axes:
            for side, title in zip(("bottom", "left"), projection.titles, strict=True):
                if self.plotItem.getAxis(side).labelText != title:
                    self.plotItem.setLabel(side, title)
            # A histogram with no title up its side has curves on several scales.
            has_scale = projection.kind != "histogram" or bool(title)
            if has_scale != self.plotItem.getAxis("left").isVisible():
                self.plotItem.showAxis("left", has_scale)
        self._fit()
        self.item.show_content(painted.rasters, painted.marks)
        self.drawn.emit()

    def _review_zoom(self, drawing: Drawing) -> None:
        """Give the zoom up if its axes have gone for good."""
        axes, own, sight = _axes_of(drawing), self._area_axes, drawing.sight
        is_end = sight.snapshot.step.result is not None and sight.phase == 1
        if own is None or own.drawn == axes.drawn:
            self._area_axes = axes if own or is_end else None
        elif is_end or own.asked != axes.asked:
            self.area = self._area_axes = None
            self.navigated.emit()

    def _lay_out_axes(self, drawing: Drawing) -> None:
        projection = drawing.projection
        self.show_axes(projection is not None and projection.has_axes)
        self.box.invertY(drawing.runs_down)
        aspect = projection.aspect if projection else 1
        self.box.setAspectLocked(aspect is not None, aspect)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if "_requested" in vars(self):  # As in `Plot.changeEvent`.
            self._shown_area = None
            self._fit()
