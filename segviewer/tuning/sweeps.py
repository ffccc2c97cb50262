"""Tries every value of one parameter, or every pair of values of two, on one source."""

from __future__ import annotations  # So that help() shows the aliases by name.

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any
from uuid import UUID, uuid4

from numpy.typing import ArrayLike

from segviewer.api import MethodLike, SourceLike, as_settings, as_source
from segviewer.batches.executors import WorkerCache, run_each
from segviewer.core.arrays import Array, Doubles
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Source
from segviewer.core.work import checkpoint
from segviewer.evaluation.assessment import assess
from segviewer.evaluation.scores import as_truths
from segviewer.methods.steps import Result
from segviewer.pipeline import finish, run
from segviewer.settings.parts import find_parameter, with_values
from segviewer.settings.whole import Settings
from segviewer.tuning.ranges import parse_range

_STAGE_ORDER = ("tokens", "features", "method", "merging")
_CACHE_BYTES = 2e9


@dataclass(frozen=True)
class Tile:
    """One run of a sweep.

    Attributes
    ----------
    place : tuple of int
        The index of each of its values, in the order that the parameters were given.
    values : dict
        The swept parameters' values, by name.
    settings : Settings or None
    result : Result or None
    segments : int
        How many of the result's labels hold any pixel or point.
    seconds : float
        The time of the run, without the stages that it shares with earlier tiles.
    scores : dict
        By name: "cost", "silhouette" and "ncut", and with ground truth those of `Scores`.
    eigenvalues : array or None
        The graph's, where a normalized cut's regions are swept.
    problem : str
        Why it could not run, in which case it has no settings and no result.

    Examples
    --------
    >>> import segviewer as sv
    >>> (tile,) = sv.sweep(sv.Points([1, 2, 9]), sv.KMeans(), {"k": [2]})
    >>> tile.values, tile.segments, tile.scores["cost"]
    ({'k': 2}, 2, 0.5)
    """

    place: tuple[int, ...]
    values: dict[str, Any]
    settings: Settings | None = field(default=None, repr=False)
    result: Result | None = field(default=None, repr=False)
    segments: int = 0
    seconds: float = 0
    scores: dict[str, float] = field(default_factory=dict)
    eigenvalues: Doubles | None = field(default=None, repr=False)
    problem: str = ""


def sweep(
    source: SourceLike,
    method: MethodLike,
    values: Mapping[str, Sequence[Any]],
    *,
    truths: ArrayLike | Sequence[ArrayLike] | None = None,
    cache: Cache | None = None,
    executor: Executor | None = None,
) -> Iterator[Tile]:
    """Run every value of one parameter, or every pair of values of two.

    Stages that the parameters do not reach are computed once, or once in each of an executor's
    workers.

    Parameters
    ----------
    source, method
        As for `segment`.
    values : dict
        One or two parameters' values by name, such as {"k": range(2, 9)}.
    truths : array or list of arrays, optional
        Ground truth, as for `score`.
    cache : Cache, optional
        Keeps the stages for later sweeps. It cannot be sent to other processes.
    executor : concurrent.futures.Executor, optional
        Runs the tiles. By default they run one at a time, as they are asked for.

    Returns
    -------
    iterator of Tile

    Examples
    --------
    >>> import segviewer as sv
    >>> [tile.segments for tile in sv.sweep(sv.Points([1, 2, 9]), sv.KMeans(), {"k": [1, 2, 3]})]
    [1, 2, 3]
    """
    source, settings = as_source(source), as_settings(method)
    lists = {name: list(each) for name, each in values.items()}
    if len(lists) not in (1, 2) or not all(lists.values()):
        raise Error("a sweep needs one or two parameters, each with at least one value")
    for name in lists:
        parse_range(name, settings)
    people = [] if truths is None else as_truths(truths, source.shape)
    # The earlier stage changes slowest, so even a small cache holds it for as long as it is used.
    names = sorted(lists, key=lambda name: _STAGE_ORDER.index(find_parameter(settings, name)[0]))
    places = [
        tuple(indices[names.index(name)] for name in lists)
        for indices in product(*(range(len(lists[name])) for name in names))
    ]
    cache = cache or WorkerCache(_CACHE_BYTES)
    work = partial(_tile, uuid4(), source, settings, lists, people, cache)
    return map(work, places) if executor is None else run_each(work, places, executor)


def _tile(
    sweep_id: UUID,
    source: Source,
    start: Settings,
    lists: dict[str, list[Any]],
    truths: list[Array],
    cache: Cache,
    place: tuple[int, ...],
) -> Tile:
    checkpoint()
    # Each task brings another process a new copy of the source, but its stages belong to the first.
    source = cache.get(sweep_id, lambda: source) if isinstance(cache, WorkerCache) else source
    values = {name: lists[name][index] for name, index in zip(lists, place, strict=True)}
    try:
        settings = with_values(start, values)
        done = assess(source, settings, truths, cache)
        spectrum = _spectrum(
            source, settings, lists.get(start.method.count_parameter or "", []), cache
        )
    except Error as error:
        return Tile(place, values, problem=str(error))
    count = int((done.result.sizes > 0).sum())
    return Tile(place, values, settings, done.result, count, done.seconds, done.scores, spectrum)


def _spectrum(
    source: Source, settings: Settings, regions: list[Any], cache: Cache
) -> Doubles | None:
    """A k-way cut into the most regions has every eigenvalue that the sweep's gaps need."""
    most = max(filter(None, regions), default=0)
    if not (method := most and settings.method.with_spectrum(most)):
        return None
    deepest = settings.replace(method=method, merging=None)
    return cache.get(
        (source.key, deepest, "spectrum"),
        lambda: finish(run(source, deepest, cache)).eigenvalues,
    )
