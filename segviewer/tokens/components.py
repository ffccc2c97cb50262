"""The plainest blobs: the connected components of what passes one threshold."""

import numpy as np

from segviewer.core.arrays import Array, Bools, Ints
from segviewer.core.groups import group_means
from segviewer.maps.regions import connected_pieces, merge_regions, renumbered
from segviewer.settings.tokens import Blobs
from segviewer.tokens.background import Contrast
from segviewer.tokens.sets import BLOBS, Regions

_SPECK_FRACTION = 0.03


def find_components(
    contrast: Contrast, mask: Bools | None, settings: Blobs
) -> tuple[Regions, Blobs]:
    """Return the blobs, and the settings with "auto" resolved."""
    threshold = contrast.threshold if settings.threshold == "auto" else settings.threshold
    inside = contrast.plane > threshold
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
        min_area = max(4, round(min(_SPECK_FRACTION * typical, inside.size / 2000)))

    # Specks join the background, and pinholes join their object.
    pieces, count = merge_regions(pieces, count, as_plane, min_size=min_area)
    shares, areas = group_means(as_plane, pieces, count)
    is_object = without_vignette(shares[:, 0] > 0.5, areas, pieces)
    blobs, count = connected_pieces(renumbered(pieces, np.where(is_object, 0, -1)))
    return Regions(BLOBS, blobs, count), settings.replace(threshold=threshold, min_area=min_area)


def without_vignette(is_object: Bools, areas: Array, pieces: Ints) -> Bools:
    """A patch in a corner of the frame, if smaller than most objects, is the lens's shadow."""
    in_corner = np.isin(np.arange(len(areas)), pieces[[0, 0, -1, -1], [0, -1, 0, -1]])
    others = areas[is_object & ~in_corner]
    return is_object & ~(in_corner & (areas < (np.median(others) if others.size else 0)))
