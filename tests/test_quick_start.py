"""The usual first runs do without SciPy, which is slow to load, and agree with it."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from segviewer.core.arrays import distances_between
from segviewer.core.resources import resource
from segviewer.methods.meanshift.fast import modes

SEGMENT = """
import sys
from segviewer.cli import main
main(["segment", *sys.argv[1:]])
print([name for name in ("linalg", "special", "spatial") if f"scipy.{name}" in sys.modules])
"""


@pytest.mark.parametrize("method", ["kmeans", "meanshift"])
def test_a_compiled_command_loads_none_of_scipys_slow_parts(method):
    command = [sys.executable, "-c", SEGMENT, resource("samples", "coffee.png"), "--method", method]
    outputs = [subprocess.check_output(command, text=True) for _ in range(2)]  # One may compile.
    assert outputs[1].splitlines()[-1] == "[]"


@pytest.mark.parametrize("count", [1, 60, 500])
def test_distances_and_pairs_are_the_libraries(count):
    random = np.random.default_rng(count)
    these, those = random.normal(size=(count, 3)), random.normal(size=(9, 3)).astype(np.float32)
    assert np.allclose(distances_between(these, those), cdist(these, those), rtol=1e-12)
    pairs = set(map(tuple, modes._close_pairs(these, 0.5).tolist()))
    assert pairs == cKDTree(these).query_pairs(0.5)
