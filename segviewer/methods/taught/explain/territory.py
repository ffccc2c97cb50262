"""Which class each place on a plot belongs to."""

import cv2
import numpy as np

from segviewer.core.arrays import Array, Doubles, sample_indices
from segviewer.render.viewport import Viewport
from segviewer.views.projection import Projection

_VOTERS = 40_000
_REACHES = ((2.5, 1.0), (8, 0.02))  # A blur's σ in cells, and its say. The wide one fills gaps.
_FEWEST_VOTES = 2e-6


def voted_zones(projection: Projection, classes: Array, cells: Viewport, onto: Viewport) -> Array:
    """Return the class of most of the tokens near each cell of `onto`, or -1 far from them all.

    A plot shows two axes of many, so classes overlap on it and have no exact border.
    """
    voters = sample_indices(len(classes), _VOTERS)
    columns, rows = np.floor(cells.cells_of(projection.of_tokens(voters))).T
    is_seen = (columns >= 0) & (columns < cells.width) & (rows >= 0) & (rows < cells.height)
    places, own = (rows * cells.width + columns)[is_seen].astype(np.intp), classes[voters][is_seen]
    zones = np.full((onto.height, onto.width), -1, np.int32)
    most = np.full(zones.shape, _FEWEST_VOTES, np.float32)
    for number in np.unique(own):
        counts = np.bincount(places[own == number], minlength=cells.width * cells.height)
        # Their root, so that a crowd does not swamp a sparse class beside it.
        counts = np.sqrt(counts, dtype=np.float32).reshape(cells.height, cells.width)
        near = sum(say * cv2.GaussianBlur(counts, (0, 0), sigma) for sigma, say in _REACHES)
        votes = cells.enlarged(np.asarray(near), onto)
        zones[votes > most] = number
        np.maximum(most, votes, out=most)
    return zones


def nearest_zones(prototypes: Doubles, owners: Array, cells: Viewport) -> Array:
    """Return the class from 0 of the prototype nearest to each cell. They have one axis or two."""
    places = cells.centres[:, : prototypes.shape[1]]
    closeness = places @ prototypes.T - (prototypes**2).sum(axis=1) / 2
    return np.asarray(owners[closeness.argmax(axis=1)] - 1)
