"""The row of main commands. In a narrow window, those with icons drop their words."""

from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from segviewer.gui.widgets.basic import button, row

_WITH_WORDS = Qt.ToolButtonStyle.ToolButtonTextBesideIcon


class Commands(QWidget):
    """The groups go to the left, the middle and the right."""

    def __init__(self, *groups: Iterable[QToolButton]) -> None:
        super().__init__()
        left, middle, right = map(list, groups)
        self._worded = [one for one in left + right if one.toolButtonStyle() == _WITH_WORDS]
        self._full_width = 0
        self.setLayout(row(*left, None, *middle, None, *right))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def resizeEvent(self, _: QResizeEvent) -> None:
        if self._worded[0].toolButtonStyle() == _WITH_WORDS:
            self._full_width = self.sizeHint().width()
        fits = self.width() >= self._full_width
        for one in self._worded:
            one.setToolButtonStyle(_WITH_WORDS if fits else Qt.ToolButtonStyle.ToolButtonIconOnly)


def menu_button(menu: QMenu, icon_name: str, tip: str) -> QToolButton:
    made = button(menu.title().replace("&", ""), tip, icon_name=icon_name)
    made.setMenu(menu)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setToolButtonStyle(_WITH_WORDS)
    return made
