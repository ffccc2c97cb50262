"""A picture of where a result and its ground truth differ."""

from collections.abc import Iterable, Sequence
from functools import reduce

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Bytes, Ints
from segviewer.core.overlaps import overlaps
from segviewer.core.work import map_chunks
from segviewer.evaluation.boundaries import match_boundaries
from segviewer.evaluation.conventions import as_meant
from segviewer.evaluation.scores import score
from segviewer.maps.levels import rows_per_chunk
from segviewer.render.overlays import export_line_width, painted

# Okabe and Ito's colours, which stay apart under colour blindness.
AGREED, EXTRA, MISSED, MISPLACED = (255, 255, 255), (230, 159, 0), (86, 180, 233), (204, 121, 167)
_DIMMING = 0.55


def disagreement(picture: Bytes, labels: Ints, truths: Sequence[Array]) -> Bytes:
    """Show where labels and truth differ, over a grey copy of the picture.

    For an object mask: EXTRA and MISSED areas. Otherwise: AGREED, EXTRA and MISSED outlines, and
    MISPLACED pixels, which lie outside their true region's best segment.
    """
    scores = score(labels, list(truths), boundaries=False)
    truths = [as_meant(truth).labels for truth in truths]
    grey = np.asarray(cv2.transform(picture, np.full((3, 3), _DIMMING / 3)), np.uint8)
    if scores.mask:
        found, true = (
            labels == scores.object_label,
            2 * _votes(t != 0 for t in truths) >= len(truths),
        )
        shown = _washed(grey, (found & true).view(np.uint8), 1, AGREED)
        shown[found & ~true], shown[true & ~found] = EXTRA, MISSED
        return shown

    shown = _washed(grey, _votes(_misplaced(labels, t) for t in truths), len(truths), MISPLACED)
    matching = match_boundaries(labels, truths)
    lines = np.full(labels.size, 0, np.uint8)  # Where they overlap, the higher number shows.
    lines[matching.true[~matching.true_matched]] = 1
    lines[matching.drawn] = 2 + matching.drawn_matched
    brush = np.ones((max(export_line_width(labels.shape), 1),) * 2, np.uint8)
    kinds: Array = np.asarray(cv2.dilate(lines.reshape(labels.shape), brush))
    colors = np.array([(0, 0, 0), MISSED, EXTRA, AGREED], np.uint8)
    return np.asarray(cv2.copyTo(painted(kinds, colors), kinds, shown), np.uint8)


def _votes(each: Iterable[Bools]) -> Ints:
    return reduce(np.add, (one.astype(np.int32) for one in each))


def _washed(grey: Bytes, votes: Array, voters: int, color: tuple[int, ...]) -> Bytes:
    """Add a colour to each pixel, by its share of the votes."""
    washes = np.outer(np.linspace(0, 1 - _DIMMING, voters + 1), color).astype(np.uint8)
    return np.asarray(cv2.add(grey, painted(votes, washes)), np.uint8)


def _misplaced(labels: Ints, truth: Array) -> Bools:
    table = overlaps(labels, truth)
    best = table.best_ids(table.ious)

    def among(start: int, stop: int) -> Bools:
        return np.asarray(
            best[table.true_ids.searchsorted(truth[start:stop])] != labels[start:stop]
        )

    return np.concatenate(map_chunks(among, len(labels), rows_per_chunk(labels)))
