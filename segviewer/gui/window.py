"""The main window. It only lays out the panes, which talk to the workspace alone."""

import time
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QSplitter,
    QWidget,
)

from segviewer.core.errors import Error
from segviewer.gui.actions import figures
from segviewer.gui.actions.editing import EditActions
from segviewer.gui.actions.exports import ExportActions
from segviewer.gui.actions.files import FileActions
from segviewer.gui.actions.help import HelpActions
from segviewer.gui.actions.menus import add_menus, add_toolbar
from segviewer.gui.actions.tuning import TuningActions
from segviewer.gui.appearance import Appearance
from segviewer.gui.inspectors.tabs import Inspectors
from segviewer.gui.lessons.actions import LessonActions
from segviewer.gui.lessons.presenter import Presenter
from segviewer.gui.panel.settings import Panel
from segviewer.gui.panes.pictures import Pictures
from segviewer.gui.panes.source import SourcePane
from segviewer.gui.panes.space import SpacePane
from segviewer.gui.panes.timeline import Timeline
from segviewer.gui.panes.toolstrip import LayerBar, ToolStrip
from segviewer.gui.recovery import Recovery
from segviewer.gui.status import Status
from segviewer.gui.widgets.basic import column
from segviewer.gui.widgets.keyboard import FocusFirst, Splitter, move_focus
from segviewer.gui.widgets.theme import app_icon
from segviewer.io.files import FilePath, write_bytes
from segviewer.methods.steps import Result
from segviewer.workspace.tools import every_tool
from segviewer.workspace.workspace import Workspace

_POLL_MILLISECONDS = 2


