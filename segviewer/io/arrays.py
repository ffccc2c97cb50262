"""NumPy's .npy files, and what their axes mean."""

from pathlib import Path

import numpy as np

from segviewer.core.arrays import Array
from segviewer.core.axes import AXIS_ORDERS, FEW_CHANNELS, Axes, has_planes_first, has_planes_last
from segviewer.core.errors import Error
from segviewer.core.limits import check_memory, check_pixel_count
from segviewer.io.decoded import Decoded, Model, Part, Undecided, check_frame


def mapped_array(file: Path) -> Array:
    """Open an array without reading it into memory."""
    try:
        return np.asarray(np.load(file, mmap_mode="r"))
    except ValueError as error:
        if "Python objects" in str(error):
            raise Error(
                "it holds pickled Python objects, which are unsafe to open; save plain numbers"
            ) from error
        raise


def decode_array(file: Path, part: Part) -> Decoded:
    array = mapped_array(file)
    notes: tuple[str, ...] = ()
    if array.ndim not in (2, 3, 4):
        raise Error(f"an image has 2 to 4 dimensions, and this array has shape {array.shape}")
    if array.ndim == 2:
        frames = array[None, ..., None]
    elif array.ndim == 4:
        is_first = part.axes == "auto" and has_planes_first(array.shape[1:])
        frames = np.moveaxis(array, 1, 3) if is_first or part.axes == "channels-first" else array
    else:
        axes = part.axes
        if axes == "auto":
            axes = _likely_axes(array.shape)
            notes = guess_notes(array.shape, axes)
        planes = array if axes == "channels-last" else np.moveaxis(array, 0, 2)
        frames = array[..., None] if axes == "frames" else planes[None]
    check_frame(part.frame, len(frames))
    check_pixel_count(*frames.shape[1:3])
    check_memory(frames[part.frame].nbytes, "one frame", "Crop it, or save fewer channels.")
    model: Model = "rgb" if frames.shape[3] == 3 else "channels"
    return Decoded(
        np.array(frames[part.frame]), model, len(frames), notes=notes, has_open_axes=array.ndim == 3
    )


def _likely_axes(shape: tuple[int, ...]) -> Axes:
    first, _, last = shape
    if last <= FEW_CHANNELS or has_planes_last(shape):
        return "channels-last"
    if first == 3:
        return "channels-first"
    if first <= FEW_CHANNELS or has_planes_first(shape):
        return "frames"
    raise unknown_axes(shape)


def unknown_axes(shape: tuple[int, ...]) -> Undecided:
    return Undecided(
        f"its shape {shape} does not tell which axis is which; choose with --axes (in Python, "
        f"axes=): {', '.join(AXIS_ORDERS)}",
        axes="channels-last" if shape[0] == shape[1] else "frames",
    )


def guess_notes(shape: tuple[int, ...], axes: Axes) -> tuple[str, ...]:
    if axes == "channels-last" and shape[2] <= FEW_CHANNELS:
        return ()
    others = " or ".join(other for other in AXIS_ORDERS if other != axes)
    return (f"The shape {shape} is read as {AXIS_ORDERS[axes]}; axes can be {others} instead.",)
