"""Label images, with their ids exact."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
import PIL.Image

from segviewer.core.arrays import Array, Ints
from segviewer.core.errors import Error
from segviewer.io.decoded import Decoded
from segviewer.io.files import FilePath, reading
from segviewer.io.images import decode
from segviewer.render.palette import label_colors

LABEL_SUFFIXES = (".png", ".tif", ".tiff", ".npy")


def read_labels(path: FilePath) -> list[Ints]:
    """Return a file's label images: one, or one for each frame or each person in a BSDS `.mat`.

    A palette image gives its indices. In a colour image each colour is a label, and black is 0.
    """
    with reading(path) as file:
        if file.suffix.lower() == ".mat":
            return [_whole_numbers(labels) for labels in _matlab_arrays(file)]
        if file.suffix.lower() == ".npy" and (array := np.load(file, mmap_mode="r")).ndim == 1:
            return [_whole_numbers(np.array(array))]
        first = decode(file, 0)
        frames = [first, *(decode(file, frame) for frame in range(1, first.frame_count))]
        return [_whole_numbers(frame.upright(_ids(frame))) for frame in frames]


def _matlab_arrays(file: Path) -> list[Array]:
    from scipy.io import loadmat

    content = {name: value for name, value in loadmat(file).items() if not name.startswith("__")}
    if "groundTruth" in content:
        return [person["Segmentation"][0, 0] for person in content["groundTruth"].ravel()]
    if len(content) != 1:
        raise Error("it must hold groundTruth, or one variable with the labels")
    (labels,) = content.values()
    return list(labels.ravel()) if labels.dtype == object else [labels]


def _ids(frame: Decoded) -> Array:
    samples = frame.samples
    if frame.alpha is not None:
        samples = np.where(frame.alpha[..., None] != 0, samples, 0).astype(samples.dtype)
    if (samples == samples[..., :1]).all():
        ids = samples[..., 0]
        # A black shape on nothing is all in the alpha channel.
        only_alpha = frame.alpha is not None and not ids.any() and not frame.alpha.all()
        return frame.alpha != 0 if only_alpha and frame.alpha is not None else ids
    if samples.shape[2] != 3 or samples.dtype not in (np.uint8, np.uint16):
        raise Error(f"labels have one channel or are RGB, and it has shape {samples.shape}")
    colors, ids = np.unique(samples @ np.array([1 << 32, 1, 1 << 16]), return_inverse=True)
    return np.asarray(ids.reshape(samples.shape[:2]) + (colors[0] != 0))


def _whole_numbers(labels: Array) -> Ints:
    with np.errstate(invalid="ignore"):
        ids = labels.astype(np.int32, order="C")
    if not np.array_equal(ids, labels):
        raise Error("labels must be whole numbers under 2³¹, and it holds others")
    return ids


def encode_labels(labels: Ints, suffix: str, stream: BinaryIO) -> None:
    highest = int(labels.max(initial=0))
    if suffix == ".npy":
        np.save(stream, labels)
    elif suffix in (".tif", ".tiff"):
        import tifffile

        narrow = labels.astype(np.uint16) if highest < 2**16 else labels
        tifffile.imwrite(stream, narrow, compression="zlib", photometric="minisblack")
    elif highest >= 2**16:
        raise Error(f"PNG holds ids up to 65,535, and there are {highest:,}; use TIFF or .npy")
    else:
        picture = PIL.Image.fromarray(labels.astype(np.uint8 if highest < 256 else np.uint16))
        if highest < 256:  # The palette makes the ids visible and leaves them as they are.
            picture.putpalette(label_colors(np.arange(255)).tobytes())
        picture.save(stream, "PNG", compress_level=2)
