import numpy as np
import pytest

from segviewer.core import lanes
from segviewer.core.jit import jit


def every_operation(values, start, out):
    a, b = lanes.load(values, (0, start)), lanes.load(values, (1, start))
    summed = lanes.repeated(0.5)
    summed += 2 * a - b * b
    summed *= lanes.lane_numbers() - 3
    lanes.store(out, (0, 1), summed)
    lanes.store(out, (1, 1), lanes.where((a < b) & (a > -1), a, 7))
    lanes.store(out, (2, 1), lanes.maximum(lanes.minimum(a, b), -2))
    wide = lanes.load_wide(values, (0, start)) + lanes.repeated_wide(1)
    lanes.store(out, (3, 1), lanes.narrowed(lanes.root(wide * wide) / 4))
    counts = lanes.count(a <= b), lanes.count(wide == 2), lanes.first_of(a != 0)
    firsts = lanes.first_of(wide > 4), lanes.first_of(wide > 9), lanes.first_of(a > 9)
    return lanes.total(a), lanes.least(b), counts, firsts


@pytest.mark.parametrize("start", [0, 3, 24])
def test_compiled_lanes_do_what_their_numpy_says(start):
    values = np.random.default_rng(start).integers(-4, 5, (2, 88)).astype(np.float32)
    plain, compiled = np.zeros((2, 4, 18), np.float32)
    assert jit(every_operation)(values, start, compiled) == every_operation(values, start, plain)
    assert np.array_equal(compiled, plain)
