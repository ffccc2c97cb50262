"""What holds for every registered feature."""

import subprocess
import sys

import numpy as np
import pytest
from examples import small_photo

import segviewer as sv
from segviewer.core.cache import Cache
from segviewer.pipeline import finish, run
from segviewer.workspace.running.previews import preview


@pytest.mark.parametrize("tokens", [sv.Pixels(), sv.Superpixels(count=30)], ids=repr)
def test_a_kept_stage_never_answers_for_other_parameters(tokens):
    image, cache = sv.Image(small_photo()), Cache()
    for values in (
        {"color_space": "lab"},
        {"color_space": "hsv"},
        {"texture": 1, "size": 1, "orientation": 1},
        {"texture": 1, "size": 1, "orientation": 1, "texture_scale": 2},
        {"intensity": 1, "position": 1},
    ):
        settings = sv.Settings(tokens=tokens, features=values)
        kept = finish(run(image, settings, cache))
        assert np.array_equal(kept.points, sv.segment(image, settings).points)


def test_every_declaration_loads_without_numpy():
    code = "import sys, segviewer.settings.parts; sys.exit('numpy' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", code]) == 0


def test_a_preview_scales_lengths_and_areas_with_the_image():
    image = sv.Image(np.zeros((1400, 1400), np.uint8))
    method = sv.MeanShift(bandwidth=7, spatial_bandwidth=12)
    settings = sv.Settings(method=method, merging=sv.Merging(min_size=640))
    step, stride = preview(image, settings, Cache())
    used = step.result.settings
    assert stride > 1 and step.result.labels.shape == image.pixels[::stride, ::stride, 0].shape
    assert used.method == method.replace(spatial_bandwidth=12 / stride)
    assert used.merging.min_size == 640 // stride**2
