"""The merge hierarchy, and what a change of detail costs."""

import gc
import tracemalloc
import weakref
from itertools import pairwise

import numpy as np
import pytest
from examples import assert_valid, bands, every_method, every_token, small_photo
from scipy.special import expit

import segviewer as sv
from segviewer import pipeline
from segviewer.core import work
from segviewer.core.cache import Cache
from segviewer.maps.catalog import Maps
from segviewer.maps.regions import connected_pieces
from segviewer.maps.weights import fitted_weights
from segviewer.postprocess import merge
from segviewer.postprocess.adjacency import AREA, FRAME, LENGTH, OUTLINE, measure_adjacency
from segviewer.postprocess.evidence import border_evidence
from segviewer.postprocess.hierarchy import build_hierarchy
from segviewer.settings.levels import Levels


def at_detail(method, detail, **merging):
    return sv.Settings(method=method, merging=sv.Merging(detail=detail, **merging))


def test_regions_and_borders_are_measured():
    regions = np.array([[0, 0, 1, 1], [0, 0, 1, 1], [2, 2, 2, -1]], np.int32)
    maps = Maps(sv.Image(np.zeros((3, 4))), Levels(), Cache())
    measured = measure_adjacency(regions, 3, maps)
    assert measured.pairs.tolist() == [[0, 1], [0, 2], [1, 2]]
    assert measured.borders[:, LENGTH].tolist() == [2, 2, 1]
    assert measured.regions[:, AREA] == pytest.approx(np.array([4, 4, 3]) / 11)
    assert measured.regions[:, FRAME].tolist() == [4, 4, 4]
    assert measured.regions[:, OUTLINE].tolist() == [8, 7, 7]


def test_merges_match_measuring_the_image_afresh_each_time():
    image, weights = sv.Image(small_photo(4)), fitted_weights("borders")
    maps = Maps(image, Levels(), Cache())
    regions = sv.segment(image, tokens=sv.Superpixels(count=40)).token_map.copy()
    count = regions.max() + 1
    hierarchy = build_hierarchy(measure_adjacency(regions, count, maps), weights)
    assert len(hierarchy.merges) == count - 1
    highest = 0
    for merged, height in zip(hierarchy.merges, hierarchy.heights, strict=True):
        sums, pairs, borders, context = measure_adjacency(regions, count, maps)
        chances = [
            expit(weights.bias + weights.factors @ border_evidence(*sums[pair], border, context))
            for pair, border in zip(pairs, borders, strict=True)
        ]
        highest = max(highest, min(chances))
        assert np.array_equal(merged, pairs[np.argmin(chances)])
        assert height == pytest.approx(highest)
        regions[regions == merged[1]] = merged[0]


def test_more_detail_only_splits_segments():
    pixels, method = small_photo(4), sv.KMeans(k=4)
    levels = [sv.segment(pixels, at_detail(method, d)).labels for d in (0, 30, 60, 90, 100)]
    assert levels[0].max() == 1
    assert np.array_equal(levels[-1] - 1, connected_pieces(sv.segment(pixels, method).labels)[0])
    for coarse, fine in pairwise(levels):
        assert coarse.max() < fine.max() == np.unique([coarse.flat, fine.flat], axis=1).shape[1]


@every_method
@every_token
def test_any_method_and_tokens_can_be_merged(method, tokens):
    mask = np.random.default_rng(0).random(small_photo().shape[:2]) > 0.05
    image = sv.Image(small_photo(), mask=mask)
    assert_valid(sv.segment(image, at_detail(method, 50), tokens=tokens))


def test_centres_are_the_segments_means():
    pixels = small_photo()[..., 0]
    result = sv.segment(pixels, at_detail(sv.KMeans(), 70))
    means = [pixels[result.labels == label].mean() / 2.55 for label in np.unique(result.labels)]
    assert result.centers[:, 0] == pytest.approx(means, rel=1e-5)


