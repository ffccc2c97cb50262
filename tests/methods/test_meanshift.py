import numpy as np
import pytest
from examples import agreement, assert_valid, bands, sample, small_photo
from scipy.spatial.distance import cdist
from sklearn.cluster import MeanShift as Peer

import segviewer as sv
from segviewer import pipeline
from segviewer.core.cache import Cache
from segviewer.methods.meanshift.bins import binned, unbinned
from segviewer.methods.meanshift.density import build_density, evaluate

every_kernel = pytest.mark.parametrize("kernel", ["epanechnikov", "gaussian"])


def plain_climb(start, points, windows, kernel):
    """Return a path's end, in float64 over every point. `windows` pairs axes with a bandwidth."""
    scaled = [(axes, points[:, axes] / h, h) for axes, h in windows]
    here = start
    for _ in range(500):
        weights = 1.0
        for axes, others, h in scaled:
            squared = cdist(here[None, axes] / h, others, "sqeuclidean")[0]
            weights = weights * (np.exp(-squared / 2) if kernel == "gaussian" else squared <= 1)
        previous, here = here, weights @ points / weights.sum()
        if np.linalg.norm(here - previous) < 1e-3 * windows[0][1]:
            break
    return here


def share_that_agrees(source, method, features=None, probes=100):
    last = list(sv.steps(source, method, features=features, merging=None))[-1]
    space, result = last.space, last.result
    points, axes = space.planes.T.astype(float), len(space.axes)
    h = result.settings.method.bandwidth
    windows = [(slice(0, axes), h)]
    if method.spatial_bandwidth:
        points = np.c_[points, space.tokens.positions().T]
        windows.append((slice(axes, None), method.spatial_bandwidth))
    modes = space.weighted(space.tokens.pick(result.filtered).reshape(-1, axes))
    chosen = np.random.default_rng(0).choice(len(points), probes, replace=False)
    ends = np.array([plain_climb(points[i], points, windows, method.kernel) for i in chosen])
    return (np.linalg.norm(ends[:, :axes] - modes[chosen], axis=1) <= h).mean()


@pytest.mark.parametrize(
    "method",
    [
        sv.MeanShift(bandwidth=6),
        sv.MeanShift(bandwidth=3, kernel="gaussian"),
        sv.MeanShift(bandwidth=7, spatial_bandwidth=8),
        sv.MeanShift(bandwidth=4, spatial_bandwidth=3, kernel="gaussian"),
    ],
    ids=repr,
)
@pytest.mark.parametrize("name", ["coffee", "cat"])
def test_photographs_agree_with_plain_mean_shift(name, method):
    assert share_that_agrees(sample(name).pixels[::4, ::4], method) >= 0.97


@pytest.mark.parametrize("spatial", [None, 5])
@pytest.mark.parametrize("features", [{"position": 1}, {"texture": 1}, {"color_space": "ab"}])
def test_other_features_agree_with_plain_mean_shift(features, spatial):
    method = sv.MeanShift(spatial_bandwidth=spatial)
    assert share_that_agrees(small_photo(6), method, sv.Features(**features)) >= 0.95


@every_kernel
def test_a_few_dots_end_exactly_where_plain_paths_do(kernel):
    random = np.random.default_rng(0)
    points = random.normal(size=(150, 2)) + 6 * random.integers(0, 2, (150, 2))
    result = sv.cluster(points, sv.MeanShift(bandwidth=1.5, kernel=kernel))
    ends = np.array([plain_climb(p, points, [(slice(None), 1.5)], kernel) for p in points])
    assert np.linalg.norm(result.centers[result.labels - 1] - ends, axis=1).max() < 0.75


def test_a_level_ridge_does_not_chain_into_one_far_mode():
    points = np.arange(200) / 10
    result = sv.cluster(points, sv.MeanShift(bandwidth=1.05))
    assert np.abs(result.centers[result.labels - 1, 0] - points)[20:-20].max() <= 1.05
    assert np.diff(np.sort(result.centers[:, 0])).min() >= 1.05 / 2


def test_berkeley_photographs_agree_with_plain_mean_shift(test_data):
    paths = sorted((test_data / "bsds500").rglob("*.jpg"))[::50]
    photographs = [sv.read_image(path).pixels[::2, ::2] for path in paths]
    assert np.mean([share_that_agrees(p, sv.MeanShift(), probes=50) for p in photographs]) >= 0.97


def test_modes_match_scikit_learns():
    random = np.random.default_rng(0)
    points = random.normal(size=(240, 2)) + 9 * random.integers(0, 2, (240, 2))
    ours = sv.cluster(points, sv.MeanShift(bandwidth=3)).centers
    theirs = Peer(bandwidth=3).fit(points).cluster_centers_
    assert len(ours) == len(theirs) == 4
    assert cdist(ours, theirs).min(axis=1).max() < 0.1


