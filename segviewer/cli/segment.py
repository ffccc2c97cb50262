"""`segviewer segment`: segment a file, and write the results."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segviewer.cli import folder
from segviewer.cli.options import (
    add_input_options,
    add_settings_options,
    chosen_inputs,
    chosen_settings,
    workspace_document,
)
from segviewer.core.errors import Error
from segviewer.core.text import quantity
from segviewer.settings.flags import flag

if TYPE_CHECKING:
    from segviewer.core.sources import Source
    from segviewer.settings.whole import Settings

SUMMARY = "Segment an image, a folder, a table of points or a workspace, without the window."

_OUTPUTS = {
    "labels": ("--out", "the labels: .png, .tif or .npy; for points, .csv or .npy; or a folder"),
    "overlay": ("--overlay", "the image with outlines"),
    "mean": ("--mean", "each segment in its mean colour"),
    "filtered": ("--filtered", "each pixel in its mode's colour"),
    "mask": ("--mask", "one segment in white on black"),
    "cutout": ("--cutout", "one segment on a transparent background"),
    "table": ("--table", "each segment's size, centre, shape and stored values, as .csv"),
    "objects": ("--each-object", "the same for each blob, with its kind; or their label image"),
    "outlines": ("--outlines", "each object's outline, as .geojson; for a folder, with no FILE"),
}
_FILE_ONLY = ("segment", "save_settings", "next_frame", "extra_file", "strokes", "region")


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s SOURCE [--out FILE] [options]"
    parser.add_argument("source", metavar="SOURCE")
    outputs = parser.add_argument_group("outputs")
    for kind, (option, meaning) in _OUTPUTS.items():
        bare: dict[str, Any] = {"nargs": "?", "const": ""} if kind == "outlines" else {}
        outputs.add_argument(option, dest=f"{kind}_file", metavar="FILE", help=meaning, **bare)
    outputs.add_argument(
        "--segment",
        type=lambda text: int(text) if text.isdecimal() else text,
        metavar="N",
        help="the label, or the name of the class, for --mask and --cutout",
    )
    outputs.add_argument("--save-settings", metavar="FILE", help="the settings used, as JSON")
    add_input_options(parser)
    parser.add_argument("--strokes", metavar="FILE", help="labels: 1 for object, 2 for background")
    parser.add_argument("--region", metavar="FILE", help="a mask: segment only where it is not 0")
    folder.add_arguments(parser)
    add_settings_options(parser)


def run(arguments: Namespace) -> int:
    if not Path(arguments.source).is_dir():
        folder.refuse_options(arguments)
        return _run_file(arguments)
    file_only = {f"{kind}_file": one[0] for kind, one in _OUTPUTS.items() if kind != "labels"}
    for name, option in (file_only | {name: flag(name) for name in _FILE_ONLY}).items():
        if getattr(arguments, name) not in (None, ""):
            raise Error(f"{option} is for a single file, not a folder")
    return folder.run(arguments)


def _run_file(arguments: Namespace) -> int:
    from segviewer.api import segment
    from segviewer.batches.classes import check_classes
    from segviewer.core.sources import Image
    from segviewer.io.exports import check_export, export
    from segviewer.io.files import check_writable, write_json
    from segviewer.io.workspaces import SUFFIX
    from segviewer.maps.learned.download import asking_first
    from segviewer.settings.saved import to_saved

    outputs: dict[Any, str] = {
        kind: path for kind in _OUTPUTS if (path := getattr(arguments, f"{kind}_file"))
    }
    if arguments.outlines_file == "":
        raise Error("--outlines needs a FILE, except for a folder")
    source, settings, inputs = _load(arguments)
    targets = [*outputs.values(), *filter(None, [arguments.save_settings])]
    for index, path in enumerate(targets):
        check_writable(path, inputs)
        if any(Path(path).resolve() == Path(other).resolve() for other in targets[:index]):
            raise Error(f"Cannot write {path}: it is named for two outputs")
    for kind, path in outputs.items():
        check_export(kind, path, isinstance(source, Image))
    if arguments.segment is not None and not outputs.keys() & {"mask", "cutout"}:
        raise Error("--segment is for --mask and --cutout")
    settings = settings.replace(classes=folder.saved_classes(arguments, settings))
    if outputs.keys() & {"table", "objects"}:
        check_classes(settings)

    is_workspace = Path(arguments.source).suffix.lower() == SUFFIX
    with asking_first() if is_workspace else nullcontext():
        result = segment(source, settings)
    # A label that is not there is refused before any file is replaced.
    for kind, path in sorted(outputs.items(), key=lambda one: one[0] not in ("mask", "cutout")):
        export(result, path, kind, segment=arguments.segment)
    if arguments.save_settings:
        write_json(to_saved(result.settings), arguments.save_settings)
    for note in result.notes:
        print(f"note: {note}", file=sys.stderr)
    written = f"wrote {', '.join(targets)}" if targets else "add --out FILE to save the labels"
    classes = f" ({', '.join(result.class_names)})" * bool(result.class_names)
    print(f"{quantity(len(result.centers), 'segment')}{classes}; {written}")
    return 0


def _load(arguments: Namespace) -> tuple["Source", "Settings", list[Path]]:
    """Return the source, the settings, and every file that was read for the source."""
    from segviewer.core.cache import Cache
    from segviewer.core.sources import Image
    from segviewer.io.inputs import load_source
    from segviewer.io.labels import read_labels
    from segviewer.io.workspaces import SUFFIX

    path, cache = Path(arguments.source), Cache()
    if path.suffix.lower() == SUFFIX:
        document = workspace_document(arguments, arguments.source)
        settings, inputs = chosen_settings(arguments, document.settings), document.inputs
    else:
        settings = chosen_settings(arguments)
        inputs = chosen_inputs(arguments, arguments.source, cache)
    source = load_source(inputs, cache)
    drawn = [Path(file) for file in (arguments.strokes, arguments.region) if file]
    if drawn and not isinstance(source, Image):
        raise Error("--strokes and --region are for images, not points")
    if arguments.strokes and isinstance(source, Image):
        source = source.replace(strokes=read_labels(arguments.strokes)[0])
    if arguments.region and isinstance(source, Image):
        source = source.within(read_labels(arguments.region)[0])
    return source, settings, [path, *inputs.files, *drawn]
