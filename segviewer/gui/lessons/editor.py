"""Writes a lesson: each step is recorded from the window, which stays usable beside this."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from segviewer.gui.panel.sections import is_main
from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import Note, column, described, label, push_button, row
from segviewer.gui.widgets.fields import Choice
from segviewer.io.lessons import OTHER_CONTROLS, TABLES, LessonStep, Script
from segviewer.settings.declaration import declared
from segviewer.settings.parts import PARTS, part_of
from segviewer.workspace.lessons import Player

_WORDS = {
    "title": ("&Heading", "A few words that name the step."),
    "text": ("Te&xt", "What to see in the pictures. Plain text."),
    "task": ("To tr&y", "Something for the student to do."),
    "question": ("&Question", "A question about the step."),
    "answer": ("A&nswer", "Hidden until it is asked for."),
}
_NAME = Qt.ItemDataRole.UserRole


def main_controls(player: Player) -> tuple[str, ...]:
    """The present method's parameters, but for the advanced ones."""
    parameters = declared(type(player.workspace.draft.settings.method))
    return tuple(name for name, one in parameters.items() if is_main(one, player.workspace.draft))


class Editor(QDialog):
    def __init__(
        self,
        player: Player,
        window: QWidget,
        go_to: Callable[[int], None],
        save: Callable[[], object],
    ) -> None:
        super().__init__(window)
        self._player, self._go_to = player, go_to
        self.setWindowTitle("Write a lesson[*]")
        self.title = described(QLineEdit(), "Lesson title")
        self.steps = described(QListWidget(), "Steps", "Choose a step to show it in the window.")
        self._no_steps = Note(self.steps.viewport())
        self.controls = described(QListWidget(), "Controls", "Tick the controls that it offers.")
        self._no_controls = Note(self.controls.viewport())
        self.table = Choice("Table", "The table or chart under the pictures.")
        self.words = {
            name: described(QPlainTextEdit(), caption.replace("&", ""), tip)
            for name, (caption, tip) in _WORDS.items()
        }
        self.add = push_button("&Add step", "Record the window as a new step.", self._add)
        self.record = push_button(
            "&Record again", "Give this step the window's present state.", player.record_again
        )
        self.remove = push_button("Re&move", "Remove this step.", self._remove)
        self.up = push_button("&Up", "Move this step earlier.", partial(player.move_step, -1))
        self.down = push_button("&Down", "Move this step later.", partial(player.move_step, 1))
        self.save = push_button("&Save…", "Save the lesson and its images as one file.", save)
        self._lay_out()
        self.title.textEdited.connect(player.rename)
        self.steps.currentRowChanged.connect(self._choose_step)
        self.controls.itemChanged.connect(self._choose_controls)
        self.table.activated.connect(self._choose_table)
        for box in self.words.values():
            box.textChanged.connect(self._take_words)
        player.changed.connect(self._refresh)

    def done(self, result: int) -> None:
        super().done(result)
        if self._player.is_editing:
            self._player.set_editing(False)

    def _lay_out(self) -> None:
        line = self.fontMetrics().lineSpacing()
        self._form, form = QWidget(), QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        for name, box in self.words.items():
            box.setTabChangesFocus(True)
            box.setFixedHeight(line * {"title": 1, "text": 5}.get(name, 3) + 14)
            form.addRow(_WORDS[name][0], box)
        form.addRow("Ta&ble", self.table)
        form.addRow("C&ontrols", self.controls)
        self._form.setLayout(form)
        heading = QFormLayout()
        heading.addRow("&Title", self.title)
        left = column(self.steps, self.add, self.record, row(self.up, self.down), self.remove)
        hint = label("Set the window up as students should find it, then add a step.", "faint")
        middle = row(left, self._form)
        middle.setStretch(1, 1)
        close = push_button("&Close", "Back to playing the lesson.", self.close)
        layout = column(middle, row(hint, None, self.save, close), margin=8)
        layout.insertLayout(0, heading)
        self.setLayout(layout)
        self.resize(54 * line, 40 * line)

    def _add(self) -> None:
        self._player.add_step(Script(controls=main_controls(self._player)))
        self.words["title"].setFocus()

    def _remove(self) -> None:
        answers = QMessageBox.StandardButton
        if questions.ask(self, "Remove this step?", answers.Yes | answers.No) == answers.Yes:
            self._player.remove_step()
            self._go_to(self._player.index)

    def _choose_step(self, index: int) -> None:
        self._go_to(index)
        self._refresh()  # The move may have been called off.

    def _take_words(self) -> None:
        self._player.rewrite(**{name: box.toPlainText() for name, box in self.words.items()})

    def _choose_table(self) -> None:
        self._player.rewrite(table=self.table.currentData() or None)

    def _choose_controls(self) -> None:
        items = map(self.controls.item, range(self.controls.count()))
        ticked = [item.data(_NAME) for item in items if item.checkState() == Qt.CheckState.Checked]
        self._player.rewrite(controls=ticked)

    def _refresh(self) -> None:
        player, step = self._player, self._player.step
        if player.lesson is None or not player.is_editing:
            self.hide()
            return
        self.setWindowModified(player.has_unsaved_steps)
        if self.title.text() != player.lesson.title:
            self.title.setText(player.lesson.title)
        _list(self.steps, [f"{n}. {one.script.title}" for n, one in enumerate(player.steps, 1)])
        self._no_steps.show_text("" if player.steps else "No steps yet. Press Add step.")
        self._no_controls.show_text("" if step else "Each step offers controls of its own.")
        with QSignalBlocker(self.steps):
            self.steps.setCurrentRow(player.index)
        for part in (self._form, self.record, self.remove, self.save):
            part.setEnabled(step is not None)
        self.up.setEnabled(player.index > 0)
        self.down.setEnabled(player.index + 1 < len(player.steps))
        for name, box in self.words.items():
            if box.toPlainText() != (text := getattr(step.script, name) if step else ""):
                with QSignalBlocker(box):
                    box.setPlainText(text)
        if step is not None:
            self.table.show_options(_tables(step), step.script.table or "")
            self._show_controls(step)
        else:
            _list(self.controls, [])

    def _show_controls(self, step: LessonStep) -> None:
        offered = dict(OTHER_CONTROLS)
        for part in PARTS if step.document.inputs.image else ["method"]:
            group = part_of(step.document.settings, part)
            for name, parameter in declared(type(group)).items():
                offered[name] = f"{group.title}: {parameter.about.label}"
        _list(self.controls, list(offered.values()))
        with QSignalBlocker(self.controls):
            for place, name in enumerate(offered):
                item, state = self.controls.item(place), Qt.CheckState
                item.setData(_NAME, name)
                item.setCheckState(
                    state.Checked if name in step.script.controls else state.Unchecked
                )


def _tables(step: LessonStep) -> dict[str, str]:
    method, has_dots = step.document.settings.method, step.document.inputs.image is None
    usual = {name: title for name, title in TABLES.items() if has_dots or name != "dots"}
    return {"": "None", **usual, method.name: f"The one for {method.title}"}


def _list(widget: QListWidget, texts: list[str]) -> None:
    """Keeps the items that it can, as one of them may be in the middle of a click."""
    with QSignalBlocker(widget):
        while widget.count() > len(texts):
            widget.takeItem(widget.count() - 1)
        while widget.count() < len(texts):
            widget.addItem(QListWidgetItem())
        for place, text in enumerate(texts):
            widget.item(place).setText(text)
