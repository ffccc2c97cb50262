"""The loops that search for near points, against plain sums, on signed data of awkward sizes."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from segviewer.methods.kmeans.kernels import Membership, nearest_centres
from segviewer.methods.meanshift import reference
from segviewer.methods.meanshift.fast.bins import binned
from segviewer.methods.meanshift.fast.density import build_density
from segviewer.methods.meanshift.fast.votes import nearest_climbers
from segviewer.methods.meanshift.fast.windows import evaluate


def slanted_cloud(count, axes, seed=0):
    random = np.random.default_rng(seed)
    mixed = random.normal(size=(count, 2)) @ random.normal(size=(2, axes))
    return (mixed + random.normal(-30, 0.2, (count, axes))).astype(np.float32)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(("count", "axes"), [(1, 1), (63, 2), (129, 18), (40_001, 3)])
def test_sums_kept_through_many_moves_are_those_made_afresh(count, axes, is_weighted):
    points, random = slanted_cloud(count, axes), np.random.default_rng(1)
    planes = np.ascontiguousarray(points.T)
    weights = random.uniform(1, 9, count).astype(np.float32) if is_weighted else None
    shares, membership = weights if is_weighted else np.ones(count), Membership(planes, weights)
    centres = random.normal(-30, 1, (5, axes))
    for pace in 0, 2, 0.01, 0.3, 0:
        centres = centres + pace * random.normal(size=centres.shape)
        found, squares = membership.assign(centres), cdist(points, centres, "sqeuclidean")
        owners = nearest_centres(planes, centres)
        np.testing.assert_allclose(squares[np.arange(count), owners], squares.min(1), atol=1e-3)
        members = (owners == np.arange(5)[:, None]) * shares.astype(float)
        assert np.array_equal(found.sizes, members.sum(axis=1))
        np.testing.assert_allclose(found.sums, members @ points, atol=2e-3)
        assert found.cost == pytest.approx(shares @ squares.min(axis=1), rel=1e-3)


@pytest.mark.parametrize("voters", [1, 6])
@pytest.mark.parametrize(("count", "axes"), [(3, 1), (65, 3), (1100, 2), (700, 21)])
def test_the_nearest_climbers_vote_as_a_plain_search_finds(count, axes, voters):
    starts, points = np.split(slanted_cloud(count + 500, axes), [count])
    modes = (starts[:, 0] > np.median(starts[:, 0])).astype(np.int32)
    distances = cdist(points, starts)
    ranked, bandwidth = distances.argsort(axis=1)[:, :voters], np.quantile(distances.min(1), 0.9)
    nearest, is_sure = nearest_climbers(starts, modes, points, bandwidth, voters)
    assert np.array_equal(nearest, ranked[:, 0])
    agreed = np.ptp(modes[ranked], axis=1) == 0
    assert np.array_equal(is_sure, agreed & (distances.min(axis=1) < bandwidth))


@pytest.mark.parametrize(("kernel", "h"), [("epanechnikov", 3), ("gaussian", 1.2)])
@pytest.mark.parametrize("axes", [6, 16, 21])
def test_windows_along_principal_axes_shift_as_plain_ones_do(kernel, h, axes):
    points = slanted_cloud(5000, axes)
    density = build_density(binned(points.T.copy(), 1e-3), h, kernel == "gaussian", 0)
    assert density.bearings.matrix.size
    places, window = points[:20] + 0.1, (points.astype(float), h, kernel)
    heights, shifts = evaluate(density, places)
    np.testing.assert_allclose(heights, [reference.density(y, *window) for y in places], rtol=1e-3)
    means = [reference.window_mean(y, *window) for y in places]
    np.testing.assert_allclose(places + shifts, means, atol=2e-3)
