"""Turns a document's inputs into the source that they describe, and back."""

import base64
import hashlib
import io
import json
import math
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Bytes
from segviewer.core.cache import Cache
from segviewer.core.calibration import MapPosition
from segviewer.core.errors import Error
from segviewer.core.limits import check_memory, check_pixel_count
from segviewer.core.sources import Image, Points, Source
from segviewer.core.work import checkpoint
from segviewer.document.dots import Dots
from segviewer.document.inputs import FrameCorrection, Inputs, Picture, Place, Stroke
from segviewer.io.decoded import LoadedPicture, Part
from segviewer.io.files import FilePath, reading
from segviewer.io.images import read_part

_BASE64_PIECE = 12 << 13  # Whole groups, either way.
_END_BYTES = 1 << 26
_MOST_CHECKED_BYTES = 1 << 31  # Reading all of a larger stack could take minutes.


def embedded_inputs(source: Source) -> Inputs:
    """Describe a source that is in memory only, so that a saved workspace holds all of it."""
    if isinstance(source, Points):
        return Inputs(dots=Dots(source))
    arrays: dict[str, Any] = {
        name: value for name, value in vars(source).items() if isinstance(value, np.ndarray)
    }
    if position := source.map_position:
        arrays["map_position"] = json.dumps(astuple(position))
    if every_band := source.every_band:
        arrays["bands"] = every_band.pixels
        arrays["bands_mask"] = np.broadcast_to(
            every_band.mask is None or every_band.mask, source.shape
        )
    stream = io.BytesIO()
    np.savez(stream, rgb=source.rgb, pyramid_scale=source.pyramid_scale, **arrays)
    npz, content = "", stream.getbuffer()
    for piece in _pieces(len(content)):
        npz += base64.b64encode(content[piece]).decode()
    return Inputs(
        image=Picture(path=str(source.path or "array"), origin="array", npz=npz),
        corrections=tuple(
            FrameCorrection(c.action, c.places, c.radius) for c in source.corrections
        ),
        pixel_size=source.pixel_size,
        channel_names=source.channel_names,
    )


def _pieces(length: int) -> Iterator[slice]:
    """Coding holds the GIL, which the window asks for at each widget that it paints."""
    for start in range(0, length, _BASE64_PIECE):
        yield slice(start, start + _BASE64_PIECE)
        time.sleep(0)


def _unpacked(npz: str) -> Image:
    try:
        stream = io.BytesIO()
        for piece in _pieces(len(npz)):
            stream.write(base64.b64decode(npz[piece]))
        content = stream.getvalue()
        _check_stored_sizes(content)
        with np.load(io.BytesIO(content)) as stored:
            arrays = dict(stored)
        if "map_position" in arrays:
            transform, epsg, tags = json.loads(str(arrays["map_position"]))
            arrays["map_position"] = MapPosition(tuple(transform), epsg, tuple(map(tuple, tags)))
        bands, mask = arrays.pop("bands", None), arrays.pop("bands_mask", None)
        down, across = map(float, arrays.pop("pyramid_scale", (1, 1)))
        image = Image(rgb=bool(arrays.pop("rgb")), pyramid_scale=(down, across), **arrays)
        if bands is None:
            return image
        return image.replace(every_band=image.replace(pixels=bands, mask=mask, rgb=False))
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise Error("the stored array is damaged") from error


def _check_stored_sizes(npz: bytes) -> None:
    """Refuse from the arrays' headers. A small archive can hold, or claim, a huge one."""
    needed = 0
    with ZipFile(io.BytesIO(npz)) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                is_first_version = np.lib.format.read_magic(member) == (1, 0)
                read_header = (
                    np.lib.format.read_array_header_1_0
                    if is_first_version
                    else np.lib.format.read_array_header_2_0
                )
                shape, _, dtype = read_header(member)
            check_pixel_count(*(*shape, 1, 1)[:2])
            needed += math.prod(shape) * dtype.itemsize
    check_memory(needed, "the stored array", "Crop it, or keep fewer channels.")


def file_picture(path: FilePath, frame: int = 0) -> Picture:
    return Picture(path=str(Path(path).absolute()), frame=frame, checksum=checksum(path))


