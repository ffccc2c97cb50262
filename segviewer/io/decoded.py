"""From the samples that a file stores to an upright sRGB image."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import imagecodecs
import numpy as np

from segviewer.core.arrays import Array
from segviewer.core.axes import Axes
from segviewer.core.calibration import MapPosition, PixelSize
from segviewer.core.errors import Error
from segviewer.core.sources import Image
from segviewer.core.text import quantity, size_text

Model = Literal["rgb", "gray", "cmyk", "channels"]


class Part(NamedTuple):
    """What to read of a file."""

    frame: int = 0
    pyramid_level: int = 0
    axes: Axes = "auto"


class LoadedPicture(NamedTuple):
    """One frame, and what else its file offers. `pyramid` holds each level's shape."""

    image: Image
    frame_count: int
    pyramid: tuple[tuple[int, int], ...] = ()
    has_open_axes: bool = False


class Undecided(Error):
    """A file can be read only after a choice. `likeliest` holds a guess, as fields of `Part`."""

    def __init__(self, message: str, **likeliest: object) -> None:
        super().__init__(message)
        self.likeliest = likeliest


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
    mask: Array | None = None  # False where there is no data, whatever the alpha.
    spare: Array | None = None  # Bands beyond the picture's own, which may be measurements.
    stored_white: int | None = None  # Of a file under 8 bits, whose samples are stretched to 255.
    stored_ids: Array | None = None  # The samples before min-is-white turned them over.
    has_open_axes: bool = False  # Whether it has three axes that could be read another way.
    is_lossy: bool = False
    pyramid: tuple[tuple[int, int], ...] = ()
    pyramid_scale: tuple[float, float] = (1, 1)
    pixel_size: PixelSize | None = None
    channel_names: tuple[str, ...] = ()
    map_position: MapPosition | None = None
    notes: tuple[str, ...] = ()

    def image(self, file: Path, part: Part) -> Image:
        pixels = self.samples
        if self.palette is not None:
            pixels = self.palette.take(pixels[..., 0], axis=0, mode="clip")
        pixels = self.upright(_to_srgb(pixels, self.model, self.profile))
        size, count = self.pixel_size, pixels.shape[2]
        if size and self.orientation > 4:
            size = PixelSize(size.columns, size.rows, size.unit)
        image = Image(
            pixels,
            mask=None if self.mask is None else self.upright(self.mask),
            rgb=self.model in ("rgb", "cmyk"),
            pixel_size=size,
            channel_names=self._names(count),
            map_position=self.map_position,
            frame=part.frame,
            frame_count=self.frame_count,
            pyramid_scale=self.pyramid_scale,
            path=file.absolute(),
            notes=(*self._part_notes(part), *self.notes),
        )
        seen = image if self.alpha is None else image.within(self.upright(self.alpha != 0))
        if self.spare is None or self.spare.dtype != pixels.dtype:
            return seen
        bands = np.concatenate([pixels, self.upright(self.spare)], axis=2)
        names = self._names(bands.shape[2])
        every_band = image.replace(pixels=bands, rgb=False, channel_names=names)
        note = f"Of the file's {bands.shape[2]} channels, those after {count} count only if chosen."
        notes = (*seen.notes, note) if _looks_measured(self.spare) else seen.notes
        return seen.replace(every_band=every_band, notes=notes)

    def _names(self, count: int) -> tuple[str, ...] | None:
        return self.channel_names[:count] if len(self.channel_names) >= count else None

    def _part_notes(self, part: Part) -> Iterator[str]:
        if self.frame_count > 1:
            yield f"This is frame {part.frame} of {self.frame_count:,}, numbered from 0."
        if part.pyramid_level:
            full = size_text(self.pyramid[0])
            yield f"This is level {part.pyramid_level} of a pyramid whose full size is {full}."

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
        raise Error(f"there is no frame {frame}: it has {quantity(frame_count, 'frame')}, from 0")


def check_level(level: int, level_count: int) -> None:
    if not 0 <= level < level_count:
        levels = quantity(level_count, "level")
        raise Error(f"there is no pyramid level {level}: it has {levels}, from 0")


def _looks_measured(bands: Array) -> bool:
    """False for padding, and for alpha, which is mostly clear or opaque."""
    thinned = bands[::4, ::4]
    return bool(np.mean((thinned != 0) & (thinned != thinned.max())) > 0.25)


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
