"""Blobs: objects that stand out from a background. Background, threshold, seeds, split.

Each stage is cached under the settings that it reads, so a slider repeats only what follows it.
Lengths are in radii of a typical object, and contrasts in shares of the nearby peak.
"""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Floats, Ints
from segviewer.core.errors import Error
from segviewer.core.groups import group_means, group_sizes
from segviewer.core.text import quantity
from segviewer.core.work import at_once, map_chunks
from segviewer.maps.catalog import Maps
from segviewer.maps.cues import filled
from segviewer.maps.levels import rows_per_chunk
from segviewer.maps.regions import renumbered
from segviewer.maps.texture import blur, slopes
from segviewer.settings.tokens import Blobs
from segviewer.tokens.background import (
    Contrast,
    Survey,
    local_contrast,
    surface_contrast,
    survey_any,
    survey_bright,
)
from segviewer.tokens.components import find_components, without_vignette
from segviewer.tokens.morphology import at_scale, depths, disc, without_holes
from segviewer.tokens.sets import BLOBS, Regions, Stage
from segviewer.tokens.watershed import watershed

_PEAK_REACH = 0.8
_SMOOTHING, _LEAST_SMOOTHING = 0.25, 1.5  # The least is in pixels.
_BRIGHTNESS, _STEEPNESS = 0.33, 0.13  # Their weights in the relief, beside depth's 1.
_CORE = 0.54  # Objects that touch are better told apart above their outlines.
_LARGEST_HOLE = 1.5  # In squared radii.
_SPECK = 0.12  # This and the next are shares of a typical object's area.
_WISP = 0.5
_FEW = 5
_DIM, _HAZE = 0.4, 0.6  # As shares of a typical object's contrast.
_SOFT = 0.42  # A disc's mean slope is about its contrast for each radius. Uneven light's is less.


@dataclass(frozen=True)
class _Outlines:
    """The pixels inside objects, their cores, and a relief that has a hill for each object."""

    inside: Bools
    cores: Bools
    relief: Floats
    slope: Floats  # Of the smoothed contrast, for each radius.

    @property
    def nbytes(self) -> int:
        return 10 * self.inside.size


def find_blobs(maps: Maps, mask: Bools | None, settings: Blobs) -> tuple[Regions, Blobs]:
    """Return the blobs among the pixels of `mask`, and the settings with "auto" resolved."""
    known = maps.image.mask
    if settings.background == "surface":
        contrast = maps.cached(
            "the background's surface",
            settings.find_in,
            lambda: surface_contrast(_planes(maps, settings.find_in), known),
        )
        return find_components(contrast, mask, settings)

    key = settings.objects, settings.find_in
    survey = maps.cached("the objects' size", key, lambda: _survey(maps, settings))
    radius = survey.radius if settings.object_radius == "auto" else settings.object_radius
    contrast = maps.cached(
        "the background", (key, radius), lambda: local_contrast(survey, radius, known)
    )
    threshold = contrast.threshold if settings.threshold == "auto" else settings.threshold
    usual_area = max(4, round(min(_SPECK * np.pi * radius**2, contrast.plane.size / 400)))
    min_area = usual_area if settings.min_area == "auto" else settings.min_area
    settings = settings.replace(object_radius=radius, threshold=threshold, min_area=min_area)

    outlines = maps.cached(
        "the outlines",
        settings.replace(splitting=None, min_area="auto"),
        lambda: _outlines(contrast.plane, mask, radius, threshold, settings),
    )
    basins, seeds = maps.cached(
        "the split",
        settings.replace(min_area="auto"),
        lambda: watershed(outlines.relief, outlines.inside, _prominence(settings.splitting)),
    )
    kept = _are_objects(basins, seeds, contrast, outlines, radius, min_area)
    if settings.objects == "any":  # A shadow differs from the background as an object does.
        kept = without_vignette(kept, group_sizes(basins, len(seeds)), basins)
    places = np.sort(seeds[kept])  # Objects are numbered in reading order.
    numbers = np.where(kept, places.searchsorted(seeds), -1)
    blobs = Regions(BLOBS, renumbered(basins, numbers), len(places))
    blobs.stages = _stages(contrast, outlines, places, blobs, settings)
    return blobs, settings


def _planes(maps: Maps, channel: int | None) -> Floats:
    if channel is None:
        return maps.appearance()
    if channel not in maps.channel_numbers:
        in_use = ", ".join(map(str, maps.channel_numbers))
        raise Error(f"find_in names channel {channel}, but the channels in use are: {in_use}")
    return np.asarray(maps.channels()[maps.channel_numbers.index(channel)][None])


def _survey(maps: Maps, settings: Blobs) -> Survey:
    planes, mask = _planes(maps, settings.find_in), maps.image.mask
    if settings.objects != "any" and len(planes) > 1:
        planes = maps.lightness()
    if mask is not None and mask.any():
        planes = np.array([filled(plane, mask) for plane in planes])
    if settings.objects == "any":
        return survey_any(planes, mask)
    return survey_bright(planes[0] if settings.objects == "bright" else 100 - planes[0], mask)


