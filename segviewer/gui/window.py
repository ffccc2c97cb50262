"""The main window. It only lays out the panes, which talk to the workspace alone."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeySequence,
)
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QMenu,
    QSplitter,
    QWidget,
)

from segviewer.core.errors import Error
from segviewer.gui import dialogs, figures
from segviewer.gui.exports import ExportActions
from segviewer.gui.files import FileActions
from segviewer.gui.inspectors.tabs import Inspectors
from segviewer.gui.lessons.actions import LessonActions
from segviewer.gui.lessons.presenter import Presenter
from segviewer.gui.panel import Panel
from segviewer.gui.panes import SourcePane, SpacePane
from segviewer.gui.status import Status
from segviewer.gui.theme import THEMES, app_icon, theme_named
from segviewer.gui.timeline import Timeline
from segviewer.gui.toolbar import Commands, menu_button
from segviewer.gui.toolstrip import LayerBar, ToolStrip
from segviewer.gui.tuning.actions import TuningActions
from segviewer.gui.widgets import action, action_button, column
from segviewer.io.files import FilePath, write_bytes
from segviewer.methods.steps import Result
from segviewer.settings.methods import METHODS
from segviewer.workspace.explain.registry import load_explainers
from segviewer.workspace.workspace import Workspace

_POLL_MILLISECONDS = 2
_USUAL_SIZE = QSize(1366, 768)


class Window(QMainWindow):
    """segviewer's window. With `remembers`, its layout and theme last between launches."""

    def __init__(self, remembers: bool = True) -> None:
        super().__init__()
        self.workspace = workspace = Workspace()
        self._remembers = remembers
        self._poller = QTimer(
            self, interval=_POLL_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer
        )
        self._poller.timeout.connect(self._poll)
        workspace.workers.wake = self._wake

        self.source_pane, self.space_pane = SourcePane(workspace), SpacePane(workspace)
        self.layers = LayerBar(workspace)
        self.tools = ToolStrip(workspace, self.layers, self.space_pane.colors)
        self.timeline, self.inspectors = Timeline(workspace), Inspectors(workspace)
        self.panel, self.status = Panel(workspace), Status(workspace)
        self.files = FileActions(workspace, self)
        self.exports = ExportActions(workspace, self, self._view_named, self.files.save_workspace)
        self.tuning = TuningActions(workspace, self)
        self.status.addPermanentWidget(self.tuning.scores)
        self.lessons = LessonActions(workspace, self, self.files.may_discard)
        self.files.lesson_chosen.connect(self.lessons.open_path)
        self.presenter = Presenter(self)
        self._lay_out()
        self._add_menus()
        self._add_toolbar()
        self.setWindowIcon(app_icon())
        self.setAcceptDrops(True)
        self.resize(_USUAL_SIZE)
        is_cramped = self.screen().availableSize().height() < _USUAL_SIZE.height() + 60
        if remembers and is_cramped and QApplication.platformName() != "offscreen":
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self._restore()
        workspace.document_changed.connect(self._refresh)
        workspace.run_changed.connect(self._preload)
        self.source_pane.canvas.setFocus()

    @property
    def result(self) -> Result | None:
        """The finished result, or None while a method works."""
        return None if self.workspace.opener.busy else self.workspace.run.result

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
        widget = self._view_named(view)
        size = size or ((self.width(), self.height()) if widget is self else None)
        write_bytes(
            figures.figure_bytes(widget, Path(path).suffix.lower(), size),
            path,
            self.workspace.inputs.files,
        )

    def save_animation(self, path: FilePath) -> None:
        """Save the run's steps as an animated GIF, WebP or PNG."""
        figures.check_animation_name(Path(path))
        self.wait()
        run, sight = self.workspace.run, self.workspace.sight
        if run.result is None or sight is None:
            raise Error(run.error or "there is no result to animate")
        frames = list(
            figures.film_frames(run, sight, [self.source_pane.canvas, self.space_pane.canvas])
        )
        write_bytes(
            figures.film_bytes(frames, Path(path).suffix.lower()), path, self.workspace.inputs.files
        )

    def set_theme(self, name: str) -> None:
        theme = theme_named(name)
        self._theme_name = name
        if name in THEMES or QApplication.applicationName() == "segviewer":
            QApplication.setPalette(theme.palette())  # Another program keeps its own colours.
        self.setStyleSheet(theme.style_sheet())
        self.themes[name].setChecked(True)

    def _view_named(self, name: str) -> QWidget:
        views: dict[str, QWidget] = {
            "window": self,
            "image": self.source_pane.canvas,
            "space": self.space_pane.canvas,
            "chart": self.inspectors.currentWidget(),
        }
        if name not in views:
            raise Error(f"the views are {', '.join(views)}, not {name!r}")
        return views[name]

    def _lay_out(self) -> None:
        self.pictures = _splitter(Qt.Orientation.Horizontal, self.source_pane, self.space_pane)
        self.pictures.setSizes([1000, 1000])
        above = QWidget()
        stack = column(self.tools, self.status.error, self.pictures, self.timeline)
        stack.setSpacing(0)
        stack.setStretch(2, 1)
        above.setLayout(stack)
        self._rows = _splitter(Qt.Orientation.Vertical, above, self.inspectors)
        self._rows.setSizes([520, 165])
        self._columns = _splitter(Qt.Orientation.Horizontal, self._rows, self.presenter.side)
        for splitter in (self._rows, self._columns):
            splitter.setStretchFactor(0, 1)
            splitter.setCollapsible(0, False)
        self.setCentralWidget(self._columns)
        self.setStatusBar(self.status)

    def _add_menus(self) -> None:
        workspace, files, keys = self.workspace, self.files, QKeySequence.StandardKey
        self.undo = action(self, "&Undo", workspace.undo, keys.Undo, "undo")
        self.redo = action(self, "&Redo", workspace.redo, keys.Redo, "redo")
        self.methods = {
            name: action(
                self,
                model.title,
                partial(workspace.choose_method, name),
                f"Ctrl+{number}",
                tip=model.__doc__ or "",
            )
            for number, (name, model) in enumerate(METHODS.items(), start=1)
        }
        self.themes = {
            name: action(self, f"{name.capitalize()} theme", partial(self.set_theme, name))
            for name in ("system", "light", "dark")
        }
        for exclusive in (self.methods, self.themes):
            group = QActionGroup(self)
            for one in exclusive.values():
                one.setCheckable(True)
                group.addAction(one)
        quit_action = action(self, "&Quit", self.close, "Ctrl+Q")
        quit_action.setMenuRole(QAction.MenuRole.QuitRole)
        edits = [
            action(self, "Clear the &selection", workspace.clear_selection, "Ctrl+Shift+A"),
            action(self, "Clear the stro&kes", partial(workspace.edit_inputs, strokes=())),
            action(self, "Clear the re&gion", partial(workspace.edit_inputs, region=())),
            action(self, "Clear the &dots", partial(workspace.edit_inputs, dots=())),
        ]
        zooms = [
            action(self, "Zoom &in", partial(self._zoom, 1.5), keys.ZoomIn),
            action(self, "Zoom &out", partial(self._zoom, 1 / 1.5), keys.ZoomOut),
            action(
                self,
                "&Fit both views",
                partial(workspace.set_view, image_area=None, plot_area=None),
                "Ctrl+0",
            ),
        ]
        contents: dict[str, list[QAction | QMenu | None]] = {
            "&File": [
                *(files.open, files.recent, files.samples, files.next, files.previous, None),
                *(files.add_next_frame, files.add_extra, None),
                *(
                    files.save,
                    files.save_as,
                    files.save_settings,
                    self.exports.menu,
                    None,
                    quit_action,
                ),
            ],
            "&Edit": [self.undo, self.redo, None, files.paste, None, *edits],
            "&Method": [
                *self.methods.values(),
                None,
                files.presets,
                None,
                *self.timeline.actions(),
            ],
            "&View": [*zooms, None, *self.presenter.actions, None, *self.themes.values()],
        }
        self.menus = {title: self.menuBar().addMenu(title) for title in contents}
        for title, entries in contents.items():
            for entry in entries:
                menu = self.menus[title]
                if entry is None:
                    menu.addSeparator()
                else:
                    menu.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)

        self.menuBar().insertMenu(self.menus["&View"].menuAction(), self.tuning.menu)
        self.menuBar().insertMenu(self.menus["&View"].menuAction(), self.lessons.menu)

    def _add_toolbar(self) -> None:
        files = self.files
        self.method_buttons = {name: action_button(one) for name, one in self.methods.items()}
        opening = [
            action_button(files.open, with_text=True),
            menu_button(files.samples, "image-multiple-outline", "Open a built-in image or dots."),
            menu_button(self.lessons.menu, "school-outline", "Follow a lesson, or write one."),
            menu_button(files.presets, "tune-variant", "Use settings made for a purpose."),
        ]
        export = menu_button(self.exports.menu, "export-variant", "Save results, figures and code.")
        others = [action_button(self.undo), action_button(self.redo), *self.tuning.buttons, export]
        self.toolbar = self.addToolBar("Main")
        self.toolbar.setMovable(False)
        self.toolbar.toggleViewAction().setVisible(False)
        self.toolbar.addWidget(Commands(opening, self.method_buttons.values(), others))

    def _zoom(self, factor: float) -> None:
        pane = (
            self.space_pane
            if self.space_pane.underMouse() or self.space_pane.canvas.hasFocus()
            else self.source_pane
        )
        pane.canvas.zoom(factor)

    def _splitters(self) -> dict[str, QSplitter]:
        return {"pictures": self.pictures, "rows": self._rows, "columns": self._columns}

    def _restore(self) -> None:
        stored = dialogs.preferences()
        theme = stored.value("theme") if self._remembers else None
        self.set_theme(str(theme) if theme in self.themes else "system")
        for name, splitter in self._splitters().items() if self._remembers else ():
            if isinstance(state := stored.value(name), QByteArray):
                splitter.restoreState(state)
        if self._remembers and isinstance(geometry := stored.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

    def _refresh(self) -> None:
        workspace = self.workspace
        self.methods[workspace.settings.method.name].setChecked(True)
        self.undo.setEnabled(bool(workspace.history.past))
        self.redo.setEnabled(bool(workspace.history.future))
        self.setWindowTitle(f"{workspace.stem.replace('[*]', '[*][*]')}[*] – segviewer")
        self.setWindowModified(workspace.has_unsaved_work)

    def _preload(self) -> None:
        if self.workspace.run.final is not None:
            self.workspace.run_changed.disconnect(self._preload)
            self.workspace.workers.add("queue").call(load_explainers, lambda _: None)

    def _wake(self) -> None:
        self.status.watch()
        if not self._poller.isActive():
            self._poller.start()

    def _poll(self) -> None:
        self.workspace.poll()
        if not self.workspace.workers.busy:
            self._poller.stop()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        data = event.mimeData()
        event.setAccepted(data.hasImage() or any(url.isLocalFile() for url in data.urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.files.open_mime(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self.lessons.may_leave_lesson() and self.lessons.may_leave_step()):
            event.ignore()
            return
        self.presenter.stop_presenting()
        while self.workspace.writer.busy:  # A file that the user asked for is finished first.
            time.sleep(0.01)
            self.workspace.writer.poll()
        self.tuning.close_dialogs()
        self.workspace.workers.cancel()
        self._poller.stop()
        if self._remembers:
            stored = dialogs.preferences()
            stored.setValue("geometry", self.saveGeometry())
            stored.setValue("theme", self._theme_name)
            for name, splitter in self._splitters().items():
                stored.setValue(name, splitter.saveState())
            stored.sync()


def _splitter(orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
    splitter = QSplitter(orientation)
    for part in parts:
        splitter.addWidget(part)
    return splitter
