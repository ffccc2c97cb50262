"""Turns stored values into the 0 to 100 range that features use."""

import numpy as np

from segviewer.core.arrays import Array, Floats
from segviewer.core.errors import Error
from segviewer.core.sources import Image
from segviewer.core.text import counted
from segviewer.core.work import TOKENS_PER_CHUNK, map_chunks
from segviewer.settings.levels import Levels

_BIT_DEPTHS = (8, 10, 12, 14, 16)


def chosen_channels(pixels: Array, levels: Levels) -> Array:
    if levels.channels is None:
        return pixels
    if max(levels.channels) > pixels.shape[2]:
        raise Error(
            f"channels names channel {max(levels.channels)}, but the image has "
            f"{counted(pixels.shape[2], 'channel')}"
        )
    return pixels[..., [channel - 1 for channel in levels.channels]]


def is_rgb(image: Image, levels: Levels) -> bool:
    return image.rgb and levels.channels in (None, (1, 2, 3))


def resolve_levels(image: Image, levels: Levels) -> Levels:
    """Fill in an automatic black or white level."""
    black, white = _natural_range(chosen_channels(image.pixels, levels), image.mask)
    return levels.replace(
        black=black if levels.black == "auto" else levels.black,
        white=white if levels.white == "auto" else levels.white,
    )


def _natural_range(pixels: Array, mask: Array | None) -> tuple[float, float]:
    if pixels.dtype == np.uint8:
        return 0, 255
    values = pixels if mask is None else pixels[mask]
    if values.size == 0 or pixels.dtype.kind == "b":
        return 0, 1
    low, high = float(values.min()), float(values.max())
    if pixels.dtype.kind == "u" and high < 2 ** _BIT_DEPTHS[-1]:
        return 0, next(2**bits - 1 for bits in _BIT_DEPTHS if high < 2**bits)
    if pixels.dtype.kind == "f" and low >= 0 and high <= 1:
        return 0, 1
    return (low, high) if low < high else (min(low, 0), max(high, 0) if high else 1)


def fractions(values: Array, levels: Levels) -> Array:
    """Return values with black at 0 and white at 1, clipped, and with NaN as black."""
    black, white = float(levels.black), float(levels.white)
    with np.errstate(over="ignore", invalid="ignore"):
        if np.isinf(white - black):  # Some files mark missing data with the type's lowest value.
            values, black, white = values / 2, black / 2, white / 2
        scaled = (values.astype(np.float64) - black) / (white - black)
    return np.fmin(np.fmax(scaled, 0, out=scaled), 1, out=scaled)


def rows_per_chunk(pixels: Array) -> int:
    return max(1, TOKENS_PER_CHUNK // int(pixels.shape[1]))


def channel_planes(pixels: Array, levels: Levels) -> Floats:
    """Return (channels, rows, columns), from 0 to 100."""
    planes = np.empty((pixels.shape[2], *pixels.shape[:2]), np.float32)

    def convert(start: int, stop: int) -> None:
        planes[:, start:stop] = np.moveaxis(100 * fractions(pixels[start:stop], levels), 2, 0)

    map_chunks(convert, len(pixels), rows_per_chunk(pixels))
    return planes
