"""Segment colours. Each segment holds a *slot* in one endless palette."""

import numpy as np

from segviewer.core.arrays import Array, Bytes, Ints, sample_indices
from segviewer.maps.color import lab_planes
from segviewer.maps.regions import touching_pairs
from segviewer.settings.levels import Levels

# Okabe and Ito's colours, then Paul Tol's: both sets stay apart under colour blindness.
_FIRST = np.frombuffer(
    bytes.fromhex(
        "e69f00 56b4e9 009e73 f0e442 0072b2 d55e00 cc79a7 "
        "332288 dddddd 882255 44bb99 999933 ffaabb 117733 99ddff aa4499"
    ),
    np.uint8,
).reshape(-1, 3)
_IRRATIONAL_STEPS = 1.22074408460576 ** -np.arange(1.0, 4)  # Fill a cube evenly (Roberts, 2018).
_BYTES = Levels(black=0, white=255)
_TOO_ALIKE = 14
_COMPARED = 12_000
_TWIN_DISTANCE, _GREY_CHROMA, _DARK = 6, 5, 25  # In Lab.
_LEAST_SHARE, _MOST_TWINNED_SHARE = 0.01, 0.35
_LEAST_CONTRAST = 110  # Between the brightness of text and of its paper, out of 255.


def slot_colors(slots: Array) -> Bytes:
    """Return (slots, 3) RGB. No colour is near black, which stands for label 0."""
    colors = (50 + 205 * (slots[:, None] * _IRRATIONAL_STEPS % 1)).astype(np.uint8)
    is_first = slots < len(_FIRST)
    colors[is_first] = _FIRST[slots[is_first]]
    return np.asarray(colors)


def label_colors(slots: Array) -> Bytes:
    """Return a table of colours for labels from 0."""
    return np.concatenate([np.zeros((1, 3), np.uint8), slot_colors(slots)])


def class_colors(count: int) -> Bytes:
    """Return the table for classes from 0. A class has its number's colour in every image."""
    return label_colors(np.arange(count))


def tell_apart(colors: Bytes, shares: Array) -> bool:
    """Return whether segments' mean colours can name them: not greys, and not mostly twins.

    Where there are more segments than the palette has clear colours, it would do no better.
    """
    if len(colors) < 2:
        return True
    lab = _lab(colors)
    if np.hypot(lab[:, 1], lab[:, 2]).max() < _GREY_CHROMA:
        return False
    if np.count_nonzero(shares >= _LEAST_SHARE / 10) > 2 * len(_FIRST):  # A mosaic of small pieces.
        return True
    lab, shares = lab[shares >= _LEAST_SHARE], shares[shares >= _LEAST_SHARE]
    # Beside brighter things, and on a projector, dark colours are harder to tell apart.
    least = _TWIN_DISTANCE * np.where(np.maximum.outer(lab[:, 0], lab[:, 0]) < _DARK, 1.8, 1)
    has_twin = (np.linalg.norm(lab[:, None] - lab, axis=2) < least).sum(axis=1) > 1
    return len(lab) > len(_FIRST) or bool(shares[has_twin].sum() <= _MOST_TWINNED_SHARE)


def brightness(colors: Array | tuple[int, ...]) -> Array:
    """Return how light each RGB or RGBA colour looks, from 0 to 255."""
    return np.asarray(np.asarray(colors)[..., :3] @ np.array([0.299, 0.587, 0.114], np.float32))


def legible(color: tuple[int, ...], paper: tuple[int, ...]) -> tuple[int, ...]:
    """Darken or lighten a colour, only as far as text in it needs to be read on `paper`."""
    own, ground = float(brightness(color)), float(brightness(paper))
    if abs(own - ground) >= _LEAST_CONTRAST:
        return color
    extreme, wanted = (
        (0, ground - _LEAST_CONTRAST) if ground > 128 else (255, ground + _LEAST_CONTRAST)
    )
    share = (wanted - own) / (extreme - own)
    return tuple(round(part + share * (extreme - part)) for part in color[:3])


def _lab(colors: Bytes) -> Array:
    """Our own conversion, as OpenCV is slow to make its tables, and the window opens on this."""
    return lab_planes(colors[None], _BYTES)[:, 0].T


def inherited_slots(labels: Ints, count: int, earlier_labels: Ints, earlier_slots: Array) -> Array:
    """Give each of `count` segments the slot of the earlier segment that it overlaps best."""
    if labels.ndim == 1:  # Dots are added at the end.
        sample = sample_indices(min(labels.size, earlier_labels.size), _COMPARED)
        new, old = labels[sample], earlier_labels[sample]
    else:  # One of the two may be a reduced preview.
        rows, columns = np.divmod(sample_indices(labels.size, _COMPARED), labels.shape[1])
        down, across = np.divide(earlier_labels.shape, labels.shape)
        new = labels[rows, columns]
        old = earlier_labels[(rows * down).astype(np.intp), (columns * across).astype(np.intp)]
    both = (new > 0) & (old > 0)
    keys, overlaps = np.unique(new[both].astype(np.int64) << 32 | old[both], return_counts=True)
    new_ids, old_ids = keys >> 32, keys & 0xFFFFFFFF
    unions = np.bincount(new)[new_ids] + np.bincount(old)[old_ids] - overlaps
    best_first = np.argsort(-overlaps / unions, kind="stable")

    slots, taken = np.full(count, -1), set()
    for new_id, old_id in np.column_stack([new_ids, old_ids])[best_first].tolist():
        if slots[new_id - 1] < 0 and old_id not in taken:
            slots[new_id - 1] = earlier_slots[old_id - 1]
            taken.add(old_id)
    free = np.flatnonzero(~np.isin(np.arange(count), slots))
    slots[slots < 0] = free[: np.count_nonzero(slots < 0)]
    return slots


def separated_slots(labels: Ints, slots: Array) -> Array:
    """Move segments to new slots until no two that touch look alike."""
    if len(slots) <= len(_FIRST) or labels.ndim != 2:
        return slots
    first, second = touching_pairs(labels - np.int32(1))
    slots = slots.copy()
    for _ in range(8):
        lab = _lab(slot_colors(slots))
        alike = np.linalg.norm(lab[first] - lab[second], axis=1) < _TOO_ALIKE
        later = np.unique(np.where(slots[first] > slots[second], first, second)[alike])
        if later.size == 0:
            break
        slots[later] = slots.max() + 1 + np.arange(later.size)
    return slots
