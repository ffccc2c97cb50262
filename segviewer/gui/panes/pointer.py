"""A canvas that is worked with a pointer: the mouse's, or one that the arrow keys move."""

import itertools
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QNativeGestureEvent, QWheelEvent

from segviewer.core.arrays import Doubles
from segviewer.document.view import Area
from segviewer.gui.panes.canvas import Canvas
from segviewer.render.drawing import HIGHLIGHT, Label, Lines, Mark
from segviewer.render.viewport import Viewport
from segviewer.views.drawing import Drawing
from segviewer.views.selection import Combine
from segviewer.views.sight import Sight
from segviewer.views.tools import Drag, Gesture
from segviewer.workspace.running.workers import Workers

Key = Qt.Key
Button = Qt.MouseButton
Modifier = Qt.KeyboardModifier

POINTER_KEYS = {
    "Move the pointer": "Arrows; with Shift, by one pixel",
    "Click": "Enter",
    "Start or end a drag": "G",
    "Drop a drag": "Esc",
    "Zoom at the pointer": "+ and −",
}
_DRAG_PIXELS, _ARROW_PIXELS = 4, 10
_ZOOM_PER_NOTCH = 1.25
_ARROWS: dict[int, tuple[int, int]] = {
    Key.Key_Left: (-1, 0),
    Key.Key_Right: (1, 0),
    Key.Key_Up: (0, -1),
    Key.Key_Down: (0, 1),
}
_ZOOM_KEYS: dict[int, int] = {Key.Key_Plus: 1, Key.Key_Equal: 1, Key.Key_Minus: -1}
_TOOL_BUTTONS = Button.LeftButton, Button.NoButton
_TABBING = Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason
_CROSS = np.array([[[-14, 0], [-4, 0]], [[4, 0], [14, 0]], [[0, -14], [0, -4]], [[0, 4], [0, 14]]])
_serials = itertools.count()


class _Press:
    """A button that is down. A drag by keys holds no button."""

    def __init__(
        self, button: Button, keys: Modifier, drawing: Drawing, point: Doubles, drag: Drag
    ) -> None:
        self.button, self.drawing, self.points, self.drag = button, drawing, [point], drag
        self.has_moved = False
        self._serial = next(_serials)
        self._notes: dict[str, int] = {}
        subtracts = keys & (Modifier.AltModifier | Modifier.ControlModifier)
        self._combine: Combine = (
            "subtract" if subtracts else "add" if keys & Modifier.ShiftModifier else "replace"
        )

    def shape(self) -> Doubles:
        if self.drag != "rectangle":
            return np.array(self.points)
        (left, top), (right, bottom) = self.points[0], self.points[-1]
        return np.array([[left, top], [right, top], [right, bottom], [left, bottom]])

    def gesture(self, phase: Literal["click", "drag", "release"]) -> Gesture:
        return Gesture(self.drawing, self.shape(), phase, self._combine, self._serial, self._notes)


