"""Everything that a view is a function of."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from segviewer.core.arrays import Bools
from segviewer.core.cache import Cache
from segviewer.document.view import View
from segviewer.views.frames import Frame
from segviewer.views.selection import Selection

T = TypeVar("T")


@dataclass(frozen=True)
class Focus:
    """What the user is asking about. It lasts as long as the tokens do.

    token, place: the start of a probe, as a token or as values in the features' own units.
    shift: how far along the probe's path its window is drawn.
    split, threshold: the split of a cut being looked at, and a threshold being tried on it.
    """

    pair: tuple[int, ...] = ()
    token: int | None = None
    place: tuple[float, ...] | None = None
    shift: int = 0
    split: int | None = None
    threshold: float | None = None


@dataclass(frozen=True)
class Sight:
    frame: Frame
    view: View = field(default_factory=View)
    selection: Selection | None = None
    focus: Focus = field(default_factory=Focus)

    @cached_property
    def selected(self) -> Bools | None:
        return self.selection.among(self.frame.tokens) if self.selection else None

    @property
    def cache(self) -> Cache:
        return self.frame.space.scene.cache

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for this frame, whichever view asks first."""
        return self.frame.memory.get(key, compute)
