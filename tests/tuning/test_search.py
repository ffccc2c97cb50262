import csv

import numpy as np
import PIL.Image
import pytest

import segviewer as sv
from segviewer.batches.folders import pair_up
from segviewer.cli import main
from segviewer.tokens import build


def tuned(tissue, method=None, **options):
    options = {"suffix": "_mask", "vary": ["k=1:6"], "trials": 8} | options
    return sv.tune(tissue.images, tissue.masks, method or sv.KMeans(k=1), **options)


def test_masks_lead_to_every_images_stain_area(tissue, tmp_path, capsys):
    settings = str(tmp_path / "tuned.json")
    words = ["tune", str(tissue.images), "--truth", str(tissue.masks), "--suffix", "_mask"]
    assert main([*words, "--k", "1", "--trials", "8", "--out", settings]) == 0
    report = capsys.readouterr().out
    assert "Skipped 2 images with no ground truth" in report
    assert "cross-validated" in report
    assert report.count("22.50%") == 2  # The true and the measured area of tile 2.

    batch = ["segment", str(tissue.images), "--settings", settings, "--out", str(tissue.out)]
    assert main(batch) == 0
    rows = csv.DictReader((tissue.out / "classes.csv").read_text("utf-8-sig").splitlines())
    assert {r["image"]: int(r["pixels"]) for r in rows if r["class"] == "object"} == tissue.brown

    assert main([*words, "--out", settings]) == 1
    assert "it exists" in capsys.readouterr().err


def test_a_stain_split_over_several_centres_is_joined(tissue):
    found = tuned(tissue, sv.KMeans(k=12), vary=["k=12,13"], trials=2)
    assert len(found.settings.classes[0].labels) > 1
    assert found.cross_validated == 1


def test_the_cross_validated_score_comes_from_unseen_truth(tmp_path):
    """Each image's truth wants another K, so only a search that had seen it could match it."""
    stripes = np.repeat([[0, 20, 200, 220]] * 8, 4, axis=1).astype(np.uint8)
    for name, truth in {"fine": stripes, "coarse": stripes // 100 + 1}.items():
        PIL.Image.fromarray(stripes).save(tmp_path / f"{name}.png")
        PIL.Image.fromarray(truth).save(tmp_path / f"{name}_truth.png")
    found = sv.tune(tmp_path, tmp_path, sv.KMeans(k=2), suffix="_truth", vary=["k=2,4"], trials=8)
    assert (found.folds, found.unpaired) == (2, ())
    assert (found.best, found.cross_validated) == (0.75, 0.5)


def test_a_score_that_is_better_when_lower_is_lowered(tissue):
    found = tuned(tissue, sv.KMeans(k=6), score="vi", folds=0)
    assert found.best < found.start
    assert found.cross_validated is None


@pytest.mark.parametrize(("cache_bytes", "is_reused"), [(1e9, True), (0, False)])
def test_stages_are_kept_between_trials_within_the_bound(
    tissue, monkeypatch, cache_bytes, is_reused
):
    made, make = [], build.find_superpixels
    monkeypatch.setattr(build, "find_superpixels", lambda *given: made.append(1) or make(*given))
    tuned(tissue, sv.NormalizedCut(), vary=["regions"], trials=4, cache_bytes=cache_bytes)
    assert (len(made) == 4) == is_reused


def test_bad_files_and_impossible_trials_are_reported(tissue):
    (tissue.images / "tile2.tif").write_text("not an image")
    PIL.Image.new("L", (3, 3)).save(tissue.masks / "tile3_mask.png")
    found = tuned(tissue, vary=["k=2:4", "motion=0,1"])
    assert found.images == 2
    assert [problem.split(":")[0] for problem in found.problems] == ["tile2.tif", "tile3.tif"]
    assert found.failed_trials
    assert found.values["motion"] == 0


def test_pairing_explains_itself(tissue):
    with pytest.raises(sv.Error, match="suffix"):
        pair_up(tissue.images, tissue.masks, "_nuclei")
    np.save(tissue.masks / "tile2_mask.npy", np.zeros((2, 2)))
    with pytest.raises(sv.Error, match="could both be"):
        pair_up(tissue.images, tissue.masks, "_mask")


def test_a_mask_of_1_and_2_gives_the_class_that_one_of_0_and_255_does(tmp_path):
    square = np.pad(np.ones((8, 8), np.uint8), 6)
    np.save(tmp_path / "a.npy", square * 200)
    np.save(tmp_path / "a_mask.npy", square + 1)
    (area,) = sv.tune(tmp_path, tmp_path, sv.KMeans(k=2), vary=["k"], trials=1).areas
    assert (area.true, area.measured, area.dice) == (0.16, 0.16, 1)


def test_a_search_for_objects_varies_only_how_blobs_are_found(tmp_path):
    ids = np.kron(np.arange(1, 13).reshape(3, 4), np.pad(np.ones((8, 8), int), 6))
    np.save(tmp_path / "a.npy", (ids > 0) * np.uint8(200))
    np.save(tmp_path / "a_truth.npy", ids)
    found = sv.tune(tmp_path, tmp_path, sv.Settings(tokens=sv.Blobs()), trials=1)
    assert found.best == 1 and "threshold" in found.values and "k" not in found.values
