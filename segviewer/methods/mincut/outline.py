"""Moves a cut from the borders of superpixels to the very pixel, at any size of image.

A band around the outline is cut again, pixel by pixel: first on a reduced copy, and then in ever
narrower bands up to full size (Lombaert and others, 2005).
"""

import cv2
import numpy as np
from scipy.sparse import coo_array

from segviewer.core.arrays import Array, Bools, Bytes, Floats
from segviewer.core.sources import BACKGROUND, OBJECT
from segviewer.core.work import checkpoint
from segviewer.maps.cues import resized, resized_copy, working_shape
from segviewer.methods.mincut.max_flow import minimum_cut_between

_FIRST_REACH, _LATER_REACH = 5, 3  # Half of the band's width, in pixels of its copy.
_GROWTH = 3
_NEIGHBOURHOOD = 9  # The width over which each side's colour is averaged.
_COLOR_PULL, _STAYING_PULL = 0.5, 0.25
_SMOOTHNESS = 0.1  # The weight of an edge across the sharpest contrast.
_NOISE = 2.0
_OFFSETS = (0, 1), (1, 0), (1, 1), (1, -1)


def refined_outline(inside: Bools, colors: Floats, strokes: Bytes, included: Bools) -> Bools:
    """Return the object's pixels. `colors` is (channels, rows, columns)."""
    shapes = [working_shape(inside.shape)]
    while shapes[-1] != inside.shape:
        shapes.append(working_shape(inside.shape, _GROWTH**2 * shapes[-1][0] * shapes[-1][1]))
    mask, side_colors = None if included.all() else included, None
    for shape in shapes:
        checkpoint("Refining the outline")
        copy = colors if shape == colors.shape[1:] else resized_copy(colors, mask, shape)
        inside, painted = _resized_mask(inside, shape), _picked(strokes, shape)
        known = _resized_mask(included, shape)
        inside = (inside | (painted == OBJECT)) & (painted != BACKGROUND) & known
        reach = _FIRST_REACH if side_colors is None else _LATER_REACH
        side_colors = side_colors or tuple(
            _local_means(copy, one) for one in (inside, known & ~inside)
        )
        inside = _cut_band(inside, copy, painted, known, side_colors, reach)
    return inside


def _cut_band(
    inside: Bools,
    colors: Floats,
    painted: Bytes,
    included: Bools,
    side_colors: tuple[Floats, ...],
    reach: int,
) -> Bools:
    outside = included & ~inside
    is_free = _grown(inside, reach) & _grown(outside, reach) & included & (painted == 0)
    pixels = np.flatnonzero(_grown(is_free, 1) & included)
    if not is_free.any():
        return inside
    (rows, columns), width = np.divmod(pixels, inside.shape[1]), inside.shape[1]
    values = colors[:, rows, columns]

    pairs, apart = [], []
    for down, across in _OFFSETS:
        wanted = pixels + down * width + across
        found = np.minimum(pixels.searchsorted(wanted), len(pixels) - 1)
        first = np.flatnonzero((pixels[found] == wanted) & (columns[found] == columns + across))
        pairs.append([first, found[first]])
        apart.append(np.full(len(first), np.hypot(down, across)))
    first, second = np.hstack(pairs)
    squares = ((values[:, first] - values[:, second]) ** 2).sum(axis=0)
    contrast = np.exp(-squares / (2 * (squares.mean() + _NOISE**2)))
    weights = (_SMOOTHNESS + contrast) / np.concatenate(apart)
    one_way = coo_array((weights, (first, second)), shape=(len(pixels),) * 2)

    coarse = (
        rows * side_colors[0].shape[1] // len(inside),
        columns * side_colors[0].shape[2] // width,
    )
    to_object, to_background = (
        ((values - means[:, coarse[0], coarse[1]]) ** 2).sum(axis=0) for means in side_colors
    )
    likeness = (to_background - to_object) / (to_background + to_object + _NOISE**2)
    was_inside, is_fixed = inside.ravel()[pixels], ~is_free.ravel()[pixels]
    pulls = _COLOR_PULL * likeness + _STAYING_PULL * np.where(was_inside, 1, -1)
    cut = inside.copy()
    cut[rows, columns] = minimum_cut_between(
        (one_way + one_way.T).tocsr(), is_fixed & ~was_inside, is_fixed & was_inside, pulls
    )
    # A piece that holds no fixed pixel is a speck, or a pinhole, that this cut has made.
    cut = _anchored(cut, inside & ~is_free)
    return included & ~_anchored(included & ~cut, (outside & ~is_free) | _on_rim(cut.shape))


def _anchored(mask: Bools, anchors: Bools) -> Bools:
    """Keep the connected pieces of a mask that hold an anchor."""
    count, found = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    pieces = np.asarray(found, np.int32)
    is_kept = np.zeros(count, np.bool_)
    is_kept[pieces[anchors & mask]] = True
    return np.asarray(is_kept[pieces])


def _on_rim(shape: tuple[int, ...]) -> Bools:
    rim = np.ones(shape, np.bool_)
    rim[1:-1, 1:-1] = False
    return rim


def _local_means(colors: Floats, side: Bools) -> Floats:
    """Return one side's mean colour near each pixel. Its unsure border counts for less."""
    says = side * np.where(_grown(~side, 2), np.float32(0.05), np.float32(1))

    def blurred(plane: Array) -> Floats:
        return np.asarray(cv2.blur(cv2.blur(plane, (_NEIGHBOURHOOD,) * 2), (_NEIGHBOURHOOD,) * 2))

    total = np.maximum(blurred(says), 1e-6)
    return np.stack([blurred(np.where(side, plane * says, 0)) / total for plane in colors])


def _grown(mask: Bools, reach: int) -> Bools:
    square = np.ones((2 * reach + 1,) * 2, np.uint8)
    return cv2.dilate(mask.view(np.uint8), square).view(np.bool_)


def _resized_mask(mask: Bools, shape: tuple[int, ...]) -> Bools:
    return (
        mask if mask.shape == shape else resized(mask.view(np.uint8) * np.uint8(255), shape) > 127
    )


def _picked(strokes: Bytes, shape: tuple[int, ...]) -> Bytes:
    return np.asarray(cv2.resize(strokes, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT))
