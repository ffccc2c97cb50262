"""A lesson, and the one JSON file that holds it with its images. It is data, never code."""

import base64
import hashlib
import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import Field, ValidationError, field_validator, model_validator

from segviewer.core.arrays import Bools
from segviewer.core.errors import Error
from segviewer.core.resources import resource
from segviewer.document.document import Document, with_pictures
from segviewer.document.inputs import Picture
from segviewer.document.saved import Saved, first_problem
from segviewer.io.files import FilePath, load_json, reading, write_json
from segviewer.io.workspaces import document_content, parse_document, picture_problem
from segviewer.settings.declaration import declared
from segviewer.settings.parts import PARTS
from segviewer.settings.registry import methods
from segviewer.settings.saved import versioned_content

LESSON_SUFFIX = ".seglesson"
FORMAT = "segviewer-lesson"
VERSION = 3  # 2 added "selection". 3 added Markdown, "shows" and more, and workspace version 2.
_FIRST_WITH_MARKDOWN = 3

Part: TypeAlias = Literal["image", "plot", "timeline", "equations", "status"]
# What a step can show, beside its words, its controls and its table.
SHOWN: dict[Part, str] = {
    "image": "The image",
    "plot": "The plot",
    "timeline": "The timeline",
    "equations": "The method's equations, and why",
    "status": "The status line, while presenting",
}
# The methods that a step can ask the student to write. Their templates are the program's own.
Exercise: TypeAlias = Literal["kmeans", "meanshift"]
# What a step can offer beside parameters.
OTHER_CONTROLS = {
    "method": "The choice of method",
    "image": "The choice of how the image is shown",
    "plot": "The choice of plot and axes",
    "layers": "What the method draws",
    "classes": "The classes that are taught",
    "compare": "Three methods side by side",
}
# The tables that a step can show, beside its method's own.
TABLES = {"segments": "Segments", "pair": "Two tokens", "scores": "Scores", "dots": "Dots"}
MOST_SLIDER_VALUES = 12
_LARGEST_IMAGE_BYTES = 100_000_000

# Names a token by its row and column in the image, or by its place in the list of dots.
Spot = Annotated[tuple[Annotated[int, Field(ge=0)], ...], Field(min_length=1, max_length=2)]


class SavedFocus(Saved):
    """A saved `workspace.sight.Focus`. Spots outlive a change in how tokens are numbered."""

    pair: tuple[Spot, ...] = Field(default=(), max_length=2)
    token: Spot | None = None
    place: tuple[float, ...] | None = None
    shift: int = Field(default=0, ge=0)
    threshold: float | None = None

    @model_validator(mode="before")
    @classmethod
    def _drop_what_is_not_kept(cls, saved: object) -> object:
        """The timeline says which split is in view, and a click before the last is forgotten."""
        if not isinstance(saved, dict):
            return saved
        return {name: value for name, value in saved.items() if name not in ("split", "earlier")}


class MainSlider(Saved):
    """The parameter that a step is about, with the values that a web page computes beforehand."""

    name: str
    values: tuple[int | float, ...] = Field(min_length=2, max_length=MOST_SLIDER_VALUES)

    @field_validator("name")
    @classmethod
    def _refuse_unknown_parameter(cls, name: str) -> str:
        if name not in _parameter_names():
            raise Error(f'there is no parameter "{name}"')
        return name


