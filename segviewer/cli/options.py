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
from typing import Any

from segviewer.core.errors import Error
from segviewer.settings.declaration import declared
from segviewer.settings.flags import flag, with_flags
from segviewer.settings.parts import PARTS
from segviewer.settings.presets import preset, preset_names
from segviewer.settings.registry import methods
from segviewer.settings.tokens import TOKENS
from segviewer.settings.whole import Settings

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