class PointerCanvas(Canvas):
    """A canvas that turns clicks and drags into gestures.

    `drag_for` says what a drag from a point would do.
    """

    pointed = Signal(object)  # (x, y), or None when the pointer leaves.
    gestured = Signal(object)

    def __init__(
        self, name: str, draw: Callable[[Sight, Viewport], Drawing], workers: Workers
    ) -> None:
        super().__init__(name, draw, workers)
        self.drag_for: Callable[[Drawing, Doubles], Drag] = lambda *_: "pan"
        self.brush_radius = 5.0
        self._hover_marks: Sequence[Mark] = ()
        self._press: _Press | None = None
        self._key_position: QPointF | None = None  # None while the mouse is the pointer.
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleDescription(". ".join(map(": ".join, POINTER_KEYS.items())))
        self.box.sigRangeChanged.connect(self._show_overlay)

    def show_sight(self, sight: Sight | None, area: Area | None = None) -> None:
        if sight is None:
            self._key_position = self._press = None
        super().show_sight(sight, area)

    def show_hover(self, marks: Sequence[Mark]) -> None:
        self._hover_marks = marks
        self._show_overlay()

    def hold_still(self) -> None:
        """Stop following the content's bounds, as while the user edits that content."""
        if self.area is None:
            self._pan(np.zeros(2))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.zoom(1 + event.value(), self.point_at(event.position()))
                return True
        elif event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(self._press is not None and event.key() == Key.Key_Escape)
            return event.isAccepted()
        return bool(super().event(event))

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = event.angleDelta().y() / 120
        self.zoom(_ZOOM_PER_NOTCH**notches, self.point_at(event.position()))

    def leaveEvent(self, _: QEvent) -> None:
        self.pointed.emit(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._put_key_pointer_away()
        if self._press is None:
            self._begin(event.position(), event.button(), event.modifiers())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press is None or self._press.button != Button.NoButton:
            self._move(event.position(), _DRAG_PIXELS)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._press is not None and event.button() == self._press.button:
            self._finish()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in _TABBING:
            self._move_key_pointer(QPointF())

    def focusOutEvent(self, _: QFocusEvent) -> None:
        self._put_key_pointer_away()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, keys, position = event.key(), event.modifiers(), self._key_position
        if key in _ARROWS:
            pace = 1 if keys & Modifier.ShiftModifier else _ARROW_PIXELS
            self._move_key_pointer(QPointF(*_ARROWS[key]) * pace)
        elif key in _ZOOM_KEYS:
            around = None if position is None else self.point_at(position)
            self.zoom(_ZOOM_PER_NOTCH ** _ZOOM_KEYS[key], around)
        elif key == Key.Key_Escape and self._press is not None:
            self._press = None
        elif key not in (Key.Key_Return, Key.Key_Enter, Key.Key_G) or event.isAutoRepeat():
            event.ignore()
        elif position is None:  # It must be seen before it can act.
            self._move_key_pointer(QPointF())
        elif self._press is not None:
            self._finish()
        else:
            self._begin(position, Button.NoButton, keys)
            if key != Key.Key_G:
                self._finish()
        self._show_overlay()

    def _move_key_pointer(self, by: QPointF) -> None:
        """At the edge of a zoomed view, the view moves on instead."""
        room = self.box.mapRectToScene(self.box.rect()).adjusted(2, 2, -2, -2)
        wanted = room.center() if self._key_position is None else self._key_position + by
        self._key_position = QPointF(
            min(max(wanted.x(), room.left()), room.right()),
            min(max(wanted.y(), room.top()), room.bottom()),
        )
        if self.area is not None and wanted != self._key_position:
            self._pan(self.point_at(wanted) - self.point_at(self._key_position))
        self._move(self._key_position, 0)

    def _put_key_pointer_away(self) -> None:
        if self._key_position is not None:
            self._key_position = self._press = None
            self.pointed.emit(None)
            self._show_overlay()

    def _begin(self, position: QPointF, button: Button, keys: Modifier) -> None:
        if self.drawing is not None:
            point, uses_tool = self.point_at(position), button in _TOOL_BUTTONS
            drag = self.drag_for(self.drawing, point) if uses_tool else "pan"
            self._press = _Press(button, keys, self.drawing, point, drag)

    def _move(self, position: QPointF, slack: float) -> None:
        """A press that has moved no further than `slack` pixels is still a click."""
        point, press = self.point_at(position), self._press
        if press is None:
            self.pointed.emit(point)
        else:
            press.has_moved |= (
                position - self.position_of(press.points[0])
            ).manhattanLength() > slack
            if press.has_moved and press.drag == "pan":
                self._pan(press.points[0] - point)
            elif press.has_moved:
                press.points.append(point)
                if press.drag == "live":
                    self.gestured.emit(press.gesture("drag"))
        self._show_overlay()

    def _finish(self) -> None:
        press, self._press = self._press, None
        self._show_overlay()
        if (
            press
            and press.button in _TOOL_BUTTONS
            and not (press.has_moved and press.drag == "pan")
        ):
            self.gestured.emit(press.gesture("release" if press.has_moved else "click"))

    def _pan(self, by: Doubles) -> None:
        self.navigate(np.array(self.box.viewRange()) + by[:, None])

    def _show_overlay(self, *_: object) -> None:
        marks, press = list(self._hover_marks), self._press
        if press is not None and press.drag == "brush":
            marks = [Lines("stroke", press.shape()[None], HIGHLIGHT, 2 * self.brush_radius)]
        elif press is not None and press.drag == "line":
            marks = [Lines("line", press.shape()[None], HIGHLIGHT, 2, halo=True)]
        elif press is not None and press.drag in ("lasso", "rectangle"):
            outline = np.concatenate([press.shape(), press.shape()[:1]])
            marks = [Lines("outline", outline[None], HIGHLIGHT, 1.5, halo=True)]
        if self._key_position is not None:
            cross = self.point_at(self._key_position) + _CROSS * self.grid(1).pixel
            hint = "Enter ends · Esc drops" if press else "Arrows move · Enter clicks · G drags"
            corner = self.point_at(self.box.mapRectToScene(self.box.rect()).bottomLeft())
            marks += [Lines("pointer", cross, width=2, halo=True), Label(hint, corner)]
        self.item.show_overlay(marks)
