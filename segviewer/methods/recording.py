"""Keeps a method's run in the cache, so that a change to a later stage only replays it."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np

from segviewer.core.sources import Image
from segviewer.features.space import FeatureSpace
from segviewer.methods.steps import Outcome, Run, Step
from segviewer.settings.methods import Method


@dataclass(frozen=True)
class _Recording:
    """Steps are kept without their space: it holds the cache, and a cycle is freed late."""

    steps: list[Callable[..., Step]]
    last_step: Callable[..., Step]
    outcome: Callable[..., Outcome]

    @property
    def nbytes(self) -> int:
        return _array_bytes(self, set())


def run_key(space: FeatureSpace, method: Method) -> Hashable:
    """Stands for everything that a method's run depends on."""
    source = space.scene.source
    strokes = source.strokes if isinstance(source, Image) else None
    drawn = None if strokes is None else hashlib.sha256(strokes.tobytes()).digest()
    return space.key, drawn, method


def run_or_replay(space: FeatureSpace, method: Method) -> Run:
    """Like `method.run`. A run that was left unfinished is not kept."""
    cache, key = space.scene.cache, (run_key(space, method), "run")
    if isinstance(kept := cache.find(key), _Recording):
        yield from (step(space=space) for step in kept.steps)
        return kept.outcome(step=kept.last_step(space=space))

    steps, running = [], method.run(space)
    while True:
        try:
            step = next(running)
        except StopIteration as end:
            outcome: Outcome = end.value
            break
        steps.append(_without(step, "space"))
        yield step
    recording = _Recording(steps, _without(outcome.step, "space"), _without(outcome, "step"))
    cache.get(key, lambda: recording)
    return outcome


def _without(record: Step | Outcome, name: str) -> Callable[..., Any]:
    """Return a function that makes the record again, given its missing field."""
    others = {f.name: getattr(record, f.name) for f in fields(record) if f.name != name}
    return partial(type(record), **others)


def _array_bytes(value: object, seen: set[int]) -> int:
    """The size of all the arrays that a value keeps alive, each counted once."""
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        is_view = isinstance(value.base, np.ndarray)
        return _array_bytes(value.base, seen) if is_view else value.nbytes
    if isinstance(value, partial):
        value = value.keywords
    if not isinstance(value, tuple | list):
        value = list(
            (value if isinstance(value, dict) else getattr(value, "__dict__", {})).values()
        )
    return sum(_array_bytes(part, seen) for part in value if id(part) not in seen)
