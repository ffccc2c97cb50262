"""Correcting a result by hand, with the mouse."""

import numpy as np
import pytest
from driver import ALT, SHIFT
from PySide6.QtCore import Qt

import segviewer as sv
from segviewer import pipeline
from segviewer.cli import main
from segviewer.views.playback import film_sights
from segviewer.workspace.snippets import as_python

SETTINGS = {
    "kmeans": sv.Settings(method=sv.KMeans(k=3)),
    "meanshift": sv.Settings(method=sv.MeanShift(bandwidth=14)),
    "ncut": sv.Settings(method=sv.NormalizedCut(regions=3), tokens=sv.Superpixels(count=40)),
}


def split_the_middle(driver):
    driver.tool("split")
    driver.drag(driver.image, [(35, 20), (60, 20), (85, 20)])


def mark_names(driver):
    return {mark.name for mark in driver.image.drawing.marks}


@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_corrections_and_their_undoing_never_run_the_method(launch, stripes, settings, monkeypatch):
    driver = launch(stripes, settings)
    window, first = driver.window, driver.window.result.labels
    assert not {"join", "split", "paint"} & window.tools.buttons.keys()
    monkeypatch.setattr(pipeline, "run", None)

    split_the_middle(driver)
    labels = window.result.labels
    assert (labels[:20, 40:80] == 4).all() and (labels[21:] == first[21:]).all()
    driver.tool("select")
    driver.click(driver.image, (60, 5))
    assert (driver.selected == (labels == 4)).all()
    driver.inspector("segments")
    for name, tab in list(window.inspectors.made.items()):
        if window.inspectors.isTabVisible(window.inspectors.indexOf(tab)):
            driver.inspector(name)

    driver.tool("join")
    driver.drag(driver.image, [(20, 10), (50, 10)])
    assert window.result.labels[5, 60] == window.result.labels[70, 5]
    driver.tool("delete")
    driver.click(driver.image, (100, 40))
    assert not window.result.labels[:, 80:].any()
    driver.tool("paint")
    driver.drag(driver.image, [(60, 60), (100, 60)])
    driver.drag(driver.image, [(10, 60), (20, 60)], keys=SHIFT)
    driver.drag(driver.image, [(10, 40), (20, 40)], keys=ALT)
    labels = window.result.labels
    assert [labels[60, 100], labels[60, 15], labels[40, 15]] == [labels[70, 60], 3, 0]
    assert mark_names(driver) >= {"split", "join", "remove", "paint", "add", "erase"}

    run, viewer = driver.workspace.draft.run, driver.workspace.viewer
    driver.tool("select")
    driver.click(driver.image, (15, 60))
    for _, sight in film_sights(run.steps, run.final, viewer.sight, 12):
        driver.image.show_sight(sight)
        driver.space.show_sight(sight)
        window.wait()
    viewer.seek(len(run.steps) - 2)
    window.wait()
    assert (viewer.snapshot.labels == first).all()
    for _ in range(6):
        driver.trigger(window.edits.undo)
    assert (window.result.labels == first).all() and "split" not in mark_names(driver)


def test_a_mark_outlasts_the_settings_and_can_be_taken_back(launch, stripes):
    driver = launch(stripes, sv.KMeans(k=3))
    split_the_middle(driver)
    driver.key(Qt.Key.Key_W)
    driver.click(driver.image, (100, 60))
    driver.workspace.draft.set_settings(SETTINGS["ncut"])
    driver.window.wait()
    assert sorted(driver.window.result.sizes) == [21 * 40, 59 * 40, 80 * 40]
    driver.tool("take back")
    driver.click(driver.image, (50, 60))
    assert mark_names(driver) >= {"split", "remove"}
    driver.click(driver.image, (50, 20))
    assert driver.window.result.sizes.tolist() == [80 * 40] * 2
    driver.trigger(driver.window.edits.clears["corrections"])
    assert driver.window.result.labels.all()


def test_saved_and_copied_work_holds_the_corrections(launch, stripes_file, answers, tmp_path):
    driver = launch(stripes_file, sv.KMeans(k=3))
    split_the_middle(driver)
    assert "corrections" in driver.workspace.draft.document.handwork  # So recovery keeps them.
    answers.path = tmp_path / "a.segviewer"
    driver.trigger(driver.window.files.save)
    names = {}
    exec(as_python(driver.workspace.draft.document, answers.path), names)
    assert names["result"].labels.max() == 4
    assert np.array_equal(names["result"].labels, driver.window.result.labels)


@pytest.mark.parametrize(
    "words",
    [
        "a.segviewer --pixel-size 1um",
        "a.seglesson --frame 2",
        "a.seglesson --k 3",
        "--channel-names a",
    ],
)
def test_flags_that_a_file_would_not_use_are_refused(words, capsys):
    assert main(words.split()) != 0
    assert f"{words.split()[-2]} cannot be used" in capsys.readouterr().err
