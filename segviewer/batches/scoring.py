"""Scores a file of labels against its ground truth's file."""

from segviewer.batches.folders import Pair
from segviewer.core.errors import Error
from segviewer.core.text import quantity
from segviewer.evaluation.conventions import as_meant
from segviewer.evaluation.scores import Scores, pooled, score
from segviewer.evaluation.truths import holds_people, truths_for
from segviewer.io.labels import read_labels


def score_pair(
    object_label: int | None, frame: int | None, pair: Pair
) -> tuple[Scores, list[str]] | Error:
    """Return the scores, and notes on how planes were paired. A bad file gives its error."""
    try:
        return _scored(object_label, frame, pair)
    except Error as error:
        return Error(f"{pair.image.name}: {error}")


def _scored(object_label: int | None, frame: int | None, pair: Pair) -> tuple[Scores, list[str]]:
    stack, planes = read_labels(pair.image), read_labels(pair.truth)
    has_planes = len(planes) > 1 and not holds_people(pair.truth)
    frame_count = len(planes) if has_planes and frame is not None and not stack[1:] else len(stack)
    notes = []
    if frame is not None:
        if not 0 <= frame < frame_count:
            raise Error(
                f"there is no frame {frame}: it has {quantity(frame_count, 'frame')}, from 0"
            )
    elif len(stack) > 1 and not has_planes:
        raise Error(f"it has {len(stack):,} planes and one truth; choose one with --frame")
    elif len(stack) > 1:
        notes.append(f"Its {len(stack):,} planes are scored plane against plane, and pooled.")
    elif has_planes:
        notes.append(
            f"The {len(planes):,} planes of {pair.truth.name} are taken as several people's "
            "answers. If they are a stack, choose one with --frame."
        )
    if unsure := sum(
        int(one.unsure.sum()) for one in map(as_meant, planes) if one.unsure is not None
    ):
        marked = quantity(unsure, "pixel")
        notes.append(f"{marked} that the truth marks unsure, with 255 or 128, are not scored.")
    each = [
        score(
            stack[index if stack[1:] else 0],
            truths_for(planes, pair.truth, index, frame_count),
            object_label=object_label,
        )
        for index in (range(frame_count) if frame is None else [frame])
    ]
    return pooled(each), notes
