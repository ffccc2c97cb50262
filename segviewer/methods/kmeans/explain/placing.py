"""The tool that places k-means' starting centres by hand."""

import numpy as np

from segviewer.core.arrays import Doubles
from segviewer.core.errors import Error
from segviewer.methods.kmeans.run import KMeansStep
from segviewer.render.drawing import Markers
from segviewer.views.explainer import OFFER_AXES
from segviewer.views.tools import ALT_KEY, Editor, Gesture, Tool


def _place_centre(editor: Editor, gesture: Gesture) -> None:
    step = gesture.snapshot.uncorrected.method_step
    if not isinstance(step, KMeansStep):
        return
    given = editor.settings.method.places
    starts = list(np.array(given, float) if given else step.space.unweighted(step.trail[0]))
    if "centre" not in gesture.notes:
        handles = [
            mark
            for name in ("starts", "centres")
            if isinstance(mark := gesture.drawing.mark(name), Markers)
            and len(mark.points) == len(starts)
        ]
        held = [index for mark in handles if (index := gesture.grabbed(mark.points)) is not None]
        gesture.notes["centre"] = held[0] if held else -1
    held_centre = gesture.notes["centre"]

    if gesture.phase == "click" and gesture.combine == "subtract":
        starts = [start for index, start in enumerate(starts) if index != held_centre]
    elif (place := _place_meant(gesture, starts[held_centre], held_centre >= 0)) is None:
        return
    elif gesture.phase == "click":
        starts = [*starts, place] if given else [place]
    elif held_centre >= 0:
        starts[held_centre] = place
    else:
        return
    method = editor.settings.method.replace(centers=np.array(starts) if starts else None)
    editor.edit(gesture.serial, settings=editor.settings.replace(method=method))


def _place_meant(gesture: Gesture, near: Doubles, is_held: bool) -> Doubles | None:
    """Return values in the features' own units. Beside a dot, they are exactly the dot's."""
    space, drawing, token = gesture.snapshot.space, gesture.drawing, gesture.token
    projection = drawing.projection
    snaps = token is not None and drawing.mark("tokens") is not None
    on_plot = projection is not None and projection.linear is not None
    if projection is not None and on_plot and (projection.is_whole or is_held) and not snaps:
        values = space.unweighted(projection.place_at(gesture.points[-1], space.weighted(near)))
        return values.round(int(np.ceil(-np.log10(drawing.viewport.pixel.min()))) + 1)
    if token is not None:
        # The space is in single precision, whose last digits are not the dot's own.
        digits = 6 - int(np.ceil(np.log10(space.spread / space.factors.max() or 1)))
        return space.unweighted(space.planes[:, token].astype(float)).round(digits - 1)
    if projection is not None and gesture.phase == "click":
        raise Error(f"A centre in an empty place {OFFER_AXES}")
    return None


PLACE_CENTRES = Tool(
    "centres",
    "Centres",
    "target",
    "C",
    f"Click or drag a start. {ALT_KEY}-click removes it.",
    _place_centre,
    "live",
)
