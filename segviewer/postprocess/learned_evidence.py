"""What the networks say about a border: further columns of an Adjacency, and evidence from them."""

import cv2
import numpy as np
from scipy.special import expit

from segviewer.core.arrays import Doubles, Floats, Ints
from segviewer.core.jit import jit
from segviewer.maps.catalog import Maps
from segviewer.maps.cues import resized
from segviewer.maps.learned.boundaries import learned_boundaries
from segviewer.maps.learned.components import principal_components
from segviewer.maps.learned.description import counted_patches, describe
from segviewer.maps.learned.network import LAYERS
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

_VALUES = 16  # Of each space that regions are compared in.
_SPACES = (*(f"layer {layer}" for layer in LAYERS), "embedding")
_SPACE_COUNT = len(_SPACES)

# A region's further columns are sums over it, but for the first, which is along its outline.
# Each space then has its values, and their squared length.
CHANCE_AROUND, CHANCE_WITHIN, HEIGHT, SPACES = range(REGION_COLUMNS, REGION_COLUMNS + 4)
CHANCE, ODDS, CLEAR, GAP = range(3, 7)  # A border's further columns.
DIAGONAL, MEAN_CHANCE, VARIANCES = range(2, 5)  # The context's.

_ALONG, _SIDES = "learned boundary", "learned features"
# Each name, with the reason that it is part of.
LEARNED_EVIDENCE = {
    "chance of a boundary": _ALONG,
    "odds of a boundary": _ALONG,
    "share with a clear boundary": _ALONG,
    "share with no boundary": _ALONG,
    "chance around the smaller": _ALONG,
    "chance around the larger": _ALONG,
    "chance within the smaller": _ALONG,
    "chance within the larger": _ALONG,
    "chance in the image": _ALONG,
    "length": "size and shape",
    "share of the larger outline": "size and shape",
    "height of the smaller": "size and shape",
    "height of the larger": "size and shape",
    **{
        f"{space}: {measure}": _SIDES
        for space in _SPACES
        for measure in ("distance", "cosine", "smaller's variance", "larger's variance", "variance")
    },
}
_FIRST_OF_SPACES = list(LEARNED_EVIDENCE.values()).index(_SIDES)


def measure_learned_adjacency(regions: Ints, count: int, maps: Maps) -> Adjacency:
    """As `measure_adjacency`, with the further columns."""
    odds = learned_boundaries(maps).odds
    ridges = cv2.dilate(resized(odds, maps.cues().shape[1:]), np.ones((3, 3), np.uint8))
    along = np.stack([expit(ridges), ridges, expit(3 * ridges), expit(-3 * (ridges + 2))])
    sums, pairs, borders, context = measure_adjacency(regions, count, maps, along)

    around = sum(np.bincount(side, borders[:, CHANCE], count) for side in pairs.T)
    heights = np.broadcast_to(np.linspace(0.5, -0.5, len(odds))[:, None], odds.shape)
    within = region_means(np.stack([expit(odds), heights]), regions, count)
    spaces = region_means(maps.cached("evidence", (), lambda: _spaces(maps)), regions, count)
    further = np.column_stack([within, spaces]) * sums[:, [AREA]]
    whole = further.sum(axis=0)
    of_spaces = whole[2:].reshape(_SPACE_COUNT, -1)
    variances = of_spaces[:, -1] - (of_spaces[:, :-1] ** 2).sum(axis=1)
    context = np.concatenate([context, [np.hypot(*regions.shape), whole[0]], variances])
    return Adjacency(np.column_stack([sums, around, further]), pairs, borders, context)


def _spaces(maps: Maps) -> Floats:
    """Return each space's values, centred, and their squared length, at twice the patches' grid."""
    counted, embedding = counted_patches(maps), learned_boundaries(maps).embedding
    spaces = [
        principal_components(layer[counted], _VALUES).project(layer)
        for layer in describe(maps).descriptors
    ]
    spaces.append((embedding - embedding[:, counted].mean(axis=1)[:, None, None]) / 4)
    planes = [plane for space in spaces for plane in (*space, (space**2).sum(axis=0))]
    return np.stack([resized(plane, tuple(2 * n for n in counted.shape)) for plane in planes])


@jit
def write_learned_evidence(
    small: Doubles, large: Doubles, border: Doubles, context: Doubles, evidence: Doubles
) -> None:
    """Fill `evidence` with the values of `LEARNED_EVIDENCE`."""
    evidence[:4] = border[CHANCE : GAP + 1] / border[LENGTH]
    for side, region in enumerate((small, large)):
        evidence[4 + side] = region[CHANCE_AROUND] / (region[OUTLINE] - region[FRAME])
        evidence[6 + side] = np.log(region[CHANCE_WITHIN] / region[AREA] + 0.01)
        evidence[11 + side] = region[HEIGHT] / region[AREA]
    evidence[8] = np.log(context[MEAN_CHANCE] + 0.01)
    evidence[9] = np.log(border[LENGTH] / context[DIAGONAL] + 0.002)
    evidence[10] = border[LENGTH] / large[OUTLINE]
    for space in range(_SPACE_COUNT):
        first = SPACES + space * (_VALUES + 1)
        product = small_square = large_square = 0.0
        for column in range(first, first + _VALUES):
            one, other = small[column] / small[AREA], large[column] / large[AREA]
            product += one * other
            small_square += one * one
            large_square += other * other
        of_space = evidence[_FIRST_OF_SPACES + 5 * space :]
        of_space[0] = np.log(small_square + large_square - 2 * product + 0.005)
        of_space[1] = product / np.sqrt(small_square * large_square + 1e-6)
        of_space[2] = np.log(small[first + _VALUES] / small[AREA] - small_square + 0.005)
        of_space[3] = np.log(large[first + _VALUES] / large[AREA] - large_square + 0.005)
        of_space[4] = np.log(context[VARIANCES + space] + 0.005)
