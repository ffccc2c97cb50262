"""The grid of a sweep's small pictures."""

from collections.abc import Callable
from functools import partial
from itertools import product

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QScrollArea, QToolButton, QWidget

from segviewer.core.arrays import Bytes
from segviewer.gui.panes.marks import as_qimage
from segviewer.gui.widgets.basic import (
    button,
)

_COLUMNS_ALONE = 4


_SMALLEST_PICTURE = 110


class ContactSheet(QScrollArea):
    """A button for each tile, sized so that all fit if they can."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Contact sheet")
        self.setWidgetResizable(True)
        self.buttons: dict[tuple[int, ...], QToolButton] = {}
        self._columns, self._aspect = 1, 1.0

    def lay_out(self, counts: list[int], choose: Callable[[tuple[int, ...]], None]) -> None:
        self._columns = counts[0] if len(counts) == 2 else min(counts[0], _COLUMNS_ALONE)
        grid, self.buttons = QGridLayout(), {}
        grid.setSpacing(2)
        grid.setContentsMargins(2, 2, 2, 2)
        for index, backwards in enumerate(product(*map(range, counts[::-1]))):
            made = self.buttons[backwards[::-1]] = button(
                "…", "Waiting.", partial(choose, backwards[::-1])
            )
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            made.setCheckable(True)
            made.setEnabled(False)
            grid.addWidget(made, *divmod(index, self._columns))
        page = QWidget()
        page.setLayout(grid)
        self.setWidget(page)
        self._fit()

    def show_picture(self, place: tuple[int, ...], picture: Bytes) -> None:
        self.buttons[place].setIcon(QIcon(QPixmap.fromImage(as_qimage(picture))))
        if (aspect := picture.shape[0] / picture.shape[1]) != self._aspect:
            self._aspect = aspect
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        rows, room = -(-len(self.buttons) // self._columns) or 1, self.maximumViewportSize()
        caption = 2 * self.fontMetrics().height() + 16
        width = max(_SMALLEST_PICTURE, (room.width() - 4) // self._columns - 14)
        height = max(_SMALLEST_PICTURE * 2 // 3, (room.height() - 4) // rows - caption - 3)
        height = min(height, round(width * self._aspect) + 1)
        for made in self.buttons.values():
            made.setIconSize(QSize(width, height))
            made.setFixedSize(width + 12, height + caption)
