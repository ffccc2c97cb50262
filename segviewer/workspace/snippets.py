"""Python and shell text that gives the same labels as the window."""

import os
import shlex
from pathlib import Path

import segviewer
from segviewer.document.document import Document
from segviewer.document.inputs import Picture
from segviewer.settings.declaration import Parameters
from segviewer.settings.flags import as_flags, flag


def needs_workspace(document: Document, language: str) -> bool:
    """Whether the text must name a saved workspace, as no other file or flag holds all of it."""
    inputs = document.inputs
    if language == "shell" and document.settings.classes:
        return True
    if inputs.image is None:
        return language == "shell"
    pasted = any(picture.origin in ("pasted", "array") for picture in inputs.pictures.values())
    stack = (
        inputs.next_frame
        and inputs.next_frame.frame
        and inputs.next_frame != inputs.image.at_frame(inputs.image.frame + 1)
    )
    return bool(inputs.strokes or inputs.region or inputs.frame_corrections or pasted or stack)


def as_python(document: Document, saved_at: Path | None) -> str:
    document.settings.method.refuse_unless_portable("Copied code")
    inputs = document.inputs
    if needs_workspace(document, "python"):
        source = f"sv.read_workspace({str(saved_at)!r})[0]"
    elif inputs.image is None:
        rows = "".join(f"    {list(dot)},\n".replace("None", 'float("nan")') for dot in inputs.dots)
        names = f", names={list(given)!r}" if (given := inputs.dots.given_names) else ""
        source = f"sv.Points([\n{rows}]{names})"
    else:
        source = _read_call(inputs.image)
        if inputs.next_frame and document.settings.features.motion:
            source += f".replace(next_frame={_read_call(inputs.next_frame)})"
        if inputs.pixel_size:
            source += f".replace(pixel_size={str(inputs.pixel_size)!r})"
        if inputs.channel_names:
            source += f".replace(channel_names={list(inputs.channel_names)!r})"
        if inputs.extra:
            source += f".replace(extra={_read_call(inputs.extra)}.pixels)"
    settings = _constructor(document.settings)
    lines = f"source = {source}", f"settings = {settings}", "result = sv.segment(source, settings)"
    return "\n".join(["import segviewer as sv", "", *lines, ""])


def as_command(document: Document, saved_at: Path | None) -> str:
    document.settings.method.refuse_unless_portable("Copied code")
    inputs = document.inputs
    if inputs.image is None or needs_workspace(document, "shell"):
        assert saved_at is not None
        source, words = saved_at, []
    else:
        source, words = inputs.image.file, as_flags(document.settings)
        names = ",".join(name.replace(",", " ") for name in inputs.channel_names or ())
        typed = {"pixel_size": inputs.pixel_size, "channel_names": names}
        options = _read_options(inputs.image) | typed
        words += [f"{flag(name)}={value}" for name, value in options.items() if value]
        if inputs.next_frame and inputs.next_frame.path != inputs.image.path:
            words += ["--next-frame", str(inputs.next_frame.file)]
        if inputs.extra:
            words += ["--extra-file", str(inputs.extra.file)]
    out = f"./{source.stem}-labels{'.tif' if inputs.image else '.csv'}"
    words = ["segviewer", "segment", str(source), *words, "--out", out]
    return " ".join(map(_powershell_word, words)) if os.name == "nt" else shlex.join(words)


def _powershell_word(word: str) -> str:
    if word.replace("-", "").isalnum():
        return word
    # PowerShell takes curly quotes for straight ones. Doubling any of them makes it text.
    return "'" + "".join(2 * letter if letter in "'‘’‚‛" else letter for letter in word) + "'"


def _read_call(picture: Picture) -> str:
    options = "".join(f", {name}={value!r}" for name, value in _read_options(picture).items())
    return f"sv.read_image({str(picture.file)!r}{options})"


def _read_options(picture: Picture) -> dict[str, object]:
    return picture.model_dump(include={"frame", "pyramid_level", "axes"}, exclude_defaults=True)


def _constructor(value: object) -> str:
    """A class that is not public, such as a plug-in's, is written as a dict."""
    if isinstance(value, tuple) and value and isinstance(value[0], Parameters):
        return f"[{', '.join(map(_constructor, value))}]"
    if not isinstance(value, Parameters):
        return repr(value)
    model = type(value)
    changed = {name: part for name, part in value if part != model.model_fields[name].default}
    if not (model.__name__ in dir(segviewer) and model.__module__.startswith("segviewer.")):
        return repr(value.model_dump(include={"name", *changed}))
    arguments = ", ".join(f"{name}={_constructor(part)}" for name, part in changed.items())
    return f"sv.{model.__name__}({arguments})"
