"""What a click or a drag in either picture means."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from segviewer.core.arrays import Array, Bools, Doubles
from segviewer.core.errors import Error
from segviewer.io.inputs import dots_of, polygon_mask
from segviewer.workspace.frames import Frame
from segviewer.workspace.selection import Combine
from segviewer.workspace.workspace import Workspace

if TYPE_CHECKING:
    from segviewer.workspace.views.drawing import Drawing

Drag = Literal["pan", "live", "lasso", "rectangle", "brush"]

GRAB_PIXELS = 12
_SPRAY_PIXELS, _SPRAYED_DOTS = 14, 3
_random = np.random.default_rng()


@dataclass(frozen=True, eq=False)
class Gesture:
    """A click or a drag. `points` is (x, y) so far, and `drawing` what was pressed on.

    One Gesture is made for each move of a drag. They share `serial` and `notes`.
    """

    drawing: "Drawing"
    points: Doubles
    phase: Literal["click", "drag", "release"]
    combine: Combine
    serial: int
    notes: dict[str, int]

    @property
    def token(self) -> int | None:
        return self.drawing.token_at(self.points[-1])

    @property
    def frame(self) -> Frame:
        return self.drawing.sight.frame

    def grabbed(self, points: Array) -> int | None:
        """Return which of some (x, y) the press began on."""
        distances = np.linalg.norm((points - self.points[0]) / self.drawing.viewport.pixel, axis=1)
        distances = np.nan_to_num(distances, nan=np.inf)
        return int(distances.argmin()) if distances.min(initial=np.inf) <= GRAB_PIXELS else None


@dataclass(frozen=True)
class Tool:
    """`drag` says what a drag does: pans, reaches the tool as it goes, or traces a shape first."""

    name: str
    label: str
    icon: str
    key: str
    hint: str
    act: Callable[[Workspace, Gesture], None]
    drag: Drag = "pan"


def _select_segment(workspace: Workspace, gesture: Gesture) -> None:
    frame, token = gesture.frame, gesture.token
    if token is not None:
        workspace.select(
            frame, lambda: frame.token_labels == frame.token_labels[token], gesture.combine
        )
    elif gesture.combine == "replace":
        workspace.clear_selection()


def _select_within(workspace: Workspace, gesture: Gesture) -> None:
    frame, token, projection = gesture.frame, gesture.token, gesture.drawing.projection

    def find() -> Bools:
        if gesture.phase == "click":
            return np.asarray(np.arange(frame.tokens.count) == token)
        if projection is not None:
            return projection.within(gesture.points)
        return frame.tokens.covered_by(polygon_mask(gesture.points[:, ::-1], frame.tokens.shape))

    workspace.select(frame, find, gesture.combine)


def _pick_pair(workspace: Workspace, gesture: Gesture) -> None:
    pair = workspace.focus.pair
    if (token := gesture.token) is not None:
        workspace.set_focus(pair=(*pair, token) if len(pair) == 1 else (token,))


def _set_region(workspace: Workspace, gesture: Gesture) -> None:
    outline = () if gesture.phase == "click" else image_places(gesture)
    workspace.edit_inputs(region=outline if len(outline) > 2 else ())


def image_places(gesture: Gesture) -> tuple[tuple[float, float], ...]:
    if gesture.drawing.projection is not None:
        raise Error("This tool works on the image.")
    return tuple((row, column) for column, row in gesture.points.round(1).tolist())


def _dots_and_place(workspace: Workspace, gesture: Gesture) -> tuple[Doubles, Doubles]:
    """Return the dots, and where the gesture puts one, to the digits that a pixel can tell."""
    projection, dots = gesture.drawing.projection, np.array(workspace.inputs.dots, float)
    dots = dots if dots.size else np.empty((0, 2))
    if projection is None or projection.names != tuple("xy"[: dots.shape[1]]) or dots.shape[1] > 2:
        raise Error("Dots are edited on the axes x and y, and have one or two coordinates.")
    digits = int(np.ceil(-np.log10(gesture.drawing.viewport.pixel[: dots.shape[1]].min())))
    return dots, gesture.points[-1, : dots.shape[1]].round(digits)


def _on_canvas(dots: Doubles) -> Doubles:
    return np.pad(dots, ((0, 0), (0, 2 - dots.shape[1])))


def _add_dots(workspace: Workspace, gesture: Gesture) -> None:
    _, place = _dots_and_place(workspace, gesture)
    added = place[None]
    if gesture.phase != "click":
        radius = _SPRAY_PIXELS * gesture.drawing.viewport.pixel[: place.size]
        scattered = _random.normal(place, radius, (_SPRAYED_DOTS, place.size))
        added = scattered.round(int(np.ceil(-np.log10(radius.min()))) + 2)
    workspace.edit_inputs(gesture.serial, dots=workspace.inputs.dots + dots_of(added))


def _move_dot(workspace: Workspace, gesture: Gesture) -> None:
    dots, place = _dots_and_place(workspace, gesture)
    if "dot" not in gesture.notes:
        held = gesture.grabbed(_on_canvas(dots))
        gesture.notes["dot"] = -1 if held is None else held
    if gesture.notes["dot"] >= 0 and gesture.phase != "click":
        dots[gesture.notes["dot"]] = place
        workspace.edit_inputs(gesture.serial, dots=dots_of(dots))


def _remove_dots(workspace: Workspace, gesture: Gesture) -> None:
    dots, _ = _dots_and_place(workspace, gesture)
    away = np.linalg.norm(
        (_on_canvas(dots) - gesture.points[-1]) / gesture.drawing.viewport.pixel, axis=1
    )
    workspace.edit_inputs(gesture.serial, dots=dots_of(dots[~(away <= GRAB_PIXELS)]))


ALT_KEY = "Option" if sys.platform == "darwin" else "Alt"
_MODIFIERS = f"Shift adds, {ALT_KEY} subtracts."
SELECTION_TOOLS = (
    Tool(
        "select",
        "Select",
        "cursor-default-outline",
        "V",
        f"Click a segment. {_MODIFIERS}",
        _select_segment,
    ),
    Tool(
        "lasso",
        "Lasso",
        "lasso",
        "L",
        f"Draw around tokens. {_MODIFIERS}",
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
