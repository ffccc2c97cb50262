"""Many Gaussian shifts at once, where a path only creeps.

Shifts are as small in a valley or on a shoulder as they are near a mode, so their length cannot
say that a path has ended. How they change can. Near a place, each shift is the last one times the
matrix J = (the window's covariance) / h². Its powers die out at a maximum, and nowhere else.
"""

import numpy as np

from segviewer.core.arrays import Doubles
from segviewer.core.jit import jit


@jit
def leap(shift: Doubles, moments: Doubles, longest: float, most: int) -> int:
    """Turn one shift into the sum of 2, 4, 8… of them, and return how many.

    `moments` is the window's mean of offset × offsetᵀ. Lengths are in bandwidths. The leap stays
    under `longest`, beyond which J would have changed, and sums at most `most` shifts.
    """
    axes, count = shift.size, 1
    power, squared = np.empty((axes, axes)), np.empty((axes, axes))
    for row in range(axes):
        for column in range(axes):
            power[row, column] = moments[row, column] - shift[row] * shift[column]
    doubled = np.empty(axes)
    while count < most:
        size = 0.0
        for row in range(axes):
            doubled[row] = shift[row]
            for column in range(axes):
                doubled[row] += power[row, column] * shift[column]
                size += power[row, column] ** 2
        if size < 1e-6 or not length(doubled) <= longest:
            break
        for row in range(axes):
            shift[row] = doubled[row]
            for column in range(axes):
                total = 0.0
                for inner in range(axes):
                    total += power[row, inner] * power[column, inner]  # J is symmetric.
                squared[row, column] = total
        power, squared, count = squared, power, 2 * count
    return count


@jit
def length(vector: Doubles) -> float:
    squared = 0.0
    for part in vector:
        squared += part * part
    return float(np.sqrt(squared))
