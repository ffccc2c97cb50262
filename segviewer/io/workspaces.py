"""A whole piece of work, and the JSON file that holds it."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any, Literal

from pydantic import Field, ValidationError

from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Source
from segviewer.io.files import FilePath, load_json, reading, write_json
from segviewer.io.inputs import Inputs, Picture, Saved, checksum, first_problem, load_source
from segviewer.settings import Settings
from segviewer.settings.whole import from_saved, to_saved, versioned_content

SUFFIX = ".segviewer"
FORMAT = "segviewer-workspace"
VERSION = 1

Area = tuple[float, float, float, float]  # Left, right, and the two vertical limits.


class View(Saved):
    """What the two pictures show. It never affects the labels."""

    image: str = ""  # Empty for what suits the segments.
    plot: Literal["plane", "histogram", "principal", "3d"] = "plane"
    axes: tuple[str, ...] = ()  # Empty for the features' own first axes.
    point_colors: Literal["own", "segment"] | None = None  # None for what suits the method.
    switched: tuple[str, ...] = ()  # The explainers' layers that are not as they start.
    turn: tuple[float, float] = (35, 20)
    wipe: float = Field(default=0.5, ge=0, le=1)
    image_area: Area | None = None
    plot_area: Area | None = None

    def fitted(self) -> "View":
        return self.model_copy(update={"image_area": None, "plot_area": None})


@dataclass(frozen=True)
class Document:
    """Everything that a result and its pictures are made from. Pins are documents too."""

    inputs: Inputs = field(default_factory=Inputs)
    settings: Settings = field(default_factory=Settings)
    view: View = field(default_factory=View)
    pins: tuple["Document", ...] = ()


def write_document(document: Document, path: FilePath) -> None:
    content = document_content(document, Path(path).resolve().parent)
    protected = [file for part in (document, *document.pins) for file in part.inputs.files]
    write_json({"format": FORMAT, "version": VERSION, **content}, path, protected)


def read_document(path: FilePath) -> Document:
    with reading(path) as file:
        content = versioned_content(load_json(file), FORMAT, VERSION)
        return parse_document(content, file.resolve().parent)


def read_workspace(path: FilePath) -> tuple[Source, Settings]:
    """Return a saved workspace's source, with its strokes and region, and its settings."""
    document = read_document(path)
    for picture in document.inputs.pictures.values():
        if problem := picture_problem(picture):
            raise Error(f"Cannot open {path}: {problem}")
    return load_source(document.inputs, Cache()), document.settings


def picture_problem(picture: Picture) -> str | None:
    if picture.origin != "file":
        return None
    if not picture.file.is_file():
        return f"its image {picture.file} is missing"
    if picture.checksum and checksum(picture.file) != picture.checksum:
        return f"its image {picture.file} has changed since the workspace was saved"
    return None


def with_pictures(document: Document, changes: dict[Picture, Picture]) -> Document:
    """Swap some pictures for others, in the pins too."""
    swapped = {role: changes.get(old, old) for role, old in document.inputs.pictures.items()}
    pins = tuple(with_pictures(pin, changes) for pin in document.pins)
    return replace(document, inputs=document.inputs.replace(**swapped), pins=pins)


def document_content(document: Document, folder: Path) -> dict[str, Any]:
    """Return the JSON form, with paths relative to `folder`."""
    inputs = document.inputs.model_dump(mode="json")
    for role, picture in document.inputs.pictures.items():
        if picture.origin == "file":
            file = picture.file.parent.resolve() / picture.file.name
            same_drive = file.anchor == folder.anchor
            inputs[role]["path"] = PurePath(
                os.path.relpath(file, folder) if same_drive else file
            ).as_posix()
        elif picture.origin == "array":  # It carries its own pixels, so its folder stays private.
            inputs[role]["path"] = picture.file.name
    return {
        "inputs": inputs,
        "settings": to_saved(document.settings),
        "view": document.view.model_dump(mode="json"),
        "pins": [document_content(pin, folder) for pin in document.pins],
    }


def parse_document(content: dict[str, Any], folder: Path) -> Document:
    if unknown := set(content) - {"inputs", "settings", "view", "pins"}:
        raise Error(f'a workspace has no "{min(unknown)}"')
    try:
        inputs = Inputs.model_validate(content.get("inputs", {}))
        view = View.model_validate(content.get("view", {}))
    except ValidationError as error:
        raise Error(first_problem(error)) from error
    absolute = {
        role: picture.model_copy(update={"path": os.path.normpath(folder / picture.path)})
        for role, picture in inputs.pictures.items()
        if picture.origin == "file"
    }
    pins = tuple(parse_document(pin, folder) for pin in content.get("pins", []))
    return Document(inputs.replace(**absolute), from_saved(content.get("settings", {})), view, pins)
