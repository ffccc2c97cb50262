"""The gallery of samples, presets and lessons."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QModelIndex, QObject, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPainterPath, QPalette, QPen, QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTabWidget,
    QWidget,
)

from segviewer.gui.widgets.basic import action, column, described, label, letters, plain_tip
from segviewer.gui.widgets.tables import Index
from segviewer.workspace.gallery import SHELVES, Exhibit, Shelf, exhibits

_CARD_LETTERS, _COLUMNS, _ROWS = 33, 4, 3
_PICTURE_SHAPE = 0.5  # Height over width.
_GAP, _CORNER, _PADDING = 6, 8, 10
_Role = QPalette.ColorRole


class GalleryActions(QObject):
    """The commands that open the gallery. `openers` take the name of a card on their shelf."""

    def __init__(self, window: QWidget, openers: Mapping[Shelf, Callable[[str], None]]) -> None:
        super().__init__(window)
        self._window, self._openers = window, openers
        self.dialog: Gallery | None = None
        tip = "Choose a sample, a preset or a lesson"
        self.open = action(window, "&Gallery", self.show, "Ctrl+L", "image-multiple-outline", tip)
        self.presets = action(window, "Pre&sets…", partial(self.show, "presets"))
        self.lessons = action(window, "&Built-in lessons…", partial(self.show, "lessons"))

    def show(self, shelf: Shelf | None = None) -> None:
        if self.dialog is None:
            self.dialog = Gallery(self._window, self._choose)
        if shelf:
            self.dialog.tabs.setCurrentWidget(self.dialog.shelves[shelf])
        self.dialog.open()
        self.dialog.tabs.currentWidget().setFocus()

    def _choose(self, exhibit: Exhibit) -> None:
        if self.dialog and self.dialog.isVisible():  # One click may also count as activation.
            self.dialog.accept()
            self._openers[exhibit.shelf](exhibit.name)


class Gallery(QDialog):
    def __init__(self, window: QWidget, choose: Callable[[Exhibit], None]) -> None:
        super().__init__(window)
        self.setWindowTitle("Gallery")
        self.setAttribute(Qt.WidgetAttribute.WA_WindowPropagation)
        self.tabs, self._purpose = QTabWidget(), label(role="faint")
        self.shelves = {shelf: Cards(shelf, choose) for shelf in SHELVES}
        self._purpose.setIndent(_PADDING)
        described(self.tabs.tabBar(), "Shelves")
        self.tabs.setCornerWidget(self._purpose)
        self.tabs.currentChanged.connect(self._fill)
        for shelf, cards in self.shelves.items():
            self.tabs.addTab(cards, SHELVES[shelf][0])
        self.setLayout(column(self.tabs, margin=10))
        card = _card_size(self)
        self.resize(_COLUMNS * card.width() + 44, _ROWS * card.height() + 54)

    def _fill(self, index: int) -> None:
        shelf = list(SHELVES)[index]
        self._purpose.setText(SHELVES[shelf][1])
        self.shelves[shelf].fill()


class Cards(QListWidget):
    """One shelf. The arrow keys move among its cards, and a click or Enter chooses."""

    def __init__(self, shelf: Shelf, choose: Callable[[Exhibit], None]) -> None:
        super().__init__()
        self._shelf, self._choose = shelf, choose
        self.exhibits: list[Exhibit] = []
        described(self, *SHELVES[shelf])
        self.setProperty("role", "cards")
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setItemDelegate(_CardPainter(self))
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._pick)
        self.activated.connect(self._pick)

    def fill(self) -> None:
        """The files are read when the shelf is first seen."""
        if self.exhibits:
            return
        self.exhibits = exhibits(self._shelf)
        for one in self.exhibits:
            item = QListWidgetItem(one.title, self)
            item.setData(Qt.ItemDataRole.DecorationRole, QPixmap(one.thumbnail))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, one.line)
            item.setToolTip(plain_tip(one.line))
        self.setCurrentRow(0)

    def _pick(self, index: QModelIndex) -> None:
        self._choose(self.exhibits[index.row()])


def _card_size(widget: QWidget) -> QSize:
    width = letters(widget, _CARD_LETTERS)
    words = 3 * widget.fontMetrics().lineSpacing() + 2 * _PADDING
    return QSize(width + 2 * _GAP, round(width * _PICTURE_SHAPE) + words + 2 * _GAP)


class _CardPainter(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, _: Index) -> QSize:
        return _card_size(option.widget)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        card, colors = option.rect.adjusted(_GAP, _GAP, -_GAP, -_GAP), self._palette(option)
        outline = QPainterPath()
        outline.addRoundedRect(QRectF(card), _CORNER, _CORNER)
        frame = QRect(card.topLeft(), QSize(card.width(), round(card.width() * _PICTURE_SHAPE)))
        painter.save()
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        painter.fillPath(outline, colors.color(_Role.Base))
        painter.setClipPath(outline)
        painter.drawPixmap(frame, index.data(Qt.ItemDataRole.DecorationRole))
        painter.setClipping(False)

        words = QRect(frame.bottomLeft() + QPoint(0, 1), card.bottomRight())
        words.adjust(_PADDING, _PADDING - 2, -_PADDING, 0)
        painter.setPen(colors.color(_Role.PlaceholderText))
        painter.drawText(
            words.adjusted(0, option.fontMetrics.lineSpacing() + 3, 0, 0),
            Qt.TextFlag.TextWordWrap,
            index.data(Qt.ItemDataRole.AccessibleDescriptionRole),
        )
        bold = QFont(option.font)
        bold.setBold(True)
        painter.setFont(bold)
        painter.setPen(colors.color(_Role.Text))
        painter.drawText(words, Qt.TextFlag.TextSingleLine, index.data())

        is_lit = option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus)
        edge = colors.color(_Role.Highlight if is_lit else _Role.Mid)
        painter.strokePath(outline, QPen(edge, 2 if is_lit else 1))
        painter.restore()

    @staticmethod
    def _palette(option: QStyleOptionViewItem) -> QPalette:
        """The list's own has the window's colour for its base."""
        return option.widget.window().palette()
