"""The main window. It makes the panes and commands, and gives each its parts of the workspace."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QToolBar,
    QWidget,
)

from segviewer.core.errors import Error
from segviewer.gui.actions import figures, menus
from segviewer.gui.actions.animations import FilmOptions, shoot
from segviewer.gui.actions.editing import EditActions
from segviewer.gui.actions.exports import ExportActions
from segviewer.gui.actions.files import FileActions
from segviewer.gui.actions.help import HelpActions
from segviewer.gui.actions.own_method import OwnMethodActions
from segviewer.gui.actions.toolbar import MethodSwitch, toolbar
from segviewer.gui.actions.tuning import TuningActions
from segviewer.gui.appearance import Appearance
from segviewer.gui.dialogs.download import DownloadQuestion
from segviewer.gui.gallery import GalleryActions
from segviewer.gui.hints import Hints
from segviewer.gui.inspectors.tabs import Inspectors
from segviewer.gui.layout import Layout
from segviewer.gui.lessons.actions import LessonActions
from segviewer.gui.lessons.presenter import Presenter
from segviewer.gui.panel.classes import ClassList
from segviewer.gui.panel.settings import Panel
from segviewer.gui.panes.explanation import ExplanationArea
from segviewer.gui.panes.pictures import Pictures
from segviewer.gui.panes.source import SourcePane
from segviewer.gui.panes.space import SpacePane
from segviewer.gui.panes.timeline import Timeline
from segviewer.gui.panes.toolstrip import LayerBar, ToolStrip
from segviewer.gui.recovery import Recovery
from segviewer.gui.status import Status
from segviewer.gui.widgets.basic import action_button, menu_button
from segviewer.gui.widgets.keyboard import FocusFirst, move_focus
from segviewer.gui.widgets.theme import app_icon
from segviewer.io.files import FilePath, write_bytes
from segviewer.methods.steps import Result
from segviewer.workspace.gallery import lesson_path
from segviewer.workspace.samples import WELCOME
from segviewer.workspace.tools import every_tool
from segviewer.workspace.warm_up import start_warming_up
from segviewer.workspace.workspace import Workspace

_POLL_MILLISECONDS = 1


class Window(QMainWindow):
    """segviewer's window. With `remembers`, its layout and theme last between launches."""

    closed = Signal()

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
        self.layers = LayerBar(draft, viewer, self.space_pane.colors)
        self.tools = ToolStrip(toolbox, workspace.workers)
        self.timeline = Timeline(draft, viewer)
        self.inspectors = Inspectors(draft, viewer, toolbox, messages, self)
        self.files = FileActions(draft, toolbox, storage, messages, self)
        self.classes = ClassList(draft, workspace.teacher, self.files.open_image)
        self.panel = Panel(draft, viewer, storage, self.classes)
        self.explanation = ExplanationArea(viewer)
        self.status = Status(draft, viewer, toolbox, storage, messages)
        self.hints = Hints(
            self,
            self.source_pane.canvas,
            self.space_pane.canvas,
            self.timeline.buttons[self.timeline.play],
        )

        self.own = OwnMethodActions(draft, workspace.workers, messages, self)
        self.edits = EditActions(
            draft, viewer, workspace.teacher, self, [self.own.run, self.own.start]
        )
        self.exports = ExportActions(
            draft,
            viewer,
            storage,
            messages,
            self,
            self.view_named,
            self.files.workspaces.file_for_code,
        )
        self.tuning = TuningActions(workspace, self, self.files.open_path)
        self.gallery = GalleryActions(
            self,
            {
                "images": self.files.open_sample,
                "dots": self.files.open_sample,
                "presets": self.files.use_preset,
                "lessons": lambda name: self.lessons.open_path(lesson_path(name)),
            },
        )
        self.lessons: LessonActions = LessonActions(
            workspace,
            self,
            self.files.workspaces.may_discard,
            self.gallery.lessons,
            self.timeline.player,
        )
        self.recovery = Recovery(self.lessons.player, self.files.workspaces, self, is_on=remembers)
        self.help = HelpActions(self, self.tools.others, self.hints.show, self.lessons.first)
        self.toolbar = self._add_toolbar()
        parts = Layout(
            self.source_pane,
            self.space_pane,
            self.pictures,
            self.timeline,
            self.inspectors,
            self.panel,
            self.layers,
            self.explanation,
            self.tools,
            self.status,
        )
        self.download = DownloadQuestion(draft, workspace.workers, self)
        self.presenter = Presenter(self, parts, self.toolbar, self.lessons, self.tuning, self.own)
        central, splitters = parts.arrange(self.presenter.card)
        self.setCentralWidget(central)
        self.status.addPermanentWidget(self.tuning.scores)
        self.setStatusBar(self.status)
        self.appearance = Appearance(self, splitters, remembers)
        self.appearance.reset.triggered.connect(parts.drawer.reset)
        self._add_menus()

        self.setWindowIcon(app_icon())
        self.setAcceptDrops(True)
        self.installEventFilter(FocusFirst(self))
        self.files.lesson_chosen.connect(self.lessons.open_path)
        draft.changed.connect(workspace.workers.unhurried(self._show_title))
        workspace.draft.run_changed.connect(self._preload)
        draft.restarted.connect(self.hints.dismiss)
        self.source_pane.canvas.setFocus()

    @property
    def result(self) -> Result | None:
        """The finished result, or None while a method works."""
        return None if self.workspace.storage.opener.busy else self.workspace.draft.run.result

    def welcome(self) -> None:
        """Open on a photograph, and play mean shift on it."""
        self.workspace.storage.open(WELCOME.document)
        self.workspace.draft.run_changed.connect(self._play_welcome)

    def wait(self) -> None:
        """Keep the window alive until all that it is working on is finished and drawn."""
        QApplication.processEvents()
        while self.workspace.workers.busy:
            time.sleep(0.001)
            self._poll()
            QApplication.processEvents()

    def show_unseen(self) -> None:
        """Lay out and draw everything without putting it on a screen."""
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.show()
        self.wait()

    def save_figure(
        self, path: FilePath, view: str = "window", size: tuple[int, int] | None = None
    ) -> None:
        """Save a view as PNG or SVG of (width, height).

        It is the "window", "image", "space", "chart", or "both" pictures with a legend.
        """
        self.wait()
        widget = self.view_named(view)
        size = size or ((self.width(), self.height()) if widget is self else None)
        write_bytes(
            figures.figure_bytes(widget, Path(path).suffix.lower(), size),
            path,
            self.workspace.draft.inputs.files,
        )

    def save_animation(
        self, path: FilePath, view: str = "both", width: int | None = None, speed: float = 1
    ) -> None:
        """Save the run as Play shows it, in the "image", "space" or "both" views.

        The file is a GIF, WebP, PNG, MP4 or WebM, `width` pixels wide.
        """
        options = FilmOptions(view, width, speed)
        self.wait()
        run, sight = self.workspace.draft.run, self.workspace.viewer.sight
        if run.result is None or sight is None:
            raise Error(run.error or "there is no result to animate")
        canvases = figures.canvases_of(self.view_named(view))
        film, frames = shoot(run, sight, canvases, options, Path(path))
        for _ in frames:
            pass
        write_bytes(film.finish(), path, self.workspace.draft.inputs.files)

    def view_named(self, name: str) -> QWidget:
        if name == "chart":  # A tab is made and filled only while it is seen.
            self.inspectors.toggle.setChecked(True)
            self.wait()
        views: dict[str, QWidget] = {
            "window": self,
            "both": self.pictures,
            "image": self.source_pane.canvas,
            "space": self.space_pane.canvas,
            "chart": self.inspectors.currentWidget(),
        }
        if name not in views:
            raise Error(f"the views are {', '.join(views)}, not {name!r}")
        return views[name]

    def _add_toolbar(self) -> QToolBar:
        methods = MethodSwitch(self.edits.main_methods, self.edits.other_methods)
        self.workspace.draft.changed.connect(self.workspace.workers.unhurried(methods.refresh))
        results = (
            action_button(self.inspectors.toggle, with_text=True),
            menu_button(self.tuning.comparing, "compare", "Set results side by side."),
            menu_button(self.exports.menu, "export-variant", "Save results, figures and code."),
        )
        made = toolbar((self.files.open, self.gallery.open), methods, self.tools, results)
        self.addToolBar(made)
        return made

    def _add_menus(self) -> None:
        showing = self.source_pane.show_original, self.inspectors.toggle, *self.presenter.actions
        for one in (
            menus.file_menu(self, self.files, self.gallery.open, self.exports.menu),
            menus.edit_menu(self, self.edits, self.files.paste),
            menus.view_menu(self, self.pictures, showing, self.appearance),
            menus.method_menu(self, self.edits, self.gallery.presets, self.timeline.actions()),
            self.tools.menu,
            self.tuning.menu,
            self.lessons.menu,
            self.help.menu,
        ):
            self.menuBar().addMenu(one)

    def _play_welcome(self) -> None:
        """Play once, when the first run ends, unless the user has moved on by then."""
        draft = self.workspace.draft
        if draft.run.is_working:
            return
        draft.run_changed.disconnect(self._play_welcome)
        if draft.run.result is not None and draft.settings == WELCOME.document().settings:
            self.timeline.play.trigger()
            self.hints.show_if_unseen()

    def _show_title(self) -> None:
        self.setWindowTitle(
            f"{self.workspace.storage.stem.replace('[*]', '[*][*]')}[*] – segviewer"
        )
        self.setWindowModified(self.workspace.storage.has_unsaved_work)

    def _preload(self) -> None:
        if self.workspace.draft.run.final is not None:
            self.workspace.draft.run_changed.disconnect(self._preload)
            loader = self.workspace.workers.add("queue", patience=1)
            loader.call(every_tool, lambda _: None)
            if not self.testAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen):
                loader.call(partial(start_warming_up, outlives_us=False), lambda _: None)

    def _wake(self) -> None:
        self.status.watch()
        if not self._poller.isActive():
            self._poller.start()

    def _poll(self) -> None:
        self.workspace.poll()
        if not self.workspace.workers.busy:
            self._poller.stop()
            self.status.rest()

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
        self.own.stop()
        self.workspace.close()
        self._poller.stop()
        self.appearance.remember()
        self.closed.emit()
