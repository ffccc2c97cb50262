"""The window's tables and selections are those that it exports."""

import csv

import numpy as np
import PIL.Image
import pytest
from PySide6.QtGui import QGuiApplication
from skimage.draw import disk

import segviewer as sv


def copied_and_exported(ui, answers, kind, tmp_path):
    ui.inspector("segments").table.copy()
    answers.path = tmp_path / f"{kind}.csv"
    ui.trigger(ui.window.exports.results[kind])
    copied = csv.reader(QGuiApplication.clipboard().text().splitlines(), delimiter="\t")
    return list(copied), list(csv.reader(answers.path.read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize("method", [sv.KMeans(k=3), sv.MeanShift(bandwidth=9)], ids=["k", "shift"])
def test_the_segments_table_is_its_export(launch, stripes, answers, tmp_path, method):
    copied, exported = copied_and_exported(launch(stripes, method), answers, "table", tmp_path)
    assert copied == exported and len(copied) > 3


def test_blobs_are_listed_with_their_kinds_and_selected_one_by_one(launch, answers, tmp_path):
    pixels = np.full((60, 160, 3), 30, np.uint8)
    for place in range(5):
        pixels[disk((30, 20 + 30 * place), 8)] = [(220, 60, 60), (70, 110, 240)][place % 2]
    ui = launch(pixels, sv.Settings(method=sv.KMeans(k=2), tokens=sv.Blobs()))
    inspector = ui.inspector("segments")
    assert sorted(row[2] for row in inspector.table.content.rows) == [2, 3]
    ui.press(inspector.by_object)
    copied, exported = copied_and_exported(ui, answers, "objects", tmp_path)
    assert copied == exported and len(copied) == 6
    ui.press_row(inspector.table, 3)
    assert np.nonzero(ui.selected)[1].mean() == float(copied[4][copied[0].index("centroid-1")])


def test_a_selection_across_segments_is_exported_exactly(launch, stripes, answers, tmp_path):
    ui = launch(stripes, sv.KMeans(k=3))
    ui.tool("lasso")
    ui.drag(ui.image, [(20, 10), (100, 10), (100, 50), (20, 50)])
    assert len(np.unique(ui.window.result.labels[ui.selected])) == 3
    answers.path = tmp_path / "mask.png"
    ui.trigger(ui.window.exports.results["mask"])
    assert np.array_equal(np.asarray(PIL.Image.open(answers.path)) > 0, ui.selected)
