from itertools import islice

import numpy as np
import pytest
from examples import agreement, assert_valid, bands, sample, small_photo
from sklearn.cluster import KMeans as Peer

import segviewer as sv
from segviewer.methods.kmeans import starts
from segviewer.methods.kmeans.reference import kmeans


@pytest.mark.parametrize(("count", "axes"), [(7, 1), (1025, 2), (40_000, 3), (900, 21)])
def test_updates_match_plain_lloyd(count, axes):
    points = np.random.default_rng(count).normal(size=(count, axes))
    *_, (nearest, centres) = islice(kmeans(points, points[:4]), 6)
    result = sv.cluster(points, sv.KMeans(centers=points[:4], max_iterations=5, epsilon=0))
    np.testing.assert_allclose(result.centers, centres, atol=1e-3)
    assert (result.labels == nearest + 1).mean() > 0.999


def test_a_hand_calculation_is_unscaled():
    result = sv.cluster([1, 2, 10, 14], sv.KMeans(centers=[[1], [2]]))
    assert result.labels.tolist() == [1, 1, 2, 2]
    assert result.centers.tolist() == [[1.5], [12]]
    assert result.cost == 8.5


def test_stain_reaches_scikit_learns_cost():
    steps = list(sv.steps(sample("tissue"), sv.preset("stain")))
    result = steps[-1].result
    assert result.feature_names == ("a*", "b*")
    peer = Peer(3, n_init=3, random_state=0).fit(steps[0].space.planes.T.astype(float))
    assert result.cost == pytest.approx(peer.inertia_, rel=0.01)


@pytest.mark.parametrize("start", ["k-means++", "random"])
@pytest.mark.parametrize("stride", [8, 2], ids=["whole", "sampled"])
def test_every_steps_cost_follows_from_its_labels_and_centres(start, stride):
    for step in sv.steps(small_photo(stride), sv.KMeans(k=4, restarts=2, start=start)):
        offsets = step.space.planes.T - step.centers[step.labels().ravel() - 1]
        assert step.cost == pytest.approx((offsets**2).sum(), rel=1e-4)


def test_the_cheapest_restart_wins():
    points = np.random.default_rng(1).random((300, 2))
    steps = list(sv.steps(sv.Points(points), sv.KMeans(k=9, restarts=6, start="random")))
    ends = {step.restart: step.cost for step in steps[:-1]}
    assert len(set(ends.values())) == 6
    assert steps[-1].result.cost == min(ends.values())


def test_a_wide_epsilon_stops_sooner():
    wide, narrow = (
        len(list(sv.steps(small_photo(), sv.KMeans(restarts=1, epsilon=epsilon))))
        for epsilon in (20, 0)
    )
    assert wide < narrow


