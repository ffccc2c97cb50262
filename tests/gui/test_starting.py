"""The window starts, and starts again, on whatever it is given."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QLocale, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import segviewer as sv
from segviewer import pipeline
from segviewer.core.cache import Cache
from segviewer.document.document import Document
from segviewer.gui.widgets.fields import NumberBox
from segviewer.io.inputs import embedded_inputs, load_source
from segviewer.io.lessons import Lesson, LessonStep, Script, write_lesson
from segviewer.io.workspaces import write_document
from segviewer.settings.registry import methods
from segviewer.workspace.events import Event
from segviewer.workspace.running import runner, runs

RUN = pipeline.run
VIEW_TWICE = """
import gc
import segviewer as sv
sv.view
from PySide6.QtCore import QTimer
from segviewer.gui.window import Window

def close_when_done(window):
    if window.result is None:
        QTimer.singleShot(20, lambda: close_when_done(window))
    else:
        window.close()

Window.showEvent = lambda window, _: close_when_done(window)
for k in (2, 3):
    window = sv.view(sv.Points([[0, 0], [5, 5], [9, 0]]), sv.KMeans(k=k))
    print(window.result.labels.max(), window.isVisible(), gc.isenabled())
"""


def run_python(*words, **environment):
    command = [sys.executable, *map(str, words)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, timeout=300)
    assert done.returncode == 0 and b"Traceback" not in done.stderr, done.stderr.decode()
    return done.stdout.decode()


def test_a_script_views_twice_with_another_qt_binding_installed(tmp_path):
    (tmp_path / "PyQt6").mkdir()
    (tmp_path / "PyQt6" / "__init__.py").write_text("raise SystemExit('PyQt6 was imported')")
    output = run_python(
        "-c",
        VIEW_TWICE,
        PYTHONPATH=os.pathsep.join([str(tmp_path), *sys.path]),
        PYQTGRAPH_QT_LIB="PyQt6",
        QT_API="pyqt6",
    )
    assert output.splitlines() == ["2 False True", "3 False True"]


def test_a_lesson_is_drawn_from_the_command_line(tmp_path):
    lesson = Path(__file__).parents[1] / "data" / "lesson-v2.seglesson"
    run_python("-m", "segviewer", lesson, "--screenshot", tmp_path / "s.png")
    assert (tmp_path / "s.png").exists()


def test_a_listener_that_leaves_in_a_nested_event_is_not_called_again():
    event, calls = Event(), []

    def emit_again():
        event.disconnect(emit_again)
        event.emit()

    def once():
        calls.append(event.disconnect(once))

    event.connect(emit_again)
    event.connect(once)
    event.emit()
    assert len(calls) == 1


def test_a_result_opens_with_its_own_labels(launch, stripes):
    image = sv.Image(stripes, mask=np.indices(stripes.shape[:2])[0] > 9)
    for result in sv.segment(image, sv.MeanShift()), sv.cluster(stripes[0], sv.KMeans(k=2)):
        assert np.array_equal(launch(result).window.result.labels, result.labels)


def show_every_step(window, monkeypatch):
    """Have a window's runs wait until each step is drawn."""
    drawn = threading.Event()
    window.space_pane.canvas.drawn.connect(drawn.set)

    def run(*arguments):
        for step in RUN(*arguments):
            drawn.clear()
            yield step
            assert step.result or drawn.wait(60)

    monkeypatch.setattr(runner, "_QUICK_RUN_SECONDS", 0)
    monkeypatch.setattr(pipeline, "run", run)


