"""The watershed of a relief from its h-maxima, which parts objects that touch."""

import numpy as np

from segviewer.core.arrays import Array, Bools, Floats, Ints
from segviewer.core.groups import find_root
from segviewer.core.jit import inlined, jit
from segviewer.core.work import map_chunks
from segviewer.maps.regions import renumbered


def watershed(relief: Floats, inside: Bools, prominence: float) -> tuple[Ints, Array]:
    """Return each pixel's basin, or -1 outside, and the flat index of each basin's seed.

    Each pixel climbs to a peak by its highest neighbour. A seed is a peak that stands at least
    `prominence` above every pass to a higher one; the other peaks' hills join a seed's.
    """
    width = relief.shape[1] + 2
    heights = np.full((len(relief) + 2, width), -np.inf, np.float32)
    np.copyto(heights[1:-1, 1:-1], relief, where=inside)
    flat, hills = heights.ravel(), np.full(heights.size, -1, np.int32)

    def downhill(parts: list[Ints]) -> Ints:
        pixels = np.concatenate(parts)
        return pixels[np.argsort(-flat[pixels], kind="stable")]

    peaks = downhill(map_chunks(lambda *span: _point_uphill(flat, width, hills, *span), flat.size))
    _number_hills(hills, peaks)
    passes = downhill(map_chunks(lambda *span: _passes(flat, width, hills, *span), flat.size))
    owners = _join_low_peaks(flat, width, hills, peaks, passes, float(prominence))

    is_seed = owners == np.arange(len(peaks))
    basins = renumbered(hills.reshape(-1, width)[1:-1, 1:-1], (is_seed.cumsum() - 1)[owners])
    rows, columns = np.divmod(peaks[is_seed], width)
    return basins, (rows - 1) * (width - 2) + columns - 1


@inlined
def _is_above(heights: Floats, pixel: int, down: int, across: int) -> bool:
    """Whether a neighbour is higher. Of two at one height, the earlier one is."""
    here, there = heights[np.uint64(pixel)], heights[np.uint64(pixel + down + across)]
    # Objects that meet only at a corner do not touch.
    between = max(heights[np.uint64(pixel + down)], heights[np.uint64(pixel + across)])
    return bool((there >= here if down + across < 0 else there > here) & (between > -np.inf))


@jit
def _point_uphill(heights: Floats, width: int, uphill: Ints, start: int, stop: int) -> Ints:
    """Give each pixel its highest neighbour above it. Return the peaks, which have none."""
    peaks, count = np.empty(stop - start, np.int32), 0
    for pixel in range(start, stop):
        if heights[np.uint64(pixel)] == -np.inf:
            continue
        highest, height = pixel, np.float32(-np.inf)
        for down in range(-1, 2):
            for across in range(-1, 2):
                other = pixel + down * width + across
                there = heights[np.uint64(other)]
                is_best = _is_above(heights, pixel, down * width, across) & (there > height)
                highest, height = other if is_best else highest, there if is_best else height
        uphill[pixel], peaks[count] = highest, pixel
        count += highest == pixel
    return peaks[:count].copy()


@jit
def _number_hills(uphill: Ints, peaks: Ints) -> None:
    """Overwrite each way uphill with the number of the peak that it leads to."""
    for number, peak in enumerate(peaks):
        uphill[peak] = -2 - number  # Below -1, so as not to be taken for a pixel or the outside.
    for pixel in range(uphill.size):
        end = uphill[pixel]
        while end >= 0:
            end = uphill[np.uint32(end)]
        on_the_way = pixel
        while on_the_way >= 0:
            following, uphill[np.uint32(on_the_way)] = uphill[np.uint32(on_the_way)], end
            on_the_way = following
    for pixel in range(uphill.size):
        uphill[pixel] = -2 - uphill[pixel]


@jit
def _passes(heights: Floats, width: int, hills: Ints, start: int, stop: int) -> Ints:
    """Return the pixels that have a neighbour above them on another hill."""
    passes, count = np.empty(stop - start, np.int32), 0
    for pixel in range(start, stop):
        own = hills[np.uint64(pixel)]
        if own < 0:
            continue
        is_pass = False
        for down in range(-1, 2):
            for across in range(-1, 2):
                if hills[np.uint64(pixel + down * width + across)] != own:
                    is_pass |= _is_above(heights, pixel, down * width, across)
        passes[count] = pixel
        count += is_pass
    return passes[:count].copy()


@jit
def _join_low_peaks(
    heights: Floats, width: int, hills: Ints, peaks: Ints, passes: Ints, prominence: float
) -> Ints:
    """Go down the passes, and return the seed that each peak ends up with."""
    owners, met = np.arange(peaks.size, dtype=np.int32), np.empty(8, np.int32)
    for pixel in passes:
        meetings = 0
        for down in -width, 0, width:
            for across in -1, 0, 1:
                if _is_above(heights, pixel, down, across):
                    met[meetings] = find_root(owners, hills[pixel + down + across])
                    meetings += 1
        tallest = met[:meetings].min()  # Higher peaks have lower numbers.
        for hill in met[:meetings]:
            if heights[peaks[hill]] - heights[pixel] < prominence:
                owners[hill] = tallest
    for hill in range(owners.size):
        owners[hill] = find_root(owners, hill)
    return owners
