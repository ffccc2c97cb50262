"""Results as files."""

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
from segviewer.io.labels import LABEL_SUFFIXES, encode_labels
from segviewer.io.tables import csv_text
from segviewer.methods.steps import Result
from segviewer.render.display import display_pixels
from segviewer.render.overlays import filtered_picture, mean_colors, outlined, painted

Kind: TypeAlias = Literal["labels", "overlay", "mean", "filtered", "mask", "cutout", "table"]

_PICTURE_FORMATS = {".png": "PNG", ".tif": "TIFF", ".tiff": "TIFF", ".jpg": "JPEG", ".jpeg": "JPEG"}
_OF_A_PART = ("mask", "cutout")
_LOSSLESS = (".png", ".tif", ".tiff")
_IMAGE_SUFFIXES: dict[str, tuple[str, ...]] = {
    "labels": LABEL_SUFFIXES,
    **dict.fromkeys(["overlay", "mean", "filtered"], tuple(_PICTURE_FORMATS)),
    **dict.fromkeys(_OF_A_PART, _LOSSLESS),
    "table": (".csv",),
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
    segment: int | None = None,
    selection: ArrayLike | None = None,
    protect: Iterable[FilePath] = (),
) -> None:
    """Write a result, whole or not at all. The name's ending chooses the format.

    "mask" and "cutout" are of one `segment`, or of the pixels in `selection`. The image's own
    file, and any in `protect`, are never replaced.
    """
    source, suffix = result.source, Path(path).suffix.lower()
    check_export(kind, path, isinstance(source, Image))
    inside = _chosen_pixels(result, kind, segment, selection) if kind in _OF_A_PART else None
    own_file = [source.path] if isinstance(source, Image) and source.path else []
    with writing(path, [*protect, *own_file]) as stream:
        if kind == "table":
            stream.write(csv_text(segment_table(result)).encode("utf-8-sig"))
        elif kind == "labels" and suffix == ".csv":
            stream.write(csv_text([["label"], *result.labels[:, None].tolist()]).encode())
        elif kind == "labels":
            encode_labels(result.labels, suffix, stream)
        else:
            encode_picture(result_picture(result, kind, inside), suffix, stream)


def segment_table(result: Result) -> list[list[object]]:
    """Return a heading, then each segment's label, size, share of the counted area, and centre."""
    sizes = result.sizes
    unit = "pixels" if isinstance(result.source, Image) else "points"
    rows = zip(sizes.tolist(), sizes / max(sizes.sum(), 1), result.centers, strict=True)
    return [
        ["label", unit, "fraction", *result.feature_names],
        *(
            [label, size, float(f"{share:.9g}"), *(float(f"{value:.9g}") for value in center)]
            for label, (size, share, center) in enumerate(rows, start=1)
        ),
    ]


def _chosen_pixels(
    result: Result, kind: str, segment: int | None, selection: ArrayLike | None
) -> Bools:
    if selection is None:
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
        return outlined(picture, labels)
    if kind == "mean":
        return painted(labels, mean_colors(picture, labels, len(result.centers)))
    if kind == "filtered":
        modes = result.centers if result.token_modes is None else result.filtered
        return filtered_picture(picture, labels, modes, result.feature_names)
    assert inside is not None
    inside = inside[..., None]
    # What lies outside is erased, not just hidden, so that a shared cut-out gives nothing away.
    return np.concatenate([picture * inside, inside * np.uint8(255)], axis=2)


def encode_picture(picture: Bytes, suffix: str, stream: BinaryIO) -> None:
    options = {"PNG": {"compress_level": 2}, "JPEG": {"quality": 92}, "TIFF": {}}
    file_format = _PICTURE_FORMATS[suffix]
    PIL.Image.fromarray(picture).save(stream, file_format, **options[file_format])