@pytest.mark.parametrize("pace", ["quick", "slow"])
@pytest.mark.parametrize("method", methods())
def test_what_was_saved_while_zoomed_opens_to_that_view(
    launch, stripes_file, tmp_path, monkeypatch, method, pace
):
    """A slow run shows its steps on the way, and those may have other axes than its end."""
    ui = launch(stripes_file, methods()[method]())
    ui.wheel(ui.image, (40, 30), 5)
    ui.wheel(ui.space, np.mean(ui.space.box.viewRange(), axis=1), 3)
    document = ui.workspace.draft.document
    write_document(document, tmp_path / "zoomed.segviewer")
    write_lesson(Lesson("", (LessonStep(Script(), document),)), tmp_path / "zoomed.seglesson")
    for name in "zoomed.segviewer", "zoomed.seglesson":
        window = ui.window.__class__(remembers=False)
        if pace == "slow":
            show_every_step(window, monkeypatch)
        window.files.open_path(tmp_path / name)
        window.show_unseen()
        assert not window.workspace.messages.is_error
        assert window.workspace.draft.document.view == document.view
        for view, area in ("image", document.view.image_area), ("space", document.view.plot_area):
            canvas = window.view_named(view)
            assert canvas.drawing is not None and canvas.area == area
        assert window.close()
        window.deleteLater()


def test_dots_are_typed_one_after_another(launch):
    ui = launch()
    ui.sample("blank")
    table = ui.inspector("dots").table
    ui.press_row(table, 0)
    for is_slow, keys in (True, "1\t2\r"), (False, "30\t-4.5\t5\r.5\r"):
        for key in keys:
            special = {"\t": Qt.Key.Key_Tab, "\r": Qt.Key.Key_Return}
            QTest.keyClick(QApplication.focusWidget(), special.get(key, key))
            ui.window.wait() if is_slow else QApplication.processEvents()
    assert list(ui.workspace.draft.inputs.dots) == [(1, 2), (30, -4.5), (5, 0.5)]


@pytest.mark.parametrize("locale", ["fa_IR", "ar_EG", "de_DE", "en_US"])
def test_a_number_box_reads_any_digits_and_what_it_shows(qtbot, locale):
    box = NumberBox("Number", "", (-100, 100), whole=False)
    qtbot.addWidget(box)
    box.setLocale(QLocale(locale))
    for text in box.locale().toString(-12.5), box.textFromValue(-12.5), "-۱۲٫۵", "-١٢,٥":
        box.setValue(0)
        box.lineEdit().setText(text)
        QTest.keyClick(box, Qt.Key.Key_Return)
        assert box.value() == -12.5


def test_a_length_set_on_dots_does_not_reach_a_photograph(launch, stripes_file):
    for last in "meanshift", "kmeans":
        ui = launch(sv.Points([[0, 0], [1, 1]]), sv.MeanShift(bandwidth=0.25))
        ui.method(last)
        ui.window.files.open_path(stripes_file)
        ui.window.wait()
        ui.method("meanshift")
        assert ui.workspace.draft.settings.method == sv.MeanShift()


@pytest.mark.parametrize("word", ["x", "word ", "line\n"])
def test_a_very_long_message_leaves_the_window_its_size(launch, stripes, word):
    ui = launch(stripes)
    size, height = ui.window.size(), ui.image.height()
    for is_error in (False, True):
        ui.workspace.messages.say(word * 3000, is_error)
        QTest.qWait(20)
        assert ui.window.size() == size and ui.image.height() > height / 2


def test_a_selection_outlasts_leaving_every_pixel_out(launch, stripes):
    ui = launch(stripes)
    ui.click(ui.image, (60, 40))
    ui.workspace.draft.set_values(max_lightness=1)
    ui.window.wait()
    assert not ui.window.result.labels.any() and not ui.workspace.messages.is_error


def test_redo_does_not_survive_a_new_edit(launch, stripes):
    ui = launch(stripes)
    ui.method("meanshift")
    ui.trigger(ui.window.edits.undo)
    assert ui.window.edits.redo.isEnabled()
    ui.workspace.draft.set_values(k=2)
    assert not ui.window.edits.redo.isEnabled()
    ui.workspace.draft.redo()
    assert ui.workspace.draft.settings.method == sv.KMeans(k=2)


