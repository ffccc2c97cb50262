"""What a truth's author meant, where a habit of the field says more than the ids do."""

from collections.abc import Sequence
from types import EllipsisType
from typing import NamedTuple

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools
from segviewer.core.errors import Error

_WHITE = 255
_WIDEST_BAND = 15
_MOST_OF_THE_FRAME = 0.75


class Meant(NamedTuple):
    """A truth with its background at 0. Its `unsure` pixels have their nearest sure id."""

    labels: Array
    unsure: Bools | None = None


def as_meant(truth: Array) -> Meant:
    if truth.ndim != 2 or truth.dtype == bool or min(truth.shape) < 3:
        return Meant(truth)
    highest = truth.max()
    if truth.min() < 0 or highest not in (2, _WHITE, 65535):
        return Meant(truth)
    ids = np.flatnonzero(np.bincount(truth.ravel().astype(np.intp))).tolist()
    frame = np.concatenate([truth[0], truth[-1], truth[1:-1, 0], truth[1:-1, -1]])
    if ids == [1, 2]:
        for background in ids:
            if np.mean(frame == background) >= _MOST_OF_THE_FRAME:
                return Meant((truth != background).astype(np.int32))
    if ids == [0, highest] and highest >= _WHITE and np.mean(frame == highest) > 0.98:
        raise Error(
            "the mask is white all round its edge, so its object could be the black or the white. "
            "Save it with 1 for the object and 0 elsewhere; in Python, give truth == 0 or truth > 0"
        )
    unsure = _unsure_pixels(truth, ids)
    return Meant(truth) if unsure is None else Meant(_filled(truth, unsure), unsure)


def sure_pixels(unsure: Sequence[Bools | None]) -> Bools | EllipsisType:
    """Return an index of the pixels that none of several people was unsure of."""
    marked = [one for one in unsure if one is not None]
    return ~np.logical_or.reduce(marked) if marked else ...


def _unsure_pixels(truth: Array, ids: list[int]) -> Bools | None:
    """255 beside small ids means unsure, and so does a grey band between black and white."""
    if len(ids) < 3 or ids[-1] != _WHITE or ids[-2] > 200:
        return None
    is_trimap = len(ids) == 3 and ids[0] == 0 and ids[1] in (127, 128)
    marked: Bools = truth == (ids[1] if is_trimap else _WHITE)
    if not is_trimap and ids[-2] < len(ids):  # The others count from 0 or 1.
        return marked
    if not is_trimap and ids[-2] >= 64:  # Greys that were chosen to be seen.
        return None
    solid = cv2.morphologyEx(marked.view(np.uint8), cv2.MORPH_OPEN, np.ones((_WIDEST_BAND,) * 2))
    beside = cv2.dilate(marked.view(np.uint8), np.ones((3, 3))).view(np.bool_) & ~marked
    is_band = solid.sum() < marked.sum() / 2 and np.ptp(truth[beside]) > 0
    return marked if is_band else None


def _filled(truth: Array, unsure: Bools) -> Array:
    from scipy.ndimage import distance_transform_edt

    nearest = distance_transform_edt(unsure, return_distances=False, return_indices=True)
    return np.asarray(truth[tuple(nearest)])
