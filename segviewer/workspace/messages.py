"""What the window tells the user."""

from collections.abc import Iterator
from contextlib import contextmanager

from segviewer.core.errors import Error
from segviewer.workspace.events import Event


class Messages:
    """The latest message: news for the status line, or an error to show in place."""

    def __init__(self) -> None:
        self.changed = Event()
        self.text, self.is_error = "", False

    def say(self, text: str, is_error: bool = False) -> None:
        self.text, self.is_error = text, is_error
        self.changed.emit()

    def complain(self, text: str) -> None:
        self.say(text, is_error=True)

    @contextmanager
    def complaining(self) -> Iterator[None]:
        """Show an `Error` in place, instead of raising it."""
        try:
            yield
        except Error as error:
            self.complain(str(error))
