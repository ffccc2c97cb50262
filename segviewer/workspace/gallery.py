"""What the gallery shows: samples, presets and lessons, each with a picture and a line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from segviewer.core.resources import resource
from segviewer.io.lessons import built_in_lessons, read_lesson
from segviewer.settings.presets import preset_names
from segviewer.workspace.samples import IMAGES, POINT_SETS

Shelf: TypeAlias = Literal["images", "dots", "presets", "lessons"]

# Each shelf's title, and what choosing from it does.
SHELVES: dict[Shelf, tuple[str, str]] = {
    "images": ("Images", "Each opens with settings that suit it."),
    "dots": ("Dots", "Points that you can add to, drag, and check by hand."),
    "presets": ("Presets", "Settings made for a purpose. They apply to the image that is open."),
    "lessons": ("Lessons", "A few steps each, with something to try and a question."),
}
_PRESETS = {
    "cutout": "One object, to the pixel, from a stroke on it and a stroke around it.",
    "nuclei": "Each bright nucleus in a fluorescence image, to count and measure.",
    "nuclei-stained": "Each dark nucleus in stained tissue, to count and measure.",
    "photo-learned": "Objects much as people outline them, with a network (an 88 MB download).",
    "photo-meanshift": "Whole objects in a photograph, from mean shift's segments merged.",
    "photo-ncut": "Whole objects in a photograph, from a normalized cut merged.",
    "stain": "Three stains, by k-means in the a*b* plane.",
    "stain-area": "Stains as shares of the tissue, with the bare glass left out.",
    "texture": "Regions that differ in texture rather than colour.",
}
_LESSONS = {
    "01-tokens": "How a pixel becomes a point, and likeness becomes distance.",
    "02-gestalt": "The cues by which people group things, tried as features.",
    "03-kmeans": "Assign, move, repeat: on dots, grey, colour and tissue.",
    "04-kmeans-fails": "A wrong K, a bad start, outliers and rings.",
    "05-mean-shift": "A density, its gradient, and the climb to a mode.",
    "06-mean-shift-images": "Two bandwidths, one for colour and one for position.",
    "07-graphs": "Tokens as nodes, and why the lightest cut disappoints.",
    "08-normalized-cut": "A fairer cost, and the eigenvector that nearly minimises it.",
    "09-texture-motion": "Features that find what colour cannot.",
    "10-top-down": "When no feature finds the object, strokes can.",
    "11-evaluation": "Scores against the truth, and why one is not enough.",
}


@dataclass(frozen=True)
class Exhibit:
    """One card of the gallery. `name` is a sample's, a preset's, or a lesson file's stem."""

    shelf: Shelf
    name: str
    title: str
    line: str

    @property
    def thumbnail(self) -> Path:
        """A picture of a real run, which `scripts/make_thumbnails.py` makes."""
        return resource("thumbnails", f"{self.shelf}-{self.name}.jpg")


def exhibits(shelf: Shelf) -> list[Exhibit]:
    if shelf == "presets":
        return [Exhibit(shelf, name, name, _PRESETS.get(name, "")) for name in preset_names()]
    if shelf == "lessons":
        return [
            Exhibit(shelf, path.stem, read_lesson(path).title, _LESSONS.get(path.stem, ""))
            for path in built_in_lessons()
        ]
    samples = IMAGES if shelf == "images" else POINT_SETS
    return [Exhibit(shelf, name, one.title, one.line) for name, one in samples.items()]


def lesson_path(name: str) -> Path:
    return next(path for path in built_in_lessons() if path.stem == name)
