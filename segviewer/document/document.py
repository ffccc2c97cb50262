"""The document: what undo, pins, lessons and saved workspaces store."""

from dataclasses import dataclass, field, replace

from segviewer.document.inputs import Inputs, Picture
from segviewer.document.view import View
from segviewer.settings.whole import Settings


@dataclass(frozen=True)
class Document:
    """Everything that a result and its pictures are made from. Pins are documents too."""

    inputs: Inputs = field(default_factory=Inputs)
    settings: Settings = field(default_factory=Settings)
    view: View = field(default_factory=View)
    pins: tuple["Document", ...] = ()

    @property
    def handwork(self) -> dict[str, object]:
        """What was made by hand, such as strokes, dots and pins: all but pictures and options."""
        parts = vars(self) | dict(self.inputs)
        others = {"inputs", "settings", "view", *self.inputs.pictures}
        return {name: part for name, part in parts.items() if part and name not in others}

    def differs_only_in_corrections(self, other: "Document") -> bool:
        """Whether the two differ in their corrections, and in nothing else that a run reads."""
        changed = {name for name, part in self.inputs if part != getattr(other.inputs, name)}
        return changed == {"corrections"} and self.settings == other.settings


def with_pictures(document: Document, changes: dict[Picture, Picture]) -> Document:
    """Swap some pictures for others, in the pins too."""
    swapped = {role: changes.get(old, old) for role, old in document.inputs.pictures.items()}
    pins = tuple(with_pictures(pin, changes) for pin in document.pins)
    return replace(document, inputs=document.inputs.replace(**swapped), pins=pins)
