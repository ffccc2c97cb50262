import csv
import errno
import os
import subprocess
import sys

import numpy as np
import PIL.Image
import pytest
import tifffile
from examples import agreement, bands, every_method
from scipy.io import savemat

import segviewer as sv
from segviewer.io.tables import csv_text


def result_with(count):
    mask = np.arange(70_000).reshape(280, 250) < count
    pixels = np.indices(mask.shape).sum(axis=0) % 2 == 0
    return sv.segment(
        sv.Image(pixels, mask=mask), sv.KMeans(k=2), merging=sv.Merging(connected=True)
    )


@pytest.mark.parametrize("count", [3, 255, 256, 300, 70_000])
@pytest.mark.parametrize("suffix", ["png", "tif", "npy"])
def test_ids_read_back_exactly(count, suffix, tmp_path):
    result, path = result_with(count), tmp_path / f"labels.{suffix}"
    assert result.labels.max() == count
    if (count, suffix) == (70_000, "png"):
        with pytest.raises(sv.Error, match=r"TIFF or \.npy"):
            sv.export(result, path)
        assert not list(tmp_path.iterdir())
        return
    sv.export(result, path)
    peer = {"png": lambda p: np.asarray(PIL.Image.open(p)), "tif": tifffile.imread, "npy": np.load}
    assert np.array_equal(peer[suffix](path), result.labels)
    assert np.array_equal(*sv.read_labels(path), result.labels)


@pytest.mark.parametrize("shape", [(1, 5), (5, 1), (5, 3), (3, 4)], ids=str)
@pytest.mark.parametrize("suffix", ["png", "tif", "npy"])
def test_narrow_label_images_keep_their_shape(shape, suffix, tmp_path):
    result = sv.segment(np.random.default_rng(0).random(shape))
    sv.export(result, tmp_path / f"a.{suffix}")
    assert np.array_equal(*sv.read_labels(tmp_path / f"a.{suffix}"), result.labels)


def test_a_png_of_few_labels_does_not_look_black(tmp_path):
    sv.export(sv.segment(bands()[0], sv.KMeans(k=3)), tmp_path / "a.png")
    assert sv.read_image(tmp_path / "a.png").pixels.max(axis=2).min() > 80


def test_ground_truth_in_every_form(tmp_path):
    truth = np.array([0, 3, 7, 1000])[np.arange(48).reshape(6, 8) // 12]
    ranks = np.unique(truth, return_inverse=True)[1].reshape(truth.shape).astype(np.uint8)
    colours = np.uint8([[0, 0, 0], [255, 0, 0], [0, 255, 0], [9, 9, 9]])
    palette = PIL.Image.fromarray(ranks)
    palette.putpalette(colours.tobytes())
    palette.save(tmp_path / "palette.png")
    PIL.Image.fromarray(colours[ranks]).save(tmp_path / "colour.png")
    PIL.Image.fromarray(truth.astype(np.uint16)).save(tmp_path / "exact.png")
    tifffile.imwrite(tmp_path / "exact.tif", truth.astype(np.float32))
    np.save(tmp_path / "exact.npy", truth)
    savemat(tmp_path / "exact.mat", {"groundTruth": np.array([{"Segmentation": truth}] * 2)})
    for path in tmp_path.iterdir():
        for labels in sv.read_labels(path):
            assert agreement(labels, truth) == 1, path
            assert np.array_equal(labels, truth) if path.stem == "exact" else not labels[0].any()


def test_fractions_are_not_labels(tmp_path):
    np.save(tmp_path / "a.npy", np.full((4, 4), 0.5))
    with pytest.raises(sv.Error, match="whole numbers"):
        sv.read_labels(tmp_path / "a.npy")


@every_method
def test_pictures_show_the_segments(method, tmp_path):
    pixels, clean = bands()[0], bands(noise=0)[0]
    result = sv.segment(pixels, method, tokens=sv.Pixels())

    def exported(kind):
        sv.export(result, tmp_path / "a.png", kind, segment=2)
        return sv.read_image(tmp_path / "a.png")

    np.testing.assert_allclose(exported("mean").pixels, clean, atol=1)
    np.testing.assert_allclose(exported("filtered").pixels, clean, atol=4)
    changed = (exported("overlay").pixels != pixels).any(axis=2)
    assert changed[:, 11:13].any(axis=1).all() and not changed[:, 3:9].any()
    inside = result.labels == 2
    assert np.array_equal(exported("mask").pixels[..., 0], 255 * inside)
    assert np.array_equal(exported("cutout").mask, inside)
    assert np.array_equal(exported("cutout").pixels, pixels * inside[..., None])


def test_the_table_gives_fractions_of_the_counted_area(tmp_path):
    pixels, truth = bands()
    result = sv.segment(sv.Image(pixels, mask=truth != 1), sv.KMeans(k=2))
    sv.export(result, tmp_path / "a.csv", "table")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["pixels"], row["fraction"]) for row in rows] == [("288", "0.5")] * 2
    assert float(rows[1]["a*"]) == pytest.approx(result.centers[1, 1])


def test_names_stay_text_in_csv():
    assert csv_text([["=1+1.png", "@x", -1.5, "<b>x"]]) == "'=1+1.png,'@x,-1.5,<b>x\n"


def test_the_source_is_never_overwritten(tmp_path):
    path = tmp_path / "a.png"
    PIL.Image.fromarray(bands()[0]).save(path)
    os.link(path, tmp_path / "twin.png")
    for target in path, tmp_path / "twin.png":
        with pytest.raises(sv.Error, match="one of the inputs"):
            sv.export(sv.segment(path), target)
    assert np.array_equal(sv.read_image(path).pixels, bands()[0])


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.npy", "a.json"])
def test_a_full_disk_leaves_the_earlier_file(name, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path, result = tmp_path / name, sv.segment(bands()[0])
    path.write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(sv.Error, match=f"{name}: No space"):
        sv.write_settings(result.settings, path) if name == "a.json" else sv.export(result, path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


def test_a_kill_while_saving_leaves_the_earlier_file(tmp_path):
    (tmp_path / "a").write_text("earlier")
    script = (
        "import os, sys; from segviewer.io.files import writing\n"
        "with writing(sys.argv[1]) as stream: stream.write(b'x'); stream.flush(); os._exit(9)"
    )
    assert subprocess.call([sys.executable, "-c", script, tmp_path / "a"]) == 9
    assert (tmp_path / "a").read_text() == "earlier"


@pytest.mark.parametrize("name", ["missing/a.png", "folder.png", "a.jpg", "x" * 300 + ".png"])
def test_an_impossible_target_is_named(name, tmp_path):
    (tmp_path / "folder.png").mkdir()
    with pytest.raises(sv.Error, match="Cannot write"):
        sv.export(sv.segment(bands()[0]), tmp_path / name)
