"""What the neighbourhood of each pixel looks like: its mean, slope, direction and scale."""

from functools import partial

import cv2
import numpy as np

from segviewer.core.arrays import Array, Floats
from segviewer.core.work import map_chunks
from segviewer.maps.levels import rows_per_chunk

FAINTEST = 0.1  # Contrast in L* below which a pattern is taken for noise.
_BLOB_SIGMAS = (1, 2, 4, 8, 16)


def blur(plane: Array, sigma: float, out: Array | None = None) -> Array:
    """Gaussian blur. A wide one works on a reduced copy, so that its cost does not grow."""
    shape, sigma = reduced_for_blur(plane.shape, sigma)
    if shape == plane.shape:
        return cv2.GaussianBlur(plane, (0, 0), sigma, dst=out)
    reduced = cv2.resize(plane, shape[::-1], interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(reduced, (0, 0), sigma), plane.shape[::-1], dst=out)


def reduced_for_blur(shape: tuple[int, ...], sigma: float) -> tuple[tuple[int, ...], float]:
    """Return the shape of a copy that keeps all that a blur leaves, and σ in its pixels."""
    factor = max(1, int(sigma / 2.5))
    return tuple(max(1, round(side / factor)) for side in shape), sigma / factor


def slopes(plane: Array, sigma: float) -> tuple[Array, Array]:
    """Return the blurred plane's change for each pixel down, and for each pixel across."""
    smooth = blur(plane, sigma)
    return cv2.Scharr(smooth, -1, 0, 1, scale=1 / 32), cv2.Scharr(smooth, -1, 1, 0, scale=1 / 32)


def direction_planes(lightness: Floats, scale: float) -> Floats:
    """Return cos 2θ and sin 2θ of the structure tensor's direction, times its coherence.

    θ is the direction that lines run in, anticlockwise from horizontal.
    """
    down, across = slopes(lightness, 1)
    planes = np.empty((2, *lightness.shape), np.float32)
    blur(np.multiply(across, down, out=planes[1]), scale, out=planes[1])
    for slope in across, down:  # They become energies.
        blur(np.square(slope, out=slope), scale, out=slope)

    def divide(start: int, stop: int) -> None:
        rows = slice(start, stop)
        energy = across[rows] + down[rows] + FAINTEST**2
        planes[:, rows] = (down[rows] - across[rows]) / energy, 2 * planes[1, rows] / energy

    map_chunks(divide, len(lightness), rows_per_chunk(lightness))
    return planes


def local_scale_plane(lightness: Floats, scale: float) -> Floats:
    """Return log₂ of the diameter of the spots that hold the contrast near each pixel."""
    total, weighted = np.zeros((2, *lightness.shape), np.float32)
    band, wide = np.empty_like(total), np.empty_like(total)

    def add(octave: np.float32, start: int, stop: int) -> None:
        # Squared again, so that the strongest band stands out from its neighbours.
        energy = band[start:stop] ** 2 + FAINTEST**4
        total[start:stop] += energy
        weighted[start:stop] += energy * octave

    for sigma in _BLOB_SIGMAS:
        blur(lightness, sigma / 2**0.5, out=band)
        band -= blur(lightness, sigma * 2**0.5, out=wide)
        blur(np.square(band, out=band), max(scale, sigma), out=band)
        octave = np.float32(np.log2(2 * 2**0.5 * sigma))
        map_chunks(partial(add, octave), len(band), rows_per_chunk(band))
    return np.asarray(np.divide(weighted, total, out=band))
