"""Edge strength from half-disc histograms (Martin, Fowlkes and Malik, 2004).

A disc around a pixel is halved at eight angles. Where a contour runs along the cut, the halves'
histograms of some cue differ, or the colour has a slope. These contrasts, for every size of disc,
add up with fitted weights to the log odds that a person would draw a boundary there.
"""

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Floats, expit
from segviewer.core.jit import jit
from segviewer.core.work import map_chunks
from segviewer.maps.cues import CUE_NAMES, bin_shares, color_cues, resized
from segviewer.maps.half_discs import ANGLES, CUTS, half_disc_contrast
from segviewer.maps.texture import slopes
from segviewer.maps.weights import Weights

_NORMALS = np.array([np.cos(CUTS), -np.sin(CUTS)], np.float32)  # Down, then across.
# A disc's radius, and the reduction of the copy that it lies on: wide discs then cost little.
DISCS = ((2, 1), (4, 2), (4, 4), (4, 8))
CONTRAST_NAMES = (*CUE_NAMES, "colour slope")
_FAINTEST_SLOPE = 0.02
_TIE = 0.02  # A contour between two pixels peaks on both, whatever the rounding.


def contour_plane(cues: Floats, weights: Weights) -> Floats:
    """Return the chance of a boundary at each pixel of the cues, thinned to its ridges."""
    odds, _, on_ridge = strongest_edges(disc_contrasts(cues), weights)
    chance, least = expit(odds), expit(weights.bias + _TIE)
    # With no contrast at all the chance is small but not zero, and that is no edge.
    return np.asarray(np.clip((chance - least) / (1 - least), 0, 1) * on_ridge, np.float32)


def disc_contrasts(cues: Floats) -> list[Floats]:
    """Return, for each disc, (contrasts, angles, rows, columns) at that disc's own reduction."""
    contrasts = [
        np.empty((len(CONTRAST_NAMES), ANGLES, *_reduced_shape(cues.shape[1:], by)), np.float32)
        for _, by in DISCS
    ]

    def measure(index: int, _: int) -> None:
        is_slope = index == len(cues)
        planes = color_cues(cues) if is_slope else bin_shares(cues[index])
        for (radius, reduction), of_disc in zip(DISCS, contrasts, strict=True):
            if is_slope:
                of_disc[index] = _color_slope(planes, radius, reduction)
            else:
                planes = _reduced(planes, cues.shape[1:], reduction)
                half_disc_contrast(planes, radius, of_disc[index])

    map_chunks(measure, len(CONTRAST_NAMES), 1)
    return contrasts


def strongest_edges(contrasts: list[Floats], weights: Weights) -> tuple[Floats, Array, Array]:
    """Return each pixel's greatest log odds, its angle, and whether it peaks across that angle."""
    shape = contrasts[0].shape[2:]
    by_disc = weights.factors.astype(np.float32).reshape(len(DISCS), -1)

    def at_angle(angle: int, _: int) -> Floats:
        total = np.full(shape, weights.bias, np.float32)
        for factors, of_disc in zip(by_disc, contrasts, strict=True):
            total += resized(np.einsum("c,cij->ij", factors, of_disc[:, angle]), shape)
        return np.asarray(cv2.GaussianBlur(total, (0, 0), 0.8), np.float32)

    odds, angles = np.full(shape, -np.inf, np.float32), np.zeros(shape, np.intp)
    for angle, at_this in enumerate(map_chunks(at_angle, ANGLES, 1)):
        np.putmask(angles, at_this > odds, angle)
        np.maximum(odds, at_this, out=odds)
    return odds, angles, _peaks_across(odds, angles, _NORMALS)


@jit
def _peaks_across(odds: Floats, angles: Array, normals: Floats) -> Bools:
    """Return whether each pixel's odds reach those one pixel away, on both sides of its cut."""
    (rows, columns), peaks = odds.shape, np.ones(odds.shape, np.bool_)
    for row in range(rows):
        for column in range(columns):
            for way in -1, 1:
                y = min(max(row + way * normals[0, angles[row, column]], 0), rows - 1)
                x = min(max(column + way * normals[1, angles[row, column]], 0), columns - 1)
                top, left = int(y), int(x)
                bottom, right = min(top + 1, rows - 1), min(left + 1, columns - 1)
                above = odds[top, left] + (x - left) * (odds[top, right] - odds[top, left])
                below = odds[bottom, left] + (x - left) * (odds[bottom, right] - odds[bottom, left])
                peaks[row, column] &= (
                    odds[row, column] >= above + (y - top) * (below - above) - _TIE
                )
    return peaks


def _color_slope(colors: Floats, radius: int, reduction: int) -> Floats:
    """χ² can say no more than that two halves share nothing. This goes on growing with a step."""
    sigma = radius / 3
    squares = 0.0
    for plane in _reduced(colors, colors.shape[1:], reduction):
        squares += np.einsum("da,dij->aij", _NORMALS, slopes(plane, sigma)) ** 2
    return np.asarray(np.log1p(np.sqrt(squares) * (sigma / _FAINTEST_SLOPE)), np.float32)


def _reduced_shape(full: tuple[int, ...], reduction: int) -> tuple[int, ...]:
    return tuple(-(-length // reduction) for length in full)


def _reduced(planes: Floats, full: tuple[int, ...], reduction: int) -> Floats:
    shape = _reduced_shape(full, reduction)
    return planes if shape == planes.shape[1:] else np.stack([resized(p, shape) for p in planes])
