"""What both panes do: show the sight, follow the pointer, and pass gestures to the tool."""

from collections.abc import Callable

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
        self.canvas = PointerCanvas(title, draw, viewer.workers)
        self.canvas.drag_for = self._drag_for
        self.canvas.note.show_text(_WAITING)
        self.caption = Caption("faint", lines=2)
        self.title = label(title, "title")
        self.controls = QWidget()
        self.header, self.footer = row(self.title, None, self.controls), row(self.caption)
        self.setLayout(column(self.header, self.canvas, self.footer, margin=3))
        self._own_drag = False
        self.canvas.navigated.connect(self._remember_area)
        self.canvas.pointed.connect(self._point)
        self.canvas.gestured.connect(self._act)
        self.canvas.drawn.connect(self._show_hover)
        viewer.changed.connect(self.refresh)
        toolbox.changed.connect(self.refresh)
        viewer.moved.connect(self._show_sight)
        viewer.hover_changed.connect(self._show_hover)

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
        self.canvas.brush_radius = self.toolbox.brush_radius
        self._show_sight()
        self.canvas.note.show_text(self._why_empty())
        pans = self.toolbox.active.drag == "pan"
        self.canvas.viewport().setCursor(
            Qt.CursorShape.ArrowCursor if pans else Qt.CursorShape.CrossCursor
        )

    def takes_drag(self, drawing: Drawing, point: Doubles) -> bool:
        """Whether a drag from here is the pane's own, whatever the tool."""
        return False

    def own_drag(self, gesture: Gesture) -> None:
        pass

    def _show_sight(self) -> None:
        self.canvas.show_sight(self.viewer.sight, getattr(self.viewer.view, self._area_name))

    def _why_empty(self) -> str:
        if (frame := self.viewer.frame) is None:
            return _WAITING
        if frame.tokens.count:
            return ""
        return (
            _NO_DOTS if frame.backdrop is None else f"There are no {frame.tokens.noun}s to segment."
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
        elif gesture.frame.reduction == 1 or self.toolbox.active.drag == "brush":
            self.toolbox.act(gesture)

    def _remember_area(self) -> None:
        self.viewer.set_view(**{self._area_name: self.canvas.area})

    def _is_current(self, drawing: Drawing) -> bool:
        frame = self.viewer.frame
        return frame is not None and frame.tokens is drawing.sight.frame.tokens

    def _point(self, point: Doubles | None) -> None:
        drawing = self.canvas.drawing
        if point is not None and drawing is not None and self._is_current(drawing):
            self.viewer.set_hover(drawing.token_at(point))
        else:
            self.viewer.set_hover(None)

    def _show_hover(self) -> None:
        drawing, token = self.canvas.drawing, self.viewer.hover
        if drawing is None or token is None or not self._is_current(drawing):
            self.canvas.show_hover([])
        else:
            self.canvas.show_hover(
                [Markers("hover", drawing.points_of(np.array([token])), HIGHLIGHT, 15, "ring")]
            )