@pytest.mark.parametrize("start", ["k-means++", "random"])
@pytest.mark.parametrize("side", [10, 300])
def test_fewer_colours_than_centres_is_explained(start, side):
    pixels = np.full((side, side, 3), 200, np.uint8)
    pixels[: side // 10] = 10, 90, 30
    result = sv.segment(pixels, sv.KMeans(k=4, start=start))
    assert_valid(result)
    assert sorted(result.sizes / side**2) == [0.1, 0.9]
    assert "only 2 distinct values" in result.notes[0]


def test_sampling_does_not_miss_a_few_striking_pixels():
    pixels = np.full((600, 600, 3), 128, np.uint8)
    pixels[300, 300:302] = 255, 0, 0
    assert sorted(sv.segment(pixels, sv.KMeans(k=2)).sizes) == [2, 359_998]


def test_fitted_centres_keep_their_ids_on_another_image():
    pixels, _ = bands()
    first = sv.segment(pixels, sv.KMeans(k=3), features=sv.Features(position=0.01))
    for columns in slice(0, 12), slice(12, 24), slice(24, 36):
        again = sv.segment(pixels[:, columns], first.fitted)
        assert np.array_equal(again.labels, first.labels[:, columns])
        np.testing.assert_allclose(again.centers, first.centers)


def test_points_far_from_zero_keep_their_precision():
    result = sv.cluster(1.7e12 + np.array([0, 1, 10, 11]), sv.KMeans(k=2))
    assert sorted(result.centers.ravel() - 1.7e12) == [0.5, 10.5]


def test_more_than_two_billion_distance_terms():
    random = np.random.default_rng(0)
    centres, truth = random.random((1024, 8)), random.integers(0, 1024, 270_000)
    assert truth.size * centres.size > 2**31
    result = sv.cluster(centres[truth], sv.KMeans(centers=centres, max_iterations=0))
    assert np.array_equal(result.labels, truth + 1)


def test_public_point_set(test_data):
    from scipy.io.arff import loadarff

    x, y, truth = zip(*loadarff(test_data / "points" / "R15.arff")[0], strict=True)
    assert agreement(sv.cluster(np.c_[x, y], sv.KMeans(k=15)).labels, truth) > 0.99


def test_it_stops_in_the_same_round_as_plain_lloyd():
    points = np.random.default_rng(2).normal(size=(500, 2))
    for epsilon in 0, 0.02, 0.2:
        plain = list(kmeans(points, points[:4], epsilon))
        steps = list(sv.steps(sv.Points(points), sv.KMeans(centers=points[:4], epsilon=epsilon)))
        assert len(steps) == 2 * len(plain)  # An update between assignments, and the last word.
        np.testing.assert_allclose(steps[-1].result.centers, plain[-1][1], atol=1e-5)


def test_a_centre_with_no_points_moves_to_the_worst_served_point():
    result = sv.cluster([0, 1, 10, 11, 30], sv.KMeans(centers=[[0], [10], [1000]]))
    assert result.centers.ravel().tolist() == [0.5, 10.5, 30]


def test_spread_starts_are_drawn_by_squared_distance(monkeypatch):
    monkeypatch.setattr(starts, "_CANDIDATES", 1)  # The draw alone, without the greedy choice.
    planes, random = np.array([[0, 1, 3]], np.float32), np.random.default_rng(0)
    pairs = np.array([starts.spread_centres(planes, None, 2, random).ravel() for _ in range(1500)])
    assert (pairs[pairs[:, 0] == 0, 1] == 3).mean() == pytest.approx(9 / 10, abs=0.04)
    assert (pairs[pairs[:, 0] == 3, 1] == 0).mean() == pytest.approx(9 / 13, abs=0.06)


def test_spread_starts_find_a_few_far_points():
    points = np.r_[np.random.default_rng(0).normal(size=5000), 1e3, 2e3, 3e3]
    for seed in range(5):
        start = next(sv.steps(sv.Points(points), sv.KMeans(k=4, seed=seed)))
        assert sorted(start.centers.ravel())[1:] == [1e3, 2e3, 3e3]


def test_the_weighted_sample_stands_for_all_the_points():
    planes = np.random.default_rng(0).normal(size=(1, 200_000)).astype(np.float32)
    planes[0, :10] = 1e4
    sample, weights = starts.weighted_sample(planes, 3, 0)
    assert weights.sum() == pytest.approx(200_000, rel=1e-3)
    assert np.average(sample[0].clip(-9, 9) ** 2, weights=weights) == pytest.approx(1, rel=0.06)


@pytest.mark.parametrize("start", ["k-means++", "random"])
def test_starts_are_distinct_points_and_follow_the_seed(start):
    points = sv.Points(np.r_[np.zeros(200), np.arange(1, 30)])
    each = [next(sv.steps(points, sv.KMeans(k=4, start=start, seed=n))).centers for n in range(6)]
    assert all(len(np.unique(centres)) == 4 for centres in each)
    assert len({centres.tobytes() for centres in each}) > 2


def test_shared_centres_keep_their_order_under_any_seed():
    values = np.repeat([[0.0, 1], [50, 0], [100, 2]], 20, axis=0)
    for seed in range(5):
        fitted = sv.KMeans(k=3, seed=seed).fitted_to(values, np.array([2.0, 1]))
        np.testing.assert_allclose(fitted.centers, values[::20])
