"""The first stage of finding blobs: how far each pixel stands out from an uneven background."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Floats, Ints, rounded, sample_indices
from segviewer.core.jit import jit
from segviewer.core.work import at_once
from segviewer.maps.cues import resized
from segviewer.maps.texture import blur, slopes
from segviewer.tokens.morphology import at_scale, depths, without_holes
from segviewer.tokens.surface import distance_from, off_the_surface, surface_threshold

_FAINTEST = 0.4  # One level of an 8-bit image.
_SURVEYED_PIXELS = 16_000_000  # A reduced copy makes small objects look larger.
_DIMMEST = 0.08  # As a share of a typical object's contrast.
_SMOOTHING, _BACKGROUND_REACH = 0.08, 3  # In radii.


@dataclass(frozen=True)
class Contrast:
    """Each pixel's difference from the background, a threshold for it, and a typical object's."""

    plane: Floats
    threshold: float
    typical: float = 0

    @property
    def nbytes(self) -> int:
        return self.plane.nbytes


@dataclass(frozen=True)
class Survey:
    """A first look at the objects: a plane in which they are bright, and their radii."""

    plane: Floats
    radius: float
    largest_radius: float

    @property
    def nbytes(self) -> int:
        return self.plane.nbytes


def surface_contrast(planes: Floats, mask: Bools | None) -> Contrast:
    """Measure colour differences from one smooth surface."""
    distances, differences = off_the_surface(planes, mask)
    return Contrast(distances, rounded(surface_threshold(differences)))


def survey_bright(plane: Floats, mask: Bools | None) -> Survey:
    """Size up objects that are brighter than their background."""
    smooth = blur(_reduced(plane), 1.5)
    side = min(smooth.shape)

    def flattened(share: int) -> Floats:
        background = _opened(smooth, side / share)
        return np.subtract(smooth, background, out=background)

    _, radii = _sharpest([partial(flattened, share) for share in (1, 4, 12)], mask, plane.shape)
    return Survey(plane, *radii)


def survey_any(planes: Floats, mask: Bools | None) -> Survey:
    """Size up objects that differ from their background in any way."""
    surface = off_the_surface(planes, mask)[0]

    def off_the_median(values: Iterable[Floats], share: int) -> Floats:
        return distance_from(values, (_median(plane, share) for plane in values))

    def flattened(share: int | None) -> Floats:
        return blur(_reduced(surface) if share is None else off_the_median(small, share), 1.5)

    shares, small = (2, 4), [_reduced(plane) for plane in planes]
    tried = [partial(flattened, share) for share in (None, *shares)]
    best, radii = _sharpest(tried, mask, surface.shape)
    if not best:
        return Survey(surface, *radii)
    if len(planes) == 1:  # Where all the objects lie on one side, an opening follows light better.
        cubes = (small[0] - _median(small[0], shares[best - 1])).astype(np.float64) ** 3
        if abs(cubes.sum()) > 0.9 * abs(cubes).sum():
            return survey_bright(planes[0] if cubes.sum() > 0 else -planes[0], mask)
    return Survey(off_the_median(planes, shares[best - 1]), *radii)


def local_contrast(survey: Survey, radius: float, mask: Bools | None) -> Contrast:
    """Take off the background: what is left once an opening has removed every object."""
    reach = max(_BACKGROUND_REACH * radius, 1.2 * survey.largest_radius)
    background = _opened(blur(survey.plane, max(1, 0.3 * radius)), reach)
    sigma = max(0.6, _SMOOTHING * radius)
    plane = blur(survey.plane, sigma)
    plane -= blur(background, radius, out=background)

    values = _sample(plane, mask)
    parting = _otsu(values)
    plain, marked = values[values <= parting], values[values > parting]
    if not marked.size:
        return Contrast(np.zeros_like(plane), _FAINTEST)
    base = float(np.median(plain))
    typical = float(np.median(marked)) - base
    unevenness = 1.48 * float(np.median(abs(plain - base)))
    clear = min(parting - base, max(_DIMMEST * typical, 4 * unevenness))
    noise = _noise(survey.plane, mask) / (2 * np.sqrt(np.pi) * sigma)  # What the blur leaves.
    threshold = max(_FAINTEST, clear, 6 * noise)
    plane -= np.float32(base)
    return Contrast(plane, rounded(threshold), typical)


def _opened(plane: Floats, reach: float) -> Floats:
    def opening(values: Floats, half: int) -> Array:
        square = np.ones((2 * half + 1,) * 2, np.uint8)
        # Level it first, or the opening would cut the high end off a slope of light.
        tilt = _tilt(cv2.morphologyEx(values, cv2.MORPH_OPEN, square))
        return np.asarray(cv2.morphologyEx(values - tilt, cv2.MORPH_OPEN, square) + tilt)

    return at_scale(plane, reach, opening)


def _tilt(plane: Array) -> Floats:
    """The plane of least squares, less its mean."""
    ramps = []
    for profile in plane.mean(axis=1), plane.mean(axis=0):
        places = np.arange(len(profile), dtype=np.float32) - (len(profile) - 1) / 2
        ramps.append(places * (places @ profile) / max(places @ places, 1))
    return np.asarray(ramps[0][:, None] + ramps[1], np.float32)


def _median(plane: Floats, share: int) -> Floats:
    """The median over squares that are one in `share` of the image's shorter side."""
    from scipy.ndimage import median_filter

    factor = max(1, min(plane.shape) / share / 9)
    small = resized(plane, tuple(max(1, round(side / factor)) for side in plane.shape))
    # An odd reflection carries a slope of light on past the frame, where smoothing would level it.
    medians = np.pad(median_filter(small, 9, mode="nearest"), 3, "reflect", reflect_type="odd")
    scales = np.divide(small.shape, plane.shape)[::-1]
    to_small = np.column_stack([np.diag(scales), 2.5 + scales / 2])
    how = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    enlarged = cv2.warpAffine(blur(medians, 1), to_small, plane.shape[::-1], flags=how)
    return np.asarray(enlarged, np.float32)