def relocated(picture: Picture, path: FilePath) -> Picture:
    """Return the same part of another file."""
    return picture.replace(path=str(Path(path).absolute()), checksum=checksum(path))


def checksum(path: FilePath) -> str:
    """Return "size:ends", then a mark of any middle: its sum, or in a huge file its time."""
    with reading(path) as file, file.open("rb") as stream:
        status = file.stat()
        ends = hashlib.sha256(stream.read(_END_BYTES))
        last_part = max(stream.tell(), status.st_size - _END_BYTES)
        middle = f"@{status.st_mtime_ns}" if status.st_size > _MOST_CHECKED_BYTES else ""
        if not middle and stream.tell() < last_part:
            total = 0
            while chunk := stream.read(min(1 << 24, last_part - stream.tell())):
                checkpoint()
                total = zlib.crc32(chunk, total)
            middle = f":{total:08x}"
        stream.seek(last_part)
        ends.update(stream.read())
    return f"{status.st_size}:{ends.hexdigest()}{middle}"


def has_changed(picture: Picture) -> bool:
    """Compare as much of the checksum as was saved, but not a time, which copying changes."""
    return bool(picture.checksum) and not checksum(picture.file).startswith(
        picture.checksum.partition("@")[0]
    )


@contextmanager
def on_disk(picture: Picture) -> Iterator[Path]:
    """Yield a picture's file, or a passing copy of the file's bytes that it carries."""
    if picture.origin != "pasted":
        yield picture.file
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        file = Path(folder, f"pasted{picture.file.suffix}")
        try:
            file.write_bytes(base64.b64decode(picture.png))
        except ValueError as error:
            raise Error("the pasted image is damaged") from error
        yield file


def load_picture(picture: Picture, cache: Cache) -> LoadedPicture:
    def read() -> LoadedPicture:
        if picture.origin == "array":
            return LoadedPicture(_unpacked(picture.npz), 1)
        with on_disk(picture) as file:
            part = Part(picture.frame, picture.pyramid_level, picture.axes)
            return read_part(file, part)

    return cache.get(picture, read)


def load_source(inputs: Inputs, cache: Cache) -> Source:
    """Sources that differ only in strokes and corrections share a key, and so every stage."""
    if inputs.image is None:
        return inputs.dots.points
    image = load_picture(inputs.image, cache).image

    typed = {"pixel_size": inputs.pixel_size, "channel_names": inputs.channel_names}

    def assemble() -> Image:
        changes: dict[str, object] = {name: value for name, value in typed.items() if value}
        for role in ("next_frame", "extra"):
            if picture := inputs.pictures.get(role):
                changes[role] = load_picture(picture, cache).image.pixels
        whole = image.replace(**changes)
        return whole.within(polygon_mask(inputs.region, image.shape)) if inputs.region else whole

    key = image.key, inputs.next_frame, inputs.extra, inputs.region, *typed.values()
    whole = cache.get(key, assemble)
    if corrections := inputs.frame_corrections:
        whole = whole.replace(corrections=corrections)
    return whole.replace(strokes=_stroke_map(inputs.strokes, image)) if inputs.strokes else whole


def polygon_mask(corners: Array | tuple[Place, ...], shape: tuple[int, ...]) -> Bools:
    mask = np.zeros(shape, np.uint8)
    cv2.fillPoly(mask, [_drawn_points(corners)], 1)
    return mask.view(np.bool_)


def _stroke_map(strokes: tuple[Stroke, ...], image: Image) -> Bytes:
    painted = np.zeros(image.shape, np.uint8) if image.strokes is None else image.strokes.copy()
    for stroke in strokes:
        draw_stroke(painted, stroke.places, stroke.radius, stroke.kind)
    return painted


def draw_stroke(painted: Bytes, places: tuple[Place, ...], radius: float, value: int) -> None:
    points = _drawn_points((places[0], *places))
    cv2.polylines(painted, [points], False, value, max(1, round(2 * radius)))


def _drawn_points(places: Array | tuple[Place, ...]) -> Array:
    return np.asarray(np.rint(np.clip(np.asarray(places)[:, ::-1], -1e6, 1e6)), np.int32, "C")
