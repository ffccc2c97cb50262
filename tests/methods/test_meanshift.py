import numpy as np
import pytest
from examples import agreement, assert_valid, bands, sample, small_photo
from scipy.spatial.distance import cdist
from scipy.stats import norm
from sklearn.cluster import MeanShift as Peer

import segviewer as sv
from segviewer import pipeline
from segviewer.core.cache import Cache
from segviewer.methods.meanshift import reference
from segviewer.methods.meanshift.fast.bins import binned, unbinned
from segviewer.methods.meanshift.fast.density import build_density
from segviewer.methods.meanshift.fast.joint import PixelGrid
from segviewer.methods.meanshift.fast.modes import find_modes
from segviewer.methods.meanshift.fast.windows import evaluate

every_kernel = pytest.mark.parametrize("kernel", ["epanechnikov", "gaussian"])


def bells(count, share, gap):
    """Two unit normal distributions, sampled evenly, so that the density has no ripples."""
    sizes = int(count * share), count - int(count * share)
    first, second = (norm.ppf((np.arange(size) + 0.5) / size) for size in sizes)
    return np.concatenate([first, second + gap])[:, None]


def climbed_from(points, method, starts):
    paths = list(sv.steps(sv.Points(points), method))[-1].terrain.alone()
    firsts = paths.climb(starts)
    return paths.places[paths.ends[firsts]]


def share_that_agrees(source, method, features=None, probes=100):
    last = list(sv.steps(source, method, features=features, merging=None))[-1]
    space, result = last.space, last.result
    points, axes = space.planes.T.astype(float), len(space.axes)
    h = result.settings.method.bandwidth
    if method.spatial_bandwidth:
        points = np.c_[points, space.tokens.positions().T]
    modes = space.weighted(space.tokens.pick(result.filtered).reshape(-1, axes))
    chosen = np.random.default_rng(0).choice(len(points), probes, replace=False)
    window = h, method.kernel, method.spatial_bandwidth
    ends = np.array([reference.climb(points[i], points, *window, 1e-3) for i in chosen])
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
    clusters, modes = reference.mean_shift(points, 1.5, kernel)
    assert np.array_equal(result.labels, clusters + 1)
    np.testing.assert_allclose(result.centers, modes, atol=3e-3)


@every_kernel
@pytest.mark.parametrize("shape", [(2000, 0.47, 3.2), (2001, 0.5, 3.2), (30_000, 0.45, 3.3)])
def test_a_valley_between_two_bells_is_no_mode(kernel, shape):
    result = sv.cluster(bells(*shape) - 40, sv.MeanShift(bandwidth=1, kernel=kernel))
    assert len(result.centers) == 2


@pytest.mark.parametrize("count", [2000, 20_000])
@pytest.mark.parametrize(("gap", "maxima"), [(2.96, 1), (2.975, 2)])
def test_a_shoulder_is_no_mode_until_it_is_a_maximum(count, gap, maxima):
    points = bells(count, 0.49, gap)
    along = np.linspace(0, 3, 151)
    heights = np.array([reference.density(x, points, 1, "gaussian") for x in along])
    assert (np.diff(np.sign(np.diff(heights))) < 0).sum() == maxima
    slanted = points * [0.6, -0.8]
    assert len(sv.cluster(slanted, sv.MeanShift(bandwidth=1, kernel="gaussian")).centers) == maxima


@pytest.mark.parametrize(("kernel", "h"), [("epanechnikov", 2), ("gaussian", 1)])
def test_a_dot_in_perfect_balance_joins_one_side(kernel, h):
    points = np.array([[0, -2]] * 9 + [[0, 0]] + [[0, 2]] * 9)
    assert sorted(sv.cluster(points, sv.MeanShift(bandwidth=h, kernel=kernel)).sizes) == [9, 10]


