"""Opening and saving workspace files, with a question before any work is lost."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QMessageBox, QWidget

from segviewer.core.errors import Error
from segviewer.document.document import Document, with_pictures
from segviewer.document.inputs import Picture
from segviewer.gui.widgets import questions
from segviewer.io.files import same_file
from segviewer.io.images import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from segviewer.io.inputs import checksum, relocated
from segviewer.io.workspaces import SUFFIX, picture_problem, read_document, write_document
from segviewer.settings.whole import Settings
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.storage import Storage

PICTURE_KINDS = {"Images and videos": (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES)}
_Button = QMessageBox.StandardButton


class _Reading(NamedTuple):
    document: Document
    problems: dict[Picture, str]
    checksum: str


class WorkspaceFiles:
    """Opens and saves one window's workspace. `remember` is told of each file that is saved."""

    def __init__(
        self,
        draft: Draft,
        storage: Storage,
        messages: Messages,
        window: QWidget,
        remember: Callable[[Path], None],
    ) -> None:
        self._draft, self._storage, self._messages = draft, storage, messages
        self._window, self._remember = window, remember
        self._checksum = ""  # Of the open file, as this window last read or wrote it.
        self._opening_checksum = ""
        draft.opened.connect(self._notice_opening)

    def open(self, path: Path, adjust: Callable[[Settings], Settings]) -> None:
        self._storage.opener.call(partial(_read, path, adjust), partial(self._open, path))

    def may_discard(self, keeps_settings: bool = False) -> bool:
        """Taught classes go along with the settings to the next image, and so are not lost."""
        if not self._storage.unsaved_parts - ({"teaching"} if keeps_settings else set()):
            return True
        text = "What you drew, corrected or pinned has not been saved. Save it as a workspace?"
        answer = questions.ask(self._window, text, _Button.Save | _Button.Discard | _Button.Cancel)
        return self.save() if answer == _Button.Save else answer == _Button.Discard

    def save(self, choose: bool = False) -> bool:
        path = None if choose else self._storage.path
        if path is not None and self._has_changed_elsewhere(path):
            text = (
                f"Another window or program has changed {path.name}. Replace it?\n"
                "Choose No to save under another name."
            )
            answer = questions.ask(self._window, text, _Button.Yes | _Button.No | _Button.Cancel)
            if answer != _Button.Yes:
                return answer == _Button.No and self.save(choose=True)
        if path is None:
            path = questions.ask_save(self._window, "Save workspace", self._storage.stem, [SUFFIX])
        if path is None:
            return False
        try:
            write_document(self._draft.document, path)
            self._checksum = checksum(path)
        except Error as error:
            self._messages.complain(str(error))
            return False
        self._storage.mark_saved(path)
        self._messages.say(f"Saved {path.name}.")
        self._remember(path)
        return True

    def file_for_code(self) -> Path:
        """Return a workspace file with the present inputs and settings, for copied code to read.

        That is the open file if it has them. Otherwise a copy is saved, never over the open file.
        """
        document, own = self._draft.document, self._storage.path
        if own is not None:
            with suppress(Error):
                saved = read_document(own)
                if (saved.inputs, saved.settings) == (document.inputs, document.settings):
                    return own
        title = "Save a copy of the workspace, for the code to read"
        path = questions.ask_save(self._window, title, f"{self._storage.stem}-copy", [SUFFIX])
        if path is None:
            raise Error("Nothing was copied: the code must read this work from a workspace file.")
        if own is not None and same_file(path, own):
            raise Error(f"Nothing was copied: {own.name} is the open workspace. Use another name.")
        write_document(document, path)
        return path

    def with_images_found(
        self, document: Document, problems: dict[Picture, str], name: str
    ) -> Document:
        """Ask for a file in place of each image that has a problem."""
        located: dict[str, Path] = {}
        for picture, problem in problems.items():
            if picture.path not in located:
                located[picture.path] = self._locate(picture, f"Cannot open {name}: {problem}.")
        return with_pictures(document, {old: relocated(old, located[old.path]) for old in problems})

    def _locate(self, picture: Picture, problem: str) -> Path:
        text, title = f"{problem} Choose the image to use.", f"Find {picture.file.name}"
        if questions.ask(self._window, text, _Button.Open | _Button.Cancel) == _Button.Open and (
            chosen := questions.ask_open(self._window, title, PICTURE_KINDS)
        ):
            return chosen
        raise Error(problem)

    def _open(self, path: Path, reading: _Reading) -> None:
        with self._messages.complaining():
            document = self.with_images_found(reading.document, reading.problems, path.name)
            self._opening_checksum = reading.checksum
            self._storage.open(lambda: document, path)

    def _notice_opening(self) -> None:
        self._checksum = self._opening_checksum

    def _has_changed_elsewhere(self, path: Path) -> bool:
        try:
            return checksum(path) != self._checksum
        except Error:  # It has gone or is empty, so nothing would be lost.
            return False


def picture_problems(document: Document) -> dict[Picture, str]:
    """Say which of a document's images, and of its pins', are missing or have changed."""
    return {one: problem for one in document.pictures if (problem := picture_problem(one))}


def _read(path: Path, adjust: Callable[[Settings], Settings]) -> _Reading:
    as_read, document = checksum(path), read_document(path)
    document = replace(document, settings=adjust(document.settings))
    return _Reading(document, picture_problems(document), as_read)
