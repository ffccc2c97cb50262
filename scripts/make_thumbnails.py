"""Make the gallery's thumbnails, each from a real run in the window.

Run it after adding a sample, a preset or a lesson, or changing how the views draw. Names given as
arguments, such as presets-stain, limit it to those.
"""

import sys
import tempfile
from pathlib import Path

import PIL.Image
import PIL.ImageOps

from segviewer.document.inputs import Stroke
from segviewer.gui.app import new_window
from segviewer.gui.window import Window
from segviewer.workspace.gallery import SHELVES, Exhibit, exhibits, lesson_path

SIZE = (500, 250)  # Twice a card's, for dense screens.
ORIGINAL_WIDTH = 200
AXES = (62, 12, 12, 46)  # The room that a plot's axes take: left, top, right and bottom.

# The sample that each preset is shown on, where that is not the first.
PRESET_SAMPLES = {
    "nuclei": "nuclei",
    "nuclei-stained": "tissue",
    "photo-meanshift": "cat",
    "stain": "tissue",
    "stain-area": "tissue",
    "texture": "mosaic",
}
PRESET_STROKES = {
    "cutout": (
        Stroke(kind=1, radius=4, places=((50, 290), (270, 290), (340, 240))),
        Stroke(kind=2, radius=4, places=((370, 40), (40, 90), (6, 290), (40, 520), (370, 540))),
    )
}
# The step that stands for each lesson, from 0, and which of its views.
LESSON_VIEWS = {
    "01-purpose": (0, "image"),
    "02-tokens": (3, "image"),
    "03-gestalt": (1, "image"),
    "04-kmeans": (1, "space"),
    "05-kmeans-fails": (3, "space"),
    "06-mean-shift": (5, "space"),
    "07-mean-shift-images": (1, "image"),
    "08-write-your-own": (0, "space"),
    "09-graphs": (2, "image"),
    "10-normalized-cut": (3, "image"),
    "11-texture-motion": (1, "image"),
    "12-learned": (1, "image"),
    "13-top-down": (1, "image"),
    "14-teaching": (1, "image"),
    "15-evaluation": (1, "image"),
}


def run(window: Window, exhibit: Exhibit) -> str:
    """Open what a card stands for, and return the view to picture."""
    view = "image"
    if exhibit.shelf == "lessons":
        step, view = LESSON_VIEWS.get(exhibit.name, (0, view))
        window.lessons.open_path(lesson_path(exhibit.name))
        window.wait()
        window.lessons.go_to(step)
    elif exhibit.shelf == "presets":
        window.files.open_sample(PRESET_SAMPLES.get(exhibit.name, "coffee"))
        window.wait()
        if strokes := PRESET_STROKES.get(exhibit.name):
            window.workspace.draft.edit_inputs(strokes=strokes)
        window.files.use_preset(exhibit.name)
    else:
        window.files.open_sample(exhibit.name)
    window.wait()
    if problem := window.workspace.draft.run.error:
        raise SystemExit(f"{exhibit.name}: {problem}")
    return view if window.workspace.draft.inputs.image else "space"


def picture(window: Window, view: str) -> PIL.Image.Image:
    snapshot = window.workspace.viewer.snapshot
    assert snapshot is not None
    left, top, right, bottom = AXES if view == "space" else (2, 2, 2, 2)
    width, height = SIZE
    if view == "image":
        height = round(width * snapshot.labels.shape[0] / snapshot.labels.shape[1])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "view.png")
        window.save_figure(path, view, (left + width + right, top + height + bottom))
        with PIL.Image.open(path) as figure:
            inside = figure.convert("RGB").crop((left, top, left + width, top + height))
    return PIL.ImageOps.fit(inside, SIZE)


def thumbnail(window: Window, exhibit: Exhibit) -> PIL.Image.Image:
    """A sample or a preset shows the original at the left, so that it can be recognised."""
    view = run(window, exhibit)
    made = picture(window, view)
    if view == "image" and exhibit.shelf != "lessons":
        window.workspace.viewer.set_view(image="original")
        made.paste(picture(window, view).crop((0, 0, ORIGINAL_WIDTH, SIZE[1])))
        made.paste("white", (ORIGINAL_WIDTH, 0, ORIGINAL_WIDTH + 2, SIZE[1]))
    return made


def main(names: list[str]) -> None:
    window = new_window(on_screen=False)
    window.show_unseen()
    window.appearance.set_theme("dark")
    for shelf in SHELVES:
        for exhibit in exhibits(shelf):
            if not names or exhibit.thumbnail.stem in names:
                exhibit.thumbnail.parent.mkdir(exist_ok=True)
                thumbnail(window, exhibit).save(exhibit.thumbnail, quality=80)


if __name__ == "__main__":
    main(sys.argv[1:])
