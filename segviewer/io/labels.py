"""Label images, with their ids exact."""

from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
import PIL.Image

from segviewer.core.arrays import Array, Ints
from segviewer.core.axes import FEW_CHANNELS, Axes
from segviewer.core.errors import Error
from segviewer.core.limits import check_memory
from segviewer.core.sources import Image
from segviewer.io.arrays import mapped_array
from segviewer.io.decoded import Decoded, Part, Undecided
from segviewer.io.files import FilePath, reading
from segviewer.io.images import decode
from segviewer.io.refusals import file_header
from segviewer.io.two_tone import sharpened
from segviewer.render.palette import label_colors

LABEL_SUFFIXES = (".png", ".tif", ".tiff", ".npy")


def read_labels(path: FilePath) -> list[Ints]:
    """Read a file's label images, with their ids exact.

    Grey images and arrays give their values, and palette images their indices. In a colour image
    each colour is a label, and black is 0. A two-tone mask that JPEG or smoothing has blurred gives
    its two tones.

    Parameters
    ----------
    path : str or Path
        An image, a stack, a .npy array or a MATLAB file.

    Returns
    -------
    list of (rows, columns) arrays of int32
        One for each frame, or for each person in a BSDS .mat file.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     np.save(file := pathlib.Path(folder, "truth.npy"), [[0, 3], [7, 1000]])
    ...     sv.read_labels(file)[0].tolist()
    [[0, 3], [7, 1000]]
    """
    return read_label_planes(path, keeps_colors=False)


def read_label_planes(path: FilePath, keeps_colors: bool) -> list[Ints]:
    """With `keeps_colors`, a colour's id is 0xRRGGBB, and so is the same in every file."""
    with reading(path) as file:
        header = file_header(file)
        if file.suffix.lower() == ".mat" and not header.startswith(b"MATLAB 7.3"):
            return [_whole_numbers(labels) for labels in _matlab_arrays(file)]
        axes: Axes = "auto"
        if header.startswith(b"\x93NUMPY"):
            array = mapped_array(file)
            if array.ndim == 1:
                return [_whole_numbers(array)]
            axes = "frames" if array.shape[-1] > FEW_CHANNELS else "auto"
        try:
            first = decode(file, Part(axes=axes))
        except Undecided as undecided:
            if "axes" not in undecided.likeliest:
                raise
            first = decode(file, Part(axes=(axes := "frames")))  # Labels have no channels.
        check_memory(4 * first.samples.size * first.frame_count, "its planes", "Save fewer.")
        others = (decode(file, Part(at, axes=axes)) for at in range(1, first.frame_count))
        frames = chain([first], others)
        return [_whole_numbers(frame.upright(_ids(frame, keeps_colors))) for frame in frames]


def _matlab_arrays(file: Path) -> list[Array]:
    from scipy.io import loadmat

    content = {name: value for name, value in loadmat(file).items() if not name.startswith("__")}
    if "groundTruth" in content:
        return [person["Segmentation"][0, 0] for person in content["groundTruth"].ravel()]
    if len(content) != 1:
        raise Error("it must hold groundTruth, or one variable with the labels")
    (labels,) = content.values()
    return list(labels.ravel()) if labels.dtype == object else [labels]


def _ids(frame: Decoded, keeps_colors: bool) -> Array:
    samples = frame.samples if frame.stored_ids is None else frame.stored_ids
    if frame.mask is not None:  # No data is 0, but 255 is kept to mean unsure.
        samples = np.where(frame.mask[..., None] | (samples == 255), samples, samples.dtype.type(0))
    seen = None
    if frame.alpha is not None:
        seen = sharpened(frame.alpha[..., None])[..., 0] != 0
        samples = np.where(seen[..., None], samples, 0).astype(samples.dtype)
    is_black_and_white = frame.stored_white == 1 and frame.stored_ids is None
    if frame.stored_white and not is_black_and_white:
        samples = np.rint(samples * (frame.stored_white / 255))
    elif frame.palette is None:
        samples = sharpened(samples, frame.is_lossy)
    elif (frame.palette == frame.palette[:, :1]).all():  # A grey picture saved as GIF, say.
        greys = frame.palette[:, 0].take(samples, mode="clip")
        samples = samples if (sharp := sharpened(greys)) is greys else sharp
    if (samples == samples[..., :1]).all():
        ids = samples[..., 0]
        # A black shape on nothing is all in the alpha channel.
        return seen if seen is not None and not ids.any() and not seen.all() else ids
    if samples.shape[2] != 3 or samples.dtype not in (np.uint8, np.uint16):
        raise Error(f"labels have one channel or are RGB, and it has shape {samples.shape}")
    if keeps_colors:
        return np.asarray((samples >> 8 * (samples.itemsize - 1)) @ np.array([1 << 16, 1 << 8, 1]))
    colors, ids = np.unique(samples @ np.array([1 << 32, 1, 1 << 16]), return_inverse=True)
    return np.asarray(ids.reshape(samples.shape[:2]) + (colors[0] != 0))


def _whole_numbers(labels: Array) -> Ints:
    with np.errstate(invalid="ignore"):
        ids = labels.astype(np.int32, order="C")
    if not np.array_equal(ids, labels):
        raise Error("labels must be whole numbers under 2³¹, and it holds others")
    return ids


def encode_labels(labels: Ints, suffix: str, stream: BinaryIO, like: Image | None = None) -> None:
    """Write exact ids. A TIFF keeps the pixel size and map position of the image `like`."""
    highest = int(labels.max(initial=0))
    if suffix == ".npy":
        np.save(stream, labels)
    elif suffix in (".tif", ".tiff"):
        from segviewer.io.tiff_calibration import encode_tiff  # tifffile is slow to import.

        encode_tiff(labels.astype(np.uint16) if highest < 2**16 else labels, stream, like)
    elif highest >= 2**16:
        raise Error(f"PNG holds ids up to 65,535, and there are {highest:,}; use TIFF or .npy")
    else:
        picture = PIL.Image.fromarray(labels.astype(np.uint8 if highest < 256 else np.uint16))
        if highest < 256:  # The palette makes the ids visible and leaves them as they are.
            picture.putpalette(label_colors(np.arange(255)).tobytes())
        picture.save(stream, "PNG", compress_level=2)
