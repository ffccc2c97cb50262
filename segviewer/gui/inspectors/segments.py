"""The table of segments, linked to the selection."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QColor

from segviewer.core.arrays import Array, Bools
from segviewer.core.text import number_text
from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.widgets.basic import action, check_box, column, row
from segviewer.gui.widgets.tables import Index, Role, Rows, Table, swatch
from segviewer.measuring.headings import meaning
from segviewer.views.segment_table import SegmentTable, segment_table
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Snapshot
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.viewer import Viewer

_MOST_LINKED_ROWS = 300
_TIP = "Each segment's size, centre and shape. To sort, click a heading or press Enter under it."


class _Shown(NamedTuple):
    snapshot: Snapshot
    table: SegmentTable
    lit_rows: Bools


class _SortedRows(Sequence[list[Any]]):
    """The rows of a table in some order. Only those that are looked at are made."""

    def __init__(self, table: SegmentTable, order: Array) -> None:
        self.table, self.order = table, order

    def __len__(self) -> int:
        return len(self.order)

    def __getitem__(self, place: Any) -> Any:
        index = int(self.order[place])
        values = (one.item(index) for one in self.table.columns.values())
        return [None if value != value else value for value in values]


class _SegmentRows(Rows):
    widest = "0,000.0"
    copied_digits = 9  # As exported.

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.ToolTipRole and section < len(self.headings):
            return meaning(self.headings[section])
        return super().headerData(section, orientation, role)

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Role.DecorationRole and index.column() == 0:
            assert isinstance(self.rows, _SortedRows)
            table, place = self.rows.table, self.rows.order[index.row()]
            return swatch(QColor(*table.colors[place].tolist()))
        return super().data(index, role)

    def text(self, value: Any, column: int) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int):
            return f"{value:,}" if column else str(value)
        return value if isinstance(value, str) else number_text(value, 4)


def _table_and_lit_rows(by_object: bool, sight: Sight) -> _Shown:
    table = segment_table(sight, by_object)
    return _Shown(sight.snapshot, table, table.rows_holding(sight.selected))


class SegmentInspector(Inspector):
    title = "Segments"

    def __init__(self, draft: Draft, viewer: Viewer, messages: Messages) -> None:
        super().__init__(draft, viewer, messages)
        self.table = Table("Segments", _TIP, _SegmentRows)
        header = self.table.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._fill)
        self.table.selectionModel().selectionChanged.connect(self._select)
        sort = action(self.table, "Sort", self._sort_by_current, ("Return", "Enter"))
        sort.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.addAction(sort)
        self.by_object = check_box("A row for each object", "List every blob, with its kind.")
        self.by_object.toggled.connect(lambda _: self.refresh_soon())
        self.by_object.hide()
        self._shown: _Shown | None = None
        self._is_filling = False
        self.setLayout(column(self.table, row(self.by_object)))

    def subject(self, sight: Sight) -> object:
        return sight.snapshot, sight.selection, self.by_object.isChecked()

    def refresh(self, sight: Sight) -> None:
        work = partial(_table_and_lit_rows, self.by_object.isChecked())
        self.in_background(work, sight, self._receive)

    def _sort_by_current(self) -> None:
        header, place = self.table.horizontalHeader(), max(0, self.table.currentIndex().column())
        rising, falling = Qt.SortOrder.AscendingOrder, Qt.SortOrder.DescendingOrder
        is_rising = (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (place, rising)
        header.setSortIndicator(place, falling if is_rising else rising)

    def _receive(self, shown: _Shown) -> None:
        self._shown = shown
        if shown.snapshot.step.result:  # It would flicker if it followed the steps on the way.
            self.by_object.setVisible(shown.table.has_kinds)
        self._fill()

    def _fill(self) -> None:
        if self._shown is None:
            return
        (_, table, lit), header = self._shown, self.table.horizontalHeader()
        headings, content = list(table.columns), self.table.content
        keys = table.columns[headings[min(header.sortIndicatorSection(), len(headings) - 1)]]
        if keys.dtype.kind not in "if":
            keys = np.unique(keys, return_inverse=True)[1]
        rising = header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
        order = np.argsort(keys if rising else -keys, kind="stable")
        self._is_filling = True
        self.table.show_rows(
            headings, _SortedRows(table, order), "There are no segments at this step."
        )
        wanted = np.flatnonzero(lit[order]).tolist()
        if wanted != self.table.chosen_rows():
            selection = QItemSelection()
            for place in wanted[:_MOST_LINKED_ROWS]:
                selection.select(content.index(place, 0), content.index(place, len(headings) - 1))
            self.table.selectionModel().select(
                selection, QItemSelectionModel.SelectionFlag.ClearAndSelect
            )
            if wanted:
                self.table.scrollTo(content.index(wanted[0], max(0, self.table.columnAt(0))))
        self._is_filling = False

    def _select(self) -> None:
        rows = self.table.content.rows
        if self._shown and isinstance(rows, _SortedRows) and not self._is_filling:
            chosen = rows.order[self.table.chosen_rows()]
            self.viewer.select(self._shown.snapshot, partial(rows.table.tokens_in, chosen))
