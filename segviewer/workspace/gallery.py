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
        lessons = {path.stem: read_lesson(path) for path in built_in_lessons()}
        return [Exhibit(shelf, name, one.title, one.summary) for name, one in lessons.items()]
    samples = IMAGES if shelf == "images" else POINT_SETS
    return [Exhibit(shelf, name, one.title, one.line) for name, one in samples.items()]


def lesson_path(name: str) -> Path:
    return next(path for path in built_in_lessons() if path.stem == name)
