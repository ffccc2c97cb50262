"""Operations on planes and masks that the stages of finding blobs share."""

from collections.abc import Callable

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Floats
from segviewer.core.groups import look_up
from segviewer.maps.cues import resized


def at_scale(plane: Floats, reach: float, work: Callable[[Floats, int], Array]) -> Floats:
    """Apply a filter of some reach. A wide one works on a reduced copy, to bound its cost."""
    factor = max(1, int(reach / 8))
    if factor == 1:
        return work(plane, max(1, round(reach)))
    small = resized(plane, tuple(max(1, round(side / factor)) for side in plane.shape))
    return resized(work(small, round(reach / factor)), plane.shape)


def depths(inside: Bools) -> Floats:
    """Each pixel's distance from the nearest one outside."""
    distances = cv2.distanceTransform(inside.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.asarray(np.minimum(distances, max(inside.shape), out=distances), np.float32)


def without_holes(inside: Bools, largest: float) -> Bools:
    """Fill the holes of up to `largest` pixels. A gap at the image's frame is no hole."""
    outside = (~inside).view(np.uint8)
    _, gaps, sizes, _ = cv2.connectedComponentsWithStats(outside, connectivity=4)
    is_hole = sizes[:, cv2.CC_STAT_AREA] <= largest
    is_hole[np.concatenate([gaps[0], gaps[-1], gaps[:, 0], gaps[:, -1]])] = False
    return np.asarray(inside | look_up(is_hole, gaps))


def disc(radius: float) -> Array:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(radius) + 1,) * 2)
