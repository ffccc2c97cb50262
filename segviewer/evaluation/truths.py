"""What a ground truth holds: a mask, objects or regions; several people's answers, or a stack."""

from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from segviewer.core.arrays import Ints
from segviewer.core.errors import Error
from segviewer.core.overlaps import overlaps
from segviewer.core.text import quantity
from segviewer.evaluation.conventions import as_meant
from segviewer.evaluation.scores import is_mask
from segviewer.maps.regions import connected_pieces

TruthKind: TypeAlias = Literal["mask", "objects", "regions"]


def truth_kind(truth: Ints) -> TruthKind:
    """Objects lie on a background of 0, the largest region, and most are in one piece.

    That tells them from classes, such as the kinds of tissue, whose ids come back in many places.
    """
    truth = as_meant(truth).labels
    table = overlaps(truth, truth)  # It counts runs of pixels, where `np.unique` sorts them all.
    ids, sizes = table.ids, table.sizes
    if is_mask(ids):
        return "mask"
    if ids[sizes.argmax()] != 0:
        return "regions"
    pieces = overlaps(connected_pieces(np.subtract(truth, ids[0], dtype=np.int32))[0], truth)
    pieces_of_each = np.bincount(pieces.rows)[pieces.true_ids != 0]
    return "objects" if np.median(pieces_of_each) < 2 else "regions"


def holds_people(file: Path) -> bool:
    """A BSDS `.mat` holds several people's answers for one image, and is never a stack."""
    return file.suffix.lower() == ".mat"


def truths_for(planes: list[Ints], file: Path, frame: int, frame_count: int) -> list[Ints]:
    """Return those of a truth file's `planes` that belong to one frame of an image.

    For a single image they are several people's answers. For a stack they go plane against
    plane. A single label image is the truth of whichever frame is used.
    """
    if frame_count == 1 or len(planes) == 1 or holds_people(file):
        return planes
    if len(planes) != frame_count:
        raise Error(
            f"{file.name} has {quantity(len(planes), 'plane')} and the stack has {frame_count:,}, "
            "so they cannot go plane against plane"
        )
    return [planes[frame]]
