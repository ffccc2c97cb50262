"""Learns classes from examples, by Fisher's linear discriminant with prototypes.

The space is stretched until the examples of a group form a round cloud, and only the directions
in which the groups' means differ are kept. Those means are the prototypes. A class starts as one
group, and is split only where one prototype cannot tell its examples from the others'.
"""

from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Array, Doubles
from segviewer.core.errors import Error
from segviewer.core.work import checkpoint
from segviewer.methods.taught.examples import Examples
from segviewer.methods.taught.parameters import (
    MOST_AXES,
    MOST_DIRECTIONS,
    MOST_PROTOTYPES,
    Discriminant,
)
from segviewer.settings.classes import MOST_CLASSES

_RIDGE = 0.1
_SPLITS = 3  # Each doubles a class's prototypes.
_TOLERATED_ERROR = 0.05  # Strokes stray over borders, and prototypes that fit that do harm.
_CORRECTIONS = 6


class _Fit(NamedTuple):
    """A discriminant for one way of grouping the examples, and which of them it gets wrong."""

    groups: Array
    directions: Doubles
    prototypes: Doubles
    owners: Array
    is_wrong: Array
    error: float


def fit(examples: Examples, count: int) -> Discriminant:
    """Return a model of `count` classes.

    If only one has examples, it is set against all that is not marked, as a further class.
    """
    if len(examples.axes) > MOST_AXES:
        raise Error(
            f"classes can be taught on {MOST_AXES:,} axes, not {len(examples.axes):,}; "
            "choose fewer channels"
        )
    origin, spreads = examples.values.mean(axis=0), examples.values.std(axis=0)
    # An axis that varies only by rounding is flat.
    scales = 1 / np.where(spreads > 1e-6 * np.maximum(np.abs(origin), 1e-9), spreads, np.inf)
    classes = examples.classes.astype(np.intp)
    if len(np.unique(classes[classes > 0])) == 1 and count < MOST_CLASSES:
        count += 1
        classes[classes == 0] = count
    used = classes > 0
    points, classes = (examples.values[used] - origin) * scales, classes[used]
    weights = examples.weights[used] / np.bincount(classes, examples.weights[used])[classes]
    weights /= weights.sum()  # Every class counts alike, however much of it was painted.

    best = _with_enough_prototypes(points, classes, weights)
    is_marked = examples.classes[used] > 0
    best = _corrected(best, points, classes, weights, examples.strokes[used], is_marked)
    return Discriminant(
        axes=examples.axes,
        origin=tuple(origin.tolist()),
        directions=_rounded(best.directions * scales),
        prototypes=_rounded(best.prototypes),
        owners=tuple(best.owners.tolist()),
        classes=count,
    )


def _with_enough_prototypes(points: Doubles, classes: Array, weights: Doubles) -> _Fit:
    """Return the simplest fit that is nearly as right as the best."""
    fits = [_discriminant(points, classes, weights, classes)]
    for _ in range(_SPLITS):
        last = fits[-1]
        if last.error <= _TOLERATED_ERROR or 2 * len(last.owners) > MOST_PROTOTYPES:
            break
        checkpoint()
        fits.append(_discriminant(points, classes, weights, _halved(points, classes, last.groups)))
    least = min(one.error for one in fits)
    return next(one for one in fits if one.error <= least + _TOLERATED_ERROR)


def _corrected(
    best: _Fit, points: Doubles, classes: Array, weights: Doubles, strokes: Array, is_marked: Array
) -> _Fit:
    """Give a stroke that is mostly wrong a prototype of its own, if that lowers the error."""
    strokes = np.unique(np.where(is_marked, strokes, -1), return_inverse=True)[1]
    is_open = np.bincount(strokes, is_marked) > 0
    for _ in range(min(_CORRECTIONS, MOST_PROTOTYPES - len(best.owners))):
        wrong_less_right = np.bincount(strokes, np.where(best.is_wrong, weights, -weights))
        worst = np.where(is_open, wrong_less_right, 0).argmax()
        if not is_open[worst] or wrong_less_right[worst] <= 0:
            break
        is_open[worst] = False
        groups = np.where(strokes == worst, -1, best.groups)
        tried = _discriminant(points, classes, weights, groups)
        best = tried if tried.error < best.error else best
    return best


def _discriminant(points: Doubles, classes: Array, weights: Doubles, groups: Array) -> _Fit:
    _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
    shares = np.bincount(groups, weights)
    means = _means(points, groups, weights)
    offsets, apart = points - means[groups], means - shares @ means
    within, between = (offsets * weights[:, None]).T @ offsets, shares @ apart**2

    # A few strokes are few samples, and on some axes their means differ by chance. So each axis is
    # trusted by the share of its variance that lies between the groups.
    relevance = between / (between + np.diag(within) + 1e-12)
    relevance = relevance / (relevance.max() or 1) + 1e-3
    whiten = np.linalg.inv(np.linalg.cholesky(within + np.diag(_RIDGE / relevance**2)))
    kept = min(max(len(means) - 1, 1), MOST_DIRECTIONS)
    directions = np.linalg.svd(apart @ whiten.T, full_matrices=False)[2][:kept] @ whiten
    # The first class lies to the left, so that a plot does not flip from one stroke to the next.
    directions *= np.where(directions @ apart[classes[firsts].argmin()] > 0, -1, 1)[:, None]

    prototypes, owners = means @ directions.T, classes[firsts]
    is_wrong = owners[_closeness(points @ directions.T, prototypes).argmax(axis=1)] != classes
    return _Fit(groups, directions, prototypes, owners, is_wrong, float(weights @ is_wrong))


def _halved(points: Doubles, classes: Array, groups: Array) -> Array:
    """Cut each group across its longest axis, then settle by k-means within each class."""
    halves = 2 * groups
    for group in range(groups.max() + 1):
        own = points[groups == group] - points[groups == group].mean(axis=0)
        halves[groups == group] += own @ np.linalg.eigh(own.T @ own)[1][:, -1] > 0
    for _ in range(3):
        _, firsts, halves = np.unique(halves, return_index=True, return_inverse=True)
        closeness = _closeness(points, _means(points, halves, np.ones(len(points))))
        halves = np.where(classes[:, None] == classes[firsts], closeness, -np.inf).argmax(axis=1)
    return halves


def _means(points: Doubles, groups: Array, weights: Doubles) -> Doubles:
    members = (groups == np.arange(groups.max() + 1)[:, None]) * weights
    return np.asarray(members @ points / members.sum(axis=1, keepdims=True))


def _closeness(points: Doubles, centres: Doubles) -> Doubles:
    """Return (points, centres), greatest for each point's nearest centre."""
    return np.asarray(points @ centres.T - (centres**2).sum(axis=1) / 2)


def _rounded(rows: Doubles) -> tuple[tuple[float, ...], ...]:
    return tuple(tuple(float(f"{value:.6g}") for value in row) for row in rows.tolist())
