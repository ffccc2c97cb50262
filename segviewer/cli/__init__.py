"""The command line: parse, call, print. Commands import what they need only when they run."""

import argparse
import io
import logging
import os
import sys
import warnings
from collections.abc import Sequence

from segviewer.cli import publish, score, segment, teach, tune, warm_up, window
from segviewer.core.errors import Error

# Each has SUMMARY, add_arguments(parser) and run(arguments), which returns the exit status.
COMMANDS = {
    "segment": segment,
    "score": score,
    "tune": tune,
    "publish": publish,
    "teach": teach,
    "compile": warm_up,
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A Windows code page lacks most letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    name = words.pop(0) if words and words[0] in COMMANDS else None
    command = COMMANDS[name] if name else window
    others = "".join(f"\n  segviewer {key:9} {value.SUMMARY}" for key, value in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"segviewer {name}" if name else "segviewer",
        description=command.SUMMARY + ("" if name else f"\n\nother commands:{others}"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    arguments = parser.parse_args(words)

    # Decoders' own complaints would only repeat ours.
    warnings.filterwarnings("ignore", module="PIL")
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    try:
        return int(command.run(arguments))
    except Error as error:
        print(f"segviewer: {error}", file=sys.stderr)
    except MemoryError:
        print("segviewer: out of memory; use a smaller image or fewer tokens", file=sys.stderr)
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        print("segviewer: stopped", file=sys.stderr)
        return 130
    return 1
