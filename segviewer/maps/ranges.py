"""The range of values that a picture was made in, judged by its values more than by their type."""

from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Array, Bools, sample_indices
from segviewer.settings.levels import BIT_DEPTHS, Storage

_SAMPLED_PIXELS = 200_000
_HANDFUL = 5  # So few values never set a range, in a picture with a thousand times as many.
_DEEPEST = 2 ** BIT_DEPTHS[-1] - 1


class ValueRange(NamedTuple):
    """A picture's own black and white. `storage` is None unless they are those of a bit depth."""

    black: float
    white: float
    storage: Storage | None = None
    mean: float = 0  # As a fraction of white.


def sampled_pixels(pixels: Array, mask: Bools | None, size: int = _SAMPLED_PIXELS) -> Array:
    """Return up to `size` of the included pixels, as (pixels, channels)."""
    if mask is None:
        places = sample_indices(pixels.shape[0] * pixels.shape[1], size)
    else:
        places = np.flatnonzero(mask)
        places = places[sample_indices(places.size, size)]
    if pixels.flags.c_contiguous:  # Several times as fast as indexing by row and column.
        return pixels.reshape(-1, pixels.shape[2]).take(places, axis=0)
    return pixels[np.divmod(places, pixels.shape[1])]


def central_range(values: Array, spared: int) -> tuple[float, float]:
    """Return the least and greatest value, but for `spared` at each end."""
    ranks = [spared, values.size - 1 - spared]
    low, high = np.partition(values, ranks, axis=None)[ranks]
    return float(low), float(high)


def natural_range(pixels: Array, mask: Bools | None, outliers: float) -> ValueRange:
    """Return the black and white that a picture's values suggest.

    `outliers` is the share of the values, at each end, that has no say.
    """
    sample = sampled_pixels(pixels, mask, 20_000 if pixels.dtype == np.uint8 else _SAMPLED_PIXELS)
    if pixels.dtype == np.uint8:
        return ValueRange(0, 255, "bytes", float(sample.mean()) / 255 if sample.size else 0)
    if sample.size == 0 or pixels.dtype.kind == "b":
        return ValueRange(0, 1)

    every = pixels if mask is None else pixels[mask]
    values = sample if outliers else every
    spared = max(int(outliers * values.size), min(values.size // 1000, _HANDFUL))
    low, high = central_range(values, spared)
    if low == high:  # On a flat ground, the few other values are the picture.
        sample = every[every != low] if (every != low).any() else sample
        low, high = float(every.min()), float(every.max())
    usual = sample[(sample >= low) & (sample <= high)]

    if low >= 0 and (full := _full_scale(usual, high, pixels.dtype.kind == "f")):
        mean = float(sampled_pixels(pixels, mask).clip(None, high).mean(dtype=np.float64))
        return ValueRange(0, full, "fractions" if full <= 1 else "counts", mean / full)
    if low == high:
        return ValueRange(min(low, 0), max(high, 0))
    with np.errstate(over="ignore"):
        near = every[(every >= low - (high - low)) & (every <= high + (high - low))]
    return ValueRange(float(near.min()), float(near.max()))


def holds_bytes(values: Array) -> bool:
    """Whether these are the values of an 8-bit picture, in whatever way it is stored."""
    if values.min() < 0:
        return False
    codes = _codes(values, _unit(float(values.max()), values.dtype.kind == "f"))
    return codes is not None and int(codes.max()) <= 255 * _step(codes)


def _full_scale(values: Array, highest: float, is_float: bool) -> float | None:
    """The top of the least bit depth that holds the values, or None if they have no bit depth."""
    unit = _unit(highest, is_float)
    codes = _codes(values, unit) if highest <= _DEEPEST else None
    if codes is None:
        return 1 if highest <= 1 else None
    # A dark 8-bit picture that was widened to 16 bits is still dark.
    needed = max(round(highest / unit), 255 * _step(codes))
    top: int = next(2**bits - 1 for bits in BIT_DEPTHS if needed < 2**bits)
    return top / round(1 / unit)


def _unit(highest: float, is_float: bool) -> float:
    return 1 / _DEEPEST if is_float and highest <= 1 else 1


def _codes(values: Array, unit: float) -> Array | None:
    """The values as whole numbers of a unit, within 16 bits, if they are such."""
    if values.size == 0 or float(values.max()) > _DEEPEST:
        return None
    if values.dtype.kind in "iu" and unit == 1:
        return values.astype(np.int64)
    scaled = values.astype(np.float64) / unit
    codes = np.rint(scaled)
    return codes.astype(np.int64) if np.allclose(scaled, codes, rtol=2e-7, atol=0) else None


def _step(codes: Array) -> int:
    """The factor by which the values were widened from a lower depth."""
    divisor = int(np.gcd.reduce(codes, axis=None))
    if divisor % 257 == 0:
        return 257 if codes.any() else 1
    is_by_chance = divisor not in (4, 16, 64, 256) or np.unique(codes).size < 8
    return 1 if is_by_chance else divisor