@every_kernel
@pytest.mark.parametrize("count", [1000, 20_000], ids=["exact", "binned"])
def test_a_tail_belongs_to_the_mode_that_it_climbs_to(kernel, count):
    tail = 10 * (1 - np.sqrt(1 - np.linspace(0, 0.99, count)))  # Thins out from 0 to 9.
    points = np.append(tail, np.full(count // 5, 12.0))
    method = sv.MeanShift(bandwidth=0.5 if kernel == "gaussian" else 1, kernel=kernel)
    assert agreement(sv.cluster(points, method).labels, points > 10) == 1


@every_kernel
@pytest.mark.parametrize("spatial", [None, 3])
def test_every_token_gets_a_label_under_a_tiny_bandwidth(kernel, spatial):
    pixels, _ = bands(60, 60)
    image = sv.Image(pixels, next_frame=np.roll(pixels, 1, 1), extra=pixels[..., 0])
    features = sv.Features(
        intensity=1, position=1, texture=1, motion=1, size=1, orientation=1, extra=1
    )
    method = sv.MeanShift(bandwidth=0.01, kernel=kernel, spatial_bandwidth=spatial)
    result = sv.segment(image, method, features=features)
    assert_valid(result)
    assert result.labels.all()


@every_kernel
def test_the_automatic_bandwidth_stays_positive(kernel):
    flat = sv.segment(np.full((9, 9), 7, np.uint8), sv.MeanShift(kernel=kernel))
    greys = sv.segment(np.uint8([[0, 0, 0, 90], [90, 90, 200, 200]]), sv.MeanShift(kernel=kernel))
    assert (len(flat.centers), len(greys.centers) <= 3) == (1, True)
    assert min(flat.settings.method.bandwidth, greys.settings.method.bandwidth) > 0


@pytest.mark.parametrize("stride", [12, 4], ids=["exact", "binned"])
def test_drawn_paths_end_at_their_tokens_modes(stride):
    step = list(sv.steps(small_photo(stride), sv.MeanShift(bandwidth=8)))[-1]
    modes = step.modes[step.clusters()[step.climbers]]
    assert np.array_equal(step.trail[-1], modes)
    assert np.linalg.norm(step.trail[-2] - modes, axis=1).max() <= 8


def test_the_joint_domain_parts_equal_colours_that_lie_apart():
    pixels, truth = bands()
    pixels[:, 24:] = pixels[:, :12]
    assert len(sv.segment(pixels, sv.MeanShift(bandwidth=10)).centers) == 2
    joint = sv.segment(pixels, sv.MeanShift(bandwidth=10, spatial_bandwidth=4))
    assert agreement(joint.labels, truth) == 1
    assert joint.filtered[:, :12].std(axis=(0, 1)).max() < 0.3


@pytest.mark.parametrize("axes", [1, 2, 3, 5])
def test_bins_are_the_cells_of_a_plain_grid_on_both_sides_of_zero(axes):
    reach = {1: 3000, 2: 90, 3: 14, 5: 3}[axes]
    points = np.random.default_rng(axes).integers(-reach, reach + 1, (axes, 60_000))
    bins = binned(points.astype(np.float32), 1.0)
    assert len(bins.points) == np.unique(points, axis=1).shape[1]
    assert np.array_equal(bins.points[bins.members], points.T)


@pytest.mark.parametrize("kernel", ["epanechnikov", "gaussian"])
def test_clouds_that_mirror_each_other_stay_apart(kernel):
    centres = np.array([[-40, 25], [40, 25], [-40, -25], [40, -25]])
    points = np.random.default_rng(0).normal(centres.repeat(2000, axis=0), 2)
    result = sv.cluster(points, sv.MeanShift(bandwidth=8, kernel=kernel))
    assert np.abs(result.centers[result.labels - 1] - centres.repeat(2000, axis=0)).max() < 1


@every_kernel
@pytest.mark.parametrize(("features", "spatial"), [(1, 0), (2, 0), (3, 0), (7, 0), (1, 2), (4, 2)])
def test_the_density_and_the_shift_match_their_definitions(kernel, features, spatial):
    random = np.random.default_rng(features)
    points = random.normal(size=(2500, features + spatial)).astype(np.float32)
    places, h = points[:20] + 0.1, 1.5
    density = build_density(unbinned(points.T), h, kernel == "gaussian", spatial)
    heights, shifts = evaluate(density, places)

    squares = ((points - places[:, None]).astype(float) / h) ** 2
    parts = np.array([squares[..., :features].sum(-1), squares[..., features:].sum(-1)])
    profile = (np.exp(-parts / 2) if kernel == "gaussian" else np.maximum(1 - parts, 0)).prod(0)
    weights = profile if kernel == "gaussian" else profile > 0
    np.testing.assert_allclose(heights, profile.sum(1), rtol=1e-3)
    np.testing.assert_allclose(
        shifts, weights @ points / weights.sum(1)[:, None] - places, atol=1e-3
    )


@pytest.mark.parametrize("tokens", [sv.Pixels(), sv.Superpixels(count=4000)], ids=lambda t: t.name)
def test_bins_kept_from_other_bandwidths_change_no_label(tokens):
    image, cache = sv.Image(small_photo(3)), Cache()
    spatial = None if tokens.name == "pixels" else 12
    for bandwidth in 8, 8.2, 11, 8.1:
        method = sv.MeanShift(bandwidth=bandwidth, spatial_bandwidth=spatial)
        settings = sv.Settings(method=method, tokens=tokens)
        warm = pipeline.finish(pipeline.run(image, settings, cache))
        assert np.array_equal(warm.labels, sv.segment(image, settings).labels)
