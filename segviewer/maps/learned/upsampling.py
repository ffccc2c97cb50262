"""Carries values from a coarse grid to a fine one, so that they change where its colours do.

This is joint bilateral upsampling (Kopf and others, 2007): a fine pixel takes from the coarse
cells around it, and takes most from those of its own colour.
"""

from typing import Any

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats, Ints, spread
from segviewer.core.jit import inlined, jit
from segviewer.core.work import map_chunks
from segviewer.maps.levels import rows_per_chunk

# A cell has a quarter of the say when its colour is off by this share of the image's spread.
_ALIKE = 0.3
_FAINTEST = 4.0  # Smaller differences of colour are noise.


def upsampled(values: Floats, coarse_colors: Floats, colors: Floats, reach: int) -> Floats:
    """Enlarge planes to the size of `colors`, from the cells within `reach` of each pixel."""
    fine = np.empty((len(values), *colors.shape[1:]), np.float32)
    arrays: Any = (
        _plain(values),
        *_colors(coarse_colors, colors),
        *_taps(values, colors, reach),
        fine,
    )
    map_chunks(lambda *rows: _blend(*arrays, *rows), fine.shape[1], rows_per_chunk(fine[0]))
    return fine


def upsampled_regions(regions: Ints, coarse_colors: Floats, colors: Floats) -> Ints:
    """Enlarge a region map: each pixel joins the region whose cells have the most say in it."""
    fine = np.empty(colors.shape[1:], np.int32)
    arrays: Any = regions, *_colors(coarse_colors, colors), *_taps(regions, colors, 2), fine
    map_chunks(lambda *rows: _vote(*arrays, *rows), len(fine), rows_per_chunk(fine))
    return fine


def region_means(planes: Floats, regions: Ints, count: int) -> Doubles:
    """Return (count, values): each region's mean of planes that may be coarser than its map."""
    rows, columns = (
        (2 * np.arange(many) + 1) * few // (2 * many)
        for few, many in zip(planes.shape[1:], regions.shape, strict=True)
    )
    sums = _sum_runs(_plain(planes.transpose(1, 2, 0)), regions, count, rows, columns)
    return sums[:, :-1] / np.maximum(sums[:, -1:], 1)


def _plain(planes: Array) -> Floats:
    return np.require(planes, np.float32, ["C", "W"])


def _colors(coarse: Floats, fine: Floats) -> tuple[Floats, Floats, np.float32]:
    """Return both, and the factor for their squared differences."""
    alike = max(_ALIKE * spread(coarse.reshape(len(coarse), -1)), _FAINTEST)
    return _plain(coarse), _plain(fine), np.float32(alike**-2)


def _taps(coarse: Array, fine: Array, reach: int) -> list[Array]:
    """For rows, then columns: the coarse lines near each fine one, and their weights."""
    taps = []
    for few, many in zip(coarse.shape[-2:], fine.shape[-2:], strict=True):
        places = (np.arange(many) + 0.5) * few / many - 0.5
        lines = np.floor(places) + np.arange(1 - reach, reach + 1)[:, None]
        weights = np.cos((lines - places) * (np.pi / 2 / reach)) ** 2
        taps += [lines.clip(0, few - 1).astype(np.uint32), weights.astype(np.float32)]
    return taps


@inlined
def _likeness(squared_difference: np.float32) -> np.float32:
    """It has a long tail, so that a pixel unlike every cell still takes from the nearest."""
    root = np.float32(1) / (np.float32(1) + squared_difference)
    return root * root


@jit
def _blend(
    values: Floats,
    coarse_colors: Floats,
    colors: Floats,
    sharpness: np.float32,
    rows: Array,
    row_weights: Floats,
    columns: Array,
    column_weights: Floats,
    fine: Floats,
    start: int,
    stop: int,
) -> None:
    width = fine.shape[2]
    says, total = np.empty(width, np.float32), np.empty(width, np.float32)
    for row in range(start, stop):
        fine[:, row], total[:] = 0, 0
        for down in range(len(rows)):
            for across in range(len(columns)):
                line, cells, nearness = rows[down, row], columns[across], column_weights[across]
                says[:] = 0
                for color in range(len(colors)):
                    own, theirs = colors[color, row], coarse_colors[color, line]
                    for column in range(width):
                        says[column] += (own[column] - theirs[cells[column]]) ** 2
                for column in range(width):
                    says[column] = (
                        _likeness(sharpness * says[column])
                        * nearness[column]
                        * row_weights[down, row]
                    )
                    total[column] += says[column]
                for value in range(len(values)):
                    own, theirs = fine[value, row], values[value, line]
                    for column in range(width):
                        own[column] += says[column] * theirs[cells[column]]
        for value in range(len(values)):
            own = fine[value, row]
            for column in range(width):
                own[column] /= total[column]


@jit
def _vote(
    regions: Ints,
    coarse_colors: Floats,
    colors: Floats,
    sharpness: np.float32,
    rows: Array,
    row_weights: Floats,
    columns: Array,
    column_weights: Floats,
    fine: Ints,
    start: int,
    stop: int,
) -> None:
    votes = np.zeros(regions.max() + 1, np.float32)
    for row in range(start, stop):
        for column in range(fine.shape[1]):
            # Where the inner cells and the corners agree, as they mostly do, no vote is needed.
            left, right = columns[1, column], columns[2, column]
            winner = regions[rows[1, row], left]
            is_settled = (
                winner == regions[rows[1, row], right]
                and winner == regions[rows[2, row], left]
                and winner == regions[rows[2, row], right]
                and winner == regions[rows[0, row], columns[0, column]]
                and winner == regions[rows[0, row], columns[3, column]]
                and winner == regions[rows[3, row], columns[0, column]]
                and winner == regions[rows[3, row], columns[3, column]]
            )
            if not is_settled:
                for down in range(4):
                    for across in range(4):
                        line, cell, squared = (
                            rows[down, row],
                            columns[across, column],
                            np.float32(0),
                        )
                        for color in range(len(colors)):
                            difference = (
                                colors[color, row, column] - coarse_colors[color, line, cell]
                            )
                            squared += difference * difference
                        region = regions[line, cell]
                        nearness = row_weights[down, row] * column_weights[across, column]
                        votes[region] += _likeness(sharpness * squared) * nearness
                        if votes[region] > votes[winner]:
                            winner = region
                for down in range(4):
                    for across in range(4):
                        votes[regions[rows[down, row], columns[across, column]]] = 0
            fine[row, column] = winner


@jit
def _sum_runs(cells: Floats, regions: Ints, count: int, rows: Array, columns: Array) -> Doubles:
    """Pixels in a run of one region and one cell are added at once. The last column counts them."""
    values, width = cells.shape[2], regions.shape[1]
    sums = np.zeros((count, values + 1))
    for row in range(len(regions)):
        first = 0
        for end in range(1, width + 1):
            region = regions[row, first]
            if end < width and regions[row, end] == region and columns[end] == columns[first]:
                continue
            if region >= 0:
                for value in range(values):
                    sums[region, value] += (end - first) * cells[rows[row], columns[first], value]
                sums[region, values] += end - first
            first = end
    return sums
