"""The lesson beside the pictures: one step's words, and only the controls that it offers."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction, QFontInfo, QPalette
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from segviewer.gui.lessons.controls import OfferedControls
from segviewer.gui.lessons.words import Words
from segviewer.gui.panes.marks import rgb
from segviewer.gui.widgets.basic import Caption, action_button, column, label, letters, row
from segviewer.io.lessons import Script
from segviewer.workspace.lessons import Player

_CONTROLS_IN_LETTERS = 34
_WIDTH_SHARES = 0.29, 0.36  # Of the window, beside two pictures and beside one.
_TEXT_SIZES = 1.38, 1.25, 1.12, 1, 0.94, 0.88  # Of the window's font. The largest that fits.
_HEADING_SIZE = 1.2  # Of the text.
_GAP, _MARGIN = 8, 10


def _as_html(script: Script, ink: tuple[int, ...], paper: tuple[int, ...]) -> list[str]:
    """Return the title, text, task, question and answer. Formulas are slow at first."""
    from segviewer.render.words import words_html

    lead = "Try: " if script.literal else "**Try:** "
    parts = script.text, script.task and lead + script.task, script.question, script.answer
    return [
        words_html(script.title, literal=True),
        *(words_html(part, script.literal, ink, paper) for part in parts),
    ]


class Card(QWidget):
    """One step of a lesson. Its buttons stay put. Its words shrink to fit, and then scroll."""

    def __init__(
        self,
        player: Player,
        moves: Sequence[QAction],
        others: Sequence[QAction],
        reveal: QAction,
        commands: Mapping[str, Sequence[QAction]],
        beneath: Sequence[QWidget],
    ) -> None:
        """Make the card.

        `commands` get buttons when a step offers their name. The card leaves room `beneath`.
        """
        super().__init__()
        self._player, self._reveal, self._beneath = player, reveal, beneath
        workspace = player.workspace
        self._typesetter, self._preparer = (workspace.workers.add("replace") for _ in range(2))
        self._subject: object = None
        self._has_one_picture = False
        self.buttons = {one: action_button(one) for one in (*moves, *others)}
        self.buttons[reveal] = action_button(reveal, with_text=True)
        self.place, self.lesson_title = label(), Caption("faint")
        self.title, self.question = Words("Heading", is_bold=True), Words("Question", is_bold=True)
        self.text, self.task, self.answer = Words("Text"), Words("To try"), Words("Answer")
        self._words = self.title, self.text, self.task, self.question, self.answer
        self.controls = OfferedControls(workspace, commands)

        self._inside = inside = QWidget()
        words = column(
            *(self.title, self.text, self.task, self.controls, self.question),
            *(row(self.buttons[reveal], None), self.answer, None),
        )
        words.setContentsMargins(_MARGIN, 4, _MARGIN, 4)
        words.setSpacing(_MARGIN)
        inside.setLayout(words)
        self.page = QScrollArea(widgetResizable=True)
        self.page.setAccessibleName("The lesson's text")
        self.page.setWidget(inside)
        self.page.setFrameShape(QFrame.Shape.NoFrame)
        self.page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.page.verticalScrollBar().rangeChanged.connect(self._keep_answer_in_view)
        back, *onward = (self.buttons[one] for one in moves)
        ends = (self.buttons[one] for one in others)
        self.lesson_title.setContentsMargins(4, 0, 0, 0)
        self._top = top = column(
            row(back, self.place, *onward, None, *ends), self.lesson_title, margin=4
        )
        self.setLayout(column(top, self.page))
        player.arrived.connect(self._scroll_to_top)

    def sizeHint(self) -> QSize:
        width = letters(self, _CONTROLS_IN_LETTERS)
        if self._player.step and not self._player.is_editing:
            width = max(width, round(_WIDTH_SHARES[self._has_one_picture] * self.window().width()))
        words = max(self._inside.heightForWidth(width), self._inside.minimumSizeHint().height())
        return QSize(width, self._top.sizeHint().height() + words + _GAP)

    def minimumSizeHint(self) -> QSize:
        return QSize(self.sizeHint().width(), 160)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.PaletteChange and "controls" in vars(self):
            self._typeset()
        return super().event(event)

    def show_step(self, controls: Collection[str], has_one_picture: bool) -> None:
        player = self._player
        self._has_one_picture = has_one_picture
        self.lesson_title.show_text(player.lesson.title if player.lesson else "")
        self.lesson_title.setVisible(player.lesson is not None)
        self.place.setText(f"{player.index + 1} of {len(player.steps)}")
        self.place.setVisible(bool(player.steps))
        self.controls.offer(controls)
        self.controls.setVisible(bool(controls))
        self._typeset()
        self.fit()

    def fit(self) -> None:
        """Take the largest text at which the step fits with its answer, whether shown or not."""
        script, side = self._script(), self.parentWidget()
        has_text = script.title, script.text, script.task, script.question, script.answer
        for words, text in zip(self._words, has_text, strict=True):
            words.setVisible(bool(text))
        is_revealed = self._reveal.isChecked() and bool(script.answer)
        self.answer.setVisible(is_revealed)
        self.buttons[self._reveal].setVisible(bool(script.answer))
        below = (one for one in self._beneath if not one.isHidden())
        room = (side or self).height() - sum(
            max(one.minimumHeight(), one.minimumSizeHint().height()) for one in below
        )
        for share in _TEXT_SIZES:
            pixels = share * QFontInfo(self.font()).pixelSize()
            for words in self._words:
                words.set_size(round(pixels * (_HEADING_SIZE if words is self.title else 1)))
            size = self.sizeHint()
            answer = self.answer.heightForWidth(size.width() - 2 * _MARGIN) + _MARGIN
            if size.height() + (0 if is_revealed else answer) <= room:
                break
        self.updateGeometry()

    def _script(self) -> Script:
        return self._player.step.script if self._player.step else Script()

    def _typeset(self) -> None:
        roles = QPalette.ColorRole.Text, QPalette.ColorRole.Window
        ink, paper = (rgb(self.palette().color(role)) for role in roles)
        subject = self._script(), ink, paper
        if subject != self._subject and not self.isHidden():
            self._subject = subject
            self._typesetter.call(partial(_as_html, *subject), self._show_words)
            for following in self._player.steps[self._player.index + 1 :][:1]:
                work = partial(_as_html, following.script, ink, paper)
                self._preparer.call(work, lambda _: None)

    def _show_words(self, parts: list[str]) -> None:
        for words, html in zip(self._words, parts, strict=True):
            words.show_html(html)
        self.fit()

    def _scroll_to_top(self) -> None:
        self.page.verticalScrollBar().setValue(0)

    def _keep_answer_in_view(self) -> None:
        if self._reveal.isChecked():
            self.page.verticalScrollBar().setValue(self.page.verticalScrollBar().maximum())
