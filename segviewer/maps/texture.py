"""Texture, local direction and local scale: what the neighbourhood of each pixel looks like."""

from functools import partial

import cv2
import numpy as np

from segviewer.core.arrays import Array, Floats
from segviewer.core.work import checkpoint, map_chunks

_ENVELOPE = 0.56  # σ per wavelength, which gives a Gabor filter a bandwidth of one octave.
_FAINTEST = 0.1  # Contrast in L* below which a pattern is taken for noise.
_BAND_ROWS = 192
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


def texture_planes(
    lightness: Floats, wavelengths: tuple[int, ...], angles: tuple[int, ...], scale: float
) -> Floats:
    """Return the smoothed log energy of a Gabor filter for each wavelength and angle."""
    planes = np.empty((len(wavelengths), len(angles), *lightness.shape), np.float32)
    for by_angle, wavelength in zip(planes, wavelengths, strict=True):
        detail = lightness - blur(lightness, wavelength / 2)  # So that flat areas give nothing.
        map_chunks(
            partial(_log_energies, detail, wavelength, angles, by_angle), len(detail), _BAND_ROWS
        )
    flat = planes.reshape(-1, *lightness.shape)
    for plane in flat:
        checkpoint()
        plane[:] = blur(plane, scale)
    return flat


def _log_energies(
    plane: Floats, wavelength: float, angles: tuple[int, ...], out: Floats, start: int, stop: int
) -> None:
    """Fill some rows of `out`, which has a plane for each angle."""
    sigma = _ENVELOPE * wavelength
    reach = round(3 * sigma)
    offsets = np.arange(-reach, reach + 1)
    envelope = np.exp(-(offsets**2) / (2 * sigma**2))
    top = max(0, start - reach)
    band, own = plane[top : stop + reach], slice(start - top, stop - top)

    def filtered(along_row: Array, along_column: Array) -> Array:
        return cv2.sepFilter2D(band, -1, along_row.astype("f4"), along_column.astype("f4"))[own]

    # The complex filter is separable, and its mirror image is made of the same four parts.
    for angle in (angle for angle in angles if angle <= 90):
        across, down = (
            envelope / envelope.sum() * np.exp(2j * np.pi * offsets * part / wavelength)
            for part in (np.sin(np.radians(angle)), np.cos(np.radians(angle)))
        )
        even, odd = filtered(across.real, down.real), filtered(across.imag, down.imag)
        odd_across, odd_down = filtered(across.imag, down.real), filtered(across.real, down.imag)
        responses = {angle: (even - odd, odd_across + odd_down)}
        if 0 < angle < 90:
            responses[180 - angle] = even + odd, odd_across - odd_down
        for each, (real, imaginary) in responses.items():
            # OpenCV's magnitude rounds by where an array lies in memory, and would not repeat.
            energy = np.sqrt(real * real + imaginary * imaginary)
            np.log(energy + np.float32(_FAINTEST), out=out[angles.index(each), start:stop])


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
