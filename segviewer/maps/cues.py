"""What tells one side of a contour from the other: lightness, two of colour, three of texture.

Cues are measured on a copy of bounded size, so a photograph has the same contours at any
resolution. Each is a place on a ring of histogram bins, which only direction goes right round.
"""

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Doubles, Floats, Ints, sample_indices
from segviewer.core.jit import inlined, jit
from segviewer.maps.texture import blur, slopes

CUE_NAMES = ("lightness", "a*", "b*", "roughness", "direction", "spots")
BINS = 12
WORKING_PIXELS = 160_000
_MIDDLE = (BINS - 1) / 2


def working_shape(shape: tuple[int, ...], most_pixels: int = WORKING_PIXELS) -> tuple[int, int]:
    rows, columns = shape
    reduction = max(1, np.sqrt(rows * columns / most_pixels))
    return max(1, round(rows / reduction)), max(1, round(columns / reduction))


def resized(plane: Array, shape: tuple[int, ...]) -> Floats:
    """Reduce by averaging, or enlarge by interpolating."""
    how = cv2.INTER_AREA if shape[0] * shape[1] < plane.size else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(plane, (shape[1], shape[0]), interpolation=how), np.float32)


def filled(plane: Array, mask: Bools) -> Floats:
    """Left-out pixels copy the nearest included one, so that they have no say in a filter."""
    _, nearest = cv2.distanceTransformWithLabels(
        (~mask).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return plane[mask].take(np.asarray(nearest, np.int32) - 1, mode="clip")


def cue_planes(appearance: Floats, is_lab: bool, mask: Bools | None) -> Floats:
    """Return (cues, working rows, working columns), each from 0 to `BINS`."""
    reduced = resized_copy(appearance, mask, working_shape(appearance.shape[1:]))
    lightness, *chroma = reduced if is_lab else _like_lab(reduced)
    down, across = slopes(lightness, 0.7)
    # Faint differences are the common ones, so arcsinh gives them the narrowest bins.
    places = np.stack(
        [
            lightness * ((BINS - 1) / 100),
            *(_MIDDLE + 2 * np.arcsinh(plane / 10) for plane in chroma),
            2.5 * np.arcsinh(np.hypot(across, down) / 0.5),
            _direction(across, down),
            _MIDDLE + 1.5 * np.arcsinh((blur(lightness, 0.7) - blur(lightness, 2)) / 0.7),
        ]
    )
    direction = CUE_NAMES.index("direction")
    cues = np.clip(places, 0, BINS - 1)
    cues[direction] = places[direction]
    return np.asarray(cues, np.float32)


def color_cues(cues: Floats) -> Floats:
    return cues[: CUE_NAMES.index("roughness")]


@jit
def bin_shares(cue: Floats) -> Floats:
    """Each pixel is shared between the two bins that it lies between."""
    rows, columns = cue.shape
    shares = np.zeros((BINS, rows, columns), np.float32)
    for row in range(rows):
        for column in range(columns):
            lower, upper, beyond = _between_bins(cue[row, column])
            shares[lower, row, column], shares[upper, row, column] = 1 - beyond, beyond
    return shares


@jit
def histograms_of(cue: Floats, regions: Ints, count: int) -> Doubles:
    """Return (regions, bins): the mean of `bin_shares` over each region. -1 is left out."""
    sums = np.zeros((count, BINS))
    for row in range(len(cue)):
        for column in range(cue.shape[1]):
            if regions[row, column] >= 0:
                lower, upper, beyond = _between_bins(cue[row, column])
                sums[np.uint32(regions[row, column]), lower] += 1 - beyond
                sums[np.uint32(regions[row, column]), upper] += beyond
    for region in sums:
        region /= max(region.sum(), 0.5)
    return sums


@inlined
def _between_bins(place: np.float32) -> tuple[np.uint32, np.uint32, np.float32]:
    lower, bins = np.uint32(place), np.uint32(BINS)
    return lower % bins, (lower + np.uint32(1)) % bins, place - np.float32(lower)


def resized_copy(planes: Floats, mask: Bools | None, shape: tuple[int, ...]) -> Floats:
    """Resize planes, giving left-out pixels no say."""
    if mask is None:
        return np.stack([resized(plane, shape) for plane in planes])
    if not mask.any():
        return np.zeros((len(planes), *shape), np.float32)
    share = resized(mask.astype(np.float32), shape)
    sums = (resized(np.where(mask, plane, np.float32(0)), shape) for plane in planes)
    return np.stack([filled(total / np.maximum(share, 1e-12), share > 0) for total in sums])


def _like_lab(channels: Floats) -> Floats:
    """The channels' mean stands for L*, and the two main ways they depart from it for a* and b*."""
    planes = np.zeros((3, *channels.shape[1:]), np.float32)
    planes[0] = channels.mean(axis=0)
    departures = (channels - planes[0]).reshape(len(channels), -1)
    sample = departures[:, sample_indices(departures.shape[1], 4096)].astype(np.float64)
    axes = np.linalg.eigh(sample @ sample.T)[1].T[::-1]
    for plane, axis in zip(planes[1:], axes, strict=False):
        plane[:] = np.einsum("c,cp->p", axis, departures).reshape(plane.shape)
    return planes


def _direction(across: Array, down: Array) -> Array:
    """The gradient's direction. Flat areas have none, so they all lean the same way."""
    cosine, sine = across * across - down * down + np.float32(0.01), 2 * across * down
    return (np.arctan2(blur(sine, 0.7), blur(cosine, 0.7)) / (2 * np.pi) + 0.5) * BINS
