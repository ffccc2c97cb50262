"""A background that is one smooth surface, fitted to the pixels that are not objects."""

from collections.abc import Iterable
from functools import reduce
from operator import iadd

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Floats, sample_indices

_FAINTEST_OBJECT = 5.0
_NOISE_MULTIPLE = 7
_DEGREE = 3


def off_the_surface(planes: Floats, mask: Bools | None) -> tuple[Floats, Array]:
    """Return each pixel's colour difference from a smooth background, and those of a sample.

    The background starts as the colour of the image's edge, and is refitted as a cubic surface
    to the pixels near it, which allows for uneven lighting.
    """
    rows, columns = planes.shape[1:]
    down, across = (
        np.vander(np.linspace(-1, 1, side), _DEGREE + 1, increasing=True).astype(np.float32)
        for side in (rows, columns)
    )
    sample = sample_indices(rows * columns if mask is None else int(mask.sum()), 8000)
    if sample.size == 0:
        return np.zeros_like(planes[0]), np.zeros(1)
    sample = sample if mask is None else np.flatnonzero(mask)[sample]
    at_row, at_column = np.divmod(sample, columns)
    colours = planes[:, at_row, at_column].T
    powers = np.array([(i, j) for i in range(_DEGREE + 1) for j in range(_DEGREE + 1 - i)]).T
    terms = down[at_row][:, powers[0]] * across[at_column][:, powers[1]]

    places = np.array([down[at_row, 1], across[at_column, 1]])
    outwards = np.abs(places - places.mean(axis=1, keepdims=True)).max(axis=0)
    edge_colour = np.median(colours[outwards >= np.quantile(outwards, 0.9)], axis=0)
    differences = np.linalg.norm(colours - edge_colour, axis=1)
    for _ in range(8):
        plain = differences <= surface_threshold(differences)
        surface = np.linalg.lstsq(terms[plain], colours[plain], rcond=1e-3)[0].astype(np.float32)
        differences = np.linalg.norm(colours - terms @ surface, axis=1)

    backgrounds = ((down[:, powers[0]] * one) @ across[:, powers[1]].T for one in surface.T)
    return distance_from(planes, backgrounds), differences


def distance_from(planes: Iterable[Floats], backgrounds: Iterable[Floats]) -> Floats:
    """Return each pixel's distance from its background. The backgrounds are used up."""
    squares = (
        np.square(np.subtract(plane, background, out=background), out=background)
        for plane, background in zip(planes, backgrounds, strict=True)
    )
    total = reduce(iadd, squares)
    return np.sqrt(total, out=total)


def surface_threshold(differences: Array) -> float:
    """Otsu's threshold, lowered to just above the background's noise so that pale objects count."""
    unit = max(float(differences.max()), 1e-6) / 255
    levels = (differences / unit).astype(np.uint8)
    otsu = (cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)[0] + 1) * unit
    noise = float(np.median(differences[differences <= max(otsu, differences.min())]))
    return max(_FAINTEST_OBJECT, min(otsu, _NOISE_MULTIPLE * noise), float(differences.min()))
