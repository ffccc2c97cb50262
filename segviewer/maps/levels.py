"""Turns stored values into the range that features use: 0 at black, and 100 at white."""

import math
from dataclasses import dataclass
from typing import TypeAlias
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from segviewer.core.arrays import Array, Floats, rounded
from segviewer.core.errors import Error
from segviewer.core.sources import Image
from segviewer.core.text import quantity
from segviewer.core.work import TOKENS_PER_CHUNK, map_chunks
from segviewer.maps.ranges import ValueRange, natural_range
from segviewer.maps.strays import without_strays
from segviewer.settings.levels import Levels

_FARTHEST = 1e5  # In whole ranges past a level. Squared distances must still fit in float32.
_Examined: TypeAlias = tuple[Array, Array, int, ValueRange]
_last_examined: WeakKeyDictionary[Image, tuple[object, _Examined]] = WeakKeyDictionary()
_is_grey: WeakKeyDictionary[Image, bool] = WeakKeyDictionary()


@dataclass(frozen=True)
class Levelled:
    """The stored values that features are made from, and their levels with no "auto" left."""

    pixels: Array
    levels: Levels
    notes: tuple[str, ...]

    @property
    def nbytes(self) -> int:
        return self.pixels.nbytes if self.pixels.flags.writeable else 0  # The image's are not.


def levelled(image: Image, levels: Levels) -> Levelled:
    """Choose the channels, mend stray pixels, and fit the levels to the image."""
    if "auto" in (levels.black, levels.white):
        levels = levels.replace(made_for=None)
    stored, mended, strays, natural = _examined(image, levels)
    factor = _change_of_depth(levels, natural)
    resolved = levels.replace(
        black=natural.black if levels.black == "auto" else _scaled(levels.black, factor),
        white=natural.white if levels.white == "auto" else _scaled(levels.white, factor),
        grey_as_rgb=levels.grey_as_rgb or is_rgb(image, levels),
        made_for=(
            levels.made_for
            if levels.made_for and factor == 1
            else natural.storage and (natural.storage, natural.white, rounded(natural.mean))
        ),
    )
    notes = []
    if strays:
        fate = "kept" if levels.keep_strays else "replaced from the pixels around"
        notes.append(f"{quantity(strays, 'stray pixel')} {fate}: lone, and far outside the rest.")
    if factor != 1:
        notes.append(f"The levels were made for another depth. White is {resolved.white:g} here.")
    return Levelled(stored if levels.keep_strays else mended, resolved, tuple(notes))


def _examined(image: Image, levels: Levels) -> _Examined:
    """The features, the display and a batch's survey all ask, so the last answer is kept."""
    question = channel_numbers(image, levels), levels.outliers
    asked, answer = _last_examined.get(image, (None, None))
    if answer is None or asked != question:
        stored = chosen_channels(image, levels)
        mended, strays = without_strays(stored, image.mask)
        answer = stored, mended, strays, natural_range(mended, image.mask, levels.outliers / 100)
        _last_examined[image] = question, answer
    return answer


def resolve_levels(image: Image, levels: Levels) -> Levels:
    return levelled(image, levels).levels


def _change_of_depth(levels: Levels, natural: ValueRange) -> float:
    """Return the factor that takes levels from the picture that they were made for to this one.

    Larger values may mean a brighter field, which keeps its levels, or a greater depth. The mean
    tells which: between kinds of storage the nearer wins, and within one it must be a close match.
    """
    if levels.made_for is None or natural.storage is None:
        return 1
    storage, full_scale, mean = levels.made_for
    factor = natural.white / full_scale
    if not mean or mean < 0 or natural.mean <= 0:
        return 1 if storage == natural.storage else factor
    if_deeper = abs(math.log(natural.mean / mean))
    if_brighter = abs(math.log(natural.mean * factor / mean))
    if storage != natural.storage:
        return factor if if_deeper < if_brighter else 1
    return factor if max(factor, 1 / factor) > 15 and if_deeper < 0.1 else 1


def _scaled(level: float, factor: float) -> float:
    return level if factor == 1 else float(f"{level * factor:.12g}")


def channel_numbers(image: Image, levels: Levels) -> tuple[int, ...]:
    """Return the channels in use, numbered from 1. Grey that is stored as RGB has one."""
    numbers = levels.channels or tuple(range(1, image.channel_count + 1))
    could_be_grey = image.rgb and numbers == (1, 2, 3) and not levels.grey_as_rgb
    return (1,) if could_be_grey and _has_equal_channels(image) else numbers


def is_rgb(image: Image, levels: Levels) -> bool:
    return image.rgb and channel_numbers(image, levels) == (1, 2, 3)


def chosen_channels(image: Image, levels: Levels) -> Array:
    numbers = channel_numbers(image, levels)
    if max(numbers) > image.channel_count:
        raise Error(
            f"channels names channel {max(numbers)}, but the image has "
            f"{quantity(image.channel_count, 'channel')}"
        )
    if numbers == tuple(range(1, len(numbers) + 1)):
        return image.pixels[..., : len(numbers)]
    return image.pixels[..., [number - 1 for number in numbers]]


def _has_equal_channels(image: Image) -> bool:
    def are_equal(rows: slice) -> bool:
        red, green, blue = np.moveaxis(image.pixels[rows], 2, 0)
        differs = (red != green) | (green != blue)
        return not (differs if image.mask is None else differs & image.mask[rows]).any()

    if image not in _is_grey:  # A few rows settle it for most colour images.
        _is_grey[image] = are_equal(slice(None, None, 64)) and are_equal(slice(None))
    return _is_grey[image]


def fractions(values: Array, levels: Levels) -> Array:
    """Return values with black at 0 and white at 1. What is not finite is black."""
    black, white = float(levels.black), float(levels.white)
    with np.errstate(over="ignore", invalid="ignore"):
        if np.isinf(white - black):  # Some files mark missing data with the type's lowest value.
            values, black, white = values / 2, black / 2, white / 2
        scaled: Array = (values.astype(np.float64) - black) / (white - black)
    if values.dtype.kind == "f":
        scaled[~np.isfinite(values)] = 0
    low, high = (0, 1) if levels.clip else (-_FARTHEST, _FARTHEST)
    return np.clip(scaled, low, high, out=scaled)


def rows_per_chunk(pixels: Array) -> int:
    return max(1, TOKENS_PER_CHUNK // int(pixels.shape[1]))


def channel_planes(pixels: Array, levels: Levels) -> Floats:
    """Return (channels, rows, columns), with black at 0 and white at 100."""
    planes = np.empty((pixels.shape[2], *pixels.shape[:2]), np.float32)

    def convert(start: int, stop: int) -> None:
        band = np.moveaxis(pixels[start:stop], 2, 0)
        if band.dtype == np.uint8 and band.size:  # A table is several times as fast.
            table = (100 * fractions(np.arange(256), levels)).astype(np.float32)
            for plane, channel in zip(planes[:, start:stop], band, strict=True):
                cv2.LUT(np.ascontiguousarray(channel), table, plane)
        else:
            planes[:, start:stop] = 100 * fractions(band, levels)

    map_chunks(convert, len(pixels), rows_per_chunk(pixels))
    return planes
