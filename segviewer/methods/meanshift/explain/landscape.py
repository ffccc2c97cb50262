"""The density over two axes as a landscape, with paths climbing to its peaks."""

from dataclasses import dataclass

import cv2
import numpy as np
import scipy

from segviewer.core.arrays import Array, Bytes, Doubles, Floats, sample_indices
from segviewer.core.text import number_text
from segviewer.methods.meanshift.explain.maps import basin_picture, contour_lines
from segviewer.methods.meanshift.explain.moments import (
    GREY,
    arrival,
    last_step_of,
    while_in_use,
)
from segviewer.methods.meanshift.explain.probes import probe_of, probe_position
from segviewer.methods.meanshift.explain.relief import Relief, paint_relief
from segviewer.methods.meanshift.explain.trails import (
    evenly_along,
    mode_marks,
    spread_trails,
    trail_marks,
)
from segviewer.methods.meanshift.fast.bins import binned
from segviewer.methods.meanshift.fast.density import build_density
from segviewer.methods.meanshift.fast.paths import Paths
from segviewer.methods.meanshift.fast.windows import evaluate
from segviewer.render.drawing import HIGHLIGHT, Lines, Mark, Markers, Texts
from segviewer.render.viewport import Viewport
from segviewer.views.drawing import Drawing
from segviewer.views.projection import Projection, plain_projection
from segviewer.views.sight import Sight

_CORNERS, _TEXTURE_SIDE = 160, 640
_PEAK, _SUNK = 0.8, 0.25  # The tallest peak's height, and how far the ground is below the middle.
_RAISED_EYE = 12  # Degrees. Hills are best seen from higher up than a cloud is.
_CONTOURS = 10
_TRAIL_CORNERS = 19
_BOUNDS = -1.0, 1.0, -0.86, 0.72


@dataclass(frozen=True, eq=False)
class _Land:
    """A surface over the cells of `grid`, scaled so that its ground fits a circle of radius 1."""

    grid: Viewport
    corners: Floats
    texture: Bytes

    @property
    def nbytes(self) -> int:
        return self.corners.nbytes + self.texture.nbytes

    def on_surface(self, points: Array) -> Doubles:
        """Turn (..., 2) points of the plane into (..., 3). Those off the land become NaN."""
        cells = np.moveaxis(self.grid.cells_of(points) - 0.5, -1, 0)[::-1]
        parts = np.moveaxis(self.corners, -1, 0)
        return np.stack(
            [scipy.ndimage.map_coordinates(one, cells, order=1, cval=np.nan) for one in parts], -1
        )


def draw_landscape(sight: Sight, plane: Projection, viewport: Viewport, has_paths: bool) -> Drawing:
    step = last_step_of(sight)
    is_true = plane.is_whole and step.spatial_bandwidth is None
    land = while_in_use(sight, ("land", plane.key), lambda: _survey_land(sight, plane, is_true))
    around, above = sight.view.turn[0], float(np.clip(sight.view.turn[1] + _RAISED_EYE, 3, 90))
    relief = while_in_use(
        sight,
        ("relief", plane.key, around, above, viewport),
        lambda: paint_relief(land.corners, land.texture, around, above, viewport),
    )

    def in_view(places: Array, may_hide: bool = True) -> Doubles:
        points, is_seen = relief.seen(land.on_surface(plane.of_places(places)))
        return np.where(is_seen[..., None], points, np.nan) if may_hide else points

    marks = _axis_marks(land, relief, plane)
    if (probe := probe_of(sight)) is not None:
        whole, done = (
            in_view(evenly_along(probe.places[None], until, 60), may_hide=False)
            for until in (len(probe.places) - 1, probe_position(sight, probe))
        )
        marks += [
            Lines("path", whole, HIGHLIGHT, 2.2, halo=True),
            Markers("window", _finite(done[:, -1]), HIGHLIGHT, 11),
        ]
    elif has_paths:
        trails = spread_trails(sight, plane)
        points = in_view(trails.so_far(sight, _TRAIL_CORNERS))
        marks += trail_marks(sight, points, trails.colors, backing=1)
    if step.basins is not None and step.basins.bins is not None and arrival(sight):
        marks += mode_marks(sight, in_view(step.basins.modes))

    caption = "Height is the density's square root."
    if not is_true:
        caption = f"The density over {' and '.join(plane.names)} alone: paths climb in more axes."
    axes = plain_projection("landscape", np.empty((0, 2)), aspect=1, kind="3d")
    return Drawing(sight, viewport, _BOUNDS, (relief.raster,), tuple(marks), axes, caption=caption)


def _finite(points: Array) -> Array:
    return np.asarray(points[np.isfinite(points).all(axis=1)])


