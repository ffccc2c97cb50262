"""Copies of unsaved work, which outlive a crash and are offered back at the next start."""

import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from segviewer.core.errors import Error
from segviewer.document.document import Document
from segviewer.gui.actions.workspace_files import WorkspaceFiles, picture_problems
from segviewer.gui.widgets import questions
from segviewer.io.lessons import LESSON_SUFFIX, Lesson, read_lesson, write_lesson
from segviewer.io.workspaces import SUFFIX, read_document, write_document
from segviewer.workspace.lessons import Player

_DELAY_MILLISECONDS = 1000
_REST_PER_WRITE = 10  # A pasted image may take long to write, so such a copy is made less often.


class RecoveryCopy:
    """A folder with one window's unsaved workspace and lesson.

    Its lock is held for as long as the window lives. Qt frees the lock of a process that has died.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.workspace_file = folder / f"workspace{SUFFIX}"
        self.lesson_file = folder / f"lesson{LESSON_SUFFIX}"
        self._lock = QLockFile(f"{folder}.lock")
        self._lock.setStaleLockTime(0)  # However old a lock is, its window may still be open.

    @property
    def files(self) -> list[Path]:
        return [file for file in (self.workspace_file, self.lesson_file) if file.exists()]

    def claim(self) -> bool:
        """Take the lock, unless a living window has it."""
        with suppress(OSError):  # Then the lock fails too.
            self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.release()


def abandoned_copies() -> Iterator[RecoveryCopy]:
    """Claim and yield the copies whose windows have died, newest first, and clear empty ones."""
    for name in sorted({path.stem for path in _root().glob("*")}, reverse=True):
        copy = RecoveryCopy(_root() / name)
        if not copy.claim():
            continue
        if copy.files:
            yield copy
        else:
            copy.discard()


class Recovery(QObject):
    """Keeps a window's recovery copy up to date. There is one only while something is unsaved."""

    def __init__(self, player: Player, files: WorkspaceFiles, window: QObject, is_on: bool) -> None:
        super().__init__(window)
        workspace = player.workspace
        self._draft, self._storage = workspace.draft, workspace.storage
        self._player, self._files, self._messages = player, files, workspace.messages
        self._copy = RecoveryCopy(_root() / f"{time.time_ns()}-{secrets.token_hex(4)}")
        self._kept: tuple[Document | None, Lesson | None] = None, None
        self._restoring: tuple[Document, RecoveryCopy] | None = None
        self._problem = ""
        self._writer = workspace.workers.add("queue")
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MILLISECONDS)
        self._timer.timeout.connect(self.update)
        if is_on:
            self._draft.changed.connect(self._notice_change)
            player.changed.connect(self._notice_change)

    def update(self) -> None:
        """Bring the copy up to date, in the background."""
        if self._writer.busy:
            self._timer.start()
            return
        unsaved = (
            self._draft.document if self._storage.has_unsaved_work else None,
            self._player.lesson if self._player.has_unsaved_steps else None,
        )
        if unsaved == (None, None):
            self.discard()
        elif not self._copy.claim():
            self._report(f"{_root()} cannot be written to.")
        elif unsaved != self._kept:
            self._writer.call(
                partial(_write, self._copy, *unsaved), partial(self._written, unsaved), self._report
            )

    def discard(self) -> None:
        """Delete the copy, as its work has been saved or given up."""
        self._timer.stop()
        self._writer.finish()
        self._copy.discard()
        self._kept = None, None

    def restore(self, copy: RecoveryCopy) -> None:
        """Open a claimed copy as unsaved work. One that will not open stays for the next start."""
        with self._messages.complaining():
            if copy.lesson_file.exists():
                self._player.start(read_lesson(copy.lesson_file))
                self._player.saved = None
                self._player.changed.emit()
            if not copy.workspace_file.exists():
                self._adopt(copy)
                return
            saved = read_document(copy.workspace_file)
            document = self._files.with_images_found(
                saved, picture_problems(saved), "the recovered work"
            )
            self._restoring = document, copy
            self._storage.open(lambda: document, is_saved=False)

    def _adopt(self, copy: RecoveryCopy) -> None:
        self.discard()
        self._copy, self._restoring = copy, None

    def _notice_change(self) -> None:
        if self._restoring and self._draft.document is self._restoring[0]:
            self._adopt(self._restoring[1])
        if not self._timer.isActive():  # Not restarted, or steady painting would never be copied.
            self._timer.start()

    def _written(self, kept: tuple[Document | None, Lesson | None], seconds: float) -> None:
        self._kept, self._problem = kept, ""
        self._timer.setInterval(max(_DELAY_MILLISECONDS, round(1000 * _REST_PER_WRITE * seconds)))

    def _report(self, problem: str) -> None:
        if problem != self._problem:
            self._problem = problem
            self._messages.complain(f"There is no recovery copy, so save your work. {problem}")


def _root() -> Path:
    return questions.own_folder() / "recovery"


def _write(copy: RecoveryCopy, document: Document | None, lesson: Lesson | None) -> float:
    """Return the processor time that it took."""
    started = time.thread_time()
    try:
        copy.folder.mkdir(exist_ok=True)
        if document is None:
            copy.workspace_file.unlink(missing_ok=True)
        else:
            write_document(document, copy.workspace_file)
        if lesson is None:
            copy.lesson_file.unlink(missing_ok=True)
        else:
            write_lesson(lesson, copy.lesson_file)
    except OSError as error:
        raise Error(f"Cannot write {copy.folder}: {error.strerror}") from error
    return time.thread_time() - started
