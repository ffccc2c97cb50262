"""What each colour means in the pictures of a cut. Weights are viridis, as `heat_colors` gives."""

import numpy as np

from segviewer.core.arrays import Array, Bytes

CUT = (240, 50, 50)
SIDE_A, SIDE_B = (139, 92, 232), (16, 196, 196)  # Below and above a threshold.
NEUTRAL = (130, 135, 145)  # Shows on light and dark paper alike.
SET_ASIDE = (104, 107, 113)
_ZERO = (226, 226, 222)


def signed_colors(values: Array, ends: tuple[tuple[int, ...], ...] = (SIDE_A, SIDE_B)) -> Bytes:
    """Return pale at zero, and the two `ends` at the lowest and the highest value."""
    is_low = values < 0
    extremes = np.where(is_low, values.min(), values.max())
    # The root keeps the bulk from all turning pale beside a few far values.
    shares = np.sqrt(np.divide(values, extremes, out=np.zeros(len(values)), where=extremes != 0))
    targets = np.where(is_low[:, None], *ends)
    return np.asarray(_ZERO + shares[:, None] * (targets - _ZERO), np.uint8)


def with_alpha(colors: Array, alpha: float | Array) -> Bytes:
    """Turn (count, 3) into (count, 4). `alpha` runs from 0 to 1."""
    alphas = np.broadcast_to(np.rint(255 * np.asarray(alpha)), len(colors))
    return np.column_stack([colors, alphas]).astype(np.uint8)
