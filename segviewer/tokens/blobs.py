"""Blobs: connected objects that stand out from a smooth background."""

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Floats, Ints, rounded, sample_indices
from segviewer.core.groups import group_means
from segviewer.maps.regions import connected_pieces, merge_regions, renumbered
from segviewer.settings.tokens import Blobs
from segviewer.tokens.sets import BLOBS, Regions

_FAINTEST_OBJECT = 5.0
_NOISE_MULTIPLE = 7
_SPECK_FRACTION = 0.03
_DEGREE = 3


def background_contrast(planes: Floats, mask: Bools | None) -> tuple[Floats, float]:
    """Return each pixel's colour difference from the background, and a threshold for objects.

    The background starts as the colour of the image's edge, and is refitted as a cubic surface
    to the pixels near it, which allows for uneven lighting.
    """
    rows, columns = planes.shape[1:]
    down, across = (
        np.vander(np.linspace(-1, 1, side), _DEGREE + 1, increasing=True).astype(np.float32)
        for side in (rows, columns)
    )
    counted = np.arange(rows * columns) if mask is None else np.flatnonzero(mask)
    if counted.size == 0:
        return np.zeros((rows, columns), np.float32), _FAINTEST_OBJECT
    at_row, at_column = np.divmod(counted[sample_indices(counted.size, 8000)], columns)
    colours = planes[:, at_row, at_column].T
    powers = np.array([(i, j) for i in range(_DEGREE + 1) for j in range(_DEGREE + 1 - i)]).T
    terms = down[at_row][:, powers[0]] * across[at_column][:, powers[1]]

    places = np.array([down[at_row, 1], across[at_column, 1]])
    outwards = np.abs(places - places.mean(axis=1, keepdims=True)).max(axis=0)
    edge_colour = np.median(colours[outwards >= np.quantile(outwards, 0.9)], axis=0)
    differences = np.linalg.norm(colours - edge_colour, axis=1)
    for _ in range(8):
        plain = differences <= _threshold(differences)
        surface = np.linalg.lstsq(terms[plain], colours[plain], rcond=1e-3)[0].astype(np.float32)
        differences = np.linalg.norm(colours - terms @ surface, axis=1)

    squared = np.zeros((rows, columns), np.float32)
    for plane, weights in zip(planes, surface.T, strict=True):
        squared += (plane - (down[:, powers[0]] * weights) @ across[:, powers[1]].T) ** 2
    return np.sqrt(squared, out=squared), rounded(_threshold(differences))


def _threshold(differences: Array) -> float:
    """Otsu's threshold, lowered to just above the background's noise so that pale objects count."""
    unit = max(float(differences.max()), 1e-6) / 255
    levels = (differences / unit).astype(np.uint8)
    otsu = (cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)[0] + 1) * unit
    noise = float(np.median(differences[differences <= max(otsu, differences.min())]))
    return max(_FAINTEST_OBJECT, min(otsu, _NOISE_MULTIPLE * noise), float(differences.min()))


def find_blobs(
    contrast: Floats, usual_threshold: float, mask: Bools | None, settings: Blobs
) -> tuple[Regions, Blobs]:
    """Return the blobs, and the settings with "auto" resolved."""
    threshold = usual_threshold if settings.threshold == "auto" else settings.threshold
    inside = contrast > threshold
    if mask is not None:
        inside &= mask
    sides = inside.astype(np.int32) if mask is None else np.where(mask, inside, np.int32(-1))
    pieces, count = connected_pieces(sides)
    as_plane = inside.astype(np.float32)[None]

    min_area = settings.min_area
    if min_area == "auto":
        shares, areas = group_means(as_plane, pieces, count)
        areas = np.sort(areas[shares[:, 0] > 0.5])
        typical = areas[np.searchsorted(areas.cumsum(), areas.sum() / 2)] if areas.size else 0
        min_area = max(4, round(min(_SPECK_FRACTION * typical, contrast.size / 2000)))

    # Specks join the background, and pinholes join their object.
    pieces, count = merge_regions(pieces, count, as_plane, min_size=min_area)
    shares, areas = group_means(as_plane, pieces, count)
    is_object = _without_vignette(shares[:, 0] > 0.5, areas, pieces)
    blobs, count = connected_pieces(renumbered(pieces, np.where(is_object, 0, -1)))
    return Regions(BLOBS, blobs, count), settings.replace(threshold=threshold, min_area=min_area)


def _without_vignette(is_object: Bools, areas: Array, pieces: Ints) -> Bools:
    """A patch in a corner of the frame, if smaller than most objects, is the lens's shadow."""
    in_corner = np.isin(np.arange(len(areas)), pieces[[0, 0, -1, -1], [0, -1, 0, -1]])
    others = areas[is_object & ~in_corner]
    return is_object & ~(in_corner & (areas < (np.median(others) if others.size else 0)))