def test_the_photograph_shows_while_the_first_step_is_awaited(launch, stripes, monkeypatch, qtbot):
    ui, compiled = launch(), threading.Event()
    monkeypatch.setattr(runs, "preview", lambda *_: compiled.wait(60) and None)
    red = np.full_like(stripes, (200, 0, 0))
    ui.workspace.storage.open(lambda: Document(embedded_inputs(sv.Image(red))))

    def is_red():
        picture = ui.image.viewport().grab().toImage()
        return picture.pixelColor(picture.rect().center()).getRgb()[:3] == (200, 0, 0)

    try:
        qtbot.waitUntil(is_red, timeout=60_000)
        assert ui.workspace.viewer.snapshot is None and not ui.image.note.isVisible()
    finally:
        compiled.set()
    ui.window.wait()


def test_new_modes_show_over_the_old_basins_and_then_over_their_own(launch):
    dots = np.random.default_rng(0).normal(size=(60, 2))
    ui = launch(sv.Points(dots), sv.MeanShift(bandwidth=0.5))
    canvas, drawings = next(one for one in (ui.space, ui.image) if one.drawing), []
    old = canvas.drawing.underlay
    canvas.drawn.connect(lambda: drawings.append(canvas.drawing))
    ui.workspace.draft.set_values(bandwidth=2)
    ui.window.wait()
    first, last = drawings[0], drawings[-1]
    assert old and first.underlay[0] is old[0] and not last.sight.underlay
    assert last.sight.snapshot.step.result is ui.window.result
    assert not np.array_equal(last.underlay[0].pixels, old[0].pixels)


def test_an_array_longer_than_a_piece_of_its_code_comes_back_whole():
    pixels = np.random.default_rng(0).random((301, 307))
    other = pixels.copy()
    other[0, 0] = 2
    cache = Cache()
    for given in pixels, other:
        assert np.array_equal(
            load_source(embedded_inputs(sv.Image(given)), cache).pixels, sv.Image(given).pixels
        )


def test_changing_the_method_again_and_again_leaves_no_widget_behind(launch, stripes):
    ui, counts = launch(stripes[::4, ::4]), []
    for _ in range(3):
        for name in "ncut", "meanshift", "kmeans":
            ui.workspace.draft.choose_method(name)
            ui.window.wait()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        counts.append(len(QApplication.allWidgets()))
    assert counts[2] <= counts[1]


def test_a_zoom_waits_while_the_timeline_passes_through_other_axes(launch, stripes):
    ui = launch(stripes, sv.NormalizedCut())
    ui.wheel(ui.space, np.mean(ui.space.box.viewRange(), axis=1), 3)
    area, ranges, widths = ui.space.area, ui.space.box.viewRange(), []
    for index in range(len(ui.workspace.draft.run.steps)):
        ui.workspace.viewer.seek(index)
        ui.window.wait()
        if ui.space.drawing.projection.kind == "bare":
            widths.append(np.ptp(ui.space.box.viewRange()[0]))
    assert widths and np.allclose(widths, 1)
    assert ui.space.area == area and np.allclose(ui.space.box.viewRange(), ranges)


@pytest.mark.parametrize("method", ["kmeans", "meanshift", "ncut", "mincut"])
def test_after_a_slow_run_every_step_that_was_seen_can_be_gone_back_to(
    launch, stripes, monkeypatch, method
):
    ui = launch(stripes[::2, ::2], sv.KMeans(k=2))
    with monkeypatch.context() as slowly:
        show_every_step(ui.window, slowly)
        ui.workspace.draft.set_settings(sv.Settings(method=method))
        ui.window.wait()
    for index, step in reversed(list(enumerate(ui.workspace.draft.run.steps[:-1]))[-3:]):
        ui.workspace.viewer.seek(index)
        ui.window.wait()
        assert ui.image.drawing.sight.snapshot.step is step


def test_a_closed_window_keeps_its_result_and_empties_its_caches(launch, stripes):
    ui = launch(stripes)
    draft, result = ui.workspace.draft, ui.window.result
    assert draft.files.used_bytes and draft.runner.stages.used_bytes and ui.window.close()
    assert ui.window.result is result
    assert draft.files.used_bytes == draft.runner.stages.used_bytes == 0
