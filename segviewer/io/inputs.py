"""Turns a document's inputs into the source that they describe, and back."""

import base64
import hashlib
import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Bytes
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Image, Points, Source
from segviewer.document.dots import Dots
from segviewer.document.inputs import Inputs, Picture, Place, Stroke
from segviewer.io.files import FilePath, reading
from segviewer.io.images import read_frame

_CHECKED_BYTES = 1 << 26  # From each end. Reading all of a large stack would take minutes.


class LoadedPicture(NamedTuple):
    image: Image
    frame_count: int


def embedded_inputs(source: Source) -> Inputs:
    """Describe a source that is in memory only, so that a saved workspace holds all of it."""
    if isinstance(source, Points):
        return Inputs(dots=Dots(source))
    arrays: dict[str, Any] = {
        name: value for name, value in vars(source).items() if isinstance(value, np.ndarray)
    }
    stream = io.BytesIO()
    np.savez(stream, rgb=source.rgb, **arrays)
    npz = base64.b64encode(stream.getbuffer()).decode()
    return Inputs(image=Picture(path=str(source.path or "array"), origin="array", npz=npz))


def _unpacked(npz: str) -> Image:
    try:
        with np.load(io.BytesIO(base64.b64decode(npz))) as stored:
            arrays = dict(stored)
        return Image(rgb=bool(arrays.pop("rgb")), **arrays)
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise Error("the stored array is damaged") from error


def file_picture(path: FilePath, frame: int = 0) -> Picture:
    return Picture(path=str(Path(path).absolute()), frame=frame, checksum=checksum(path))


def checksum(path: FilePath) -> str:
    with reading(path) as file, file.open("rb") as stream:
        size = file.stat().st_size
        digest = hashlib.sha256(stream.read(_CHECKED_BYTES))
        stream.seek(max(stream.tell(), size - _CHECKED_BYTES))
        digest.update(stream.read())
    return f"{size}:{digest.hexdigest()}"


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
            return LoadedPicture(*read_frame(file, picture.frame))

    return cache.get(picture, read)


def load_source(inputs: Inputs, cache: Cache) -> Source:
    """Sources that differ only in their strokes share a key, and so every cached stage."""
    if inputs.image is None:
        return inputs.dots.points
    image = load_picture(inputs.image, cache).image

    def assemble() -> Image:
        changes: dict[str, object] = {}
        for role in ("next_frame", "extra"):
            if picture := inputs.pictures.get(role):
                changes[role] = load_picture(picture, cache).image.pixels
        whole = image.replace(**changes)
        return whole.within(polygon_mask(inputs.region, image.shape)) if inputs.region else whole

    whole = cache.get((image.key, inputs.next_frame, inputs.extra, inputs.region), assemble)
    return whole.replace(strokes=_stroke_map(inputs.strokes, image)) if inputs.strokes else whole


def polygon_mask(corners: Array | tuple[Place, ...], shape: tuple[int, ...]) -> Bools:
    mask = np.zeros(shape, np.uint8)
    cv2.fillPoly(mask, [_drawn_points(corners)], 1)
    return mask.view(np.bool_)


def _stroke_map(strokes: tuple[Stroke, ...], image: Image) -> Bytes:
    painted = np.zeros(image.shape, np.uint8) if image.strokes is None else image.strokes.copy()
    for stroke in strokes:
        points = _drawn_points((stroke.places[0], *stroke.places))
        cv2.polylines(painted, [points], False, stroke.kind, max(1, round(2 * stroke.radius)))
    return painted


def _drawn_points(places: Array | tuple[Place, ...]) -> Array:
    return np.asarray(np.rint(np.clip(np.asarray(places)[:, ::-1], -1e6, 1e6)), np.int32, "C")
