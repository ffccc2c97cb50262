"""A heading that shows and hides what is under it."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLabel, QWidget

from segviewer.gui.widgets.basic import button, column, label, row
from segviewer.gui.widgets.theme import icon

SPACING = 5


class Fold(QWidget):
    """A heading over a body. Widgets go in `content`, and beside the heading in `top`."""

    def __init__(self, title: str, is_open: bool, role: str = "section") -> None:
        super().__init__()
        self.heading = button(title, f"Show or hide: {title}.")
        self.heading.setCheckable(True)
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setIconSize(QSize(14, 14))
        # While a layout settles, a lower heading would ask for an icon of no size.
        self.heading.setMinimumHeight(20)
        self.heading.setProperty("role", role)
        self.body, self.content, self.top = QWidget(), column(), row(self.heading, None)
        self.content.setSpacing(SPACING)
        self.body.setLayout(self.content)
        layout = column(self.top, self.body)
        layout.setSpacing(2)
        self.setLayout(layout)
        self.heading.toggled.connect(self._open)
        self.heading.setChecked(is_open)
        self._open(is_open)

    def keep_open(self) -> QLabel:
        """Put a plain title in the heading's place, and return it."""
        self.heading.setChecked(True)
        self.heading.hide()
        title = label(self.heading.text(), "title")
        title.setMinimumHeight(self.heading.sizeHint().height())
        self.top.insertWidget(0, title)
        return title

    def _open(self, is_open: bool) -> None:
        self.heading.setIcon(icon("chevron-down" if is_open else "chevron-right"))
        self.body.setVisible(is_open)
