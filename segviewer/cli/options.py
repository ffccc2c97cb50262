"""The options that several commands share: the settings, and what belongs to one image."""

import json
from argparse import ArgumentParser, BooleanOptionalAction, Namespace, _ActionsContainer

from segviewer.core.errors import Error
from segviewer.settings.declaration import Parameter, declared
from segviewer.settings.flags import flag, parse_value
from segviewer.settings.parts import PARTS, with_values
from segviewer.settings.presets import preset, preset_names
from segviewer.settings.registry import methods
from segviewer.settings.tokens import TOKENS
from segviewer.settings.whole import Settings


def _parameters(part: str) -> dict[str, Parameter]:
    return {name: one for model in PARTS[part] for name, one in declared(model).items()}


def add_settings_options(parser: ArgumentParser) -> None:
    start = parser.add_argument_group("settings to start from").add_mutually_exclusive_group()
    start.add_argument("--preset", metavar="NAME", help=", ".join(preset_names()))
    start.add_argument("--settings", metavar="FILE", help="a settings file")
    for part, models in PARTS.items():
        group = parser.add_argument_group(part)
        if kinds := {"method": list(methods()), "tokens": list(TOKENS)}.get(part):
            group.add_argument(flag(part), choices=kinds)
        for name, parameter in _parameters(part).items():
            owners = [model.title for model in models if name in declared(model)]
            scope = f"{', '.join(owners)}: " if len(owners) < len(models) else ""
            accepted = parameter.accepted.replace("None (off)", "off").replace('"', "")
            group.add_argument(
                flag(name),
                metavar={int: "N", float: "X"}.get(parameter.kind, "VALUE"),
                help=f"{scope}{parameter.about.help} ({accepted})".replace("%", "%%"),
                **({"nargs": "?", "const": "true"} if parameter.kind is bool else {}),  # type: ignore[arg-type]
            )
        if part == "features":
            group.add_argument(
                "--scales", metavar="JSON", help="fixed scales, as in a settings file"
            )


def chosen_settings(arguments: Namespace, otherwise: Settings | None = None) -> Settings:
    settings = preset(arguments.preset) if arguments.preset else otherwise or Settings()
    if arguments.settings:
        from segviewer.io.settings_files import read_settings

        settings = read_settings(arguments.settings)
    if arguments.method not in (None, settings.method.name):
        settings = settings.replace(method={"name": arguments.method})
    if arguments.tokens not in (None, getattr(settings.tokens, "name", None)):
        settings = settings.replace(tokens={"name": arguments.tokens})
    if arguments.scales:
        try:
            scales = json.loads(arguments.scales)
        except json.JSONDecodeError as error:
            raise Error(f"--scales is not valid JSON: {error}") from error
        settings = settings.replace(features=settings.features.replace(scales=scales))
    values = {
        name: parse_value(parameter, text)
        for part in PARTS
        for name, parameter in _parameters(part).items()
        if (text := getattr(arguments, name)) is not None
    }
    return with_values(settings, values)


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
