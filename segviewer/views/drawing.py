"""A finished view, and what every kind of view shares."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Doubles
from segviewer.document.view import Area
from segviewer.render.drawing import (
    HIGHLIGHT,
    Label,
    Lines,
    Mark,
    Markers,
    Raster,
)
from segviewer.render.points import Pile
from segviewer.render.viewport import Viewport
from segviewer.views.projection import Projection
from segviewer.views.sight import Sight

GRAB_PIXELS = 12


@dataclass(frozen=True, eq=False)
class Drawing:
    """One finished view. With a projection it is a plot of points; without, it is the image."""

    sight: Sight
    viewport: Viewport
    bounds: Area
    rasters: tuple[Raster, ...]
    marks: tuple[Mark, ...]
    projection: Projection | None = None
    pile: Pile | None = None
    caption: str = ""  # Says what a method's own plot shows.
    locate: Callable[[Array], Array | None] | None = None  # For tokens that have moved.
    underlay: tuple[Raster, ...] = ()  # Those of the rasters that are slow to make.

    @property
    def runs_down(self) -> bool:
        """Whether y runs down the screen, as an image's rows do."""
        plot = self.projection
        return plot is None or (plot.kind == "plane" and plot.names[1:] == ("row",))

    def token_at(self, point: Doubles) -> int | None:
        if self.projection is not None:
            is_histogram = self.projection.kind == "histogram"
            return self.pile.nearest(point * [1, not is_histogram], 8) if self.pile else None
        snapshot = self.sight.snapshot
        column, row = (point + 0.5) // snapshot.reduction
        if not (0 <= row < snapshot.tokens.shape[0] and 0 <= column < snapshot.tokens.shape[1]):
            return None
        token = int(snapshot.tokens.at(np.array(int(row)), np.array(int(column))))
        return token if token >= 0 else None

    def points_of(self, tokens: Array) -> Doubles:
        """Return where some tokens are drawn."""
        if self.locate is not None:
            return np.asarray(self.locate(tokens))
        return _points_of(self.sight, self.projection, tokens)

    def is_on_wipe(self, point: Doubles) -> bool:
        handle = self.mark("wipe handle")
        reach = GRAB_PIXELS * self.viewport.pixel[0]
        return isinstance(handle, Markers) and abs(handle.points[0, 0] - point[0]) <= reach

    def wipe_at(self, point: Doubles) -> float:
        left, right = self.bounds[:2]
        return float(np.clip((point[0] - left) / (right - left), 0, 1))

    def mark(self, name: str) -> Mark | None:
        return next((mark for mark in self.marks if mark.name == name), None)


def _points_of(sight: Sight, projection: Projection | None, tokens: Array) -> Doubles:
    if projection is not None:
        return projection.of_tokens(tokens)
    return np.asarray(
        sight.snapshot.tokens.positions(tokens).T[:, ::-1].astype(float) * sight.snapshot.reduction
    )


def focus_marks(sight: Sight, projection: Projection | None) -> list[Mark]:
    """Ring the token that was clicked, and the two that are compared."""
    marks = _pair_marks(sight, projection)
    if sight.focus.token is not None:
        point = _points_of(sight, projection, np.array([sight.focus.token]))
        marks.append(Markers("asked", point, HIGHLIGHT, 13, "ring"))
    return marks


def _pair_marks(sight: Sight, projection: Projection | None) -> list[Mark]:
    if not sight.focus.pair:
        return []
    points = _points_of(sight, projection, np.array(sight.focus.pair))
    return [
        Lines("pair line", points[None], HIGHLIGHT, 1.5, halo=True),
        Markers("pair", points, HIGHLIGHT, 13, "ring"),
        *(Label(name, point, HIGHLIGHT) for name, point in zip("AB", points, strict=False)),
    ]
