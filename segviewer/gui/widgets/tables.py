"""A table of plain values."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QIcon,
    QKeyEvent,
    QKeySequence,
    QPixmap,
)
from PySide6.QtWidgets import QAbstractItemView, QTableView, QWidget

from segviewer.core.text import number_text
from segviewer.gui.widgets.basic import Note, described
from segviewer.io.tables import csv_text

Index = QModelIndex | QPersistentModelIndex


Role = Qt.ItemDataRole
_MEASURED_ROWS = 10
_ROOT = QModelIndex()
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Rows(QAbstractTableModel):
    widest = "-0.000000"  # Every column has room for this.
    copied_digits = 7  # Features are float32.

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.headings: Sequence[str] = ()
        self.rows: Sequence[Sequence[Any]] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.headings):
            return None
        if role == Role.TextAlignmentRole:  # As the column under it is.
            return self.data(self.index(0, section), role) if len(self.rows) else None
        return self.headings[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (Role.DisplayRole, Role.EditRole, Role.TextAlignmentRole):
            return None
        value = self.rows[index.row()][index.column()]
        if role == Role.TextAlignmentRole:
            return _RIGHT if isinstance(value, int | float) else None
        return "" if value is None else self.text(value, index.column())

    def text(self, value: Any, column: int) -> str:
        return number_text(value, 4) if isinstance(value, float) else str(value)


class Table(QTableView):
    def __init__(self, name: str, tip: str, model: type[Rows] = Rows) -> None:
        super().__init__()
        self.content = model(self)
        self.note = Note(self.viewport())
        self.setModel(self.content)
        described(self, name, tip)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(_LEFT)
        self.setWordWrap(False)

    def show_rows(
        self, headings: Sequence[str], rows: Sequence[Sequence[Any]], why_empty: str = ""
    ) -> None:
        content = self.content
        self.note.show_text("" if len(rows) else why_empty)
        self.horizontalHeader().setVisible(len(rows) > 0)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        is_new = list(headings) != list(content.headings)
        if not is_new and len(rows) == len(content.rows):
            content.rows = rows
            self.viewport().update()
        else:
            content.beginResetModel()
            content.headings, content.rows = headings, rows
            content.endResetModel()
        self._widen_columns(afresh=is_new)

    def _widen_columns(self, afresh: bool) -> None:
        """Only the first rows are measured, and columns do not shrink as a run plays."""
        content, advance = self.content, self.fontMetrics().horizontalAdvance
        first_rows = list(islice(content.rows, _MEASURED_ROWS))
        for place, heading in enumerate(content.headings):
            texts = [
                content.text(one[place], place) for one in first_rows if one[place] is not None
            ]
            needed = advance(max(heading, content.widest, *texts, key=len)) + 22
            self.setColumnWidth(place, needed if afresh else max(needed, self.columnWidth(place)))

    def chosen_rows(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        return sorted({place for span in spans for place in range(span.top(), span.bottom() + 1)})

    def copy(self) -> None:
        """Put the whole table on the clipboard, as a spreadsheet pastes it."""
        digits = self.content.copied_digits
        rows = [
            [float(f"{v:.{digits}g}") if isinstance(v, float) else v for v in one]
            for one in self.content.rows
        ]
        QGuiApplication.clipboard().setText(csv_text([self.content.headings, *rows], "\t"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)


def swatch(color: QColor) -> QIcon:
    """A square that keeps its colour in a selected row, where Qt would tint it."""
    square, made = QPixmap(16, 16), QIcon()
    square.fill(color)
    for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
        made.addPixmap(square, mode)
    return made