def _survey_land(sight: Sight, plane: Projection, is_true: bool) -> _Land:
    step, linear = last_step_of(sight), plane.linear
    assert linear is not None
    units = np.linalg.norm(linear, axis=1)  # Of the weighted space, along each axis of the plot.
    is_gaussian = step.method.kernel == "gaussian"
    margin = step.bandwidth * units * (1.8 if is_gaussian else 0.5)
    low, high = np.reshape(plane.bounds, (2, 2)).T + np.array([-margin, margin])
    grid, fine = (
        Viewport(*low, *(high - low) / side, side, side)  # type: ignore[call-arg]
        for side in (_CORNERS, _TEXTURE_SIDE)
    )

    heights: Array
    colors: Array
    if is_true and isinstance(step.terrain, Paths):
        heights = evaluate(step.terrain.coarse, plane.place_at(grid.centres))[0]
    else:
        points = plane.of_tokens(sample_indices(plane.x.size, 200_000)) - low
        bins = binned(np.ascontiguousarray((points / units).T, np.float32), step.bandwidth / 6)
        density = build_density(bins, step.bandwidth, is_gaussian, 0)
        heights = evaluate(density, (grid.centres - low) / units)[0]
    heights = np.sqrt(heights / (heights.max() or 1)).reshape(_CORNERS, _CORNERS).astype(np.float32)
    heights = cv2.GaussianBlur(heights, (0, 0), 0.7)  # Or the hills' feet are saw-toothed.

    if is_true and step.basins is not None:
        colors, is_basin, _ = basin_picture(sight, plane, grid, fine)
        colors = colors * is_basin[..., None] + np.array(GREY) * (1 - is_basin[..., None])
    else:
        colors = grid.enlarged(_nearby_colors(sight, plane, grid), fine)
    levels = grid.enlarged(heights, fine)
    lines = 0.22 * contour_lines(_CONTOURS * levels, 1.1)[..., None]
    colors = (
        colors * (1 - lines) + np.where(colors.mean(axis=2, keepdims=True) < 90, 255, 0) * lines
    )
    # The plain, where there is next to no density, fades to a faint grey floor.
    solid = np.clip(levels / 0.035, 0, 1)[..., None]
    texture = np.dstack([colors * solid + np.array(GREY) * (1 - solid), 34 + 221 * solid])

    ground = (grid.centres - (low + high) / 2) / units
    ground /= np.linalg.norm(ground[0])
    corners = np.dstack([ground.reshape(_CORNERS, _CORNERS, 2), _PEAK * heights - _SUNK])
    return _Land(grid, corners.astype(np.float32), texture.clip(0, 255).astype(np.uint8))


def _nearby_colors(sight: Sight, plane: Projection, grid: Viewport) -> Floats:
    """Return for each cell the mean of the segment colours of the tokens around it."""
    tokens = sample_indices(plane.x.size, 100_000)
    colors = (sight.snapshot.final or sight.snapshot).segment_colors(tokens)
    columns, rows = grid.cells_of(plane.of_tokens(tokens)).clip(0, _CORNERS - 1).astype(np.intp).T
    sums = np.dstack(
        [
            np.bincount(rows * _CORNERS + columns, part, _CORNERS**2).reshape(_CORNERS, _CORNERS)
            for part in (*colors.T, np.ones(len(tokens)))
        ]
    )
    near = cv2.GaussianBlur(sums, (0, 0), 1.5) + 0.01 * cv2.GaussianBlur(sums, (0, 0), 8)
    near += 1e-9 * np.array([*GREY, 1])
    return np.asarray(near[..., :3] / near[..., 3:], np.float32)


def _axis_marks(land: _Land, relief: Relief, plane: Projection) -> list[Mark]:
    """Name the two edges of the ground that are nearest to the viewer, with their ranges."""
    ends, marks = land.corners[-1, -1, :2].astype(float), list[Mark]()
    for axis, values in enumerate((land.grid.xs, land.grid.ys)):
        along, outward = np.eye(3)[axis] * ends[axis], np.eye(3)[1 - axis]
        outward *= -1 if relief.camera[2] @ outward > 0 else 1
        middle = outward * ends[1 - axis] - [0, 0, _SUNK]
        edge = relief.seen(np.array([middle - along, middle + along]))[0]
        words = relief.seen(middle + 0.13 * outward + np.outer([-0.66, 0, 0.66], along))[0]
        first, last = (
            number_text(value, 2) for value in np.interp([-0.66, 0.66], [-1, 1], values[[0, -1]])
        )
        marks += [
            Lines("axis", edge[None], GREY, 1.2, arrows=True),
            Texts("axis name", words[1:2], [plane.names[axis]], halo=True),
            Texts("axis range", words[::2], [first, last], GREY, scale=0.9),
        ]
    return marks
