"""How an image of any depth and any channels is shown. This never affects features."""

import numpy as np

from segviewer.core.arrays import Array, Bytes, Floats
from segviewer.core.sources import Image
from segviewer.core.work import map_chunks
from segviewer.maps.levels import fractions, is_rgb, levelled, rows_per_chunk
from segviewer.maps.ranges import sampled_pixels
from segviewer.settings.levels import Levels

_TWO_TINTS = np.array([[1, 0, 1], [0, 1, 0]], np.float32)
_TINTS = np.array(
    [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 0], [1, 1, 1]], np.float32
)
_CLIPPED_PERCENT = 0.2


def display_pixels(
    image: Image, levels: Levels, contrast: tuple[float, float] | None = None
) -> Bytes:
    """Return (rows, columns, 3) RGB. Deep data is stretched, and channels get tints.

    `contrast` is what shows as black and as white, in percent of the range between the levels.
    """
    found, rgb = levelled(image, levels), is_rgb(image, levels)
    pixels, resolved = found.pixels, found.levels
    is_automatic = levels.black == levels.white == "auto"
    if pixels.dtype == np.uint8 and (resolved.black, resolved.white) == (0, 255):
        if rgb and contrast is None:
            return np.ascontiguousarray(pixels)
        is_automatic = pixels.shape[2] > 1

    low, high = np.zeros(1), np.ones(1)
    if contrast is not None:
        low, high = np.array(contrast)[:, None] / 100
    elif is_automatic:
        low, high = _contrast(fractions(sampled_pixels(pixels, image.mask, 50_000), resolved), rgb)
    tints, shown = _tints(pixels.shape[2]), np.empty((*image.shape, 3), np.uint8)

    def convert(start: int, stop: int) -> None:
        stretched = ((fractions(pixels[start:stop], resolved) - low) / (high - low)).clip(0, 1)
        mixed = stretched if pixels.shape[2] in (1, 3) else np.einsum("...c,cj", stretched, tints)
        shown[start:stop] = np.minimum(255 * mixed + 0.5, 255)

    map_chunks(convert, len(pixels), rows_per_chunk(pixels))
    return shown


def _contrast(sample: Array, rgb: bool) -> tuple[Array, Array]:
    if sample.size == 0 or (rgb and np.percentile(sample, 100 - _CLIPPED_PERCENT) > 0.5):
        return np.zeros(1), np.ones(1)  # A photograph keeps its own tones.
    sample = sample.reshape(-1, 1) if rgb else sample
    low, high = np.percentile(sample, [_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT], axis=0)
    return np.where(high > low, low, 0), np.where(high > low, high, 1)


def _tints(channels: int) -> Floats:
    tints = _TWO_TINTS if channels == 2 else _TINTS[np.arange(channels) % len(_TINTS)]
    return np.asarray(tints / np.maximum(tints.sum(axis=0) / 1.5, 1), np.float32)
