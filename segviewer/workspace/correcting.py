"""The tools that correct a result by hand."""

from functools import partial

import cv2
import numpy as np

from segviewer.core.corrections import LARGEST_RADIUS, Action, Correction
from segviewer.core.errors import Error
from segviewer.document.inputs import FrameCorrection
from segviewer.views.corrections import path_of
from segviewer.views.drawing import GRAB_PIXELS
from segviewer.views.tools import ALT_KEY, Editor, Gesture, Tool, image_places

_BRUSH_ACTIONS: dict[str, Action] = {"replace": "paint", "add": "add", "subtract": "erase"}


def _mark(action: Action, editor: Editor, gesture: Gesture, radius: float = 0) -> None:
    picture = editor.inputs.image
    assert picture is not None
    correction = FrameCorrection(action, image_places(gesture), radius, picture.frame)
    editor.clear_selection()  # It would fade the segments that are being corrected.
    editor.edit_inputs(corrections=(*editor.inputs.corrections, correction))


def _draw_line(action: Action, editor: Editor, gesture: Gesture) -> None:
    if gesture.phase == "click":
        raise Error(f"To {action}, hold the button down and draw a line.")
    _mark(action, editor, gesture)


def _paint(editor: Editor, gesture: Gesture) -> None:
    radius = round(editor.brush_radius * gesture.drawing.viewport.pixel[0], 1)
    _mark(_BRUSH_ACTIONS[gesture.combine], editor, gesture, min(radius, LARGEST_RADIUS))


def _take_back(editor: Editor, gesture: Gesture) -> None:
    row, column = image_places(gesture)[-1]

    def screen_pixels_to(correction: Correction) -> float:
        path = (path_of(correction) - [column, row]) / gesture.drawing.viewport.pixel
        there_and_back = np.concatenate([path, path[::-1]]).astype(np.float32)
        return abs(cv2.pointPolygonTest(there_and_back, (0, 0), measureDist=True))

    inputs = editor.inputs
    nearest = min(reversed(inputs.frame_corrections), key=screen_pixels_to, default=None)
    if nearest is not None and screen_pixels_to(nearest) <= GRAB_PIXELS:
        editor.edit_inputs(corrections=[one for one in inputs.corrections if one is not nearest])


CORRECTION_TOOLS = (
    Tool(
        "join",
        "Join",
        "link-variant",
        "J",
        "Draw a line from one segment to others, to make them one.",
        partial(_draw_line, "join"),
        "line",
    ),
    Tool(
        "split",
        "Split",
        "content-cut",
        "S",
        "Draw a line across a segment, to cut it there.",
        partial(_draw_line, "split"),
        "line",
    ),
    Tool(
        "delete",
        "Remove",
        "close",
        "W",
        "Click a segment to remove it, or draw through several.",
        partial(_mark, "remove"),
        "line",
    ),
    Tool(
        "paint",
        "Paint",
        "brush",
        "F",
        f"Paint on from a segment. Shift starts a new one, {ALT_KEY} erases.",
        _paint,
        "brush",
    ),
    Tool(
        "take back",
        "Take back",
        "backspace-outline",
        "Z",
        "Click a correction's mark to take it back.",
        _take_back,
    ),
)
