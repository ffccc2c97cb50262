"""The preset photo-learned: its superpixels, its evidence, and the reasons for a border."""

from itertools import pairwise

import cv2
import numpy as np
import pytest
from examples import assert_valid, every_method, sample, small_photo
from scipy.special import expit, logit
from skimage.segmentation import watershed

import segviewer as sv
from segviewer.core.cache import Cache
from segviewer.evaluation.scores import pooled
from segviewer.maps.catalog import Maps
from segviewer.maps.regions import connected_pieces
from segviewer.postprocess.evidence import border_evidence
from segviewer.postprocess.learned_evidence import measure_learned_adjacency
from segviewer.postprocess.reasons import judge_border
from segviewer.settings.levels import Levels
from segviewer.tokens.waterpixels import flood

PRESET = sv.preset("photo-learned")


def chance_of(evidence, weights):
    units = np.maximum(weights.hidden[:, :-2] @ evidence + weights.hidden[:, -2], 0)
    return expit(weights.bias + weights.factors @ evidence + weights.hidden[:, -1] @ units)


@pytest.mark.parametrize("seed", range(3))
def test_flooding_is_the_watershed(seed):
    heights = cv2.GaussianBlur(np.random.default_rng(seed).random((42, 56), np.float32), (0, 0), 2)
    regions = flood(heights, (6, 8), rise=0)
    cells = heights.reshape(6, 7, 8, 7)
    springs = (cells == cells.min(axis=(1, 3), keepdims=True)).reshape(heights.shape)
    assert np.mean(watershed(heights, springs * (regions + 1)) == regions + 1) > 0.95


def test_on_flat_ground_superpixels_are_compact():
    regions = flood(np.zeros((60, 80), np.float32), (6, 8), rise=0.2)
    assert connected_pieces(regions)[1] == 48
    assert 30 < np.bincount(regions.ravel()).min() < np.bincount(regions.ravel()).max() < 200


def test_merges_match_measuring_the_image_afresh_each_time(quick_network):
    image, tokens = sv.Image(small_photo(4)), PRESET.tokens.replace(count=24)
    *_, last = sv.steps(image, PRESET, tokens=tokens)
    maps, tree = Maps(image, Levels(), Cache()), last.tree
    regions, highest = tree.leaves.copy(), 0
    for merged, height in zip(tree.hierarchy.merges, tree.hierarchy.heights, strict=True):
        sums, pairs, borders, context = measure_learned_adjacency(regions, len(tree.means), maps)
        chances = [
            chance_of(border_evidence(*sums[pair], border, context), tree.weights)
            for pair, border in zip(pairs, borders, strict=True)
        ]
        highest = max(highest, min(chances))
        assert np.array_equal(merged, pairs[np.argmin(chances)])
        assert height == pytest.approx(highest, abs=1e-3)
        regions[regions == merged[1]] = merged[0]


@pytest.mark.parametrize("name", ["photo-learned", "photo-meanshift"])
def test_the_reasons_for_a_border_are_those_that_the_merging_used(name, request):
    if name == "photo-learned":
        request.getfixturevalue("quick_network")
    *_, last = sv.steps(small_photo(4), sv.preset(name))
    tree, made = last.tree, last.merges
    one, other = tree.hierarchy.after(made)[0][tree.hierarchy.merges[made]]
    chance, reasons = judge_border(tree, made, one, other)
    assert chance == pytest.approx(tree.hierarchy.heights[made])
    assert chance >= 1 - sv.preset(name).merging.detail / 100
    removed = chance_of(tree.hierarchy.evidence[made - 20 : made].mean(axis=0), tree.weights)
    assert sum(reasons.values()) == pytest.approx(logit(chance) - logit(removed), abs=0.1)
    assert ("learned boundary" in reasons) == (name == "photo-learned")


def test_merging_is_shown_in_stages_that_only_join():
    steps = [
        s for s in sv.steps(small_photo(4), sv.preset("photo-meanshift")) if "borders" in s.text
    ]
    assert len(steps) > 1
    for step, following in pairwise(steps):
        fine, coarse = step.labels(), following.labels()
        assert f"into {fine.max():,} so far" in step.text
        assert coarse.max() < fine.max() == np.unique([coarse.flat, fine.flat], axis=1).shape[1]


@every_method
def test_any_method_can_take_the_presets_place(method, quick_network):
    mask = np.random.default_rng(0).random(small_photo().shape[:2]) > 0.05
    settings = PRESET.replace(method=method, tokens=PRESET.tokens.replace(count=60))
    assert_valid(sv.segment(sv.Image(small_photo(), mask=mask), settings))


@pytest.mark.parametrize("shape", [(1, 1), (1, 20, 3), (3, 3, 3), (40, 50, 7), (2, 3000)], ids=str)
def test_any_shape_has_a_result(shape, quick_network):
    assert_valid(sv.segment(np.random.default_rng(0).random(shape), PRESET))


def test_a_flat_image_is_one_segment(weights_file):
    assert (sv.segment(np.full((90, 120, 3), 128, np.uint8), PRESET).labels == 1).all()


def test_outlines_lie_on_the_edges_at_full_size(weights_file):
    rows, columns = np.indices((1200, 1600))
    radii = np.hypot(rows - 555, columns - 777)
    pixels = np.where(radii[..., None] < 333, [210, 70, 40], [50, 110, 190]).astype(np.uint8)
    wrong = sv.segment(pixels, PRESET).labels != 1 + (radii < 333)
    assert wrong.sum() < 0.25 * 2 * np.pi * 333
    assert np.abs(radii[wrong] - 333).max(initial=0) < 3


def test_a_grey_photograph_keeps_its_objects(weights_file):
    sizes = sv.segment(sample("coins"), PRESET).sizes
    assert 22 <= np.count_nonzero((sizes > 800) & (sizes < 4000)) <= 26  # There are 24 coins.


def test_people_agree_with_it_more_than_with_the_classical_presets(weights_file, test_data):
    folder, scores = test_data / "bsds500", {"photo-learned": [], "photo-meanshift": []}
    for path in sorted((folder / "images" / "train").glob("*.jpg"))[::50]:
        truths = sv.read_labels(folder / "groundTruth" / "train" / f"{path.stem}.mat")
        for name, each in scores.items():
            each.append(
                sv.score(sv.segment(path, sv.preset(name)).labels, truths, boundaries=False)
            )
    learned, classical = map(pooled, scores.values())
    assert learned.vi < classical.vi - 0.2
