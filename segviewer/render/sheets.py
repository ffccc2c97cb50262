"""Clear sheets that soft shapes are laid on, by the hundred thousand.

A pixel is one uint32 of RGBA, with its colour multiplied by its opacity. Laying a colour over it
then takes no division, and two of its channels can be mixed by one multiplication.
"""

import numpy as np

from segviewer.core.arrays import Array, Bytes, Floats
from segviewer.core.jit import inlined, jit
from segviewer.render.viewport import Viewport

_EVERY_OTHER, _HALVES = 0x00FF00FF, 0x00800080


def blank_sheet(viewport: Viewport) -> Array:
    return np.zeros((viewport.height, viewport.width), np.uint32)


def inks(colors: Array) -> Array:
    """Pack rows of RGB, or of RGBA, as opaque pixels."""
    opaque = np.full((len(colors), 4), 255, np.uint8)
    for channel in range(3):
        opaque[:, channel] = colors[:, channel]
    return opaque.view(np.uint32).ravel()


def straightened(sheet: Array) -> Bytes:
    """Use up a sheet to make ordinary RGBA."""
    pixels = sheet.view(np.uint8).reshape(*sheet.shape, 4)
    _divide_by_opacity(pixels.reshape(-1, 4))
    return pixels


@jit
def _divide_by_opacity(pixels: Bytes) -> None:
    for pixel in range(len(pixels)):
        if 0 < pixels[pixel, 3] < 255:
            gain = np.float32(255) / pixels[pixel, 3]
            for channel in range(3):
                pixels[pixel, channel] = min(int(pixels[pixel, channel] * gain + 0.5), 255)


@inlined
def laid_over(pixel: int, ink: int, alpha: float) -> int:
    share = np.uint32(np.float32(256) * alpha + np.float32(0.5))
    rest = 256 - share
    even = (pixel & _EVERY_OTHER) * rest + (ink & _EVERY_OTHER) * share + _HALVES
    odd = (pixel >> 8 & _EVERY_OTHER) * rest + (ink >> 8 & _EVERY_OTHER) * share + _HALVES
    return int(even >> 8 & _EVERY_OTHER | odd & _EVERY_OTHER << 8)


@jit
def stamp(sheet: Array, x: Floats, y: Floats, radii: Floats, ink: Array, alphas: Floats) -> None:
    """Lay discs on a sheet, in order."""
    (height, width), half = sheet.shape, np.float32(0.5)
    for disc in range(x.size):
        if alphas[disc] < 0.01:
            continue
        reach, across, down = radii[disc], x[disc], y[disc]
        left, right = max(0, int(across - reach)), min(width, int(across + reach) + 1)
        for row in range(max(0, int(down - reach)), min(height, int(down + reach) + 1)):
            above = (np.float32(row) + half - down) ** 2
            for column in range(left, right):
                away = np.sqrt(above + (np.float32(column) + half - across) ** 2)
                alpha = alphas[disc] * max(min(reach + half - away, np.float32(1)), np.float32(0))
                at = np.uint64(row), np.uint64(column)
                sheet[at] = laid_over(sheet[at], ink[disc], alpha)
