"""The document: what undo, pins, lessons and saved workspaces store."""

from dataclasses import dataclass, field, replace

from segviewer.document.inputs import Inputs, Picture
from segviewer.document.teaching import Teaching
from segviewer.document.view import View
from segviewer.settings.whole import Settings


@dataclass(frozen=True)
class Document:
    """Everything that a result and its pictures are made from. Pins are documents too."""

    inputs: Inputs = field(default_factory=Inputs)
    settings: Settings = field(default_factory=Settings)
    view: View = field(default_factory=View)
    pins: tuple["Document", ...] = ()
    teaching: Teaching = field(default_factory=Teaching)

    @property
    def pictures(self) -> list[Picture]:
        """Every picture that it needs: its own, those that hold examples, and its pins'."""
        each = self.inputs, *(marked.inputs for marked in self.teaching.images)
        own = [picture for inputs in each for picture in inputs.pictures.values()]
        return [*own, *(picture for pin in self.pins for picture in pin.pictures)]

    @property
    def handwork(self) -> dict[str, object]:
        """What was made by hand, such as strokes, dots and pins: all but pictures and options."""
        parts = vars(self) | dict(self.inputs)
        others = {"inputs", "settings", "view", *self.inputs.pictures}
        return {name: part for name, part in parts.items() if part and name not in others}

    def differs_only_in_corrections(self, other: "Document") -> bool:
        """Whether the two differ in their corrections, and in nothing else that a run reads."""
        changed = {name for name, part in self.inputs if part != getattr(other.inputs, name)}
        is_same = (self.settings, self.teaching) == (other.settings, other.teaching)
        return changed == {"corrections"} and is_same


def with_pictures(document: Document, changes: dict[Picture, Picture]) -> Document:
    """Swap some pictures for others, in the pins and the examples too."""

    def swapped(inputs: Inputs) -> Inputs:
        return inputs.replace(**{role: changes.get(p, p) for role, p in inputs.pictures.items()})

    marked = [one.replace(inputs=swapped(one.inputs)) for one in document.teaching.images]
    return replace(
        document,
        inputs=swapped(document.inputs),
        pins=tuple(with_pictures(pin, changes) for pin in document.pins),
        teaching=document.teaching.replace(images=marked),
    )
