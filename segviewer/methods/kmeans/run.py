"""k-means: assign each point to its nearest centre, move each centre to the mean, repeat."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from segviewer.core.arrays import Doubles, Floats, Ints, rounded
from segviewer.core.errors import Error
from segviewer.core.text import number_text, quantity
from segviewer.core.work import checkpoint
from segviewer.features.space import FeatureSpace
from segviewer.methods.kmeans.kernels import (
    Membership,
    moved_to_means,
    nearest_centres,
    squared_distances,
)
from segviewer.methods.kmeans.parameters import KMeans
from segviewer.methods.kmeans.starts import (
    SAMPLE_SIZE,
    random_centres,
    spread_centres,
    weighted_sample,
)
from segviewer.methods.steps import Outcome, Run, Step

_EPSILON_PER_SPREAD = 0.004


@dataclass(frozen=True, eq=False, kw_only=True)
class KMeansStep(Step):
    """A step of k-means.

    `trail` holds the weighted centres so far, newest last. Tokens belong to `assigned_to`.
    """

    trail: tuple[Doubles, ...]
    assigned_to: Doubles
    restart: int
    sampled: bool

    @property
    def centers(self) -> Doubles:
        return self.space.unweighted(self.trail[-1])

    def clusters(self) -> Ints:
        return nearest_centres(self.space.planes, self.assigned_to)

    @cached_property
    def cost(self) -> float | None:
        """The cost over every token, even while the method works on a sample."""
        if not self.sampled:
            return self.progress
        assignment = Membership(self.space.planes).assign(self.assigned_to)
        # Moving a centre by m changes its points' cost by n·|m|² − 2·m·Σ(x − centre).
        moves = self.trail[-1] - self.assigned_to
        sizes = assignment.sizes[:, None]
        offsets = assignment.sums - sizes * self.assigned_to
        return max(0.0, assignment.cost + float((sizes * moves**2 - 2 * moves * offsets).sum()))


def run(space: FeatureSpace, method: KMeans) -> Run:
    if method.epsilon == "auto":
        method = method.replace(epsilon=rounded(_EPSILON_PER_SPREAD * space.spread))
    # Starts are tried on a sample, and only the best is run on every token.
    sampled = method.centers is None and space.tokens.count > 2 * SAMPLE_SIZE
    planes, weights = (
        weighted_sample(space.planes, method.k, method.seed) if sampled else (space.planes, None)
    )

    ends = []
    for restart, (centres, text) in enumerate(_starts(space, planes, weights, method)):
        start = KMeansStep(
            text=text,
            space=space,
            trail=(centres,),
            assigned_to=centres,
            restart=restart,
            sampled=sampled,
        )
        ends.append((yield from _descend(start, planes, weights, method)))
    best, sizes = min(ends, key=lambda end: end[0].progress or 0)
    if sampled:
        text = f"Start {best.restart + 1} did best on a sample, and goes on with every token."
        onwards = replace(best, text=text, sampled=False)
        best, sizes = yield from _descend(onwards, space.planes, None, method)
    return _conclude(best, sizes, method, len(ends))


def _starts(
    space: FeatureSpace, planes: Floats, weights: Floats | None, method: KMeans
) -> Iterator[tuple[Doubles, str]]:
    if method.centers is not None:
        if any(len(centre) != len(space.axes) for centre in method.centers):
            raise Error(f"each of centers must have a value for each of: {', '.join(space.names)}")
        yield space.weighted(np.array(method.centers)), "Start from the given centres."
        return
    choose, how = (
        (random_centres, "at random") if method.start == "random" else (spread_centres, "far apart")
    )
    random = np.random.default_rng(method.seed)
    for restart in range(method.restarts):
        centres = choose(planes, weights, method.k, random)
        picked = quantity(len(centres), "centre")
        yield centres, f"Start {restart + 1} of {method.restarts}: pick {picked} {how}."


def _descend(
    step: KMeansStep, planes: Floats, weights: Floats | None, method: KMeans
) -> Generator[KMeansStep, None, tuple[KMeansStep, Doubles]]:
    """Run Lloyd's algorithm from a step's centres. Return the last step and the clusters' sizes."""
    told = partial(KMeansStep, space=step.space, restart=step.restart, sampled=step.sampled)
    trail, centres, membership = step.trail, step.trail[-1], Membership(planes, weights)
    assignment = membership.assign(centres)
    yield (step := replace(step, progress=assignment.cost))

    for _ in range(method.max_iterations):
        checkpoint()
        means, gain, furthest = moved_to_means(centres, assignment.table)
        if not assignment.sizes.all():
            _revive_empty(means, assignment.sizes, planes)
            furthest = np.linalg.norm(means - centres, axis=1).max()
        trail, move = (*trail, means), number_text(furthest)
        text = f"Update: each centre moves to the mean of its points, by up to {move}."
        cost = max(0.0, assignment.cost - gain)
        yield told(text=text, trail=trail, assigned_to=centres, progress=cost)

        centres = means
        assignment = membership.assign(centres)
        text = "Assign: each point joins its nearest centre."
        yield (step := told(text=text, trail=trail, assigned_to=centres, progress=assignment.cost))
        if furthest <= float(method.epsilon):
            break
    return step, assignment.sizes


def _revive_empty(centres: Doubles, sizes: Doubles, planes: Floats) -> None:
    """Move each centre that has no points to the point that is served worst."""
    for empty in np.flatnonzero(sizes == 0):
        distances = squared_distances(planes, centres)
        if distances.max() > 0:
            centres[empty] = planes[:, distances.argmax()]


def _conclude(best: KMeansStep, sizes: Doubles, method: KMeans, starts: int) -> Outcome:
    frozen = method.centers is not None and method.max_iterations == 0
    kept = np.full(len(sizes), True) if frozen else sizes > 0
    trail = tuple(centres[kept] for centres in best.trail)
    wanted = method.k if method.centers is None else len(method.centers)
    notes: tuple[str, ...] = ()
    if len(trail[-1]) < wanted:
        found = len(trail[-1])
        reason = (
            f"the tokens have only {quantity(found, 'distinct value')}"
            if not best.progress
            else "the other centres ended with no points"
        )
        notes = (f"{quantity(found, 'segment')}, not {wanted}: {reason}.",)

    text = f"Done, at a cost of {number_text(best.progress or 0, 6)}"
    text += f": start {best.restart + 1} of {starts} was best." if starts > 1 else "."
    last = replace(best, text=text, trail=trail, assigned_to=trail[-1])
    fitted = method.replace(k=len(trail[-1]), centers=last.centers, max_iterations=0)
    return Outcome(step=last, method=method, centers=trail[-1], notes=notes, fitted_method=fitted)
