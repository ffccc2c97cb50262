"""Which files of a folder are done, with which truth, and under which classes."""

import csv
import json
import shutil

import numpy as np
import pytest
import tifffile

import segviewer as sv
from segviewer.batches.folders import pair_up
from segviewer.cli import main


def run(*words):
    return main(list(map(str, words)))


def read(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(
    ("image", "truth"),
    [
        ("00{}_image.png", "00{}_mask.png"),
        ("img{}.tif", "Label{}.png"),
        ("a {}.ome.tif", "a {}-GT.npy"),
        ("imago_{}.jpg", "mask_imago_{}.png"),
    ],
)
def test_names_that_differ_only_in_their_role_pair(image, truth, together, tmp_path):
    folders = tmp_path, tmp_path if together else tmp_path / "truth"
    folders[1].mkdir(exist_ok=True)
    for name in [image.format(number) for number in (1, 2, 11)]:
        (folders[0] / name).touch()
    for name in [truth.format(number) for number in (1, 11)]:
        (folders[1] / name).touch()
    pairs, unpaired = pair_up(*folders)
    names = [(pair.image.name, pair.truth.name) for pair in pairs]
    assert names == [(image.format(n), truth.format(n)) for n in (1, 11)]
    assert [path.name for path in unpaired] == [image.format(2)]


def test_other_words_keep_names_apart(tmp_path):
    for name in "left_1.png", "right_1_mask.png":
        (tmp_path / name).touch()
    with pytest.raises(sv.Error, match="no image has ground truth"):
        pair_up(tmp_path, tmp_path)


def test_every_readable_file_is_done_and_the_rest_are_counted(tissue, capsys):
    for name in "a.btf", "b.svs", "IMG0001":
        shutil.copy(tissue.images / "tile1.tif", tissue.images / name)
    for name in "tile1.xml", "notes.txt", ".DS_Store":
        (tissue.images / name).write_text("no image")
    assert run("segment", tissue.images, "--out", tissue.out) == 0
    assert "Segmented 9 images; skipped 2 other files" in capsys.readouterr().out
    assert (tissue.out / "tile1.png").exists()


@pytest.fixture
def stacks(tmp_path, monkeypatch):
    """A square that is somewhere else in each plane, and its masks."""
    monkeypatch.chdir(tmp_path)
    masks = np.zeros((3, 20, 40), np.uint8)
    for plane in range(3):
        masks[plane, 5:15, 12 * plane : 12 * plane + 10] = 1
    for name, planes in {"stack": masks * 200, "masks": masks, "short": masks[:2]}.items():
        tifffile.imwrite(f"{name}.tif", planes, photometric="minisblack")
    np.save("second.npy", masks[1])


def test_a_stack_of_truths_goes_plane_against_plane(stacks, capsys):
    options = {"vary": ["k=2,3"], "trials": 1}
    assert sv.tune("stack.tif", "masks.tif", frame=2, **options).best == 1
    with pytest.raises(sv.Error, match="plane against plane"):
        sv.tune("stack.tif", "short.tif", **options)
    for words in ["stack.tif"], ["second.npy", "--frame", 1]:
        assert run("score", *words, "--truth", "masks.tif", "--csv") == 0
        assert next(csv.DictReader(capsys.readouterr().out.splitlines()))["dice"] == "1.0"
    assert run("score", "stack.tif", "--truth", "short.tif") == 1
    assert run("score", "stack.tif", "--truth", "second.npy") == 1
    assert "--frame" in capsys.readouterr().err


def test_classes_survive_merging_and_agree_with_the_table_of_one_image(tissue, tmp_path):
    sv.batch(tissue.images, tissue.out, sv.KMeans(k=3))
    glass, brown = sv.read_labels(tissue.out / "tile5.png")[0][[0, -1], 0]
    naming = "--k", 3, "--class", f"brown={brown}", "--leave-out", glass
    assert run("segment", tissue.images, "--out", tissue.out, *naming) == 0
    saved = "--settings", tissue.out / "settings.json", "--min-size", 30, "--connected"
    assert run("segment", tissue.images, "--out", tmp_path / "merged", *saved) == 0
    rows = [row for row in read(tmp_path / "merged" / "classes.csv") if row["class"] == "brown"]
    assert {row["image"]: int(row["pixels"]) for row in rows} == tissue.brown
    assert (rows[5]["fraction"], rows[5]["fraction_of_image"]) == ("0.75", "0.5625")
    assert rows[5]["fraction_of"] == f"segmented pixels without label {glass}"

    assert run("segment", tissue.images / "tile5.tif", "--table", tmp_path / "5.csv", *saved) == 0
    (alone,) = (row for row in read(tmp_path / "5.csv") if row["class"] == "brown")
    shared = alone.keys() & rows[5].keys()
    assert len(shared) > 8 and all(alone[name] == rows[5][name] for name in shared)


def test_a_files_classes_work_or_are_refused(tissue, tmp_path, capsys):
    named = sv.Settings(method=sv.KMeans(k=3), classes=[{"name": "first", "labels": [1]}])
    sv.write_settings(named, tmp_path / "named.json")
    folder = "segment", tissue.images, "--out", tissue.out
    assert run(*folder, "--settings", tmp_path / "named.json") == 0
    assert read(tissue.out / "classes.csv")[0]["class"] == "first"
    saved = "--settings", tissue.out / "settings.json"
    for change in ["--method", "meanshift"], ["--centers", "off", "--max-iterations", 9]:
        assert run(*folder, *saved, *change) == 1
        assert "--no-classes" in capsys.readouterr().err
    assert run(*folder, *saved, "--method", "meanshift", "--no-classes") == 0


def test_a_batch_writes_outlines_and_real_units(tissue):
    words = "--k", 3, "--pixel-size", "0.5um", "--format", "tif", "--outlines"
    assert run("segment", tissue.images, "--out", tissue.out, *words) == 0
    assert {(row["unit"], row["area"]) for row in read(tissue.out / "counts.csv")} == {
        ("µm", "600.0")
    }
    assert sv.read_image(tissue.out / "tile5.tif").pixel_size.area == pytest.approx(0.25)
    assert len(json.loads((tissue.out / "outlines" / "tile5.geojson").read_text())["features"]) == 3


def test_a_batch_says_which_frame_it_took_and_what_is_left_from_earlier(tissue):
    tifffile.imwrite(tissue.images / "stack.tif", np.stack([tissue.tile(9, 0)[0]] * 2))
    sv.batch(tissue.images, tissue.out)
    (tissue.images / "tile0.tif").unlink()
    notes = " ".join(sv.batch(tissue.images, tissue.out).notes)
    assert "frame 0 of 2" in notes and "such as tile0" in notes


def test_classes_that_name_no_fitted_centres_are_not_used_in_silence():
    settings = sv.Settings(method=sv.MeanShift(), classes=[{"name": "a", "labels": [1]}])
    result = sv.segment(np.eye(4), settings)
    assert "class" not in sv.measure(result) and "classes are not used" in result.notes[-1]
