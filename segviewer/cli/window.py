"""`segviewer [FILE]`: open the window, or draw it to files with no display."""

import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from segviewer.cli.options import (
    add_input_options,
    add_settings_options,
    chosen_inputs,
    chosen_settings,
    workspace_document,
)
from segviewer.core.errors import Error
from segviewer.settings.flags import flag

if TYPE_CHECKING:
    from segviewer.core.cache import Cache
    from segviewer.document.document import Document
    from segviewer.gui.window import Window

SUMMARY = "Explore how an image is segmented. Without FILE, the window opens on a sample."

_FIGURES = {
    "screenshot": ("window", "the finished window"),
    "figure": ("both", "both views, with a legend"),
    "image_figure": ("image", "the image view"),
    "space_figure": ("space", "the feature space"),
    "chart_figure": ("chart", "the method's charts"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [FILE] [options]"
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="an image, a table of points, a workspace or a lesson",
    )
    drawn = parser.add_argument_group("draw to files and exit, with no display needed")
    for name, (_, meaning) in _FIGURES.items():
        drawn.add_argument(
            f"--{name.replace('_', '-')}", metavar="OUT", help=f"{meaning}: .png or .svg"
        )
    drawn.add_argument(
        "--figure-size", type=int, nargs=2, metavar=("WIDTH", "HEIGHT"), help="in pixels"
    )
    drawn.add_argument(
        "--animation", metavar="OUT", help="the steps: .gif, .webp, .png, .mp4 or .webm"
    )
    drawn.add_argument("--animation-view", choices=("both", "image", "space"), default="both")
    drawn.add_argument("--animation-width", type=int, metavar="WIDTH", help="in pixels")
    drawn.add_argument(
        "--animation-speed", type=float, default=1, metavar="FACTOR", help="1 is the speed of Play"
    )
    add_input_options(parser)
    add_settings_options(parser)


def run(arguments: Namespace) -> int:
    chosen_settings(arguments)  # A bad flag is reported before any window opens.
    _refuse_unused_flags(arguments)
    try:
        from segviewer.gui.app import new_window
    except ImportError as error:
        raise Error(
            f"Qt cannot start ({error}); python scripts/run.py installs what it needs"
        ) from error
    figures = {
        view: path for name, (view, _) in _FIGURES.items() if (path := getattr(arguments, name))
    }
    if not (figures or arguments.animation):
        _show(new_window(on_screen=True), arguments)
    _draw(new_window(on_screen=False), arguments, figures)
    print(f"wrote {', '.join(filter(None, [*figures.values(), arguments.animation]))}")
    return 0


def _refuse_unused_flags(arguments: Namespace) -> None:
    """Only an image file takes the input flags, and a lesson has its own settings too."""
    from segviewer.io.lessons import LESSON_SUFFIX
    from segviewer.io.workspaces import SUFFIX

    suffix, unused = Path(arguments.file or "").suffix.lower(), ArgumentParser()
    if arguments.file and suffix not in (SUFFIX, LESSON_SUFFIX):
        return
    add_input_options(unused)
    if suffix == LESSON_SUFFIX:
        add_settings_options(unused)
    for name, default in vars(unused.parse_args([])).items():
        if getattr(arguments, name) != default:
            reason = f"{arguments.file} holds its own" if arguments.file else "there is no FILE"
            raise Error(f"{flag(name.split()[-1])} cannot be used: {reason}")


def _show(window: "Window", arguments: Namespace) -> NoReturn:
    """A file that will not open gets a message in the window, over a sample."""
    from segviewer.gui.app import run_windows
    from segviewer.io.lessons import LESSON_SUFFIX
    from segviewer.io.workspaces import SUFFIX
    from segviewer.workspace.samples import FIRST_SAMPLE, SAMPLES

    workspace, path, sample = window.workspace, Path(arguments.file or ""), SAMPLES[FIRST_SAMPLE]
    if path.suffix.lower() in (SUFFIX, LESSON_SUFFIX):
        workspace.draft.edit(inputs=sample.document().inputs)
        window.files.open_path(path, partial(chosen_settings, arguments))
    elif _is_bare(arguments):
        window.welcome()
    else:
        workspace.storage.open(
            partial(_document, arguments, workspace.draft.files, may_guess=True),
            otherwise=sample.document,
        )
    window.show()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    status = run_windows(window, is_spare=arguments.file is None)
    # A worker may be deep in a kernel or the compiler. Files are all written, so do not wait.
    sys.stdout.flush()
    os._exit(status)


def _is_bare(arguments: Namespace) -> bool:
    """Whether the command names no file, and asks for no settings."""
    from segviewer.settings.whole import Settings

    return not (arguments.file or arguments.method) and chosen_settings(arguments) == Settings()


def _draw(window: "Window", arguments: Namespace, figures: dict[str, str]) -> None:
    from segviewer.io.lessons import LESSON_SUFFIX

    workspace, path = window.workspace, Path(arguments.file or "")
    if path.suffix.lower() == LESSON_SUFFIX:
        window.files.open_path(path)
    else:
        document = _document(arguments, workspace.draft.files)
        workspace.storage.open(lambda: document)
    window.show_unseen()
    if problem := workspace.draft.run.error or (
        workspace.messages.is_error and workspace.messages.text
    ):
        raise Error(problem)
    for view, out in figures.items():
        window.save_figure(out, view, None if view == "window" else arguments.figure_size)
    if arguments.animation:
        window.save_animation(
            arguments.animation,
            arguments.animation_view,
            arguments.animation_width,
            arguments.animation_speed,
        )
    window.close()


def _document(arguments: Namespace, cache: "Cache", may_guess: bool = False) -> "Document":
    from segviewer.document.document import Document
    from segviewer.io.workspaces import SUFFIX
    from segviewer.workspace.samples import FIRST_SAMPLE, SAMPLES

    if arguments.file is None:
        document = SAMPLES[FIRST_SAMPLE].document()
    elif Path(arguments.file).suffix.lower() == SUFFIX:
        document = workspace_document(arguments, arguments.file)
    else:
        document = Document(chosen_inputs(arguments, arguments.file, cache, may_guess))
    return replace(document, settings=chosen_settings(arguments, document.settings))
