"""Scores against ground truth, as the Berkeley benchmark defines them (Arbeláez and others, 2011).

Label 0 counts as one more region, and is no object.
"""

from __future__ import annotations  # So that help() shows the aliases by name.

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segviewer.core.arrays import Array
from segviewer.core.errors import Error
from segviewer.core.overlaps import Overlaps, overlaps
from segviewer.core.text import size_text
from segviewer.core.work import map_chunks
from segviewer.evaluation.boundaries import BoundaryCounts, count_boundaries
from segviewer.evaluation.conventions import as_meant, sure_pixels
from segviewer.evaluation.score_names import OBJECT_SCORES, TRUTH_SCORES
from segviewer.measuring.tables import has_kinds, object_labels
from segviewer.methods.steps import Result


class MaskOverlap(NamedTuple):
    """Pixels of the object: in both, in the result, and in the mask."""

    shared: float
    measured: float
    true: float

    @property
    def dice(self) -> float:
        return _ratio(2 * self.shared, self.measured + self.true)

    @property
    def iou(self) -> float:
        return _ratio(self.shared, self.measured + self.true - self.shared)


class ObjectCounts(NamedTuple):
    """Objects: those that match, the segments, the true ones, and how far those two are apart.

    Each is a mean over the people who gave a truth, and a sum over images.
    """

    matched: float
    found: float
    true: float
    miscounted: float


@dataclass(frozen=True, repr=False)
class Scores:
    """How well labels agree with the truth. Higher is better, but for `vi` and `count_error`.

    Attributes
    ----------
    covering : float
        Each true region's best intersection over union (IoU) with a segment, weighted by area.
    pri : float
        The share of pairs of pixels on which the two agree: together, or apart.
    vi : float
        Variation of information, in bits.
    boundary_precision, boundary_recall, boundary_f : float or None
        Of the outlines. None for points, or if they were not asked for.
    iou, dice : float or None
        Of the segment `object_label`. None unless the truth is a mask, with one id besides 0.
    object_precision, object_recall, object_f1 : float
        Each id but 0 is an object. A segment matches one if their IoU is above a half.
    count_error : float
        The difference of the two numbers of objects, as a share of the true number.
    objects : named tuple
        The numbers behind those: `matched`, `found` and `true`.
    has_objects : bool
        Whether the truth has several ids on a background of 0, so that object scores apply.

    Examples
    --------
    >>> import segviewer as sv
    >>> scores = sv.score([[1, 1, 0, 2, 2, 2, 2]], [[5, 5, 0, 6, 6, 7, 7]])
    >>> scores.object_precision, scores.objects.true
    (0.5, 3.0)
    """

    covering: float
    pri: float
    vi: float
    objects: ObjectCounts
    has_objects: bool
    area: int = field(compare=False)
    boundary: BoundaryCounts | None = None
    mask: MaskOverlap | None = None
    object_label: int | None = None

    @property
    def boundary_precision(self) -> float | None:
        return self.boundary and _ratio(self.boundary.drawn_matched, self.boundary.drawn)

    @property
    def boundary_recall(self) -> float | None:
        return self.boundary and _ratio(self.boundary.true_matched, self.boundary.true)

    @property
    def boundary_f(self) -> float | None:
        precision, recall = self.boundary_precision, self.boundary_recall
        if precision is None or recall is None:
            return None
        return 2 * precision * recall / ((precision + recall) or 1)

    @property
    def iou(self) -> float | None:
        return self.mask and self.mask.iou

    @property
    def dice(self) -> float | None:
        return self.mask and self.mask.dice

    @property
    def object_precision(self) -> float:
        return _ratio(self.objects.matched, self.objects.found)

    @property
    def object_recall(self) -> float:
        return _ratio(self.objects.matched, self.objects.true)

    @property
    def object_f1(self) -> float:
        return _ratio(2 * self.objects.matched, self.objects.found + self.objects.true)

    @property
    def count_error(self) -> float:
        return self.objects.miscounted / max(self.objects.true, 1)

    def values(self) -> dict[str, float]:
        """Return the scores that apply to this kind of truth, by name."""
        names = [name for name in TRUTH_SCORES if self.has_objects or name not in OBJECT_SCORES]
        return {name: value for name in names if (value := getattr(self, name)) is not None}

    def __repr__(self) -> str:
        return f"Scores({', '.join(f'{name}={v:.4f}' for name, v in self.values().items())})"


