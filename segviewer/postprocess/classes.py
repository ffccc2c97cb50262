"""Joins a fitted model's labels into the classes that name them."""

from collections.abc import Sequence

import numpy as np

from segviewer.core.arrays import Doubles, Ints
from segviewer.core.groups import group_means
from segviewer.core.overlaps import overlaps
from segviewer.features.space import FeatureSpace
from segviewer.settings.classes import LabelClass


def class_numbers(classes: Sequence[LabelClass]) -> Ints:
    """Return the table from a model's label to its class's number. Both start with 0, left out."""
    numbers = np.zeros(1 + sum(len(one.labels) for one in classes), np.int32)
    for number, one in enumerate(classes, start=1):
        numbers[list(one.labels)] = number
    return numbers


def class_centers(space: FeatureSpace, labels: Ints, count: int) -> Doubles:
    """Return each class's mean weighted features, or NaN for one that this image lacks."""
    means, sizes = group_means(space.planes, space.tokens.pick(labels) - np.int32(1), count)
    return np.where(sizes[:, None] > 0, means, np.nan)


def commonest_kinds(kinds: Ints, segments: Ints) -> Ints:
    """Return the kind that most of each segment's pixels have. Both are label images."""
    table = overlaps(kinds, segments)
    return np.asarray(table.best_ids(table.counts)[table.true_ids > 0], np.int32)
