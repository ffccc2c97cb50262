"""Boundary matching as in the Berkeley benchmark (Martin, Fowlkes and Malik, 2004)."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Array, Bools, Bytes, Doubles, Ints
from segviewer.core.jit import jit
from segviewer.core.work import checkpoint, map_chunks
from segviewer.evaluation.largest_matching import counts_before, matching_size

TOLERANCE = 0.0075  # Of the image's diagonal.
_SEARCHES_PER_CHECKPOINT = 2048


class BoundaryCounts(NamedTuple):
    """Pixels of the result's boundary, and of all the true ones, with how many were matched."""

    drawn_matched: int
    drawn: int
    true_matched: int
    true: int


class Matching(NamedTuple):
    """Flat pixel indices of the thinned boundaries, each with whether it found a partner."""

    drawn: Array
    drawn_matched: Bools
    true: Array
    true_matched: Bools

    @property
    def counts(self) -> BoundaryCounts:
        matched = int(self.drawn_matched.sum()), int(self.true_matched.sum())
        return BoundaryCounts(matched[0], len(self.drawn), matched[1], len(self.true))


def count_boundaries(labels: Array, truths: Sequence[Array]) -> BoundaryCounts:
    if len(truths) > 1:  # Which pixels match decides how many match in any of the truths.
        return match_boundaries(labels, truths).counts
    images = labels, truths[0]
    drawn, true = map_chunks(lambda index, _: np.flatnonzero(thin_boundary(images[index])), 2, 1)
    matched = matching_size(drawn, true, labels.shape, _reach(labels))
    return BoundaryCounts(matched, len(drawn), matched, len(true))


def _reach(labels: Array) -> float:
    return TOLERANCE * float(np.hypot(*labels.shape))


def match_boundaries(labels: Array, truths: Sequence[Array]) -> Matching:
    """Match one to one with each truth. A drawn pixel counts if it matches in any of them."""
    drawn = np.flatnonzero(thin_boundary(labels))

    def match_one(index: int, _: int) -> Matching:
        true = np.flatnonzero(thin_boundary(truths[index]))
        drawn_matched, true_matched = match_pixels(drawn, true, labels.shape, _reach(labels))
        return Matching(drawn, drawn_matched, true, true_matched)

    each = map_chunks(match_one, len(truths), 1)
    return Matching(
        drawn,
        np.logical_or.reduce([one.drawn_matched for one in each]),
        np.concatenate([one.true for one in each]),
        np.concatenate([one.true_matched for one in each]),
    )


def thin_boundary(labels: Array) -> Bools:
    """Mark each pixel whose 2×2 block holds two labels, and thin the marks to single lines."""
    padded = np.zeros((labels.shape[0] + 2, labels.shape[1] + 2), np.bool_)
    marked = padded[1:-1, 1:-1]
    np.not_equal(labels[:-1], labels[1:], out=marked[:-1])
    marked[:, :-1] |= labels[:, :-1] != labels[:, 1:]
    marked[:-1, :-1] |= labels[:-1, :-1] != labels[1:, 1:]
    _thin(padded.view(np.uint8).reshape(-1), np.flatnonzero(padded), padded.shape[1], _REMOVABLE)
    return marked


def _removable_table() -> Bools:
    """Guo and Hall (1989): for each of two passes, the neighbourhoods whose centre can go."""
    x = (np.arange(256) >> np.arange(9)[:, None] % 8 & 1).astype(np.bool_)  # From east, leftwards.
    sides, corners, next_sides = x[0:8:2], x[1:8:2], x[2:9:2]
    crossings = (~sides & (corners | next_sides)).sum(axis=0)
    pairs = np.minimum((sides | corners).sum(axis=0), (corners | next_sides).sum(axis=0))
    simple = (crossings == 1) & (pairs >= 2) & (pairs <= 3)
    kept = (x[1] | x[2] | ~x[7]) & x[0], (x[5] | x[6] | ~x[3]) & x[4]
    return np.stack([simple & ~kept[0], simple & ~kept[1]])


_REMOVABLE = _removable_table()
_UNSETTLED = 5  # A mark, and two passes.


