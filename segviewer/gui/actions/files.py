"""Opening and saving: images, workspaces, settings, samples and the clipboard."""

import base64
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData, QObject, Signal
from PySide6.QtGui import QColorSpace, QGuiApplication, QImage, QKeySequence
from PySide6.QtWidgets import QWidget

from segviewer.core.errors import Error
from segviewer.document.document import Document
from segviewer.document.dots import Dots
from segviewer.document.inputs import Inputs, Picture
from segviewer.document.teaching import Teaching
from segviewer.gui.actions.recent import RecentMenu
from segviewer.gui.actions.workspace_files import PICTURE_KINDS, WorkspaceFiles
from segviewer.gui.dialogs.image_properties import ImageProperties
from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import action
from segviewer.io.files import natural_order
from segviewer.io.images import IMAGE_SUFFIXES, VIDEO_SUFFIXES, images_in
from segviewer.io.inputs import load_picture
from segviewer.io.lessons import LESSON_SUFFIX
from segviewer.io.opening import open_inputs
from segviewer.io.points import POINT_SUFFIXES, parse_points
from segviewer.io.settings_files import read_settings, write_settings
from segviewer.io.workspaces import SUFFIX
from segviewer.settings.presets import preset
from segviewer.settings.whole import Settings
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.samples import SAMPLES
from segviewer.workspace.storage import Storage
from segviewer.workspace.toolbox import Toolbox

_OWN = SUFFIX, LESSON_SUFFIX, ".json"
_EVERYTHING = {
    "All that segviewer opens": (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES, *POINT_SUFFIXES, *_OWN)
}


