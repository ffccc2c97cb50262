"""A run with its time and scores, what differs between two runs, and where truth disagrees."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from segviewer.core.arrays import Array, Bytes, Ints
from segviewer.core.cache import Cache
from segviewer.core.sources import Source
from segviewer.methods.steps import Result, Step
from segviewer.pipeline import run
from segviewer.render.overlays import thickened
from segviewer.settings import Settings
from segviewer.settings.declaration import declared
from segviewer.settings.flags import PARTS, part_of
from segviewer.tuning.boundaries import match_boundaries
from segviewer.tuning.quality import own_scores
from segviewer.tuning.scores import overlaps, score

# Okabe and Ito's colours, which stay apart under colour blindness.
AGREED, EXTRA, MISSED, MISPLACED = (255, 255, 255), (230, 159, 0), (86, 180, 233), (204, 121, 167)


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
    against_truth = score(result.labels, list(truths)).values() if truths else {}
    return Assessed(last, result, seconds, against_truth | own_scores(result, cache))


def differences(each: Sequence[Settings]) -> dict[str, list[Any]]:
    """Return the values that are not the same in all, by label. ... marks one that is absent."""
    tables = [_labelled_values(settings) for settings in each]
    rows = {}
    for label in dict.fromkeys(label for table in tables for label in table):
        entries = [table.get(label, (..., False)) for table in tables]
        values = [value for value, _ in entries]
        if len(set(values)) > 1 and any(is_notable for _, is_notable in entries):
            rows[label] = values
    return rows


def _labelled_values(settings: Settings) -> dict[str, tuple[Any, bool]]:
    """Minor parameters at their defaults are not notable, or two methods would differ in dozens."""
    values: dict[str, tuple[Any, bool]] = {
        "Method": (settings.method.title, True),
        "Tokens": (settings.chosen_tokens.title, True),
    }
    for group in (part_of(settings, part) for part in PARTS):
        for name, parameter in declared(type(group)).items():
            if name not in group.unused():
                value = getattr(group, name)
                is_minor = parameter.about.advanced or value is None
                values[parameter.about.label] = value, not is_minor or value != parameter.default
    return values


def disagreement(picture: Bytes, labels: Ints, truths: Sequence[Array]) -> Bytes:
    """Show where labels and truth differ, over a grey copy of the picture.

    For an object mask: EXTRA and MISSED areas. Otherwise: AGREED, EXTRA and MISSED outlines, and
    MISPLACED pixels, which lie outside their true region's best segment.
    """
    shown = np.repeat(picture.mean(axis=2, keepdims=True, dtype=np.float32) * 0.55, 3, axis=2)
    scores = score(labels, list(truths), boundaries=False)
    if scores.object:
        found, true = labels == scores.object_label, np.mean([t != 0 for t in truths], 0) >= 0.5
        for area, color in (found & true, AGREED), (found & ~true, EXTRA), (true & ~found, MISSED):
            shown[area] += 0.45 * np.array(color) if color == AGREED else color - shown[area]
        return shown.astype(np.uint8)

    share = np.stack([_misplaced(labels, truth) for truth in truths]).mean(axis=0, dtype="f4")
    shown += np.atleast_3d(share) * (0.45 * np.array(MISPLACED, np.float32))
    matching = match_boundaries(labels, truths)
    for pixels, color in [
        (matching.true[~matching.true_matched], MISSED),
        (matching.drawn[~matching.drawn_matched], EXTRA),
        (matching.drawn[matching.drawn_matched], AGREED),
    ]:
        marked = np.zeros(labels.shape, np.bool_)
        marked.flat[pixels] = True
        shown[thickened(marked, max(labels.shape) // 900)] = color
    return shown.astype(np.uint8)


def _misplaced(labels: Ints, truth: Array) -> Array:
    table = overlaps(labels, truth)
    order = np.lexsort((table.ious, table.rows))
    last_of_row = np.flatnonzero(np.diff(table.rows[order], append=-1))
    best = table.ids[table.columns[order[last_of_row]]]
    return np.asarray(best[np.searchsorted(table.true_ids, truth)] != labels)
