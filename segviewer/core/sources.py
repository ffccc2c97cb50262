"""What can be segmented: an image, or a set of points."""

import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from segviewer.core.arrays import Array, Bools, Bytes, Doubles, read_only
from segviewer.core.axes import has_planes_first
from segviewer.core.calibration import MapPosition, PixelSize, parse_pixel_size
from segviewer.core.corrections import Correction
from segviewer.core.errors import Error
from segviewer.core.limits import check_pixel_count
from segviewer.core.text import quantity, size_text

OBJECT, BACKGROUND = 1, 2
_DRAWN = {"strokes", "corrections"}
_SHARED = {"mask", "extra", "pixel_size", "map_position", *_DRAWN}  # With `every_band`.


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Image:
    """One picture and all that belongs to it. Arrays are not copied, so do not change them later.

    Parameters
    ----------
    pixels : array
        (rows, columns) or (rows, columns, channels), of any real type, with no alpha.
    mask : array, optional
        (rows, columns), False where a pixel is left out. Pixels that are not finite are added.
    next_frame : Image or array, optional
        The following picture, for the motion feature.
    extra : array, optional
        (rows, columns) or (rows, columns, features), the user's own features.
    strokes : array, optional
        (rows, columns); 0 where nothing is marked. The minimum cut parts 1, the object, from 2, the
        background. `teach` takes 1 to n as classes.
    corrections : sequence of Correction, optional
        Marks that join, split, remove or paint segments, made in order after any method.
    rgb : bool, optional
        Whether the channels are sRGB. By default, three channels are.
    pixel_size : PixelSize or str, optional
        The size of a pixel, such as "0.65 µm". Tables use it; settings stay in pixels.
    channel_names : sequence of str, optional
        One for each channel. They name the axes and the columns of tables.
    map_position : MapPosition, optional
        Where the image lies on a map, which exported TIFFs and outlines keep.
    frame, frame_count : int
        Which frame of its file this is, from 0, and how many the file has.
    pyramid_scale : (float, float)
        For a smaller level of a pyramid, the full-size rows and columns in one of its pixels.
    every_band : Image, optional
        The same picture with the file's bands beyond its colours, such as infrared or alpha. It
        takes this one's place when settings choose one of those channels.
    path : Path, optional
        The file that it was read from, which no export may replace.
    notes : sequence of str, optional
        How the file was read, such as which frame this is. Results repeat them.

    Examples
    --------
    >>> image = sv.Image(np.zeros((4, 6, 2)), pixel_size="0.5 um", channel_names=["DAPI", "GFP"])
    >>> image.shape, image.pixel_size.area
    ((4, 6), 0.25)
    """

    pixels: Array
    mask: Bools | None
    next_frame: Array | None
    extra: Array | None
    strokes: Bytes | None
    corrections: tuple[Correction, ...]
    rgb: bool
    pixel_size: PixelSize | None
    channel_names: tuple[str, ...] | None
    map_position: MapPosition | None
    frame: int
    frame_count: int
    pyramid_scale: tuple[float, float]
    every_band: "Image | None"
    path: Path | None
    notes: tuple[str, ...]
    key: object  # Stands for everything but the strokes and corrections in cache keys.

    def __init__(
        self,
        pixels: ArrayLike,
        *,
        mask: ArrayLike | None = None,
        next_frame: "Image | ArrayLike | None" = None,
        extra: ArrayLike | None = None,
        strokes: ArrayLike | None = None,
        corrections: Sequence[Correction] = (),
        rgb: bool | None = None,
        pixel_size: PixelSize | str | None = None,
        channel_names: Sequence[str] | None = None,
        map_position: MapPosition | None = None,
        frame: int = 0,
        frame_count: int = 1,
        pyramid_scale: tuple[float, float] = (1, 1),
        every_band: "Image | None" = None,
        path: Path | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        given, pixels = pixels, _layers(pixels, "the image")
        shape = pixels.shape[:2]
        if isinstance(given, np.ma.MaskedArray):
            known = ~np.atleast_3d(np.ma.getmaskarray(given)).any(axis=2)
            mask = known if mask is None else known & (_plane(mask, "mask", shape) != 0)
        check_pixel_count(*shape)
        if rgb is None and has_planes_first(pixels.shape):
            raise Error(
                f"an image's shape is (rows, columns, channels), and {pixels.shape} seems to have "
                "channels or frames first. Use np.moveaxis(array, 0, -1) for channels, array[0] "
                "for a frame, or sv.Image(array, rgb=False) if the order is right"
            )
        if rgb and pixels.shape[2] != 3:
            raise Error(f"an RGB image has 3 channels, and this one has {pixels.shape[2]}")
        if isinstance(pixel_size, str):
            pixel_size = parse_pixel_size(pixel_size)
        if not isinstance(pixel_size, PixelSize | None):
            raise Error(f'pixel_size needs a unit, as in "0.65 um", and is {pixel_size!r}')
        if isinstance(next_frame, Image):
            next_frame = next_frame.pixels
        next_frame = None if next_frame is None else _layers(next_frame, "next_frame", shape)
        extra = None if extra is None else _layers(extra, "extra", shape)
        vars(self).update(
            pixels=pixels,
            mask=_included_pixels(mask, pixels, extra),
            next_frame=next_frame,
            extra=extra,
            strokes=_checked_strokes(strokes, shape),
            corrections=_checked_corrections(corrections),
            rgb=pixels.shape[2] == 3 if rgb is None else rgb,
            pixel_size=pixel_size,
            channel_names=_checked_names(channel_names, pixels.shape[2], "channel"),
            map_position=map_position,
            frame=frame,
            frame_count=frame_count,
            pyramid_scale=pyramid_scale,
            every_band=every_band,
            path=path,
            notes=tuple(notes),
            key=object(),
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self.pixels.shape[0], self.pixels.shape[1]

    @property
    def channel_count(self) -> int:
        return int(self.pixels.shape[2])

    @property
    def nbytes(self) -> int:
        return sum(getattr(value, "nbytes", 0) for value in vars(self).values())

    def channel_name(self, number: int) -> str:
        """Return what a channel is called on axes and in menus. They count from 1."""
        return self.channel_names[number - 1] if self.channel_names else f"channel {number}"

    def having(self, channels: Sequence[int] | None) -> "Image":
        """Return this image, or `every_band` if it alone has these channels, numbered from 1."""
        is_beyond = channels and max(channels) > self.channel_count
        return self.every_band if is_beyond and self.every_band else self

    def within(self, region: ArrayLike) -> "Image":
        """Return a copy that also leaves out the pixels where `region` is 0."""
        inside = _plane(region, "the region", self.shape) != 0
        return self.replace(
            mask=inside if self.mask is None else inside & self.mask,
            every_band=self.every_band and self.every_band.within(inside),
        )

    def replace(self, **changes: Any) -> "Image":
        """Return a copy with some of the constructor's arguments changed."""
        every_band = None if "pixels" in changes else self.every_band
        if every_band and "every_band" not in changes:
            every_band = every_band.replace(**{n: changes[n] for n in changes.keys() & _SHARED})
        if changes.keys() <= _DRAWN:  # Keeps the key, and so every cached stage.
            drawn = copy.copy(self)
            vars(drawn).update(
                every_band=every_band,
                strokes=_checked_strokes(changes.get("strokes", self.strokes), self.shape),
                corrections=_checked_corrections(changes.get("corrections", self.corrections)),
            )
            return drawn
        arguments = {name: value for name, value in vars(self).items() if name != "key"}
        pixels = changes.get("pixels", self.pixels)
        if np.atleast_3d(pixels).shape[2] != self.channel_count:
            arguments["channel_names"] = None
        arguments["every_band"] = every_band
        return Image(**arguments | changes)

    def __repr__(self) -> str:
        return f"Image(shape={self.pixels.shape}, dtype={self.pixels.dtype})"


@dataclass(frozen=True, eq=False, init=False)
class Points:
    """Dots as a source. They are used as they are, and one with a missing coordinate is left out.

    Parameters
    ----------
    coordinates : array
        (points, coordinates), or (points,) for one coordinate.
    names : sequence of str, optional
        One for each coordinate. They name the axes and the columns of tables.
    notes : sequence of str, optional
        How the table was read, such as which columns were not used. Results repeat them.

    Examples
    --------
    >>> points = sv.Points([[1, 2], [1, 3], [9, 9]], names=["length", "width"])
    >>> sv.cluster(points, sv.KMeans(k=2)).feature_names
    ('length', 'width')
    """

    coordinates: Doubles
    names: tuple[str, ...]  # x, y and z, or x1, x2 and so on, unless given.
    notes: tuple[str, ...]
    key: object

    def __init__(
        self,
        coordinates: ArrayLike,
        *,
        names: Sequence[str] | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        array = _numbers(coordinates, "the points")
        if isinstance(coordinates, np.ma.MaskedArray):
            array = np.where(np.ma.getmaskarray(coordinates), np.nan, array)
        if array.ndim == 1:
            array = array[:, None]
        if array.ndim != 2 or array.shape[1] == 0:
            raise Error(f"the points must have shape (points, coordinates), not {array.shape}")
        count = array.shape[1]
        vars(self).update(
            coordinates=read_only(array.astype(np.float64)),
            names=_checked_names(names, count, "coordinate") or coordinate_names(count),
            notes=tuple(notes),
            key=object(),
        )

    @property
    def shape(self) -> tuple[int]:
        """The shape of the labels, as for an Image."""
        return (len(self.coordinates),)


Source: TypeAlias = Image | Points


def coordinate_names(count: int) -> tuple[str, ...]:
    """Return the names of coordinates that were given none."""
    return tuple("xyz"[:count]) if count <= 3 else tuple(f"x{i + 1}" for i in range(count))


def _distinct_names(names: Sequence[str], noun: str) -> tuple[str, ...] | None:
    """Make a file's names fit to head columns: blank and repeated ones get their number."""
    given = [" ".join(name.split()) for name in names]
    if not any(given):
        return None
    uses = Counter(given)
    return tuple(
        name if name and uses[name] == 1 else f"{name or noun} {number}"
        for number, name in enumerate(given, start=1)
    )


def _checked_names(names: Sequence[str] | None, count: int, noun: str) -> tuple[str, ...] | None:
    if names is None:
        return None
    names = [names] if isinstance(names, str) else list(names)
    if len(names) != count:
        raise Error(f"{quantity(len(names), 'name')} cannot name {quantity(count, noun)}")
    return _distinct_names([str(name) for name in names], noun)


def _numbers(values: ArrayLike, name: str) -> Array:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise Error(f"{name} must be a rectangular array of numbers") from error
    if array.dtype.kind not in "buif":
        raise Error(f"{name} must hold real numbers, not values of type {array.dtype}")
    return array


def _layers(values: ArrayLike, name: str, shape: tuple[int, ...] | None = None) -> Array:
    array = _numbers(values, name)
    if array.ndim not in (2, 3) or array.size == 0:
        raise Error(
            f"{name} must have shape (rows, columns) or (rows, columns, channels) and hold at "
            f"least one pixel, but its shape is {array.shape}"
        )
    if shape is not None and array.shape[:2] != shape:
        raise Error(f"{name} is {size_text(array.shape)}, but the image is {size_text(shape)}")
    return read_only(np.atleast_3d(array))


def _plane(values: ArrayLike, name: str, shape: tuple[int, ...]) -> Array:
    layers = _layers(values, name, shape)
    if layers.shape[2] != 1:
        raise Error(f"{name} must have one value for each pixel, not {layers.shape[2]}")
    return layers[..., 0]


def _included_pixels(mask: ArrayLike | None, pixels: Array, extra: Array | None) -> Bools | None:
    tests = [] if mask is None else [_plane(mask, "mask", pixels.shape[:2]) != 0]
    for layers in (pixels, extra):
        if layers is not None and layers.dtype.kind == "f" and not np.isfinite(layers).all():
            tests.append(np.isfinite(layers).all(axis=2))
    kept = np.logical_and.reduce(tests)
    return None if kept.all() else read_only(np.ascontiguousarray(kept))


def _checked_corrections(corrections: Sequence[Correction]) -> tuple[Correction, ...]:
    if isinstance(corrections, Sequence) and all(isinstance(c, Correction) for c in corrections):
        return tuple(corrections)
    raise Error("corrections must be a list of sv.Correction")


def _checked_strokes(strokes: ArrayLike | None, shape: tuple[int, ...]) -> Bytes | None:
    if strokes is None:
        return None
    plane = _plane(strokes, "strokes", shape)
    whole = plane.dtype.kind != "f" or (plane == np.round(plane)).all()
    if not (whole and plane.min() >= 0 and plane.max() <= 255):
        raise Error("strokes must hold whole numbers from 0 (none) to 255")
    return read_only(np.ascontiguousarray(plane, np.uint8)) if plane.any() else None
