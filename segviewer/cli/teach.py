"""`segviewer teach`: learn classes from strokes or masks, and save them as settings."""

import sys
from argparse import ArgumentParser, Namespace
from functools import lru_cache

from segviewer.cli.options import (
    add_settings_options,
    add_settings_output,
    chosen_settings,
    settings_output,
)
from segviewer.core.errors import Error
from segviewer.core.text import quantity

SUMMARY = "Learn classes from strokes or masks, and save them as settings for any image."


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s IMAGES (--strokes STROKES | --masks MASKS) [--out FILE] [options]"
    parser.add_argument("images", metavar="IMAGES", help="a folder of images, or one image")
    marks = parser.add_mutually_exclusive_group(required=True)
    marks.add_argument(
        "--strokes", help="labels, or a folder of them: an id for each class, and 0 for unmarked"
    )
    marks.add_argument("--masks", "--truth", help="the same, but 0 is a class too, and the last")
    parser.add_argument(
        "--suffix", default="", metavar="TEXT", help="what their stems add, such as _mask"
    )
    parser.add_argument(
        "--names", nargs="+", default=[], metavar="A,B", help="one for each class, in order of id"
    )
    parser.add_argument("--frame", type=int, default=0, metavar="N", help="of each stack, from 0")
    add_settings_output(parser, "taught.json")
    add_settings_options(parser)


def run(arguments: Namespace) -> int:
    from segviewer.batches.folders import Pair, pair_up
    from segviewer.core.arrays import Ints
    from segviewer.core.sources import Image
    from segviewer.evaluation.truths import truths_for
    from segviewer.io.images import read_image
    from segviewer.io.labels import read_label_planes
    from segviewer.io.settings_files import write_settings
    from segviewer.tuning.teaching import marked, numbering, teach_each, untaught

    out, start = settings_output(arguments), chosen_settings(arguments, untaught())
    if arguments.method and not start.method.is_teachable:
        raise Error(f"{start.method.title} cannot be taught; leave out --method")
    names = [name.strip() for words in arguments.names for name in words.split(",")]
    marks = arguments.strokes or arguments.masks
    pairs, unpaired = pair_up(arguments.images, marks, arguments.suffix)

    @lru_cache(maxsize=1)
    def load(pair: Pair) -> tuple[Image, Ints]:
        image = read_image(pair.image, arguments.frame)
        planes = read_label_planes(pair.truth, keeps_colors=True)
        return image, truths_for(planes, pair.truth, image.frame, image.frame_count)[0]

    def read(index: int) -> Image:
        image, labels = load(pairs[index])
        return marked(image, convert(labels))

    convert = numbering((load(pair)[1] for pair in pairs), len(names), bool(arguments.masks))
    taught = teach_each(read, len(pairs), start, names)
    write_settings(taught, out)
    if unpaired:
        print(f"note: skipped {quantity(len(unpaired), 'image')} with no marks", file=sys.stderr)
    for number, one in enumerate(taught.classes, start=1):
        print(f"{number}  {one.name}")
    print(f"taught on {quantity(len(pairs), 'image')}; wrote {out}")
    return 0
