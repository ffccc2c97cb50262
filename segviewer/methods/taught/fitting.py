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
    Familiar,
)
from segviewer.settings.classes import MOST_CLASSES

_RIDGE, _MOST_CROWDING = 0.03, 6
_SPLITS = 3  # Each doubles a class's prototypes.
_TOLERATED_ERROR = 0.08  # Strokes stray over borders, and prototypes that fit that do harm.
_TOLERATED_IN_A_WHOLE = 0.005  # Where every token is an example, as after one lasso.
_ENOUGH_RELEVANCE, _WORTHWHILE_GAIN = 0.5, 0.03
_CORRECTIONS, _DISTINCT = 6, 3.0
_LEAST_SPREAD = 0.25  # Of an axis's whole spread.


class _Problem(NamedTuple):
    """The examples, with each axis at unit variance and weights that sum to 1."""

    points: Doubles
    classes: Array
    weights: Doubles
    widths: Array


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
    classes, tolerance = examples.classes.astype(np.intp), _TOLERATED_ERROR
    if len(np.unique(classes[classes > 0])) == 1 and count < MOST_CLASSES:
        count, tolerance = count + 1, _TOLERATED_IN_A_WHOLE
        classes[classes == 0] = count
    used = classes > 0
    points, classes = (examples.values[used] - origin) * scales, classes[used]
    weights = examples.weights[used] / np.bincount(classes, examples.weights[used])[classes]
    weights /= weights.sum()  # Every class counts alike, however much of it was painted.

    problem = _Problem(points, classes, weights, examples.widths)
    if not _needs_widest_feature(problem):
        scales *= examples.widths < examples.widths.max()
        problem = problem._replace(points=points * (scales > 0))
    strokes = np.where(examples.classes > 0, examples.strokes, -1)[used]
    best = _corrected(problem, _with_enough_prototypes(problem, tolerance), strokes)
    return Discriminant(
        axes=examples.axes,
        origin=tuple(origin.tolist()),
        directions=_rounded(best.directions * scales),
        prototypes=_rounded(best.prototypes),
        owners=tuple(best.owners.tolist()),
        classes=count,
        familiar=_familiar(problem, best.groups, spreads),
    )


def _needs_widest_feature(problem: _Problem) -> bool:
    """Whether to use the feature with the most axes. Where colour suffices, texture only costs."""
    points, classes, weights, widths = problem
    groups = np.unique(classes, return_inverse=True)[1]
    relevance = _scatter(points, groups, weights)[2]
    if widths.min() == widths.max() or relevance[widths == widths.min()].max() < _ENOUGH_RELEVANCE:
        return True
    without = problem._replace(points=points * (widths < widths.max()))
    gain = _discriminant(without, classes).error - _discriminant(problem, classes).error
    return gain > _WORTHWHILE_GAIN


def _with_enough_prototypes(problem: _Problem, tolerance: float) -> _Fit:
    """Return the simplest fit that is nearly as right as the best."""
    fits = [_discriminant(problem, problem.classes)]
    for _ in range(_SPLITS):
        last = fits[-1]
        if last.error <= tolerance or 2 * len(last.owners) > MOST_PROTOTYPES:
            break
        checkpoint()
        fits.append(_discriminant(problem, _halved(problem.points, problem.classes, last.groups)))
    least = min(one.error for one in fits)
    return next(one for one in fits if one.error <= least + tolerance)


def _corrected(problem: _Problem, best: _Fit, strokes: Array) -> _Fit:
    """Give a stroke that is mostly wrong a prototype of its own, if it is of a distinct thing.

    One that looks like another class would claim much of that class. Examples that are not marked
    have stroke -1.
    """
    numbers, strokes = np.unique(strokes, return_inverse=True)
    is_untried, sizes = numbers >= 0, np.bincount(strokes, problem.weights)
    for _ in range(min(_CORRECTIONS, MOST_PROTOTYPES - len(best.owners))):
        wrong = np.bincount(strokes, problem.weights * best.is_wrong)
        wrong *= is_untried & (wrong > sizes / 2)
        if not wrong.any():
            break
        is_untried[worst := wrong.argmax()] = False
        tried = _discriminant(problem, np.where(strokes == worst, -1, best.groups))
        rivals = tried.prototypes[tried.owners != tried.owners[0]]  # The stroke's is the first.
        gap = np.linalg.norm(rivals - tried.prototypes[0], axis=1).min()
        if gap > _DISTINCT and tried.error < best.error - wrong[worst] / 2:
            best = tried
    return best


def _scatter(points: Doubles, groups: Array, weights: Doubles) -> tuple[Doubles, Doubles, Doubles]:
    """Return the groups' means, the covariance within them, and each axis's relevance.

    That is the share of its variance that lies between the groups.
    """
    means = _means(points, groups, weights)
    offsets = points - means[groups]
    within = (offsets * weights[:, None]).T @ offsets
    between = np.bincount(groups, weights) @ (means - weights @ points) ** 2
    return means, within, between / (between + np.diag(within) + 1e-12)


def _ridge(relevance: Doubles, widths: Array) -> Doubles:
    """Return the variance that is added to each axis, as a measure of distrust.

    A few strokes are few samples, and on some axes their means differ by chance. So an axis is
    trusted by its relevance. A feature with many axes has many chances, so it yields as far as
    the narrowest one does the job.
    """
    relevance = relevance / (relevance.max() or 1) + 1e-3
    crowding = np.minimum(widths / widths.min(), _MOST_CROWDING)
    plain = relevance[widths == widths.min()].max()
    return np.asarray(_RIDGE / relevance**2 * crowding ** (3 * plain))


def _discriminant(problem: _Problem, groups: Array) -> _Fit:
    points, classes, weights, widths = problem
    _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
    means, within, relevance = _scatter(points, groups, weights)
    apart = means - weights @ points
    whiten = np.linalg.inv(np.linalg.cholesky(within + np.diag(_ridge(relevance, widths))))
    kept = min(max(len(means) - 1, 1), MOST_DIRECTIONS)
    directions = np.linalg.svd(apart @ whiten.T, full_matrices=False)[2][:kept] @ whiten
    # The first class lies to the left, so that a plot does not flip from one stroke to the next.
    directions *= np.where(directions @ apart[classes[firsts].argmin()] > 0, -1, 1)[:, None]

    prototypes, owners = means @ directions.T, classes[firsts]
    is_wrong = owners[_closeness(points @ directions.T, prototypes).argmax(axis=1)] != classes
    return _Fit(groups, directions, prototypes, owners, is_wrong, float(weights @ is_wrong))


def _familiar(problem: _Problem, groups: Array, spreads: Doubles) -> Familiar:
    axes = np.flatnonzero(problem.widths == problem.widths.min())
    means = _means(problem.points[:, axes], groups, problem.weights)
    within = problem.weights @ (problem.points[:, axes] - means[groups]) ** 2
    allowed = np.sqrt(within + _LEAST_SPREAD**2) * spreads[axes]
    return Familiar(
        axes=tuple(axes.tolist()),
        # On a flat axis, such as a* of grey, a difference by rounding is nothing new.
        spreads=_rounded(np.maximum(allowed, allowed.max() / 10 or 1)[None])[0],
        means=_rounded(means * spreads[axes]),
    )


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
