"""What holds for every registered feature."""

import subprocess
import sys

import numpy as np
import pytest
from examples import small_photo

import segviewer as sv
from segviewer.core.cache import Cache
from segviewer.features.scene import build_scene
from segviewer.pipeline import finish, run
from segviewer.tokens.sets import SUPERPIXELS, Regions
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


def test_a_feature_that_holds_only_noise_is_not_stretched_to_colours_strength():
    pixels = np.random.default_rng(0).normal(128, 20, (200, 200, 3)).clip(0, 255).astype(np.uint8)
    points = sv.segment(pixels, features=sv.Features(texture=1, texture_scale=40)).points
    assert points[:, 3:].var(axis=0).sum() < 0.5 * points[:, :3].var(axis=0).sum()


def test_a_feature_has_strength_even_where_colour_has_none():
    points = sv.segment(np.full((30, 30), 99, np.uint8), features=sv.Features(position=1)).points
    assert np.sqrt(points.var(axis=0).sum()) == pytest.approx(10, rel=0.01)


def test_a_region_is_covered_by_a_mask_that_holds_half_of_it():
    regions = Regions(SUPERPIXELS, np.repeat(np.arange(3, dtype=np.int32), 4)[None], 3)
    mask = np.array([[1, 0, 0, 0, 1, 1, 0, 0, 1, 1, 1, 0]], bool)
    assert regions.covered_by(mask).tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("planes", "said"),
    [
        (np.array([[[0.0, 8]]]), None),
        (np.zeros((4, 8)), "of shape"),
        (np.full((1, 4, 8), np.nan), "finite"),
    ],
)
def test_a_features_planes_are_enlarged_to_the_image_or_refused(planes, said):
    class Ramp(sv.Feature):
        name, title, axis_names = "ramp", "Ramp", ("ramp",)

        def planes(self, maps):
            return planes

    scene = build_scene(sv.Image(np.zeros((4, 8))), sv.Settings(), Cache())
    if said:
        with pytest.raises(sv.Error, match=said):
            Ramp().measure(scene)
    else:
        assert (
            Ramp().measure(scene).plane(0).reshape(4, 8).tolist() == [[0, 0, 1, 3, 5, 7, 8, 8]] * 4
        )


def test_a_parameter_of_features_that_are_all_off_is_unused():
    assert {"texture_scale", "color_space"} & sv.Features().unused().keys() == {"texture_scale"}
    assert "texture_scale" not in sv.Features(size=1).unused()
