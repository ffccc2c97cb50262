"""The JSON file that holds a document."""

import os
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from pydantic import ValidationError

from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Source
from segviewer.document.document import Document, with_pictures
from segviewer.document.inputs import Inputs, Picture
from segviewer.document.saved import first_problem
from segviewer.document.teaching import Teaching
from segviewer.document.view import View
from segviewer.io.files import FilePath, load_json, reading, write_json
from segviewer.io.images import needs_axes
from segviewer.io.inputs import has_changed, load_source
from segviewer.settings.saved import from_saved, to_saved, versioned_content
from segviewer.settings.whole import Settings

SUFFIX = ".segviewer"
FORMAT = "segviewer-workspace"
VERSION = 2


def write_document(document: Document, path: FilePath) -> None:
    content = document_content(document, Path(path).resolve().parent)
    protected = [picture.file for picture in document.pictures if picture.origin != "pasted"]
    write_json({"format": FORMAT, "version": VERSION, **content}, path, protected)


def read_document(path: FilePath) -> Document:
    with reading(path) as file:
        content = versioned_content(load_json(file), FORMAT, VERSION)
        return parse_document(content, file.resolve().parent)


def read_workspace(path: FilePath) -> tuple[Source, Settings]:
    """Return a saved workspace's source, with all that was drawn on it, and its settings.

    Parameters
    ----------
    path : str or Path
        A `.segviewer` file. It is refused if one of its images is missing or has changed.

    Returns
    -------
    source : Image or Points
    settings : Settings

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("dots.segviewer").write_text('{"inputs": {"dots": [[1, 2], [3, 4]]}}')
    >>> source, settings = sv.read_workspace("dots.segviewer")
    >>> sv.segment(source, settings).labels.shape
    (2,)
    """
    document = read_intact_document(path)
    return load_source(document.inputs, Cache()), document.settings


def read_intact_document(path: FilePath) -> Document:
    """Read a workspace, and refuse it if one of its images is missing or has changed."""
    document = read_document(path)
    for picture in document.inputs.pictures.values():
        if problem := picture_problem(picture):
            raise Error(f"Cannot open {path}: {problem}")
    return document


def picture_problem(picture: Picture) -> str | None:
    if picture.origin != "file":
        return None
    if not picture.file.is_file():
        return f"its image {picture.file} is missing"
    if has_changed(picture):
        return f"its image {picture.file} has changed since the workspace was saved"
    return None


def document_content(document: Document, folder: Path) -> dict[str, Any]:
    """Return the JSON form, with paths relative to `folder`."""
    own = replace(document, pins=())
    own = with_pictures(own, {one: _as_saved(one, folder) for one in own.pictures})
    return {
        "inputs": own.inputs.model_dump(mode="json"),
        "settings": to_saved(own.settings),
        "view": own.view.model_dump(mode="json"),
        "pins": [document_content(pin, folder) for pin in document.pins],
        **({"teaching": own.teaching.model_dump(mode="json")} if own.teaching else {}),
    }


def _as_saved(picture: Picture, folder: Path) -> Picture:
    if picture.origin == "array":  # It carries its own pixels, so its folder stays private.
        return picture.replace(path=picture.file.name)
    if picture.origin != "file":
        return picture
    file = picture.file.parent.resolve() / picture.file.name
    path = os.path.relpath(file, folder) if file.anchor == folder.anchor else file
    return picture.replace(path=PurePath(path).as_posix())


def parse_document(content: dict[str, Any], folder: Path) -> Document:
    if unknown := set(content) - {"inputs", "settings", "view", "pins", "teaching"}:
        raise Error(f'a workspace has no "{min(unknown)}"')
    try:
        inputs = Inputs.model_validate(content.get("inputs", {}))
        view = View.model_validate(content.get("view", {}))
        teaching = Teaching.model_validate(content.get("teaching", {}))
    except ValidationError as error:
        raise Error(first_problem(error)) from error
    own = Document(inputs, teaching=teaching)
    files = [picture for picture in own.pictures if picture.origin == "file"]
    own = with_pictures(
        own, {one: one.replace(path=os.path.normpath(folder / one.path)) for one in files}
    )
    absolute = {role: one for role, one in own.inputs.pictures.items() if one.origin == "file"}
    if "image" in absolute and "axes" not in content["inputs"]["image"]:
        absolute = _with_first_axes(absolute)
    pins = tuple(parse_document(pin, folder) for pin in content.get("pins", []))
    settings = from_saved(saved := content.get("settings", {}))
    if saved.get("version") == 1:
        view = _view_from_version_1(view, settings)
    return Document(inputs.replace(**absolute), settings, view, pins, own.teaching)


def _view_from_version_1(view: View, settings: Settings) -> View:
    """Keep what was on show, where the defaults have changed since."""
    is_zoomed = view.plot_area and view.plot == "plane" and not view.axes
    if is_zoomed and list(settings.features.weights) == ["color"]:
        view = view.replace(axes=("a*", "b*"))
    # These were switched on by being listed, and are now on from the start.
    return view.replace(
        switched=[one for one in view.switched if one not in ("cells", "density", "basins")]
    )


def _with_first_axes(pictures: dict[str, Picture]) -> dict[str, Picture]:
    """Name the axes that version 1 chose by shape, where the shape no longer chooses them."""
    image, following = pictures["image"], pictures.get("next_frame")
    is_stack = image.frame or (following and following.path == image.path)
    if not ((is_stack and image.file.suffix.lower() == ".npy") or needs_axes(image.file)):
        return pictures
    axes = "frames" if is_stack else "channels-last"
    return {
        role: picture.replace(axes=axes) if picture.path == image.path else picture
        for role, picture in pictures.items()
    }
