"""Superpixels whose borders lie on learned boundaries: waterpixels (Machairas and others, 2015).

The odds of a boundary are a landscape. Water rises from the lowest point of each cell of a grid,
and a border forms where two floods meet, which is along a ridge if there is one.
"""

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Floats, Ints
from segviewer.core.jit import jit
from segviewer.maps.catalog import Maps
from segviewer.maps.cues import resized_copy, working_shape
from segviewer.maps.learned.boundaries import learned_boundaries
from segviewer.maps.learned.upsampling import upsampled_regions
from segviewer.maps.regions import connected_pieces, merge_regions
from segviewer.settings.tokens import Superpixels
from segviewer.tokens.sets import SUPERPIXELS, Regions
from segviewer.tokens.superpixels import starting_grid

_FLOODED_PIXELS = 750_000  # A larger image is flooded at this size.
_FRAGMENT = 0.1  # Of a cell. Smaller pieces join a neighbour.
_LEVELS = 2048
_RISE = 0.02  # In log odds, across a cell, for each unit of compactness.


def find_waterpixels(maps: Maps, mask: Bools | None, settings: Superpixels) -> Regions:
    grid = starting_grid(maps.image.shape, mask, settings.count)
    regions = _watershed(maps, grid, settings.compactness)
    if mask is not None:
        regions[~mask] = -1
    fragment = round(_FRAGMENT * regions.size / (grid[0] * grid[1]))
    pieces = connected_pieces(regions)
    return Regions(SUPERPIXELS, *merge_regions(*pieces, maps.appearance(), min_size=fragment))


def _watershed(maps: Maps, grid: tuple[int, int], compactness: float) -> Ints:
    """Return a region map at full size, with a region for each cell of the grid."""
    shape = working_shape(maps.image.shape, _FLOODED_PIXELS)
    odds = cv2.GaussianBlur(learned_boundaries(maps).odds, (0, 0), 0.6)
    # Cubic interpolation lets a ridge run between two pixels of the guide.
    how = cv2.INTER_AREA if odds.size > shape[0] * shape[1] else cv2.INTER_CUBIC
    odds = cv2.resize(odds, shape[::-1], interpolation=how)
    regions = flood(np.asarray(odds, np.float32), grid, compactness * _RISE)
    if shape == maps.image.shape:
        return regions
    colors = maps.appearance()
    return upsampled_regions(regions, resized_copy(colors, maps.image.mask, shape), colors)


def flood(heights: Floats, grid: tuple[int, int], rise: float) -> Ints:
    """Return the watershed of a landscape from the lowest point of each cell of a grid.

    To each flood, the ground seems `rise` higher a cell away from its spring, so it stays compact.
    """
    springs = _springs(heights, *grid)
    per_level = (float(np.ptp(heights)) + 2 * rise) / _LEVELS or 1.0
    slope = rise / np.sqrt(heights.size / len(springs))
    return _flood((heights - heights.min()) / np.float32(per_level), springs, slope / per_level)


@jit
def _springs(heights: Floats, grid_rows: int, grid_columns: int) -> Array:
    """Return each cell's lowest pixel. Its rim is passed over, or springs would come in pairs."""
    rows, columns = heights.shape
    grid_rows, grid_columns = min(grid_rows, rows), min(grid_columns, columns)
    springs = np.empty(grid_rows * grid_columns, np.int64)
    for cell in range(len(springs)):
        down, across = divmod(cell, grid_columns)
        top, bottom = down * rows // grid_rows, (down + 1) * rows // grid_rows
        left, right = across * columns // grid_columns, (across + 1) * columns // grid_columns
        rim = min(bottom - top, right - left) // 8
        inner = heights[top + rim : bottom - rim, left + rim : right - rim]
        row, column = divmod(inner.argmin(), inner.shape[1])
        springs[cell] = (top + rim + row) * columns + left + rim + column
    return springs


@jit
def _flood(levels: Floats, springs: Array, slope: float) -> Ints:
    """Meyer's flooding. Each level has a queue of pixels, kept as a linked list."""
    rows, columns = levels.shape
    level_of = levels.ravel()
    regions, following = np.full(levels.size, -1, np.int32), np.full(levels.size, -1, np.int32)
    first, last = np.full(_LEVELS, -1, np.int32), np.full(_LEVELS, -1, np.int32)

    def reach(pixel: int, region: int, water: int) -> None:
        spring = springs[region]
        away = np.hypot(pixel // columns - spring // columns, pixel % columns - spring % columns)
        level = min(max(int(level_of[pixel] + slope * away), water), _LEVELS - 1)
        regions[pixel] = region
        if first[level] < 0:
            first[level] = pixel
        else:
            following[last[level]] = pixel
        last[level] = pixel

    for region in range(len(springs)):
        reach(springs[region], region, 0)
    for water in range(_LEVELS):
        while first[water] >= 0:
            pixel = first[water]
            first[water] = following[pixel]
            row, column = divmod(pixel, columns)
            for down, across in (0, 1), (1, 0), (0, -1), (-1, 0):
                neighbour = pixel + down * columns + across
                is_inside = 0 <= row + down < rows and 0 <= column + across < columns
                if is_inside and regions[neighbour] < 0:
                    reach(neighbour, regions[pixel], water)
    return regions.reshape(rows, columns)
