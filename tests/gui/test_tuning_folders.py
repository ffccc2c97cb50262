"""The dialogs that search and segment a folder."""

import csv

import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import segviewer as sv
from segviewer.gui.dialogs.batch import COUNTED, NAME
from segviewer.gui.widgets import questions


@pytest.fixture
def folder(stripes, tmp_path):
    """Each image has less of the red stripe, and the masks mark the red."""
    for name in ("images", "masks"):
        (tmp_path / name).mkdir()
    for cut in (0, 10, 20):
        PIL.Image.fromarray(stripes[:, cut:]).save(tmp_path / "images" / f"{cut}.png")
        PIL.Image.fromarray(stripes[:, cut:, 0] > 120).save(tmp_path / "masks" / f"{cut}_m.png")
    return tmp_path / "images"


def dialog_on(launch, folder, name, k=3):
    ui = launch(folder / "0.png", sv.KMeans(k=k))
    ui.trigger(getattr(ui.window.tuning, name))
    return ui, ui.window.tuning.dialogs[name]


def fractions(folder, name):
    text = (folder / "segmented" / "classes.csv").read_text("utf-8-sig")
    return [float(r["fraction"]) for r in csv.DictReader(text.splitlines()) if r["class"] == name]


def test_a_search_leads_to_a_batch_of_areas(launch, answers, folder, tmp_path, monkeypatch):
    ui, dialog = dialog_on(launch, folder, "tune", k=1)
    ui.press(dialog.start)
    assert "Choose a folder" in dialog.report.toPlainText()

    monkeypatch.setattr(questions, "ask_folder", lambda *_: tmp_path / "masks")
    ui.press(dialog.masks.browse)
    QTest.keyClicks(dialog.suffix, "_m")
    ui.type(dialog.trials, "6")
    ui.press(dialog.start)
    assert "cross-validated" in dialog.report.toPlainText()
    assert dialog.progress.value() == 6

    answers.path = tmp_path / "tuned.json"
    ui.press(dialog.save)
    ui.press(dialog.use)
    assert sv.read_settings(answers.path) == ui.workspace.draft.settings

    ui.trigger(ui.window.tuning.batch)
    ui.press(ui.window.tuning.dialogs["batch"].start)
    assert fractions(folder, "object") == pytest.approx([40 / 120, 30 / 110, 20 / 100])
    labels = sv.read_labels(folder / "segmented" / "0.png")[0]
    assert np.array_equal(labels, ui.window.result.labels)


def test_classes_are_named_after_a_first_run(launch, folder):
    (folder / "<b>bad.png").write_text("not an image")
    ui, dialog = dialog_on(launch, folder, "batch")
    ui.press(dialog.start)
    assert "<b>bad.png" in dialog.report.toPlainText()
    red, _, blue = sv.read_labels(folder / "segmented" / "0.png")[0][0, ::40] - 1

    table = dialog.classes
    ui.press_row(table, red, NAME)
    QTest.keyClick(table, Qt.Key.Key_R)
    editor = table.indexWidget(table.currentIndex())
    QTest.keyClicks(editor, "ed")
    QTest.keyClick(editor, Qt.Key.Key_Return)
    QApplication.processEvents()
    cell = table.visualRect(table.model().index(blue, COUNTED))
    ui.press(table.viewport(), QPoint(cell.left() + 10, cell.center().y()))
    ui.press(dialog.start)
    assert "kept 3" in dialog.report.toPlainText()
    assert fractions(folder, "red") == pytest.approx([40 / 80, 30 / 70, 20 / 60])

    ui.type(ui.row("k").box, "4")
    assert table.rowCount() == 0


def test_a_batch_is_cancelled_and_run_again(launch, folder):
    ui, dialog = dialog_on(launch, folder, "batch")
    QTest.mouseClick(dialog.start, Qt.MouseButton.LeftButton)
    assert not dialog.start.isEnabled()
    ui.press(dialog.cancel)
    assert dialog.report.toPlainText() == "Stopped."
    ui.press(dialog.start)
    assert len(fractions(folder, "label 1")) == 3
