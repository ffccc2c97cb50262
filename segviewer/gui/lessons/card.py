"""The lesson beside the pictures: one step's words, and only the controls that it offers."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QToolButton, QWidget

from segviewer.gui.panel.sections import Section
from segviewer.gui.widgets.basic import Caption, action_button, column, label, letters, row
from segviewer.gui.widgets.fields import Choice
from segviewer.io.lessons import Script
from segviewer.settings.parts import PARTS
from segviewer.settings.registry import methods
from segviewer.workspace.draft import Draft
from segviewer.workspace.lessons import Player
from segviewer.workspace.viewer import Viewer

_WIDTH_IN_LETTERS, _CONTROLS_IN_LETTERS = 42, 34  # With a lesson, and with controls alone.
_GAP = 8


class _OfferedRows(Section):
    """A section of the panel with no headings, and only the rows that are named."""

    resets = False  # A lesson's own Reset goes back to the step, and not to the defaults.

    def __init__(self, draft: Draft, viewer: Viewer, part: str) -> None:
        super().__init__(draft, viewer, part, part, is_open=True)
        self.names: Collection[str] = ()
        self.advanced.heading.setChecked(True)
        for heading in self.findChildren(QToolButton):
            heading.hide()

    def shows(self, name: str, value: object, is_idle: bool) -> bool:
        """What a step offers is greyed while it is idle, as its words may point to it."""
        return name in self.names and super().shows(name, value, is_idle=False)


class OfferedControls(QWidget):
    def __init__(self, draft: Draft, viewer: Viewer, compare: QAction) -> None:
        super().__init__()
        self._draft, self._viewer = draft, viewer
        self._names: Collection[str] = ()
        self.method = Choice("Method", "The method that groups the tokens.")
        self.method.activated.connect(self._choose_method)
        self.compare = action_button(compare, with_text=True)
        self.sections = [_OfferedRows(draft, viewer, part) for part in PARTS]
        self.setLayout(column(self.method, *self.sections, self.compare))
        draft.run_changed.connect(self._show_result)

    def offer(self, names: Collection[str]) -> None:
        self._names = names
        self.method.setVisible("method" in names)
        self.compare.setVisible("compare" in names)
        titles = {name: model.title for name, model in methods().items()}
        self.method.show_options(titles, self._draft.settings.method.name)
        is_image = self._draft.inputs.image is not None
        for section in self.sections:
            section.names = names if is_image or section.part == "method" else ()
            if section.names:
                section.refresh()
            section.setVisible(any(name in section.rows for name in section.names))

    def _show_result(self) -> None:
        if self._names and not self._draft.run.is_working:
            self.offer(self._names)  # What "auto" became is known now.

    def _choose_method(self) -> None:
        self._draft.choose_method(self.method.currentData())


class Card(QWidget):
    """One step of a lesson. Its buttons stay put, and its words scroll if they must."""

    def __init__(
        self,
        player: Player,
        moves: Sequence[QAction],
        others: Sequence[QAction],
        reveal: QAction,
        compare: QAction,
    ) -> None:
        super().__init__()
        self._player, self._reveal = player, reveal
        self.buttons = {one: action_button(one) for one in (*moves, *others)}
        self.buttons[reveal] = action_button(reveal, with_text=True)
        self.place, self.lesson_title = label(), Caption("faint")
        self.title, self.question = label(role="title", wrap=True), label(role="title", wrap=True)
        self.text, self.task, self.answer = (label(wrap=True) for _ in range(3))
        self.controls = OfferedControls(player.workspace.draft, player.workspace.viewer, compare)

        self._inside = inside = QWidget()
        words = column(
            *(self.title, self.text, self.task, self.controls, self.question),
            *(row(self.buttons[reveal], None), self.answer, None),
            margin=6,
        )
        words.setContentsMargins(6, 6, 12, 6)
        words.setSpacing(9)
        inside.setLayout(words)
        self.page = QScrollArea(widgetResizable=True)
        self.page.setAccessibleName("The lesson's text")
        self.page.setWidget(inside)
        self.page.setFrameShape(QFrame.Shape.NoFrame)
        self.page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.page.verticalScrollBar().rangeChanged.connect(self._keep_answer_in_view)
        back, *onward = (self.buttons[one] for one in moves)
        ends = (self.buttons[one] for one in others)
        self._top = top = column(
            row(back, self.place, *onward, None, *ends), self.lesson_title, margin=4
        )
        self.setLayout(column(top, self.page))
        player.arrived.connect(self._scroll_to_top)

    def sizeHint(self) -> QSize:
        width = letters(self, _WIDTH_IN_LETTERS if self._player.step else _CONTROLS_IN_LETTERS)
        words = max(self._inside.heightForWidth(width), self._inside.sizeHint().height())
        return QSize(width, self._top.sizeHint().height() + words + _GAP)

    def minimumSizeHint(self) -> QSize:
        return QSize(self.sizeHint().width(), 160)

    def show_step(self, controls: Collection[str]) -> None:
        player = self._player
        script = player.step.script if player.step else Script()
        is_revealed = self._reveal.isChecked()
        self.lesson_title.show_text(player.lesson.title if player.lesson else "")
        self.lesson_title.setVisible(player.lesson is not None)
        _show(self.place, f"{player.index + 1} of {len(player.steps)}" if player.steps else "")
        _show(self.title, script.title)
        _show(self.text, script.text)
        _show(self.task, script.task and f"Try: {script.task}")
        _show(self.question, script.question)
        _show(self.answer, script.answer if is_revealed else "")
        self.buttons[self._reveal].setVisible(bool(script.answer))
        self.controls.offer(controls)
        self.controls.setVisible(bool(controls))
        self.updateGeometry()

    def _scroll_to_top(self) -> None:
        self.page.verticalScrollBar().setValue(0)

    def _keep_answer_in_view(self) -> None:
        if self._reveal.isChecked():
            self.page.verticalScrollBar().setValue(self.page.verticalScrollBar().maximum())


def _show(where: QLabel, text: str) -> None:
    where.setText(text)
    where.setVisible(bool(text))
