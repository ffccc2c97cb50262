"""From the samples that a file stores to an upright sRGB image."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import imagecodecs
import numpy as np

from segviewer.core.arrays import Array
from segviewer.core.errors import Error
from segviewer.core.sources import Image
from segviewer.core.text import counted

Model = Literal["rgb", "gray", "cmyk", "channels"]


@dataclass(frozen=True)
class Decoded:
    """One frame as stored. `samples` is (rows, columns, channels), with any alpha apart."""

    samples: Array
    model: Model
    frame_count: int = 1
    alpha: Array | None = None
    profile: bytes | None = None
    orientation: int = 1
    palette: Array | None = None  # (entries, 3). If there is one, `samples` are indices into it.

    def image(self, file: Path) -> Image:
        pixels = self.samples
        if self.palette is not None:
            pixels = self.palette.take(pixels[..., 0], axis=0, mode="clip")
        pixels = self.upright(_to_srgb(pixels, self.model, self.profile))
        mask = None if self.alpha is None else self.upright(self.alpha != 0)
        return Image(pixels, mask=mask, rgb=self.model in ("rgb", "cmyk"), path=file.absolute())

    def upright(self, array: Array) -> Array:
        """Undo the EXIF orientation, 1 to 8."""
        if self.orientation in (5, 6, 7, 8):
            array = array.swapaxes(0, 1)
        if self.orientation in (2, 3, 6, 7):
            array = array[:, ::-1]
        if self.orientation in (3, 4, 7, 8):
            array = array[::-1]
        return np.ascontiguousarray(array, array.dtype.newbyteorder("="))


def split_alpha(samples: Array) -> tuple[Array, Array | None]:
    """Part grey or RGB samples from the alpha channel that may follow them."""
    samples = np.atleast_3d(samples)
    return (samples[..., :-1], samples[..., -1]) if samples.shape[2] in (2, 4) else (samples, None)


def check_frame(frame: int, frame_count: int) -> None:
    if not 0 <= frame < frame_count:
        raise Error(f"there is no frame {frame}: it has {counted(frame_count, 'frame')}, from 0")


def _to_srgb(pixels: Array, model: Model, profile: bytes | None) -> Array:
    # A profile for another colour model is a leftover from an earlier conversion.
    fits = profile and profile[16:20].strip().lower() == model.encode()
    if profile and fits and pixels.dtype.kind in "uf" and _changes_colours(profile, model):
        if pixels.dtype.kind == "f":
            converted = _transform(np.nan_to_num(pixels.astype(np.float32)), profile, model)
            return np.where(np.isfinite(pixels), np.clip(converted, 0, 1), np.float32(np.nan))
        return _transform(pixels, profile, model)
    if model == "cmyk":
        is_float = pixels.dtype.kind == "f"
        white = 1 if is_float else np.iinfo(pixels.dtype).max
        rgb = (white - pixels[..., :3]) * ((white - pixels[..., 3:]) / np.float32(white))
        return np.asarray(rgb if is_float else np.rint(rgb), pixels.dtype)
    return pixels


def _changes_colours(profile: bytes, model: Model) -> bool:
    """False for the many profiles that are sRGB by another name, and for one that is broken."""
    probe = np.random.default_rng(0).integers(0, 256, (1, 200, {"gray": 1, "rgb": 3}.get(model, 4)))
    try:
        converted = _transform(probe.astype(np.uint8), profile, model)
    except imagecodecs.CmsError:
        return False
    return model == "cmyk" or bool(np.abs(converted - probe).max() > 2)


def _transform(pixels: Array, profile: bytes, model: Model) -> Array:
    converted: Array = imagecodecs.cms_transform(
        np.ascontiguousarray(pixels[..., 0] if model == "gray" else pixels),
        profile,
        imagecodecs.cms_profile("srgb"),
        colorspace=model,
        outcolorspace="rgb",
        planar=False,
        outplanar=False,
    )
    return converted[..., 1:2] if model == "gray" else converted
