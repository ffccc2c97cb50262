import csv
import shutil
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import PIL.Image
import pytest
import tifffile

import segviewer as sv
from segviewer.cli import main
from segviewer.core.errors import Cancelled
from segviewer.core.work import Job

STAIN = sv.Settings(method=sv.KMeans(k=3))


def table(out):
    return list(csv.DictReader((out / "classes.csv").read_text("utf-8-sig").splitlines()))


def labels(out, stem):
    return sv.read_labels(out / f"{stem}.png")[0]


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_label_is_the_same_stain_even_in_a_tile_that_has_none(tissue):
    sv.batch(tissue.images, tissue.out, STAIN)
    brown = str(labels(tissue.out, "tile5")[-1, 0])
    rows = [row for row in table(tissue.out) if row["labels"] == brown]
    assert {row["image"]: int(row["pixels"]) for row in rows} == tissue.brown
    color = [float(rows[-1][f"mean_{name}"]) for name in ("red", "green", "blue")]
    assert color == pytest.approx([140, 85, 40], abs=1)
    assert len(list((tissue.out / "overlays").iterdir())) == 6


@pytest.mark.parametrize(
    "settings",
    [
        STAIN.replace(features=sv.Features(texture=1, position=0.3)),
        sv.Settings(method=sv.MeanShift()),
        sv.Settings(method=sv.NormalizedCut(regions=3)),
    ],
)
def test_the_saved_settings_give_the_same_labels_in_the_api(tissue, settings):
    sv.batch(tissue.images, tissue.out, settings)
    for file in tissue.images.iterdir():
        alone = sv.segment(file, tissue.out / "settings.json")
        assert np.array_equal(alone.labels, labels(tissue.out, file.stem))


def test_unshared_centres_are_each_images_own(tissue):
    sv.batch(tissue.images, tissue.out, STAIN, shared_centers=False)
    alone = sv.segment(tissue.images / "tile0.tif", STAIN)
    assert np.array_equal(alone.labels, labels(tissue.out, "tile0"))
    with pytest.raises(sv.Error, match="no centres"):
        sv.batch(tissue.images, tissue.out, sv.MeanShift(), shared_centers=True)


def test_a_dim_image_gets_the_folders_levels(tmp_path):
    (tmp_path / "in").mkdir()
    for name, high in {"bright": 4000, "dim": 250}.items():
        tifffile.imwrite(tmp_path / "in" / f"{name}.tif", np.array([[0, high]] * 9, np.uint16))
    done = sv.batch(tmp_path / "in", tmp_path / "out", sv.KMeans(k=2))
    assert done.settings.levels.white == 4095
    assert labels(tmp_path / "out", "dim")[0].tolist() == [1, 1]
    assert labels(tmp_path / "out", "bright")[0].tolist() == [1, 2]


def test_an_8_bit_file_among_16_bit_ones_is_not_black(tissue):
    PIL.Image.fromarray((tissue.tile(45, 5)[0] >> 8).astype(np.uint8)).save(tissue.images / "8.png")
    sv.batch(tissue.images, tissue.out, STAIN)
    assert np.array_equal(labels(tissue.out, "8"), labels(tissue.out, "tile5"))


def test_classes_are_named_joined_and_left_out_without_segmenting_again(tissue, capsys):
    words = ["segment", str(tissue.images), "--out", str(tissue.out), "--k", "3"]
    assert main(words) == 0
    glass, brown, blue = labels(tissue.out, "tile5")[[0, -1, -1], [0, 0, -1]]
    assert main([*words, "--class", f"=brown={brown}", "--leave-out", str(glass)]) == 0
    assert "kept 6" in capsys.readouterr().out
    last = {row["class"]: row["fraction"] for row in table(tissue.out)[-3:]}
    assert last == {"'=brown": "0.75", f"label {blue}": "0.25", f"label {glass}": ""}

    assert main([*words, "--class", f"tissue={brown},{blue}"]) == 0
    assert [row["pixels"] for row in table(tissue.out) if row["class"] == "tissue"] == ["1800"] * 6


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--class", "a=9"], "the last is 5"),
        (["--class", "a=1", "--class", "b=1"], "in both"),
        (["--class", "a"], "NAME=LABEL"),
        (["--leave-out", "glass"], "no class"),
        (["--class", "a=1", "--method", "ncut"], "shared centres"),
        (["--overlay", "x.png"], "single file"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tissue, capsys, options, words):
    assert main(["segment", str(tissue.images), "--out", str(tissue.out), *options]) == 1
    assert words in capsys.readouterr().err
    assert not tissue.out.exists()


