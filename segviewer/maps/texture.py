"""What the neighbourhood of each pixel looks like: its mean, slope, direction and scale."""

import cv2
import numpy as np

from segviewer.core.arrays import Array, Floats
from segviewer.core.work import checkpoint

FAINTEST = 0.1  # Contrast in L* below which a pattern is taken for noise.
_BLOB_SIGMAS = (1, 2, 4, 8, 16)


def blur(plane: Array, sigma: float, out: Array | None = None) -> Array:
    """Gaussian blur. A wide one works on a reduced copy, so that its cost does not grow."""
    factor = int(sigma / 2.5)
    if factor < 2:
        return cv2.GaussianBlur(plane, (0, 0), sigma, dst=out)
    rows, columns = plane.shape
    size = max(1, round(columns / factor)), max(1, round(rows / factor))
    reduced = cv2.resize(plane, size, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(reduced, (0, 0), sigma / factor), (columns, rows), dst=out)


def slopes(plane: Array, sigma: float) -> tuple[Array, Array]:
    """Return the blurred plane's change for each pixel down, and for each pixel across."""
    smooth = blur(plane, sigma)
    return cv2.Scharr(smooth, -1, 0, 1, scale=1 / 32), cv2.Scharr(smooth, -1, 1, 0, scale=1 / 32)


def direction_planes(lightness: Floats, scale: float) -> Floats:
    """Return cos 2θ and sin 2θ of the structure tensor's direction, times its coherence.

    θ is the direction that lines run in, anticlockwise from horizontal.
    """
    down, across = slopes(lightness, 1)
    across_energy, down_energy = blur(across * across, scale), blur(down * down, scale)
    doubled = np.stack([down_energy - across_energy, 2 * blur(across * down, scale)])
    return np.asarray(doubled / (across_energy + down_energy + FAINTEST**2), np.float32)


def local_scale_plane(lightness: Floats, scale: float) -> Floats:
    """Return log₂ of the diameter of the spots that hold the contrast near each pixel."""
    total, weighted = np.zeros_like(lightness), np.zeros_like(lightness)
    for sigma in _BLOB_SIGMAS:
        checkpoint()
        band = blur(lightness, sigma / 2**0.5) - blur(lightness, sigma * 2**0.5)
        # Squared again, so that the strongest band stands out from its neighbours.
        energy = blur(band * band, max(scale, sigma)) ** 2 + FAINTEST**4
        total += energy
        weighted += energy * np.float32(np.log2(2 * 2**0.5 * sigma))
    return weighted / total
