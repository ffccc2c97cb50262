import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from examples import sample
from scipy import ndimage
from skimage import draw, measure, morphology, segmentation

import segviewer as sv
from segviewer import pipeline
from segviewer.core.cache import Cache
from segviewer.tokens import blobs
from segviewer.tokens.watershed import watershed

ROWS, COLUMNS = np.indices((220, 300))
BUMP = np.exp(-((ROWS - 90) ** 2 + (COLUMNS - 120) ** 2) / 9000)


def discs(radius=10, contrasts=(1,)):
    """Discs on a grid, every third with a partner that overlaps it. Returns contrast and truth."""
    truth, contrast = np.zeros(ROWS.shape, int), np.zeros(ROWS.shape)
    places = [(r, c) for r in range(25, 200, 5 * radius) for c in range(25, 260, 6 * radius)]
    for number, (row, column) in enumerate(places):
        for shift in (0, 1.7 * radius)[: 1 + (number % 3 == 0)]:
            inside = (np.hypot(ROWS - row, COLUMNS - column - shift) < radius) & (truth == 0)
            truth[inside], contrast[inside] = truth.max() + 1, contrasts[number % len(contrasts)]
    return cv2.GaussianBlur(contrast, (0, 0), 1), truth


def noisy(values):
    return (values + np.random.default_rng(0).normal(0, 2, values.shape)).clip(0, 255).astype("u1")


SCENES = {
    "dim beside bright": (discs(contrasts=(200, 28)), lambda contrast: 20 + contrast),
    "a slope of light": (discs(), lambda contrast: 10 + 0.5 * COLUMNS + 50 * contrast),
    "a pool of light": (discs(), lambda contrast: 20 + 140 * BUMP + 45 * contrast),
    "small": (discs(5), lambda contrast: 20 + 150 * contrast),
    "large": (discs(22), lambda contrast: 20 + 150 * contrast),
}


@pytest.mark.parametrize("name", SCENES)
@pytest.mark.parametrize("preset", [None, "nuclei", "nuclei-stained"])
def test_every_object_is_found_once(name, preset):
    (contrast, truth), light = SCENES[name]
    pixels = noisy(light(contrast))
    pixels = 255 - pixels if preset == "nuclei-stained" else pixels
    result = sv.segment(pixels, sv.preset(preset) if preset else sv.Count())
    assert result.labels.max() == truth.max()
    assert sv.score(result.labels, truth).object_f1 == 1
    assert np.array_equal(sv.segment(pixels, result.settings).labels, result.labels)


def test_outlines_and_the_radius_are_true_to_size():
    contrast, truth = discs(14, contrasts=(200, 60))
    result = sv.segment(noisy(20 + contrast), sv.Count())
    assert result.settings.tokens.object_radius == pytest.approx(14, abs=1)
    assert result.sizes.sum() == pytest.approx(np.count_nonzero(truth), rel=0.03)


def test_a_large_image_gives_the_radius_of_its_parts():
    tile = sample("nuclei").pixels
    small, large = (sv.segment(np.tile(tile, (n, n, 1)), sv.preset("nuclei")) for n in (1, 8))
    radius = small.settings.tokens.object_radius
    assert large.settings.tokens.object_radius == pytest.approx(radius, rel=0.1)


def test_splitting_can_be_turned_off():
    contrast, truth = discs()
    labels = sv.segment(noisy(150 * contrast), "count", tokens=sv.Blobs(splitting=None)).labels
    assert labels.max() == measure.label(truth > 0).max() < truth.max()


def test_one_giant_does_not_hide_the_small():
    pixels = np.where(np.hypot(ROWS - 110, COLUMNS - 90) < 70, 170, 20)
    for index in range(6):
        pixels[np.hypot(ROWS - 25 - 33 * index, COLUMNS - 240) < 5 + index] = 170
    assert sv.segment(noisy(pixels), sv.Count()).labels.max() == 7


@pytest.mark.parametrize("objects", ["any", "bright", "dark"])
def test_noise_and_flat_images_have_no_objects(objects):
    grain = np.random.default_rng(1).normal(90, 9, (150, 150)).astype(np.uint8)
    for pixels in grain, np.full((9, 7), 90, np.uint8), np.zeros((1, 1)), np.zeros((1, 20)):
        assert not sv.segment(pixels, "count", tokens=sv.Blobs(objects=objects)).labels.any()


def test_left_out_pixels_have_no_say():
    pixels, mask = noisy(20 + 150 * discs()[0]), COLUMNS < 180
    first, second = (
        sv.segment(sv.Image(np.where(mask, pixels, hidden), mask=mask), sv.preset("nuclei")).labels
        for hidden in (0, 255)
    )
    assert np.array_equal(first, second)
    assert first.any() and not first[~mask].any()


def test_objects_found_in_one_channel_are_sorted_by_another():
    (contrast, truth), marker = discs(), discs(contrasts=(1, 0))[0]
    image = sv.Image(np.dstack([noisy(150 * contrast), noisy(200 * marker + 80 * BUMP)]))
    result = sv.segment(image, sv.KMeans(k=2), tokens=sv.Blobs(find_in=1))
    assert result.tokens.count == truth.max()
    assert len(np.unique(result.labels[(marker > 0.9) & (result.labels > 0)])) == 1
    with pytest.raises(sv.Error, match="channels in use are: 1, 2"):
        sv.segment(image, tokens=sv.Blobs(find_in=3))


