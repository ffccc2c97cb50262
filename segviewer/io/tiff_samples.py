"""What a TIFF page's samples mean: colour models, alpha, spare bands and no-data values."""

from typing import Any

import cv2
import numpy as np
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from segviewer.core.arrays import Array
from segviewer.io.decoded import Decoded, Model

_COLOR_MODELS: dict[int, tuple[Model, int]] = {
    PHOTOMETRIC.RGB: ("rgb", 3),
    PHOTOMETRIC.YCBCR: ("rgb", 3),
    PHOTOMETRIC.CIELAB: ("rgb", 3),
    PHOTOMETRIC.SEPARATED: ("cmyk", 4),
}
_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
_PHOTOMETRIC, _ORIENTATION, _NO_DATA = 262, 274, 42113


def interpret(
    samples: Array, page: Any, top: Any, has_channel_axis: bool, mask: Array | None
) -> Decoded:
    """Turn a TIFF page's samples into colours and a mask.

    `top` is the largest level of the page's pyramid, which alone may carry some tags.
    """
    bits, photometric, is_imagej = page.bitspersample, page.photometric, page.parent.is_imagej
    has_data = _has_data(samples, top.tags.valueof(_NO_DATA))
    if has_data is not None:
        mask = has_data if mask is None else mask & has_data

    model, color_count = _COLOR_MODELS.get(photometric, ("channels", 0))
    alpha = spare = palette = stored_white = None
    if has_channel_axis or _is_unnamed_array(page, samples):
        model = model if samples.shape[2] == color_count else "channels"
    else:
        samples, alpha, spare = _without_extras(samples, page, color_count)
    if samples.shape[2] != color_count:
        model = "gray" if samples.shape[2] == 1 else "channels"

    if photometric == PHOTOMETRIC.PALETTE and samples.shape[2] == 1 and not is_imagej:
        # ImageJ's palettes are only a way of showing measured values.
        table = page.colormap.T
        palette, model = (table >> 8 if table.max() > 255 else table).astype(np.uint8), "rgb"
        samples = samples.astype(np.uint8) if samples.dtype == bool else samples
    elif samples.dtype.kind in "bu" and isinstance(bits, int) and bits < 8:
        stored_white = 2**bits - 1
        samples, bits = np.rint(samples * np.float32(255 / stored_white)).astype(np.uint8), 8
    stored_ids = None
    if photometric == PHOTOMETRIC.MINISWHITE and _PHOTOMETRIC in page.tags and not is_imagej:
        # tifffile saves True as black. Other programs save a bilevel mask as it looks.
        if stored_white != 1 or page.software.startswith("tifffile") or page.parent.is_shaped:
            stored_ids = samples
        samples = (2**bits - 1 if samples.dtype.kind == "u" else np.nanmax(samples)) - samples
    elif photometric == PHOTOMETRIC.CIELAB and model == "rgb":
        samples = _lab_to_rgb(samples)

    profile = top.iccprofile
    if profile and samples.dtype == np.uint16 and bits < 16 and palette is None:
        samples = samples << (16 - bits)  # Profiles expect the type's whole range.
    return Decoded(
        samples,
        model,
        alpha=alpha,
        profile=profile,
        orientation=int(top.tags.valueof(_ORIENTATION, 1)),
        palette=palette,
        mask=mask,
        spare=spare,
        stored_white=stored_white,
        stored_ids=stored_ids,
    )


def _has_data(samples: Array, no_data: str | None) -> Array | None:
    """Return where any band differs from GDAL's no-data value. A pure red pixel has two zeros."""
    try:
        value = float((no_data or "").replace(",", "."))
    except ValueError:
        return None
    if samples.dtype.kind == "f":
        # The type's lowest value is a usual choice, and its text is often rounded.
        limit = float(np.finfo(samples.dtype).max)
        is_extreme = abs(value) > limit * (1 - 1e-5)
        missing = (
            samples * np.sign(value) > limit * (1 - 1e-5)
            if is_extreme
            else samples == samples.dtype.type(value)
        )
    else:
        missing = samples == (int(value) if value.is_integer() else value)
    could_be_data = samples.dtype.kind == "u" and (value == 0 or samples.dtype == np.uint8)
    return np.asarray(~(missing.all(axis=2) if could_be_data else missing.any(axis=2)))


def _without_extras(
    samples: Array, page: Any, color_count: int
) -> tuple[Array, Array | None, Array | None]:
    """Return the picture's own samples, its alpha, and all the other bands, with that alpha."""
    extras, count = list(page.extrasamples), samples.shape[2]
    first_extra = count - len(extras)
    alpha_at = next((first_extra + at for at, kind in enumerate(extras) if kind in _ALPHAS), None)
    own = [at for at in range(count) if at != alpha_at]
    if color_count and len(own) == color_count + 1:  # With more, colour is not what it is about.
        own.pop()
    if len(own) == count:
        return samples, None, None
    spare, pixels = np.delete(samples, own, axis=2), samples[..., own]
    if alpha_at is None:
        return pixels, None, spare
    alpha = samples[..., alpha_at]
    if extras[alpha_at - first_extra] == EXTRASAMPLE.ASSOCALPHA:
        opaque = 1 if alpha.dtype.kind == "f" else 2**page.bitspersample - 1
        gain = np.float32(opaque) / np.where(alpha > 0, alpha, opaque)[..., None]
        pixels = np.minimum(pixels * gain, opaque).astype(pixels.dtype)
    return pixels, alpha, spare


def _is_unnamed_array(page: Any, samples: Array) -> bool:
    """tifffile marks any array's fourth channel as alpha. Real alpha is opaque somewhere."""
    if not page.parent.is_shaped or tuple(page.extrasamples) != (EXTRASAMPLE.UNASSALPHA,):
        return False
    opaque = 1 if samples.dtype.kind == "f" else 2**page.bitspersample - 1
    return bool(samples[..., -1].max() != opaque)


def _lab_to_rgb(samples: Array) -> Array:
    white = np.iinfo(samples.dtype).max
    lab = samples.astype(f"i{samples.itemsize}") * np.float32(256 / (white + 1))
    lab[..., 0] = samples[..., 0] * (100 / white)
    rgb = cv2.cvtColor(np.ascontiguousarray(lab, np.float32), cv2.COLOR_Lab2RGB)
    return np.asarray(np.rint(np.clip(rgb, 0, 1) * white), samples.dtype)
