"""Optical flow between two frames."""

from typing import Any

import cv2
import numpy as np

from segviewer.core.arrays import Array, Floats

_SMALLEST_SIDE = 48  # OpenCV's pyramid fails, or crashes, on thinner images.
_LARGEST_SIDE = 16_000  # Its remapping uses 16-bit coordinates.
_FULL_DETAIL_PIXELS = 1_000_000


def flow_planes(first: Floats, second: Floats, stride: int = 1) -> Floats:
    """Return the movement in rows and in columns, (2, rows, columns), between two lightness maps.

    This is dense inverse search (Kroeger and others, 2016). With a `stride` it is rougher, and is
    given for every so many pixels only.
    """
    rows, columns = first.shape
    shrink = min(1 / np.ceil(stride / 2), _LARGEST_SIDE / max(rows, columns))
    size = [max(_SMALLEST_SIDE, round(side * shrink)) for side in (columns, rows)]
    low = min(first.min(), second.min())
    gain = 255 / max(first.max() - low, second.max() - low, 1e-3)

    def prepared(lightness: Floats) -> Array:
        levels = cv2.convertScaleAbs(lightness, alpha=gain, beta=-low * gain)
        return cv2.resize(
            levels, size, interpolation=cv2.INTER_AREA if stride > 1 else cv2.INTER_LINEAR
        )

    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    if first.size <= _FULL_DETAIL_PIXELS:
        search.setFinestScale(0)
    no_guess: Any = None
    flow = search.calc(prepared(first), prepared(second), no_guess)
    planes = np.empty((2, *first[::stride, ::stride].shape), np.float32)
    for plane, axis, stretch in (planes[0], 1, rows / size[1]), (planes[1], 0, columns / size[0]):
        cv2.resize(flow[..., axis] * stretch, plane.shape[::-1], plane)
    return planes
