"""Edge strength from half-disc histograms (Martin, Fowlkes and Malik, 2004).

A disc around a pixel is halved at eight angles. Where a contour runs along the cut, the halves'
histograms of some cue differ, or the colour has a slope. These contrasts, for every size of disc,
add up with fitted weights to the log odds that a person would draw a boundary there.
"""

import cv2
import numpy as np

from segviewer.core.arrays import Array, Floats, Ints, expit
from segviewer.core.jit import jit
from segviewer.core.work import map_chunks
from segviewer.maps.cues import CUE_NAMES, bin_shares, color_cues, resized
from segviewer.maps.texture import slopes
from segviewer.maps.weights import Weights

ANGLES = 8
_CUTS = np.arange(ANGLES) * np.pi / ANGLES
_NORMALS = np.array([np.cos(_CUTS), -np.sin(_CUTS)], np.float32)  # Down, then across.
# A disc's radius, and the reduction of the copy that it lies on: wide discs then cost little.
DISCS = ((2, 1), (4, 2), (4, 4), (4, 8))
CONTRAST_NAMES = (*CUE_NAMES, "colour slope")
_FAINTEST_SLOPE = 0.02
_RARE = 0.02  # Added to each bin's share of a disc, so that nearly empty bins count for little.
_TIE = 0.02  # A contour between two pixels peaks on both, whatever the rounding.


def contour_plane(cues: Floats, weights: Weights) -> Floats:
    """Return the chance of a boundary at each pixel of the cues, thinned to its ridges."""
    odds, _, on_ridge = strongest_edges(disc_contrasts(cues), weights)
    chance, least = expit(odds), expit(weights.bias + _TIE)
    # With no contrast at all the chance is small but not zero, and that is no edge.
    return np.asarray(np.clip((chance - least) / (1 - least), 0, 1) * on_ridge, np.float32)


def disc_contrasts(cues: Floats) -> list[Floats]:
    """Return, for each disc, (contrasts, angles, rows, columns) at that disc's own reduction."""
    by_cue = map_chunks(lambda cue, _: _contrasts_of_cue(cues[cue]), len(cues), 1)
    by_cue.append([_color_slope(color_cues(cues), *disc) for disc in DISCS])
    return [np.stack(of_disc) for of_disc in zip(*by_cue, strict=True)]


def strongest_edges(contrasts: list[Floats], weights: Weights) -> tuple[Floats, Array, Array]:
    """Return each pixel's greatest log odds, its angle, and whether it peaks across that angle."""
    shape = contrasts[0].shape[2:]
    by_disc = weights.factors.astype(np.float32).reshape(len(DISCS), -1)

    def at_angle(angle: int, _: int) -> Floats:
        total = np.full(shape, weights.bias, np.float32)
        for factors, of_disc in zip(by_disc, contrasts, strict=True):
            total += resized(np.einsum("c,cij->ij", factors, of_disc[:, angle]), shape)
        return np.asarray(cv2.GaussianBlur(total, (0, 0), 0.8), np.float32)

    from scipy.ndimage import map_coordinates  # Slow to import, and only needed here.

    by_angle = np.stack(map_chunks(at_angle, ANGLES, 1))
    odds, angles = by_angle.max(axis=0), by_angle.argmax(axis=0)
    places, step = np.indices(shape), _NORMALS[:, angles]
    beside = [map_coordinates(odds, places + way, order=1, mode="nearest") for way in (step, -step)]
    return odds, angles, odds >= np.maximum(*beside) - _TIE


