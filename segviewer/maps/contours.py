"""Edge strength from half-disc histograms (Martin, Fowlkes and Malik, 2004).

A disc around a pixel is halved at eight angles. Where a contour runs along the cut, the halves'
histograms of some cue differ, or the colour has a slope. These contrasts, for every size of disc,
add up with fitted weights to the log odds that a person would draw a boundary there.
"""

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Floats, Ints, expit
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
        for (radius, _reduction), of_disc in zip(DISCS, contrasts, strict=True):
            if is_slope:
                _color_slope(_reduced(planes, of_disc.shape[2:]), radius, of_disc[index])
            else:
                planes = _reduced(planes, of_disc.shape[2:])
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

    odds, angles = np.full(shape, -np.inf, np.float32), np.zeros(shape, np.int32)
    for angle, at_this in enumerate(map_chunks(at_angle, ANGLES, 1)):
        _keep_greater(at_this.ravel(), angle, odds.ravel(), angles.ravel())
    return odds, angles, _peaks_across(odds, angles, _NORMALS)


@jit
def _keep_greater(others: Floats, angle: int, odds: Floats, angles: Ints) -> None:
    for pixel in range(odds.size):
        angles[pixel] = angle if others[pixel] > odds[pixel] else angles[pixel]
        odds[pixel] = max(odds[pixel], others[pixel])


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


def _color_slope(colors: Floats, radius: int, out: Floats) -> None:
    """χ² can say no more than that two halves share nothing. This goes on growing with a step."""
    sigma = radius / 3
    out[:] = 0
    for plane in colors:
        _add_squared_slopes(*slopes(plane, sigma), _NORMALS, out)
    np.sqrt(out, out=out)
    np.log1p(np.multiply(out, np.float32(sigma / _FAINTEST_SLOPE), out=out), out=out)


@jit
def _add_squared_slopes(down: Floats, across: Floats, normals: Floats, sums: Floats) -> None:
    for angle in range(len(sums)):
        per_row, per_column = normals[0, angle], normals[1, angle]
        for row in range(len(down)):
            for column in range(down.shape[1]):
                slope = per_row * down[row, column] + per_column * across[row, column]
                sums[angle, row, column] += slope * slope


def _reduced_shape(full: tuple[int, ...], reduction: int) -> tuple[int, ...]:
    return tuple(-(-length // reduction) for length in full)


def _reduced(planes: Floats, shape: tuple[int, ...]) -> Floats:
    """Average over areas. OpenCV does so slowly where the sizes are not in a whole ratio."""
    if shape == planes.shape[1:]:
        return planes
    down, across = (_area_shares(*sides) for sides in zip(planes.shape[1:], shape, strict=True))
    return _weigh_areas(np.ascontiguousarray(planes), *down, *across)


def _area_shares(many: int, few: int) -> tuple[Array, Floats]:
    """Return (taps, few): the pixels of a line that each new pixel covers, and their shares."""
    edges = np.arange(few + 1) * many / few
    pixels = edges[:-1].astype(np.intp) + np.arange(-(-many // few) + 1)[:, None]
    shares = edges[1:].clip(pixels, pixels + 1) - edges[:-1].clip(pixels, pixels + 1)
    return np.minimum(pixels, many - 1).astype(np.uint32), (shares * few / many).astype(np.float32)


@jit
def _weigh_areas(
    planes: Floats, rows: Array, row_shares: Floats, columns: Array, column_shares: Floats
) -> Floats:
    reduced = np.zeros((len(planes), rows.shape[1], columns.shape[1]), np.float32)
    line = np.empty(planes.shape[2], np.float32)
    for plane in range(len(planes)):
        for row in range(rows.shape[1]):
            line[:] = 0
            for tap in range(len(rows)):
                source, share = rows[tap, row], row_shares[tap, row]
                for column in range(line.size):
                    line[column] += share * planes[plane, source, column]
            for tap in range(len(columns)):
                for column in range(columns.shape[1]):
                    value = line[columns[tap, column]]
                    reduced[plane, row, column] += column_shares[tap, column] * value
    return reduced
