"""Finds the bare glass of a slide, or paper: light, smooth and pale, however it is lit."""

import cv2
import numpy as np

from segviewer.core.arrays import Bools, Floats
from segviewer.maps.cues import filled, resized
from segviewer.maps.regions import connected_pieces
from segviewer.maps.texture import blur, slopes

_WORKING_SIDE = 256
# The least L*, the most chroma and the least share of the image: for grey glass, and failing that
# for glass under a colour cast, which needs more evidence since it could be pale tissue.
_GREY, _TINTED = (35, 18, 0), (62, 34, 0.03)
_ROUGHEST = 0.5  # In L* for each working pixel.
_SMALLEST_PATCH = 0.002  # As a share of the image.
_FALL_OFF = 60  # The most that light fades, in L*, over the image's longer side.
_TOLERANCE = 7  # The colour difference from white glass within which a pixel is glass too.


def find_glass(
    appearance: Floats, is_lab: bool, mask: Bools | None
) -> tuple[Bools, tuple[str, ...]]:
    """Mark the pixels that look like the nearest patch of plain glass, and note any doubt."""
    planes = appearance if is_lab else appearance.mean(axis=0, keepdims=True)
    if mask is not None and mask.any():
        planes = np.array([filled(plane, mask) for plane in planes])
    shape = planes.shape[1:]
    working = tuple(max(1, round(side * min(1, _WORKING_SIDE / max(shape)))) for side in shape)
    small = np.array([resized(plane, working) for plane in planes])
    patches = _plain_patches(small, *_GREY)
    notes: tuple[str, ...] = ()
    if not patches.any():
        notes = ("A tinted background was left out as glass. Check that it is not tissue.",)
        patches = _plain_patches(small, *_TINTED)
    if not patches.any():
        return np.zeros(shape, np.bool_), ("No bare glass was found, so none is left out.",)

    glass = [resized(blur(filled(blur(one, 1), patches), 3), shape) for one in small]
    # A median quiets the noise and leaves edges where they are.
    lighter, *tints = (cv2.medianBlur(one, 3) - own for one, own in zip(planes, glass, strict=True))
    squared = np.minimum(lighter, 0) ** 2 + sum(tint**2 for tint in tints)
    is_like = squared < (_TOLERANCE * (glass[0] + 16) / 116) ** 2
    return np.asarray(is_like | (planes[0] > glass[0] + 1)), notes  # Stain only darkens.


def _plain_patches(planes: Floats, darkest: float, most_tinted: float, share: float) -> Bools:
    """Mark the smooth, pale patches that are as light as uneven light could leave glass."""
    lightness, chroma = blur(planes[0], 1), np.linalg.norm(planes[1:], axis=0)
    roughness = blur(np.hypot(*slopes(planes[0], 1.5)), 1)
    plain = (roughness < _ROUGHEST) & (lightness > darkest) & (blur(chroma, 1) < most_tinted)
    patches = connected_pieces(plain.astype(np.int32))[0]
    areas = np.bincount(patches.ravel())
    plain &= (areas >= _SMALLEST_PATCH * plain.size)[patches]

    expected = np.where(plain, lightness, 0)
    for axis in 0, 1:
        expected = _faded(expected, _FALL_OFF / max(plain.shape), axis)
    is_light = plain & (lightness > expected - _TOLERANCE / 2)
    plain &= (np.bincount(patches.ravel(), is_light.ravel()) > areas / 2)[patches]
    return np.asarray(plain if plain.mean() >= share else np.zeros_like(plain))


def _faded(lightness: Floats, slope: float, axis: int) -> Floats:
    """Spread each value along an axis, less `slope` for each pixel, and keep the greatest."""
    lines = np.moveaxis(lightness, axis, -1)
    ramp = slope * np.arange(lines.shape[-1])
    onwards = np.maximum.accumulate(lines + ramp, axis=-1) - ramp
    backwards = np.maximum.accumulate((lines - ramp)[..., ::-1], axis=-1)[..., ::-1] + ramp
    return np.asarray(np.moveaxis(np.maximum(onwards, backwards), -1, axis), np.float32)
