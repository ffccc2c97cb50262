"""Set segviewer up if need be, and start it: python scripts/run.py [--with-heic] [ARGS]"""

import sys
from pathlib import Path

from environment import has_display, run_python, take_extras

_SCREENSHOT = "segviewer-screenshot.png"
_COMMANDS = ("segment", "score", "tune", "publish", "teach", "compile")
_WINDOWLESS_OPTIONS = (
    *("-h", "--help", "--screenshot", "--animation"),
    *("--image-figure", "--space-figure", "--chart-figure"),
)


def opens_window(words: "list[str]") -> bool:
    is_command = bool(words) and words[0] in _COMMANDS
    return not is_command and not any(w.split("=")[0] in _WINDOWLESS_OPTIONS for w in words)


def main() -> int:
    words, extras = take_extras(sys.argv[1:])
    if has_display() or not opens_window(words):
        return run_python(["-m", "segviewer", *words], extras)
    status = run_python(["-m", "segviewer", *words, "--screenshot", _SCREENSHOT], extras)
    if status == 0:
        print(f"There is no display, so the window was drawn to {Path(_SCREENSHOT).resolve()}")
    return status


if __name__ == "__main__":
    sys.exit(main())
