"""Where k-means starts, and the sample that it tries its starts on."""

import numpy as np

from segviewer.core.arrays import Doubles, Floats, sample_indices
from segviewer.core.jit import jit
from segviewer.core.lanes import (
    WIDE,
    aligned_zeros,
    load_wide,
    minimum,
    repeated_wide,
    store,
    total,
)
from segviewer.core.work import checkpoint
from segviewer.methods.kmeans.kernels import further_than, squared_distances, squares_from

SAMPLE_SIZE = 16_000
_TILE_VALUES = 5120  # So many stay in the nearest cache, and can be summed as float32.
_CANDIDATES = 16  # The usual 2 + ln K leave a poor local minimum about twice as often.


def spread_centres(
    planes: Floats, weights: Floats | None, count: int, random: np.random.Generator
) -> Doubles:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007).

    Draw a few candidates, each with probability proportional to its squared distance from the
    centres so far, and keep the one that lowers the cost most. Fewer distinct points than `count`
    give fewer centres.
    """
    size = planes.shape[1]
    table = aligned_zeros(len(planes) + 2, size + -size % WIDE)
    table[:-2, :size], table[-2, :size], table[-1] = (
        planes,
        1 if weights is None else weights,
        np.inf,
    )
    odds = table[-2].cumsum(dtype=np.float64)
    centres: list[Floats] = []
    while len(centres) < count and odds[-1] > 0:
        checkpoint()
        draws = random.random(_CANDIDATES if centres else 1) * odds[-1]
        candidates = planes.T[odds.searchsorted(draws, side="right")].copy()
        centres.append(candidates[_add_best(table, candidates, odds)])
    return np.array(centres, np.float64)


@jit
def _add_best(table: Floats, candidates: Floats, odds: Doubles) -> int:
    """Return the candidate that lowers the cost most, and bring `table` and `odds` up to date.

    Under its planes, `table` has each point's weight, and its squared distance from the centres.
    """
    weight, least, size = len(table) - 2, len(table) - 1, table.shape[1]
    costs = np.zeros(len(candidates))
    tile = WIDE * max(1, _TILE_VALUES // (WIDE * len(table)))
    for start in range(0, size, tile):
        for candidate in range(len(candidates)):
            cost = repeated_wide(0)
            for first in range(start, min(start + tile, size), WIDE):
                squares = squares_from(table, first, candidates, candidate)
                squares = minimum(squares, load_wide(table, (least, first)))
                cost += squares * load_wide(table, (weight, first))
            costs[candidate] += total(cost)
    best, so_far = 0, 0.0
    for candidate in range(len(costs)):  # A kernel that calls `argmin` imports SciPy as it loads.
        best = candidate if costs[candidate] < costs[best] else best
    for first in range(0, size, WIDE):
        squares = squares_from(table, first, candidates, best)
        store(table, (least, first), minimum(squares, load_wide(table, (least, first))))
    for point in range(size):
        so_far += table[weight, point] * table[least, point]
        odds[point] = so_far
    return best


def random_centres(
    planes: Floats, weights: Floats | None, count: int, random: np.random.Generator
) -> Doubles:
    """Return `count` random points, passing over repeats of a point already taken."""
    waits = random.exponential(size=(planes.shape[1],))
    if weights is not None:
        waits /= weights
    centres: list[Doubles] = []
    while len(centres) < count and waits.min() < np.inf:
        checkpoint()
        centres.append(planes[:, waits.argmin()].astype(np.float64))
        waits[squared_distances(planes, centres[-1][None]) == 0] = np.inf
    return np.array(centres)


def weighted_sample(planes: Floats, count: int, seed: int) -> tuple[Floats, Floats]:
    """Return points that stand for all the others, and how many each stands for.

    A plain sample would miss a few pixels of a striking colour, so points further out than any in
    the sample are added to it.
    """
    total = planes.shape[1]
    size = max(SAMPLE_SIZE, 40 * count)
    usual = planes.take(sample_indices(total, size, seed), axis=1)
    pilot = np.ascontiguousarray(usual[:, ::8])
    landmarks = spread_centres(pilot, None, min(count, 8), np.random.default_rng(seed))
    missed = further_than(planes, landmarks, squared_distances(usual, landmarks).max())
    unusual = planes.take(missed[sample_indices(missed.size, size, seed)], axis=1)
    sizes = [usual.shape[1], unusual.shape[1]]
    weights = np.repeat(np.array([total - missed.size, missed.size]) / np.maximum(sizes, 1), sizes)
    return np.concatenate([usual, unusual], axis=1), weights.astype(np.float32)
