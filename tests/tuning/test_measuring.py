import csv

import numpy as np
import PIL.Image
import pytest
from scipy.ndimage import gaussian_filter
from skimage.draw import disk
from skimage.measure import label, regionprops_table

import segviewer as sv
from segviewer.cli import main
from segviewer.measuring.intensities import measure_intensities
from segviewer.measuring.shapes import measure_shapes

SHAPES = ["area", "centroid", "bbox", "eccentricity", "solidity"]
SHAPES += ["axis_major_length", "axis_minor_length"]
INTENSITIES = [f"intensity_{name}" for name in ("mean", "std", "min", "max")]
KINDS = sv.Settings(method=sv.KMeans(k=2), tokens=sv.Blobs())


def read(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def random_labels(seed):
    """Scattered segments for even seeds, and connected pieces for odd ones."""
    random = np.random.default_rng(seed)
    field = gaussian_filter(random.normal(size=random.integers(1, 50, 2)), seed % 3)
    labels = np.digitize(field, np.quantile(field, [0.3, 0.6, 0.95]))
    return (label(labels) if seed % 2 else np.unique(labels, return_inverse=True)[1]).astype("i4")


def pills(red, blue):
    pixels = np.full((90, 200, 3), 30, np.uint8)
    for place, color in enumerate([(220, 60, 60)] * red + [(70, 110, 240)] * blue):
        pixels[disk((25 + place % 2 * 40, 20 + place * 20), 8)] = color
    return pixels


@pytest.mark.parametrize("seed", range(18))
def test_measurements_are_scikit_images(seed):
    labels = random_labels(seed)
    spacing = [(1, 1), (0.65, 0.65), (2, 0.5)][seed // 6]
    pixels = np.random.default_rng(seed).normal(1e6, 3, (*labels.shape, 4)[: 2 + seed % 2])
    count = int(labels.max())
    found = measure_shapes(labels, count, spacing)
    found |= measure_intensities(labels, count, sv.Image(pixels))
    names = SHAPES + INTENSITIES + ["perimeter"] * (spacing[0] == spacing[1])
    for name, column in regionprops_table(labels, pixels, names, spacing=spacing).items():
        np.testing.assert_allclose(found[name], column, rtol=1e-9, atol=1e-6, err_msg=name)
    edge = np.r_[labels[0], labels[-1], labels[:, 0], labels[:, -1]]
    assert np.array_equal(found["touches_border"], np.isin(np.arange(1, count + 1), edge))


def test_the_perimeter_of_pixels_that_are_not_square():
    labels = np.pad(np.ones((11, 21), np.int32), 2)
    assert measure_shapes(labels, 1, (3, 0.5))["perimeter"] == pytest.approx(2 * (30 + 10))


def test_every_channel_is_measured_as_stored_and_in_real_units():
    pixels = np.zeros((10, 20, 2), np.uint16)
    pixels[:, :5] = 3000, 105
    image = sv.Image(pixels, pixel_size="0.5 um", channel_names=["DAPI", "GFP"])
    result = sv.segment(image, sv.Settings(method=sv.KMeans(k=2), levels=sv.Levels(channels=[1])))
    row = {name: column[result.labels[0, 0] - 1] for name, column in sv.measure(result).items()}
    assert (row["intensity_mean-DAPI"], row["intensity_mean-GFP"]) == (3000, 105)
    assert (row["pixels"], row["area"], row["unit"]) == (50, 12.5, "µm")


def test_a_label_with_no_pixels_keeps_its_row_but_is_no_object():
    result = sv.segment(pills(2, 0), sv.segment(pills(2, 2), sv.KMeans(k=3)).fitted)
    table = sv.measure(result)
    assert np.isnan(table["solidity"]).tolist() == (result.sizes == 0).tolist()
    assert len(sv.measure(result, objects=True)["label"]) == 2


@pytest.mark.parametrize("objects", [False, True])
def test_an_image_with_no_blobs_has_headings_and_no_rows(objects):
    table = sv.measure(sv.segment(pills(0, 0), KINDS), objects=objects)
    assert "area" in table and not any(map(len, table.values()))


def test_a_heading_of_the_users_hides_no_column():
    points = sv.Points([[5, 7], [5, 7], [9, 1]], names=["label", "fraction"])
    table = sv.measure(sv.cluster(points, sv.KMeans(k=2)))
    assert (table["label"].tolist(), sorted(table["center-label"])) == ([1, 2], [5, 9])


def test_each_blob_is_a_row_with_its_kind_and_each_kind_is_counted():
    result = sv.segment(pills(3, 5), KINDS)
    red = result.labels[25, 20]
    kinds, blobs = sv.measure(result), sv.measure(result, objects=True)
    assert (kinds["objects"][red - 1], kinds["objects"].sum()) == (3, 8)
    assert blobs["intensity_mean-0"][blobs["kind"] == red] == pytest.approx([220] * 3, rel=0.1)
    assert blobs["fraction"].sum() == pytest.approx(1)
    assert blobs["fraction_of_image"].sum() == pytest.approx((result.labels > 0).mean())


def test_blobs_sorted_into_kinds_are_still_scored_and_saved_as_objects(tmp_path):
    np.save(tmp_path / "a.npy", pills(3, 5))
    truth, result = label(pills(3, 5)[..., 0] > 30), sv.segment(pills(3, 5), KINDS)
    assert (sv.score(result, truth).object_f1, sv.score(result.labels, truth).object_f1) == (1, 0)
    sv.batch(tmp_path, tmp_path / "out", KINDS)
    (saved,) = sv.read_labels(tmp_path / "out" / "objects" / "a.png")
    rows = read(tmp_path / "out" / "objects.csv")
    columns = regionprops_table(saved, properties=["centroid"])["centroid-1"]
    assert [float(row["centroid-1"]) for row in rows] == pytest.approx(columns)


@pytest.mark.parametrize(
    "settings",
    [KINDS, sv.Settings(method=sv.KMeans(k=3), merging=sv.Merging(connected=True))],
    ids=["blobs", "pieces"],
)
def test_a_batch_counts_each_kind_and_has_the_exports_rows(settings, tmp_path):
    (tmp_path / "in").mkdir()
    for red, blue in (3, 5), (0, 2), (4, 1):
        PIL.Image.fromarray(pills(red, blue)).save(tmp_path / "in" / f"{red}.png")
    out = tmp_path / "out"
    saved = sv.batch(tmp_path / "in", out, settings, shared_centers=True).settings
    red = next(
        row["kind"] for row in read(out / "objects.csv") if row["intensity_max-0"] == "220.0"
    )
    saved = saved.replace(classes=[{"name": "red", "labels": [int(red)]}])
    # With merging, classes number the labels afresh. Otherwise they only name them.
    assert sv.batch(tmp_path / "in", out, saved).reused == (0 if saved.chosen_merging else 3)
    assert [row["objects-red"] for row in read(out / "counts.csv")] == ["0", "3", "4"]

    words = [tmp_path / "in" / "3.png", "--settings", out / "settings.json"]
    assert main(["segment", *map(str, words), "--each-object", str(tmp_path / "3.csv")]) == 0
    in_batch = [row for row in read(out / "objects.csv") if row.pop("image") == "3.png"]
    assert in_batch == read(tmp_path / "3.csv")
    assert [row["class"] for row in in_batch].count("red") == 3
