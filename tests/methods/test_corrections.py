"""Corrections by hand, through the public functions."""

import json

import numpy as np
import pytest
from skimage.draw import disk
from skimage.measure import label

import segviewer as sv
from segviewer import pipeline
from segviewer.cli import main
from segviewer.document.document import Document
from segviewer.evaluation.quality import own_scores
from segviewer.io.inputs import embedded_inputs
from segviewer.io.workspaces import write_document

Fix = sv.Correction
RED, GREEN, BLUE = [200, 40, 40], [40, 170, 60], [50, 70, 210]
STRIPES = np.repeat([[RED, GREEN, BLUE]], 20, axis=1).repeat(40, axis=0).astype(np.uint8)
SETTINGS = {
    "pixels": sv.Settings(method=sv.KMeans(k=3)),
    "superpixels": sv.Settings(method=sv.KMeans(k=3), tokens=sv.Superpixels(count=24)),
    "merged": sv.Settings(method=sv.MeanShift(bandwidth=9), merging=sv.Merging(connected=True)),
    "cut": sv.Settings(method=sv.NormalizedCut(regions=3), tokens=sv.Superpixels(count=24)),
}
each_setting = pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)


def corrected(pixels, settings, *corrections):
    return sv.segment(sv.Image(pixels, corrections=corrections), settings)


def same_parts(labels, expected):
    pairs = np.unique(np.stack([labels.ravel(), expected.ravel()]), axis=1)
    is_one_to_one = pairs.shape[1] == len(np.unique(labels)) == len(np.unique(expected))
    return is_one_to_one and ((labels == 0) == (expected == 0)).all()


def stripe_labels():
    return np.repeat([[1, 2, 3]], 20, axis=1).repeat(40, axis=0)


def cells():
    """Two cells that a threshold takes for one, two others, and one too dim to be found."""
    pixels = np.full((90, 120), 10, np.uint8)
    for centre in (20, 20), (20, 36), (60, 30), (25, 90):
        pixels[disk(centre, 10)] = 200
    pixels[disk((25, 90), 10)] = 150
    pixels[disk((65, 90), 9)] = 14
    return pixels


BLOBS = sv.Blobs(threshold=30, splitting=None)
COUNTING = sv.preset("nuclei").replace(tokens=BLOBS)
SPLIT, ADD = Fix("split", [(5, 28), (35, 28)]), Fix("paint", [(65, 90)], 9)


@each_setting
def test_each_correction_is_right_to_the_pixel(settings):
    joined, split, removed, painted, added, erased = (stripe_labels() for _ in range(6))
    joined[:, 20:40], split[:8, 20:40], removed[:, 20:40] = 1, 4, 0
    painted[5, 10:51], added[5, 10:51], erased[5, 10:51] = 1, 4, 0
    stroke = [(5, 10), (5, 50)]
    for correction, expected in [
        (Fix("join", [(9, 15), (9, 25)]), joined),
        (Fix("split", [(7, 17), (7, 43)]), split),
        (Fix("split", [(7, 27), (7, 33)]), split),  # It stops short.
        (Fix("remove", [(9, 25)]), removed),
        (Fix("paint", stroke), painted),
        (Fix("add", stroke), added),
        (Fix("erase", stroke), erased),
    ]:
        assert same_parts(corrected(STRIPES, settings, correction).labels, expected), correction


@each_setting
@pytest.mark.parametrize("seed", range(4))
def test_any_corrections_leave_a_whole_result(settings, seed):
    random = np.random.default_rng(seed)
    pixels = (STRIPES + random.normal(0, 2, STRIPES.shape)).astype(np.uint8)
    mask = np.ones((40, 60), bool)
    mask[30:34, 10:50] = False
    actions = random.choice(["join", "split", "split", "remove", "paint", "add", "erase"], 7)
    fixes = [Fix(one, random.uniform(-9, 65, (random.integers(1, 4), 2)), 2) for one in actions]
    result = sv.segment(sv.Image(pixels, mask=mask, corrections=fixes), settings)
    labels, count = result.labels, len(result.centers)
    assert labels.dtype == np.int32 and not labels[~mask].any()
    assert np.unique(labels[labels > 0]).tolist() == list(range(1, count + 1))
    assert (result.tokens.paint(result.tokens.pick(labels)) == labels).all()
    assert len(result.points) == result.token_map.max() + 1
    assert sv.measure(result)["area"].tolist() == np.bincount(labels.ravel())[1:].tolist()
    *_, last = sv.steps(result.source.replace(corrections=()), settings)
    step = None
    for made in 2, 5, 3, 7, 7:  # Going on from an earlier step changes nothing, nor that step.
        step = pipeline.corrected(last, result.source.replace(corrections=fixes[:made]), step)
    assert (step.labels() == labels).all()
    assert np.isfinite([*result.centers.flat, *own_scores(result).values()]).all()


def test_a_join_of_scattered_clusters_takes_only_the_crossed_pieces_of_others():
    pixels = STRIPES.copy()
    pixels[9, 19] = BLUE
    labels = corrected(pixels, sv.KMeans(k=3), Fix("join", [(9, 15), (9, 25)])).labels
    assert same_parts(labels, np.maximum(stripe_labels(), 2))


def test_only_changed_segments_get_new_centres():
    before = sv.segment(STRIPES, sv.KMeans(k=3))
    after = corrected(STRIPES, sv.KMeans(k=3), Fix("join", [(9, 15), (9, 25)]))
    old, new = (one.centers[one.labels[0, [0, 20, 40]] - 1] for one in (before, after))
    np.testing.assert_allclose(new, [old[:2].mean(axis=0)] * 2 + [old[2]], atol=1e-3)


