"""Taught classes: the model, the stages after it, its saved form and its command."""

import csv
import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import PIL.Image
import pytest

import segviewer as sv
from segviewer.cli import main
from segviewer.render.palette import class_colors

COLORS = np.array([(200, 40, 40), (40, 170, 60), (50, 70, 210), (230, 230, 230)])
NAMES = ["red", "green", "blue"]


def patches(seed, kinds=3, noise=6):
    """An image of square patches, and each pixel's class."""
    random = np.random.default_rng(seed)
    classes = np.kron(
        random.permutation(np.arange(12) % kinds).reshape(3, 4), np.ones((20, 20), int)
    )
    pixels = COLORS[classes] + random.normal(0, noise, (*classes.shape, 3))
    return pixels.clip(0, 255).astype(np.uint8), classes + 1


def stroked(pixels, classes):
    strokes = np.zeros_like(classes)
    strokes[9::20, 4:-4] = classes[9::20, 4:-4]
    return sv.Image(pixels, strokes=strokes)


@pytest.fixture(scope="module")
def taught():
    return sv.teach([stroked(*patches(0))], names=NAMES)


def test_classes_apply_to_another_image_and_survive_saving(taught, tmp_path):
    pixels, classes = patches(1)
    result = sv.segment(pixels, taught)
    assert np.mean(result.labels == classes) > 0.99 and result.class_names == tuple(NAMES)
    assert list(taught.features.weights) == ["color", "surround"]  # Texture would add nothing.
    sv.write_settings(taught, tmp_path / "taught.json")
    assert sv.read_settings(tmp_path / "taught.json") == taught
    assert sv.measure(result)["class"].tolist() == NAMES


def test_labels_and_doubt_match_the_plain_formula(taught):
    result, model = sv.segment(patches(2, kinds=4, noise=40)[0], taught), taught.method.model
    step = list(sv.steps(result.source, taught))[-1]
    places = (step.space.unweighted(result.points) - model.origin) @ np.transpose(model.directions)
    distances = np.linalg.norm(places[:, None] - model.prototypes, axis=2)
    by_class = np.stack([distances[:, np.equal(model.owners, n)].min(axis=1) for n in (1, 2, 3)], 1)
    assert np.mean(by_class.argmin(axis=1) + 1 == result.labels.ravel()) > 0.999
    nearest, runner_up, _ = np.sort(by_class, axis=1).T
    seen = model.familiar
    values = (step.space.unweighted(result.points) - model.origin)[:, seen.axes]
    away = (((values[:, None] - seen.means) / seen.spreads) ** 2).mean(axis=2).min(axis=1)
    assert step.doubts == pytest.approx(
        np.maximum(nearest / runner_up, away / (away + 4)), abs=1e-3
    )
    assert result.unsure > 2 * sv.segment(patches(2)[0], taught).unsure


def test_a_class_that_an_image_lacks_keeps_its_number(taught):
    result = sv.segment(np.full((30, 30, 3), COLORS[1], np.uint8), taught)
    assert result.sizes.tolist() == [0, 900, 0] and np.isnan(result.centers[2]).all()


def test_textures_of_equal_brightness_are_told_apart():
    rows, columns = np.indices((96, 192))
    classes = 1 + (columns >= 96)
    waves = np.sin(np.where(classes == 1, rows, columns)) * 50 + 128
    pixels = (waves + np.random.default_rng(0).normal(0, 10, waves.shape)).astype(np.uint8)
    image = sv.Image(
        pixels, strokes=classes * (abs(rows - columns % 96) < 2) * (abs(rows - 48) < 15)
    )
    assert np.mean(sv.segment(pixels, sv.teach(image)).labels == classes) > 0.97


def test_a_lone_class_in_the_middle_of_the_rest_is_found():
    ramp = np.tile(np.arange(200, dtype=np.uint8), (20, 1))
    middle = (ramp >= 80) & (ramp < 120)
    result = sv.segment(ramp, sv.teach(sv.Image(ramp, strokes=middle), features=sv.Features()))
    assert result.class_names == ("class 1", "other")
    assert np.mean((result.labels == 1) == middle) > 0.92


def test_a_short_stroke_corrects_what_large_ones_taught():
    pixels, classes = patches(3, kinds=4)
    strokes = np.choose(classes - 1, [1, 2, 0, 0])
    features = sv.Features()
    before = sv.segment(pixels, sv.teach(sv.Image(pixels, strokes=strokes), features=features))
    wanted = 3 - np.median(before.labels[classes == 4])
    row, column = np.argwhere(classes == 4)[0]
    strokes[row + 8 : row + 11, column + 4 : column + 14] = wanted
    after = sv.segment(pixels, sv.teach(sv.Image(pixels, strokes=strokes), features=features))
    assert np.mean(after.labels[classes == 4] == wanted) > 0.95
    assert np.mean(after.labels[classes < 3] == classes[classes < 3]) > 0.99


