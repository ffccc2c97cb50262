"""The edge-strength map, and the affinity that is built on it."""

import cv2
import numpy as np
import pytest
from examples import bands, sample, small_photo

import segviewer as sv
from segviewer.core.cache import Cache
from segviewer.core.groups import group_means
from segviewer.graphs.intervening import ContourTerm
from segviewer.maps import cues
from segviewer.maps.catalog import Maps
from segviewer.maps.contours import _reduced, _reduced_shape
from segviewer.maps.half_discs import ANGLES, half_disc_contrast
from segviewer.settings.levels import Levels


def contours(pixels, **parts):
    return Maps(sv.Image(pixels, **parts), Levels(), Cache()).contours()


def halves(left, right, shape=(64, 96)):
    is_left = np.indices(shape)[1] < shape[1] // 2
    return np.where(is_left[..., None], left, right).astype(np.uint8)


def plain_half_disc_contrast(shares, radius, row, column, angle):
    """χ² between two histograms. Pixels within half a wedge of the cut lie on both sides."""
    sides = np.zeros((2, len(shares)))
    cut = angle * np.pi / ANGLES
    for down, across in np.ndindex(2 * radius + 1, 2 * radius + 1):
        down, across = down - radius, across - radius
        if 0 < down**2 + across**2 <= radius**2 + 1:
            off_cut = np.arcsin(np.sin(np.arctan2(down, across) - cut))
            share = np.clip(0.5 + off_cut * ANGLES / np.pi, 0, 1)
            sides += np.outer([share, 1 - share], shares[:, row + down, column + across])
    one, other = sides / sides.sum()
    return np.sum((one - other) ** 2 / (one + other + 0.02))


@pytest.mark.parametrize("radius", [2, 4])
def test_half_discs_match_a_plain_count(radius):
    shares = np.random.default_rng(0).dirichlet([0.2] * 5, (14, 15)).transpose(2, 0, 1)
    shares[0, :11] = 0  # A bin that whole rows lack is skipped.
    shares = np.ascontiguousarray(shares / shares.sum(axis=0), np.float32)
    fast = half_disc_contrast(shares, radius)
    for row, column in (4, 4), (9, 7):
        plain = [plain_half_disc_contrast(shares, radius, row, column, a) for a in range(ANGLES)]
        assert fast[:, row, column] == pytest.approx(plain, abs=1e-5)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ([40], [200]),
        ([200, 60, 60], [40, 130, 60]),
        ([220, 20], [20, 220]),
        ([220, 20, 20, 20, 120, 0, 0], [20, 220, 20, 120, 20, 0, 0]),
    ],
    ids=["grey", "colour", "two channels of equal mean", "seven channels of equal mean"],
)
def test_a_step_gives_one_thin_line(left, right):
    strength = contours(halves(left, right))[0]
    assert strength[:, 47:49].max(axis=1).min() > 0.1
    assert np.delete(strength, [47, 48], axis=1).max() < 0.02


def test_a_change_of_texture_is_stronger_than_the_texture_itself():
    rows, columns = np.indices((96, 128))
    stripes = 128 + 60 * np.sin(np.where(columns < 64, rows, columns) * 2 * np.pi / 5)
    strength = contours(stripes.astype(np.uint8))[0, 16:-16]
    within = np.hstack([strength[:, 12:44], strength[:, 84:-12]])
    assert strength[:, 58:70].max(axis=1).mean() > 3 * within.max()


def test_a_flat_image_has_no_edges():
    assert not contours(np.full((40, 50, 3), 90, np.uint8)).any()


@pytest.mark.parametrize("shape", [(1, 1), (1, 20, 3), (20, 1, 2), (3, 3, 7), (1, 200_000)])
def test_any_shape_has_a_map(shape):
    strength = contours(np.random.default_rng(0).random(shape))
    assert strength.shape == (1, *shape[:2])
    assert strength.dtype == np.float32
    assert 0 <= strength.min() <= strength.max() <= 1


