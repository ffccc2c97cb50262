import subprocess
import sys

import numpy as np
import PIL.Image
import pytest
from examples import bands, every_method, every_token, sample, small_photo

import segviewer as sv
from segviewer.cli import main
from segviewer.settings.flags import as_flags


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PIL.Image.fromarray(small_photo()).save("a.png")
    return tmp_path


def labels_from(*words):
    assert main(["segment", *words, "--out", "labels.npy"]) == 0
    return np.load("labels.npy")


@every_method
@every_token
def test_flags_and_saved_settings_give_the_apis_labels(method, tokens):
    PIL.Image.fromarray(sample("pills").pixels[::8, ::8]).save("写真 1.JPG", "PNG")
    settings = sv.Settings(
        method=method,
        tokens=tokens,
        features=sv.Features(position=0.3, color_space="luv"),
        levels=sv.Levels(black=-1e-5),
    )
    expected = sv.segment("写真 1.JPG", settings)
    for words in (
        [*as_flags(settings), "--save-settings", "used.json"],
        ["--settings", "used.json"],
        as_flags(expected.settings),
    ):
        assert np.array_equal(labels_from("写真 1.JPG", *words), expected.labels)


@pytest.mark.parametrize("merging", [None, sv.Merging(), sv.Merging(connected=True)], ids=repr)
def test_flags_can_undo_a_methods_usual_merging(merging):
    settings = sv.Settings(method=sv.MeanShift(spatial_bandwidth=3), merging=merging)
    expected = sv.segment("a.png", settings).labels
    assert np.array_equal(labels_from("a.png", *as_flags(settings)), expected)


def test_fitted_centres_pass_as_flags():
    result = sv.segment("a.png", features=sv.Features(texture=1, only=("L*", "texture 6 px 0°")))
    assert np.array_equal(labels_from("a.png", *as_flags(result.fitted)), result.labels)


@pytest.mark.parametrize("method", ["kmeans", "meanshift", "ncut", "mincut"])
@pytest.mark.parametrize("shape", [(1, 1), (9, 9, 2), (12, 12, 7)], ids=str)
def test_odd_arrays_with_holes(method, shape, capsys):
    values = np.random.default_rng(0).normal(size=shape)
    values[0, 0] = np.nan
    np.save("odd.npy", values)
    assert np.flatnonzero(labels_from("odd.npy", "--method", method) == 0).tolist() == [0]
    assert "1 pixel left out" in capsys.readouterr().err


def test_what_belongs_to_an_image():
    pixels, truth = bands()
    strokes = np.zeros_like(truth)
    strokes[9, 18], strokes[9, 3] = 1, 2
    arrays = {"b": pixels, "next": pixels[::-1], "own": truth, "s": strokes, "r": truth < 3}
    for name, array in arrays.items():
        np.save(name, array)
    words = "b.npy --next-frame next.npy --extra-file own.npy --strokes s.npy --region r.npy"
    words += " --method mincut --tokens pixels --extra 1 --motion 1 --sigma-motion 99"
    assert np.array_equal(labels_from(*words.split()), np.array([0, 2, 1, 0])[truth])


def test_a_table_of_points(folder):
    (folder / "p.csv").write_text("x\n1\n2\n10\n14\n")
    assert main(["segment", "p.csv", "--centers", "[1],[2]", "--out", "l.csv"]) == 0
    assert (folder / "l.csv").read_text().split() == ["label", "1", "1", "2", "2"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("gone.png", "gone.png"),
        ("a.png --k 0", "k must be"),
        ("a.png --k 2.5", "k must be"),
        ("a.png --bandwidth 3", "Mean shift"),
        ("a.png --preset nope", "stain"),
        ("a.png --settings a.png", "a.png"),
        ("a.png --frame 3", "no frame 3"),
        ("a.png --channels 9", "3 channels"),
        ("a.png --black 300", "black"),
        ("a.png --motion 1", "next frame"),
        ("a.png --only red", "red"),
        ("a.png --scales 3", "scales"),
        ("a.png --out a.png", "one of the inputs"),
        ("a.png --out b.png --mean b.png", "two outputs"),
        ("a.png --out b.jpg", ".png"),
        ("a.png --mask m.png", "segment"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(words, cause, capsys, folder):
    before = (folder / "a.png").read_bytes()
    assert main(["segment", *words.split()]) == 1
    assert cause in capsys.readouterr().err
    assert [path.read_bytes() for path in folder.iterdir()] == [before]


@pytest.mark.parametrize("suffix", ["tif", "mp4"])
def test_a_damaged_file_gets_one_line_and_no_decoders_noise(suffix, folder):
    (folder / f"bad.{suffix}").write_bytes(b"II*\0\xff\xff\0\0" if suffix == "tif" else bytes(999))
    command = [sys.executable, "-m", "segviewer", "segment", f"bad.{suffix}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert f"bad.{suffix}" in line
