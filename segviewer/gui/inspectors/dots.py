"""A table in which dots are typed or pasted."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractItemDelegate, QAbstractItemView, QWidget

from segviewer.core.sources import coordinate_names
from segviewer.document.dots import Dots
from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.widgets.basic import action, check_box, column, push_button, row
from segviewer.gui.widgets.fields import parse_number
from segviewer.gui.widgets.tables import Index, Rows, Table
from segviewer.io.points import parse_points
from segviewer.views.sight import Sight
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.viewer import Viewer

_EndEdit = QAbstractItemDelegate.EndEditHint
_STEPS = {_EndEdit.EditNextItem: 1, _EndEdit.SubmitModelCache: 1, _EndEdit.EditPreviousItem: -1}


class _DotRows(Rows):
    """The last column is the label, and the last row is blank, for a new dot."""

    change: Callable[[int, int, str], None]
    widest, copied_digits = "-0.000123456789012345", 15

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_coordinate = index.column() < len(self.headings) - 1
        return super().flags(index) | (
            Qt.ItemFlag.ItemIsEditable if is_coordinate else Qt.ItemFlag.NoItemFlags
        )

    def text(self, value: Any, column: int) -> str:
        return f"{value:.15g}"

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        self.change(index.row(), index.column(), str(value))
        return True

    def make_room(self, count: int) -> None:
        """Add blank rows up to `count`. A reset would close the editor that is being typed in."""
        if self.rows and count > len(self.rows):
            self.beginInsertRows(QModelIndex(), len(self.rows), count - 1)
            self.rows = [*self.rows, *[(None,) * len(self.headings)] * (count - len(self.rows))]
            self.endInsertRows()


class _DotTable(Table):
    """Tab and Enter go on to the next coordinate, so that dots can be typed one after another."""

    def __init__(self) -> None:
        super().__init__("Dots", "Type coordinates. They are used as they are.", _DotRows)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.setEditTriggers(self.editTriggers() | QAbstractItemView.EditTrigger.AnyKeyPressed)

    def closeEditor(self, editor: QWidget, hint: _EndEdit) -> None:
        super().closeEditor(editor, _EndEdit.NoHint)
        step = _STEPS.get(hint)
        if step is not None:
            here, width = self.currentIndex(), self.content.columnCount() - 1
            cell = self.content.index(*divmod(here.row() * width + here.column() + step, width))
            if cell.isValid():
                self.setCurrentIndex(cell)


class DotInspector(Inspector):
    title = "Dots"

    def __init__(self, draft: Draft, viewer: Viewer, messages: Messages) -> None:
        super().__init__(draft, viewer, messages)
        self.table = _DotTable()
        assert isinstance(self.table.content, _DotRows)
        self._rows = self.table.content
        self._rows.change = self._change
        remove = action(self.table, "Remove", self._remove, ("Del", "Backspace"))
        remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.addAction(remove)
        self.one_coordinate = check_box("One coordinate", "Dots have x alone.")
        self.one_coordinate.clicked.connect(self._set_width)
        self.paste = push_button(
            "Paste", "Replace the dots with those on the clipboard, one to a line.", self._paste
        )
        buttons = row(
            self.paste,
            push_button("Remove", "Remove the chosen rows.", self._remove),
            push_button("Clear", "Remove every dot.", partial(draft.replace_dots, ())),
        )
        self.setLayout(row(self.table, column(self.one_coordinate, buttons, None, margin=4)))

    def subject(self, sight: Sight) -> object:
        return sight.snapshot, self.draft.inputs, self.one_coordinate.isChecked()

    def refresh(self, sight: Sight) -> None:
        dots, labels = self.draft.inputs.dots, sight.snapshot.labels
        width = self._width()
        self.one_coordinate.setChecked(width == 1)
        known = labels.tolist() if labels.shape == (len(dots),) else [None] * len(dots)
        names = dots.given_names or coordinate_names(width)
        current = self.table.currentIndex()
        place = current.row(), current.column()
        rows = [(*dot, label) for dot, label in zip(dots, known, strict=True)]
        self.table.show_rows([*names, "segment"], [*rows, (None,) * (width + 1)])
        if not self.table.currentIndex().isValid():
            self.table.setCurrentIndex(self.table.content.index(*place))

    def _width(self) -> int:
        dots = self.draft.inputs.dots
        return len(dots[0]) if dots else 1 if self.one_coordinate.isChecked() else 2

    def _change(self, place: int, coordinate: int, text: str) -> None:
        dots = [list(dot) for dot in self.draft.inputs.dots] + [[None] * self._width()]
        with self.messages.complaining():
            dots[place][coordinate] = Dots([[parse_number(text)]])[0][0]
            dots = dots if place == len(dots) - 1 else dots[:-1]
            if all(value is None for value in dots[place]):
                del dots[place]
            self.draft.replace_dots(dots)
            self._rows.make_room(len(self.draft.inputs.dots) + 1)

    def _set_width(self, is_one: bool) -> None:
        self.draft.replace_dots(
            [dot[:1] if is_one else (*dot, 0) for dot in self.draft.inputs.dots]
        )
        self.refresh_soon()

    def _paste(self) -> None:
        with self.messages.complaining():
            self.draft.replace_dots(Dots(parse_points(QGuiApplication.clipboard().text())))

    def _remove(self) -> None:
        gone = set(self.table.chosen_rows())
        self.draft.replace_dots(
            [dot for place, dot in enumerate(self.draft.inputs.dots) if place not in gone]
        )