@pytest.mark.parametrize("tokens", [sv.Pixels(), sv.Superpixels(count=60)])
def test_left_out_pixels_have_no_say(tokens):
    pixels, classes = patches(4)
    mask = np.indices(classes.shape).sum(axis=0) > 30
    images = [
        stroked(np.where(mask[..., None], pixels, np.uint8(fill)), classes).replace(mask=mask)
        for fill in (0, 255)
    ]
    first, second = (sv.segment(one, sv.teach(one, tokens=tokens)).labels for one in images)
    assert np.array_equal(first, second) and np.mean(first == classes * mask) > 0.95


def test_many_classes_in_many_deep_channels_whatever_they_are_called():
    random = np.random.default_rng(0)
    classes = np.kron(np.arange(40).reshape(5, 8), np.ones((8, 8), int))
    pixels = random.uniform(500, 4000, (40, 7))[classes] + random.normal(0, 20, (40, 64, 7))
    image = sv.Image(pixels.astype(np.uint16), channel_names=list("abcdefg"))
    taught = sv.teach(image, masks=[classes + 1])
    assert np.mean(sv.segment(image.pixels, taught).labels == classes + 1) > 0.98


def test_flat_images_give_a_result():
    image = sv.Image(np.full((1, 20), 9, np.uint8), strokes=[[1, 2] + [0] * 18])
    assert set(sv.segment(image, sv.teach(image)).labels.ravel()) <= {1, 2}


def test_masks_of_objects_or_of_classes():
    pixels, classes = patches(5)
    by_class = sv.teach([pixels], masks=[np.choose(classes - 1, [0, 200, 90])])
    assert np.mean(sv.segment(pixels, by_class).labels == 4 - classes) > 0.99
    objects = np.zeros((60, 80), int)
    objects[5::12, 5::12] = np.arange(1, 36).reshape(5, 7)
    bright = np.uint8(200) * (objects > 0)
    assert np.array_equal(
        sv.segment(bright, sv.teach(bright, masks=objects)).labels == 1, objects > 0
    )


@pytest.mark.parametrize(
    ("strokes", "names", "words"),
    [
        ([0, 0, 0], None, "no strokes"),
        ([1, 0, 3], None, '"class 2" has no examples'),
        ([1, 2, 0], ["a"], "need as many names"),
        ([1, 2, 0], ["a", "b", "c"], '"c" has no examples'),
        ([1, 2, 0], ["a", "a"], "two classes"),
        ([1, 256, 0], None, "0 .none. to 255"),
    ],
)
def test_bad_examples_are_refused(strokes, names, words):
    with pytest.raises(sv.Error, match=words):
        sv.teach([sv.Image([[0, 100, 200]], strokes=[strokes])], names=names)


def test_other_channels_and_a_cut_of_three_classes_are_refused(taught):
    with pytest.raises(sv.Error, match="other features or channels"):
        sv.segment(np.zeros((9, 9, 2)), taught)
    with pytest.raises(sv.Error, match="surround_scale 10"):
        sv.segment(patches(0)[0], taught, features=taught.features.replace(surround_scale=5))
    with pytest.raises(sv.Error, match="teach takes more"):
        sv.segment(stroked(*patches(0)), sv.MinCut())


@pytest.mark.parametrize(
    "damage",
    [
        {"owners": [1, 2, 9]},
        {"owners": [1]},
        {"origin": [0]},
        {"prototypes": [[0, 0]] * 513},
        {"prototypes": [[0], [1], [2]]},
        {"directions": [[1e300] * 9] * 2},
        {"directions": "code"},
        {"classes": 10**9},
        {"familiar": {"axes": [99], "spreads": [1], "means": [[0]]}},
    ],
)
def test_a_damaged_model_is_refused_on_reading(taught, tmp_path, damage):
    sv.write_settings(taught, file := tmp_path / "taught.json")
    saved = json.loads(file.read_text())
    saved["method"]["model"] |= damage
    file.write_text(json.dumps(saved))
    with pytest.raises(sv.Error, match=r"taught\.json"):
        sv.read_settings(file)


