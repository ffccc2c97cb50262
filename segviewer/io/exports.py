"""Results as files."""

from __future__ import annotations  # So that help() shows the aliases by name.

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, Literal, TypeAlias

import numpy as np
import PIL.Image
from numpy.typing import ArrayLike

from segviewer.core.arrays import Bools, Bytes
from segviewer.core.errors import Error
from segviewer.core.sources import Image
from segviewer.io.files import FilePath, writing
from segviewer.io.geojson import encode_outlines
from segviewer.io.labels import LABEL_SUFFIXES, encode_labels
from segviewer.io.tables import csv_text
from segviewer.measuring.tables import measure, object_labels, table_rows
from segviewer.methods.steps import Result
from segviewer.render.display import display_pixels
from segviewer.render.overlays import (
    filtered_picture,
    mean_colors,
    outlined,
    painted,
    tinted_by_label,
)
from segviewer.render.palette import class_colors

Kind: TypeAlias = Literal[
    "labels", "overlay", "mean", "filtered", "mask", "cutout", "table", "objects", "outlines"
]

_PICTURE_FORMATS = {".png": "PNG", ".tif": "TIFF", ".tiff": "TIFF", ".jpg": "JPEG", ".jpeg": "JPEG"}
_OF_A_PART = ("mask", "cutout")
_LOSSLESS = (".png", ".tif", ".tiff")
_IMAGE_SUFFIXES: dict[str, tuple[str, ...]] = {
    "labels": LABEL_SUFFIXES,
    **dict.fromkeys(["overlay", "mean", "filtered"], tuple(_PICTURE_FORMATS)),
    **dict.fromkeys(_OF_A_PART, _LOSSLESS),
    "table": (".csv",),
    "objects": (".csv", *LABEL_SUFFIXES),
    "outlines": (".geojson", ".json"),
}
_POINT_SUFFIXES: dict[str, tuple[str, ...]] = {"labels": (".csv", ".npy"), "table": (".csv",)}


def export_suffixes(of_image: bool) -> dict[str, tuple[str, ...]]:
    """Return the kinds of export that an image or a point set has, each with its file types."""
    return _IMAGE_SUFFIXES if of_image else _POINT_SUFFIXES


def check_export(kind: str, path: FilePath, of_image: bool) -> None:
    suffixes = export_suffixes(of_image)
    if kind not in suffixes:
        source = "an image" if of_image else "points"
        raise Error(f"the exports of {source} are {', '.join(suffixes)}, not {kind!r}")
    if Path(path).suffix.lower() not in suffixes[kind]:
        raise Error(f"Cannot write {path}: for {kind}, end the name in {', '.join(suffixes[kind])}")


def export(
    result: Result,
    path: FilePath,
    kind: Kind = "labels",
    *,
    segment: int | str | None = None,
    selection: ArrayLike | None = None,
    protect: Iterable[FilePath] = (),
) -> None:
    """Write a result to a file, whole or not at all.

    Parameters
    ----------
    result : Result
        What to write.
    path : str or Path
        The file. Its ending chooses the format.
    kind : str
        "labels"; the pictures "overlay", "mean" and "filtered"; "mask" and "cutout"; the tables
        of `measure`: "table" for segments, and "objects", which can also be a label image; or
        "outlines", as GeoJSON.
    segment : int or str, optional
        The label, or the name of the class, that a mask or a cut-out is of. After a cut between
        strokes, it is the object's.
    selection : array, optional
        (rows, columns), True at the pixels that a mask or a cut-out is of, in place of a segment.
    protect : iterable of paths
        Files that must not be replaced. The image's own file never is.

    Examples
    --------
    >>> import pathlib, tempfile, segviewer as sv
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "labels.png")
    ...     sv.export(sv.segment([[0, 0, 255]], sv.KMeans(k=2)), path)
    ...     sv.read_labels(path)[0].shape
    (1, 3)
    """
    source, suffix = result.source, Path(path).suffix.lower()
    check_export(kind, path, isinstance(source, Image))
    inside = _chosen_pixels(result, kind, segment, selection) if kind in _OF_A_PART else None
    own_file = [source.path] if isinstance(source, Image) and source.path else []
    with writing(path, [*protect, *own_file]) as stream:
        encode_export(result, kind, suffix, stream, inside)


