"""The brush that marks examples of a class, and its eraser."""

from functools import partial

from segviewer.views.tools import Editor, Gesture, Tool, brush_radius, image_places


def _paint(erases: bool, editor: Editor, gesture: Gesture) -> None:
    editor.paint_example(image_places(gesture), brush_radius(editor, gesture), erases)


BRUSHES = (
    Tool(
        "example",
        "Brush",
        "brush",
        "B",
        "Paint examples of the chosen class. [ and ] size the brush.",
        partial(_paint, False),
        "brush",
    ),
    Tool(
        "erase example",
        "Erase",
        "eraser",
        "E",
        "Rub out examples. [ and ] size the brush.",
        partial(_paint, True),
        "brush",
    ),
)
