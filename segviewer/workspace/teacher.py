"""What the user does to the classes that are being taught: make, name, add to and remove them."""

import numpy as np

from segviewer.core.arrays import sample_indices
from segviewer.document.inputs import Picture
from segviewer.document.teaching import Example, Teaching
from segviewer.methods.taught.parameters import Taught
from segviewer.settings.classes import MOST_CLASSES
from segviewer.workspace.draft import Draft
from segviewer.workspace.events import Event
from segviewer.workspace.messages import Messages
from segviewer.workspace.viewer import Viewer

_SAMPLED_PIXELS = 1000


class Teacher:
    """Edits the document's `teaching`. Each command is one step of undo."""

    def __init__(self, draft: Draft, viewer: Viewer, messages: Messages) -> None:
        self._draft, self._viewer, self._messages = draft, viewer, messages
        self._number = 1
        self.changed = Event()  # The class in hand, or the selection.
        self.class_made = Event()
        self.brush_wanted = Event()
        viewer.changed.connect(self.changed.emit)

    @property
    def teaching(self) -> Teaching:
        return self._draft.document.teaching

    @property
    def number(self) -> int:
        """The class that the brush paints."""
        return max(1, min(self._number, len(self.teaching.names)))

    @property
    def has_selection(self) -> bool:
        return self._draft.inputs.image is not None and self._viewer.selection is not None

    def choose(self, number: int) -> None:
        """Put a class on the brush, and take the brush in hand unless something is selected."""
        self._number = number
        if not self.has_selection:
            self.brush_wanted.emit()
        self.changed.emit()

    def make_class(self) -> None:
        """Add a class, with the selection as its first examples if there is one."""
        if len(self.teaching.names) == MOST_CLASSES:
            self._messages.complain(f"There can be {MOST_CLASSES} classes at most.")
            return
        teaching = self.teaching.with_class()
        self._number, is_empty = len(teaching.names), not self.has_selection
        self._teach(self._with_selection(teaching, self._number))
        if is_empty:
            self.brush_wanted.emit()
        self.class_made.emit()

    def add_selection(self, number: int) -> None:
        self._number = number
        self._teach(self._with_selection(self.teaching, number))

    def paint(self, places: tuple[tuple[float, float], ...], radius: float, erases: bool) -> None:
        if erases and self.teaching.on(self._draft.inputs.image) is None:
            return
        example = Example(number=0 if erases else self.number, radius=radius, places=places)
        teaching = self.teaching or self.teaching.with_class()
        self._teach(teaching.with_example(self._draft.inputs, example))

    def rename(self, number: int, name: str) -> None:
        names, name = list(self.teaching.names), " ".join(name.split())
        if name in names[: number - 1] + names[number:]:
            self._messages.complain(f"Another class is called “{name}”.")
        elif name:
            names[number - 1] = name
            self._draft.edit(teaching=self.teaching.replace(names=names))
        self.changed.emit()  # Puts a refused name back.

    def remove(self, number: int) -> None:
        self._forget(self.teaching.without_class(number))

    def forget_image(self, image: Picture) -> None:
        self._forget(self.teaching.without_image(image))

    def clear(self) -> None:
        self._forget(Teaching())

    def _with_selection(self, teaching: Teaching, number: int) -> Teaching:
        selection = self._viewer.selection
        if selection is None or not self.has_selection:
            return teaching
        pixels = np.flatnonzero(selection.tokens.paint(selection.chosen))
        sample = pixels[sample_indices(len(pixels), _SAMPLED_PIXELS)]
        places = np.column_stack(np.divmod(sample, selection.tokens.shape[1]))
        self._viewer.clear_selection()
        return teaching.with_example(
            self._draft.inputs, Example(number=number, places=places.tolist())
        )

    def _teach(self, teaching: Teaching) -> None:
        if self._draft.settings.method.is_teachable:
            self._draft.edit(teaching=teaching)
        else:
            self._draft.use_method(Taught(), teaching=teaching)

    def _forget(self, teaching: Teaching) -> None:
        settings = self._draft.settings
        if settings.method.is_teachable:  # Or the model would outlive its last example.
            settings = settings.replace(method=settings.method.without_places(), classes=())
        self._draft.edit(teaching=teaching, settings=settings)