def test_merging_tidies_classes_or_splits_them_into_objects(taught):
    pixels, classes = patches(6)
    row, column = np.argwhere(classes == 1)[0] + 8
    pixels[row : row + 4, column : column + 4] = COLORS[2]
    assert sv.segment(pixels, taught).labels[row + 1, column + 1] == 3
    tidy = sv.segment(pixels, taught, merging=sv.Merging(min_size=30))
    assert np.mean(tidy.labels == classes) > 0.99 and tidy.labels[row + 1, column + 1] == 1
    pieces = sv.segment(pixels, taught, merging=sv.Merging(min_size=30, connected=True))
    assert pieces.labels.max() > 3 and np.array_equal(pieces.class_labels, tidy.labels)
    assert pieces.class_shares == pytest.approx(tidy.class_shares)


def test_named_centres_are_joined_in_labels_masks_and_overlays(tmp_path):
    pixels, classes = patches(7, noise=0)
    method = sv.KMeans(centers=COLORS[:3] / 2.55, max_iterations=0)
    named = [{"name": "ends", "labels": [1, 3]}, {"name": "middle", "labels": [2]}]
    settings = sv.Settings(method=method, features=sv.Features(color_space="rgb"), classes=named)
    for merging in None, sv.Merging(min_size=9):
        result = sv.segment(pixels, settings, merging=merging)
        assert np.array_equal(result.labels, 1 + (classes == 2))
    sv.export(result, tmp_path / "mask.png", "mask", segment="ends")
    assert np.array_equal(sv.read_labels(tmp_path / "mask.png")[0] > 0, classes != 2)
    sv.export(result, tmp_path / "overlay.png", "overlay")
    tinted = 0.55 * pixels + 0.45 * class_colors(2)[result.labels]
    assert abs(sv.read_image(tmp_path / "overlay.png").pixels - tinted).max() <= 1


@pytest.fixture
def folders(tmp_path):
    for name in "images", "strokes", "masks":
        (tmp_path / name).mkdir()
    for seed in range(3):
        pixels, classes = patches(seed, kinds=4 if seed == 1 else 3)
        PIL.Image.fromarray(pixels).save(tmp_path / "images" / f"{seed}.png")
        PIL.Image.fromarray(np.uint8(255) * (classes == 3)).save(tmp_path / "masks" / f"{seed}.png")
    PIL.Image.fromarray(stroked(*patches(0)).strokes).save(tmp_path / "strokes" / "0.png")
    return tmp_path


def test_the_command_teaches_what_python_does_and_a_batch_ranks_the_unsure(folders, taught):
    images, out = str(folders / "images"), str(folders / "taught.json")
    words = ["teach", images, "--strokes", str(folders / "strokes"), "--out", out]
    assert main([*words, "--names", "red,green,blue"]) == 0
    assert sv.read_settings(out) == taught and main(words) == 1
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        done = sv.batch(images, folders / "out", out, executor=executor)
    assert done.overlays[0].image.name == "1.png" and done.overlays[0].file.exists()
    (labels,) = sv.read_labels(folders / "out" / "2.png")
    assert np.array_equal(labels, sv.segment(patches(2)[0], taught).labels)
    with (folders / "out" / "classes.csv").open(encoding="utf-8-sig") as table:
        rows = list(csv.DictReader(table))[:3]
    assert [(row["class"], row["tint"]) for row in rows] == [
        (name, f"#{bytes(color).hex()}")
        for name, color in zip(NAMES, class_colors(3)[1:], strict=True)
    ]


def test_a_colour_is_one_class_though_some_files_lack_the_others(folders):
    inks = np.array([(0, 0, 0), (0, 0, 255), (0, 255, 0), (255, 0, 0)], np.uint8)
    for seed, kept in (0, [1, 2]), (2, [3]):
        strokes = stroked(*patches(seed)).strokes
        drawn = inks[strokes * np.isin(strokes, kept)]
        PIL.Image.fromarray(drawn).save(folders / "strokes" / f"{seed}.png")
    words = (
        "teach",
        folders / "images",
        "--strokes",
        folders / "strokes",
        "--out",
        folders / "t.json",
    )
    assert main(list(map(str, words))) == 0
    pixels, classes = patches(9)
    assert np.mean(sv.segment(pixels, folders / "t.json").labels == classes) > 0.99


def test_what_tune_scored_is_what_its_settings_give(folders):
    tuned = sv.tune(
        folders / "images", folders / "masks", sv.KMeans(k=8), vary="seed", trials=1, folds=0
    )
    results = [sv.segment(folders / "images" / f"{seed}.png", tuned.settings) for seed in range(3)]
    truths = [sv.read_labels(folders / "masks" / f"{seed}.png") for seed in range(3)]
    assert results[0].class_names == ("object", "background")
    dice = [sv.score(*pair, object_label=1).dice for pair in zip(results, truths, strict=True)]
    assert np.mean(dice) == pytest.approx(tuned.best, abs=0.01)