class Window(QMainWindow):
    """segviewer's window. With `remembers`, its layout and theme last between launches."""

    def __init__(self, remembers: bool = True) -> None:
        super().__init__()
        self.workspace = workspace = Workspace()
        self._poller = QTimer(
            self, interval=_POLL_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer
        )
        self._poller.timeout.connect(self._poll)
        workspace.workers.wake = self._wake

        draft, viewer, toolbox = workspace.draft, workspace.viewer, workspace.toolbox
        storage, messages = workspace.storage, workspace.messages
        self.source_pane = SourcePane(draft, viewer, toolbox)
        self.space_pane = SpacePane(draft, viewer, toolbox)
        self.pictures = Pictures(viewer, self.source_pane, self.space_pane)
        self.layers = LayerBar(draft, viewer)
        self.tools = ToolStrip(toolbox, self.layers, self.space_pane.colors)
        self.timeline = Timeline(draft, viewer)
        self.inspectors = Inspectors(draft, viewer, toolbox, messages)
        self.panel = Panel(draft, viewer, storage)
        self.status = Status(draft, viewer, storage, messages)

        self.files = FileActions(draft, toolbox, storage, messages, self)
        self.edits = EditActions(draft, viewer, self)
        self.exports = ExportActions(
            draft,
            viewer,
            storage,
            messages,
            self,
            self.pictures,
            self.view_named,
            self.files.workspaces.file_for_code,
        )
        self.tuning = TuningActions(workspace, self)
        self.lessons = LessonActions(workspace, self, self.files.workspaces.may_discard)
        self.recovery = Recovery(self.lessons.player, self.files.workspaces, self, is_on=remembers)
        self.help = HelpActions(self, self.tools.others, self.lessons.first)
        self.presenter = Presenter(self)
        self.appearance = Appearance(self, self._lay_out(), remembers)
        add_menus(self)
        self.toolbar = add_toolbar(self)

        self.setWindowIcon(app_icon())
        self.setAcceptDrops(True)
        self.installEventFilter(FocusFirst(self))
        self.files.lesson_chosen.connect(self.lessons.open_path)
        workspace.draft.changed.connect(self._show_title)
        workspace.draft.run_changed.connect(self._preload)
        self.source_pane.canvas.setFocus()

    @property
    def result(self) -> Result | None:
        """The finished result, or None while a method works."""
        return None if self.workspace.storage.opener.busy else self.workspace.draft.run.result

    def wait(self) -> None:
        """Keep the window alive until all that it is working on is finished and drawn."""
        QApplication.processEvents()
        while self.workspace.workers.busy:
            time.sleep(0.001)
            self.workspace.poll()
            QApplication.processEvents()

    def show_unseen(self) -> None:
        """Lay out and draw everything without putting it on a screen."""
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.show()
        self.wait()

    def save_figure(
        self, path: FilePath, view: str = "window", size: tuple[int, int] | None = None
    ) -> None:
        """Save the "window", "image", "space" or "chart" as PNG or SVG of (width, height)."""
        self.wait()
        widget = self.view_named(view)
        size = size or ((self.width(), self.height()) if widget is self else None)
        write_bytes(
            figures.figure_bytes(widget, Path(path).suffix.lower(), size),
            path,
            self.workspace.draft.inputs.files,
        )

    def save_animation(self, path: FilePath) -> None:
        """Save the run's steps as an animated GIF, WebP or PNG."""
        figures.check_animation_name(Path(path))
        self.wait()
        run, sight = self.workspace.draft.run, self.workspace.viewer.sight
        if run.result is None or sight is None:
            raise Error(run.error or "there is no result to animate")
        frames = list(
            figures.film_frames(run, sight, [pane.canvas for pane in self.pictures.distinct])
        )
        write_bytes(
            figures.film_bytes(frames, Path(path).suffix.lower()),
            path,
            self.workspace.draft.inputs.files,
        )

    def view_named(self, name: str) -> QWidget:
        views: dict[str, QWidget] = {
            "window": self,
            "image": self.source_pane.canvas,
            "space": self.space_pane.canvas,
            "chart": self.inspectors.currentWidget(),
        }
        if name not in views:
            raise Error(f"the views are {', '.join(views)}, not {name!r}")
        return views[name]

    def _lay_out(self) -> dict[QSplitter, list[int]]:
        """Return each splitter with the usual sizes of its parts."""
        above = QWidget()
        stack = column(self.tools, self.status.error, self.pictures, self.timeline)
        stack.setSpacing(0)
        stack.setStretch(2, 1)
        above.setLayout(stack)
        rows = Splitter("rows", Qt.Orientation.Vertical, above, self.inspectors)
        columns = Splitter("columns", Qt.Orientation.Horizontal, rows, self.presenter.side)
        for splitter in (rows, columns):
            splitter.setStretchFactor(0, 1)
        rows.setCollapsible(1, True)
        self.setCentralWidget(columns)
        self.status.addPermanentWidget(self.tuning.scores)
        self.setStatusBar(self.status)
        return {self.pictures: [1000, 1000], rows: [520, 165], columns: [10_000, 1]}

    def _show_title(self) -> None:
        self.setWindowTitle(
            f"{self.workspace.storage.stem.replace('[*]', '[*][*]')}[*] – segviewer"
        )
        self.setWindowModified(self.workspace.storage.has_unsaved_work)

    def _preload(self) -> None:
        if self.workspace.draft.run.final is not None:
            self.workspace.draft.run_changed.disconnect(self._preload)
            self.workspace.workers.add("queue").call(every_tool, lambda _: None)

    def _wake(self) -> None:
        self.status.watch()
        if not self._poller.isActive():
            self._poller.start()

    def _poll(self) -> None:
        self.workspace.poll()
        if not self.workspace.workers.busy:
            self._poller.stop()

    def focusNextPrevChild(self, is_forward: bool) -> bool:
        move_focus(self, is_forward)
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        data = event.mimeData()
        event.setAccepted(data.hasImage() or any(url.isLocalFile() for url in data.urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.files.open_mime(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (
            self.workspace.storage.finish_writing()
            and self.lessons.may_leave_lesson()
            and self.lessons.may_leave_step()
        ):
            event.ignore()
            return
        self.presenter.stop_presenting()
        self.recovery.discard()
        self.tuning.close_dialogs()
        self.workspace.workers.cancel()
        self._poller.stop()
        self.appearance.remember()
