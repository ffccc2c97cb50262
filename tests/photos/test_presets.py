"""The two presets for photographs, from end to end."""

import cv2
import numpy as np
import pytest
from examples import assert_valid, sample

import segviewer as sv
from segviewer.core import work
from segviewer.evaluation.scores import pooled

pytestmark = pytest.mark.parametrize("name", ["photo-meanshift", "photo-ncut"])


def test_a_large_copy_gives_the_same_kind_of_result(name):
    pixels = sample("coffee").pixels
    small = sv.segment(pixels, sv.preset(name)).labels
    large = cv2.resize(pixels, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)
    reduced = sv.segment(large, sv.preset(name)).labels[1::3, 1::3]
    assert 5 <= small.max() <= 40
    assert 0.5 < reduced.max() / small.max() < 2
    assert sv.score(reduced, small, boundaries=False).pri > 0.85


def test_boundaries_are_at_full_resolution(name):
    rows, columns = np.indices((1200, 1600))
    disc = np.hypot(rows - 555, columns - 777) < 333
    pixels = np.where(disc[..., None], [210, 70, 40], [50, 110, 190]).astype(np.uint8)
    labels = sv.segment(pixels, sv.preset(name)).labels
    assert np.array_equal(labels, 1 + disc)


@pytest.mark.parametrize("shape", [(1, 1), (1, 20, 3), (3, 3, 3), (40, 50, 2), (40, 50, 7)])
def test_any_shape_has_a_result(name, shape):
    assert_valid(sv.segment(np.random.default_rng(0).random(shape), sv.preset(name)))


def test_a_grey_photograph_keeps_its_objects(name):
    sizes = sv.segment(sample("coins"), sv.preset(name)).sizes
    assert 22 <= np.count_nonzero((sizes > 800) & (sizes < 4000)) <= 26  # There are 24 coins.


def test_a_flat_image_is_one_segment(name):
    assert (sv.segment(np.full((90, 120, 3), 128, np.uint8), sv.preset(name)).labels == 1).all()


def test_the_resolved_settings_give_the_same_labels_on_any_number_of_threads(name, monkeypatch):
    monkeypatch.setattr(work, "THREADS", 2)
    first = sv.segment(sample("cat"), sv.preset(name))
    assert getattr(first.settings.method, "spatial_bandwidth", None) != "auto"
    monkeypatch.setattr(work, "THREADS", 1)
    assert np.array_equal(sv.segment(sample("cat"), first.settings).labels, first.labels)


def test_people_agree_with_it_more_than_with_the_plain_cut(name, test_data):
    folder = test_data / "bsds500"
    preset, plain = [], []
    for path in sorted((folder / "images" / "train").glob("*.jpg"))[::10]:
        truths = sv.read_labels(folder / "groundTruth" / "train" / f"{path.stem}.mat")
        for scores, method in (preset, sv.preset(name)), (plain, sv.NormalizedCut()):
            scores.append(sv.score(sv.segment(path, method).labels, truths, boundaries=False))
    assert pooled(preset).covering > pooled(plain).covering + 0.06
    assert pooled(preset).vi < pooled(plain).vi - 0.25
