"""Version 1 settings, with the segment sizes that segviewer 0.1 gave for them."""

import numpy as np
import pytest
from examples import sample

import segviewer as sv
from segviewer.settings.saved import from_saved, to_saved

TISSUE, COINS = sample("tissue").pixels[::4, ::4], sample("coins").pixels[..., 0]
SPARSE = np.random.default_rng(0).gamma(1, 130, (80, 80)).astype(np.uint16) + 100
SPARSE[:4, :4] = 1500
CASES = {
    "typed levels clip": (TISSUE, {"levels": {"black": 60, "white": 180}}),
    "one typed level clips": (COINS, {"levels": {"white": 127}}),
    "grey as RGB": (np.dstack([COINS] * 3), {}),
    "a bright tail": (SPARSE, {"method": {"name": "kmeans"}, "features": {"position": 1}}),
    "floats": (SPARSE / 7.3, {"features": {"position": 1}}),
    "a lightness": (TISSUE, {"tokens": {"name": "pixels", "max_lightness": 85}}),
    "blobs": (COINS, {"tokens": {"name": "blobs"}, "features": {"size": 1}}),
    "blobs in colour": (TISSUE, {"tokens": {"name": "blobs", "threshold": 25, "min_area": 9}}),
}
SIZES = {
    "typed levels clip": [7255, 3195, 1887, 1906, 2141],
    "one typed level clips": [16215, 43091, 22460, 15042, 19544],
    "grey as RGB": [27842, 20899, 23404, 17987, 26220],
    "a bright tail": [1527, 1095, 1516, 1095, 1167],
    "floats": [1638, 1736, 921, 2053, 52],
    "a lightness": [3388, 2614, 2533, 2310, 1698],
    "blobs": [14632, 6819, 7257, 4652, 5716],
    "blobs in colour": [479, 134, 9, 2142, 324],
}


@pytest.mark.parametrize("name", CASES)
def test_version_1_gives_the_labels_that_it_gave(name):
    pixels, saved = CASES[name]
    settings = from_saved({"version": 1, **saved})
    assert sv.segment(pixels, settings).sizes.tolist() == SIZES[name]
    assert from_saved(to_saved(settings)) == settings


def fitted(centers, black, white):
    method = {"name": "kmeans", "k": len(centers), "centers": centers, "max_iterations": 0}
    return from_saved({"version": 1, "method": method, "levels": {"black": black, "white": white}})


def test_version_1_centres_now_suit_another_depth_and_grey_as_rgb():
    settings = fitted([[20], [60]], 0, 255)
    expected = sv.segment(COINS, settings).labels
    for same in COINS.astype(np.uint16) * 257, COINS / 255, np.dstack([COINS] * 3):
        assert (sv.segment(same, settings).labels == expected).mean() > 0.99


@pytest.mark.parametrize(("black", "white"), [(0, 1023), (1.2345678901, 1023.456789012)])
def test_levels_that_version_1_found_no_longer_clip(black, white):
    result = sv.segment(np.uint16([[100, 2000, 3000]]), fitted([[10], [200], [300]], black, white))
    assert result.labels.tolist() == [[1, 2, 3]]


@pytest.mark.parametrize(
    "saved", [{"levels": 3}, {"levels": {"black": 0, "white": []}}, {"method": 1}, {"tokens": []}]
)
def test_nonsense_is_refused_plainly(saved):
    with pytest.raises(sv.Error):
        from_saved(saved)
