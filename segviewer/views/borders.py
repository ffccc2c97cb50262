"""After merging by detail, a click asks why the nearest border was kept."""

from typing import NamedTuple

import cv2
import numpy as np

from segviewer.core.arrays import Array
from segviewer.pipeline import MergeStep
from segviewer.postprocess.reasons import judge_border
from segviewer.render.drawing import HIGHLIGHT, Lines, Mark, Polygons, Texts
from segviewer.render.viewport import Viewport
from segviewer.views.explanation import Sketch, Why
from segviewer.views.sight import Sight

_GREY = (120, 128, 140)


class _Border(NamedTuple):
    own: int
    other: int


def why_kept(sight: Sight, token: int) -> Why | None:
    """Explain the border nearest to a token. None unless this step merges by detail."""
    step, border = sight.snapshot.step, _nearest_border(sight, token)
    if border is None:
        return None
    assert isinstance(step, MergeStep) and step.tree is not None
    chance, reasons = judge_border(step.tree, step.merges, border.own - 1, border.other - 1)
    merging = step.space.scene.settings.chosen_merging
    assert merging is not None and merging.detail is not None
    sentence = (
        f"Its nearest border, between segments {border.own} and {border.other}, is a true boundary "
        f"with a chance of {min(chance, 0.99):.0%}. "
    )
    if step.result is None:
        sentence += "Less likely borders go first."
    else:
        sentence += f"This detail keeps those over {1 - merging.detail / 100:.0%}."
    strongest, rise = next(iter(reasons.items()))
    if rise > 0:
        sentence += f" What most keeps it: {strongest}."
    return Why(sentence, _bars(reasons))


def kept_border_marks(sight: Sight, cells: Viewport) -> list[Mark]:
    """Trace the border that `why_kept` speaks of."""
    token = sight.focus.token
    if token is None or (border := _nearest_border(sight, token)) is None:
        return []
    labels = cells.sample(sight.snapshot.labels)
    beside = cv2.dilate((labels == border.other).view(np.uint8), np.ones((3, 3), np.uint8))
    own = (labels == border.own).view(np.uint8)
    paths = []
    for outline in cv2.findContours(own, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        columns, rows = outline[:, 0].T
        places = np.column_stack([cells.xs[columns], cells.ys[rows]])
        shared = beside[rows, columns] > 0
        paths.append(np.stack([places, np.roll(places, 1, axis=0)], 1)[shared & np.roll(shared, 1)])
    return [Lines("kept border", np.concatenate(paths), HIGHLIGHT, 4)] if paths else []


def _nearest_border(sight: Sight, token: int) -> _Border | None:
    snapshot, step = sight.snapshot, sight.snapshot.step
    if not isinstance(step, MergeStep) or step.tree is None or snapshot.reduction > 1:
        return None
    tree = step.tree

    def find() -> _Border | None:
        own = int(snapshot.token_labels[token])
        sides = tree.hierarchy.after(step.merges)[0][tree.adjacency.pairs] + 1
        touching = np.setdiff1d(sides[(sides == own).any(axis=1)], [own])
        if not touching.size:
            return None
        stride = -(-max(snapshot.labels.shape) // 400)
        labels = snapshot.labels[::stride, ::stride]
        places = np.argwhere(np.isin(labels, touching))
        if not places.size:  # Its neighbours are too small to be in the sample.
            return _Border(own, int(touching[0]))
        place = snapshot.tokens.positions(np.array([token]))[:, 0] / stride
        return _Border(
            own, int(labels[tuple(places[((places - place) ** 2).sum(axis=1).argmin()])])
        )

    return sight.remembered(("nearest border", token), find)


def _bars(reasons: dict[str, float]) -> Sketch:
    """A bar for each kind of evidence: to the right for the border, and to the left against."""
    rises, rows = np.array(list(reasons.values())), np.arange(len(reasons)) + 0.5
    low, high = min(rises.min(), 0), max(rises.max(), 0)
    zero, ends = (1 + 0.75 * (x - low) / (high - low or 1) for x in (np.zeros(len(rises)), rises))
    corners = [[zero, rows - 0.3], [ends, rows - 0.3], [ends, rows + 0.3], [zero, rows + 0.3]]
    colors: Array = np.where(rises[:, None] > 0, HIGHLIGHT, _GREY).astype(np.uint8)
    numbers = [f"{rise:+.1f}".replace("-", "−") for rise in rises.round(1) + 0]
    key = "log odds, against the last borders removed"
    marks: list[Mark] = [
        Texts("reasons", np.column_stack([0 * rows, rows]), list(reasons), align="left"),
        Polygons("rises", np.array(corners).transpose(2, 0, 1), colors),
        Texts("numbers", np.column_stack([0 * rows + 2.1, rows]), numbers, align="right"),
        Texts("key", np.array([[0, len(rows) + 0.5]]), [key], _GREY, align="left", scale=0.9),
    ]
    return Sketch(marks, (0, 2.1, 0, len(rows) + 1), 1.15 * (len(rows) + 1))
