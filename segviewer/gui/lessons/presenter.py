"""Decides what the window shows for a lesson, and for presenting on a projector."""

import math
from collections.abc import Collection
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize
from PySide6.QtGui import QAction, QFontInfo, QKeySequence
from PySide6.QtWidgets import QMainWindow, QToolBar

from segviewer.gui.actions.own_method import OwnMethodActions
from segviewer.gui.actions.tuning import TuningActions
from segviewer.gui.layout import Layout
from segviewer.gui.lessons.actions import LessonActions
from segviewer.gui.lessons.card import Card
from segviewer.gui.lessons.controls import main_controls
from segviewer.gui.panes.base import Pane
from segviewer.gui.widgets.basic import BUTTON_ICON, action
from segviewer.io.lessons import SHOWN, Script

_USUAL_SCREEN = 1366, 768
_TEXT_PIXELS, _LARGER_MARKS = 16, 1.7  # On that screen. Both grow with the screen.
_LEAST_ENLARGEMENT = 1.1
_TEMPLATES = {"kmeans": "my_method", "meanshift": "my_mean_shift"}


class Presenter(QObject):
    """Shows and hides the window's parts. `card` goes above the panel."""

    def __init__(
        self,
        window: QMainWindow,
        parts: Layout,
        toolbar: QToolBar,
        lessons: LessonActions,
        tuning: TuningActions,
        own: OwnMethodActions,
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
        self._enlargement, self._own = 1.0, own
        self.exercise = [
            new("Start from a template…", self._start_exercise, (), "file-plus-outline"),
            new("Run my file…", own.run.trigger, (), "play-outline"),
            new("Check it against ours", tuning.compare.trigger, (), "compare"),
        ]
        self.card = Card(
            self._player,
            [lessons.previous, lessons.next, lessons.reset],
            [lessons.everything, self.present, lessons.leave],
            lessons.reveal,
            {"compare": [tuning.three], "exercise": self.exercise},
            [parts.panel, parts.layers, parts.explanation],
        )
        self.card.hide()
        self._player.changed.connect(self._arrange)
        self._player.arrived.connect(self._show_table)
        workspace = self._player.workspace
        workspace.draft.changed.connect(workspace.workers.unhurried(self._arrange))
        parts.explanation.explanation.grew.connect(self._fit_card)
        parts.side.installEventFilter(self)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._enlarge()
            self._fit_card()
        return False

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
        window = self._window
        self._is_presenting = self.present.isChecked()
        if self._is_presenting and self._player.is_editing:
            self._player.set_editing(False)
        for fill in self.panes:
            fill.setChecked(fill.isChecked() and self._is_presenting)
        self._parts.timeline.sentence.set_lines(2 if self._is_presenting else 1)
        self._enlarge()
        self._arrange()
        if self._is_presenting:
            self._state_before = window.windowState()
            window.showFullScreen()
        else:
            window.setWindowState(self._state_before)
        self._player.workspace.messages.say(
            "PgDown goes on. F6 or F7 fills the screen. Esc stops." * self._is_presenting
        )

    def _enlarge(self) -> None:
        """While presenting, text and marks take the same share of any screen."""
        window, parts, usual = self._window, self._parts, QFontInfo(self._window.font()).pixelSize()
        screen = min(window.width() / _USUAL_SCREEN[0], window.height() / _USUAL_SCREEN[1])
        pixels = max(round(_TEXT_PIXELS * screen), math.ceil(_LEAST_ENLARGEMENT * usual))
        enlargement = pixels / usual if self._is_presenting else 1
        if enlargement == self._enlargement:
            return
        self._enlargement = enlargement
        for part in filter(None, (window.centralWidget(), parts.status)):
            part.setStyleSheet(f"* {{ font-size: {pixels}px; }}" * self._is_presenting)
        side = round(BUTTON_ICON * enlargement)
        for one in (*self.card.buttons.values(), *parts.timeline.buttons.values()):
            one.setIconSize(QSize(side, side))
        marks = _LARGER_MARKS * pixels / _TEXT_PIXELS if self._is_presenting else 1
        for pane in self.panes.values():
            pane.canvas.item.enlargement = marks
        self._player.workspace.viewer.changed.emit()

    def _fit_card(self) -> None:
        if not self.card.isHidden():
            self.card.fit()

    def _start_exercise(self) -> None:
        step = self._player.step
        assert step is not None and step.script.exercise is not None
        self._own.start_from(_TEMPLATES[step.script.exercise])

    def _show_table(self) -> None:
        if step := self._player.step:
            self._parts.inspectors.open_at(step.script.table)

    def _offered(self, script: Script | None) -> tuple[str, ...]:
        if script is None:
            return "method", *main_controls(self._player.workspace.draft)
        slider = [script.slider.name] if script.slider else []
        return *script.controls, *slider, *["exercise"] * bool(script.exercise)

    def _lone_pane(self, shows: Collection[str]) -> Pane | None:
        panes = {"image": self._parts.source_pane, "plot": self._parts.space_pane}
        shown = [pane for name, pane in panes.items() if name in shows]
        return shown[0] if len(shown) == 1 else None

    def _arrange(self) -> None:
        parts, lessons, step = self._parts, self._lessons, self._player.step
        presenting, script = self._is_presenting, step.script if step else None
        filling = next((pane for fill, pane in self.panes.items() if fill.isChecked()), None)
        wants_all = lessons.everything.isChecked() or self._player.is_editing
        is_whole = wants_all if step else not presenting
        is_slide = script is not None and not is_whole
        shows = script.shows if script and is_slide else tuple(SHOWN)
        offered, alone = self._offered(script), self._lone_pane(shows)

        parts.panel.setVisible(is_whole)
        # While editing, the card and the panel need the room.
        wanted = script.shows if script and self._player.is_editing else shows
        parts.explanation.setVisible("equations" in wanted)
        parts.layers.setVisible(is_whole or "layers" in offered)
        parts.inspectors.setVisible(parts.inspectors.toggle.isChecked() and not filling)
        parts.side.setVisible(not filling)
        parts.timeline.setVisible("timeline" in shows and not filling)
        parts.status.setVisible(("status" in shows or not presenting) and not filling)
        for part in (self._window.menuBar(), self._toolbar):
            if part.isHidden() != presenting:
                part.setVisible(not presenting)
        parts.pictures.fill_with(filling or alone)
        for pane, name in (parts.source_pane, "image"), (parts.space_pane, "plot"):
            pane.controls.setVisible(not presenting or is_whole or name in offered)
            pane.title.setVisible(alone is None)
        parts.space_pane.on_axes.setVisible(not presenting and not is_slide)
        parts.space_pane.caption.set_lines(2 if presenting and is_slide and not alone else 1)
        parts.source_pane.set_plain(is_slide)
        self.card.setVisible(presenting or step is not None)
        if not self.card.isHidden():
            for one, button in self.card.buttons.items():
                if one is not lessons.reveal:
                    button.setVisible(step is not None or one is self.present)
            self.card.show_step(() if is_whole else offered, alone is not None)
        # Elsewhere these keys scroll tables and move sliders.
        for one in (lessons.page_up, lessons.page_down):
            one.setEnabled(presenting or (step is not None and not self._player.is_editing))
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
