import cv2
import numpy as np
import pytest
from examples import agreement, assert_valid, bands, every_method, sample, small_photo
from skimage import measure, segmentation
from skimage.color import rgb2lab

import segviewer as sv
from segviewer.maps.regions import connected_pieces, touching_pairs


def token_map(source, tokens):
    return sv.segment(source, sv.KMeans(k=1), tokens=tokens).token_map


def test_connected_pieces_and_touching_pairs_match_plain_ones():
    regions = np.random.default_rng(0).integers(-1, 3, (40, 50), np.int32)
    pieces, count = connected_pieces(regions)
    assert np.array_equal(pieces + 1, measure.label(regions, background=-1, connectivity=1))
    sides = [*zip(pieces[1:].flat, pieces[:-1].flat, strict=True)]
    sides += zip(pieces[:, 1:].flat, pieces[:, :-1].flat, strict=True)
    expected = {(min(pair), max(pair)) for pair in sides if 0 <= min(pair) < max(pair) < count}
    assert list(zip(*touching_pairs(pieces), strict=True)) == sorted(expected)


@pytest.mark.parametrize("count", [50, 400])
def test_superpixels_are_connected_and_as_uniform_as_scikit_images(count):
    pixels = small_photo(2)
    ours = token_map(pixels, sv.Superpixels(count=count))
    assert measure.label(ours + 1, connectivity=1).max() == ours.max() + 1
    assert ours.max() == pytest.approx(count, rel=0.25)

    def variation(regions):
        lab = rgb2lab(pixels)
        return sum(
            lab[regions == i].var(axis=0).sum() * (regions == i).sum() for i in np.unique(regions)
        )

    assert variation(ours) < 1.1 * variation(segmentation.slic(pixels, count))


def test_compactness_shortens_borders():
    loose, tight = (token_map(small_photo(4), sv.Superpixels(compactness=c)) for c in (2, 100))
    assert segmentation.find_boundaries(tight).sum() < segmentation.find_boundaries(loose).sum()


@pytest.mark.parametrize(
    "change",
    [
        np.asarray,
        np.transpose,
        np.invert,
        lambda pixels: cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
        lambda pixels: cv2.resize(pixels, None, fx=2, fy=2),
    ],
    ids=["as it is", "turned", "inverted", "halved", "doubled"],
)
def test_every_coin_is_one_blob(change):
    assert token_map(change(sample("coins").pixels[..., 0]), sv.Blobs()).max() + 1 == 24


@pytest.mark.parametrize(("name", "count"), [("pills", 48), ("bars", 165), ("shape", 1)])
def test_drawn_objects_are_counted(name, count):
    assert token_map(sample(name), sv.Blobs()).max() + 1 == count


def test_the_blob_threshold_and_objects_at_the_edge():
    pixels = np.full((60, 90), 20, np.uint8)
    pixels[:14, :14], pixels[25:35, 40:50], pixels[54:, 60:66] = 250, 120, 250
    assert token_map(pixels, sv.Blobs(threshold=20)).max() + 1 == 3
    assert token_map(pixels, sv.Blobs(threshold=60)).max() + 1 == 2


@every_method
def test_a_lightness_threshold_leaves_the_background_out(method):
    pixels = bands()[0]
    pixels[:5], pixels[-3:] = 250, 3
    labels = sv.segment(pixels, method, tokens=sv.Pixels(max_lightness=90, min_lightness=9)).labels
    assert labels[5:-3].all() and not labels[:5].any() and not labels[-3:].any()


def test_stain_area_leaves_glass_out():
    image = sample("tissue")
    is_glass = rgb2lab(image.pixels)[..., 0] > 92
    assert sv.segment(image, sv.preset("stain")).labels.all()
    assert (sv.segment(image, sv.preset("stain-area")).labels[is_glass] == 0).mean() > 0.98


@pytest.mark.parametrize(
    ("merging", "expected"),
    [
        (None, [1, 1, 1, 2, 3, 3, 3, 1, 1]),
        (sv.Merging(connected=True), [1, 1, 1, 2, 3, 3, 3, 4, 4]),
        (sv.Merging(connected=True, min_size=2), [1, 1, 1, 3, 3, 3, 3, 4, 4]),
        (sv.Merging(join_below=25), [1, 1, 1, 3, 3, 3, 3, 1, 1]),
        (sv.Merging(join_below=15), [1, 1, 1, 2, 3, 3, 3, 1, 1]),
    ],
)
def test_merging(merging, expected):
    pixels = np.array([[0, 0, 0, 0.7, 0.9, 0.9, 0.9, 0, 0]])
    result = sv.segment(pixels, sv.KMeans(k=3), merging=merging)
    assert_valid(result)
    assert agreement(result.labels, expected) == 1
