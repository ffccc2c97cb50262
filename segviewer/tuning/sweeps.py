"""Tries every value of one parameter, or every pair of values of two, on one source."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any
from uuid import UUID, uuid4

from numpy.typing import ArrayLike

from segviewer.batches.executors import WorkerCache, run_each
from segviewer.core.arrays import Array, Doubles
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Source
from segviewer.core.work import checkpoint
from segviewer.evaluation.assessment import assess
from segviewer.evaluation.scores import as_truths
from segviewer.methods.steps import Result
from segviewer.pipeline import MethodLike, SourceLike, as_settings, as_source, finish, run
from segviewer.settings.parts import find_parameter, with_values
from segviewer.settings.whole import Settings
from segviewer.tuning.ranges import parse_range

_STAGE_ORDER = ("tokens", "features", "method", "merging")
_CACHE_BYTES = 2e9


@dataclass(frozen=True)
class Tile:
    """One run of a sweep. If it could not run, `problem` says why and there is no result.

    place: the index of each of its `values`, in the order that the parameters were given.
    eigenvalues: the graph's, where a normalized cut's regions are swept.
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
    """Yield a Tile for each combination of `values`, such as {"k": range(2, 9)}.

    Stages that the parameters do not reach are computed once, or once in each of an executor's
    workers. A `cache` of your own cannot be sent to other processes.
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
