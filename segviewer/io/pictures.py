"""Everyday picture formats, through Pillow, or other decoders where it would lose depth."""

from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import PIL.Image
from PIL import ImageFile

from segviewer.core.arrays import Array
from segviewer.core.errors import Error
from segviewer.core.limits import MAX_PIXELS, check_pixel_count
from segviewer.io.decoded import Decoded, Model, check_frame, split_alpha

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "WEBP", "AVIF", "JPEG2000", "TIFF")
_ORIENTATION = 0x0112

if PIL.Image.MAX_IMAGE_PIXELS is not None:
    PIL.Image.MAX_IMAGE_PIXELS = max(PIL.Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def decode_picture(file: Path, frame: int) -> Decoded:
    PIL.Image.preinit()  # The first five formats. Meeting one that is not loaded, it loads all.
    try:
        picture = PIL.Image.open(file, formats=_FORMATS)
    except PIL.UnidentifiedImageError as error:
        raise Error("it is not an image in a known format, or its header is damaged") from error
    except (PIL.Image.DecompressionBombError, PIL.Image.DecompressionBombWarning) as error:
        raise Error(f"it is too large: the limit is {MAX_PIXELS // 10**6} megapixels") from error
    with picture:
        check_pixel_count(picture.height, picture.width)
        frame_count = _frame_count(picture)
        check_frame(frame, frame_count)
        picture.seek(frame)
        stored_white = _stored_white(picture)
        samples = _deep_samples(picture, file) if frame_count == 1 else None
        palette, alpha = None, None
        model: Model = "rgb"
        if picture.mode == "CMYK":
            samples, model = np.asarray(picture) if samples is None else samples, "cmyk"
        elif samples is None and picture.mode == "P":
            samples = np.asarray(picture)[..., None]
            palette = np.array(picture.getpalette(), np.uint8).reshape(-1, 3)
            if picture.has_transparency_data:
                alpha = np.asarray(picture.convert("RGBA").getchannel("A"))
        else:
            samples, alpha = split_alpha(_samples(picture) if samples is None else samples)
            model = "rgb" if samples.shape[2] == 3 else "gray"
        orientation = picture.getexif().get(_ORIENTATION, 1)
        profile = picture.info.get("icc_profile")
    if picture.format == "AVIF" and profile and samples.dtype == np.uint16:
        # Profiles expect the type's whole range.
        samples = np.rint(samples * np.float32(65535 / _avif_white(file))).astype(np.uint16)
    return Decoded(
        samples,
        model,
        frame_count,
        alpha,
        profile,
        orientation,
        palette,
        stored_white=stored_white,
        is_lossy=picture.format in ("JPEG", "MPO"),
    )


def decode_heic(file: Path, frame: int) -> Decoded:
    try:
        import pillow_heif
    except ImportError as error:
        raise Error(
            "HEIC needs the heic extra. In segviewer's folder, run: "
            'python scripts/run.py --with-heic   (or: pip install ".[heic]")'
        ) from error
    pictures = pillow_heif.open_heif(file, convert_hdr_to_8bit=False)
    check_frame(frame, len(pictures))
    picture = pictures[(pictures.primary_index + frame) % len(pictures)]
    check_pixel_count(*picture.size[::-1])
    samples, alpha = split_alpha(np.array(picture))
    model: Model = "rgb" if samples.shape[2] == 3 else "gray"
    return Decoded(samples, model, len(pictures), alpha, picture.info.get("icc_profile"))


def _frame_count(picture: ImageFile.ImageFile) -> int:
    # A phone's gain maps and previews are not frames; a stereo pair's are.
    if picture.format == "MPO":
        entries = getattr(picture, "mpinfo", {}).get(0xB002, [])
        return 1 + sum("Multi-Frame" in entry["Attribute"]["MPType"] for entry in entries[1:])
    return int(getattr(picture, "n_frames", 1))


def _stored_white(picture: ImageFile.ImageFile) -> int | None:
    """Return the top value of a grey file under 8 bits, which Pillow stretches to 255."""
    layout = picture.tile[0].args if picture.tile else None
    if picture.mode == "1":
        return 1
    if picture.format == "PPM" and picture.mode == "L" and isinstance(layout, tuple):
        return int(layout[-1]) if 1 < layout[-1] < 255 else None
    return {"L;2": 3, "L;4": 15}.get(str(layout))


def _avif_white(file: Path) -> int:
    """Return the top value of a deep AVIF file, from the flags in its codec's configuration."""
    content = file.read_bytes()
    is_twelve_bit = content[content.index(b"av1C") + 6] & 0x20
    return 4095 if is_twelve_bit else 1023


def _samples(picture: PIL.Image.Image) -> Array:
    if picture.mode in ("F", "I") or picture.mode.startswith("I;16"):
        return np.asarray(picture)
    mode = "L" if picture.mode in ("1", "L", "LA", "La") else "RGB"
    mode += "A" * picture.has_transparency_data
    return np.asarray(picture if picture.mode == mode else picture.convert(mode))


def _deep_samples(picture: ImageFile.ImageFile, file: Path) -> Array | None:
    """Return the samples of a file that may have more than 8 bits, which Pillow would drop."""
    if picture.format == "AVIF":
        return np.asarray(imagecodecs.avif_decode(file.read_bytes()))
    if picture.format == "JPEG2000":
        return np.asarray(imagecodecs.jpeg2k_decode(file.read_bytes()))
    layout = picture.tile[0].args if picture.tile else None
    if picture.format == "PNG" and ";16" in str(layout):
        return np.asarray(imagecodecs.png_decode(file.read_bytes()))
    largest = layout[-1] if picture.format == "PPM" and isinstance(layout, tuple) else 0
    if picture.format == "PPM" and (picture.mode == "I" or largest > 255):
        samples = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_UNCHANGED)
        if samples is None:
            raise Error("it is damaged or truncated")
        return np.atleast_3d(samples)[..., ::-1]
    return None
