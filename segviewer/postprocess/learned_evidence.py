"""What the networks say about a border: further columns of an Adjacency, and evidence from them."""

import cv2
import numpy as np

from segviewer.core.arrays import Doubles, Floats, Ints, expit
from segviewer.core.jit import jit
from segviewer.maps.catalog import Maps
from segviewer.maps.cues import resized
from segviewer.maps.learned.boundaries import learned_boundaries
from segviewer.maps.learned.description import included_patches
from segviewer.maps.learned.upsampling import region_means
from segviewer.postprocess.adjacency import (
    AREA,
    FRAME,
    LENGTH,
    OUTLINE,
    REGION_COLUMNS,
    Adjacency,
    measure_adjacency,
)

# A region's further columns are sums over it, but for the first, which is along its outline.
# The embedding's values take the rest, after their squared length.
CHANCE_AROUND, CHANCE_WITHIN, HEIGHT, SQUARES, EMBEDDING = range(REGION_COLUMNS, REGION_COLUMNS + 5)
CHANCE, ODDS, CLEAR, GAP = range(3, 7)  # A border's further columns.
DIAGONAL = 2  # The context's.

_ALONG, _SIDES, _SHAPE = "learned boundary", "learned features", "size and shape"
# Each name, with the reason that it is part of.
LEARNED_EVIDENCE = {
    "chance of a boundary": _ALONG,
    "odds of a boundary": _ALONG,
    "share with a clear boundary": _ALONG,
    "share with no boundary": _ALONG,
    "length": _SHAPE,
    "share of the larger outline": _SHAPE,
    "distance in the embedding": _SIDES,
    "cosine in the embedding": _SIDES,
    "chance around the smaller": _ALONG,
    "chance within the smaller": _ALONG,
    "height of the smaller": _SHAPE,
    "variance of the smaller": _SIDES,
    "chance around the larger": _ALONG,
    "chance within the larger": _ALONG,
    "height of the larger": _SHAPE,
    "variance of the larger": _SIDES,
}


def measure_learned_adjacency(regions: Ints, count: int, maps: Maps) -> Adjacency:
    """As `measure_adjacency`, with the further columns."""
    odds = learned_boundaries(maps).odds
    ridges = cv2.dilate(resized(odds, maps.cues().shape[1:]), np.ones((3, 3), np.uint8))
    along = np.stack([expit(ridges), ridges, expit(3 * ridges), expit(-3 * (ridges + 2))])
    sums, pairs, borders, context = measure_adjacency(regions, count, maps, along)

    around = sum(np.bincount(side, borders[:, CHANCE], count) for side in pairs.T)
    heights = np.broadcast_to(np.linspace(0.5, -0.5, len(odds))[:, None], odds.shape)
    within = np.stack([expit(odds), heights]), _embedding(maps)
    further = [region_means(planes, regions, count) * sums[:, [AREA]] for planes in within]
    context = np.append(context, np.hypot(*regions.shape))
    return Adjacency(np.column_stack([sums, around, *further]), pairs, borders, context)


def _embedding(maps: Maps) -> Floats:
    """Return its squared length and its values, centred, at twice the patches' grid."""
    included, values = included_patches(maps), learned_boundaries(maps).embedding
    values = (values - values[:, included].mean(axis=1)[:, None, None]) / 4
    shape = tuple(2 * length for length in included.shape)
    return np.stack([resized(plane, shape) for plane in ((values**2).sum(axis=0), *values)])


@jit
def write_learned_evidence(
    small: Doubles, large: Doubles, border: Doubles, context: Doubles, evidence: Doubles
) -> None:
    """Fill `evidence` with the values of `LEARNED_EVIDENCE`."""
    product = small_square = large_square = 0.0
    for column in range(EMBEDDING, len(small)):
        one, other = small[column] / small[AREA], large[column] / large[AREA]
        product += one * other
        small_square += one * one
        large_square += other * other
    evidence[:4] = border[CHANCE : GAP + 1] / border[LENGTH]
    evidence[4] = np.log(border[LENGTH] / context[DIAGONAL] + 0.002)
    evidence[5] = border[LENGTH] / large[OUTLINE]
    evidence[6] = np.log(small_square + large_square - 2 * product + 0.005)
    evidence[7] = product / np.sqrt(small_square * large_square + 1e-6)
    for first, region, square in (8, small, small_square), (12, large, large_square):
        evidence[first] = region[CHANCE_AROUND] / (region[OUTLINE] - region[FRAME])
        evidence[first + 1] = np.log(region[CHANCE_WITHIN] / region[AREA] + 0.01)
        evidence[first + 2] = region[HEIGHT] / region[AREA]
        evidence[first + 3] = np.log(region[SQUARES] / region[AREA] - square + 0.005)
