import numpy as np
import pytest

import segviewer as sv
from segviewer.core.cache import Cache
from segviewer.settings.differences import differences
from segviewer.settings.parts import with_values
from segviewer.tuning.ranges import parse_range, usual_parameters, usual_range, variable_parameters
from segviewer.tuning.suggestions import best_scoring


class CountingCache(Cache):
    def __init__(self):
        super().__init__()
        self.computed = []

    def get(self, key, compute):
        return super().get(key, lambda: self.computed.append(key) or compute())


def blobs(count, seed=0):
    angles = np.repeat(np.arange(count), 80) * 2 * np.pi / count
    noise = np.random.default_rng(seed).normal(size=(len(angles), 2))
    return sv.Points(4 * count * np.column_stack([np.cos(angles), np.sin(angles)]) + noise)


def test_each_tile_is_what_its_settings_give_alone(tissue):
    pixels, mask = tissue.tile(20, 0)
    start = sv.Settings(method=sv.NormalizedCut())
    tiles = list(sv.sweep(pixels, start, {"regions": [2, 3], "count": [30, 60, 90]}, truths=mask))
    assert sorted(tile.place for tile in tiles) == list(np.ndindex(2, 3))
    assert [tile.values["count"] for tile in tiles] == [30, 30, 60, 60, 90, 90]
    for tile in tiles:
        alone = sv.segment(pixels, with_values(start, tile.values))
        assert np.array_equal(tile.result.labels, alone.labels)
        assert tile.scores["dice"] == sv.score(alone.labels, mask).dice
    assert best_scoring(tiles, "vi").tile.scores["vi"] == min(t.scores["vi"] for t in tiles)


def test_earlier_stages_are_computed_once(tissue):
    cache, settings = CountingCache(), sv.Settings(features=sv.Features(texture=1))
    tiles = sv.sweep(tissue.tile(20, 0)[0], settings, {"k": [2, 3, 4]}, cache=cache)
    next(tiles)
    after_first = len(cache.computed)
    assert len(list(tiles)) == 2
    assert len(cache.computed) == after_first > 0


def test_a_sweep_of_merging_runs_the_method_once(tissue, monkeypatch):
    runs, run = [], sv.KMeans.run
    monkeypatch.setattr(sv.KMeans, "run", lambda *given: runs.append(1) or run(*given))
    pixels, method = tissue.tile(20, 0)[0], sv.KMeans(k=8)
    tiles = list(sv.sweep(pixels, method, {"min_size": [2, 300, 700]}))
    assert len(runs) == 1
    for tile in tiles:
        alone = sv.segment(pixels, method, merging=sv.Merging(**tile.values))
        assert np.array_equal(tile.result.labels, alone.labels)


def test_a_tile_that_cannot_run_does_not_stop_the_rest():
    first, second = sv.sweep(blobs(3), sv.KMeans(), {"k": [0, 3]})
    assert "k must be" in first.problem
    assert second.segments == 3


@pytest.mark.parametrize("values", [{}, {"k": []}, {"bandwidth": [1]}])
def test_a_bad_sweep_is_refused_at_once(values):
    with pytest.raises(sv.Error):
        sv.sweep(blobs(3), sv.KMeans(), values)


@pytest.mark.parametrize("count", [3, 4, 6])
@pytest.mark.parametrize(
    ("method", "name", "values"),
    [
        (sv.KMeans(), "k", range(1, 11)),
        (sv.MeanShift(), "bandwidth", np.geomspace(0.4, 80, 14).tolist()),
        (sv.NormalizedCut(), "regions", range(1, 11)),
    ],
)
def test_the_suggestion_finds_the_number_of_blobs(count, method, name, values):
    tiles = list(sv.sweep(blobs(count), method, {name: values}))
    assert sv.suggest(tiles, name).tile.segments == count


@pytest.mark.parametrize("method", [sv.KMeans(), sv.MeanShift(), sv.NormalizedCut(), sv.MinCut()])
def test_every_declared_range_holds_valid_values(method):
    settings = sv.Settings(method=method)
    assert set(usual_parameters(settings)) <= set(variable_parameters(settings))
    for name, parameter in variable_parameters(settings).items():
        for value in usual_range(parameter).spaced(4):
            with_values(settings, {name: value})


def test_ranges_are_read_from_text():
    settings = sv.Settings(method=sv.MeanShift())
    assert parse_range("bandwidth=1:100", settings).spaced(3) == (1, 10, 100)
    assert parse_range("spatial-bandwidth=off,8", settings).choices == (None, 8)
    for text in ("bandwidth=9:3", "bandwidth=-1:3", "kernel=1:2", "k", "bandwidth=auto:3"):
        with pytest.raises(sv.Error):
            parse_range(text, settings)


def test_differences_list_only_what_differs():
    first = sv.Settings(method=sv.KMeans(k=3))
    assert differences([first, with_values(first, {"k": 4, "seed": 2})]) == {
        "K": [3, 4],
        "Seed": [0, 2],
    }
    assert differences([first, sv.Settings(method=sv.MeanShift())])["K"] == [3, ...]
