"""Opening and saving: images, workspaces, settings, samples and the clipboard."""

import base64
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData, QObject, Signal
from PySide6.QtGui import QColorSpace, QGuiApplication, QImage, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox, QWidget

from segviewer.core.errors import Error
from segviewer.document.document import Document, with_pictures
from segviewer.document.inputs import Inputs, Picture, dots_of
from segviewer.gui.actions.recent import RecentMenu
from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import action
from segviewer.io.files import natural_order
from segviewer.io.images import IMAGE_SUFFIXES, VIDEO_SUFFIXES, images_in
from segviewer.io.inputs import file_picture
from segviewer.io.lessons import LESSON_SUFFIX
from segviewer.io.opening import open_inputs
from segviewer.io.settings_files import read_settings, write_settings
from segviewer.io.tables import POINT_SUFFIXES, parse_points
from segviewer.io.workspaces import SUFFIX, picture_problem, read_document, write_document
from segviewer.settings.presets import preset, preset_names
from segviewer.settings.whole import Settings
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.samples import IMAGES, POINT_SETS, SAMPLES
from segviewer.workspace.storage import Storage
from segviewer.workspace.toolbox import Toolbox

_PICTURES = {"Images and videos": (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES)}
_OWN = SUFFIX, LESSON_SUFFIX, ".json"
_EVERYTHING = {
    "All that segviewer opens": (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES, *POINT_SUFFIXES, *_OWN)
}
_Button = QMessageBox.StandardButton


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
        self.save = action(window, "&Save workspace", self.save_workspace, keys.Save)
        self.save_as = action(
            window,
            "Save workspace &as…",
            partial(self.save_workspace, True),
            (keys.SaveAs, "Ctrl+Shift+S"),
        )
        self.save_settings = action(window, "Save se&ttings…", self._save_settings)
        self.recent = RecentMenu(window, self.open_path)
        self.samples, self.presets = QMenu("Sa&mples", window), QMenu("Pre&sets", window)
        for title, group in ("Images", IMAGES), ("Dots", POINT_SETS):
            self.samples.addSeparator()
            self.samples.addAction(title).setEnabled(False)  # A heading.
            for name, sample in group.items():
                self.samples.addAction(
                    action(window, sample.title, partial(self.open_sample, name))
                )
        for name in preset_names():
            self.presets.addAction(
                action(window, name, partial(self._use_settings, partial(preset, name)))
            )
        self._listed = 0
        self._stepped: tuple[Picture, Path] | None = None
        draft.changed.connect(self._refresh)

    def may_discard(self) -> bool:
        if not self._storage.has_unsaved_work:
            return True
        text = "The strokes, dots, region or pins have not been saved. Save them as a workspace?"
        answer = questions.ask(self._window, text, _Button.Save | _Button.Discard | _Button.Cancel)
        return self.save_workspace() if answer == _Button.Save else answer == _Button.Discard

    def open_path(
        self, path: Path, adjust: Callable[[Settings], Settings] = lambda same: same
    ) -> None:
        """`adjust` changes the settings of a workspace as it opens."""
        if path.suffix.lower() == ".json":
            self._use_settings(partial(read_settings, path))
        elif path.suffix.lower() == LESSON_SUFFIX:
            self.lesson_chosen.emit(path)
        elif not self.may_discard():
            return
        elif path.suffix.lower() == SUFFIX:
            self._storage.opener.call(
                partial(_with_problems, path, adjust), partial(self._open_workspace, path)
            )
        else:
            files = self._draft.files
            self._storage.open(lambda: Document(open_inputs(path, files)), keep_settings=True)

    def open_sample(self, name: str) -> None:
        if self.may_discard():
            self._storage.open(SAMPLES[name].document)
            self._toolbox.choose("add" if name == "blank" else "select")

    def open_mime(self, data: QMimeData) -> None:
        is_table = data.hasText() and "\t" in data.text()  # Cells come as a picture too.
        if local := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]:
            self.open_path(Path(local[0]))
        elif data.hasImage() and not is_table:
            if self.may_discard():
                self._storage.open(partial(_pasted, QImage(data.imageData())), keep_settings=True)
        else:
            try:
                dots = dots_of(parse_points(data.text()))
            except Error as error:
                self._messages.complain(f"That is no image, file or table of points: {error}.")
                return
            if self._draft.inputs.image is None:
                self._draft.replace_dots(dots)
            elif self.may_discard():
                self._storage.open(
                    lambda: Document(Inputs(dots=dots)), keep_settings=True, is_saved=False
                )

    def save_workspace(self, choose: bool = False) -> bool:
        path = self._storage.path
        if choose or path is None:
            path = questions.ask_save(self._window, "Save workspace", self._storage.stem, [SUFFIX])
        if path is None:
            return False
        try:
            write_document(self._draft.document, path)
        except Error as error:
            self._messages.complain(str(error))
            return False
        self._storage.mark_saved(path)
        self._messages.say(f"Saved {path.name}.")
        self.recent.remember(path)
        return True

    def _refresh(self) -> None:
        picture = self._draft.inputs.image
        is_file = picture is not None and picture.origin == "file"
        for one in (self.next, self.previous):
            one.setEnabled(is_file)
        for one in (self.add_next_frame, self.add_extra):
            one.setEnabled(picture is not None)
        if self._listed != self._draft.openings:
            self._listed = self._draft.openings
            if path := self._storage.path or (picture.file if picture and is_file else None):
                self.recent.remember(path)

    def _ask_and_open(self) -> None:
        if path := questions.ask_open(self._window, "Open", _EVERYTHING):
            self.open_path(path)

    def _paste(self) -> None:
        self.open_mime(QGuiApplication.clipboard().mimeData() or QMimeData())

    def _open_workspace(self, path: Path, found: tuple[Document, dict[Picture, str]]) -> None:
        document, problems = found
        located: dict[str, Path] = {}
        for picture, problem in problems.items():
            if picture.path not in located:
                if (chosen := self._locate(picture, f"{path.name}: {problem}.")) is None:
                    self._messages.complain(f"Cannot open {path}: {problem}.")
                    return
                located[picture.path] = chosen
        self._storage.open(
            lambda: with_pictures(
                document, {old: file_picture(located[old.path], old.frame) for old in problems}
            ),
            path,
        )

    def _locate(self, picture: Picture, problem: str) -> Path | None:
        text, buttons = f"{problem} Choose the image to use.", _Button.Open | _Button.Cancel
        if questions.ask(self._window, text, buttons) != _Button.Open:
            return None
        return questions.ask_open(self._window, f"Find {picture.file.name}", _PICTURES)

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
        if path := questions.ask_open(self._window, "Choose a file of the image's size", _PICTURES):
            self._storage.attach(role, path, **{feature: 1})

    def _use_settings(self, read: Callable[[], Settings]) -> None:
        with self._messages.complaining():
            self._draft.edit(settings=read())

    def _save_settings(self) -> None:
        if path := questions.ask_save(self._window, "Save settings", "settings", [".json"]):
            self._storage.write(partial(write_settings, self._draft.settings, path), path)


def _with_problems(
    path: Path, adjust: Callable[[Settings], Settings]
) -> tuple[Document, dict[Picture, str]]:
    document = read_document(path)
    document = replace(document, settings=adjust(document.settings))
    pictures = [
        picture for part in (document, *document.pins) for picture in part.inputs.pictures.values()
    ]
    return document, {
        picture: problem for picture in pictures if (problem := picture_problem(picture))
    }


def _pasted(image: QImage) -> Document:
    if image.colorSpace().isValid():
        image = image.convertedToColorSpace(QColorSpace(QColorSpace.NamedColorSpace.SRgb))
    buffer = QBuffer()
    image.save(buffer, "PNG", 80)  # type: ignore[call-overload]
    png = base64.b64encode(bytes(buffer.data().data())).decode()
    return Document(Inputs(image=Picture(path="pasted.png", origin="pasted", png=png)))
