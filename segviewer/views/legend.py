"""The key to a figure: each numbered segment's colour, and class and share."""

import numpy as np

from segviewer.render.drawing import Mark, Markers, Texts
from segviewer.views.explanation import Sketch
from segviewer.views.segments import numbered_labels
from segviewer.views.snapshots import Snapshot

_LETTERS_IN_AN_ENTRY = 6


def legend(snapshot: Snapshot, columns: int) -> Sketch:
    """Return rows of `columns` entries. Segments with no number are counted in the last."""
    labels = numbered_labels(snapshot)
    texts = [_share_text(share) for share in snapshot.shares[labels - 1]]
    if names := snapshot.class_names:
        texts = [f"{names[label - 1]} {text}" for label, text in zip(labels, texts, strict=True)]
        columns = max(1, columns * _LETTERS_IN_AN_ENTRY // max(map(len, texts)))
    if others := snapshot.count - len(labels):
        texts.append(f"and {others:,} more")
    rows, places = np.divmod(np.arange(len(texts)), columns)
    points = np.column_stack([places + 0.2, rows + 0.5])
    gap = np.array([0.2 * min(1, _LETTERS_IN_AN_ENTRY / max(map(len, texts), default=1)), 0])
    numbers = [str(label) for label in labels]
    marks: list[Mark] = [
        Markers("key", points[: len(labels)], snapshot.colors[labels], 19, texts=numbers),
        Texts("shares", points[: len(labels)] + gap, texts[: len(labels)], align="left"),
        Texts(
            "others", points[len(labels) :] - np.array([0.1, 0]), texts[len(labels) :], align="left"
        ),
    ]
    height = max(1, -(-len(texts) // columns))
    return Sketch(marks, (0, columns + 0.4, 0, height), 1.7 * height)


def _share_text(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0995 else f"{share:.1%}" if share >= 0.0005 else "< 0.1%"
