"""The one row of commands above the pictures."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from segviewer.gui.widgets.basic import action_button, menu_button, row

_Style = Qt.ToolButtonStyle
_GAP = 8


def toolbar(
    opening: Sequence[QAction], methods: QWidget, tools: QWidget, results: Sequence[QToolButton]
) -> QToolBar:
    made = QToolBar("Main", movable=False)
    made.toggleViewAction().setVisible(False)
    left = [action_button(one, with_text=True) for one in opening]
    made.addWidget(_Commands(left, methods, tools, results))
    return made


class MethodSwitch(QFrame):
    """A button for each main method. Others are in a menu, whose button names the chosen one."""

    def __init__(self, main: Iterable[QAction], others: QMenu) -> None:
        super().__init__()
        self.setProperty("role", "segmented")
        self._others = others
        self.more = menu_button(others, "", "More methods, and your own.")
        self.more.setCheckable(True)
        layout = row(*map(action_button, main), self.more, margin=2)
        layout.setSpacing(0)
        self.setLayout(layout)
        others.aboutToHide.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        chosen = next((one for one in self._others.actions() if one.isChecked()), None)
        self.more.setVisible(not self._others.isEmpty())
        self.more.setText(chosen.text() if chosen else "More")
        self.more.setChecked(chosen is not None)


class _Commands(QWidget):
    """The toolbar's row. Where room is short, outer buttons drop their words, then tools do."""

    def __init__(
        self,
        left: Sequence[QToolButton],
        methods: QWidget,
        tools: QWidget,
        right: Sequence[QToolButton],
    ) -> None:
        super().__init__()
        self._outer, self._tools = [*left, *right], tools
        self._fitted_for: object = None
        layout = row(*left, methods, tools, None, *right)
        for place in (len(left) + 1, len(left)):
            layout.insertSpacing(place, _GAP)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        is_resized = event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest)
        if is_resized and self._fitted_for != (self.width(), self.sizeHint()):
            self._fit_words()
            self._fitted_for = self.width(), self.sizeHint()
        return super().event(event)

    def _fit_words(self) -> None:
        tools = self._tools.findChildren(QToolButton)
        for bare in ([], self._outer, self._outer + tools):
            for one in self._outer + tools:
                one.setToolButtonStyle(
                    _Style.ToolButtonIconOnly if one in bare else _Style.ToolButtonTextBesideIcon
                )
            self._tools.updateGeometry()
            if self.sizeHint().width() <= self.width():
                return
