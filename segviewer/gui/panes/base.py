"""What both panes do: show the sight, follow the pointer, and pass gestures to the tool."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from segviewer.core.arrays import Doubles
from segviewer.gui.panes.pointer import PointerCanvas
from segviewer.gui.widgets.basic import Caption, button, column, label, row
from segviewer.render.drawing import HIGHLIGHT, Markers
from segviewer.render.viewport import Viewport
from segviewer.views.drawing import Drawing
from segviewer.views.sight import Sight
from segviewer.views.tools import Drag, Gesture
from segviewer.workspace.toolbox import Toolbox
from segviewer.workspace.viewer import Viewer

_WAITING = "Waiting for the first step…"
_NO_DOTS = "Click or drag here with the Add tool (D), or type into the Dots table."


class Pane(QWidget):
    def __init__(
        self,
        viewer: Viewer,
        toolbox: Toolbox,
        title: str,
        draw: Callable[[Sight, Viewport], Drawing],
        area_name: str,
    ) -> None:
        super().__init__()
        self.viewer, self.toolbox = viewer, toolbox
        self._area_name = area_name
        self.canvases = column()
        self._all: list[PointerCanvas] = []
        self.canvas = self.add_canvas(title, draw)
        self.canvas.note.show_text(_WAITING)
        self.caption = Caption("faint")
        self.title = label(title, "title")
        self.controls = QWidget()
        self.controls.setProperty("role", "quiet")
        self.header, self.footer = row(self.title, None, self.controls), row(self.caption)
        self.setLayout(column(self.header, self.canvases, self.footer, margin=3))
        self._own_drag = False
        for event in viewer.changed, toolbox.changed:
            event.connect(viewer.workers.unhurried(self.refresh))
        viewer.changed.connect(self.show_sight)
        viewer.moved.connect(self.show_sight)
        viewer.hover_changed.connect(self._show_hover)

    def add_canvas(self, name: str, draw: Callable[[Sight, Viewport], Drawing]) -> PointerCanvas:
        """Add a picture under any others. They zoom together, and the tools work in each."""
        canvas = PointerCanvas(name, draw, self.viewer.workers)
        canvas.drag_for = self._drag_for
        canvas.navigated.connect(partial(self._remember_area, canvas))
        canvas.pointed.connect(partial(self._point, canvas))
        canvas.gestured.connect(self._act)
        canvas.drawn.connect(self._show_hover)
        # A later picture grows first, as far as its largest size lets it.
        self.canvases.addWidget(canvas, 1 + 100 * len(self._all))
        self._all.append(canvas)
        return canvas

    def add_controls(self, *controls: QWidget | None) -> None:
        fit = button(
            "Fit",
            "Show everything. The wheel zooms, and the middle button pans.",
            self.fit,
            "fit-to-screen-outline",
        )
        self.controls_row = row(*controls, fit)
        self.controls.setLayout(self.controls_row)

    def fit(self) -> None:
        self.viewer.set_view(**{self._area_name: None})

    def refresh(self) -> None:
        self.show_sight()
        self.canvas.note.show_text(self._why_empty())
        pans = self.toolbox.active.drag == "pan"
        cursor = Qt.CursorShape.ArrowCursor if pans else Qt.CursorShape.CrossCursor
        for canvas in self._all:
            canvas.brush_radius = self.toolbox.brush_radius
            canvas.viewport().setCursor(cursor)

    def takes_drag(self, drawing: Drawing, point: Doubles) -> bool:
        """Whether a drag from here is the pane's own, whatever the tool."""
        return False

    def own_drag(self, gesture: Gesture) -> None:
        pass

    def show_sight(self) -> None:
        self.canvas.show_sight(self.viewer.sight, getattr(self.viewer.view, self._area_name))

    def _why_empty(self) -> str:
        if (snapshot := self.viewer.snapshot) is None:
            return _WAITING
        if snapshot.tokens.count:
            return ""
        return (
            _NO_DOTS
            if snapshot.backdrop is None
            else f"There are no {snapshot.tokens.noun}s to segment."
        )

    def _drag_for(self, drawing: Drawing, point: Doubles) -> Drag:
        self._own_drag = self.takes_drag(drawing, point)
        tool = self.toolbox.active
        if tool.drag == "live" and drawing.projection is not None and not self._own_drag:
            self.canvas.hold_still()
        return "live" if self._own_drag else tool.drag

    def _act(self, gesture: Gesture) -> None:
        if self._own_drag and gesture.phase != "click":
            self.own_drag(gesture)
        elif gesture.snapshot.reduction == 1 or self.toolbox.active.drag in ("line", "brush"):
            self.toolbox.act(gesture)

    def _remember_area(self, canvas: PointerCanvas) -> None:
        self.viewer.set_view(**{self._area_name: canvas.area})

    def _is_current(self, drawing: Drawing) -> bool:
        snapshot = self.viewer.snapshot
        return snapshot is not None and snapshot.tokens is drawing.sight.snapshot.tokens

    def _point(self, canvas: PointerCanvas, point: Doubles | None) -> None:
        drawing = canvas.drawing
        if point is not None and drawing is not None and self._is_current(drawing):
            self.viewer.set_hover(drawing.token_at(point))
        else:
            self.viewer.set_hover(None)

    def _show_hover(self) -> None:
        token = self.viewer.hover
        for canvas in self._all:
            if (drawing := canvas.drawing) and token is not None and self._is_current(drawing):
                point = drawing.points_of(np.array([token]))
                canvas.show_hover([Markers("hover", point, HIGHLIGHT, 15, "ring")])
            else:
                canvas.show_hover([])
