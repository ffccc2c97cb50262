"""SLIC superpixels (Achanta and others, 2012): k-means on colour and position, kept local."""

import numpy as np

from segviewer.core.arrays import Bools, Doubles, Floats, Ints
from segviewer.core.groups import group_means
from segviewer.core.jit import jit
from segviewer.core.work import map_chunks
from segviewer.maps.levels import rows_per_chunk
from segviewer.maps.regions import connected_pieces, merge_regions
from segviewer.settings.tokens import Superpixels
from segviewer.tokens.sets import SUPERPIXELS, Regions

_ITERATIONS = 8
_SAMPLES_ACROSS = 9  # Centres settle on a lattice with about this many pixels across a superpixel.


def starting_grid(shape: tuple[int, ...], mask: Bools | None, count: int) -> tuple[int, int]:
    """Return the rows and columns of a grid that has about `count` cells on the included pixels."""
    rows, columns = shape
    included = rows * columns if mask is None else np.count_nonzero(mask)
    cells = count * rows * columns / max(included, 1)
    grid_rows = int(np.clip(round(np.sqrt(cells * rows / columns)), 1, min(rows, np.ceil(cells))))
    return grid_rows, int(np.clip(round(cells / grid_rows), 1, columns))


def find_superpixels(planes: Floats, mask: Bools | None, settings: Superpixels) -> Regions:
    rows, columns = planes.shape[1:]
    grid = starting_grid((rows, columns), mask, settings.count)
    cell = rows / grid[0], columns / grid[1]

    stride = max(1, int(min(cell) / _SAMPLES_ACROSS))
    sample = np.ascontiguousarray(planes[:, ::stride, ::stride])
    sample_mask = None if mask is None else mask[::stride, ::stride]
    with_position = np.concatenate([sample, stride * np.indices(sample.shape[1:], np.float32)])

    def assign(values: Floats, included: Bools | None, step: int, centres: Doubles) -> Ints:
        regions = np.empty(values.shape[1:], np.int32)
        layout = grid[1], *cell, step, settings.compactness
        map_chunks(
            lambda *band: _assign(values, centres, *layout, regions, *band),
            len(regions),
            rows_per_chunk(regions),
        )
        if included is not None:
            regions[~included] = -1
        return regions

    centres = np.empty((0, len(with_position)))  # With no centres, pixels go to their grid cell.
    for _ in range(_ITERATIONS):
        regions = assign(sample, sample_mask, stride, centres)
        centres, sizes = group_means(with_position, regions, grid[0] * grid[1])
        centres[sizes == 0, -2] = -np.inf

    pieces, count = connected_pieces(assign(planes, mask, 1, centres))
    fragment = round(cell[0] * cell[1] / 4)
    return Regions(SUPERPIXELS, *merge_regions(pieces, count, planes, min_size=fragment))


@jit
def _assign(
    planes: Floats,
    centres: Doubles,
    grid_columns: int,
    cell_height: float,
    cell_width: float,
    step: int,
    compactness: float,
    regions: Ints,
    start: int,
    stop: int,
) -> None:
    """Give each pixel of some rows the nearest of the centres within a cell's size of it."""
    features, _, columns = planes.shape
    for row in range(start, stop):
        first_cell = int((row * step + 0.5) / cell_height) * grid_columns
        for column in range(columns):
            regions[row, column] = first_cell + int((column * step + 0.5) / cell_width)
    least = np.full((stop - start, columns), np.inf, np.float32)
    distances = np.empty(columns, np.float32)
    pull = np.float32((compactness * step) ** 2 / (cell_height * cell_width))
    for centre in range(len(centres)):
        at_row, at_column = centres[centre, features] / step, centres[centre, features + 1] / step
        if not start - cell_height / step <= at_row <= stop + cell_height / step:
            continue
        left = max(0, int(at_column - cell_width / step))
        width = min(columns, int(at_column + cell_width / step) + 1) - left
        top, bottom = int(at_row - cell_height / step), int(at_row + cell_height / step) + 1
        for row in range(max(start, top), min(stop, bottom)):
            down, first_across = np.float32(row - at_row), np.float32(left - at_column)
            for offset in range(width):
                distances[offset] = pull * (down**2 + (first_across + np.float32(offset)) ** 2)
            for feature in range(features):
                values, value = planes[feature, row, left:], np.float32(centres[centre, feature])
                for offset in range(width):
                    distances[offset] += (values[offset] - value) ** 2
            best, owners = least[row - start, left:], regions[row, left:]
            for offset in range(width):
                closer = distances[offset] < best[offset]
                owners[offset] = np.int32(centre) if closer else owners[offset]
                best[offset] = distances[offset] if closer else best[offset]