@pytest.mark.parametrize(
    ("kernel", "h", "gap"), [("epanechnikov", 1.8, 2.5), ("gaussian", 1, 2.95)]
)
def test_a_shoulder_is_no_mode_in_the_joint_domain(kernel, h, gap):
    values = np.random.default_rng(0).permutation(bells(256, 0.48, gap)).reshape(16, 16)
    method = sv.MeanShift(bandwidth=h * 100 / np.ptp(values), spatial_bandwidth=500, kernel=kernel)
    assert share_that_agrees(values.astype(np.float32), method, probes=30) >= 0.96
    if kernel == "gaussian":
        assert len(sv.segment(values.astype(np.float32), method, merging=None).centers) == 1


@pytest.mark.parametrize("count", [300, 9000], ids=["exact", "binned"])
def test_gaussian_paths_from_far_away_end_where_plain_ones_do(count):
    random = np.random.default_rng(1)
    centres = np.array([[0, 0], [-9, 14], [12, 9], [3, -15], [-14, -6]])
    points = random.normal(centres.repeat(count // 5, axis=0), 0.7)
    starts = random.uniform(-150, 150, (40, 2))
    ends = climbed_from(points, sv.MeanShift(bandwidth=1, kernel="gaussian"), starts)
    plain = [reference.climb(start, points, 1, "gaussian") for start in starts]
    np.testing.assert_allclose(ends, plain, atol=0.01)


def test_a_crowd_pulls_a_lone_dot_from_beyond_five_bandwidths():
    crowd = np.random.default_rng(0).normal(0, 0.01, 400_000)
    method = sv.MeanShift(bandwidth=1, kernel="gaussian")
    assert len(sv.cluster(np.append(crowd, 5.2), method).centers) == 1
    assert len(sv.cluster(np.append(crowd, 7), method).centers) == 2


@pytest.mark.parametrize(("apart", "modes"), [(0.45, 1), (0.55, 2)])
def test_ends_within_half_a_bandwidth_are_one_mode_at_the_denser(apart, modes):
    ends = np.float32([[0, 0], [0, 4 * apart]])
    found = find_modes(ends, np.array([1.0, 2.0]), 4)
    assert len(found.places) == modes
    assert np.array_equal(found.places[0], ends[1])


def test_close_maxima_of_a_flat_window_are_one_cluster():
    points = np.array([0, 0.8, 0.8, 0.8, 1.6])  # Paths rest at 0.6, 0.8 and 1.
    method = sv.MeanShift(bandwidth=0.99)
    assert len(sv.cluster(points, method).centers) == 1


@pytest.mark.parametrize(("apart", "regions"), [(0.45, 1), (0.55, 2)])
def test_touching_pixels_whose_ends_are_within_half_a_bandwidth_join(apart, regions):
    ends = np.float32([[[0, 0, 6 * apart, 6 * apart]] * 2])
    for planes in ends, np.ascontiguousarray(ends.swapaxes(1, 2)):
        assert PixelGrid(planes, None, 6, 2, False).connect(planes)[1] == regions


@every_kernel
def test_a_pixels_path_is_the_plain_one_shift_by_shift(kernel):
    step = next(
        sv.steps(small_photo(8), sv.MeanShift(bandwidth=7, spatial_bandwidth=4, kernel=kernel))
    )
    points = np.c_[step.space.planes.T, step.space.tokens.positions().T].astype(float)
    for start in points[::397]:
        path = step.terrain.path(int(start[-2]), int(start[-1]))
        plain = [reference.window_mean(place, points, 7, kernel, 4) for place in path[:3, :-1]]
        np.testing.assert_allclose(path[1:4, :-1], plain[: len(path) - 1], atol=0.25)
        assert path[0, -1] == pytest.approx(reference.density(start, points, 7, kernel, 4), 0.04)


def test_specks_are_counted_apart():
    points = np.concatenate([np.zeros(1200), np.full(1200, 9), [30, 40, 50]])
    last = list(sv.steps(sv.Points(points), sv.MeanShift(bandwidth=1)))[-1]
    assert "2 modes, and 3 with under 0.1% each" in last.text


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
    modes = step.basins.modes[step.clusters()[step.climbers]]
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

    window = points.astype(float), h, kernel, h if spatial else None
    np.testing.assert_allclose(heights, [reference.density(y, *window) for y in places], rtol=1e-3)
    means = [reference.window_mean(y, *window) for y in places]
    np.testing.assert_allclose(places + shifts, means, atol=1e-3)


@pytest.mark.parametrize("tokens", [sv.Pixels(), sv.Superpixels(count=4000)], ids=lambda t: t.name)
def test_bins_kept_from_other_bandwidths_change_no_label(tokens):
    image, cache = sv.Image(small_photo(3)), Cache()
    spatial = None if tokens.name == "pixels" else 12
    for bandwidth in 8, 8.2, 11, 8.1:
        method = sv.MeanShift(bandwidth=bandwidth, spatial_bandwidth=spatial)
        settings = sv.Settings(method=method, tokens=tokens)
        warm = pipeline.finish(pipeline.run(image, settings, cache))
        assert np.array_equal(warm.labels, sv.segment(image, settings).labels)


def test_bins_near_a_border_climb_for_themselves():
    random = np.random.default_rng(0)
    points = random.normal(size=(30_000, 2)) + 3.5 * random.integers(0, 2, (30_000, 2))
    method = sv.MeanShift(bandwidth=1.2)
    basins = list(sv.steps(sv.Points(points), method))[-1].basins
    ends = climbed_from(points, method, basins.bins.points)
    assert (np.linalg.norm(ends - basins.modes[basins.of_bin], axis=1) > 1.2).mean() < 0.01


def test_binning_does_not_sharpen_a_gaussian_density():
    points, places = bells(20_000, 0.5, 0).astype(np.float32), np.array([[0.0], [2], [3]])
    heights = evaluate(build_density(binned(points.T, 0.5), 1, True, 0), places)[0]
    plain = np.array([reference.density(y, points, 1, "gaussian") for y in places])
    np.testing.assert_allclose(heights / heights[0], plain / plain[0], rtol=0.003)


@pytest.mark.parametrize(("kernel", "axes", "h"), [("epanechnikov", 3, 1.3), ("gaussian", 6, 1.6)])
def test_the_modes_of_binned_points_are_where_plain_paths_rest(kernel, axes, h):
    points = np.random.default_rng(0).normal(-50, 1.3, (20_000, axes))
    mode = sv.cluster(points, sv.MeanShift(bandwidth=h, kernel=kernel)).centers[0]
    shift = reference.window_mean(mode, points, h, kernel) - mode
    assert np.linalg.norm(shift) < 0.0012 * h


@every_kernel
def test_superpixels_agree_with_plain_mean_shift_in_the_joint_domain(kernel):
    method = sv.MeanShift(bandwidth=4, spatial_bandwidth=12, kernel=kernel)
    last = list(sv.steps(small_photo(4), method, tokens=sv.Superpixels(count=200), merging=None))[
        -1
    ]
    points = np.c_[last.space.planes.T, last.space.tokens.positions().T].astype(float)
    ends = np.array([reference.climb(y, points, 4, kernel, 12, 1e-4) for y in points])
    modes = last.space.weighted(last.result.centers)[last.clusters()]
    assert (np.linalg.norm(ends[:, :3] - modes, axis=1) < 2).mean() > 0.97


def test_the_automatic_gaussian_bandwidth_is_narrower_to_smooth_as_much():
    flat, gaussian = (
        sv.segment(small_photo(8), sv.MeanShift(kernel=kernel)).settings.method.bandwidth
        for kernel in ("epanechnikov", "gaussian")
    )
    assert gaussian == pytest.approx(flat / 5**0.5, rel=0.05)  # Equal variance along one axis.
