"""The tools that every method has."""

import numpy as np

from segviewer.core.arrays import Bools, Doubles
from segviewer.core.errors import Error
from segviewer.io.inputs import polygon_mask
from segviewer.settings.registry import methods
from segviewer.views.drawing import GRAB_PIXELS
from segviewer.views.tools import ALT_KEY, Editor, Gesture, Tool, image_places
from segviewer.workspace.correcting import CORRECTION_TOOLS

_SPRAY_PIXELS, _SPRAYED_DOTS = 14, 3
_random = np.random.default_rng()


def _select_segment(editor: Editor, gesture: Gesture) -> None:
    snapshot, token = gesture.snapshot, gesture.token
    if token is not None:
        editor.set_focus(token=token, earlier=editor.focus.token, place=None, shift=0)
        editor.select(
            snapshot, lambda: snapshot.token_labels == snapshot.token_labels[token], gesture.combine
        )
    elif gesture.combine == "replace":
        editor.clear_selection()


def _select_within(editor: Editor, gesture: Gesture) -> None:
    snapshot, token, projection = gesture.snapshot, gesture.token, gesture.drawing.projection

    def find() -> Bools:
        if gesture.phase == "click":
            return np.asarray(np.arange(snapshot.tokens.count) == token)
        if projection is not None:
            return projection.within(gesture.points)
        return snapshot.tokens.covered_by(
            polygon_mask(gesture.points[:, ::-1], snapshot.tokens.shape)
        )

    editor.select(snapshot, find, gesture.combine)


def _pick_pair(editor: Editor, gesture: Gesture) -> None:
    pair = editor.focus.pair
    if (token := gesture.token) is not None:
        editor.set_focus(pair=(*pair, token) if len(pair) == 1 else (token,))


def _set_region(editor: Editor, gesture: Gesture) -> None:
    outline = () if gesture.phase == "click" else image_places(gesture)
    editor.edit_inputs(region=outline if len(outline) > 2 else ())


def _dots_and_place(editor: Editor, gesture: Gesture) -> tuple[Doubles, Doubles]:
    """Return the dots, and where the gesture puts one, to the digits that a pixel can tell."""
    projection, points = gesture.drawing.projection, editor.inputs.dots.points
    dots = points.coordinates.copy()
    if projection is None or projection.names != points.names or dots.shape[1] > 2:
        raise Error("Dots are edited on their own axes, in order, and have one or two coordinates.")
    digits = int(np.ceil(-np.log10(gesture.drawing.viewport.pixel[: dots.shape[1]].min())))
    return dots, gesture.points[-1, : dots.shape[1]].round(digits)


def _on_canvas(dots: Doubles) -> Doubles:
    return np.pad(dots, ((0, 0), (0, 2 - dots.shape[1])))


def _add_dots(editor: Editor, gesture: Gesture) -> None:
    dots, place = _dots_and_place(editor, gesture)
    added = place[None]
    if gesture.phase != "click":
        radius = _SPRAY_PIXELS * gesture.drawing.viewport.pixel[: place.size]
        scattered = _random.normal(place, radius, (_SPRAYED_DOTS, place.size))
        added = scattered.round(int(np.ceil(-np.log10(radius.min()))) + 2)
    editor.edit_inputs(gesture.serial, dots=editor.inputs.dots.edited(np.vstack([dots, added])))


def _move_dot(editor: Editor, gesture: Gesture) -> None:
    dots, place = _dots_and_place(editor, gesture)
    if "dot" not in gesture.notes:
        held = gesture.grabbed(_on_canvas(dots))
        gesture.notes["dot"] = -1 if held is None else held
    if gesture.notes["dot"] >= 0 and gesture.phase != "click":
        dots[gesture.notes["dot"]] = place
        editor.edit_inputs(gesture.serial, dots=editor.inputs.dots.edited(dots))


def _remove_dots(editor: Editor, gesture: Gesture) -> None:
    dots, _ = _dots_and_place(editor, gesture)
    away = np.linalg.norm(
        (_on_canvas(dots) - gesture.points[-1]) / gesture.drawing.viewport.pixel, axis=1
    )
    editor.edit_inputs(gesture.serial, dots=editor.inputs.dots.edited(dots[~(away <= GRAB_PIXELS)]))


_MODIFIERS = f"Shift adds, {ALT_KEY} subtracts."
SELECTION_TOOLS = (
    Tool(
        "select",
        "Select",
        "cursor-default-outline",
        "V",
        f"Click to see why, and to light a segment. {_MODIFIERS}",
        _select_segment,
    ),
    Tool(
        "lasso",
        "Lasso",
        "lasso",
        "L",
        f"Draw around tokens. {_MODIFIERS} Edit › Make a class names them.",
        _select_within,
        "lasso",
    ),
    Tool(
        "rectangle",
        "Rectangle",
        "select-drag",
        "R",
        f"Drag a box. {_MODIFIERS}",
        _select_within,
        "rectangle",
    ),
    Tool(
        "pair",
        "Two tokens",
        "ruler",
        "T",
        "Click two tokens to compare them.",
        _pick_pair,
    ),
)
IMAGE_TOOLS = (
    Tool(
        "region",
        "Region",
        "crop-free",
        "I",
        "Draw around the part to segment; click to clear.",
        _set_region,
        "lasso",
    ),
)
DOT_TOOLS = (
    Tool("add", "Add", "spray", "D", "Click to add a dot; drag to spray.", _add_dots, "live"),
    Tool("move", "Move", "cursor-move", "M", "Drag a dot.", _move_dot, "live"),
    Tool(
        "remove",
        "Remove",
        "eraser",
        "X",
        "Click or drag over dots to remove them.",
        _remove_dots,
        "live",
    ),
)


def every_tool() -> list[Tool]:
    """Imports every method's explainer, which takes a while the first time."""
    explainers = (model().explainer() for model in methods().values())
    own = [tool for one in explainers for tool in one.image_tools + one.tools]
    return list(
        dict.fromkeys([*SELECTION_TOOLS, *IMAGE_TOOLS, *CORRECTION_TOOLS, *DOT_TOOLS, *own])
    )