@jit
def _thin(marked: Bytes, places: Array, width: int, removable: Bools) -> None:
    """A mark's lowest bit is the mark. The others count the passes that could still remove it."""
    around = (1, 1 - width, -width, -1 - width, -1, width - 1, width, width + 1)
    going, left, quiet_passes, turn = np.empty_like(places), places.size, 0, 0
    for place in places:
        marked[place] = _UNSETTLED
    while quiet_passes < 2:
        count = kept = 0
        for index in range(left):
            place = places[kept] = places[index]
            kept += 1
            if marked[np.uint64(place)] > 1:
                marked[np.uint64(place)] -= 2
                code = 0
                for bit in range(8):
                    code |= (marked[np.uint64(place + around[bit])] & 1) << bit
                going[count] = place
                count += removable[turn, code]
                kept -= removable[turn, code]
        for place in going[:count]:
            marked[np.uint64(place)] = 0
            for offset in around:
                at = np.uint64(place + offset)
                marked[at] = _UNSETTLED * (marked[at] & 1)
        left, quiet_passes, turn = kept, 0 if count else quiet_passes + 1, 1 - turn


def match_pixels(
    first: Array, second: Array, shape: tuple[int, ...], reach: float
) -> tuple[Bools, Bools]:
    """Say which pixels are in the largest matching, within `reach`, of least total distance.

    `first` and `second` are ascending flat indices into an image of `shape`.
    """
    if len(first) > len(second):  # Each of `first` costs one search.
        return match_pixels(second, first, shape, reach)[::-1]
    before = counts_before(second, shape)
    # Each seeker has a place of its own after the real partners, which stands for no match.
    places = len(second) + len(first)
    holder, held = np.full(places, -1, np.int32), np.full(len(first), -1, np.int32)
    prices, paid = np.zeros(places), np.zeros(len(first))
    # In reading order, each search would push a whole line of earlier matches along.
    order = np.random.default_rng(0).permutation(len(first))
    for start in range(0, len(first), _SEARCHES_PER_CHECKPOINT):
        checkpoint()
        seekers = order[start : start + _SEARCHES_PER_CHECKPOINT]
        _augment(
            seekers, first, second % shape[1], before, shape[1], reach, holder, held, prices, paid
        )
    return held < len(second), holder[: len(second)] >= 0


@jit
def _augment(
    seekers: Array,
    first: Array,
    second_columns: Array,
    before: Ints,
    width: int,
    reach: float,
    holder: Ints,
    held: Ints,
    prices: Doubles,
    paid: Doubles,
) -> None:
    """Add each seeker along its shortest augmenting path (Jonker and Volgenant, 1987).

    The partners near a pixel are runs of `second`, which the running count `before` locates.
    """
    height, radius, real = (before.size - 1) // width, int(reach), second_columns.size
    half_widths = np.sqrt(reach**2 - np.arange(radius + 1) ** 2).astype(np.int64)
    no_match = reach * first.size + 1  # Dearer than any path, so the matching is a largest one.
    lengths, via = np.full(holder.size, np.inf), np.empty(holder.size, np.int32)
    steps, settled = np.empty(holder.size), np.zeros(holder.size, np.bool_)
    touched = np.empty(holder.size, np.int64)
    for start in seekers:
        queue = [(np.inf, 0)]
        seeker, offset, count, bound = start, 0.0, 0, np.inf
        while True:
            row, column = divmod(first[seeker], width)
            for other_row in range(max(row - radius, 0), min(row + radius + 1, height) + 1):
                is_own_place = other_row == min(row + radius + 1, height)
                low, high = real + seeker, real + seeker + 1
                if not is_own_place:
                    half = half_widths[abs(other_row - row)]
                    low = before[other_row * width + max(column - half, 0)]
                    high = before[other_row * width + min(column + half + 1, width)]
                for place in range(low, high):
                    if settled[place]:
                        continue
                    step = no_match
                    if not is_own_place:
                        across = second_columns[place] - column
                        step = np.sqrt((other_row - row) ** 2 + across**2)
                    length = offset + step + prices[place]
                    if length < min(lengths[place], bound):
                        if lengths[place] == np.inf:
                            touched[count] = place
                            count += 1
                        lengths[place], via[place], steps[place] = length, seeker, step
                        heapq.heappush(queue, (length, place))
                        if holder[place] < 0:
                            bound = length
            length, place = heapq.heappop(queue)
            while settled[place]:
                length, place = heapq.heappop(queue)
            settled[place] = True
            if holder[place] < 0:
                break
            seeker = holder[place]
            offset = length - paid[seeker] - prices[place]

        for other in touched[:count]:
            if settled[other]:
                prices[other] += length - lengths[other]
            lengths[other], settled[other] = np.inf, False
        while place >= 0:
            seeker = via[place]
            holder[place], paid[seeker] = seeker, steps[place]
            place, held[seeker] = held[seeker], place
