"""sRGB to Lab, Luv, HSV and amounts of stain."""

from collections.abc import Callable

import cv2
import numpy as np

from segviewer.core.arrays import Array, Floats, read_only
from segviewer.core.jit import jit
from segviewer.core.work import map_chunks
from segviewer.maps.levels import channel_planes, fractions, rows_per_chunk
from segviewer.settings.levels import Levels

_SRGB_TO_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
_TO_RELATIVE_XYZ = (_SRGB_TO_XYZ / _SRGB_TO_XYZ.sum(axis=1, keepdims=True)).astype(np.float32)
_BLOCK = 1024


def lab_planes(pixels: Array, levels: Levels) -> Floats:
    """Return CIE L*, a* and b* (D65) as (3, rows, columns)."""
    rows, columns = pixels.shape[:2]
    planes = np.empty((3, rows * columns), np.float32)
    # Every type of pixel becomes an index into one table of linear light.
    indexes_itself = pixels.dtype in (np.uint8, np.uint16)
    if indexes_itself:
        encoded = fractions(np.arange(np.iinfo(pixels.dtype).max + 1), levels)
        may_overshoot = encoded[0] < 0 or encoded[-1] > 1
        encoded = encoded.clip(0, 1)
    else:
        encoded, may_overshoot = np.linspace(0, 1, 65536), True
    linear = np.where(encoded > 0.04045, ((encoded + 0.055) / 1.055) ** 2.4, encoded / 12.92)
    linear = linear.astype(np.float32)

    def convert(start: int, stop: int) -> None:
        codes = pixels[start:stop]
        exact = fractions(codes, levels).reshape(-1, 3) if may_overshoot else np.empty((0, 3))
        if not indexes_itself:
            codes = np.rint(exact.clip(0, 1) * 65535).astype(np.uint16)
        _lab(read_only(codes.ravel()), linear, _TO_RELATIVE_XYZ, planes, start * columns)
        _redo_overshoot(planes[:, start * columns :], exact, "rgb2lab")

    map_chunks(convert, rows, rows_per_chunk(pixels))
    return planes.reshape(3, rows, columns)


def converted_planes(pixels: Array, levels: Levels, convert: Callable[[Floats], Floats]) -> Floats:
    """Apply a conversion of RGB planes a band at a time, so that no other copy is made whole."""
    planes = np.empty((3, *pixels.shape[:2]), np.float32)

    def fill(start: int, stop: int) -> None:
        planes[:, start:stop] = convert(channel_planes(pixels[start:stop], levels))

    map_chunks(fill, len(pixels), rows_per_chunk(pixels))
    return planes


def luv_planes(rgb: Floats) -> Floats:
    planes = _converted(rgb, cv2.COLOR_RGB2Luv)
    _redo_overshoot(planes.reshape(3, -1), rgb.reshape(3, -1).T / 100, "rgb2luv")
    return planes


def hsv_planes(rgb: Floats) -> Floats:
    """Return S·cos H, S·sin H and V, so that hue wraps around and greys have none."""
    planes = _converted(np.maximum(rgb, 0), cv2.COLOR_RGB2HSV)
    planes[0], planes[1] = cv2.polarToCart(100 * planes[1], planes[0], angleInDegrees=True)
    planes[2] *= 100
    return planes


def stain_planes(rgb: Floats) -> Floats:
    """Return the amounts of haematoxylin, eosin and DAB, by colour deconvolution.

    The stains' colours are those of Ruifrok and Johnston (2001). 100 is an optical density of 1.
    """
    from skimage.color import hed_from_rgb, rgb_from_hed

    unmixing = hed_from_rgb * np.linalg.norm(rgb_from_hed, axis=1)
    return np.asarray(np.einsum("cs,c...->s...", unmixing.astype(np.float32), optical_density(rgb)))


def optical_density(planes: Floats) -> Floats:
    """Return how much light is absorbed: 0 at white, and 100 where a tenth of it passes."""
    return np.asarray(-100 * np.log10(np.maximum(planes, 100 / 255) / 100), np.float32)


def _redo_overshoot(planes: Floats, rgb: Array, conversion: str) -> None:
    """The quick conversions hold only between black and white. Convert the other pixels anew."""
    if rgb.size and (rgb.min() < 0 or rgb.max() > 1):
        from skimage import color

        beyond = np.flatnonzero(((rgb < 0) | (rgb > 1)).any(axis=1))
        planes[:, beyond] = getattr(color, conversion)(rgb[beyond].astype(np.float64)).T


def _converted(rgb: Floats, conversion: int) -> Floats:
    interleaved = cv2.cvtColor(cv2.merge(list(rgb / 100)), conversion)
    return np.ascontiguousarray(np.moveaxis(interleaved, 2, 0), np.float32)


@jit
def _lab(codes: Array, linear: Floats, matrix: Floats, planes: Floats, offset: int) -> None:
    rgb, xyz = np.empty((3, _BLOCK), np.float32), np.empty((3, _BLOCK), np.float32)
    for first in range(0, codes.size // 3, _BLOCK):
        block = codes[3 * first : 3 * (first + _BLOCK)]
        size = block.size // 3
        for pixel in range(size):
            rgb[0, pixel] = linear[block[3 * pixel]]
            rgb[1, pixel] = linear[block[3 * pixel + 1]]
            rgb[2, pixel] = linear[block[3 * pixel + 2]]
        for axis in range(3):
            red, green, blue = matrix[axis, 0], matrix[axis, 1], matrix[axis, 2]
            for pixel in range(size):
                light = red * rgb[0, pixel] + green * rgb[1, pixel] + blue * rgb[2, pixel]
                xyz[axis, pixel] = _lightness_curve(light)
        at = offset + first
        lightness, a_star, b_star = planes[0, at:], planes[1, at:], planes[2, at:]
        for pixel in range(size):
            lightness[pixel] = np.float32(116) * xyz[1, pixel] - np.float32(16)
        for pixel in range(size):
            a_star[pixel] = np.float32(500) * (xyz[0, pixel] - xyz[1, pixel])
            b_star[pixel] = np.float32(200) * (xyz[1, pixel] - xyz[2, pixel])


@jit
def _lightness_curve(light: np.float32) -> np.float32:
    """CIE's f(t). The cube root is two of Halley's steps, as a library's does not vectorise."""
    root = np.float32(0.3) + light * (np.float32(1.4) - np.float32(0.72) * light)
    cube = root * root * root
    root *= (cube + light + light) / (cube + cube + light)
    cube = root * root * root
    root *= (cube + light + light) / (cube + cube + light)
    near_black = np.float32(7.787037) * light + np.float32(4 / 29)
    return root if light > np.float32(0.008856452) else near_black
