"""The options that several commands share: the settings, and what belongs to one image."""

import json
from argparse import (
    SUPPRESS,
    ArgumentError,
    ArgumentParser,
    BooleanOptionalAction,
    Namespace,
    _ActionsContainer,
)
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segviewer.core.axes import AXES
from segviewer.core.errors import Error
from segviewer.settings.declaration import declared
from segviewer.settings.flags import flag, with_flags
from segviewer.settings.parts import PARTS
from segviewer.settings.presets import preset, preset_names
from segviewer.settings.registry import methods
from segviewer.settings.tokens import TOKENS
from segviewer.settings.whole import Settings

if TYPE_CHECKING:
    from segviewer.core.cache import Cache
    from segviewer.document.document import Document
    from segviewer.document.inputs import Inputs

_PREFIX = "setting "  # Keeps parameters apart from the commands' own options.


def add_settings_options(parser: ArgumentParser) -> None:
    start = parser.add_argument_group("settings to start from").add_mutually_exclusive_group()
    start.add_argument("--preset", metavar="NAME", help=", ".join(preset_names()))
    start.add_argument("--settings", metavar="FILE", help="a settings file")
    for part, models in PARTS.items():
        group = parser.add_argument_group(part)
        if kinds := {"method": list(methods()), "tokens": list(TOKENS)}.get(part):
            group.add_argument(flag(part), choices=kinds)
        for name in dict.fromkeys(name for model in models for name in declared(model)):
            _add_parameter(group, part, name)
        if part == "features":
            group.add_argument(
                "--scales", metavar="JSON", help="fixed scales, as in a settings file"
            )


def _add_parameter(group: _ActionsContainer, part: str, name: str) -> None:
    """Add --part.name, and --name too unless another option has it."""
    owners = [model for model in PARTS[part] if name in declared(model)]
    parameter = declared(owners[0])[name]
    scope = f"{', '.join(model.title for model in owners)}: " * (len(owners) < len(PARTS[part]))
    accepted = parameter.accepted.replace("None (off)", "off").replace('"', "")
    meaning = f"{scope}{parameter.about.help} ({accepted})".replace("%", "%%")
    options: dict[str, Any] = {"nargs": "?", "const": "true"} if parameter.kind is bool else {}
    options["metavar"] = {int: "N", float: "X"}.get(parameter.kind, "VALUE")
    with suppress(ArgumentError):
        group.add_argument(flag(name), dest=_PREFIX + name, help=meaning, **options)
        meaning = SUPPRESS
    group.add_argument(
        flag(f"{part}.{name}"), dest=f"{_PREFIX}{part}.{name}", help=meaning, **options
    )


def chosen_settings(arguments: Namespace, otherwise: Settings | None = None) -> Settings:
    settings = preset(arguments.preset) if arguments.preset else otherwise or Settings()
    if arguments.settings:
        from segviewer.io.settings_files import read_settings

        settings = read_settings(arguments.settings)
    if arguments.method not in (None, settings.method.name):
        settings = settings.replace(method={"name": arguments.method})
    if arguments.tokens not in (None, settings.tokens != "auto" and settings.tokens.name):
        settings = settings.replace(tokens={"name": arguments.tokens})
    if arguments.scales:
        try:
            scales = json.loads(arguments.scales)
        except json.JSONDecodeError as error:
            raise Error(f"--scales is not valid JSON: {error}") from error
        settings = settings.replace(features=settings.features.replace(scales=scales))
    texts = {
        key.removeprefix(_PREFIX): text
        for key, text in vars(arguments).items()
        if key.startswith(_PREFIX) and text is not None
    }
    return with_flags(settings, texts)


def add_input_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("what belongs to the image")
    group.add_argument(
        "--frame", type=int, default=0, metavar="N", help="of a stack or video, from 0"
    )
    group.add_argument(
        "--next-frame",
        metavar="FILE",
        help="for motion; by default the next frame of the same file",
    )
    group.add_argument("--extra-file", metavar="FILE", help="your own features, as .npy or TIFF")
    group.add_argument(
        "--pyramid-level", type=int, default=0, metavar="N", help="of a slide; 0 is the largest"
    )
    group.add_argument(
        "--axes", choices=AXES, default="auto", help="of a three-axis array that does not say"
    )
    group.add_argument(
        "--pixel-size", metavar="SIZE", help="such as 0.65um, or 0.5x2mm for a width and a height"
    )
    group.add_argument(
        "--channel-names",
        type=lambda text: text.split(","),
        metavar="A,B",
        help="one for each channel, such as DAPI,GFP",
    )


def chosen_inputs(
    arguments: Namespace, path: str, cache: "Cache", may_guess: bool = False
) -> "Inputs":
    """Open an image or a table of points as the input options say."""
    from segviewer.io.opening import open_inputs

    inputs = open_inputs(
        path,
        cache,
        arguments.frame,
        arguments.next_frame,
        arguments.extra_file,
        pyramid_level=arguments.pyramid_level,
        axes=arguments.axes,
        may_guess=may_guess,
    )
    return with_typed_calibration(arguments, inputs)


def with_typed_calibration(arguments: Namespace, inputs: "Inputs") -> "Inputs":
    from segviewer.core.calibration import parse_pixel_size

    size, names = arguments.pixel_size, arguments.channel_names
    if (size or names) and inputs.image is None:
        raise Error("--pixel-size and --channel-names are for images, not points")
    return inputs.replace(
        pixel_size=parse_pixel_size(size) if size else inputs.pixel_size,
        channel_names=names or inputs.channel_names,
    )


def workspace_document(arguments: Namespace, path: str) -> "Document":
    """Read a workspace whose images are as they were saved, with any typed calibration."""
    from segviewer.io.workspaces import read_intact_document

    given = arguments.frame, arguments.next_frame, arguments.extra_file, arguments.pyramid_level
    if any(given) or arguments.axes != "auto":
        raise Error("a workspace has its own --frame, --next-frame, --extra-file, level and axes")
    document = read_intact_document(path)
    return replace(document, inputs=with_typed_calibration(arguments, document.inputs))


def add_settings_output(parser: ArgumentParser, usual: str) -> None:
    parser.add_argument(
        "--out", default=usual, metavar="FILE", help="the settings file (%(default)s)"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace that file if it exists")


def settings_output(arguments: Namespace) -> Path:
    """Return the settings file to write, or refuse it before any work is done."""
    from segviewer.io.files import check_writable

    out = Path(arguments.out)
    if out.suffix.lower() != ".json" or not out.parent.is_dir():
        raise Error(f"Cannot write {out}: name a .json file in a folder that exists")
    if out.exists() and not arguments.overwrite:
        raise Error(f"Cannot write {out}: it exists. Choose another --out, or add --overwrite")
    check_writable(out)
    return out


def add_truth_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--truth", required=True, metavar="TRUTH", help="a file, or a folder paired by file stem"
    )
    parser.add_argument(
        "--suffix", default="", metavar="TEXT", help="what the truths' stems add, such as _mask"
    )


def add_sharing_option(group: _ActionsContainer) -> None:
    group.add_argument(
        "--shared-centers",
        action=BooleanOptionalAction,
        help="fit one set of centres to all the images; the default for k-means without merging",
    )
