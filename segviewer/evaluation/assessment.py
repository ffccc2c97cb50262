"""A run, with its time and its scores."""

import time
from collections import deque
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
    last_step: Step = field(repr=False)
    result: Result = field(repr=False)
    seconds: float
    scores: dict[str, float]


def assess(source: Source, settings: Settings, truths: Sequence[Array], cache: Cache) -> Assessed:
    started = time.perf_counter()
    (last,) = deque(run(source, settings, cache), maxlen=1)
    seconds, result = time.perf_counter() - started, last.result
    assert result is not None
    against_truth = score(result, list(truths)).values() if truths else {}
    return Assessed(last, result, seconds, against_truth | own_scores(result, cache))
