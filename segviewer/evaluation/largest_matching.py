"""The size of a largest matching of nearby pixels, by push and relabel (Goldberg and Tarjan, 1988).

Against one truth, boundary scores depend on that size alone. It is far quicker to find than the
matching of least distance, above all among many small objects, where each pixel has hundreds of
possible partners.
"""

import numpy as np

from segviewer.core.arrays import Array, Ints
from segviewer.core.jit import jit
from segviewer.core.work import checkpoint

_UNREACHABLE = 2**30
_FEWEST_PUSHES = 4096


def counts_before(pixels: Array, shape: tuple[int, ...]) -> Ints:
    """For each flat index, and one past the last, return how many of `pixels` come before it."""
    counts = np.empty(shape[0] * shape[1] + 1, np.int32)
    _count_before(pixels, counts)
    return counts


@jit
def _count_before(pixels: Array, counts: Ints) -> None:
    start = 0
    for count in range(pixels.size):
        counts[start : pixels[count] + 1] = count
        start = pixels[count] + 1
    counts[start:] = pixels.size


def matching_size(first: Array, second: Array, shape: tuple[int, ...], reach: float) -> int:
    """Return the size of the largest one-to-one matching of two sets of boundary pixels.

    `first` and `second` are ascending flat indices into an image of `shape`.
    """
    seekers, partners = sorted([first, second], key=len)
    half_widths = np.sqrt(reach**2 - np.arange(int(reach) + 1) ** 2).astype(np.int64)
    before_seekers, before_partners = (counts_before(one, shape) for one in (seekers, partners))
    holder, held = np.full(len(partners), -1, np.int32), np.full(len(seekers), -1, np.int32)
    # A level is a lower bound on the number of matches that must move to reach a free partner.
    partner_levels, seeker_levels = np.zeros_like(holder), np.zeros_like(held)
    state = holder, held, partner_levels, seeker_levels
    pushes = max(len(seekers), _FEWEST_PUSHES)
    while len(active := np.flatnonzero((held < 0) & (seeker_levels < _UNREACHABLE))):
        checkpoint()
        if _push(active, pushes, seekers, before_partners, shape[1], half_widths, *state):
            break
        _relabel(partners, before_seekers, shape[1], half_widths, *state)
        pushes = max(len(seekers) // 4, _FEWEST_PUSHES)
    return int(np.count_nonzero(held >= 0))


@jit
def _push(
    active: Array,
    pushes: int,
    seekers: Array,
    before: Ints,
    width: int,
    half_widths: Array,
    holder: Ints,
    held: Ints,
    partner_levels: Ints,
    seeker_levels: Ints,
) -> bool:
    """Each active seeker takes its lowest partner, whose holder must then seek again.

    `active` is a ring-shaped queue. Return whether it was emptied within so many `pushes`.
    """
    height, radius = (before.size - 1) // width, half_widths.size - 1
    tail = active.size
    for head in range(pushes):
        if head == tail:
            return True
        seeker = active[head % active.size]
        row, column = divmod(seekers[seeker], width)
        best, lowest = -1, _UNREACHABLE
        for other_row in range(max(row - radius, 0), min(row + radius + 1, height)):
            half, start = half_widths[abs(other_row - row)], other_row * width
            low, high = max(column - half, 0), min(column + half + 1, width)
            for partner in range(before[start + low], before[start + high]):
                if partner_levels[partner] < lowest:
                    best, lowest = partner, partner_levels[partner]
            if lowest <= seeker_levels[seeker]:
                break
        seeker_levels[seeker] = lowest
        if best >= 0:
            evicted = holder[best]
            if evicted >= 0:
                held[evicted] = -1
                active[tail % active.size] = evicted
                tail += 1
            holder[best], held[seeker], partner_levels[best] = seeker, best, lowest + 1
    return False


@jit
def _relabel(
    partners: Array,
    before: Ints,
    width: int,
    half_widths: Array,
    holder: Ints,
    held: Ints,
    partner_levels: Ints,
    seeker_levels: Ints,
) -> None:
    """Make every level exact, by a breadth-first search from the free partners."""
    height, radius = (before.size - 1) // width, half_widths.size - 1
    partner_levels[:] = _UNREACHABLE
    seeker_levels[:] = _UNREACHABLE
    queue, head, tail = np.empty_like(holder), 0, 0
    for partner in range(holder.size):
        if holder[partner] < 0:
            queue[tail], partner_levels[partner] = partner, 0
            tail += 1
    skip = np.arange(held.size + 1)  # Leads from a seeker to the next that has not been reached.
    while head < tail:
        partner = queue[head]
        head += 1
        row, column = divmod(partners[partner], width)
        for other_row in range(max(row - radius, 0), min(row + radius + 1, height)):
            half, start = half_widths[abs(other_row - row)], other_row * width
            seeker = before[start + max(column - half, 0)]
            stop = before[start + min(column + half + 1, width)]
            while seeker < stop:
                if skip[seeker] == seeker:
                    seeker_levels[seeker], skip[seeker] = partner_levels[partner], seeker + 1
                    mate = held[seeker]
                    if mate >= 0:
                        queue[tail], partner_levels[mate] = mate, partner_levels[partner] + 1
                        tail += 1
                skip[seeker] = skip[skip[seeker]]
                seeker = skip[seeker]
