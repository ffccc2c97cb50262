"""Cuts between strokes: what they learn, their outline, and the cut-out."""

import cv2
import numpy as np
import pytest
from examples import assert_valid, bands, sample, small_photo
from scipy import ndimage

import segviewer as sv
from segviewer.methods.mincut.reference import cut_between
from segviewer.methods.mincut.sides import learn_sides
from segviewer.settings.saved import from_saved, to_saved

REFINED = sv.MinCut(refine_outline=True)


def flower(rows, contrast=40, noise=5):
    """Return a noisy image of a lobed shape, with a stroke on each side, and the shape."""
    y, x = np.indices((rows, rows * 3 // 2)) / rows - np.array([0.5, 0.75])[:, None, None]
    shape = np.hypot(y, x) < 0.3 + 0.06 * np.sin(7 * np.arctan2(y, x))
    pixels = 100 + shape[..., None] * np.array([contrast, 0, -contrast / 2])
    pixels += np.random.default_rng(0).standard_normal(pixels.shape, np.float32) * noise
    strokes = (np.abs(y) < 0.01) * ((np.abs(x) < 0.1) + 2 * (x < -0.6))
    return sv.Image(pixels.clip(0, 255).astype(np.uint8), strokes=strokes), shape


def scribbled_photo(seed, step=6):
    pixels, random = small_photo(step), np.random.default_rng(seed)
    strokes = np.zeros(pixels.shape[:2], np.uint8)
    for kind, left in (1, 0.1), (2, 0.6):
        ends = (random.random((2, 2)) * [0.3, 1] + [left, 0]) * strokes.shape[::-1]
        cv2.line(strokes, *ends.astype(int).tolist(), kind, 2)
    return sv.Image(pixels, strokes=strokes)


def test_the_colours_find_an_edge_that_the_weights_alone_pass_over():
    image, shape = flower(120, contrast=24)
    found = [
        sv.segment(image, sv.MinCut(learn_sides=learns, sigma_color=20)).labels == 1
        for learns in (False, True)
    ]
    plain, learned = ((one & shape).sum() / (one | shape).sum() for one in found)
    assert plain < 0.5 and learned > 0.8


def test_looks_count_as_well_as_nearness():
    pixels = np.full((30, 90, 3), 128, np.uint8)
    pixels[:, :10] = pixels[:, 60:70] = 200, 40, 40
    strokes = np.zeros((30, 90), np.uint8)
    strokes[:, 5], strokes[:, 85] = 1, 2
    *_, last = sv.steps(sv.Image(pixels, strokes=strokes), sv.MinCut(), tokens=sv.Pixels())
    leanings = last.space.tokens.paint(last.leanings)
    assert leanings[15, 65] > 0 > leanings[15, 20]


@pytest.mark.parametrize("seed", range(4))
def test_the_cut_with_what_was_learned_is_exactly_the_least(seed):
    *_, last = sv.steps(scribbled_photo(seed), sv.MinCut(), tokens=sv.Superpixels(count=60))
    count, ties = len(last.painted), learn_sides(last.space, last.graph.weights, last.painted).ties
    pulls = last.pulls + 1e9 * last.painted.astype(float)
    network = np.pad(last.graph.weights.toarray().astype(float), (0, 2))
    network[count, :count], network[:count, count + 1] = pulls.clip(0), (-pulls).clip(0)
    network[ties[1], ties[0]] = 1e9
    assert np.array_equal(last.clusters() == 0, cut_between(network, count, count + 1)[:count])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("method", [sv.MinCut(), REFINED], ids=["tokens", "refined"])
def test_there_are_no_islands_and_no_holes(seed, method):
    image = scribbled_photo(seed, step=3)
    result = sv.segment(image, method)
    assert_valid(result)
    rim = np.pad(np.zeros(np.subtract(image.shape, 2), bool), 1, constant_values=True)
    for label, anchors in (1, image.strokes == 1), (2, (image.strokes == 2) | rim):
        pieces, count = ndimage.label(result.labels == label, np.ones((3, 3)))
        assert set(pieces[anchors].tolist()) - {0} == set(range(1, count + 1))


@pytest.mark.parametrize("rows", [200, 1100])
def test_the_refined_outline_is_right_to_the_pixel_at_any_size(rows):
    image, shape = flower(rows)
    rough, refined = (
        (sv.segment(image, method, tokens=sv.Superpixels(compactness=40)).labels == 1) != shape
        for method in (sv.MinCut(), REFINED)
    )
    edge = ndimage.binary_dilation(shape) & ~ndimage.binary_erosion(shape)
    assert (rough & ~edge).sum() > 100
    assert not (refined & ~edge).any() and refined.sum() < 0.03 * edge.sum()


def test_refining_keeps_to_the_strokes_and_the_mask():
    image, _ = flower(100)
    strokes, mask = image.strokes.copy(), np.ones(image.shape, bool)
    strokes[50, 75], mask[:40, :70] = 2, False
    pixels = np.where(mask[..., None], image.pixels / 255, np.nan)
    labels = sv.segment(sv.Image(pixels, strokes=strokes), REFINED).labels
    assert np.array_equal(labels == 0, ~mask)
    assert np.array_equal(labels[strokes > 0], strokes[strokes > 0])


@pytest.mark.parametrize("tokens", [sv.Pixels(), sv.Superpixels(count=30)], ids=repr)
@pytest.mark.parametrize("shape", [(1, 2), (1, 40), (9, 9), (20, 20, 7)], ids=str)
@pytest.mark.parametrize("sigma", ["auto", 1e-9])
def test_tiny_flat_and_broken_graphs_give_both_sides(tokens, shape, sigma):
    strokes = np.zeros(shape[:2], np.uint8)
    strokes[0, 0], strokes[-1, -1] = 1, 2
    for pixels in np.zeros(shape), np.random.default_rng(0).random(shape):
        image, method = sv.Image(pixels, strokes=strokes), REFINED.replace(sigma_color=sigma)
        labels = sv.segment(image, method, tokens=tokens).labels
        assert (labels[0, 0], labels[-1, -1]) == (1, 2)


def test_work_saved_before_the_strokes_taught_anything_keeps_its_labels():
    strokes = np.zeros((400, 600), np.uint8)
    strokes[300:310, 150:330], strokes[370:380, 20:580] = 1, 2
    image = sample("coffee").replace(strokes=strokes)
    settings = from_saved({"version": 1, "method": {"name": "mincut"}})
    assert sv.segment(image, settings).sizes.tolist() == [53876, 186124]
    assert sv.segment(image, sv.MinCut()).sizes.tolist() != [53876, 186124]
    assert from_saved(to_saved(sv.Settings(method=sv.MinCut()))).method.learn_sides


def test_the_cut_out_is_of_the_object_unless_another_segment_is_named(tmp_path):
    image, _ = flower(60)
    result, path = sv.segment(image, REFINED), tmp_path / "cut.png"
    for chosen, label in ({}, 1), ({"segment": 2}, 2):
        sv.export(result, path, "cutout", **chosen)
        assert np.array_equal(sv.read_image(path).mask, result.labels == label)
    for other in sv.segment(image, sv.KMeans(k=2)), sv.segment(image.pixels, sv.MinCut()):
        with pytest.raises(sv.Error, match="needs a segment"):
            sv.export(other, path, "cutout")


def test_background_that_an_object_cuts_off_comes_in_from_the_pictures_edge():
    pixels, truth = bands()
    pixels[truth == 3] = pixels[truth == 1]
    strokes = np.zeros(truth.shape, np.uint8)
    strokes[:, 3], strokes[8:16, 18] = 2, 1
    labels = sv.segment(sv.Image(pixels, strokes=strokes), sv.MinCut(), tokens=sv.Pixels()).labels
    assert np.array_equal(labels == 1, truth == 2)
