"""The learned feature, on the real network."""

import json
import tracemalloc

import cv2
import numpy as np
import PIL.Image
import pytest
import skimage.data
from examples import agreement, assert_valid, every_method, every_token, sample, small_photo

import segviewer as sv
from segviewer import pipeline
from segviewer.core.cache import Cache
from segviewer.maps.learned import description
from segviewer.maps.learned.picture import network_picture, patch_grid
from segviewer.settings.saved import from_saved, to_saved

pytestmark = pytest.mark.usefixtures("quick_network")
ALONE = sv.Features(color=0, learned=1)


def cat_on_grass(scale=1):
    """A round piece of one photograph on another, and where it lies."""
    size = 300 * scale, 200 * scale
    inside = cv2.circle(
        np.zeros(size[::-1], np.uint8), (163 * scale, 97 * scale), 61 * scale, 1, -1
    )
    cat, grass = (
        cv2.resize(pixels, size) for pixels in (sample("cat").pixels, skimage.data.grass())
    )
    return np.where(inside[..., None], cat, grass[..., None]), inside > 0


@every_method
@every_token
def test_every_method_and_kind_of_token_can_use_it(method, tokens):
    mask = np.ones(small_photo(16).shape[:2], bool)
    mask[:8, :10] = False
    image = sv.Image(small_photo(16), mask=mask)
    result = sv.segment(image, method, tokens=tokens, features=sv.Features(learned=1))
    assert_valid(result)
    assert result.feature_names[3:] == tuple(f"learned {n}" for n in range(1, 9))


@pytest.mark.parametrize("method", [sv.KMeans(k=2), sv.NormalizedCut(regions=2)], ids=str)
def test_an_object_is_lifted_off_its_background(method):
    pixels, inside = cat_on_grass()
    assert agreement(sv.segment(pixels, method, features=ALONE).labels, inside) > 0.93


def test_borders_follow_the_edges_and_not_the_patches():
    pixels, inside = cat_on_grass(scale=3)
    pixels[~inside] //= 4
    labels = sv.segment(pixels, sv.KMeans(k=2), features=ALONE).labels
    misplaced = (1 - agreement(labels, inside)) * inside.size / (2 * np.pi * 61 * 3)
    assert misplaced < 0.1 * len(pixels) / patch_grid(pixels.shape)[0]


def test_the_network_runs_once_for_an_image(monkeypatch):
    passes, describe = [], description.describe_patches
    monkeypatch.setattr(description, "describe_patches", lambda p: passes.append(1) or describe(p))
    image, cache = sv.Image(small_photo()), Cache()
    for method, components in (sv.KMeans(), 3), (sv.NormalizedCut(), 9):
        features = sv.Features(learned=2, components=components)
        pipeline.finish(pipeline.run(image, sv.Settings(method=method, features=features), cache))
    assert len(passes) == 1


def test_superpixels_need_no_learned_planes_at_full_size():
    pixels = cv2.resize(small_photo(), (1200, 900))
    peaks = []
    for features in ALONE, sv.Features(), ALONE.replace(components=16):
        tracemalloc.start()
        sv.segment(pixels, tokens=sv.Superpixels(count=50), features=features)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 2 * 4 * 1200 * 900


def test_how_a_picture_is_stored_does_not_matter():
    grey = small_photo()[..., 1]
    copies = grey, grey.astype(np.uint16) * 257, grey / 255, np.dstack([grey] * 3)
    first, *others = (sv.segment(copy, sv.KMeans(k=3), features=ALONE).labels for copy in copies)
    assert all(agreement(labels, first) > 0.98 for labels in others)


@pytest.mark.parametrize(
    ("channels", "shown"),
    [((30,), (30, 30, 30)), ((20, 60), (20, 40, 60)), ((0, 20, 30, 50, 80, 100), (10, 40, 90))],
)
def test_other_channels_are_shown_as_three_runs(channels, shown):
    planes = np.ones((len(channels), 8, 8), np.float32) * np.float32(channels)[:, None, None]
    assert network_picture(planes, False, None)[5, 5] == pytest.approx(np.array(shown) / 100)


@pytest.mark.parametrize("shape", [(1, 1), (1, 400), (400, 2), (5, 7, 5)], ids=str)
def test_odd_shapes_work(shape):
    assert_valid(sv.segment(np.random.default_rng(0).random(shape), features=ALONE))


@pytest.mark.parametrize("method", [sv.KMeans(), sv.MeanShift()], ids=str)
def test_a_flat_image_is_one_segment(method):
    assert sv.segment(np.full((20, 30, 3), 90, np.uint8), method, features=ALONE).labels.max() == 1


def test_hidden_pixels_have_no_say():
    pixels, mask = small_photo(), np.ones(small_photo().shape[:2], bool)
    mask[10:30, 20:50] = False
    one, other = (
        sv.segment(sv.Image(np.where(mask[..., None], pixels, hidden), mask=mask), features=ALONE)
        for hidden in np.uint8([0, 255])
    )
    assert np.array_equal(one.labels, other.labels)


def test_fitted_settings_keep_their_components():
    pixels, inside = cat_on_grass()
    result = sv.segment(pixels, sv.KMeans(k=2), features=ALONE)
    fitted = from_saved(json.loads(json.dumps(to_saved(result.fitted))))
    assert np.array_equal(sv.segment(pixels, fitted).labels, result.labels)
    cat = np.bincount(result.labels[inside]).argmax()
    assert np.mean(sv.segment(sample("cat"), fitted).labels == cat) > 0.8
    assert np.mean(sv.segment(skimage.data.grass(), fitted).labels == cat) < 0.2


def test_a_batch_shares_one_set_of_components(tmp_path):
    images = {"both": cat_on_grass()[0], "cat": sample("cat").pixels, "cup": small_photo()}
    for name, pixels in images.items():
        PIL.Image.fromarray(pixels).save(tmp_path / f"{name}.png")
    (tmp_path / "broken.png").write_bytes(b"no image")
    done = sv.batch(tmp_path, tmp_path / "out", sv.Settings(method=sv.KMeans(k=3), features=ALONE))
    labels = {name: sv.read_labels(tmp_path / "out" / f"{name}.png")[0] for name in images}
    assert len(done.problems) == 1
    assert labels["both"][97, 163] == np.bincount(labels["cat"].ravel()).argmax()
    for name, pixels in images.items():
        again = sv.segment(pixels, tmp_path / "out" / "settings.json")
        assert again.settings.features.learned_basis == done.settings.features.learned_basis
        assert np.array_equal(again.labels, labels[name])


@pytest.mark.parametrize("text", ["", "AAAA", "not base 64!", "//" * 8704])
def test_damaged_components_are_refused(text):
    with pytest.raises(sv.Error, match="learned_basis must be"):
        sv.Features(learned_basis=text)
