"""Where k-means starts, and the sample that it tries its starts on."""

import numpy as np

from segviewer.core.arrays import Doubles, Floats, sample_indices
from segviewer.core.work import checkpoint
from segviewer.methods.kmeans.kernels import costs_with_each, further_than, squared_distances

SAMPLE_SIZE = 16_000
_CANDIDATES = 16  # The usual 2 + ln K leave a poor local minimum about twice as often.


def spread_centres(
    planes: Floats, weights: Floats | None, count: int, random: np.random.Generator
) -> Doubles:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007).

    Draw a few candidates, each with probability proportional to its squared distance from the
    centres so far, and keep the one that lowers the cost most. Fewer distinct points than `count`
    give fewer centres.
    """
    shares = np.ones(planes.shape[1], np.float32) if weights is None else weights
    least = np.full_like(shares, np.inf)
    odds = shares.cumsum(dtype=np.float64)
    centres: list[Doubles] = []
    while len(centres) < count and odds[-1] > 0:
        checkpoint()
        draws = random.random(_CANDIDATES if centres else 1) * odds[-1]
        candidates = planes.T[odds.searchsorted(draws, side="right")].copy()
        best = costs_with_each(planes, shares, least, candidates).argmin()
        centres.append(candidates[best].astype(np.float64))
        np.minimum(least, squared_distances(planes, centres[-1][None]), out=least)
        odds = (shares * least).astype(np.float64).cumsum()
    return np.array(centres)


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
