"""Mean shift in one dimension: bumps that add up to the density, its slope, and the shift.

The density stands on the histogram, from 0 to 1. The other two curves have bands under it.
"""

from dataclasses import replace

import numpy as np

from segviewer.core.arrays import Array, Doubles
from segviewer.core.text import number_text
from segviewer.methods.meanshift.explain.moments import (
    GREY,
    SHIFT_COLOR,
    SLOPE_COLOR,
    last_step_of,
)
from segviewer.methods.meanshift.fast.bins import Bins
from segviewer.methods.meanshift.fast.paths import Paths
from segviewer.methods.meanshift.fast.windows import evaluate
from segviewer.methods.meanshift.reference import G, K
from segviewer.render.drawing import HIGHLIGHT, Lines, Mark, Polygons, Texts
from segviewer.render.viewport import Viewport
from segviewer.views.drawing import Drawing
from segviewer.views.projection import Projection
from segviewer.views.sight import Sight
from segviewer.views.space import draw_points

_FLOOR, _CEILING = -0.92, 1.27
_SLOPE_ZERO, _SHIFT_ZERO, _BAND = -0.3, -0.72, 0.15
_SAMPLES, _MOST_BUMPS = 400, 40


def draw_curves(sight: Sight, projection: Projection, viewport: Viewport) -> Drawing:
    """The histogram, with room for the curves. Each has its own scale, so there is no upright axis.

    A few points speak for themselves, and get no bars.
    """
    drawing = draw_points(sight, viewport, projection)
    left, right = drawing.bounds[:2]
    room = 0.1 * (right - left) if has_own_bumps(projection) else 0  # For the outer bumps.
    return replace(
        drawing,
        bounds=(left - room, right + room, _FLOOR, _CEILING),
        rasters=drawing.rasters[:-1] if has_own_bumps(projection) else drawing.rasters,
        projection=replace(projection, titles=(projection.titles[0], "")),
    )


def has_own_bumps(projection: Projection) -> bool:
    return projection.x.size <= _MOST_BUMPS


class Curves:
    """The density over the part of a line that is in view."""

    def __init__(self, sight: Sight, projection: Projection, viewport: Viewport) -> None:
        step = last_step_of(sight)
        assert isinstance(step.terrain, Paths) and projection.linear is not None
        self._kernel, self._viewport = step.method.kernel, viewport
        self._unit = float(projection.linear[0, 0])  # Of the weighted space, on the plot.
        self._h = step.bandwidth * self._unit
        self._xs = np.linspace(viewport.xs[0], viewport.xs[-1], _SAMPLES)
        places = projection.place_at(np.column_stack([self._xs, 0 * self._xs]))
        self._heights, shifts = evaluate(step.terrain.fine, places)
        self._shifts = shifts[:, 0] * self._unit
        self._peak = max(self._heights.max(), step.terrain.heights.max()) or 1
        bins = step.basins and step.basins.bins
        self.marks = [*(self._bumps(bins, projection) if bins else []), *self._curves()]

    @property
    def nbytes(self) -> int:
        return sum(mark.paths.nbytes for mark in self.marks if isinstance(mark, Lines))

    def lifted(self, points: Array) -> Doubles:
        """Move (..., 2) points up onto the density."""
        x = points[..., 0]
        return np.stack([x, np.interp(x, self._xs, self._heights) / self._peak], axis=-1)

    def window_marks(self, x: float) -> list[Mark]:
        """The weight that the window at x gives to each place, and a line down to the curves."""
        reach = 3.5 if self._kernel == "gaussian" else 1.0001
        offsets = np.concatenate([[-reach], np.linspace(-1, 1, 61) * (reach - 1e-4), [reach]])
        outline = np.column_stack([x + self._h * offsets, 0.3 * G[self._kernel](offsets**2)])
        return [
            Polygons("window's weights", outline[None], (*HIGHLIGHT, 40)),
            Lines("window", outline[None], HIGHLIGHT, 2),
            Lines("here", np.array([[[x, _FLOOR], [x, 0]]]), HIGHLIGHT, dashed=True),
        ]

    def _bumps(self, bins: Bins, projection: Projection) -> list[Mark]:
        """One bump for each point. Of many points, neighbours' bumps are added up first."""
        centres = projection.of_places(bins.points)[:, 0]
        groups = np.arange(len(centres))
        if len(centres) > _MOST_BUMPS:
            width = max(self._h / 2, np.ptp(self._xs) / _MOST_BUMPS)
            within = centres.clip(self._xs[0] - width, self._xs[-1] + width)
            groups = np.unique(within // width, return_inverse=True)[1]
        bumps = np.zeros((groups.max() + 1, _SAMPLES))
        for group, bump in enumerate(bumps):
            squares = ((self._xs - centres[groups == group, None]) / self._h) ** 2
            bump += bins.weights[groups == group] @ K[self._kernel](squares) / self._peak
        bumps[bumps < 1e-4] = 0
        is_drawn = np.pad(bumps, ((0, 0), (1, 1))) > 0
        bumps[~(is_drawn[:, :-2] | is_drawn[:, 1:-1] | is_drawn[:, 2:])] = np.nan
        lines = np.stack([np.broadcast_to(self._xs, bumps.shape), bumps], axis=-1)
        return [Lines("bumps", lines, width=0.6)]

    def _curves(self) -> list[Mark]:
        xs, pixel = self._xs, self._viewport.pixel
        left = xs[0] + 8 * pixel[0]
        density = np.column_stack([xs, self._heights / self._peak])
        words = f"density f: the sum of the bumps, up to {number_text(self._peak)}"
        marks: list[Mark] = [
            Lines("density f", density[None], width=2.2, halo=True),
            Texts("density's scale", np.array([[left, 1.21]]), [words], align="left", halo=True),
            *self._kernel_marks(),
        ]
        for name, values, zero, color in (
            ("derivative f′", np.gradient(self._heights, xs), _SLOPE_ZERO, SLOPE_COLOR),
            ("mean shift", self._shifts, _SHIFT_ZERO, SHIFT_COLOR),
        ):
            most = np.abs(values).max()
            curve = np.column_stack([xs, zero + _BAND * values / (most or 1)])
            axis = np.array([[xs[-1], zero], [xs[0], zero]])
            scale = Texts(f"{name}'s scale", np.array([[left, zero + _BAND + 0.045]]), [], color)
            marks += [
                Polygons(f"under {name}", [np.concatenate([curve, axis])], (*color, 45)),
                Lines("zero", axis[None], GREY),
                Lines(name, curve[None], color, 2),
                replace(scale, texts=[f"{name}: ±{number_text(most)}"], align="left", halo=True),
            ]
        return marks

    def _kernel_marks(self) -> list[Mark]:
        """One bump in the top right corner, as wide as it really is if there is room."""
        reach = 3 if self._kernel == "gaussian" else 1
        width = min(reach * self._h, np.ptp(self._xs) / 9)
        centre = self._xs[-1] - max(
            width + 10 * self._viewport.pixel[0], 42 * self._viewport.pixel[0]
        )
        offsets = np.linspace(-1, 1, 41)
        heights = 1.06 + 0.1 * K[self._kernel]((reach * offsets) ** 2)
        shape = np.column_stack([centre + width * offsets, heights])
        return [
            Polygons("kernel", shape[None], (*GREY, 60), GREY),
            Texts("kernel's name", np.array([[centre, 1.21]]), ["kernel k"], GREY, halo=True),
        ]
