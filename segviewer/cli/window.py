"""`segviewer [FILE]`: open the window, or draw it to files with no display."""

from argparse import ArgumentParser, Namespace

from segviewer.cli.options import add_input_options, add_settings_options

SUMMARY = "Explore how an image is segmented. Without FILE, the window opens on a sample."


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [FILE] [options]"
    parser.add_argument("file", nargs="?", metavar="FILE")
    add_input_options(parser)
    add_settings_options(parser)


def run(arguments: Namespace) -> int:
    raise NotImplementedError
