"""Stray pixels: lone ones, far outside the range of all the rest, which are a sensor's faults."""

import numpy as np

from segviewer.core.arrays import Array, Bools, Doubles
from segviewer.maps.ranges import central_range, holds_bytes, sampled_pixels

_MOST_STRAYS = 0.01  # As a share of the pixels, at each end. More than that are the picture.
_FAR = 0.5  # As a share of the width of the range.
_SPILL = 0.1  # A real point of light gives its neighbours more than this share of its own.
_AROUND = np.array([(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right])


def without_strays(pixels: Array, mask: Bools | None) -> tuple[Array, int]:
    """Return the pixels with each stray at its neighbours' median, and the number of strays."""
    if pixels.dtype.itemsize == 1 or not (sample := sampled_pixels(pixels, mask, 50_000)).size:
        return pixels, 0
    with np.errstate(over="ignore", invalid="ignore"):
        found = [
            _strays(pixels[..., channel], mask, sample[:, channel])
            for channel in range(pixels.shape[2])
        ]
    places = np.concatenate([at for at, _ in found], axis=1)
    if not places.size or holds_bytes(np.concatenate([sample, pixels[tuple(places)]])):
        return pixels, 0
    mended = pixels.copy()
    for channel, ((rows, columns), values) in enumerate(found):
        mended[rows, columns, channel] = values
    return mended, np.unique(places, axis=1).shape[1]


def _strays(plane: Array, mask: Bools | None, sample: Array) -> tuple[Array, Doubles]:
    """Return the places of one channel's strays, (2, strays), and the values that they take."""
    low, high = central_range(sample, int(_MOST_STRAYS * sample.size))
    margin = _FAR * (high - low)
    included = np.ones(plane.shape, np.bool_) if mask is None else mask
    is_far = included & ((plane > high + margin) | (plane < low - margin))
    if not is_far.any():
        return np.empty((2, 0), np.intp), np.empty(0)

    places = np.array(np.nonzero(is_far))
    values, around = plane[is_far].astype(np.float64), _neighbours(plane, included, places)
    is_lone = np.where(
        values > high,
        np.fmax.reduce(around, axis=1) <= high + _SPILL * (values - high),
        np.fmin.reduce(around, axis=1) >= low - _SPILL * (low - values),
    )
    rest = included.copy()
    rest[tuple(places[:, is_lone])] = False
    others = plane[rest]
    least, most = float(others.min()), float(others.max())
    margin = _FAR * (most - least)
    is_stray = is_lone & ((values > most + margin) | (values < least - margin))
    if not is_stray.any():
        return places[:, :0], np.empty(0)
    return places[:, is_stray], np.nanquantile(around[is_stray], 0.5, axis=1, method="lower")


def _neighbours(plane: Array, included: Bools, places: Array) -> Doubles:
    """Return the eight values around each place, with NaN where there is no included pixel."""
    wanted = places[:, :, None] + _AROUND.T[:, None, :]
    inside = wanted.clip(0, np.array(plane.shape)[:, None, None] - 1)
    exists = (wanted == inside).all(axis=0) & included[tuple(inside)]
    return np.where(exists, plane[tuple(inside)].astype(np.float64), np.nan)
