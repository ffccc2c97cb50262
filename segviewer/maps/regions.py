"""Operations on region maps: (rows, columns) of int32, numbered from 0, with -1 left out."""

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats, Ints
from segviewer.core.groups import find_root, group_means, join, look_up, number_groups
from segviewer.core.jit import jit
from segviewer.core.pair_keys import distinct_keys, distinct_pairs
from segviewer.core.work import checkpoint, map_chunks
from segviewer.maps.levels import rows_per_chunk


def connected_pieces(regions: Ints) -> tuple[Ints, int]:
    """Give each 4-connected piece its own number. Return the new map and the count."""
    parents = _link_equal_neighbours(regions)
    return parents.reshape(regions.shape), number_groups(parents)


def renumbered(regions: Ints, numbers: Array) -> Ints:
    """Give region i the number `numbers[i]`."""
    return look_up(np.append(numbers, -1).astype(np.int32), regions)


def touching_pairs(regions: Ints) -> tuple[Ints, Ints]:
    """Return each pair of regions that share a side, once, with the lower number first."""
    parts = map_chunks(
        lambda *rows: distinct_keys(_touching_keys(regions, *rows)),
        len(regions),
        rows_per_chunk(regions),
    )
    return distinct_pairs(np.concatenate(parts))


def merge_regions(
    regions: Ints, count: int, planes: Floats, min_size: int = 0, join_below: float = 0
) -> tuple[Ints, int]:
    """Absorb regions of under `min_size` pixels, then join those with means within `join_below`.

    `planes` holds the features of each pixel. The most similar neighbours go first.
    """
    means, sizes = group_means(planes, regions, count)
    first, second = touching_pairs(regions)
    parents = np.arange(count, dtype=np.int32)
    for size_limit, distance_limit in (min_size, 0.0), (0, float(join_below)):
        while size_limit or distance_limit:
            checkpoint()
            rule = parents, means, sizes, size_limit, distance_limit
            distances = _distances_if_joinable(first, second, *rule)
            candidates = np.flatnonzero(distances < np.inf)
            if candidates.size == 0:
                break
            # Ties go to the earlier pair, whichever sort the processor is given.
            keys = distances[candidates].view(np.int32).astype(np.int64) << 32 | candidates
            order = np.sort(keys) & 0xFFFFFFFF
            _join_in_order(first[order], second[order], *rule)
    count = number_groups(parents)
    return renumbered(regions, parents), count


@jit
def _link_equal_neighbours(regions: Ints) -> Ints:
    rows, columns = regions.shape
    parents = np.empty(rows * columns, np.int32)
    for row in range(rows):
        for column in range(columns):
            region, here = regions[row, column], row * columns + column
            as_left = column > 0 and regions[row, column - 1] == region
            parents[here] = -1 if region < 0 else parents[here - 1] if as_left else here
            as_above = region >= 0 and row > 0 and regions[row - 1, column] == region
            if as_above and not (as_left and regions[row - 1, column - 1] == region):
                join(parents, here, here - columns)
    return parents


@jit
def _touching_keys(regions: Ints, start: int, stop: int) -> Array:
    rows, columns = regions.shape
    keys = np.empty(2 * (stop - start) * columns, np.int64)
    found = 0
    for row in range(start, stop):
        below = min(row + 1, rows - 1)
        for column in range(columns):
            here = regions[row, column]
            for there in regions[row, min(column + 1, columns - 1)], regions[below, column]:
                if here != there and min(here, there) >= 0:
                    keys[found] = np.int64(min(here, there)) << 32 | max(here, there)
                    found += 1
    return keys[:found]


@jit
def _distance_if_joinable(
    one: int, other: int, means: Doubles, sizes: Doubles, min_size: int, join_below: float
) -> float:
    squared = 0.0
    for feature in range(means.shape[1]):
        squared += (means[one, feature] - means[other, feature]) ** 2
    joinable = min(sizes[one], sizes[other]) < min_size or squared < join_below**2
    return min(squared, 1e38) if joinable and one != other else np.inf


@jit
def _distances_if_joinable(
    first: Ints,
    second: Ints,
    parents: Ints,
    means: Doubles,
    sizes: Doubles,
    min_size: int,
    join_below: float,
) -> Floats:
    distances = np.empty(first.size, np.float32)
    for pair in range(first.size):
        one, other = find_root(parents, first[pair]), find_root(parents, second[pair])
        distances[pair] = _distance_if_joinable(one, other, means, sizes, min_size, join_below)
    return distances


@jit
def _join_in_order(
    first: Ints,
    second: Ints,
    parents: Ints,
    means: Doubles,
    sizes: Doubles,
    min_size: int,
    join_below: float,
) -> None:
    for pair in range(first.size):
        one, other = find_root(parents, first[pair]), find_root(parents, second[pair])
        if _distance_if_joinable(one, other, means, sizes, min_size, join_below) < np.inf:
            kept, gone = min(one, other), max(one, other)
            parents[gone] = kept
            sizes[kept] += sizes[gone]
            for feature in range(means.shape[1]):
                difference = means[gone, feature] - means[kept, feature]
                means[kept, feature] += difference * sizes[gone] / sizes[kept]
