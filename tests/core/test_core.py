import os
import subprocess
import sys

import numpy as np
import pytest

import segviewer as sv
from segviewer.core.cache import Cache
from segviewer.core.work import map_chunks


def test_the_cache_drops_what_was_used_longest_ago():
    cache, made = Cache(250_000), []
    for key in "abacab":
        cache.get(key, lambda key=key: made.append(key) or np.zeros(100_000, np.uint8))
    assert made == list("abcb")


def test_chunks_keep_their_order_when_nested():
    nested = map_chunks(lambda a, b: map_chunks(lambda c, d: (a, b, c, d), 3, 2), 5, 4)
    assert nested == [[(0, 4, 0, 2), (0, 4, 2, 3)], [(4, 5, 0, 2), (4, 5, 2, 3)]]


def test_an_error_in_a_chunk_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        map_chunks(lambda start, _: 1 / (start - 37), 100, 1)


@pytest.mark.parametrize("part", ["mask", "next_frame", "extra", "strokes"])
def test_a_part_of_another_size_is_refused_with_both_sizes(part):
    with pytest.raises(sv.Error, match=f"{part} is 5×4, but the image is 3×2"):
        sv.Image(np.ones((2, 3)), **{part: np.ones((4, 5))})


def test_a_masked_arrays_mask_counts():
    values = np.ma.masked_equal([[1, 2], [-9999, 9]], -9999)
    assert (sv.segment(values).labels > 0).tolist() == [[True, True], [False, True]]
    assert (sv.cluster(values).labels > 0).tolist() == [True, False]


def test_the_headless_names_load_no_qt():
    script = (
        "import sys, segviewer as sv\n"
        "[getattr(sv, name) for name in sv.__all__ if name != 'view']\n"
        "sys.exit('PySide6' in sys.modules)"
    )
    assert subprocess.call([sys.executable, "-c", script]) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and affinity")
def test_a_forked_worker_has_helpers_and_takes_only_the_cores_allowed():
    script = """
import os, threading
from segviewer.core import work
def meet():  # Ends only if two threads each take a chunk.
    barrier = threading.Barrier(2, timeout=20)
    work.map_chunks(lambda *_: barrier.wait(), 2, 1)
meet()
if os.fork():
    raise SystemExit(os.waitstatus_to_exitcode(os.wait()[1]))
meet()
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
assert work.allowed_cores() == 1
"""
    environment = os.environ | {"SEGVIEWER_THREADS": "2"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


def test_an_edit_to_a_kernel_reaches_its_compiled_callers_in_other_files(tmp_path):
    kernel = "from segviewer.core.jit import jit\n{}\n@jit\ndef {}():\n    return {}\n"
    (tmp_path / "outer.py").write_text(kernel.format("from inner import inner", "outer", "inner()"))
    for number in 1, 22:
        (tmp_path / "inner.py").write_text(kernel.format("", "inner", number))
        command = [sys.executable, "-c", "import outer; print(outer.outer())"]
        assert int(subprocess.check_output(command, cwd=tmp_path)) == number
    assert list(tmp_path.rglob("outer.outer*.nbc"))
