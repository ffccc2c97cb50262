"""The watershed of a relief from its h-maxima, which parts objects that touch."""

import numpy as np

from segviewer.core.arrays import Array, Bools, Floats, Ints
from segviewer.core.groups import find_root
from segviewer.core.jit import jit


def watershed(relief: Floats, inside: Bools, prominence: float) -> tuple[Ints, Array]:
    """Return each pixel's basin, or -1 outside, and the flat index of each basin's seed.

    A seed is a peak that stands at least `prominence` above every pass to a higher one. Finding
    seeds and basins in one sweep is what lets a slider keep up.
    """
    heights, is_inside = np.pad(relief.astype(np.float32), 1).ravel(), np.pad(inside, 1).ravel()
    pixels, width = np.flatnonzero(is_inside), relief.shape[1] + 2
    downhill = pixels[np.argsort(-heights[pixels], kind="stable")].astype(np.int32)
    basins, seeds = _flood(heights, is_inside, downhill, width, float(prominence))
    rows, columns = np.divmod(seeds, width)
    return basins.reshape(-1, width)[1:-1, 1:-1].copy(), (rows - 1) * (width - 2) + columns - 1


@jit
def _flood(
    heights: Floats, inside: Bools, downhill: Ints, width: int, prominence: float
) -> tuple[Ints, Ints]:
    """Each pixel, from the highest down, joins the basin of its highest neighbour."""
    basins = np.full(heights.size, -1, np.int32)
    parents, peaks = np.empty_like(downhill), np.empty_like(downhill)
    met = np.empty(8, np.int32)
    count = 0
    for pixel in downhill:
        highest, meetings = -1, 0
        for down in -width, 0, width:
            for across in -1, 0, 1:
                other = pixel + down + across
                # Objects that meet only at a corner do not touch.
                if basins[other] >= 0 and (inside[pixel + down] or inside[pixel + across]):
                    if highest < 0 or heights[other] > heights[highest]:
                        highest = other
                    met[meetings] = find_root(parents, basins[other])
                    meetings += 1
        if highest < 0:
            basins[pixel], parents[count], peaks[count] = count, count, pixel
            count += 1
            continue
        basins[pixel] = basins[highest]
        tallest = met[:meetings].min()  # Higher peaks have lower numbers.
        for basin in met[:meetings]:
            if heights[peaks[basin]] - heights[pixel] < prominence:
                parents[basin] = tallest

    is_seed = parents[:count] == np.arange(count)
    numbers = np.cumsum(is_seed) - 1
    for pixel in downhill:
        basins[pixel] = numbers[find_root(parents, basins[pixel])]
    return basins, peaks[:count][is_seed]
