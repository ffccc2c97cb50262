"""Opens an image, a stack, a video or an array, going by its content."""

from pathlib import Path

from segviewer.core.axes import AXES, Axes
from segviewer.core.errors import Error
from segviewer.core.sources import Image
from segviewer.io.arrays import decode_array
from segviewer.io.decoded import Decoded, LoadedPicture, Part, Undecided, check_level
from segviewer.io.files import FilePath, natural_order, reading
from segviewer.io.pictures import decode_heic, decode_picture
from segviewer.io.refusals import file_header, refuse_other_formats
from segviewer.io.video import decode_video

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv")
IMAGE_SUFFIXES = (
    *(".png", ".apng", ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".webp", ".avif", ".gif", ".bmp"),
    *(".dib", ".pbm", ".pgm", ".ppm", ".pnm", ".pfm", ".jp2", ".j2k", ".jpf", ".jpx", ".heic"),
    *(".heif", ".hif", ".npy", ".tif", ".tiff", ".btf", ".tf2", ".tf8", ".gtif", ".svs", ".ndpi"),
    *(".scn", ".qptiff", ".ptif", ".bif", ".lsm", ".stk"),
)
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")


def read_image(
    path: FilePath, frame: int = 0, *, pyramid_level: int = 0, axes: Axes = "auto"
) -> Image:
    """Read an image, or one frame of a stack or video: upright, in sRGB, at its own depth.

    Parameters
    ----------
    path : str or Path
        The file. Its content decides its format.
    frame : int
        The frame of a stack or video, from 0.
    pyramid_level : int
        Which size of a pyramid TIFF, such as a slide, from 0 for the largest.
    axes : {"auto", "channels-last", "channels-first", "frames"}
        What the axes mean, in a .npy or TIFF file of three axes that does not say.

    Returns
    -------
    Image
        With the file's pixel size, channel names and map position, if it states them.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     np.save(file := pathlib.Path(folder, "bands.npy"), np.zeros((6, 20, 30)))
    ...     sv.read_image(file, axes="channels-first").pixels.shape
    (20, 30, 6)
    """
    if axes not in AXES:
        raise Error(f"axes must be one of {', '.join(AXES)}, not {axes!r}")
    return read_part(path, Part(frame, pyramid_level, axes)).image


def read_frame(path: FilePath, frame: int) -> tuple[Image, int]:
    """Return one frame, and how many the file has."""
    return read_part(path, Part(frame))[:2]


def read_part(path: FilePath, part: Part) -> LoadedPicture:
    with reading(path) as file:
        decoded = decode(file, part)
        return LoadedPicture(
            decoded.image(file, part), decoded.frame_count, decoded.pyramid, decoded.has_open_axes
        )


def needs_axes(path: FilePath) -> bool:
    """Whether a file can be read only once its axes are named."""
    try:
        if Path(path).suffix.lower() in (".npy", ".tif", ".tiff"):
            read_part(path, Part(frame=-1))  # Refused either way, before any pixel is read.
    except Error as error:
        return isinstance(error.__cause__, Undecided)
    return False


def images_in(folder: Path, suffixes: tuple[str, ...] = IMAGE_SUFFIXES) -> list[Path]:
    """List a folder's images, without hidden files such as the "._" twins that macOS leaves."""
    found = (path for path in folder.iterdir() if path.suffix.lower() in suffixes)
    return sorted((p for p in found if p.is_file() and p.name[0] != "."), key=natural_order)


def decode(file: Path, part: Part) -> Decoded:
    header = file_header(file)
    refuse_other_formats(file, header)
    if header.startswith(_TIFF_STARTS):
        from segviewer.io.tiff import decode_tiff  # tifffile is slow to import.

        return decode_tiff(file, part)
    check_level(part.pyramid_level, 1)
    if header.startswith(b"\x93NUMPY"):
        return decode_array(file, part)
    if header[8:12] in _HEIC_BRANDS and b"avif" not in header[:40]:
        return decode_heic(file, part.frame)
    if file.suffix.lower() in VIDEO_SUFFIXES:
        return decode_video(file, part.frame)
    return decode_picture(file, part.frame)
