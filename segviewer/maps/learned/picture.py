"""An image as the network is shown it: RGB, in about as many patches whatever its size."""

import cv2
import numpy as np

from segviewer.core.arrays import Bools, Floats
from segviewer.maps.cues import resized, resized_copy
from segviewer.maps.learned.network import PATCH

PATCHES = 1536
GUIDE_PIXELS = 8  # Across a patch.


def patch_grid(shape: tuple[int, ...]) -> tuple[int, int]:
    """Return the rows and columns of patches that an image is cut into."""
    rows = int(np.clip(round(np.sqrt(PATCHES * shape[0] / shape[1])), 1, PATCHES))
    return rows, round(PATCHES / rows)


def network_picture(appearance: Floats, is_lab: bool, mask: Bools | None) -> Floats:
    """Return (rows, columns, 3) from 0 to 1.

    Channels that are not RGB are split into three runs, whose means are shown as red, green and
    blue. So one channel is grey, and the rule is the same for every image of a batch.
    """
    shape = tuple(PATCH * patches for patches in patch_grid(appearance.shape[1:]))
    planes = resized_copy(appearance, mask, shape)
    if is_lab:
        return np.asarray(cv2.cvtColor(cv2.merge(list(planes)), cv2.COLOR_Lab2RGB), np.float32)
    count = len(planes)
    runs = (planes[third * count // 3 : -(-(third + 1) * count // 3)] for third in range(3))
    return np.stack([run.mean(axis=0) / 100 for run in runs], axis=-1).clip(0, 1)


def guide_planes(picture: Floats) -> Floats:
    """Return the picture's Lab planes at `GUIDE_PIXELS` across a patch, with mid-grey at 0."""
    shape = tuple(length // PATCH * GUIDE_PIXELS for length in picture.shape[:2])
    lab = cv2.cvtColor(resized(picture, shape), cv2.COLOR_RGB2Lab) - np.array([50, 0, 0])
    return np.ascontiguousarray(lab.transpose(2, 0, 1), np.float32)
