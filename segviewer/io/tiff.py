"""TIFF: which pages make a frame, in stacks, pyramids and series."""

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import COMPRESSION, PHOTOMETRIC

from segviewer.core.arrays import Array
from segviewer.core.axes import FEW_CHANNELS, MANY_CHANNELS, Axes
from segviewer.core.errors import Error
from segviewer.core.limits import MAX_PIXELS, check_memory, check_pixel_count
from segviewer.core.text import size_text
from segviewer.io.arrays import guess_notes, unknown_axes
from segviewer.io.decoded import Decoded, Part, Undecided, check_frame, check_level
from segviewer.io.ome import own_planes_only
from segviewer.io.pictures import decode_picture
from segviewer.io.refusals import CAMERA_RAW
from segviewer.io.tiff_calibration import calibrated
from segviewer.io.tiff_samples import interpret

_LETTERS = {"channels-last": "YXC", "channels-first": "CYX", "frames": "IYX"}
_SIDE_PICTURES = ("thumbnail", "label", "macro", "overview", "map")  # That come with a slide.
_DNG_VERSION = 50706


def decode_tiff(file: Path, part: Part) -> Decoded:
    with tifffile.TiffFile(file) as tiff:
        _refuse_raw(tiff)
        description = own_planes_only(tiff.ome_metadata, file.name) if tiff.is_ome else None
        is_part = description is not None or "BinaryOnly" in (tiff.ome_metadata or "")
    # Micro-Manager's own index would also lead into the series' other files.
    with tifffile.TiffFile(file, omexml=description, is_mmstack=False if is_part else None) as tiff:
        stacks = _stacks(tiff)
        counts = [math.prod(_frame_shape(stack, _axes(stack, part)[0])) for stack in stacks]
        if not counts:
            raise Error("it is damaged or truncated: it holds no image")
        check_frame(part.frame, sum(counts))
        index = int(np.searchsorted(np.cumsum(counts), part.frame, side="right"))
        whole = stacks[index]
        axes, notes = _axes(whole, part)
        levels = _levels(tiff, whole) if len(stacks) == 1 else whole.levels
        pyramid = tuple(_plane_shape(level, axes) for level in levels)
        _check_level(pyramid, part.pyramid_level)
        stack = levels[part.pyramid_level]
        page = stack.keyframe
        is_jpeg = page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG)
        if page.photometric == PHOTOMETRIC.YCBCR and not is_jpeg and not tiff.is_svs:
            return decode_picture(file, part.frame)  # Only libtiff undoes raw subsampled YCbCr.
        frame = part.frame - sum(counts[:index])
        samples = _read_frame(tiff, stack, axes, frame)
        mask = _mask_page(tiff, stack, frame) if counts[index] == len(stack) else None
        decoded = interpret(samples, page, whole.keyframe, "C" in axes, mask)
        decoded = replace(
            decoded,
            frame_count=sum(counts),
            pyramid=pyramid,
            notes=notes,
            has_open_axes=_has_open_axes(whole),
        )
        return calibrated(decoded, tiff, whole, index)


def _refuse_raw(tiff: tifffile.TiffFile) -> None:
    for page in tiff.pages[:1]:
        first = page.aspage()
        kinds = {one.keyframe.photometric for one in (first, *(first.pages or ()))}
        if _DNG_VERSION in first.tags or kinds & {PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW}:
            raise Error(CAMERA_RAW)


def _stacks(tiff: tifffile.TiffFile) -> list[Any]:
    """Return the file's images and stacks in order, without thumbnails and masks."""
    stacks = [
        stack
        for stack in tiff.series
        if not (stack.keyframe.is_reduced or stack.keyframe.is_mask)
        and stack.name.lower() not in _SIDE_PICTURES
    ] or tiff.series
    if len(stacks) > 1 and stacks[0].kind == "generic":
        # tifffile gathers pages by shape, which would shuffle a document's.
        pages = [page.aspage() for stack in stacks for page in stack.pages if page is not None]
        return [
            tifffile.TiffPageSeries([page]) for page in sorted(pages, key=lambda p: p.treeindex)
        ]
    return stacks


def _levels(tiff: tifffile.TiffFile, stack: Any) -> list[Any]:
    """Return a pyramid's levels, largest first. tifffile finds only those in small, even steps."""
    reduced = [
        level
        for series in tiff.series
        for level in series.levels
        if level.keyframe.is_reduced and not level.keyframe.is_mask and level.axes == stack.axes
    ]
    across = stack.keyframe.imagewidth / stack.keyframe.imagelength
    alike = [
        level
        for level in reduced
        if abs(level.keyframe.imagewidth - across * level.keyframe.imagelength) <= 1 + across
    ]
    by_size = {level.size: level for level in (*alike, *stack.levels)}
    return [by_size[size] for size in sorted(by_size, reverse=True) if size <= stack.size]


