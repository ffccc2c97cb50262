"""What must hold whichever method runs."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from examples import (
    METHODS,
    agreement,
    assert_valid,
    bands,
    every_method,
    every_token,
    sample,
    small_photo,
)

import segviewer as sv
from segviewer import pipeline
from segviewer.core import work
from segviewer.core.cache import Cache
from segviewer.core.errors import Cancelled
from segviewer.features.obstacles import without_obstacles
from segviewer.settings import registry


@every_method
@pytest.mark.parametrize("tokens", [sv.Pixels(), sv.Superpixels(count=60)], ids=repr)
def test_plain_bands_are_found(method, tokens):
    pixels, truth = bands()
    if tokens != sv.Pixels() and method == METHODS["joint"]:
        method = method.replace(spatial_bandwidth=30)
    result = sv.segment(pixels, method, tokens=tokens)
    assert_valid(result)
    assert agreement(result.labels, truth) == 1


@every_method
@pytest.mark.parametrize("value", [0, 128, 255])
def test_a_flat_image_is_one_segment(method, value):
    result = sv.segment(np.full((30, 40, 3), value, np.uint8), method)
    assert_valid(result)
    assert len(result.centers) == (3 if hasattr(method, "regions") else 1)


@every_method
@every_token
@pytest.mark.parametrize("shape", [(1, 1), (3, 3), (1, 20), (20, 1)], ids=str)
def test_tiny_images(method, tokens, shape):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    tokens = tokens.replace(count=500) if tokens.name == "superpixels" else tokens
    assert_valid(sv.segment(pixels, method, tokens=tokens))


@every_method
@pytest.mark.parametrize("channels", [1, 2, 7])
def test_any_number_of_channels(method, channels):
    truth = bands(12, 18)[1]
    pixels = (truth[..., None] * np.linspace(80, 40, channels)).astype(np.uint8)
    graphs = ["adjacent", "radius", "nearest", "all"] if hasattr(method, "graph") else []
    for variant in [method.replace(graph=graph) for graph in graphs] or [method]:
        result = sv.segment(pixels, variant, tokens=sv.Pixels())
        assert len(result.feature_names) == channels
        assert agreement(result.labels, truth) == 1


@every_method
@every_token
def test_pixels_that_are_not_numbers_are_left_out_and_counted(method, tokens):
    clean = small_photo(12) / 255
    holes = np.zeros(clean.shape[:2], bool)
    holes[3, 4:7] = True
    spoilt = clean.copy()
    spoilt[3, 4:7, 1] = np.nan, np.inf, -np.inf
    options = {"tokens": tokens, "features": sv.Features(texture=0.3, orientation=0.3)}
    result = sv.segment(spoilt, method, **options)
    assert not result.labels[holes].any()
    assert "3 pixels left out" in result.notes[0]
    masked = sv.segment(sv.Image(clean, mask=~holes), method, **options)
    assert np.array_equal(result.labels, masked.labels)


@every_method
@every_token
def test_nothing_to_segment(method, tokens):
    result = sv.segment(np.full((6, 6, 3), np.nan), method, tokens=tokens)
    assert_valid(result)
    assert not result.labels.any()


@every_method
def test_labels_do_not_depend_on_threads_or_other_jobs(method, monkeypatch):
    pixels = sample("cat").pixels[:240, :300]
    is_ncut = isinstance(method, sv.NormalizedCut)
    options = {"tokens": sv.Pixels()} if is_ncut else {}
    pixels = pixels[::2, ::2] if is_ncut else pixels
    monkeypatch.setattr(work, "THREADS", 1)
    alone = sv.segment(pixels, method, **options).labels
    monkeypatch.setattr(work, "THREADS", 2)
    with ThreadPoolExecutor(3) as pool:
        jobs = [pool.submit(sv.segment, x, method, **options) for x in (pixels, pixels[:9], pixels)]
    assert np.array_equal(alone, jobs[0].result().labels)
    assert np.array_equal(alone, jobs[2].result().labels)


@every_method
@every_token
def test_a_results_settings_give_the_same_labels(method, tokens, tmp_path):
    pixels = sample("pills").pixels[::8, ::8].astype(np.float32) * 3.7
    features = sv.Features(position=0.5, texture=0.5)
    first = sv.segment(pixels, method, tokens=tokens, features=features)
    sv.write_settings(first.settings, tmp_path / "used.json")
    again = sv.segment(pixels, tmp_path / "used.json")
    assert np.array_equal(again.labels, first.labels)
    assert again.settings == first.settings


@every_method
@every_token
def test_auto_is_left_only_where_it_had_no_effect(method, tokens):
    pixels = sample("pills").pixels[::16, ::16]
    image = sv.Image(pixels, next_frame=pixels[::-1], extra=pixels)
    every = sv.Settings(
        method=method, tokens=tokens, features=dict.fromkeys(registry.features(), 1)
    )
    features = without_obstacles(image, every).features.replace(learned=0)  # It has its own tests.
    used = sv.segment(image, method, tokens=tokens, features=features).settings
    off = [name for name in registry.features() if name not in features.weights]
    idle = {
        "method": {*used.method.unused(), *(f"sigma_{name}" for name in off)},
        "features": {"scales": set(off), **dict.fromkeys(features.unused(), True)},
    }
    assert "auto" not in used.model_dump_json(exclude=idle)


@every_method
@every_token
def test_results_can_be_pickled_and_copied(method, tokens):
    image = sv.Image(sample("pills").pixels[::8, ::8])
    result = sv.segment(image, method, tokens=tokens)
    for twin in pickle.loads(pickle.dumps(result)), copy.deepcopy(result):
        assert np.array_equal(twin.token_map, result.token_map)
        assert np.array_equal(sv.segment(twin.source, twin.settings).labels, result.labels)


@every_method
def test_only_the_last_step_has_the_result(method):
    *earlier, last = sv.steps(small_photo(), method)
    assert earlier and all(step.result is None and step.text for step in earlier)
    assert {step.labels().shape for step in earlier} == {last.result.labels.shape}
    assert np.array_equal(last.labels(), sv.segment(small_photo(), method).labels)


@every_method
def test_a_shared_cache_never_changes_a_result(method):
    image, cache = sv.Image(small_photo(12)), Cache()
    base = sv.Settings(method=method)
    for settings in [
        base,
        base.replace(features=sv.Features(color_space="hsv")),
        base.replace(features=sv.Features(texture=1)),
        base.replace(features=sv.Features(texture=1, texture_scale=3)),
        base.replace(levels=sv.Levels(white=100)),
        base.replace(levels=sv.Levels(channels=(1, 3))),
        base.replace(tokens=sv.Superpixels(count=30, max_lightness=60)),
        base.replace(merging=sv.Merging(connected=True, min_size=9)),
        base,
    ]:
        cached = pipeline.finish(pipeline.run(image, settings, cache))
        assert np.array_equal(cached.labels, sv.segment(image, settings).labels)
        cached.labels[:] = 0  # A caller's edits must not reach the cache.


@every_method
def test_a_cancelled_run_stops(method):
    job = work.Job()
    with job.running(), pytest.raises(Cancelled):
        for _ in sv.steps(small_photo(), method):
            job.cancelled = True


@pytest.mark.parametrize("name", [name for name in METHODS if name != "joint"])
@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_dots_at_any_scale(name, scale):
    truth = np.arange(90) % 3
    points = scale * (np.random.default_rng(0).normal(size=(90, 2)) + 30 * truth[:, None])
    points[5, 1] = np.nan
    result = sv.cluster(points, METHODS[name])
    assert agreement(result.labels, np.where(np.arange(90) == 5, -1, truth)) == 1
    assert (result.labels[5], "1 dot left out" in result.notes[0]) == (0, True)