def _outlines(
    contrast: Floats, mask: Bools | None, radius: float, threshold: float, settings: Blobs
) -> _Outlines:
    smoothing = max(
        _LEAST_SMOOTHING, _SMOOTHING * radius
    )  # Or a thin slanting ridge has a hill at each step.
    smooth = blur(contrast, smoothing)
    peaks = at_scale(
        smooth,
        _PEAK_REACH * radius,
        lambda plane, reach: cv2.dilate(plane, disc(reach)),
    )
    np.maximum(peaks, np.float32(max(threshold, 1e-6)), out=peaks)

    def above(share: float) -> Bools:
        inside = (contrast > np.float32(share) * peaks) & (contrast > np.float32(threshold))
        inside = without_holes(inside, _LARGEST_HOLE * radius**2)
        if (trimmed := settings.rounding / 100 * radius) > 0.5:
            inside = _opened(inside, trimmed)
        return inside if mask is None else inside & mask

    edge = (settings.edge or 0) / 100
    shares = [edge, _CORE] if 0 < edge < _CORE else [edge]
    found = at_once(*(partial(above, share) for share in shares))
    inside, cores = found[0], found[-1]

    # Depth marks the necks between objects, and contrast and its slope mark their seams.
    relief, outside = at_once(partial(depths, cores), partial(depths, ~cores))
    steepness, slope = _steepness(contrast, radius), _steepness(smooth, radius)

    def raise_hills(start: int, stop: int) -> None:
        rows = slice(start, stop)
        depth = relief[rows] / np.float32(radius)
        depth = np.minimum(depth, 1) + np.log(np.maximum(depth, 1))  # No more hills in a giant.
        seams = _BRIGHTNESS * contrast[rows] - _STEEPNESS * steepness[rows]
        relief[rows] = depth + seams / peaks[rows]

    map_chunks(raise_hills, len(relief), rows_per_chunk(relief))
    blur(relief, smoothing, out=relief)
    relief -= np.divide(outside, np.float32(radius), out=outside)
    return _Outlines(inside, cores, relief, slope)


def _steepness(plane: Floats, radius: float) -> Floats:
    """How much a plane changes for each radius."""
    down, across = slopes(plane, 0.5)
    return np.multiply(cv2.magnitude(down, across, down), np.float32(radius), out=down)


def _opened(inside: Bools, radius: float) -> Bools:
    """Keep what a disc can reach from within. Distances do it quicker for a large disc."""
    if radius < 10:
        return np.asarray(cv2.morphologyEx(inside.view(np.uint8), cv2.MORPH_OPEN, disc(radius)) > 0)
    return np.asarray(inside & (depths(depths(inside) <= radius) <= radius))


def _prominence(splitting: float | None) -> float:
    return np.inf if splitting is None else float(0.5 * 10 ** (-splitting / 50))


def _are_objects(
    basins: Ints,
    seeds: Array,
    contrast: Contrast,
    outlines: _Outlines,
    radius: float,
    min_area: int,
) -> Bools:
    """Drop specks, haloes, wisps and haze. An object that the frame cuts may be half the size."""
    planes = contrast.plane, outlines.cores.astype(np.float32), outlines.slope
    measured = [group_means(plane[None], basins, len(seeds)) for plane in planes]
    (brightness, core_share, slope), areas = (means[:, 0] for means, _ in measured), measured[0][1]
    frame = np.concatenate([basins[0], basins[-1], basins[:, 0], basins[:, -1]])
    areas[np.unique(frame[frame >= 0])] *= 2
    is_wisp = (brightness < _DIM * contrast.typical) & (areas < _WISP * np.pi * radius**2)
    is_wisp &= len(seeds) > _FEW  # Among so few, none is typical.
    is_haze = (brightness < _HAZE * contrast.typical) & (slope < _SOFT * brightness)
    return np.asarray((areas >= min_area) & (core_share > 0) & ~is_wisp & ~is_haze)


def _stages(
    contrast: Contrast, outlines: _Outlines, seeds: Array, blobs: Regions, settings: Blobs
) -> tuple[Stage, ...]:
    flat, top = contrast.plane, 1.5 * max(contrast.typical, contrast.threshold)
    places = np.column_stack(np.divmod(seeds, flat.shape[1]))
    edge = f" and {settings.edge:g}% of the nearby peak" if settings.edge else ""
    return (
        Stage("Background: take off the uneven light, and keep what stands out.", flat, top),
        Stage(
            f"Threshold: keep the pixels above {settings.threshold:g}{edge}.",
            flat,
            top,
            inside=outlines.inside,
        ),
        Stage(
            "Seeds: raise each object into a hill, and mark every distinct summit.",
            outlines.relief,
            1.4,
            inside=outlines.inside,
            seeds=places,
        ),
        Stage(
            f"Split: each pixel climbs to its seed, which gives {quantity(blobs.count, 'object')}.",
            flat,
            top,
            seeds=places,
            regions=blobs.token_map,
        ),
    )
