"""The Lessons menu: starting, moving through, leaving and saving lessons."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMessageBox

from segviewer.core.errors import Error
from segviewer.gui.actions.publishing import PublishActions, file_stem
from segviewer.gui.lessons.editor import Editor
from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import action, menu
from segviewer.io.lessons import LESSON_SUFFIX, Lesson, built_in_lessons, read_lesson, write_lesson
from segviewer.workspace.lessons import Player
from segviewer.workspace.running.player import Player as Playback
from segviewer.workspace.workspace import Workspace

_Button = QMessageBox.StandardButton


class LessonActions(QObject):
    """The commands of the Lessons menu, which begins with `built_in`.

    `may_discard` asks about the workspace's unsaved strokes, dots, region and pins.
    """

    def __init__(
        self,
        workspace: Workspace,
        window: QMainWindow,
        may_discard: Callable[[], bool],
        built_in: QAction,
        playback: Playback,
    ) -> None:
        super().__init__(window)
        self._workspace, self._window, self._may_discard = workspace, window, may_discard
        self.player = Player(workspace)
        self.editor: Editor | None = None
        self._playback, self._plays_when_settled = playback, False
        new = partial(action, window)
        self.previous = new("&Previous step", partial(self.move, -1), "Ctrl+PgUp", "chevron-left")
        self.next = new("&Next step", partial(self.move, 1), "Ctrl+PgDown", "chevron-right")
        self.reset = new(
            "&Reset the step", partial(self.move, 0), "Ctrl+R", "restore", "Put this step back"
        )
        self.reveal = new("Show the &answer", self.player.changed.emit, "F9", "eye-outline")
        self.everything = new("All &controls", self.player.changed.emit, "F8", "tune")
        self.leave = new("&Leave the lesson", self._leave, "Ctrl+Shift+L", "close")
        self.page_up = new("Bac&k", self._go_back, "PgUp")
        self.page_down = new("Pla&y, then go on", self._go_on, "PgDown")
        self.open = new("&Open a lesson…", self._ask_and_open)
        self.first = new(
            "Start with the first &lesson", lambda: self.open_path(built_in_lessons()[0])
        )
        self.write = new("&Write a lesson…", self._write)
        self.edit = new("&Edit this lesson…", self._edit)
        for one in (self.reveal, self.everything):
            one.setCheckable(True)

        self.menu = menu("&Lessons", window, built_in, None)
        self._while_playing = [self.previous, self.next, self.reset, self.reveal]
        self._while_playing += [self.everything, self.leave]
        self.menu.addActions([*self._while_playing, self.page_up, self.page_down])
        self.menu.addSeparator()
        self.menu.addActions([self.open, self.write, self.edit])
        self.publishing = PublishActions(self.player, window)
        self.menu.addMenu(self.publishing.menu)
        self.player.changed.connect(self._refresh)
        self.player.settled.connect(self._play_if_wanted)
        self._refresh()

    def open_path(self, path: Path) -> None:
        self._workspace.storage.opener.call(partial(read_lesson, path), self._begin)

    def go_to(self, index: int) -> None:
        if 0 <= index < len(self.player.steps) and self.may_leave_step():
            self.reveal.setChecked(False)
            self._plays_when_settled = False
            self.player.go_to(index)

    def move(self, by: int) -> None:
        self.go_to(self.player.index + by)

    def may_leave_step(self) -> bool:
        return self.player.holds_the_work or self._may_discard()

    def may_leave_lesson(self) -> bool:
        if not self.player.has_unsaved_steps:
            return True
        text = "The lesson has changes that have not been saved. Save them?"
        answer = questions.ask(self._window, text, _Button.Save | _Button.Discard | _Button.Cancel)
        return self.save() if answer == _Button.Save else answer == _Button.Discard

    def save(self) -> bool:
        lesson = self.player.lesson
        assert lesson is not None
        if not (
            path := questions.ask_save(
                self._window, "Save lesson", file_stem(lesson), [LESSON_SUFFIX]
            )
        ):
            return False
        try:
            write_lesson(lesson, path)
        except Error as error:
            self._workspace.messages.complain(str(error))
            return False
        self.player.saved = lesson
        self.player.changed.emit()
        self._workspace.messages.say(f"Saved {path.name}.")
        return True

    def _begin(self, lesson: Lesson) -> None:
        if self.may_leave_lesson() and self.may_leave_step():
            self.reveal.setChecked(False)
            self.everything.setChecked(False)
            self._plays_when_settled = False
            self.player.start(lesson)

    def _leave(self) -> None:
        if self.may_leave_lesson():
            self.player.start(None)

    def _go_on(self) -> None:
        """As on a slide: play what is left to play, finish what is playing, and then move on."""
        step, run = self.player.step, self._workspace.draft.run
        if step is None:
            self._playback.glide()
        elif self.player.is_arriving:
            script = step.script
            waits = "timeline" in script.shows and script.timeline is not None and not script.plays
            if waits and not self._plays_when_settled:
                self._plays_when_settled = True
            else:
                self.move(1)
        elif self._playback.is_playing:
            self._workspace.viewer.seek(len(run.steps))
        elif "timeline" in step.script.shows and run.position is not None:
            self._playback.play()
        else:
            self.move(1)

    def _go_back(self) -> None:
        if self.player.step is None:
            self._workspace.viewer.seek(self._workspace.draft.run.index - 1)
        else:
            self.go_to(max(self.player.index - 1, 0))

    def _play_if_wanted(self) -> None:
        step = self.player.step
        is_seen = not self._window.testAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        plays = step is not None and step.script.plays and is_seen and not self.player.is_editing
        if plays or self._plays_when_settled:
            self._playback.play()

    def _ask_and_open(self) -> None:
        if path := questions.ask_open(self._window, "Open a lesson", {"Lessons": [LESSON_SUFFIX]}):
            self.open_path(path)

    def _write(self) -> None:
        if self.may_leave_lesson():
            self.player.start(Lesson("My lesson", ()))
            self._edit()

    def _edit(self) -> None:
        if self.editor is None:
            self.editor = Editor(self.player, self._window, self.go_to, self.save)
            self._window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self.editor)
        self.player.set_editing(True)

    def _refresh(self) -> None:
        player = self.player
        for one in (*self._while_playing, self.edit):
            one.setEnabled(player.step is not None)
        self.previous.setEnabled(player.index > 0)
        self.next.setEnabled(player.index + 1 < len(player.steps))
        self.reveal.setEnabled(bool(player.step and player.step.script.answer))