def test_regions_that_do_not_touch_stay_apart():
    pixels, truth = bands()
    labels = sv.segment(sv.Image(pixels, mask=truth != 2), at_detail(sv.KMeans(), 0)).labels
    assert np.array_equal(labels, np.choose(truth - 1, [1, 0, 2]))


def test_specks_are_absorbed_when_there_are_too_many_pieces():
    noise = np.random.default_rng(0).random((200, 200))
    assert connected_pieces(sv.segment(noise).labels)[1] > 4 * merge.MOST_LEAVES
    assert 100 < sv.segment(noise, at_detail(sv.KMeans(), 100)).labels.max() <= merge.MOST_LEAVES


def test_dots_have_no_detail():
    with pytest.raises(sv.Error, match=r"detail.*dots do not lie in an image"):
        sv.cluster(np.eye(4), at_detail(sv.KMeans(), 0))


@every_method
def test_a_new_detail_replays_the_steps_and_computes_nothing_again(method, monkeypatch):
    image, cache = sv.Image(small_photo()), Cache()
    fresh = list(sv.steps(image, at_detail(method, 80)))
    pipeline.finish(pipeline.run(image, at_detail(method, 20), cache))
    monkeypatch.delattr(type(method), "run")
    monkeypatch.delattr(pipeline, "build_tree")
    replayed = list(pipeline.run(image, at_detail(method, 80), cache))
    assert [(type(s), s.text, s.cost) for s in replayed] == [
        (type(s), s.text, s.cost) for s in fresh
    ]
    assert all(np.array_equal(a.labels(), b.labels()) for a, b in zip(fresh, replayed, strict=True))
    assert replayed[-1].result.settings == fresh[-1].result.settings


def test_other_changes_are_not_answered_from_the_cache():
    image, cache = sv.Image(small_photo()), Cache()
    strokes = np.zeros(image.shape, np.uint8)
    strokes[:2], strokes[-2:] = 1, 2
    runs = [
        (image, at_detail(sv.MinCut(), 100)),
        (image.replace(strokes=strokes), at_detail(sv.MinCut(), 100)),
        (image, at_detail(sv.KMeans(k=3), 100)),
        (image, at_detail(sv.KMeans(k=4), 100)),
        (image, at_detail(sv.KMeans(k=4), 100, min_size=30)),
        (image, at_detail(sv.KMeans(k=4), 100, min_size=30, join_below=25)),
    ]
    for source, settings in runs:
        cached = pipeline.finish(pipeline.run(source, settings, cache))
        assert np.array_equal(cached.labels, sv.segment(source, settings).labels)


def test_an_abandoned_run_is_not_replayed():
    image, cache, settings = sv.Image(small_photo()), Cache(), at_detail(sv.KMeans(), 50)
    next(pipeline.run(image, settings, cache))
    assert len(list(pipeline.run(image, settings, cache))) == len(list(sv.steps(image, settings)))


@pytest.mark.parametrize("method", [sv.MeanShift(spatial_bandwidth=4), sv.MeanShift(), sv.KMeans()])
def test_the_cache_counts_what_it_holds(method, monkeypatch):
    monkeypatch.setattr(work, "THREADS", 1)  # A pool's thread holds on to its last task.
    image, cache, settings = sv.Image(small_photo(1)), Cache(), at_detail(method, 50)
    sv.segment(image, settings)  # Compiling holds memory too.
    tracemalloc.start()
    try:
        pipeline.finish(pipeline.run(image, settings, cache))
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert 0.95 * held < cache.used_bytes < 1.5 * held


def test_a_cache_is_freed_without_the_garbage_collector():
    image, settings = sv.Image(small_photo()), at_detail(sv.KMeans(), 50)
    sv.segment(image, settings)  # Compiling makes cycles of its own.
    cache = Cache()
    alive = weakref.ref(cache)
    gc.disable()
    try:
        pipeline.finish(pipeline.run(image, settings, cache))
        del cache
        assert alive() is None
    finally:
        gc.enable()