@pytest.mark.parametrize("shape", [(64, 96), (500, 700)])
def test_left_out_pixels_have_no_say(shape):
    pixels, mask = halves([40], [200], shape), np.ones(shape, bool)
    mask[11:31, 9:24] = False
    strength = contours(pixels, mask=mask)
    assert np.array_equal(strength, contours(np.where(mask, pixels[..., 0], 255), mask=mask))
    assert strength[0, :, :35].max() < 0.01
    assert not contours(pixels, mask=np.zeros(shape, bool)).any()


def test_a_larger_copy_has_the_same_contours():
    pixels = sample("coffee").pixels
    small, large = contours(pixels)[0], contours(pixels.repeat(3, 0).repeat(3, 1))[0]
    reduced = cv2.resize(large, small.shape[::-1], interpolation=cv2.INTER_AREA)
    assert np.corrcoef(small.ravel(), reduced.ravel())[0, 1] > 0.95


def test_no_line_slips_through_a_slanting_contour():
    places = np.indices((9, 9), np.int32).reshape(2, -1)
    first, second = np.indices((81, 81), np.int32).reshape(2, -1)
    between = ContourTerm(np.eye(9, dtype=np.float32), places, 1).between(first, second)
    side = np.sign(places[0] - places[1])
    assert between[side[first] != side[second]].all()
    assert not between[np.minimum(*(places[0] - places[1])[[first, second]]) > 1].any()


def test_the_contour_multiplies_the_affinity_by_its_own_term():
    pixels, plain = small_photo(12), sv.NormalizedCut(regions=2, graph="adjacent", sigma_color=50)
    before, after = (
        sv.segment(pixels, method, tokens=sv.Pixels()).affinity.toarray()
        for method in (plain, plain.replace(sigma_contour=0.2))
    )
    strength = contours(pixels).ravel()
    factors = np.exp(-(np.maximum.outer(strength, strength) ** 2) / (2 * 0.2**2))
    assert factors.min() < 0.5
    assert np.allclose(after, before * factors, rtol=1e-4, atol=0)


@pytest.mark.parametrize("graph", ["adjacent", "radius", "nearest", "all"])
@pytest.mark.parametrize("method", [sv.NormalizedCut, sv.MinCut])
def test_contours_alone_guide_a_cut_on_any_graph(method, graph):
    pixels = halves([60], [180], (60, 160))[:, 40:]  # The step is off the middle.
    blind = method(regions=2, graph=graph, sigma_color=1e6, sigma_contour=0.05)
    labels = sv.segment(pixels, blind, tokens=sv.Superpixels(count=72)).labels
    assert np.array_equal(labels == labels[0, 0], pixels[..., 0] == 60)


def test_contours_guide_a_cut_on_an_image_larger_than_their_map():
    pixels, truth = bands(600, 900)
    blind = sv.NormalizedCut(regions=3, sigma_color=1e6, sigma_contour=0.05)
    assert sv.score(sv.segment(pixels, blind).labels, truth, boundaries=False).covering > 0.99


def test_dots_have_no_contours():
    with pytest.raises(sv.Error, match=r"sigma_contour.*dots do not lie in an image"):
        sv.cluster(np.eye(4), sv.NormalizedCut(sigma_contour=0.1))


@pytest.mark.parametrize("seed", range(6))
def test_areas_are_averaged_as_opencv_does(seed):
    random = np.random.default_rng(seed)
    planes = random.random((2, *random.integers(3, 60, 2)), np.float32)
    shape = _reduced_shape(planes.shape[1:], 2 ** (1 + seed % 3))
    expected = [cv2.resize(plane, shape[::-1], interpolation=cv2.INTER_AREA) for plane in planes]
    np.testing.assert_allclose(_reduced(planes, shape), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_a_regions_histogram_is_the_mean_of_its_pixels_shares(seed):
    random = np.random.default_rng(seed)
    cue = random.uniform(0, cues.BINS, (20, 50)).astype(np.float32)
    regions = random.integers(-1, 4, (20, 2), np.int32).repeat(25, axis=1)
    shares = cues.bin_shares(cue)
    expected = [shares[:, regions == region].mean(axis=1) for region in range(4)]
    np.testing.assert_allclose(cues.histograms_of(cue, regions, 4), expected, atol=1e-6)
    np.testing.assert_allclose(group_means(shares, regions, 4)[0], expected, atol=1e-6)