def test_bad_files_are_reported_and_the_rest_go_on(tissue, capsys):
    (tissue.images / "empty.png").touch()
    (tissue.images / "cut.tif").write_bytes((tissue.images / "tile1.tif").read_bytes()[:999])
    PIL.Image.new("L", (9, 9)).save(tissue.images / "grey.png")
    assert main(["segment", str(tissue.images), "--out", str(tissue.out)]) == 1
    errors = capsys.readouterr().err
    assert all(name in errors for name in ("empty.png", "cut.tif", "grey.png"))
    assert {row["image"] for row in table(tissue.out)} == set(tissue.brown)


def test_a_stopped_batch_resumes(tissue, tmp_path):
    job = Job()

    def stop_midway(state):
        job.cancelled = state == ("Segmenting", 2, 6)

    with job.running(), pytest.raises(Cancelled):
        sv.batch(tissue.images, tissue.out, STAIN, progress=stop_midway)
    assert not (tissue.out / "classes.csv").exists()
    assert sv.batch(tissue.images, tissue.out, STAIN).reused >= 2
    sv.batch(tissue.images, tmp_path / "whole", STAIN)
    assert contents(tissue.out) == contents(tmp_path / "whole")


def test_only_current_results_are_reused(tissue):
    frozen = sv.batch(tissue.images, tissue.out, STAIN).settings
    shutil.copy(tissue.images / "tile5.tif", tissue.images / "tile1.tif")
    (tissue.out / "tile2.png").unlink()
    (tissue.images / "tile3.tif").write_text("damaged since")
    again = sv.batch(tissue.images, tissue.out, frozen)
    assert (again.segmented, again.reused) == (2, 3)
    assert np.array_equal(labels(tissue.out, "tile1"), labels(tissue.out, "tile5"))
    assert not (tissue.out / "tile3.png").exists()
    assert (tissue.out / "earlier-1" / "tile3.png").exists()
    assert sv.batch(tissue.images, tissue.out, sv.KMeans(k=2)).reused == 0


def test_nothing_of_the_users_is_overwritten(tissue):
    with pytest.raises(sv.Error, match="the images are there"):
        sv.batch(tissue.images, tissue.images, STAIN)
    sv.batch(tissue.images, tissue.out, STAIN)
    (tissue.out / "tile1.png").write_text("corrected by the user")
    (problem,) = sv.batch(tissue.images, tissue.out, sv.KMeans(k=2)).problems
    assert "tile1.png" in problem
    assert (tissue.out / "tile1.png").read_text() == "corrected by the user"
    assert not sv.batch(tissue.images, tissue.out, STAIN, overwrite=True).problems

    (tissue.masks / "classes.csv").write_text("the user's")
    with pytest.raises(sv.Error, match="not a batch's own"):
        sv.batch(tissue.images, tissue.masks, STAIN)


def test_files_with_one_stem_get_separate_results(tmp_path):
    (tmp_path / "in").mkdir()
    names = ["a.jpg", "A.png", "a.jpg.bmp", "=1+1.png"]
    for width, name in enumerate(names, start=4):
        PIL.Image.new("RGB", (width, 3)).save(tmp_path / "in" / name)
    sv.batch(tmp_path / "in", tmp_path / "out", STAIN)
    widths = [sv.read_labels(file)[0].shape[1] for file in (tmp_path / "out").glob("*.png")]
    assert sorted(widths) == [4, 5, 6, 7]
    assert table(tmp_path / "out")[0]["image"] == "'=1+1.png"


def test_memory_does_not_grow_with_the_number_of_images(tissue, tmp_path):
    pixels = tissue.tile(99, 0, (300, 400))[0]

    def peak(count):
        folder = tmp_path / f"{count}"
        folder.mkdir()
        for index in range(count):
            tifffile.imwrite(folder / f"{index}.tif", pixels)
        tracemalloc.start()
        with ThreadPoolExecutor(1) as executor:
            sv.batch(folder, folder / "out", STAIN, executor=executor)
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    peak(2)  # Loads the kernels.
    assert peak(24) < peak(4) + 2 * pixels.nbytes


def test_a_dask_cluster_gives_the_same_results(tissue, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"suffix": "_mask", "vary": ["k=2:6", "color_space"], "trials": 4}
    swept = tissue.images / "tile3.tif", sv.NormalizedCut(), {"regions": [2, 3, 4]}
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        executor = client.get_executor(pure=False)
        sv.batch(tissue.images, tmp_path / "dask", STAIN, executor=executor)
        found = sv.tune(tissue.images, tissue.masks, executor=executor, **options)
        tiles = list(sv.sweep(*swept, executor=executor))
        assert any(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    sv.batch(tissue.images, tissue.out, STAIN)
    assert contents(tmp_path / "dask") == contents(tissue.out)
    assert [tile.scores for tile in tiles] == [tile.scores for tile in sv.sweep(*swept)]
    assert found == sv.tune(tissue.images, tissue.masks, **options)
