"""Runs for callers that want no steps, so that the method's own outcome can be cached too."""

import hashlib
from typing import NamedTuple

from segviewer.core.cache import Cache
from segviewer.core.sources import Image, Source
from segviewer.features.space import FeatureSpace
from segviewer.methods.registry import run_method
from segviewer.methods.steps import Outcome, Result, Run, drain
from segviewer.pipeline import finish, run
from segviewer.settings import Settings
from segviewer.settings.methods import AnyMethod


class _Kept(NamedTuple):
    """The cache counts `arrays`, which are what the outcome keeps alive."""

    outcome: Outcome
    arrays: tuple[object, ...]


def segment_cached(source: Source, settings: Settings, cache: Cache) -> Result:
    """Like `segment`. A change of merging alone does not run the method again."""
    return finish(run(source, settings, cache, _reused if settings.chosen_merging else run_method))


def _reused(space: FeatureSpace, method: AnyMethod) -> Run:
    def compute() -> _Kept:
        outcome = drain(run_method(space, method))
        held = source, space.planes, space.tokens, outcome.token_modes, *vars(outcome.step).values()
        return _Kept(outcome, held)

    source = space.scene.source
    strokes = source.strokes if isinstance(source, Image) else None
    drawn = None if strokes is None else hashlib.sha256(strokes.data).digest()
    yield from ()
    return space.scene.cache.get((space.key, drawn, method, "outcome"), compute).outcome