class Script(Saved):
    """What a step says, shows and offers.

    Its words are Markdown with $LaTeX$, unless they are `literal`. The title is always plain.
    It opens at step `timeline` of the run, or at the end if that is None, and if it `plays`, it
    plays on from there at once. Dots that the plot shows just as they lie need no "image".
    """

    title: str = ""
    text: str = ""
    task: str = ""
    question: str = ""
    answer: str = ""
    literal: bool = False
    shows: tuple[Part, ...] = ("image", "plot", "timeline", "status")
    plays: bool = False
    controls: tuple[str, ...] = ()
    slider: MainSlider | None = None
    exercise: Exercise | None = None
    tool: str = "select"
    timeline: int | None = Field(default=None, ge=0)
    probe: SavedFocus = SavedFocus()
    selection: str = Field(default="", repr=False)  # See `packed_mask`.
    table: str | None = None

    @field_validator("shows")
    @classmethod
    def _require_a_picture(cls, parts: tuple[Part, ...]) -> tuple[Part, ...]:
        if "image" not in parts and "plot" not in parts:
            raise Error("a step shows the image, the plot or both")
        return parts

    @field_validator("controls")
    @classmethod
    def _refuse_unknown_controls(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := set(names) - _parameter_names() - set(OTHER_CONTROLS):
            raise Error(f'there is no control "{min(unknown)}"')
        return names

    @field_validator("table")
    @classmethod
    def _refuse_unknown_table(cls, name: str | None) -> str | None:
        if name not in (None, *TABLES, *methods()):
            raise Error(f'there is no table "{name}"')
        return name


@dataclass(frozen=True)
class LessonStep:
    script: Script
    document: Document


@dataclass(frozen=True)
class Lesson:
    """A lesson: a title and its steps.

    `summary` is one plain line, for a list of lessons.
    """

    title: str
    steps: tuple[LessonStep, ...]
    summary: str = ""


class _Content(Saved):
    title: str
    summary: str = ""
    steps: tuple[dict[str, Any], ...] = Field(min_length=1)
    images: dict[str, str] = Field(default_factory=dict)


def _parameter_names() -> set[str]:
    return {name for models in PARTS.values() for model in models for name in declared(model)}


def packed_mask(mask: Bools) -> str:
    """One bit for each pixel or dot, in reading order, compressed with zlib, in base64."""
    return base64.b64encode(zlib.compress(np.packbits(mask).tobytes())).decode()


def unpacked_mask(text: str, shape: tuple[int, ...]) -> Bools:
    count = math.prod(shape)
    try:
        packed = zlib.decompressobj().decompress(base64.b64decode(text), count // 8 + 1)
    except (ValueError, zlib.error) as error:
        raise Error("The step's selection is damaged.") from error
    return np.unpackbits(np.frombuffer(packed, np.uint8), count=count).reshape(shape).view(np.bool_)


def built_in_lessons() -> list[Path]:
    return sorted(resource("lessons").glob(f"*{LESSON_SUFFIX}"))


def read_lesson(path: FilePath) -> Lesson:
    with reading(path) as file:
        whole = load_json(file)
        saved, where = versioned_content(whole, FORMAT, VERSION), ""
        older = {"literal": True} if whole.get("version", 1) < _FIRST_WITH_MARKDOWN else {}
        try:
            content, steps = _Content.model_validate(saved), []
            for number, step in enumerate(content.steps, start=1):
                where = f"step {number}: "
                document = parse_document(step.pop("document", {}), file.parent)
                document = _map_pictures(document, lambda one: _unpacked(one, content.images))
                steps.append(LessonStep(Script.model_validate(step | older), document))
        except ValidationError as error:
            raise Error(where + first_problem(error)) from error
        except Error as error:
            raise Error(f"{where}{error}") from error
        return Lesson(content.title, tuple(steps), content.summary)


def write_lesson(lesson: Lesson, path: FilePath) -> None:
    """Each of the author's own images is stored once, however many steps show it."""
    images: dict[str, str] = {}
    steps, originals = [], []
    for step in lesson.steps:
        packed = _map_pictures(step.document, lambda one: _packed(one, images))
        content = document_content(packed, Path(path).parent)
        steps.append({**step.script.model_dump(mode="json"), "document": content})
        originals += [one.file for one in step.document.pictures if one.origin == "file"]
    head = {"format": FORMAT, "version": VERSION, "title": lesson.title, "summary": lesson.summary}
    write_json({**head, "steps": steps, "images": images}, path, originals)


def _map_pictures(document: Document, change: Callable[[Picture], Picture]) -> Document:
    return with_pictures(document, {one: change(one) for one in set(document.pictures)})


def _bytes_field(picture: Picture) -> str:
    return "npz" if picture.origin == "array" else "png"


def _packed(picture: Picture, images: dict[str, str]) -> Picture:
    """Move a picture's bytes into `images`, and leave their key. Its folder stays private."""
    if picture.origin == "sample":
        return picture
    if picture.origin == "file":
        picture = _carried(picture)
    encoded = getattr(picture, _bytes_field(picture))
    key = hashlib.sha256(encoded.encode()).hexdigest()[:16]
    images[key] = encoded
    return picture.model_copy(update={"path": picture.file.name, _bytes_field(picture): key})


def _carried(picture: Picture) -> Picture:
    if picture_problem(picture):
        raise Error(f"Cannot save the lesson: {picture.file} has gone or changed.")
    if picture.file.stat().st_size > _LARGEST_IMAGE_BYTES:
        raise Error(
            f"Cannot save the lesson: {picture.file.name} is over "
            f"{_LARGEST_IMAGE_BYTES // 10**6} MB. Use a smaller copy."
        )
    with reading(picture.file) as file:
        encoded = base64.b64encode(file.read_bytes()).decode()
    return Picture(path=picture.path, frame=picture.frame, origin="pasted", png=encoded)


def _unpacked(picture: Picture, images: dict[str, str]) -> Picture:
    if picture.origin == "sample":
        return picture
    field = _bytes_field(picture)
    # A lesson comes from someone else, so it may not name files on this computer.
    if picture.origin == "file" or (key := getattr(picture, field)) not in images:
        raise Error(f"its image {picture.file.name} is not inside it")
    return picture.model_copy(update={field: images[key]})
