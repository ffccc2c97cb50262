"""Everything that a view is a function of."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from segviewer.core.arrays import Bools
from segviewer.core.cache import Cache
from segviewer.document.view import View
from segviewer.render.drawing import Raster
from segviewer.views.selection import Selection
from segviewer.views.snapshots import Snapshot

T = TypeVar("T")


@dataclass(frozen=True)
class Focus:
    """What the user is asking about. It lasts as long as the tokens do.

    token, place: what was clicked, as a token or as values in the features' own units.
    shift: how far along the probe's path its window is drawn.
    earlier: the token that was clicked before `token`.
    threshold: one that is being tried on a cut.
    """

    pair: tuple[int, ...] = ()
    token: int | None = None
    place: tuple[float, ...] | None = None
    shift: int = 0
    earlier: int | None = None
    threshold: float | None = None


@dataclass(frozen=True)
class Sight:
    """One moment as the user sees it: `phase` of the way from `before` to `snapshot`."""

    snapshot: Snapshot
    view: View = field(default_factory=View)
    selection: Selection | None = None
    focus: Focus = field(default_factory=Focus)
    before: Snapshot | None = None
    phase: float = 1
    pointed: int | None = None  # The token under the pointer, for a view that follows it.
    # An earlier drawing's, to stand in for the method's slow rasters so that the points show first.
    underlay: tuple[Raster, ...] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.before and self.before.tokens is not self.snapshot.tokens:  # Corrections cut them.
            object.__setattr__(self, "before", None)
        # The user's choice of colours is applied here, so that no view can miss it.
        for name, snapshot in ("snapshot", self.snapshot), ("before", self.before):
            object.__setattr__(self, name, snapshot and snapshot.recolored(self.view.palette))

    @property
    def eased(self) -> float:
        """The phase, with a soft start and stop."""
        return self.phase**2 * (3 - 2 * self.phase)

    @property
    def start(self) -> "Sight | None":
        """The still that the motion set out from, or None if nothing is moving."""
        if self.before is None or self.phase == 1:
            return None
        return replace(self, snapshot=self.before, before=None, phase=1)

    @property
    def still(self) -> "Sight":
        """The still that the motion will end at."""
        return self if self.before is None else replace(self, before=None, phase=1)

    @cached_property
    def selected(self) -> Bools | None:
        tokens = self.snapshot.tokens
        return self.selection.among(tokens) if self.selection and tokens.count else None

    @property
    def cache(self) -> Cache:
        return self.snapshot.space.scene.cache

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for this snapshot, whichever view asks first."""
        return self.snapshot.memory.get(key, compute)
