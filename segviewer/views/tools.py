"""What a tool is: it turns a click or a drag in either picture into a change of the work."""

import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np

from segviewer.core.arrays import Array, Bools, Doubles
from segviewer.core.errors import Error
from segviewer.document.inputs import Inputs, Place
from segviewer.settings.whole import Settings
from segviewer.views.drawing import GRAB_PIXELS, Drawing
from segviewer.views.selection import Combine
from segviewer.views.sight import Focus
from segviewer.views.snapshots import Snapshot

Drag = Literal["pan", "live", "lasso", "rectangle", "line", "brush"]


ALT_KEY = "Option" if sys.platform == "darwin" else "Alt"


class Editor(Protocol):
    """What a tool may read and change. The window's Toolbox is one."""

    brush_radius: float

    @property
    def focus(self) -> Focus: ...

    @property
    def inputs(self) -> Inputs: ...

    @property
    def settings(self) -> Settings: ...

    def edit(self, gesture: Hashable = None, **parts: Any) -> None: ...

    def edit_inputs(self, gesture: Hashable = None, **changes: Any) -> None: ...

    def paint_example(self, places: tuple[Place, ...], radius: float, erases: bool) -> None: ...

    def set_focus(self, **changes: Any) -> None: ...

    def select(self, snapshot: Snapshot, find: Callable[[], Bools], how: Combine = ...) -> None: ...

    def clear_selection(self) -> None: ...


@dataclass(frozen=True, eq=False)
class Gesture:
    """A click or a drag. `points` is (x, y) so far, and `drawing` what was pressed on.

    One Gesture is made for each move of a drag. They share `serial` and `notes`.
    """

    drawing: Drawing
    points: Doubles
    phase: Literal["click", "drag", "release"]
    combine: Combine
    serial: int
    notes: dict[str, int]

    @property
    def token(self) -> int | None:
        return self.drawing.token_at(self.points[-1])

    @property
    def snapshot(self) -> Snapshot:
        return self.drawing.sight.snapshot

    def grabbed(self, points: Array) -> int | None:
        """Return which of some (x, y) the press began on."""
        distances = np.linalg.norm((points - self.points[0]) / self.drawing.viewport.pixel, axis=1)
        distances = np.nan_to_num(distances, nan=np.inf)
        return int(distances.argmin()) if distances.min(initial=np.inf) <= GRAB_PIXELS else None


@dataclass(frozen=True)
class Tool:
    """One meaning of a click or a drag.

    `drag` says what a drag does: pans, reaches the tool as it goes, or traces a shape first.
    """

    name: str
    label: str
    icon: str
    key: str
    hint: str
    act: Callable[[Editor, Gesture], None]
    drag: Drag = "pan"


def brush_radius(editor: Editor, gesture: Gesture) -> float:
    """Return the brush's radius in the image's own pixels, at the zoom that it was used at."""
    radius = round(editor.brush_radius * gesture.drawing.viewport.pixel[0], 1)
    return float(np.clip(radius, 0.5, 10_000))


def image_places(gesture: Gesture) -> tuple[tuple[float, float], ...]:
    if gesture.drawing.projection is not None:
        raise Error("This tool works on the image.")
    return tuple((row, column) for column, row in gesture.points.round(1).tolist())
