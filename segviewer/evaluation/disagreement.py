"""A picture of where a result and its ground truth differ."""

from collections.abc import Sequence

import numpy as np

from segviewer.core.arrays import Array, Bytes, Ints
from segviewer.core.overlaps import overlaps
from segviewer.evaluation.boundaries import match_boundaries
from segviewer.evaluation.conventions import as_meant
from segviewer.evaluation.scores import score
from segviewer.render.overlays import export_line_width, thickened

# Okabe and Ito's colours, which stay apart under colour blindness.
AGREED, EXTRA, MISSED, MISPLACED = (255, 255, 255), (230, 159, 0), (86, 180, 233), (204, 121, 167)


def disagreement(picture: Bytes, labels: Ints, truths: Sequence[Array]) -> Bytes:
    """Show where labels and truth differ, over a grey copy of the picture.

    For an object mask: EXTRA and MISSED areas. Otherwise: AGREED, EXTRA and MISSED outlines, and
    MISPLACED pixels, which lie outside their true region's best segment.
    """
    shown = np.repeat(picture.mean(axis=2, keepdims=True, dtype=np.float32) * 0.55, 3, axis=2)
    scores = score(labels, list(truths), boundaries=False)
    truths = [as_meant(truth).labels for truth in truths]
    if scores.mask:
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
        shown[thickened(marked, export_line_width(labels.shape))] = color
    return shown.astype(np.uint8)


def _misplaced(labels: Ints, truth: Array) -> Array:
    table = overlaps(labels, truth)
    best = table.best_ids(table.ious)
    return np.asarray(best[np.searchsorted(table.true_ids, truth)] != labels)
