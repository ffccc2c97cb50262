"""Set segviewer up if need be, and test it: python scripts/test.py [--with-heic] [PYTEST ARGS]"""

import os
import sys

from environment import ROOT, run_python, take_extras

if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    words, extras = take_extras(sys.argv[1:])
    sys.exit(run_python(["-m", "pytest", *words], ["test", *extras], ROOT))
