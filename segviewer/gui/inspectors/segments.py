"""The table of segments, linked to the selection."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QColor

from segviewer.core.arrays import Array, Bytes, Doubles
from segviewer.core.groups import group_means, group_sizes, look_up
from segviewer.core.text import number_text
from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.widgets.basic import action, column
from segviewer.gui.widgets.tables import Index, Rows, Table, swatch
from segviewer.views.frames import Frame
from segviewer.views.sight import Sight
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.viewer import Viewer

_MOST_LINKED_ROWS = 300
_TIP = "Each segment's size and mean features. To sort, click a heading or press Enter under it."


@dataclass(frozen=True)
class _Summary:
    frame: Frame
    headings: list[str]
    values: Doubles  # A row for each segment: label, size, per cent, then mean features.
    lit: Array


class _SegmentRows(Rows):
    colors: Bytes

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DecorationRole and index.column() == 0:
            return swatch(QColor(*self.colors[int(self.rows[index.row()][0])].tolist()))
        return super().data(index, role)

    def text(self, value: Any, column: int) -> str:
        return (
            format(value, (".0f", ",.0f", ".1f")[column]) if column < 3 else number_text(value, 4)
        )


def _summarise(sight: Sight) -> _Summary:
    frame, space = sight.frame, sight.frame.space

    def values() -> Doubles:
        means, sizes = (
            part[1:] for part in group_means(space.planes, frame.token_labels, frame.count + 1)
        )
        if frame.tokens.count < frame.labels.size:
            sizes = group_sizes(frame.labels, frame.count + 1)[1:]
        means = np.where(sizes[:, None] > 0, space.unweighted(means), np.nan)
        return np.column_stack(
            [np.arange(1, frame.count + 1), sizes, 100 * sizes / (sizes.sum() or 1), means]
        )

    lit = np.zeros(frame.count + 1, np.bool_)
    if sight.selected is not None:
        lit[frame.token_labels[sight.selected]] = True
    headings = ["Segment", "Pixels" if frame.backdrop else "Dots", "% of all", *space.names]
    return _Summary(frame, headings, sight.remembered("segments", values), lit)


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
        self._summary: _Summary | None = None
        self._is_filling = False
        self.setLayout(column(self.table))

    def subject(self, sight: Sight) -> object:
        return sight.frame, sight.selection

    def refresh(self, sight: Sight) -> None:
        self.in_background(_summarise, sight, self._receive)

    def _sort_by_current(self) -> None:
        header, place = self.table.horizontalHeader(), max(0, self.table.currentIndex().column())
        rising, falling = Qt.SortOrder.AscendingOrder, Qt.SortOrder.DescendingOrder
        is_rising = (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (place, rising)
        header.setSortIndicator(place, falling if is_rising else rising)

    def _receive(self, summary: _Summary) -> None:
        self._summary = summary
        self._fill()

    def _fill(self) -> None:
        if (summary := self._summary) is None:
            return
        header, content = self.table.horizontalHeader(), self.table.content
        keys = summary.values[:, min(header.sortIndicatorSection(), len(summary.headings) - 1)]
        rising = header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
        rows: Sequence[Any] | Any = summary.values[
            np.argsort(keys if rising else -keys, kind="stable")
        ]
        assert isinstance(content, _SegmentRows)
        content.colors, self._is_filling = summary.frame.colors, True
        self.table.show_rows(summary.headings, rows, "There are no segments at this step.")
        wanted = np.flatnonzero(summary.lit[np.asarray(rows)[:, 0].astype(int)]).tolist()
        if wanted != self.table.chosen_rows():
            selection = QItemSelection()
            for place in wanted[:_MOST_LINKED_ROWS]:
                selection.select(
                    content.index(place, 0), content.index(place, len(summary.headings) - 1)
                )
            self.table.selectionModel().select(
                selection, QItemSelectionModel.SelectionFlag.ClearAndSelect
            )
            if wanted:
                self.table.scrollTo(content.index(wanted[0], 0))
        self._is_filling = False

    def _select(self) -> None:
        if self._summary is not None and not self._is_filling:
            frame = self._summary.frame
            chosen = np.zeros(frame.count + 1, np.bool_)
            labels = np.asarray(self.table.content.rows)[self.table.chosen_rows(), 0]
            chosen[labels.astype(int)] = True
            self.viewer.select(frame, lambda: look_up(chosen, frame.token_labels))