def score(
    labels: ArrayLike | Result,
    truths: ArrayLike | Sequence[ArrayLike],
    *,
    object_label: int | None = None,
    boundaries: bool = True,
) -> Scores:
    """Score labels against ground truth.

    Parameters
    ----------
    labels : array or Result
        (rows, columns), or (points,). The objects of a result are those of `measure`: its blobs,
        even if they are sorted into kinds.
    truths : array or list of arrays
        The true labels, or those of several people. Pixels marked unsure are not scored: 255
        beside small ids, or a band of 128 between 0 and 255.
    object_label : int, optional
        The segment to compare with a mask, which has one id besides 0. By default, the best.
    boundaries : bool
        False leaves out the boundary scores, which take most of the time.

    Returns
    -------
    Scores

    Examples
    --------
    >>> import segviewer as sv
    >>> sv.score([[1, 1, 2, 2]], [[0, 0, 255, 255]]).dice
    1.0
    """
    if isinstance(labels, Result):
        scores = score(labels.labels, truths, object_label=object_label, boundaries=boundaries)
        if not has_kinds(labels):
            return scores
        by_blob = score(object_labels(labels), truths, boundaries=False)
        return replace(scores, objects=by_blob.objects)
    found = _label_array(labels, "the labels")
    people, unsure = zip(*map(as_meant, as_truths(truths, found.shape)), strict=True)
    sure = sure_pixels(unsure)
    tables = map_chunks(lambda at, _: overlaps(found[sure], people[at][sure]), len(people), 1)
    covering, pri, vi = np.mean([_region_scores(table) for table in tables], axis=0).tolist()
    counts = None
    if all(is_mask(table.true_ids) for table in tables):
        object_label, counts = _mask_overlap(tables, object_label)
    return Scores(
        covering,
        pri,
        vi,
        objects=ObjectCounts(*np.mean([_object_counts(t) for t in tables], axis=0).tolist()),
        has_objects=any(0 in t.true_ids and not is_mask(t.true_ids) for t in tables),
        area=int(tables[0].sizes.sum()) * len(people),
        boundary=count_boundaries(found, people) if boundaries and found.ndim == 2 else None,
        mask=counts,
        object_label=object_label if counts else None,
    )


def pooled(each: Sequence[Scores]) -> Scores:
    """Score a set of images. PRI and VI are means over images; the rest pool their counts."""
    areas = [one.area for one in each]
    boundaries = [one.boundary for one in each if one.boundary]
    masks = [one.mask for one in each if one.mask]
    return Scores(
        covering=float(np.average([one.covering for one in each], weights=areas)),
        pri=float(np.mean([one.pri for one in each])),
        vi=float(np.mean([one.vi for one in each])),
        objects=ObjectCounts(*_totals([one.objects for one in each])),
        has_objects=any(one.has_objects for one in each),
        area=sum(areas),
        boundary=BoundaryCounts(*_totals(boundaries)) if len(boundaries) == len(each) else None,
        mask=MaskOverlap(*_totals(masks)) if len(masks) == len(each) else None,
    )


def as_truths(truths: Any, shape: tuple[int, ...]) -> list[Array]:
    is_list = isinstance(truths, list | tuple) and (not truths or np.ndim(truths[0]) >= len(shape))
    is_stack = isinstance(truths, np.ndarray) and truths.shape[1:] == shape
    people = [
        _label_array(one, "the truth") for one in (truths if is_list or is_stack else [truths])
    ]
    if not people:
        raise Error("there is no ground truth to score against")
    for truth in people:
        if truth.shape != shape:
            raise Error(
                f"the ground truth is {size_text(truth.shape)}, but the image is {size_text(shape)}"
            )
    return people


def is_mask(ids: Array) -> bool:
    """Whether a truth with these ids marks one object on 0."""
    return bool(np.count_nonzero(ids) <= 1)


def _region_scores(table: Overlaps) -> tuple[float, float, float]:
    total = table.sizes.sum()
    best = np.zeros(len(table.true_ids))
    np.maximum.at(best, table.rows, table.ious)
    groups = table.true_sizes, table.sizes, table.counts.astype(np.float64)
    true_pairs, pairs, shared_pairs = ((sizes * (sizes - 1)).sum() for sizes in groups)
    true_bits, bits, joint_bits = ((s * np.log2(total / s)).sum() / total for s in groups)
    return (
        (best * table.true_sizes).sum() / total,
        1 - (true_pairs + pairs - 2 * shared_pairs) / max(total * (total - 1), 1),
        max(0.0, 2 * joint_bits - true_bits - bits),
    )


def _object_counts(table: Overlaps) -> ObjectCounts:
    """An IoU above a half leaves no room for a second match, so the pairs need no search."""
    are_objects = (table.true_ids[table.rows] != 0) & (table.ids[table.columns] != 0)
    matched = int(np.count_nonzero(are_objects & (table.ious > 0.5)))
    found, true = int(np.count_nonzero(table.ids)), int(np.count_nonzero(table.true_ids))
    return ObjectCounts(matched, found, true, abs(found - true))


def _mask_overlap(tables: list[Overlaps], label: int | None) -> tuple[int | None, MaskOverlap]:
    ids, sizes = tables[0].ids, tables[0].sizes
    inside = np.mean(
        [np.bincount(t.columns, t.counts * (t.true_ids[t.rows] != 0)) for t in tables], axis=0
    )
    true = float(inside.sum())
    if label is None and ids.any():  # What is left out is never taken for the object.
        label = int(ids[np.where(ids != 0, inside / (sizes + true), -1).argmax()])
    chosen = ids == label
    return label, MaskOverlap(float(inside[chosen].sum()), float(sizes[chosen].sum()), true)


def _label_array(values: ArrayLike, name: str) -> Array:
    array = np.asarray(values)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim not in (1, 2) or array.size == 0 or array.dtype.kind not in "buif":
        raise Error(
            f"{name} must be (rows, columns) whole numbers, not {array.dtype} {array.shape}"
        )
    if array.dtype.kind == "f" and not (np.isfinite(array) & (array == np.round(array))).all():
        raise Error(f"{name} must hold whole numbers only")
    return array


def _totals(counts: Sequence[tuple[float, ...]]) -> list[Any]:
    return [sum(column) for column in zip(*counts, strict=True)]


def _ratio(part: float, whole: float) -> float:
    """Nothing out of nothing is full marks: there was nothing to get wrong."""
    return part / whole if whole else 1.0
