"""The one table of a result, which the window shows, exports write and batches collect."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from segviewer.core.arrays import Array, Ints
from segviewer.core.errors import Error
from segviewer.core.groups import group_sizes
from segviewer.core.sources import Image
from segviewer.measuring.intensities import measure_intensities
from segviewer.measuring.shapes import measure_shapes
from segviewer.methods.steps import Result
from segviewer.settings.classes import LabelClass

Columns: TypeAlias = dict[str, Array]


def measure(result: Result, *, objects: bool = False) -> Columns:
    """Measure the size, shape and stored values of each segment.

    Parameters
    ----------
    result : Result
        Of an image or of points. Points have sizes and centres only.
    objects : bool
        Where the tokens are blobs, give each blob a row, with its segment's label as its `kind`.
        Otherwise the objects are the segments that hold any pixel.

    Returns
    -------
    dict of arrays
        Columns, named as in scikit-image's `regionprops_table`; `pandas.DataFrame` takes them.
        There is a row for each label, in order. Lengths and areas are in `unit`, from the
        image's pixel size. docs/counting.md lists the columns.

    Examples
    --------
    >>> import numpy as np, segviewer as sv
    >>> image = sv.Image(np.repeat([[10, 10, 10, 900]], 2, axis=0), pixel_size="0.5 um")
    >>> table = sv.measure(sv.segment(image, sv.KMeans(k=2)))
    >>> sorted(zip(table["intensity_mean"].tolist(), table["area"].tolist()))
    [(10.0, 1.5), (900.0, 0.5)]
    """
    if not isinstance(result, Result):
        raise Error(f"measure takes the result of segment, not {type(result).__name__}")
    rows = object_rows(result) if objects else segment_rows(result)
    return with_shares(rows, result.labels.size, result.settings.chosen_classes)


def has_blobs(result: Result) -> bool:
    return isinstance(result.source, Image) and result.settings.chosen_tokens.are_objects


def segment_rows(result: Result) -> Columns:
    """Return what `measure` gives before the classes and shares are added."""
    source, count = result.source, len(result.centers)
    rows = size_columns(result.sizes, isinstance(source, Image))
    if result.kinds is not None:
        rows["kind"] = result.kinds
    if has_blobs(result):
        rows["objects"] = np.bincount(result.tokens.pick(result.labels), minlength=count + 1)[1:]
    regions = _region_columns(result.labels, count, source) if isinstance(source, Image) else {}
    taken = {*rows, *regions, "kind", "class", "pixels", "fraction", "fraction_of"}
    for name, center in zip(result.feature_names, result.centers.T, strict=True):
        rows[f"center-{name}" if name in taken else name] = center
    return rows | regions


def object_rows(result: Result) -> Columns:
    if not has_blobs(result):
        rows = segment_rows(result)
        return {name: column[result.sizes > 0] for name, column in rows.items()}
    assert isinstance(result.source, Image)
    segments, labels = object_segments(result), object_labels(result)
    regions = _region_columns(labels, len(segments), result.source)
    sizes = group_sizes(labels, len(segments) + 1)[1:]
    kinds = segments if result.kinds is None else result.kinds[segments - 1]
    return size_columns(sizes, True) | {"kind": kinds} | regions


def object_labels(result: Result) -> Ints:
    """Return the label image whose ids are the `label` column of `object_rows`."""
    return result.tokens.paint(blob_numbers(result)) if has_kinds(result) else result.labels


def has_kinds(result: Result) -> bool:
    """Whether some segment is several objects, or a label is unused, so that their ids differ."""
    if not has_blobs(result):
        return False
    segments = object_segments(result)
    return not np.array_equal(segments, np.arange(1, len(segments) + 1))


def object_segments(result: Result) -> Array:
    """Return the label of the segment that each row of `object_rows` lies in."""
    if not has_blobs(result):
        return np.flatnonzero(result.sizes) + 1
    segments = result.tokens.pick(result.labels)
    return np.sort(segments[segments > 0])


def blob_numbers(result: Result) -> Ints:
    """Return each blob's label in the table of objects, or 0 if it is in no segment.

    They follow the segments' order, so a blob that is a whole segment keeps that label.
    """
    segments = result.tokens.pick(result.labels)
    order = np.argsort(segments, kind="stable")[np.count_nonzero(segments == 0) :]
    numbers = np.zeros(len(segments), np.int32)
    numbers[order] = np.arange(1, len(order) + 1)
    return numbers


def size_columns(sizes: Array, of_image: bool) -> Columns:
    labels = np.arange(1, len(sizes) + 1)
    return {"label": labels, "pixels" if of_image else "points": sizes.astype(np.int64)}


def with_shares(rows: Columns, whole: int, classes: Sequence[LabelClass] = ()) -> Columns:
    """Put each row's class, and its share of the segments and of the `whole`, after its size.

    A row's kind, or else its label, is its number among the `classes`.
    """
    label, noun, *_ = rows
    sizes, kinds = rows[noun], rows.get("kind", rows[label])
    head = {name: rows[name] for name in (label, noun, "kind", "objects") if name in rows}
    if classes:
        head["class"] = np.array([one.name for one in classes], str)[kinds.astype(np.intp) - 1]
    is_left_out = np.isin(kinds, [at + 1 for at, one in enumerate(classes) if not one.counted])
    head["fraction"] = np.where(is_left_out, np.nan, sizes / max(sizes[~is_left_out].sum(), 1))
    head["fraction_of"] = np.full(len(sizes), fraction_basis(noun, classes))
    if noun == "pixels":
        head["fraction_of_image"] = sizes / whole
    return head | rows


def fraction_basis(noun: str, classes: Sequence[LabelClass]) -> str:
    """Say what the fractions are of."""
    names = ", ".join(dict.fromkeys(one.name for one in left_out(classes)))
    return f"segmented {noun} without {names}" if names else f"segmented {noun}"


def left_out(classes: Sequence[LabelClass]) -> list[LabelClass]:
    return [one for one in classes if not one.counted]


def table_rows(columns: Mapping[str, Any]) -> Iterator[tuple[object, ...]]:
    """Yield the rows as they are written: nine digits, and nothing for a missing number."""
    return zip(*(map(_cell, np.asarray(one).tolist()) for one in columns.values()), strict=True)


def _cell(value: object) -> object:
    if not isinstance(value, float):
        return value
    return "" if value != value else float(f"{value:.9g}")


def _region_columns(labels: Ints, count: int, image: Image) -> Columns:
    labels, size = np.require(labels, np.int32, ["C", "W"]), image.pixel_size
    unit = {"unit": np.full(count, size.unit if size else "px")}
    shapes = measure_shapes(labels, count, (size.rows, size.columns) if size else (1, 1))
    return unit | shapes | measure_intensities(labels, count, image)
