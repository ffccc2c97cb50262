"""Writes a lesson: each step is recorded from the window, in which this is docked."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import (
    QDockWidget,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMessageBox,
    QPlainTextEdit,
    QTabWidget,
    QWidget,
)

from segviewer.core.errors import Error
from segviewer.gui.lessons.controls import main_controls
from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import (
    Note,
    button,
    check_box,
    column,
    described,
    label,
    letters,
    push_button,
    row,
)
from segviewer.gui.widgets.fields import Choice
from segviewer.io.lessons import (
    MOST_SLIDER_VALUES,
    OTHER_CONTROLS,
    SHOWN,
    TABLES,
    LessonStep,
    MainSlider,
    Script,
)
from segviewer.settings.declaration import Parameter, declared
from segviewer.settings.parts import PARTS, part_of, value_of, with_values
from segviewer.workspace.lessons import Player

# Each box's caption, its tip, and its share of the height.
_WORDS = {
    "title": ("Heading", "A few plain words that name the step.", 1),
    "text": ("Text", "What to see in the pictures. **Bold**, *italics*, lists and $LaTeX$.", 6),
    "task": ("To try", "Something for the student to do.", 2),
    "question": ("Question", "A question about the step.", 2),
    "answer": ("Answer", "Hidden until it is asked for.", 2),
}
_NAME = Qt.ItemDataRole.UserRole
_WIDTH_IN_LETTERS = 38


class Editor(QDockWidget):
    """The list of steps, over the present step's words and what it shows and offers."""

    def __init__(
        self,
        player: Player,
        window: QWidget,
        go_to: Callable[[int], None],
        save: Callable[[], object],
    ) -> None:
        super().__init__("Write a lesson", window)
        self._player, self._go_to = player, go_to
        self.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self.setTitleBarWidget(QWidget())
        self.title = described(QLineEdit(), "Lesson title")
        self.steps = described(QListWidget(), "Steps", "Choose a step to show it in the window.")
        self._no_steps = Note(self.steps.viewport())
        self.words = {
            name: described(QPlainTextEdit(), caption, tip)
            for name, (caption, tip, _) in _WORDS.items()
        }
        self.markdown = check_box("Markdown and LaTeX", "Off, the words show just as typed.")
        self.shows = {part: check_box(text, "Show this.") for part, text in SHOWN.items()}
        self.plays = check_box("Play at once", "Play the run as soon as the step opens.")
        self.table = Choice("Table", "The table or chart under the pictures.")
        self.slider = Choice("Main slider", "The parameter that a web page lets students change.")
        self.values = described(QLineEdit(), "Its values", "Numbers, such as: 2 3 5 8")
        self.controls = described(QListWidget(), "Controls", "Tick the controls that it offers.")
        self.add = push_button("Add step", "Record the window as a new step.", self._add)
        self.record = push_button(
            "Record again", "Give this step the window's present state.", player.record_again
        )
        self.remove = button("Remove", "Remove this step.", self._remove, "delete-outline")
        self.up = button("Up", "Move this step earlier.", partial(player.move_step, -1), "arrow-up")
        self.down = button("Down", "Move it later.", partial(player.move_step, 1), "arrow-down")
        self.save = push_button("Save…", "Save the lesson and its images as one file.", save)
        self.done = push_button(
            "Done", "See the lesson as students will.", partial(player.set_editing, False)
        )
        self.tabs = QTabWidget()
        described(self.tabs.tabBar(), "The step's parts")
        self._lay_out()
        self.title.textEdited.connect(player.rename)
        self.steps.currentRowChanged.connect(self._choose_step)
        self.controls.itemChanged.connect(self._choose_controls)
        self.table.activated.connect(self._choose_table)
        self.slider.activated.connect(self._choose_slider)
        self.values.editingFinished.connect(self._take_values)
        for box in self.words.values():
            box.textChanged.connect(self._take_words)
        for tick in (self.markdown, self.plays, *self.shows.values()):
            tick.clicked.connect(self._take_ticks)
        player.changed.connect(self._refresh)

    def _lay_out(self) -> None:
        words, line = column(), self.fontMetrics().lineSpacing()
        for name, box in self.words.items():
            caption, _, share = _WORDS[name]
            box.setTabChangesFocus(True)
            box.setMinimumHeight(line + 14)
            box.setMaximumHeight(2 * share * line + 14 if share > 1 else line + 14)
            words.addWidget(label(caption, "faint"))
            words.addWidget(box, share)
        words.addWidget(self.markdown)
        shown = column(*self.shows.values(), self.plays, label("Table", "faint"), self.table, None)
        offered = column(self.controls, label("Main slider", "faint"), self.slider, self.values)
        for caption, layout in {"Words": words, "Shows": shown, "Controls": offered}.items():
            page = QWidget()
            layout.setContentsMargins(0, 6, 0, 0)
            page.setLayout(layout)
            self.tabs.addTab(page, caption)
        self.steps.setFixedHeight(7 * line)
        commands = row(self.add, self.record, None, self.up, self.down, self.remove)
        inside = _Column()
        ends = row(None, self.save, self.done)
        inside.setLayout(column(self.title, self.steps, commands, self.tabs, ends, margin=6))
        self.setWidget(inside)

    def _add(self) -> None:
        self._player.add_step(Script(controls=main_controls(self._player.workspace.draft)))
        self.tabs.setCurrentIndex(0)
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

    def _take_ticks(self) -> None:
        shows = [part for part, tick in self.shows.items() if tick.isChecked()]
        if not {"image", "plot"} & set(shows):  # The last picture gives way to the other one.
            shows.append("plot" if self.sender() is self.shows["image"] else "image")
        self._player.rewrite(
            shows=shows, plays=self.plays.isChecked(), literal=not self.markdown.isChecked()
        )

    def _choose_table(self) -> None:
        self._player.rewrite(table=self.table.currentData() or None)

    def _choose_controls(self) -> None:
        items = map(self.controls.item, range(self.controls.count()))
        ticked = [item.data(_NAME) for item in items if item.checkState() == Qt.CheckState.Checked]
        self._player.rewrite(controls=ticked)

    def _choose_slider(self) -> None:
        step, name = self._player.step, self.slider.currentData()
        assert step is not None
        slider = _usual_slider(step, _parameters(step)[name][1]) if name else None
        self._player.rewrite(slider=slider)

    def _take_values(self) -> None:
        step = self._player.step
        if step and step.script.slider and self.values.isModified():
            self.values.setModified(False)
            with self._player.workspace.messages.complaining():
                self._player.rewrite(slider=_typed_slider(step, self.values.text()))
            self._refresh()

    def _refresh(self) -> None:
        player, step = self._player, self._player.step
        self.setVisible(player.lesson is not None and player.is_editing)
        if player.lesson is None or not player.is_editing:
            return
        if self.title.text() != player.lesson.title:
            self.title.setText(player.lesson.title)
        _list(self.steps, [f"{n}. {one.script.title}" for n, one in enumerate(player.steps, 1)])
        hint = "Set the window up as students should find it, then press Add step."
        self._no_steps.show_text("" if player.steps else hint)
        with QSignalBlocker(self.steps):
            self.steps.setCurrentRow(player.index)
        for part in (self.tabs, self.record, self.remove, self.save):
            part.setEnabled(step is not None)
        self.up.setEnabled(player.index > 0)
        self.down.setEnabled(player.index + 1 < len(player.steps))
        script = step.script if step else Script()
        for name, box in self.words.items():
            if box.toPlainText() != (text := getattr(script, name)):
                with QSignalBlocker(box):
                    box.setPlainText(text)
        self.markdown.setChecked(not script.literal)
        self.plays.setChecked(script.plays)
        for shown, tick in self.shows.items():
            tick.setChecked(shown in script.shows)
        if step is None:
            self.tabs.setCurrentIndex(0)
        else:
            self._show_offers(step)

    def _show_offers(self, step: LessonStep) -> None:
        script, parameters = step.script, _parameters(step)
        self.table.show_options(_tables(step), script.table or "")
        titles = {name: title for name, (title, _) in parameters.items()}
        _list_ticks(self.controls, OTHER_CONTROLS | titles, script.controls)
        numbers = {
            name: title for name, (title, one) in parameters.items() if one.kind in (int, float)
        }
        self.slider.show_options(
            {"": "None"} | numbers, script.slider.name if script.slider else ""
        )
        self.values.setVisible(script.slider is not None)
        self.values.setText(" ".join(map(str, script.slider.values)) if script.slider else "")