class FileActions(QObject):
    lesson_chosen = Signal(Path)

    def __init__(
        self, draft: Draft, toolbox: Toolbox, storage: Storage, messages: Messages, window: QWidget
    ) -> None:
        super().__init__(window)
        self._draft, self._toolbox, self._storage, self._messages = (
            draft,
            toolbox,
            storage,
            messages,
        )
        self._window = window
        self.recent = RecentMenu(window, self.open_path)
        self.workspaces = WorkspaceFiles(draft, storage, messages, window, self.recent.remember)
        keys = QKeySequence.StandardKey
        self.open = action(
            window,
            "&Open…",
            self._ask_and_open,
            keys.Open,
            "folder-open-outline",
            "Open an image, points, settings, a workspace or a lesson",
        )
        self.paste = action(window, "&Paste image or points", self._paste, keys.Paste)
        self.next = action(
            window, "&Next in folder", partial(self._step_in_folder, 1), "Ctrl+Right"
        )
        self.previous = action(
            window, "Pre&vious in folder", partial(self._step_in_folder, -1), "Ctrl+Left"
        )
        self.add_next_frame = action(
            window, "Add next &frame, for motion…", partial(self._attach, "next_frame", "motion")
        )
        self.add_extra = action(
            window, "Add own f&eatures…", partial(self._attach, "extra", "extra")
        )
        self.properties = action(window, "&Image properties…", self._ask_for_properties, "Ctrl+I")
        self.save = action(window, "&Save workspace", self.workspaces.save, keys.Save)
        self.save_as = action(
            window,
            "Save workspace &as…",
            partial(self.workspaces.save, True),
            (keys.SaveAs, "Ctrl+Shift+S"),
        )
        self.save_settings = action(window, "Save se&ttings…", self._save_settings)
        self._listed = 0
        self._stepped: tuple[Picture, Path] | None = None
        draft.changed.connect(draft.runner.workers.unhurried(self._refresh))

    def open_path(
        self, path: Path, adjust: Callable[[Settings], Settings] = lambda same: same
    ) -> None:
        """Open an image, a table, a workspace, a lesson or settings.

        `adjust` changes the settings of a workspace as it opens.
        """
        if path.suffix.lower() == ".json":
            self._use_settings(partial(read_settings, path))
        elif path.suffix.lower() == LESSON_SUFFIX:
            self.lesson_chosen.emit(path)
        elif not self.workspaces.may_discard(keeps_settings=path.suffix.lower() != SUFFIX):
            return
        elif path.suffix.lower() == SUFFIX:
            self.workspaces.open(path, adjust)
        else:
            files = self._draft.files
            self._storage.open(
                lambda: Document(open_inputs(path, files, may_guess=True)), keep_settings=True
            )

    def open_image(self, inputs: Inputs) -> None:
        if self.workspaces.may_discard(keeps_settings=True):
            self._storage.open(lambda: Document(inputs), keep_settings=True)

    def open_sample(self, name: str) -> None:
        if self.workspaces.may_discard():
            self._storage.open(SAMPLES[name].document)
            self._toolbox.choose("add" if name == "blank" else "select")

    def use_preset(self, name: str) -> None:
        self._use_settings(partial(preset, name))

    def open_mime(self, data: QMimeData) -> None:
        is_table = data.hasText() and "\t" in data.text()  # Cells come as a picture too.
        if local := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]:
            self.open_path(Path(local[0]))
        elif data.hasImage() and not is_table:
            if self.workspaces.may_discard(keeps_settings=True):
                self._storage.open(partial(_pasted, QImage(data.imageData())), keep_settings=True)
        else:
            try:
                dots = Dots(parse_points(data.text()))
            except Error as error:
                self._messages.complain(f"That is no image, file or table of points: {error}.")
                return
            if self._draft.inputs.image is None:
                self._draft.replace_dots(dots)
            elif self.workspaces.may_discard(keeps_settings=True):
                self._storage.open(
                    lambda: Document(Inputs(dots=dots)), keep_settings=True, is_saved=False
                )

    def _refresh(self) -> None:
        picture = self._draft.inputs.image
        is_file = picture is not None and picture.origin == "file"
        for one in (self.next, self.previous):
            one.setEnabled(is_file)
        for one in (self.add_next_frame, self.add_extra, self.properties):
            one.setEnabled(picture is not None)
        if self._listed != self._draft.openings:
            self._listed = self._draft.openings
            if path := self._storage.path or (picture.file if picture and is_file else None):
                self.recent.remember(path)

    def _ask_for_properties(self) -> None:
        inputs, files = self._draft.inputs, self._draft.files
        assert inputs.image is not None
        with self._messages.complaining():
            dialog = ImageProperties(inputs, load_picture(inputs.image, files), self._window)
            dialog.accepted.connect(lambda: self._storage.set_properties(dialog.chosen))
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    def _ask_and_open(self) -> None:
        if path := questions.ask_open(self._window, "Open", _EVERYTHING):
            self.open_path(path)

    def _paste(self) -> None:
        self.open_mime(QGuiApplication.clipboard().mimeData() or QMimeData())

    def _step_in_folder(self, by: int) -> None:
        picture = self._draft.inputs.image
        assert picture is not None
        # Count on from a file that would not open, so that it cannot block the way.
        here = self._stepped[1] if self._stepped and self._stepped[0] == picture else picture.file
        try:
            paths = sorted({here, *images_in(here.parent)}, key=natural_order)
        except OSError as error:
            self._messages.complain(f"Cannot list {here.parent}: {error.strerror}")
            return
        self._stepped = picture, paths[(paths.index(here) + by) % len(paths)]
        self.open_path(self._stepped[1])

    def _attach(self, role: str, feature: str) -> None:
        if path := questions.ask_open(
            self._window, "Choose a file of the image's size", PICTURE_KINDS
        ):
            self._storage.attach(role, path, **{feature: 1})

    def _use_settings(self, read: Callable[[], Settings]) -> None:
        with self._messages.complaining():
            settings, teaching = read(), self._draft.document.teaching
            is_taught = settings.method.is_teachable and settings.method.is_fitted
            # The examples would teach the file's model away at once.
            self._draft.edit(settings=settings, teaching=Teaching() if is_taught else teaching)

    def _save_settings(self) -> None:
        if path := questions.ask_save(self._window, "Save settings", "settings", [".json"]):
            self._storage.write(partial(write_settings, self._draft.settings, path), path)


def _pasted(image: QImage) -> Document:
    if image.colorSpace().isValid():
        image = image.convertedToColorSpace(QColorSpace(QColorSpace.NamedColorSpace.SRgb))
    buffer = QBuffer()
    image.save(buffer, "PNG", 80)  # type: ignore[call-overload]
    png = base64.b64encode(bytes(buffer.data().data())).decode()
    return Document(Inputs(image=Picture(path="pasted.png", origin="pasted", png=png)))
