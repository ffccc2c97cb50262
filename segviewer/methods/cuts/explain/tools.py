"""The cuts' tools: one that shows a token's affinities, and the brushes for strokes."""

from functools import partial
from typing import Literal

from segviewer.document.inputs import Stroke
from segviewer.views.tools import Editor, Gesture, Tool, brush_radius, image_places


def _show_affinities(editor: Editor, gesture: Gesture) -> None:
    editor.clear_selection()
    editor.set_focus(token=gesture.token)


def _paint(kind: Literal[0, 1, 2], editor: Editor, gesture: Gesture) -> None:
    stroke = Stroke(kind=kind, radius=brush_radius(editor, gesture), places=image_places(gesture))
    editor.edit_inputs(strokes=(*editor.inputs.strokes, stroke))


def _brush(kind: Literal[0, 1, 2], label: str, icon: str, hint: str) -> Tool:
    hint += " [ and ] size the brush."
    return Tool(label.lower(), label, icon, label[0], hint, partial(_paint, kind), "brush")


AFFINITIES = Tool(
    "affinity",
    "Affinities",
    "blur-radial",
    "A",
    "Click a token to see the weights of its edges.",
    _show_affinities,
    "live",
)
BRUSHES = (
    _brush(1, "Object", "brush", "Paint on the object."),
    _brush(2, "Background", "brush-outline", "Paint on the background."),
    _brush(0, "Erase", "eraser", "Rub out strokes."),
)
