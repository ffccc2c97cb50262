"""Texture: the energy of a Gabor filter, a wave under a Gaussian, at each wavelength and angle."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from segviewer.core.arrays import Floats, Ints
from segviewer.core.jit import inlined, jit
from segviewer.core.lanes import WIDE, Lanes, aligned_zeros, load_wide, repeated_wide, root, store
from segviewer.core.work import map_chunks
from segviewer.maps.texture import FAINTEST, blur, reduced_for_blur

_ENVELOPE = 0.56  # σ per wavelength, which gives a Gabor filter a bandwidth of one octave.
_BAND_ROWS = 20


def texture_planes(
    lightness: Floats,
    wavelengths: tuple[int, ...],
    angles: tuple[int, ...],
    scale: float,
    stride: int = 1,
) -> Floats:
    """Return the smoothed log energy of a Gabor filter for each wavelength and angle.

    With a `stride`, only every so many pixels are measured, and `scale` counts those. A wide
    `scale` leaves so little detail that the planes are smaller than the image.
    """
    shape = lightness[::stride, ::stride].shape
    reduced, sigma = reduced_for_blur(shape, scale)
    planes = np.empty((len(wavelengths), len(angles), *reduced), np.float32)
    detail = np.empty(lightness.shape, np.float32)
    rows = _BAND_ROWS * reduced[0] // shape[0] + 1
    for by_angle, wavelength in zip(planes, wavelengths, strict=True):
        # So that flat areas give nothing.
        np.subtract(lightness, blur(lightness, wavelength / 2, detail), out=detail)
        measure = partial(_log_energies, detail, *_filters(wavelength, angles), len(angles), stride)
        map_chunks(partial(_fill_band, measure, shape[0], by_angle), reduced[0], rows)
    flat = planes.reshape(-1, *reduced)
    map_chunks(lambda at, _: cv2.GaussianBlur(flat[at], (0, 0), sigma, flat[at]), len(flat), 1)
    return flat


def _filters(wavelength: float, angles: tuple[int, ...]) -> tuple[Floats, Ints]:
    """Return the filters up to 90°, and the places among `angles` of each and of its mirror image.

    A filter is one complex wave down the image times one across it. Each wave is given from its
    middle outwards: (filters, down or across, real or imaginary, taps).
    """
    sigma, upright = _ENVELOPE * wavelength, [angle for angle in angles if angle <= 90]
    offsets = np.arange(round(3 * sigma) + 1)
    envelope = np.exp(-(offsets**2) / (2 * sigma**2))
    envelope[0] /= 2  # The middle is taken twice, as its own opposite.
    parts = np.stack([np.cos(np.radians(upright)), np.sin(np.radians(upright))], axis=1)
    phases = 2 * np.pi * parts[..., None] * offsets / wavelength
    waves = np.stack([np.cos(phases), np.sin(phases)], axis=2) * envelope / (2 * envelope.sum())
    places = [[angles.index(angle), angles.index(-angle % 180)] for angle in upright]
    return waves.astype(np.float32), np.array(places, np.int32)


def _fill_band(
    measure: Callable[[int, int], Floats], full_rows: int, out: Floats, start: int, stop: int
) -> None:
    """Fill some rows of `out`, each with the mean of what is measured on its part of the image."""
    edges = np.arange(start, stop + 1) * full_rows / out.shape[1]
    rows = np.arange(int(edges[0]), np.ceil(edges[-1]), dtype=np.intp)
    logs = measure(int(rows[0]), int(rows[-1]) + 1)
    if full_rows > out.shape[1]:
        overlaps = np.diff(edges[:, None].clip(rows, rows + 1), axis=0)
        logs = (overlaps / np.diff(edges)[:, None]).astype(np.float32) @ logs
    for plane, own in zip(logs, out[:, start:stop], strict=True):
        cv2.resize(plane, own.shape[::-1], own, interpolation=cv2.INTER_AREA)


def _log_energies(
    plane: Floats, waves: Floats, places: Ints, angles: int, stride: int, start: int, stop: int
) -> Floats:
    """Return (angles, rows, columns) for some of the rows that are measured."""
    reach, (rows, columns) = waves.shape[-1] - 1, plane.shape
    top, bottom = start * stride - reach, (stop - 1) * stride + reach + 1
    room = -(-(columns + 2 * reach) // WIDE) * WIDE
    margins = max(0, -top), max(0, bottom - rows), reach, room - columns - reach
    band = cv2.copyMakeBorder(plane[max(0, top) : bottom], *margins, cv2.BORDER_REFLECT_101)
    logs = _energies(np.asarray(band, np.float32), waves, places, angles, stride)[..., :columns]
    np.log(logs, out=logs)
    return (
        logs
        if stride == 1
        else np.array([cv2.blur(one, (stride, 1)) for one in logs])[..., ::stride]
    )


@jit
def _energies(band: Floats, waves: Floats, places: Ints, angles: int, stride: int) -> Floats:
    """Return the filters' energies, (angles, rows, columns), on a band with margins all round."""
    reach, width = waves.shape[-1] - 1, band.shape[1]
    rows = (len(band) - 2 * reach - 1) // stride + 1
    energies = np.empty((angles, rows, width), np.float32)
    lines = aligned_zeros(2 * len(waves), width + WIDE)
    for row in range(rows):
        middle = row * stride + reach
        for first in range(0, width, WIDE):
            for index in range(len(waves)):
                real = imaginary = repeated_wide(0)
                for tap in range(reach + 1):
                    ahead = load_wide(band, (middle + tap, first))
                    behind = load_wide(band, (middle - tap, first))
                    real += (ahead + behind) * waves[index, 0, 0, tap]
                    imaginary += (ahead - behind) * waves[index, 0, 1, tap]
                store(lines, (2 * index, first), real)
                store(lines, (2 * index + 1, first), imaginary)
        for index in range(len(waves)):
            for first in range(0, width - 2 * reach, WIDE):
                # A filter and its mirror image are made of the same four parts.
                even, odd_across = _along(lines, 2 * index, first + reach, waves, index)
                odd_down, odd = _along(lines, 2 * index + 1, first + reach, waves, index)
                own, mirrored = places[index, 0], places[index, 1]
                store(energies, (own, row, first), _energy(even - odd, odd_across + odd_down))
                if mirrored != own:
                    energy = _energy(even + odd, odd_across - odd_down)
                    store(energies, (mirrored, row, first), energy)
    return energies


@inlined
def _along(lines: Floats, line: int, first: int, waves: Floats, index: int) -> tuple[Lanes, Lanes]:
    """Return the real and the imaginary response of a line to a wave across the image."""
    real = imaginary = repeated_wide(0)
    for tap in range(waves.shape[-1]):
        ahead, behind = load_wide(lines, (line, first + tap)), load_wide(lines, (line, first - tap))
        real += (ahead + behind) * waves[index, 1, 0, tap]
        imaginary += (ahead - behind) * waves[index, 1, 1, tap]
    return real, imaginary


@inlined
def _energy(real: Lanes, imaginary: Lanes) -> Lanes:
    return root(real * real + imaginary * imaginary) + FAINTEST