def half_disc_contrast(shares: Floats, radius: int) -> Floats:
    """Turn (bins, rows, columns) into χ² between the halves, (angles, rows, columns).

    Angle 0 is a horizontal cut, and the cut turns clockwise.
    """
    down, across = np.mgrid[: radius + 1, -radius : radius + 1].reshape(2, -1)
    in_half = (down**2 + across**2 <= radius**2 + 1) & ((down > 0) | (across > 0))
    offsets = np.column_stack([down, across])[in_half].astype(np.int32)
    # Wedge i lies between cuts i - 1 and i. A pixel is shared by the two wedges nearest to it.
    turns = np.arctan2(offsets[:, 0], offsets[:, 1]) * (ANGLES / np.pi) + 0.5
    padded = np.pad(shares, ((0, 0), (radius, radius), (radius, radius)), mode="symmetric")
    return _compare_halves(padded, radius, offsets, turns.astype(np.float32))


def _contrasts_of_cue(cue: Floats) -> list[Floats]:
    shares, contrasts = bin_shares(cue), []
    for radius, reduction in DISCS:
        shares = _reduced(shares, cue.shape, reduction)
        contrasts.append(half_disc_contrast(shares, radius))
    return contrasts


def _color_slope(colors: Floats, radius: int, reduction: int) -> Floats:
    """χ² can say no more than that two halves share nothing. This goes on growing with a step."""
    sigma = radius / 3
    squares = 0.0
    for plane in _reduced(colors, colors.shape[1:], reduction):
        squares += np.einsum("da,dij->aij", _NORMALS, slopes(plane, sigma)) ** 2
    return np.asarray(np.log1p(np.sqrt(squares) * (sigma / _FAINTEST_SLOPE)), np.float32)


def _reduced(planes: Floats, full: tuple[int, ...], reduction: int) -> Floats:
    shape = tuple(-(-length // reduction) for length in full)
    return planes if shape == planes.shape[1:] else np.stack([resized(p, shape) for p in planes])


@jit
def _compare_halves(padded: Floats, radius: int, offsets: Ints, turns: Floats) -> Floats:
    """`offsets` covers half a disc, and each is taken with its opposite."""
    rows, columns = padded.shape[1] - 2 * radius, padded.shape[2] - 2 * radius
    squares = np.zeros((ANGLES, rows, columns), np.float32)
    wedges, disc = np.empty((ANGLES + 2, columns), np.float32), np.empty(columns, np.float32)
    difference, area = np.empty(columns, np.float32), np.float32(2 * len(offsets))
    for row in range(rows):
        for index in range(len(padded)):
            if _is_empty(padded[index, row : row + 2 * radius + 1].ravel()):
                continue
            wedges[:], disc[:] = 0, np.float32(_RARE) * area
            for offset in range(len(offsets)):
                down, across, wedge = offsets[offset, 0], offsets[offset, 1], int(turns[offset])
                ahead = padded[index, row + radius + down, radius + across :]
                behind = padded[index, row + radius - down, radius - across :]
                earlier, later = wedges[wedge], wedges[wedge + 1]
                beyond = turns[offset] - np.float32(wedge)
                for column in range(columns):
                    opposed = ahead[column] - behind[column]
                    disc[column] += ahead[column] + behind[column]
                    earlier[column] += opposed - beyond * opposed
                    later[column] += beyond * opposed
            # Half a turn on, a wedge is the same pair of opposites with its sign changed.
            for column in range(columns):
                wedges[ANGLES, column] -= wedges[0, column]
                wedges[1, column] -= wedges[ANGLES + 1, column]
            for column in range(columns):
                difference[column], disc[column] = 0, np.float32(1) / (disc[column] * area)
            for wedge in range(1, ANGLES + 1):
                for column in range(columns):
                    difference[column] += wedges[wedge, column]
            for angle in range(ANGLES):
                line, crossing = squares[angle, row], wedges[angle + 1]
                for column in range(columns):
                    line[column] += difference[column] ** 2 * disc[column]
                    difference[column] -= np.float32(2) * crossing[column]
    return squares


@jit
def _is_empty(shares: Floats) -> bool:
    total = np.float32(0)
    for index in range(shares.size):
        total += shares[index]
    return bool(total == 0)
