"""`segviewer segment FOLDER`: a batch."""

import sys
from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

from segviewer.cli.options import add_sharing_option, chosen_settings
from segviewer.core.errors import Error
from segviewer.settings.classes import LabelClass
from segviewer.settings.whole import Settings

_FOLDER_ONLY = {
    "classes": "--class",
    "leave_out": "--leave-out",
    "workers": "--workers",
    "shared_centers": "--shared-centers",
    "label_format": "--format",
}


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("for a folder")
    add_sharing_option(group)
    group.add_argument(
        "--class",
        dest="classes",
        action="append",
        metavar="NAME=LABELS",
        help="name a label, or join several, as in brown=2,3; may be repeated",
    )
    group.add_argument(
        "--leave-out",
        action="append",
        metavar="CLASS",
        help="a class or label that fractions do not count, such as bare glass",
    )
    group.add_argument("--no-classes", action="store_true", help="drop the settings' own classes")
    group.add_argument(
        "--format",
        dest="label_format",
        choices=["png", "tif", "npy"],
        help="of the labels; png by default, and tif keeps the pixel size and map position",
    )
    group.add_argument(
        "--workers", type=int, metavar="N", help="images at a time; by default one for each core"
    )
    group.add_argument(
        "--overwrite", action="store_true", help="also replace files that no batch wrote"
    )


def refuse_options(arguments: Namespace) -> None:
    for name, option in _FOLDER_ONLY.items():
        if getattr(arguments, name) is not None:
            raise Error(f"{option} is for a folder, not a single file")


def saved_classes(arguments: Namespace, settings: Settings) -> tuple[LabelClass, ...]:
    """Return the settings' classes. They name the centres saved with them, and no others."""
    from segviewer.io.settings_files import read_settings

    if arguments.no_classes:
        return ()
    if settings.classes and arguments.settings:
        centers = read_settings(arguments.settings).method.places
        if centers and centers != settings.method.places:
            raise Error(
                f"the classes in {arguments.settings} name its centres, which the other options "
                "replace. Keep the centres, or add --no-classes"
            )
    return settings.classes


def run(arguments: Namespace) -> int:
    from segviewer.batches.classes import parse_classes
    from segviewer.batches.run import batch
    from segviewer.cli.progress import Bar
    from segviewer.tuning.reports import batch_report

    if not arguments.labels_file:
        raise Error(f"{arguments.source} is a folder, so it needs --out OUT_FOLDER")
    if arguments.workers is not None and arguments.workers < 1:
        raise Error(f"--workers must be 1 or more, not {arguments.workers}")
    settings = chosen_settings(arguments)
    classes = parse_classes(
        saved_classes(arguments, settings), arguments.classes or (), arguments.leave_out or ()
    )
    pool = ThreadPoolExecutor(arguments.workers) if arguments.workers else nullcontext()
    with pool as executor, Bar("images") as bar:
        done = batch(
            arguments.source,
            arguments.labels_file,
            settings.replace(classes=classes),
            shared_centers=arguments.shared_centers,
            frame=arguments.frame,
            pyramid_level=arguments.pyramid_level,
            axes=arguments.axes,
            pixel_size=arguments.pixel_size,
            channel_names=arguments.channel_names,
            label_format=arguments.label_format or "png",
            outlines=arguments.outlines_file is not None,
            overwrite=arguments.overwrite,
            executor=executor,
            progress=lambda state: bar.show(*state),
        )
    for note in done.notes:
        print(f"note: {note}", file=sys.stderr)
    for problem in done.problems:
        print(f"segviewer: {problem}", file=sys.stderr)
    print("\n".join(batch_report(done)))
    return int(bool(done.problems))
