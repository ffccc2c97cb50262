"""Turns what `Method.fit` returns or yields into steps, checking it on the way."""

import reprlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segviewer.core.arrays import Array, Doubles, Ints
from segviewer.core.errors import Error
from segviewer.core.text import quantity
from segviewer.core.work import checkpoint
from segviewer.features.space import FeatureSpace
from segviewer.methods.own.guard import explained_failures, interruptible
from segviewer.methods.steps import Outcome, Run, Step
from segviewer.settings.methods import Method

_MOST_STEPS = 10_000
_MOST_KEPT_BYTES = 1e9


@dataclass(frozen=True, eq=False)
class Clustering:
    """What your own method may return or yield, to say more than each point's cluster.

    Parameters
    ----------
    clusters : (tokens,) array of int
        Each token's cluster from 0, or -1 to leave it out.
    centers : (clusters, axes) array, optional
        Row i is the centre of cluster i, in the units of the points. Drawn with its trail.
    covariances : (clusters, axes, axes) array, optional
        Drawn as an ellipse about each centre, at two standard deviations.
    text : str, optional
        One sentence on what the step does.
    cost : float, optional
        The number that the timeline plots. With centres, it is the sum of squared distances.

    Examples
    --------
    >>> def halves(points):
    ...     yield sv.Clustering(points[:, 0] > points.mean(), text="Part at the mean.")
    >>> next(sv.steps(sv.Points([1, 2, 9]), halves)).text
    'Part at the mean.'
    """

    clusters: ArrayLike
    centers: ArrayLike | None = None
    covariances: ArrayLike | None = None
    text: str = ""
    cost: float | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class OwnStep(Step):
    """A step of anyone's method. `trail` holds the weighted centres so far, newest last."""

    given: Array = field(repr=False)
    trail: tuple[Doubles, ...] = ()
    covariances: Doubles | None = None

    @property
    def centers(self) -> Doubles | None:
        return self.space.unweighted(self.trail[-1]) if self.trail else None

    def clusters(self) -> Ints:
        return self.given.astype(np.int32)


def run(space: FeatureSpace, method: Method) -> Run:
    points = np.array(space.planes.T, np.float64, order="C")  # A copy, as `fit` may change it.
    step, kept_bytes = None, 0
    for number, answer in enumerate(_answers(method, points), start=1):
        checkpoint()
        step = _as_step(answer, space, step, number)
        kept_bytes += step.given.nbytes
        if number > _MOST_STEPS or kept_bytes > _MOST_KEPT_BYTES:
            raise Error(
                f"{method.title} has not ended after {number - 1:,} steps; give it a rule to stop"
            )
        yield step
    if step is None:
        raise Error(
            f"{method.title} yielded no step; it must yield each token's cluster at least once"
        )
    return _conclude(step, method)


def _answers(method: Method, points: Doubles) -> Iterator[Any]:
    """Yield what `fit` returns; or what it yields, and then what it returns if anything."""
    with explained_failures(method.title), interruptible():
        answers = method.fit(points)
    if not isinstance(answers, Iterator):
        yield answers
        return
    while True:
        with explained_failures(method.title), interruptible():
            try:
                answer = next(answers)
            except StopIteration as end:
                returned = end.value
                break
        yield answer
    if returned is not None:
        yield returned


def _as_step(answer: Any, space: FeatureSpace, earlier: OwnStep | None, number: int) -> OwnStep:
    if isinstance(answer, tuple) and len(answer) == 2 and np.ndim(answer[0]):
        answer = Clustering(*answer)
    elif not isinstance(answer, Clustering):
        answer = Clustering(answer)
    clusters = _checked_clusters(answer.clusters, space)
    trail: tuple[Doubles, ...] = ()
    covariances, cost = None, answer.cost
    if answer.centers is not None:
        centres = _numbers(answer.centers, "centres")
        centres = centres[:, None] if centres.ndim == 1 and len(space.axes) == 1 else centres
        if (
            centres.ndim != 2
            or centres.shape[1] != len(space.axes)
            or len(centres) <= clusters.max()
        ):
            raise Error(
                f"the centres must have a row for each cluster and a column for each axis, at "
                f"least ({clusters.max() + 1}, {len(space.axes)}), not shape {centres.shape}"
            )
        goes_on = earlier and earlier.trail and earlier.trail[-1].shape == centres.shape
        trail = (*earlier.trail, centres) if earlier and goes_on else (centres,)
        if cost is None:
            cost = _squared_distances(space, clusters, centres)
        if answer.covariances is not None:
            covariances = _numbers(answer.covariances, "covariances")
            if covariances.shape != (shape := (*centres.shape, centres.shape[1])):
                raise Error(f"the covariances must have shape {shape}, not {covariances.shape}")
    if earlier is None:
        text = f"Step 1 gives {quantity(len(np.unique(clusters[clusters >= 0])), 'cluster')}."
    else:
        moved = int(np.count_nonzero(clusters != earlier.given))
        text = f"Step {number} gives {quantity(moved, space.tokens.noun)} another cluster."
    return OwnStep(
        text=str(answer.text) or text,
        space=space,
        progress=cost if cost is not None and np.isfinite(cost) else None,
        given=clusters,
        trail=trail,
        covariances=covariances,
    )


def _numbers(values: ArrayLike, name: str) -> Doubles:
    try:
        return np.array(values, np.float64)
    except (TypeError, ValueError):
        raise Error(f"the {name} must be an array of numbers, not {reprlib.repr(values)}") from None


def _checked_clusters(given: ArrayLike | None, space: FeatureSpace) -> Array:
    """Return a copy in the smallest type that holds it, since every step keeps one."""
    count = space.tokens.count
    expected = (
        f"the method must give one cluster for each point: {count:,} whole numbers from 0, "
        "or -1 to leave a point out"
    )
    if given is None:
        raise Error(f"{expected}. It gave None; is a return or a yield missing?")
    clusters = _numbers(given, "clusters")
    if clusters.shape != (count,):
        raise Error(f"{expected}. It gave an array of shape {clusters.shape}")
    wrong = (clusters != np.rint(clusters)) | (clusters < -1) | (clusters >= 2**31 - 1)
    if wrong.any():
        raise Error(f"{expected}. It gave {clusters[wrong][0]:g}")
    if clusters.max() >= max(count, 1 << 16):  # Ids with no order, such as hashes.
        inside = clusters >= 0
        clusters[inside] = np.unique(clusters[inside], return_inverse=True)[1]
    return clusters.astype(np.min_scalar_type(-int(clusters.max()) - 2))


def _squared_distances(space: FeatureSpace, clusters: Array, centres: Doubles) -> float:
    inside = clusters >= 0
    return sum(
        float(((plane[inside] - along[clusters[inside]]) ** 2).sum())
        for plane, along in zip(space.planes, centres.T, strict=True)
    )


def _conclude(step: OwnStep, method: Method) -> Outcome:
    """Clusters that ended empty are dropped, so that the segments are 1 to n."""
    used = np.flatnonzero(np.bincount(step.given[step.given >= 0]))
    last = replace(
        step,
        text=f"Done: {quantity(len(used), 'cluster')}.",
        given=np.where(step.given >= 0, used.searchsorted(step.given), -1).astype(step.given.dtype),
        trail=tuple(centres[used] for centres in step.trail),
        covariances=None if step.covariances is None else step.covariances[used],
    )
    has_centres = last.trail and np.isfinite(last.trail[-1]).all()
    return Outcome(step=last, method=method, centers=last.trail[-1] if has_centres else None)