def test_shape_tells_discs_from_rods_and_crosses_at_any_size_and_angle():
    pixels = np.zeros((240, 300), np.uint8)
    for index, (size, angle) in enumerate([(18, 0), (24, 0.6), (30, 1.9)]):
        row = 40 + 78 * index
        pixels[draw.disk((row, 50), 0.6 * size)] = 200
        for column, turn in (150, 0), (250, 0), (250, np.pi / 2):
            pixels[draw.ellipse(row, column, size, size / 4, rotation=angle + turn)] = 200
    by_shape = sv.Features(color=0, shape=1)
    result = sv.segment(pixels, sv.KMeans(k=3), tokens=sv.Blobs(splitting=None), features=by_shape)
    kinds = result.labels[40::78, 50::100]
    assert (kinds == kinds[0]).all() and len(set(kinds[0])) == 3
    assert result.centers[kinds[0, 0] - 1] == pytest.approx([0, 0], abs=0.02)
    with pytest.raises(sv.Error, match="pixels have no shape"):
        sv.segment(pixels, features=by_shape)


@pytest.mark.parametrize("seed", range(3))
def test_the_watershed_matches_scikit_image(seed):
    relief = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(90, 110)), 4)
    relief = (relief / relief.std()).astype(np.float32)
    basins, seeds = watershed(relief, np.ones(relief.shape, bool), 0.4)
    maxima = morphology.h_maxima(relief, 0.4)
    assert sorted(seeds) == np.flatnonzero(maxima).tolist()
    theirs = segmentation.watershed(-relief, measure.label(maxima), connectivity=2)
    assert sv.score(basins + 1, theirs).covering > 0.85


def plain_flood(relief, inside, prominence):
    """Each pixel, from the highest down, joins its highest neighbour. Low peaks give way."""
    hills, owners, inside = {}, {}, np.pad(inside, (0, 1))
    order = sorted(zip(*inside.nonzero(), strict=True), key=lambda place: -relief[place])

    def owner(peak):
        return peak if owners[peak] == peak else owner(owners[peak])

    for row, column in order:
        around = [(row + down, column + across) for down in (-1, 0, 1) for across in (-1, 0, 1)]
        above = [
            (r, c) for r, c in around if (r, c) in hills and inside[r, column] | inside[row, c]
        ]
        if not above:
            hills[row, column] = owners[row, column] = row, column
            continue
        hills[row, column] = hills[max(above, key=relief.__getitem__)]
        met = {owner(hills[place]) for place in above}
        for peak in met:
            if relief[peak] - relief[row, column] < prominence:
                owners[peak] = min(met, key=order.index)
    return {place: owner(peak) for place, peak in hills.items()}


@pytest.mark.parametrize("seed", range(8))
def test_the_watershed_matches_a_plain_flood_on_plateaus_and_through_gaps(seed):
    random = np.random.default_rng(seed)
    relief = random.integers(0, 3 + seed, (17, 23)).astype(np.float32)
    inside, prominence = random.random(relief.shape) < 0.6 + seed / 20, 0.5 + seed % 3
    basins, seeds = watershed(relief, inside, prominence)
    assert np.array_equal(basins >= 0, inside)
    for place, peak in plain_flood(relief, inside, prominence).items():
        assert divmod(seeds[basins[place]], 23) == peak


def test_the_stages_come_first_on_the_timeline():
    texts = [step.text for step in sv.steps(sample("nuclei"), sv.preset("nuclei"))]
    stages = [text.split(":")[0] for text in texts]
    assert stages == ["Background", "Threshold", "Seeds", "Split", "Count"]


def test_a_slider_repeats_only_the_stages_after_it(monkeypatch):
    image, settings, cache = sample("nuclei"), sv.preset("nuclei"), Cache()
    pipeline.finish(pipeline.run(image, settings, cache))
    changed = settings.replace(tokens=settings.tokens.replace(splitting=20, min_area=30))
    expected = sv.segment(image, changed).labels
    for stage in "_survey", "local_contrast", "_outlines":
        monkeypatch.delattr(blobs, stage)
    assert np.array_equal(pipeline.finish(pipeline.run(image, changed, cache)).labels, expected)


def test_counting_pixels_is_refused():
    with pytest.raises(sv.Error, match="choose blobs"):
        sv.segment(np.eye(3), sv.Count(), tokens=sv.Pixels())


@pytest.mark.parametrize(
    ("kind", "preset", "least"),
    [("fluorescence", "nuclei", 0.91), ("stained", "nuclei-stained", 0.72)],
)
def test_the_presets_on_real_nuclei(kind, preset, least):
    files = sorted(Path(os.environ.get("SEGVIEWER_TEST_DATA", ""), "nuclei", kind).glob("images/*"))
    if not files:
        pytest.skip("SEGVIEWER_TEST_DATA has no nuclei")
    scores, weights = [], []
    for file in files:
        labels = sv.segment(file, sv.preset(preset)).labels
        truth = sv.read_labels(file.parents[1] / "truth" / file.name)[0]
        scores.append(sv.score(labels, truth).object_f1)
        weights.append(labels.max() + len(np.unique(truth)) - 1)
    assert np.average(scores, weights=weights) > least
