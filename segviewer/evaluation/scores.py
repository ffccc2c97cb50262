"""Scores against ground truth, as the Berkeley benchmark defines them (Arbeláez and others, 2011).

Label 0 counts as one more region.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segviewer.core.arrays import Array
from segviewer.core.errors import Error
from segviewer.core.overlaps import Overlaps, overlaps
from segviewer.core.text import size_text
from segviewer.core.work import map_chunks
from segviewer.evaluation.boundaries import BoundaryCounts, match_boundaries
from segviewer.evaluation.score_names import TRUTH_SCORES


class ObjectCounts(NamedTuple):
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


@dataclass(frozen=True, repr=False)
class Scores:
    """How well labels agree with the truth. Higher is better, except for `vi`.

    covering: each true region's best intersection over union with a segment, weighted by area.
    pri: the share of pairs of pixels on which the two agree: together, or apart.
    vi: variation of information, in bits.
    boundary_precision, boundary_recall, boundary_f: None for points, or if not asked for.
    iou, dice: of the segment `object_label`. None unless the truth is an object mask.
    """

    covering: float
    pri: float
    vi: float
    area: int = field(compare=False)
    boundary: BoundaryCounts | None = None
    object: ObjectCounts | None = None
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
        return self.object and self.object.iou

    @property
    def dice(self) -> float | None:
        return self.object and self.object.dice

    def values(self) -> dict[str, float]:
        """Return the scores that there are, by name."""
        return {name: value for name in TRUTH_SCORES if (value := getattr(self, name)) is not None}

    def __repr__(self) -> str:
        return f"Scores({', '.join(f'{name}={v:.4f}' for name, v in self.values().items())})"


def score(
    labels: ArrayLike,
    truths: ArrayLike | Sequence[ArrayLike],
    *,
    object_label: int | None = None,
    boundaries: bool = True,
) -> Scores:
    """Score labels against a true label image, or against several people's.

    A truth with one id besides 0 is an object mask. Its IoU and Dice are those of the segment
    `object_label`, by default the one that fits it best. `boundaries=False` saves most of the time.
    """
    found = _label_array(labels, "the labels")
    people = as_truths(truths, found.shape)
    tables = map_chunks(lambda index, _: overlaps(found, people[index]), len(people), 1)
    covering, pri, vi = np.mean([_region_scores(table) for table in tables], axis=0).tolist()
    counts = None
    if all(is_mask(table.true_ids) for table in tables):
        object_label, counts = _object(tables, object_label)
    return Scores(
        covering,
        pri,
        vi,
        area=found.size * len(people),
        boundary=match_boundaries(found, people).counts if boundaries and found.ndim == 2 else None,
        object=counts,
        object_label=object_label if counts else None,
    )


def pooled(each: Sequence[Scores]) -> Scores:
    """Score a set of images. PRI and VI are means over images; the rest pool their pixels."""
    areas = [one.area for one in each]
    boundaries = [one.boundary for one in each if one.boundary]
    objects = [one.object for one in each if one.object]
    return Scores(
        covering=float(np.average([one.covering for one in each], weights=areas)),
        pri=float(np.mean([one.pri for one in each])),
        vi=float(np.mean([one.vi for one in each])),
        area=sum(areas),
        boundary=BoundaryCounts(*_totals(boundaries)) if len(boundaries) == len(each) else None,
        object=ObjectCounts(*_totals(objects)) if len(objects) == len(each) else None,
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


def _object(tables: list[Overlaps], label: int | None) -> tuple[int | None, ObjectCounts]:
    ids, sizes = tables[0].ids, tables[0].sizes
    inside = np.mean(
        [np.bincount(t.columns, t.counts * (t.true_ids[t.rows] != 0)) for t in tables], axis=0
    )
    true = float(inside.sum())
    if label is None and ids.any():  # What is left out is never taken for the object.
        label = int(ids[np.where(ids != 0, inside / (sizes + true), -1).argmax()])
    chosen = ids == label
    return label, ObjectCounts(float(inside[chosen].sum()), float(sizes[chosen].sum()), true)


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