def _mask_page(tiff: tifffile.TiffFile, stack: Any, frame: int) -> Array | None:
    """Return the transparency mask of a frame's page: the first of its size that follows it."""
    if not any(series.keyframe.is_mask for series in tiff.series):
        return None
    picture = stack[frame].aspage()
    masks = [
        page.aspage()
        for series in tiff.series
        for level in series.levels
        if level.keyframe.is_mask and level.keyframe is not picture
        for page in level.pages
        if page is not None and page.treeindex > picture.treeindex
    ]
    size = picture.imagelength, picture.imagewidth
    mask = min((m for m in masks if m.shape == size), key=lambda m: m.treeindex, default=None)
    if mask is None:
        return None
    between = [p.aspage() for p in tiff.pages[picture.treeindex[0] + 1 : mask.treeindex[0]]]
    is_anothers = any(not (page.is_mask or page.is_reduced) for page in between)
    return None if is_anothers else np.asarray(mask.asarray() != 0)


def _check_level(pyramid: tuple[tuple[int, int], ...], level: int) -> None:
    check_level(level, len(pyramid))
    fitting = [index for index, shape in enumerate(pyramid) if math.prod(shape) <= MAX_PIXELS]
    if fitting and level not in fitting:
        choices = ", ".join(f"{index} is {size_text(pyramid[index])}" for index in fitting[:4])
        raise Undecided(
            f"the image is {size_text(pyramid[level])} pixels, and the limit is "
            f"{MAX_PIXELS // 10**6} megapixels. Choose a smaller level with --pyramid-level (in "
            f"Python, pyramid_level=): {choices}",
            pyramid_level=fitting[0],
        )


def _check_complete(tiff: tifffile.TiffFile, pages: Iterable[Any]) -> None:
    """Some decoders would fill a missing end with grey."""
    for page in filter(None, pages):
        ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
        is_compressed = page.keyframe.compression != COMPRESSION.NONE
        if is_compressed and page.parent is tiff and max(ends, default=0) > tiff.filehandle.size:
            raise Error("it is truncated")


def _has_open_axes(stack: Any) -> bool:
    return bool(stack.axes[1:] == "YX" and stack.axes[0] != "S")


def _axes(stack: Any, part: Part) -> tuple[str, tuple[str, ...]]:
    """Return a letter for each axis, and a note if they are a guess."""
    if _has_open_axes(stack) and part.axes != "auto":
        return _LETTERS[part.axes], ()
    if stack.axes != "QYX":
        return str(stack.axes), ()
    # An array of (rows, columns, channels) saved with no description is stored a row to a page.
    first, middle, last = stack.shape
    axes: Axes = "frames"
    if last <= MANY_CHANNELS and last < min(first, middle):
        axes = "channels-last"
    elif last != middle and (first == middle > FEW_CHANNELS or last < min(first, middle)):
        raise unknown_axes(stack.shape)
    return _LETTERS[axes], guess_notes(stack.shape, axes) if first > 1 else ()


def _frame_shape(stack: Any, axes: str) -> list[int]:
    return [size for axis, size in zip(axes, stack.shape, strict=True) if axis not in "YXCS"]


def _plane_shape(stack: Any, axes: str) -> tuple[int, int]:
    return stack.shape[axes.index("Y") - len(axes)], stack.shape[axes.index("X") - len(axes)]


def _read_frame(tiff: tifffile.TiffFile, stack: Any, axes: str, frame: int) -> Array:
    """Return (rows, columns, channels), reading only that frame's pages."""
    frame_shape = _frame_shape(stack, axes)
    sizes = dict(zip(axes, stack.shape, strict=True))
    check_pixel_count(sizes["Y"], sizes["X"])
    frame_bytes = stack.nbytes / math.prod(frame_shape)
    check_memory(frame_bytes, "one frame", "Crop it, or save fewer channels.")
    place = iter(np.unravel_index(frame, frame_shape) if frame_shape else ())
    wanted = tuple(slice(None) if axis in "YXCS" else next(place) for axis in axes)
    page_axes = len(stack.keyframe.shape)
    outer = stack.shape[:-page_axes]
    if not frame_shape:
        _check_complete(tiff, stack.pages)
        data = stack.asarray()
    elif stack.dataoffset is not None:
        stored = stack.dtype.newbyteorder(tiff.byteorder)
        whole = np.memmap(tiff.filehandle.path, stored, "r", stack.dataoffset, stack.shape)
        data = np.array(whole[wanted], stack.dtype)
    else:
        pages = np.arange(math.prod(outer)).reshape(outer)[wanted[: len(outer)]]
        _check_complete(tiff, (stack[index] for index in pages.ravel().tolist()))
        data = tiff.asarray(key=pages.ravel().tolist(), series=stack)
        data = data.reshape(pages.shape + stack.shape[len(outer) :])[..., *wanted[len(outer) :]]
    kept = [axis for axis in axes if axis in "YXCS"]
    data = np.moveaxis(data, (kept.index("Y"), kept.index("X")), (0, 1))
    return np.asarray(data.reshape(sizes["Y"], sizes["X"], -1))
