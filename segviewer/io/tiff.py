"""TIFF at its own depth: many channels, stacks, and every common colour model."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from segviewer.core.arrays import Array
from segviewer.core.errors import Error
from segviewer.core.limits import check_memory, check_pixel_count
from segviewer.io.decoded import Decoded, Model, check_frame
from segviewer.io.pictures import decode_picture

_MOST_UNNAMED_CHANNELS = 32


def decode_tiff(file: Path, frame: int) -> Decoded:
    with tifffile.TiffFile(file) as tiff:
        stacks = _stacks(tiff)
        counts = [math.prod(_frame_shape(stack)) for stack in stacks]
        if not counts:
            raise Error("it is damaged or truncated: it holds no image")
        check_frame(frame, sum(counts))
        index = int(np.searchsorted(np.cumsum(counts), frame, side="right"))
        stack = stacks[index]
        page = stack.keyframe
        is_jpeg = page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG)
        if page.photometric == PHOTOMETRIC.YCBCR and not is_jpeg:
            return decode_picture(file, frame)  # Only libtiff undoes raw subsampled YCbCr.
        samples = _read_frame(tiff, stack, frame - sum(counts[:index]))
        return _interpret(samples, page, sum(counts), "C" in stack.axes)


def _stacks(tiff: tifffile.TiffFile) -> list[Any]:
    """Return the file's images and stacks in order, without thumbnails."""
    stacks = [stack for stack in tiff.series if not stack.keyframe.is_reduced] or tiff.series
    if len(stacks) > 1 and stacks[0].kind == "generic":
        # tifffile gathers pages by shape, which would shuffle a document's.
        pages = [page.aspage() for stack in stacks for page in stack.pages if page is not None]
        return [
            tifffile.TiffPageSeries([page]) for page in sorted(pages, key=lambda p: p.treeindex)
        ]
    return stacks


def _check_complete(tiff: tifffile.TiffFile, pages: Iterable[Any]) -> None:
    """Some decoders would fill a missing end with grey."""
    for page in filter(None, pages):
        ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
        is_compressed = page.keyframe.compression != COMPRESSION.NONE
        if is_compressed and page.parent is tiff and max(ends, default=0) > tiff.filehandle.size:
            raise Error("it is truncated")


def _axes(stack: Any) -> str:
    # An array of (rows, columns, channels) saved with no description is stored a row to a page.
    *others, last = stack.shape
    if stack.axes == "QYX" and last <= _MOST_UNNAMED_CHANNELS and last < min(others):
        return "YXC"
    return str(stack.axes)


def _frame_shape(stack: Any) -> list[int]:
    return [
        size for axis, size in zip(_axes(stack), stack.shape, strict=True) if axis not in "YXCS"
    ]


def _read_frame(tiff: tifffile.TiffFile, stack: Any, frame: int) -> Array:
    """Return (rows, columns, channels), reading only that frame's pages."""
    axes, frame_shape = _axes(stack), _frame_shape(stack)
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


def _interpret(samples: Array, page: Any, frame_count: int, has_channel_axis: bool) -> Decoded:
    bits, photometric = page.bitspersample, page.photometric
    alpha = palette = None
    extras = list(page.extrasamples)
    is_alpha = len(extras) == 1 and extras[0] in (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
    if is_alpha and not has_channel_axis and not _is_unnamed_array(page, samples):
        samples, alpha = samples[..., :-1], samples[..., -1]
        if extras[0] == EXTRASAMPLE.ASSOCALPHA:
            opaque = 1 if alpha.dtype.kind == "f" else 2**bits - 1
            gain = np.float32(opaque) / np.where(alpha > 0, alpha, opaque)[..., None]
            samples = np.minimum(samples * gain, opaque).astype(samples.dtype)

    model: Model = "gray" if samples.shape[2] == 1 else "channels"
    if photometric == PHOTOMETRIC.PALETTE and samples.shape[2] == 1 and not page.parent.is_imagej:
        # ImageJ's palettes are only a way of showing measured values.
        table = page.colormap.T
        palette, model = (table >> 8 if table.max() > 255 else table).astype(np.uint8), "rgb"
        samples = samples.astype(np.uint8) if samples.dtype == bool else samples
    elif samples.dtype.kind in "bu" and isinstance(bits, int) and bits < 8:
        samples, bits = samples.astype(np.uint8) * np.uint8(255 // (2**bits - 1)), 8
    if photometric == PHOTOMETRIC.MINISWHITE and 262 in page.tags and not page.parent.is_imagej:
        samples = (2**bits - 1 if samples.dtype.kind == "u" else np.nanmax(samples)) - samples
    elif photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR) and samples.shape[2] == 3:
        model = "rgb"
    elif photometric == PHOTOMETRIC.SEPARATED and samples.shape[2] == 4:
        model = "cmyk"
    elif photometric == PHOTOMETRIC.CIELAB and samples.shape[2] == 3:
        samples, model = _lab_to_rgb(samples), "rgb"

    profile = page.iccprofile
    if profile and samples.dtype == np.uint16 and bits < 16 and palette is None:
        samples = samples << (16 - bits)  # Profiles expect the type's whole range.
    orientation = int(page.tags.valueof(274, 1))
    return Decoded(samples, model, frame_count, alpha, profile, orientation, palette)


def _is_unnamed_array(page: Any, samples: Array) -> bool:
    """tifffile marks any array's fourth channel as alpha. Real alpha is opaque somewhere."""
    opaque = 1 if samples.dtype.kind == "f" else 2**page.bitspersample - 1
    return bool(page.parent.is_shaped and samples[..., -1].max() != opaque)


def _lab_to_rgb(samples: Array) -> Array:
    white = np.iinfo(samples.dtype).max
    lab = samples.astype(f"i{samples.itemsize}") * np.float32(256 / (white + 1))
    lab[..., 0] = samples[..., 0] * (100 / white)
    rgb = cv2.cvtColor(np.ascontiguousarray(lab, np.float32), cv2.COLOR_Lab2RGB)
    return np.asarray(np.rint(np.clip(rgb, 0, 1) * white), samples.dtype)
