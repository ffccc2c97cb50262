"""Teaching classes in the window, with the mouse."""

import numpy as np
import PIL.Image
import pytest
from polish import flaws_in
from PySide6.QtCore import Qt

import segviewer as sv
from segviewer.gui.widgets import questions
from segviewer.io.workspaces import read_document
from segviewer.render.palette import class_colors
from segviewer.workspace import snippets

RED, GREEN, BLUE = 20, 60, 100  # The stripes' middle columns.


def classes_of(ui):
    result = ui.window.result
    return [result.class_names[result.labels[40, x] - 1] for x in (RED, GREEN, BLUE)]


def add_class(ui, name):
    ui.trigger(ui.window.edits.make_class)
    ui.type(ui.window.classes.rows[ui.workspace.teacher.number - 1].name, name)


def paint(ui, x):
    ui.drag(ui.image, [(x, 20), (x, 60)])


@pytest.fixture
def ui(launch, stripes_file):
    """Red was made from a segment, and green with the brush."""
    ui = launch(stripes_file, sv.KMeans(k=3))
    assert not ui.window.classes.isVisible()
    ui.click(ui.image, (RED, 40))
    add_class(ui, "red")
    assert classes_of(ui) == ["red", "other", "other"]
    add_class(ui, "<b>green")
    paint(ui, GREEN)
    return ui


def test_a_class_comes_from_a_segment_a_brush_or_a_lasso_in_the_plot(ui):
    ui.tool("lasso")
    x, y = ui.space.drawing.projection.of_tokens(np.array(40 * 120 + BLUE))
    ui.drag(ui.space, [(x - 12, y - 12), (x + 12, y - 12), (x + 12, y + 12), (x - 12, y + 12)])
    add_class(ui, "blue")
    assert classes_of(ui) == ["red", "<b>green", "blue"]
    assert np.array_equal(ui.workspace.viewer.snapshot.colors, class_colors(3))
    ui.press(ui.window.classes.rows[0].remover)
    assert ui.window.result.class_names == ("<b>green", "blue")
    assert classes_of(ui)[1:] == ["<b>green", "blue"]
    ui.trigger(ui.window.edits.undo)
    assert classes_of(ui) == ["red", "<b>green", "blue"]


def test_strokes_correct_and_are_rubbed_out(ui):
    first = classes_of(ui)[2]
    ui.press(ui.window.classes.rows[first == "red"].chooser)
    paint(ui, BLUE)
    assert classes_of(ui)[2] != first
    ui.key(Qt.Key.Key_E)
    paint(ui, BLUE)
    assert classes_of(ui)[2] == first


def test_why_and_the_views_of_doubt_and_territory(ui):
    ui.tool("select")
    ui.click(ui.image, (RED, 5))
    why = ui.workspace.draft.settings.method.explainer().why(
        ui.workspace.viewer.sight, 5 * 120 + RED
    )
    assert "is “red”" in why.sentence and "“<b>green”" in why.sentence
    ui.key(Qt.Key.Key_Escape)
    for plot in "plane", "discriminants":
        ui.choose(ui.window.space_pane.plot, plot)
        drawing = ui.space.drawing
        zones = drawing.rasters[0]
        for label, x in (1, RED), (2, GREEN):
            place = drawing.projection.of_tokens(np.array(40 * 120 + x))
            column, row = zones.viewport.cells_of(place).astype(int)
            assert zones.pixels[row, column, :3].tolist() == class_colors(2)[label].tolist()
    ui.choose(ui.window.source_pane.mode, "doubt")
    untaught, taught = (ui.color_at(ui.image, (x, 8)) for x in (BLUE, GREEN))
    assert untaught[1] > taught[1] + 50


def test_examples_go_on_to_the_next_image_and_into_a_workspace(ui, answers, stripes, tmp_path):
    PIL.Image.fromarray(stripes[:, ::-1]).save(tmp_path / "turned.png")
    ui.trigger(ui.window.files.next)
    assert answers.questions == [] and ui.window.isWindowModified()
    add_class(ui, "blue")
    paint(ui, RED)
    assert classes_of(ui) == ["blue", "<b>green", "red"]
    labels, document = ui.window.result.labels, ui.workspace.draft.document

    copied = {}
    exec(snippets.as_python(document, None), copied)
    assert np.array_equal(copied["result"].labels, labels)
    answers.path = tmp_path / "work.segviewer"
    ui.trigger(ui.window.files.save)
    moved = tmp_path.with_name(f"{tmp_path.name}-moved")
    tmp_path.rename(moved)
    assert np.array_equal(sv.segment(*sv.read_workspace(moved / "work.segviewer")).labels, labels)
    ui.window.files.open_path(moved / "work.segviewer")
    ui.window.wait()
    assert np.array_equal(ui.window.result.labels, labels)
    assert ui.window.classes.sources.text() == "Taught on 2 images"


def test_another_method_is_as_it_was_and_the_classes_come_back(ui):
    labels = ui.window.result.labels
    ui.method("kmeans")
    assert ui.workspace.draft.settings.features == sv.Features()
    assert not ui.window.result.notes and not ui.window.classes.isVisible()
    ui.method("taught")
    assert np.array_equal(ui.window.result.labels, labels)
    ui.trigger(ui.window.edits.clear_classes)
    assert not ui.window.result.labels.any() and not ui.window.classes.rows


def test_a_batch_is_reviewed_corrected_and_run_again(ui, stripes, tmp_path):
    PIL.Image.fromarray(stripes[:, [*range(80, 120)] * 3]).save(tmp_path / "z-all-blue.png")
    ui.window.tuning.show("batch")
    ui.window.wait()
    dialog = ui.window.tuning.dialogs["batch"]
    ui.press(dialog.start)
    assert "z-all-blue" in dialog.review.caption.text() and not dialog.review.picture.image.isNull()
    ui.press(dialog.review.open)
    add_class(ui, "blue")
    paint(ui, GREEN)
    ui.press(dialog.start)
    assert [one.name for one in dialog.done_batch.class_totals] == ["red", "<b>green", "blue"]
    (labels,) = sv.read_labels(tmp_path / "segmented" / "z-all-blue.png")
    assert np.array_equal(labels, ui.window.result.labels) and (labels == 3).all()


def test_the_panel_is_sound_and_a_recovery_copy_holds_the_examples(ui):
    ui.tool("select")
    ui.click(ui.image, (BLUE, 40))
    assert ui.window.classes.rows[0].adder.isVisible() and flaws_in(ui.window) == []
    ui.window.recovery.update()
    ui.window.wait()
    (copy,) = questions.own_folder().glob("recovery/**/*.segviewer")
    assert read_document(copy).teaching == ui.workspace.draft.document.teaching
    ui.trigger(ui.window.edits.reset)
    assert classes_of(ui)[:2] == ["red", "<b>green"]
