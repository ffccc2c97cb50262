"""Reading and writing files in the background."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from segviewer.core.errors import Error
from segviewer.core.sources import Source
from segviewer.document.document import Document
from segviewer.document.inputs import Inputs, Picture
from segviewer.io.inputs import file_picture, load_source
from segviewer.io.opening import at_frame, reread
from segviewer.workspace.changes import carried_over, changed
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.running.workers import Workers


class Storage:
    """The open document's file, and the workers that read and write files for it."""

    def __init__(self, draft: Draft, workers: Workers, messages: Messages) -> None:
        self._draft, self._messages = draft, messages
        self.opener, self.writer = workers.add("cancel"), workers.add("queue")
        self.path: Path | None = None
        self._saved = draft.document
        self._write_errors: list[str] = []

    @property
    def stem(self) -> str:
        """A name for this work, without an ending."""
        image = self._draft.inputs.image
        return (self.path or (image.file if image else Path("dots"))).stem

    @property
    def has_unsaved_work(self) -> bool:
        return bool(self.unsaved_parts)

    @property
    def unsaved_parts(self) -> set[str]:
        """Which of the strokes, dots, pins and other handwork would be lost."""
        now, saved = self._draft.document.handwork, self._saved.handwork
        return {name for name, part in now.items() if part != saved.get(name)}

    def open(
        self,
        load: Callable[[], Document],
        path: Path | None = None,
        *,
        keep_settings: bool = False,
        is_saved: bool = True,
        otherwise: Callable[[], Document] | None = None,
    ) -> None:
        """Load a document in the background. On failure the open one stays, or `otherwise` opens.

        With `keep_settings`, the present settings carry over as far as they suit the new source.
        """
        files = self._draft.files

        def read() -> tuple[Document, Source, str]:
            try:
                document = load()
                return document, load_source(document.inputs, files), ""
            except Error as error:
                if otherwise is None:
                    raise
                return (document := otherwise()), load_source(document.inputs, files), str(error)

        def receive(loaded: tuple[Document, Source, str]) -> None:
            document, source, problem = loaded
            self.path = path
            self._saved = document if is_saved else Document()
            self._draft.begin(document, source, keep_settings)
            self._messages.say(problem, is_error=bool(problem))

        self.opener.call(read, receive)

    def mark_saved(self, path: Path) -> None:
        self._saved, self.path = self._draft.document, path
        self._draft.changed.emit()

    def write(self, work: Callable[[], None], path: Path) -> None:
        """Write a file in the background, and say when it is there."""

        def fail(message: str) -> None:
            self._write_errors.append(message)
            self._messages.complain(message)

        self.writer.call(work, lambda _: self._messages.say(f"Saved {path.name}."), fail)

    def finish_writing(self) -> bool:
        """Wait for the files that are being written. If any fails, say so and return False."""
        self._write_errors.clear()
        self.writer.finish()
        if self._write_errors:  # A later file's "Saved" may have taken the message's place.
            self._messages.complain("\n".join(self._write_errors))
        return not self._write_errors

    def go_to_frame(self, frame: int) -> None:
        inputs, files = self._draft.inputs, self._draft.files

        def receive(moved: Inputs) -> None:
            self._draft.edit_inputs("frame", image=moved.image, next_frame=moved.next_frame)

        self.opener.call(lambda: at_frame(inputs, frame, files), receive)

    def set_properties(self, wanted: Inputs) -> None:
        """Take a new pixel size, channel names, pyramid level or axes, if the image has them."""
        draft, inputs, source = self._draft, self._draft.inputs, self._draft.source

        def read() -> tuple[Inputs, Source]:
            loaded = reread(inputs, wanted, draft.files)
            return loaded, load_source(loaded, draft.files)

        def receive(found: tuple[Inputs, Source]) -> None:
            loaded, new_source = found
            if loaded.image == inputs.image:
                draft.edit(inputs=loaded)
            else:
                settings = carried_over(draft.settings, source, new_source)
                draft.edit(inputs=loaded, settings=settings, view=draft.document.view.fitted())

        self.opener.call(read, receive)

    def attach(self, role: str, path: Path, **values: Any) -> None:
        """Give the image another picture, if it fits, and then change some parameters."""
        inputs, files = self._draft.inputs, self._draft.files

        def read() -> Picture:
            picture = file_picture(path)
            load_source(inputs.replace(**{role: picture}), files)
            return picture

        def receive(picture: Picture) -> None:
            self._draft.edit(
                inputs=self._draft.inputs.replace(**{role: picture}),
                settings=changed(self._draft.settings, values),
            )

        self.opener.call(read, receive)
