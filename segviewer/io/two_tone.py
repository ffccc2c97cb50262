"""Masks of two tones whose edge was blurred by JPEG, smoothing or resizing."""

import cv2
import numpy as np

from segviewer.core.arrays import Array
from segviewer.core.errors import Error

_NEAR = 0.12  # Of the distance between the tones.
_SOLID_SHARE = 0.1
_FEWEST_BLENDS = 3


def sharpened(samples: Array, is_lossy: bool = False) -> Array:
    """Return (rows, columns, channels) samples snapped to two tones, if they are a blurred mask.

    A true label fills areas, so it is *solid*: many of its pixels have only their like around them.
    The values that blur makes never are. Anything that is not a blurred mask is returned itself.
    """
    tones = _two_tones(samples, is_lossy) if samples.shape[2] in (1, 3) else None
    if tones is None:
        return samples
    dark, light = tones
    along = (samples.astype(np.float32) - dark) @ (light - dark) / np.square(light - dark).sum()
    if not (is_lossy or _lie_on_slopes(along)):
        return samples
    if samples.dtype.kind == "f":
        return np.asarray(along[..., None] >= 0.5)
    # The file's noise does not move black from 0.
    dark = dark * (dark.max() > _NEAR * light.max())
    return np.where(along[..., None] >= 0.5, light, dark).astype(samples.dtype)


def _lie_on_slopes(along: Array) -> bool:
    """Blends have a darker and a lighter neighbour. Small objects with middling ids do not."""
    middling, square = (along > 0.25) & (along < 0.75), np.ones((3, 3), np.uint8)
    on_slope = (cv2.erode(along, square) < along) & (along < cv2.dilate(along, square))
    return bool(np.count_nonzero(on_slope & middling) >= 0.6 * np.count_nonzero(middling))


def _two_tones(samples: Array, is_lossy: bool) -> tuple[Array, Array] | None:
    """Return the darker and the lighter tone of a blurred mask."""
    is_fraction = samples.dtype.kind == "f" and samples.min() >= 0 and samples.max() <= 1
    if samples.dtype == np.uint16 and samples.max() > 0.9 * 65535:
        codes, unit = (samples >> 8).astype(np.uint8), 257.0
    elif is_fraction:
        codes, unit = np.rint(samples * 255).astype(np.uint8), 1 / 255
    elif samples.min() >= 0 and samples.max() < 255.5:
        codes, unit = samples.astype(np.uint8), 1.0
    else:
        return None
    colors, counts, is_solid = _colors(codes)
    if np.count_nonzero(~is_solid) < (1 if is_lossy else _FEWEST_BLENDS):
        return None

    ground = colors[counts.argmax()]
    away = np.abs(colors - ground).max(axis=1)
    far = away > 0.75 * away.max()
    figure_at = np.flatnonzero(far)[counts[far].argmax()]
    figure, span = colors[figure_at], away[figure_at]
    to_figure = np.abs(colors - figure).max(axis=1)
    # A mask of thin lines has no solid figure, but its own tone still stands out among the blends.
    stands_out = counts[figure_at] > 3 * np.median(counts[far]) and figure.max() == 255
    is_two_tone = (
        span >= 64
        and is_solid[counts.argmax()]
        and (is_solid[to_figure <= _NEAR * span].any() or stands_out or is_lossy)
        and (np.minimum(away, to_figure)[is_solid] <= _NEAR * span).all()
        and (is_lossy or _are_blends(colors, is_solid, ground, figure))
    )
    if is_two_tone:
        dark, light = sorted((ground * unit, figure * unit), key=np.sum)
        return np.rint(dark) if unit >= 1 else dark, np.rint(light) if unit >= 1 else light
    if is_lossy:
        raise Error("JPEG has blurred its labels, and they are not just two; save them as PNG")
    return None


def _are_blends(colors: Array, is_solid: Array, ground: Array, figure: Array) -> bool:
    """Whether most values are not solid, and all lie roughly between the two tones."""
    direction = (figure - ground) / np.linalg.norm(figure - ground)
    aside = (colors - ground) - np.outer((colors - ground) @ direction, direction)
    is_between = np.median(np.linalg.norm(aside, axis=1)) < _NEAR * np.linalg.norm(figure - ground)
    return bool(is_between and np.count_nonzero(~is_solid) > np.count_nonzero(is_solid))


def _colors(codes: Array) -> tuple[Array, Array, Array]:
    """Return the distinct colours, how many pixels have each, and whether each is solid."""
    codes, square = np.ascontiguousarray(codes), np.ones((3, 3), np.uint8)
    is_flat = ~np.atleast_3d(cv2.morphologyEx(codes, cv2.MORPH_GRADIENT, square)).any(axis=2)
    shifts = 8 * np.arange(codes.shape[2])
    packed = codes[..., 0] if len(shifts) == 1 else codes @ (1 << shifts).astype(np.int32)
    counts = np.bincount(packed.ravel())
    used = np.flatnonzero(counts)
    flat_counts = np.bincount(packed[is_flat], minlength=len(counts))
    colors = ((used[:, None] >> shifts) & 255).astype(np.float32)
    return colors, counts[used], flat_counts[used] >= _SOLID_SHARE * counts[used]
