"""A run, with its time and its scores."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from segviewer.core.arrays import Array
from segviewer.core.cache import Cache
from segviewer.core.sources import Source
from segviewer.evaluation.quality import own_scores
from segviewer.evaluation.scores import score
from segviewer.methods.steps import Result, Step
from segviewer.pipeline import run
from segviewer.settings.whole import Settings


@dataclass(frozen=True)
class Assessed:
    steps: Sequence[Step] = field(repr=False)
    result: Result = field(repr=False)
    seconds: float
    scores: dict[str, float]


def assess(source: Source, settings: Settings, truths: Sequence[Array], cache: Cache) -> Assessed:
    started = time.perf_counter()
    steps = list(run(source, settings, cache))
    return assess_finished(steps, time.perf_counter() - started, truths, cache)


def assess_finished(
    steps: Sequence[Step], seconds: float, truths: Sequence[Array], cache: Cache
) -> Assessed:
    result = steps[-1].result
    assert result is not None
    against_truth = score(result, list(truths)).values() if truths else {}
    return Assessed(steps, result, seconds, against_truth | own_scores(result, cache))
