"""A table of plain values."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import (
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QAbstractItemView, QTableView, QWidget

from segviewer.io.tables import csv_text

Index = QModelIndex | QPersistentModelIndex


_ROOT = QModelIndex()


class Rows(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.headings: Sequence[str] = ()
        self.rows: Sequence[Sequence[Any]] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_wanted = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.headings[section] if is_wanted and section < len(self.headings) else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole):
            return None
        value = self.rows[index.row()][index.column()]
        return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


class Table(QTableView):
    def __init__(self, name: str, model: type[Rows] = Rows) -> None:
        super().__init__()
        self.content = model(self)
        self.why_empty = ""
        self.setModel(self.content)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setHighlightSections(False)
        self.setWordWrap(False)

    def show_rows(self, headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        content, metrics = self.content, self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 4)
        if (list(headings), len(rows)) == (list(content.headings), len(content.rows)):
            content.rows = rows
            self.viewport().update()
            return
        is_new = list(headings) != list(content.headings)
        content.beginResetModel()
        content.headings, content.rows = headings, rows
        content.endResetModel()
        for place, heading in enumerate(headings if is_new else ()):
            self.setColumnWidth(
                place, metrics.horizontalAdvance(max(heading, "-0.0000000", key=len)) + 22
            )

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not len(self.content.rows):
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(
                    self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self.why_empty
                )

    def chosen_rows(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        return sorted({place for span in spans for place in range(span.top(), span.bottom() + 1)})

    def copy(self) -> None:
        """Put the whole table on the clipboard, as a spreadsheet pastes it."""
        rows = [
            [float(f"{v:.7g}") if isinstance(v, float) else v for v in one]
            for one in self.content.rows
        ]
        QGuiApplication.clipboard().setText(csv_text([self.content.headings, *rows], "\t"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)
