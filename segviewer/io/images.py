"""Opens an image, a stack, a video or an array, going by its content."""

from pathlib import Path

import cv2
import numpy as np

from segviewer.core.errors import Error
from segviewer.core.limits import check_memory, check_pixel_count
from segviewer.core.sources import Image
from segviewer.io.decoded import Decoded, Model, check_frame
from segviewer.io.files import FilePath, natural_order, reading
from segviewer.io.pictures import decode_heic, decode_picture

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv")
IMAGE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".tif", ".tiff", ".webp", ".avif", ".gif"),
    *(".bmp", ".pbm", ".pgm", ".ppm", ".pnm", ".pfm", ".jp2", ".heic", ".heif", ".npy"),
)
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")


def read_image(path: FilePath, frame: int = 0) -> Image:
    """Read an image, or one frame of a stack or video: upright, in sRGB, at its own depth."""
    return read_frame(path, frame)[0]


def read_frame(path: FilePath, frame: int) -> tuple[Image, int]:
    """Return one frame, and how many the file has."""
    with reading(path) as file:
        decoded = decode(file, frame)
        return decoded.image(file), decoded.frame_count


def images_in(folder: Path, suffixes: tuple[str, ...] = IMAGE_SUFFIXES) -> list[Path]:
    """List a folder's images, without hidden files such as the "._" twins that macOS leaves."""
    found = (path for path in folder.iterdir() if path.suffix.lower() in suffixes)
    return sorted((p for p in found if p.is_file() and p.name[0] != "."), key=natural_order)


def decode(file: Path, frame: int) -> Decoded:
    with file.open("rb") as stream:
        start = stream.read(40)
    if start.startswith(_TIFF_STARTS):
        from segviewer.io.tiff import decode_tiff  # tifffile is slow to import.

        return decode_tiff(file, frame)
    if start.startswith(b"\x93NUMPY"):
        return _decode_array(file, frame)
    if start[8:12] in _HEIC_BRANDS and b"avif" not in start:
        return decode_heic(file, frame)
    if file.suffix.lower() in VIDEO_SUFFIXES:
        return _decode_video(file, frame)
    return decode_picture(file, frame)


def _decode_array(file: Path, frame: int) -> Decoded:
    try:
        array = np.load(file, mmap_mode="r")
    except ValueError as error:
        raise Error(f"it is truncated, or not an array of plain numbers ({error})") from error
    if array.ndim not in (2, 3, 4):
        raise Error(f"an image has 2 to 4 dimensions, and this array has shape {array.shape}")
    # Three axes are rows, columns and channels, unless the first is the short one.
    is_stack = array.ndim == 4 or (array.ndim == 3 and array.shape[2] > max(4, array.shape[0]))
    frames = array if is_stack else array[None]
    check_frame(frame, len(frames))
    check_pixel_count(*frames.shape[1:3])
    check_memory(frames[frame].nbytes, "one frame", "Crop it, or save fewer channels.")
    samples = np.atleast_3d(np.array(frames[frame]))
    model: Model = "rgb" if samples.shape[2] == 3 else "channels"
    return Decoded(samples, model, len(frames))


def _decode_video(file: Path, frame: int) -> Decoded:
    video = cv2.VideoCapture(str(file.resolve()), cv2.CAP_FFMPEG)
    try:
        if not video.isOpened():
            raise Error("it is not a video that can be decoded, or it is damaged")
        frame_count = max(1, int(video.get(cv2.CAP_PROP_FRAME_COUNT)))
        check_frame(frame, frame_count)
        size = video.get(cv2.CAP_PROP_FRAME_HEIGHT), video.get(cv2.CAP_PROP_FRAME_WIDTH)
        check_pixel_count(int(size[0]), int(size[1]))
        video.set(cv2.CAP_PROP_POS_FRAMES, frame)
        found, samples = video.read()
        if not found:
            raise Error(f"frame {frame} is damaged or missing")
        return Decoded(samples[..., ::-1], "rgb", frame_count)
    finally:
        video.release()
