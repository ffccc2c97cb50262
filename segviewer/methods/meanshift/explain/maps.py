"""Maps of a plane that shows the whole space: the density's contours, and the modes' basins."""

from dataclasses import replace

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bytes, Floats
from segviewer.methods.meanshift.explain.moments import GREY, last_step_of, mode_labels
from segviewer.methods.meanshift.explain.probes import basins_of
from segviewer.methods.meanshift.fast.paths import Paths
from segviewer.methods.meanshift.fast.windows import evaluate
from segviewer.render.drawing import Raster
from segviewer.render.viewport import Viewport
from segviewer.views.projection import Projection
from segviewer.views.sight import Sight

_CONTOURS = 8
_CONTOUR_POWER = 0.4  # Levels crowd towards zero, so that low hills show beside a tall peak.
_SOFTNESS = 1.2  # In cells.
_MOST_BASINS = 24
_TINT, _BORDER = 0.17, 0.75


def contour_raster(sight: Sight, projection: Projection, viewport: Viewport) -> Raster:
    terrain, grid = last_step_of(sight).terrain, _with_cells_of(viewport, 6)
    assert isinstance(terrain, Paths)
    heights = evaluate(terrain.coarse, projection.place_at(grid.centres))[0]
    peak = max(heights.max(), terrain.heights.max()) or 1  # Levels stay put as the view pans.
    heights = (heights / peak).reshape(grid.height, grid.width).astype(np.float32)
    levels = _CONTOURS * grid.enlarged(heights**_CONTOUR_POWER, viewport)
    if not terrain.fine.is_gaussian:  # The lowest line would only trace the edge of the basins.
        levels = np.maximum(levels, 1)
    pixels = np.full((*levels.shape, 4), (*GREY, 0), np.uint8)
    pixels[..., 3] = 150 * contour_lines(levels, viewport.density)
    return Raster(pixels, viewport)


def contour_lines(levels: Floats, width: float) -> Floats:
    """Return how much of each cell is covered by smooth lines at levels ½, 1½, 2½…"""
    slopes = (cv2.Sobel(levels, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    slope = np.maximum(cv2.magnitude(*slopes), np.float32(1e-6))
    away = np.abs(levels - np.floor(levels) - np.float32(0.5)) / slope
    return np.asarray(np.clip(np.float32(width / 2 + 0.5) - away, 0, 1) * (levels > 0))


def basin_raster(sight: Sight, projection: Projection, viewport: Viewport) -> Raster:
    """Tint each place with the colour of the mode that a path from it reaches."""
    is_line = projection.kind == "histogram"
    if is_line:
        viewport = replace(viewport, top=1.03, step_y=-1.03, height=1)
    colors, is_basin, border = basin_picture(
        sight, projection, _with_cells_of(viewport, 4), viewport
    )
    pixels: Array = cv2.cvtColor(colors, cv2.COLOR_RGB2RGBA)
    pixels[..., 3] = 255 * np.maximum(_TINT * is_basin, _BORDER * border)
    on_border = border > 0
    mix = border[on_border, None] ** 0.3
    pixels[on_border, :3] = colors[on_border] * (1 - mix) + np.array(GREY) * mix
    return Raster(pixels, viewport)


def basin_picture(
    sight: Sight, projection: Projection, grid: Viewport, onto: Viewport
) -> tuple[Bytes, Floats, Floats]:
    """Climb from a grid, and round its corners off on a finer one.

    Return each cell's colour, how far it is inside any basin, and how far on a border of two.
    Specks are left out.
    """
    zones, final = _zones(sight, projection, grid), sight.snapshot.final or sight.snapshot
    found, areas = np.unique(zones[zones >= 0], return_counts=True)
    found = found[np.argsort(-areas, kind="stable")[:_MOST_BASINS]]

    def softened(zone: Array) -> tuple[tuple[slice, slice], Bytes]:
        """Return the part of `onto` that is near a zone, and how far each cell of it is inside."""
        blurred = cv2.GaussianBlur(zone.view(np.uint8) * np.uint8(255), (0, 0), _SOFTNESS)
        left, top, width, height = cv2.boundingRect(blurred)
        scale = np.array([grid.step_x / onto.step_x, grid.step_y / onto.step_y])
        x, y = (scale * [left, top]).astype(int)
        right, bottom = np.minimum(
            np.ceil(scale * [left + width, top + height]), [onto.width, onto.height]
        ).astype(int)
        part = replace(onto, left=onto.left + x * onto.step_x, top=onto.top + y * onto.step_y)
        part = replace(part, width=right - x, height=bottom - y)
        return (slice(y, bottom), slice(x, right)), grid.enlarged(blurred, part)

    best, second, winner, inside = np.zeros((4, onto.height, onto.width), np.uint8)
    for number, mode in enumerate(found):
        near, share = softened(zones == mode)
        winner[near][share > best[near]] = number
        second[near] = np.maximum(second[near], np.minimum(best[near], share))
        best[near] = np.maximum(best[near], share)
    if found.size:
        near, share = softened(np.isin(zones, found))
        inside[near] = share
    steepness = (
        2 * 255 / (_SOFTNESS * 2.5) * abs(onto.step_x / grid.step_x)
    )  # Of a margin, per cell.
    is_basin = np.clip((inside - np.float32(128)) * np.float32(2 / steepness) + 0.5, 0, 1)
    margin = (best - second).astype(np.float32) / np.float32(steepness)
    border = np.clip(0.5 * onto.density + 0.6 - margin, 0, 1) * is_basin
    colors = final.colors[np.append(mode_labels(sight)[found], 0)]
    return colors.take(winner, axis=0), np.asarray(is_basin, np.float32), border


def _zones(sight: Sight, projection: Projection, grid: Viewport) -> Array:
    """Return each cell's mode, or -1. Paths start from a coarse grid, refined near borders."""
    step = last_step_of(sight)
    assert isinstance(step.terrain, Paths) and step.basins is not None
    paths = Paths(step.terrain.coarse, step.terrain.fine, sharing=True)
    kept = np.append(np.where(step.basins.are_specks(), -1, np.arange(len(step.basins.modes))), -1)

    def climb(points: Array) -> Array:
        return np.asarray(kept[basins_of(step, paths.rests(projection.place_at(points)))])

    coarse, around = grid.coarser(4), np.ones((3, 3), np.uint8)
    zones = climb(coarse.centres).reshape(coarse.height, coarse.width).astype(np.float32)
    for finer in grid.coarser(2), grid:
        is_mixed = (cv2.dilate(zones, around) != cv2.erode(zones, around)).view(np.uint8)
        zones = coarse.enlarged(zones, finer, smooth=False)
        doubted = np.flatnonzero(coarse.enlarged(is_mixed, finer, smooth=False))
        zones.flat[doubted], coarse = climb(finer.centres[doubted]), finer
    return zones.astype(np.intp)


def _with_cells_of(viewport: Viewport, pixels: float) -> Viewport:
    return viewport.coarser(max(1, round(pixels * viewport.density)))
