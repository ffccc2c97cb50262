"""Work that is still going on as Python exits, such as a closed window's last drawing."""

import os
import subprocess
import sys

AT_EXIT = """
import atexit
from segviewer.core.work import map_chunks
atexit.register(lambda: print(map_chunks(lambda start, stop: start, 4, 1)))
"""


def test_it_is_finished_without_helpers_and_without_a_traceback():
    environment = os.environ | {"SEGVIEWER_THREADS": "2"}
    command = [sys.executable, "-c", AT_EXIT]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[0, 1, 2, 3]\n", "")