def _sharpest(
    flatteners: Sequence[Callable[[], Floats]], mask: Bools | None, shape: tuple[int, ...]
) -> tuple[int, tuple[float, float]]:
    """Choose among ever more flattened planes, and return its objects' typical and largest radius.

    Objects have sharp edges and light has none, so the first whose threshold follows edges wins.
    """
    included = None if mask is None else _reduced(mask.astype(np.float32)) > 0.5

    def tried(flatten: Callable[[], Floats]) -> tuple[Bools, float]:
        plane = flatten()
        inside = plane > _otsu(_sample(plane, included))
        if included is not None:
            inside &= included
        rim = np.flatnonzero(inside > cv2.erode(inside.view(np.uint8), np.ones((3, 3))))
        down, across = (slope.take(rim) for slope in slopes(plane, 0.5))
        return inside, np.hypot(down, across).mean() if rim.size else 0

    insides, sharpness = zip(*at_once(*(partial(tried, one) for one in flatteners)), strict=True)
    best = int(np.argmax(np.array(sharpness) >= 0.95 * max(sharpness)))
    radii = _inscribed_radii(insides[best]) * (shape[0] / len(insides[best]))
    if not radii.size:
        return best, (2, 2)
    # Weighted by radius, since specks are many. But one giant does not outvote several others.
    weights = np.minimum(radii, radii[-2]) if radii.size > 3 else radii
    typical = radii[np.searchsorted(weights.cumsum(), weights.sum() / 2)]
    return best, (rounded(max(2, typical)), float(radii[-1]))


def _inscribed_radii(inside: Bools) -> Floats:
    """The radius of the largest disc in each connected component, ascending."""
    solid = without_holes(inside, inside.size // 100)
    count, components = cv2.connectedComponents(solid.view(np.uint8), connectivity=4)
    radii = np.zeros(count, np.float32)
    _raise_to_most(radii, np.asarray(components, np.int32).ravel(), depths(solid).ravel())
    return np.sort(radii[1:])


@jit
def _raise_to_most(most: Floats, groups: Ints, values: Floats) -> None:
    for index in range(groups.size):
        if values[index] > most[np.uint32(groups[index])]:
            most[np.uint32(groups[index])] = values[index]


def _reduced(plane: Floats) -> Floats:
    factor = max(1, np.sqrt(plane.size / _SURVEYED_PIXELS))
    shape = tuple(max(1, round(side / factor)) for side in plane.shape)
    return plane if shape == plane.shape else resized(plane, shape)


def _sample(plane: Floats, mask: Bools | None) -> Floats:
    values = plane.ravel() if mask is None else plane[mask]
    return values[sample_indices(values.size, 40_000)]


def _noise(plane: Floats, mask: Bools | None) -> float:
    """The σ of the pixels' noise, from the steps between neighbours that are not edges."""
    steps = abs(_sample(np.diff(plane, axis=1), None if mask is None else mask[:, 1:]))
    return float(np.minimum(steps, np.quantile(steps, 0.8)).mean()) if steps.size else 0


def _otsu(values: Floats) -> float:
    """Otsu's threshold. The brightest few values count as less, or they alone would pass it."""
    if not values.size:
        return 0
    low, high = np.quantile(values, [0, 0.999])
    unit = max(float(high - low), 1e-6) / 255
    levels = ((values - low) / unit).clip(0, 255).astype(np.uint8)
    return float(low + (cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)[0] + 1) * unit)
