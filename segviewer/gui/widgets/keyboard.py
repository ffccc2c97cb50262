"""Makes the whole window workable from the keyboard."""

from collections.abc import Iterator
from functools import cmp_to_key

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QSplitter,
    QSplitterHandle,
    QWidget,
)

from segviewer.gui.widgets.basic import described

_HANDLE_PIXELS = 20


class FocusFirst(QObject):
    """Keeps a window's one-key shortcuts off keys that the focused control needs."""

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride:
            return False
        assert isinstance(window, QWidget) and isinstance(event, QKeyEvent)
        control, is_needed = window.focusWidget(), False
        if isinstance(control, QAbstractButton):
            is_needed = event.key() == Qt.Key.Key_Space
        elif isinstance(control, QAbstractItemView) and event.key() == Qt.Key.Key_Space:
            is_needed = control.currentIndex().data(Qt.ItemDataRole.CheckStateRole) is not None
        elif isinstance(control, QAbstractItemView) and event.text() in (".", ","):
            is_needed = Qt.ItemFlag.ItemIsEditable in control.currentIndex().flags()
        event.setAccepted(is_needed)
        return is_needed


def move_focus(window: QWidget, is_forward: bool) -> None:
    """Go in reading order. Qt's own is that in which controls were made, and many are made late."""
    current = window.focusWidget()
    parts = list(_in_reading_order(window, current))[:: 1 if is_forward else -1]
    after = parts.index(current) + 1 if current in parts else 0
    reason = Qt.FocusReason.TabFocusReason if is_forward else Qt.FocusReason.BacktabFocusReason
    for part in parts[after:] + parts[:after]:
        if part.isVisible() and part.isEnabled() and part.focusPolicy() & Qt.FocusPolicy.TabFocus:
            part.setFocus(reason)
            return


def _in_reading_order(parent: QWidget, current: QWidget | None) -> Iterator[QWidget]:
    """What has just been hidden with the focus in it keeps its place, to go on from."""
    children = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    seen = [
        child
        for child in children
        if not child.isWindow() and (child.isVisible() or (current and child.isAncestorOf(current)))
    ]
    for child in sorted(seen, key=cmp_to_key(_compare_places)):
        if child.focusProxy() is None:
            yield child
        yield from _in_reading_order(child, current)


def _compare_places(one: QWidget, other: QWidget) -> int:
    first, second = one.geometry(), other.geometry()
    share_a_line = first.top() <= second.bottom() and second.top() <= first.bottom()
    return first.center().x() - second.center().x() if share_a_line else first.top() - second.top()


class Splitter(QSplitter):
    """A splitter whose handle takes the focus, and moves with the arrow keys."""

    def __init__(self, name: str, orientation: Qt.Orientation, *parts: QWidget) -> None:
        super().__init__(orientation)
        self.setObjectName(name)
        self.setChildrenCollapsible(False)
        for part in parts:
            self.addWidget(part)

    def createHandle(self) -> QSplitterHandle:
        handle = _Handle(self.orientation(), self)
        handle.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return described(handle, f"Divider: {self.objectName()}", "Drag, or use the arrow keys.")


class _Handle(QSplitterHandle):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_across = self.orientation() == Qt.Orientation.Horizontal
        keys = (
            (Qt.Key.Key_Left, Qt.Key.Key_Right) if is_across else (Qt.Key.Key_Up, Qt.Key.Key_Down)
        )
        if event.key() in keys:
            by = -_HANDLE_PIXELS if event.key() == keys[0] else _HANDLE_PIXELS
            self.moveSplitter((self.x() if is_across else self.y()) + by)
        else:
            event.ignore()