class _Column(QWidget):
    def sizeHint(self) -> QSize:
        return QSize(letters(self, _WIDTH_IN_LETTERS), super().sizeHint().height())


def _parameters(step: LessonStep) -> dict[str, tuple[str, Parameter]]:
    """Return each parameter of a step's settings, with a title."""
    parts = PARTS if step.document.inputs.image else ["method"]
    groups = [part_of(step.document.settings, part) for part in parts]
    return {
        name: (f"{group.title}: {parameter.about.label}", parameter)
        for group in groups
        for name, parameter in declared(type(group)).items()
    }


def _usual_slider(step: LessonStep, parameter: Parameter) -> MainSlider:
    """Start from values around the step's own, or else across the parameter's range."""
    about, own = parameter.about, value_of(step.document.settings, parameter.name)
    assert about.limits is not None
    low, high = about.slider or about.limits
    is_number = isinstance(own, int | float) and own > 0
    values = [own * by for by in (0.5, 0.75, 1, 1.5, 2)] if is_number else [low, high]
    within = (min(max(one, about.limits[0]), about.limits[1]) for one in values)
    kept = {parameter.kind(float(f"{one:.6g}")) for one in within}
    return MainSlider(name=parameter.name, values=tuple(sorted(kept)))


def _typed_slider(step: LessonStep, text: str) -> MainSlider:
    assert step.script.slider is not None
    name = step.script.slider.name
    try:
        numbers = sorted({float(word.rstrip(",;")) for word in text.split()})
    except ValueError:
        numbers = []
    if not 2 <= len(numbers) <= MOST_SLIDER_VALUES:
        raise Error(f"Give the slider 2 to {MOST_SLIDER_VALUES} numbers, such as: 1 2.5 4")
    values = tuple(int(one) if one.is_integer() else one for one in numbers)
    for value in values:
        with_values(step.document.settings, {name: value})  # It refuses what is out of range.
    return MainSlider(name=name, values=values)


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


def _list_ticks(widget: QListWidget, titles: Mapping[str, str], ticked: Collection[str]) -> None:
    _list(widget, list(titles.values()))
    with QSignalBlocker(widget):
        for place, name in enumerate(titles):
            item, state = widget.item(place), Qt.CheckState
            item.setData(_NAME, name)
            item.setCheckState(state.Checked if name in ticked else state.Unchecked)
