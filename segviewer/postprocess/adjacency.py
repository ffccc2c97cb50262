"""The regions of an image and the borders between them, as sums that add up when regions join."""

from typing import NamedTuple

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Doubles, Floats, Ints, spread
from segviewer.core.groups import group_sizes
from segviewer.core.jit import jit
from segviewer.core.pair_keys import pair_keys
from segviewer.core.work import checkpoint
from segviewer.maps.catalog import Maps
from segviewer.maps.cues import BINS, CUE_NAMES, color_cues, histograms_of
from segviewer.maps.regions import touching_pairs

AREA, OUTLINE, FRAME, HISTOGRAMS = range(4)  # A region's columns. The histograms take the rest.
REGION_COLUMNS = HISTOGRAMS + len(CUE_NAMES) * BINS
LENGTH, STRENGTH, STEP = range(3)  # A border's columns.
_FAINTEST = 0.01  # Weaker edges are all alike on the scale of logarithms.
_FAINT_COLOR = 0.25  # In bins of a* and b*.


class Adjacency(NamedTuple):
    """Areas are shares of the image, and lengths are in pixels.

    regions: area, length of outline, the part of that on the image's frame, the cues' histograms.
    pairs: (borders, 2), the regions on each side.
    borders: length, and the sums along it of log edge strength and of the step in colour.
    context: of the whole image: the log of its mean edge strength, and its greyness from 0 to 1.
    """

    regions: Doubles
    pairs: Ints
    borders: Doubles
    context: Doubles


def measure_adjacency(
    regions: Ints, count: int, maps: Maps, along: Floats | None = None
) -> Adjacency:
    """Measure the regions and the borders between them.

    `regions` is at full size, and is looked up in maps that may be smaller.
    `along` holds further planes of the cues' size, whose sums become further columns of `borders`.
    """
    cues, contours = maps.cues(), maps.working_contours()[0]
    checkpoint("Measuring the borders")
    first, second = touching_pairs(regions)
    keys = pair_keys(first, second)
    # Widened, since a border may run a pixel to one side of its contour.
    strength = np.log(cv2.dilate(contours, np.ones((3, 3), np.uint8)) + np.float32(_FAINTEST))
    along = cues[:0] if along is None else along
    borders = _sum_borders(regions, keys, strength, color_cues(cues), along)

    sizes = group_sizes(regions, count)
    areas = sizes / sizes.sum()
    rim = np.concatenate([regions[0], regions[-1], regions[:, 0], regions[:, -1]])
    frame = np.bincount(rim[rim >= 0], minlength=count)
    outline = frame + sum(np.bincount(side, borders[:, LENGTH], count) for side in (first, second))

    rows, columns = (
        (2 * np.arange(few) + 1) * many // (2 * few)
        for few, many in zip(contours.shape, regions.shape, strict=True)
    )
    sampled = regions.take(rows, axis=0).take(columns, axis=1)
    histograms = [histograms_of(cue, sampled, count) * areas[:, None] for cue in cues]
    return Adjacency(
        regions=np.column_stack([areas, outline, frame, *histograms]),
        pairs=np.column_stack([first, second]),
        borders=borders,
        context=_context(contours, color_cues(cues)[1:], sampled >= 0),
    )


def _context(contours: Floats, chroma: Floats, included: Bools) -> Doubles:
    """The same edge says less in a cluttered image, and more where colour has nothing to say."""
    mean_strength = contours[included].sum(dtype=np.float64) / max(np.count_nonzero(included), 1)
    greyness = np.exp(
        -spread(chroma.reshape(2, -1).compress(included.ravel(), axis=1)) / _FAINT_COLOR
    )
    return np.array([np.log(mean_strength + _FAINTEST / 2), greyness])


@jit
def _sum_borders(
    regions: Ints, keys: Array, strength: Floats, colors: Floats, along: Floats
) -> Doubles:
    rows, columns = regions.shape
    borders = np.zeros((len(keys), 3 + len(along)))
    for row in range(rows):
        for column in range(columns):
            for down, across in (0, 1), (1, 0):
                here = regions[row, column]
                there = regions[min(row + down, rows - 1), min(column + across, columns - 1)]
                if here == there or min(here, there) < 0:
                    continue
                key = np.int64(min(here, there)) << 32 | max(here, there)
                border = np.searchsorted(keys, key)
                top, bottom = _either_side(row, down, rows, strength.shape[0])
                left, right = _either_side(column, across, columns, strength.shape[1])
                squared = 0.0
                for color in range(len(colors)):
                    squared += (colors[color, top, left] - colors[color, bottom, right]) ** 2
                borders[border, LENGTH] += 1
                borders[border, STRENGTH] += (strength[top, left] + strength[bottom, right]) / 2
                borders[border, STEP] += np.sqrt(squared)
                for plane in range(len(along)):
                    sides = along[plane, top, left] + along[plane, bottom, right]
                    borders[border, 3 + plane] += sides / 2
    return borders


@jit
def _either_side(pixel: int, onward: int, full: int, working: int) -> tuple[int, int]:
    """The working pixels before and after the line between `pixel` and `pixel + onward`."""
    line = (pixel + (1 + onward) / 2) * working / full
    return max(int(line - onward / 2), 0), min(int(line + onward / 2), working - 1)