def encode_export(
    result: Result, kind: str, suffix: str, stream: BinaryIO, inside: Bools | None = None
) -> None:
    like = result.source if isinstance(result.source, Image) else None
    if kind == "outlines":
        encode_outlines(result, stream)
    elif kind == "objects" and suffix != ".csv":
        encode_labels(object_labels(result), suffix, stream, like)
    elif kind in ("table", "objects"):
        columns = measure(result, objects=kind == "objects")
        stream.write(csv_text([list(columns), *table_rows(columns)]).encode("utf-8-sig"))
    elif kind == "labels" and suffix == ".csv":
        stream.write(csv_text([["label"], *result.labels[:, None].tolist()]).encode())
    elif kind == "labels":
        encode_labels(result.labels, suffix, stream, like)
    else:
        encode_picture(result_picture(result, kind, inside), suffix, stream, like)


def object_label(result: Result) -> int | None:
    """Return the label of the one object that was cut out, unless merging has renumbered it."""
    settings = result.settings
    return None if settings.chosen_merging else settings.method.object_label(result.source)


def _chosen_pixels(
    result: Result, kind: str, segment: int | str | None, selection: ArrayLike | None
) -> Bools:
    if selection is None and isinstance(segment, str):
        if segment not in result.class_names:
            known = ", ".join(result.class_names) or "none in these settings"
            raise Error(f'there is no class "{segment}"; the classes are {known}')
        return np.asarray(result.class_labels == result.class_names.index(segment) + 1)
    if selection is None:
        segment = object_label(result) if segment is None else segment
        if segment not in range(1, len(result.centers) + 1):
            raise Error(f"a {kind} needs a segment from 1 to {len(result.centers)}, not {segment}")
        return np.asarray(result.labels == segment)
    if segment is not None:
        raise Error(f"a {kind} is of a segment or of a selection, not both")
    if np.shape(selection) != result.labels.shape:
        raise Error(f"the selection has shape {np.shape(selection)}, not {result.labels.shape}")
    return np.asarray(selection, np.bool_)


def result_picture(result: Result, kind: str, inside: Bools | None = None) -> Bytes:
    """Draw an export. `inside` marks the pixels of a mask or a cut-out."""
    assert isinstance(result.source, Image)
    labels = result.labels
    if kind == "mask":
        assert inside is not None
        return np.asarray(inside * np.uint8(255))
    picture = display_pixels(result.source, result.settings.levels)
    if kind == "overlay":
        return overlay(result, picture, bool(result.class_names))
    if kind == "mean":
        return painted(labels, mean_colors(picture, labels, len(result.centers)))
    if kind == "filtered":
        modes = result.centers if result.token_modes is None else result.filtered
        return filtered_picture(picture, labels, modes, result.feature_names)
    assert inside is not None
    inside = inside[..., None]
    # What lies outside is erased, not just hidden, so that a shared cut-out gives nothing away.
    return np.concatenate([picture * inside, inside * np.uint8(255)], axis=2)


def overlay(result: Result, picture: Bytes, is_shared: bool) -> Bytes:
    """Kinds that images share are tinted, in the same colours in each. Others are outlined."""
    if is_shared:
        kinds = result.class_labels
        picture = tinted_by_label(picture, kinds, class_colors(int(kinds.max())))
    return picture if is_shared and result.kinds is None else outlined(picture, result.labels)


def encode_picture(
    picture: Bytes, suffix: str, stream: BinaryIO, like: Image | None = None
) -> None:
    """A TIFF keeps the pixel size and map position of the image `like`."""
    file_format = _PICTURE_FORMATS[suffix]
    if file_format == "TIFF":
        from segviewer.io.tiff_calibration import encode_tiff  # tifffile is slow to import.

        encode_tiff(picture, stream, like)
        return
    options = {"PNG": {"compress_level": 2}, "JPEG": {"quality": 92}}
    PIL.Image.fromarray(picture).save(stream, file_format, **options[file_format])
