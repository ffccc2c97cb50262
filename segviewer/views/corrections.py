"""The marks of corrections by hand."""

import numpy as np

from segviewer.core.arrays import Doubles
from segviewer.core.corrections import Correction
from segviewer.pipeline import CorrectedStep
from segviewer.render.drawing import Lines, Mark, Markers
from segviewer.render.viewport import Viewport
from segviewer.views.sight import Sight

_INK, _IDLE_INK = (255, 170, 0), (130, 135, 145)
_CROSS = 5.0 * np.array([[[-1, -1], [1, 1]], [[-1, 1], [1, -1]]])
_PLUS = 6.0 * np.array([[[-1, 0], [1, 0]], [[0, -1], [0, 1]]])
_SIGNS = {"remove": _CROSS, "paint": _PLUS, "add": _PLUS, "erase": _PLUS[:1]}


def correction_marks(sight: Sight, viewport: Viewport) -> list[Mark]:
    """Each correction's line and sign. One that changes nothing at these settings is grey."""
    step = sight.snapshot.step
    if not isinstance(step, CorrectedStep) or sight.view.image == "original":
        return []
    marks: list[Mark] = []
    for correction, had_effect in zip(step.corrections, step.edited.had_effect, strict=True):
        name, path = correction.action, path_of(correction)
        ink = _INK if had_effect else _IDLE_INK
        if len(path) > 1:
            width = 1 if name in _SIGNS else 2
            marks.append(Lines(name, path[None], ink, width, halo=True, dashed=name == "split"))
        if name in _SIGNS:
            marks.append(Lines(name, path[0] + _SIGNS[name] * viewport.pixel, ink, 2, halo=True))
        elif name == "join":
            marks.append(Markers(name, path[[0, -1]], ink, 8))
    return marks


def path_of(correction: Correction) -> Doubles:
    """Return a correction's places as (x, y)."""
    return np.array(correction.places)[:, ::-1]
