"""Decides what the window shows for a lesson, and for presenting on a projector."""

from functools import partial

from PySide6.QtCore import QObject, QSize
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QToolBar

from segviewer.gui.layout import Layout
from segviewer.gui.lessons.actions import LessonActions
from segviewer.gui.lessons.card import Card
from segviewer.gui.lessons.editor import main_controls
from segviewer.gui.widgets.basic import BUTTON_ICON, action

_LARGER_TEXT, _LARGER_MARKS = 1.35, 1.7


class Presenter(QObject):
    """Shows and hides the window's parts. `card` goes above the panel."""

    def __init__(
        self,
        window: QMainWindow,
        parts: Layout,
        toolbar: QToolBar,
        lessons: LessonActions,
        compare: QAction,
    ) -> None:
        super().__init__(window)
        self._window, self._parts, self._toolbar, self._lessons = window, parts, toolbar, lessons
        self._player = lessons.player
        new = partial(action, window)
        self.present = new(
            "&Present",
            self._toggle,
            ("F5", QKeySequence.StandardKey.FullScreen),
            "presentation",
            "Start or stop presenting",
        )
        self.panes = {
            new("Fill the screen with the i&mage", partial(self._fill, 0), "F6"): parts.source_pane,
            new("Fill the screen with the plo&t", partial(self._fill, 1), "F7"): parts.space_pane,
        }
        self.actions = [self.present, *self.panes]
        for one in self.actions:
            one.setCheckable(True)
        self._escape = new("Stop presenting", self.present.trigger, "Esc")
        self._borrowed: list[QAction] = []
        self._is_presenting, self._state_before = False, window.windowState()
        self.card = Card(
            self._player,
            [lessons.previous, lessons.next, lessons.reset],
            [lessons.everything, self.present, lessons.leave],
            lessons.reveal,
            compare,
        )
        self.card.hide()
        self._player.changed.connect(self._arrange)
        self._player.arrived.connect(self._show_table)
        self._player.workspace.draft.changed.connect(self._arrange)

    def stop_presenting(self) -> None:
        if self._is_presenting:
            self.present.trigger()

    def _fill(self, which: int) -> None:
        list(self.panes)[1 - which].setChecked(False)
        if self._is_presenting:
            self._arrange()
        else:
            self.present.trigger()

    def _toggle(self) -> None:
        window, parts = self._window, self._parts
        self._is_presenting = self.present.isChecked()
        size = f"* {{ font-size: {window.fontInfo().pointSizeF() * _LARGER_TEXT:.1f}pt; }}"
        for part in filter(None, (window.centralWidget(), parts.status)):
            part.setStyleSheet(size if self._is_presenting else "")
        side = round(BUTTON_ICON * (_LARGER_TEXT if self._is_presenting else 1))
        for one in (*self.card.buttons.values(), *parts.timeline.buttons.values()):
            one.setIconSize(QSize(side, side))
        parts.timeline.sentence.set_lines(2 if self._is_presenting else 1)
        for fill, pane in self.panes.items():
            fill.setChecked(fill.isChecked() and self._is_presenting)
            pane.canvas.item.enlargement = _LARGER_MARKS if self._is_presenting else 1
        self._arrange()
        if self._is_presenting:
            self._state_before = window.windowState()
            window.showFullScreen()
        else:
            window.setWindowState(self._state_before)
        self._player.workspace.viewer.changed.emit()
        self._player.workspace.messages.say(
            "PgDown goes on. F6 or F7 fills the screen. Esc stops." * self._is_presenting
        )

    def _show_table(self) -> None:
        if step := self._player.step:
            self._parts.inspectors.open_at(step.script.table)

    def _arrange(self) -> None:
        parts, lessons, step = self._parts, self._lessons, self._player.step
        presenting = self._is_presenting
        filling = next((pane for fill, pane in self.panes.items() if fill.isChecked()), None)
        wants_all = lessons.everything.isChecked() or self._player.is_editing
        is_whole = wants_all if step else not presenting
        offered = step.script.controls if step else ("method", *main_controls(self._player))

        self.card.setVisible(presenting or step is not None)
        if not self.card.isHidden():
            self.card.show_step(() if is_whole else offered)
            for one, button in self.card.buttons.items():
                if one is not lessons.reveal:
                    button.setVisible(step is not None or one is self.present)
        parts.panel.setVisible(is_whole)
        parts.explanation.setVisible(is_whole or step is None)
        parts.layers.setVisible(is_whole or not presenting)
        parts.inspectors.setVisible(parts.inspectors.toggle.isChecked() and not filling)
        for part in (parts.side, parts.timeline, parts.status):
            part.setVisible(not filling)
        for part in (self._window.menuBar(), self._toolbar):
            if part.isHidden() != presenting:
                part.setVisible(not presenting)
        parts.pictures.fill_with(filling)
        for pane, name in (parts.source_pane, "image"), (parts.space_pane, "plot"):
            pane.controls.setVisible(not presenting or is_whole or name in offered)
        parts.space_pane.on_axes.setVisible(not presenting)
        # Elsewhere these keys scroll tables and move sliders.
        for one in (lessons.page_up, lessons.page_down):
            one.setEnabled(presenting or step is not None)
        self._keep_shortcuts()

    def _keep_shortcuts(self) -> None:
        """Qt turns off the shortcuts of hidden menus and tool strips, so the window takes them."""
        window, parts, wanted = self._window, self._parts, []
        if self._is_presenting:
            wanted = [
                one
                for one in window.findChildren(QAction)
                if one.parent() in (window, parts.tools, parts.timeline)
                and (one is self._escape or one.shortcut() != self._escape.shortcut())
                and (one in self._borrowed or one not in window.actions())
            ]
        if wanted != self._borrowed:
            for one in self._borrowed:
                window.removeAction(one)
            window.addActions(wanted)
            self._borrowed = wanted
