"""Texture, local direction and local scale: what the neighbourhood of each pixel looks like."""

import cv2
import numpy as np

from segviewer.core.arrays import Array, Floats
from segviewer.core.work import checkpoint

WAVELENGTHS = (3, 6, 12)
ANGLES = (0, 30, 60, 90, 120, 150)
_ENVELOPE = 0.56  # σ per wavelength, which gives a Gabor filter a bandwidth of one octave.
_FAINTEST = 0.1  # Contrast in L* below which a pattern is taken for noise.
_BLOB_SIGMAS = (1, 2, 4, 8, 16)


def blur(plane: Array, sigma: float) -> Array:
    """Gaussian blur. A wide one works on a reduced copy, so that its cost does not grow."""
    factor = int(sigma / 2.5)
    if factor < 2:
        return cv2.GaussianBlur(plane, (0, 0), sigma)
    rows, columns = plane.shape
    size = max(1, round(columns / factor)), max(1, round(rows / factor))
    reduced = cv2.resize(plane, size, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(reduced, (0, 0), sigma / factor), (columns, rows))


def slopes(plane: Array, sigma: float) -> tuple[Array, Array]:
    """Return the blurred plane's change for each pixel down, and for each pixel across."""
    smooth = blur(plane, sigma)
    return cv2.Scharr(smooth, -1, 0, 1, scale=1 / 32), cv2.Scharr(smooth, -1, 1, 0, scale=1 / 32)


def texture_planes(lightness: Floats, scale: float) -> Floats:
    """Return the smoothed log energy of a Gabor filter for each wavelength and angle."""
    planes = np.empty((len(WAVELENGTHS), len(ANGLES), *lightness.shape), np.float32)
    for by_angle, wavelength in zip(planes, WAVELENGTHS, strict=True):
        detail = lightness - blur(lightness, wavelength / 2)  # So that flat areas give nothing.
        for plane, angle in zip(by_angle, np.radians(ANGLES), strict=True):
            checkpoint()
            energy = _gabor_magnitude(detail, wavelength, angle)
            plane[:] = blur(np.log(energy + np.float32(_FAINTEST)), scale)
    return planes.reshape(-1, *lightness.shape)


def _gabor_magnitude(plane: Array, wavelength: float, angle: float) -> Array:
    """Respond to stripes that run at `angle`. The complex filter is separable."""
    sigma = _ENVELOPE * wavelength
    offsets = np.arange(-round(3 * sigma), round(3 * sigma) + 1)
    envelope = np.exp(-(offsets**2) / (2 * sigma**2))
    across, down = (
        envelope / envelope.sum() * np.exp(2j * np.pi * offsets * part / wavelength)
        for part in (np.sin(angle), np.cos(angle))
    )

    def filtered(along_row: Array, along_column: Array) -> Array:
        return cv2.sepFilter2D(plane, -1, along_row.astype("f4"), along_column.astype("f4"))

    real = filtered(across.real, down.real) - filtered(across.imag, down.imag)
    imaginary = filtered(across.real, down.imag) + filtered(across.imag, down.real)
    # OpenCV's magnitude rounds by where an array lies in memory, so results would not repeat.
    return np.asarray(np.sqrt(real * real + imaginary * imaginary))


def direction_planes(lightness: Floats, scale: float) -> Floats:
    """Return cos 2θ and sin 2θ of the structure tensor's direction, times its coherence.

    θ is the direction that lines run in, anticlockwise from horizontal.
    """
    down, across = slopes(lightness, 1)
    across_energy, down_energy = blur(across * across, scale), blur(down * down, scale)
    doubled = np.stack([down_energy - across_energy, 2 * blur(across * down, scale)])
    return np.asarray(doubled / (across_energy + down_energy + _FAINTEST**2), np.float32)


def local_scale_plane(lightness: Floats, scale: float) -> Floats:
    """Return log₂ of the diameter of the spots that hold the contrast near each pixel."""
    total, weighted = np.zeros_like(lightness), np.zeros_like(lightness)
    for sigma in _BLOB_SIGMAS:
        checkpoint()
        band = blur(lightness, sigma / 2**0.5) - blur(lightness, sigma * 2**0.5)
        # Squared again, so that the strongest band stands out from its neighbours.
        energy = blur(band * band, max(scale, sigma)) ** 2 + _FAINTEST**4
        total += energy
        weighted += energy * np.float32(np.log2(2 * 2**0.5 * sigma))
    return weighted / total
