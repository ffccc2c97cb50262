"""Decides what the window shows for a lesson, and for presenting on a projector."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSize
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from segviewer.gui.lessons.card import Card
from segviewer.gui.lessons.editor import main_controls
from segviewer.gui.widgets.basic import BUTTON_ICON, action, column

if TYPE_CHECKING:
    from segviewer.gui.window import Window

_LARGER_TEXT, _LARGER_MARKS = 1.35, 1.7


class Presenter(QObject):
    """`side` goes beside the pictures, and holds the lesson's card above the panel."""

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, lessons = window, window.lessons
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
            new(
                "Fill the screen with the i&mage", partial(self._fill, 0), "F6"
            ): window.source_pane,
            new("Fill the screen with the plo&t", partial(self._fill, 1), "F7"): window.space_pane,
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
            window.tuning.three,
        )
        self.card.hide()
        self.side = QWidget()
        self.side.setLayout(column(self.card, window.panel))
        self._player.changed.connect(self._arrange)
        self._player.arrived.connect(self._bring_table_forward)
        window.workspace.draft.changed.connect(self._arrange)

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
        window, self._is_presenting = self._window, self.present.isChecked()
        size = f"* {{ font-size: {window.fontInfo().pointSizeF() * _LARGER_TEXT:.1f}pt; }}"
        for part in filter(None, (window.centralWidget(), window.status)):
            part.setStyleSheet(size if self._is_presenting else "")
        side = round(BUTTON_ICON * (_LARGER_TEXT if self._is_presenting else 1))
        for one in (*self.card.buttons.values(), *window.timeline.buttons.values()):
            one.setIconSize(QSize(side, side))
        window.timeline.sentence.set_lines(2 if self._is_presenting else 1)
        for fill, pane in self.panes.items():
            fill.setChecked(fill.isChecked() and self._is_presenting)
            pane.canvas.item.enlargement = _LARGER_MARKS if self._is_presenting else 1
        self._arrange()
        if self._is_presenting:
            self._state_before = window.windowState()
            window.showFullScreen()
        else:
            window.setWindowState(self._state_before)
        window.workspace.viewer.changed.emit()
        window.workspace.messages.say(
            "PgDown goes on. F6 or F7 fills the screen. Esc stops." * self._is_presenting
        )

    def _bring_table_forward(self) -> None:
        step, tabs = self._player.step, self._window.inspectors
        if step and (table := tabs.made.get(step.script.table or "")):
            tabs.setCurrentWidget(table)

    def _arrange(self) -> None:
        window, lessons, step = self._window, self._window.lessons, self._player.step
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
        window.panel.setVisible(is_whole)
        has_table = is_whole or bool(step and step.script.table)
        window.inspectors.setVisible(has_table and not filling)
        for part in (self.side, window.timeline, window.status):
            part.setVisible(not filling)
        for part in (window.menuBar(), window.toolbar, window.tools):
            if part.isHidden() != presenting:
                part.setVisible(not presenting)
        window.pictures.fill_with(filling)
        for pane, name in (window.source_pane, "image"), (window.space_pane, "plot"):
            pane.controls.setVisible(not presenting or is_whole or name in offered)
        window.space_pane.on_axes.setVisible(not presenting)
        # Elsewhere these keys scroll tables and move sliders.
        for one in (lessons.page_up, lessons.page_down):
            one.setEnabled(presenting or step is not None)
        self._keep_shortcuts()

    def _keep_shortcuts(self) -> None:
        """Qt turns off the shortcuts of hidden menus and tool strips, so the window takes them."""
        window, wanted = self._window, []
        if self._is_presenting:
            wanted = [
                one
                for one in window.findChildren(QAction)
                if one.parent() in (window, window.tools, window.timeline)
                and (one is self._escape or one.shortcut() != self._escape.shortcut())
                and (one in self._borrowed or one not in window.actions())
            ]
        if wanted != self._borrowed:
            for one in self._borrowed:
                window.removeAction(one)
            window.addActions(wanted)
            self._borrowed = wanted
