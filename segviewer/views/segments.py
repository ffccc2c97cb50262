"""Each segment's number and mean, and the marks that show them."""

import cv2
import numpy as np

from segviewer.core.arrays import Array, Doubles
from segviewer.core.groups import group_means
from segviewer.render.drawing import Mark, Markers
from segviewer.render.overlays import boundaries
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Snapshot

MOST_NUMBERED = 16
_LEAST_NUMBERED_SHARE = 0.001
_MOST_SPECKS = 300
_SEARCHED_SIDE = 170


def segment_means(snapshot: Snapshot) -> Doubles:
    """Return (segments, axes): each segment's mean place in the weighted space."""
    return snapshot.memory.get(
        "means",
        lambda: group_means(snapshot.space.planes, snapshot.token_labels, snapshot.count + 1)[0][
            1:
        ],
    )


def numbered_labels(snapshot: Snapshot) -> Array:
    """Return the labels that wear their number: all of a few, or the largest of many."""
    if snapshot.count <= MOST_NUMBERED:
        return np.arange(1, snapshot.count + 1)
    largest = np.argsort(-snapshot.shares, kind="stable")[:MOST_NUMBERED]
    return np.sort(largest[snapshot.shares[largest] >= _LEAST_NUMBERED_SHARE]) + 1


def centre_marks(
    name: str, points: Array, labels: Array, snapshot: Snapshot, colors: Array | None = None
) -> list[Mark]:
    """Mark the centres or modes of a snapshot's segments. Those with no number recede to specks."""
    colors = snapshot.colors[labels] if colors is None else colors
    is_major = np.zeros(len(labels), bool)
    is_major[np.unique(labels, return_index=True)[1]] = True  # Merging gives many modes one label.
    is_major &= np.isin(labels, numbered_labels(snapshot))
    minor = np.flatnonzero(~is_major)[:_MOST_SPECKS]
    numbers = [str(label) for label in labels[is_major]]
    return [
        Markers(f"minor {name}", points[minor], colors[minor], 5),
        Markers(name, points[is_major], colors[is_major], 13, "pin", numbers),
    ]


def cluster_centre_marks(sight: Sight, points: Array, colors: Array) -> list[Mark]:
    """Mark a method's own centres, in order. After merging they have no numbers."""
    snapshot = sight.snapshot
    if snapshot.step is not snapshot.method_step:
        return [Markers("centres", points, colors, 13, "pin")]
    return centre_marks("centres", points, np.arange(1, len(points) + 1), snapshot, colors)


def number_places(snapshot: Snapshot) -> tuple[Array, Doubles]:
    """Return the numbered labels, and for each an (x, y) that lies deep inside it on the image."""

    def find() -> tuple[Array, Doubles]:
        stride = -(-max(snapshot.labels.shape) // _SEARCHED_SIDE)
        small = snapshot.labels[stride // 2 :: stride, stride // 2 :: stride]
        if small.size == 0:
            return np.empty(0, np.intp), np.empty((0, 2))
        inside = np.pad(~boundaries(small), 1).view(np.uint8)
        depths = cv2.distanceTransform(inside, cv2.DIST_L2, 3)[1:-1, 1:-1]
        labels, reach = numbered_labels(snapshot), max(small.shape) // 20
        labels = labels[np.bincount(small.ravel(), minlength=snapshot.count + 1)[labels] > 0]
        window, freedom = (2 * reach + 1,) * 2, np.ones(small.shape, np.float32)
        places = np.zeros((len(labels), 2), np.intp)
        for index, label in enumerate(labels):
            is_own = (small == label).view(np.uint8)
            left, top, width, height = cv2.boundingRect(is_own)
            box = np.s_[max(top - 1, 0) : top + height + 1, max(left - 1, 0) : left + width + 1]
            own = is_own[box].astype(np.float32)
            # A speckled segment has no depth, so go by how much of it lies around, too.
            around = cv2.blur(own, window, borderType=cv2.BORDER_CONSTANT)
            score = own * (depths[box] + 2 * reach * around + 1) * freedom[box]
            row, column = divmod(int((own * cv2.blur(score, (3, 3))).argmax()), own.shape[1])
            places[index] = column + box[1].start, row + box[0].start
            cv2.circle(freedom, places[index].tolist(), reach, 0.05, cv2.FILLED)
        return labels, (places * stride + stride // 2) * float(snapshot.reduction)

    return snapshot.memory.get("number places", find)