def test_corrections_mend_a_count():
    assert len(sv.segment(cells(), COUNTING).centers) == 3
    result = corrected(cells(), COUNTING, SPLIT, ADD, Fix("remove", [(60, 30)]))
    for table in sv.measure(result), sv.measure(result, objects=True):
        places = np.column_stack([table["centroid-0"], table["centroid-1"]])
        order = np.argsort(places[:, 1] + places[:, 0] / 10)
        np.testing.assert_allclose(places[order], [(20, 20), (20, 36), (25, 90), (65, 90)], atol=1)
    # The features are measured anew, so the painted cell is the dim one on the plot too.
    assert result.centers[:, 0].argmin() + 1 == result.labels[65, 90]
    np.testing.assert_allclose(result.points[:, 0].argmin(), result.token_map[65, 90])


def test_an_outline_is_filled_and_every_object_may_go():
    square = Fix("paint", [(55, 80), (55, 100), (75, 100), (75, 80), (55, 80)])
    result = corrected(np.zeros((90, 120), np.uint8), COUNTING, square)
    assert result.sizes.tolist() == [21 * 21]
    nothing = corrected(cells(), COUNTING, Fix("erase", [(40, 60)], 200))
    assert not nothing.labels.any() and len(sv.measure(nothing)["label"]) == 0


def test_objects_that_are_sorted_into_kinds_are_corrected_one_by_one():
    settings = sv.Settings(method=sv.KMeans(k=2), tokens=BLOBS)
    result = corrected(cells(), settings, SPLIT, ADD, Fix("remove", [(60, 30)]))
    bright, dim = result.labels[20, 20], result.labels[25, 90]
    assert sorted(sv.measure(result, objects=True)["kind"]) == sorted([bright, bright, dim, dim])
    assert bright != dim and result.labels[60, 30] == 0


def test_classes_keep_their_numbers_and_are_corrected_piece_by_piece():
    fitted = sv.segment(STRIPES, sv.KMeans(k=3))
    red, green, blue = fitted.labels[0, [0, 20, 40]]
    pixels = STRIPES.copy()
    pixels[5:8, 5:8] = pixels[30:33, 5:8] = BLUE
    fixes = Fix("join", [(6, 2), (6, 6)]), Fix("remove", [(0, 30)]), Fix("add", [(9, 30)])
    result = corrected(pixels, fitted.fitted, *fixes, Fix("split", [(20, 39), (20, 59)]))
    found = result.labels[[6, 31, 0, 9, 0, 20, 39], [6, 6, 30, 30, 50, 50, 50]]
    assert found.tolist() == [red, blue, 0, green, blue, 0, blue]
    assert label(result.labels[:, 40:]).max() == 2
    np.testing.assert_allclose(result.centers, fitted.centers)


def test_taught_classes_keep_their_numbers_and_names():
    strokes = np.zeros((40, 60), np.uint8)
    strokes[20] = stripe_labels()[20]
    taught = sv.teach([sv.Image(STRIPES, strokes=strokes)], names=["red", "green", "blue"])
    result = corrected(STRIPES, taught, Fix("remove", [(5, 5)]), Fix("paint", [(5, 50), (5, 10)]))
    assert result.labels[[30, 30, 30, 5], [10, 30, 50, 10]].tolist() == [0, 2, 3, 3]
    table = sv.measure(result)
    assert table["class"].tolist() == ["red", "green", "blue"] and table["pixels"][0] == 0


def test_a_cut_out_keeps_its_object_as_label_1():
    strokes = np.zeros((40, 60), np.uint8)
    strokes[5:35, 30], strokes[5:35, [5, 55]] = 1, 2
    fixes = [Fix("split", [(10, 20), (10, 39)]), Fix("remove", [(30, 30)])]
    labels = sv.segment(sv.Image(STRIPES, strokes=strokes, corrections=fixes), sv.MinCut()).labels
    assert labels[[5, 30, 30], [30, 30, 5]].tolist() == [1, 0, 2]


def test_a_correction_with_no_effect_is_counted():
    away = [Fix(action, [(-500, 1e12)], 3) for action in ("join", "split", "remove", "paint")]
    result = corrected(STRIPES, sv.KMeans(k=3), *away, Fix("join", [(1, 1), (5, 5)]))
    assert same_parts(result.labels, stripe_labels())
    assert result.notes[0] == "5 corrections by hand, 5 with no effect at these settings."


@pytest.mark.parametrize(
    "arguments",
    [
        ("glue", [(1, 1)]),
        ("join", []),
        ("join", (1, 2)),
        ("join", [(1, np.nan)]),
        ("add", [(1, 1)], -1),
    ],
)
def test_bad_corrections_are_refused(arguments):
    with pytest.raises(sv.Error, match="correction"):
        Fix(*arguments)


def test_a_workspace_gives_its_corrections_to_python_and_the_command_line(tmp_path):
    image, path = sv.Image(cells(), corrections=[SPLIT, ADD]), tmp_path / "a.segviewer"
    expected = sv.segment(image, COUNTING).labels
    assert expected.max() == 5
    write_document(Document(embedded_inputs(image), COUNTING), path)
    assert (sv.segment(*sv.read_workspace(path)).labels == expected).all()
    assert main(["segment", str(path), "--out", str(tmp_path / "labels.png")]) == 0
    assert (sv.read_labels(tmp_path / "labels.png")[0] == expected).all()

    content = json.loads(path.read_text())
    content["inputs"]["corrections"][0]["frame"] = 1  # It belongs to another frame of a stack.
    path.write_text(json.dumps(content))
    assert sv.segment(*sv.read_workspace(path)).labels.max() == 4
    content["inputs"]["corrections"][0]["places"] = []
    path.write_text(json.dumps(content))
    with pytest.raises(sv.Error, match="at least one place"):
        sv.read_workspace(path)
