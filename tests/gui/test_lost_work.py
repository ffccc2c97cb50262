"""Nothing of the user's is replaced without a question, or lost in a crash."""

import os
import subprocess
import sys
import time

import numpy as np
import pytest
from driver import Driver
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QListView, QMessageBox

import segviewer as sv
from segviewer.document.document import Document
from segviewer.document.inputs import Inputs, Stroke
from segviewer.gui import app
from segviewer.gui.widgets import questions
from segviewer.gui.widgets.questions import ask_save
from segviewer.io.lessons import Lesson, Script
from segviewer.io.workspaces import read_document

Button = QMessageBox.StandardButton
REGION = (2, 2), (2, 100), (70, 100)
STROKE = Stroke(kind=1, radius=2, places=((10, 10), (20, 20)))


def edit(ui, **inputs):
    ui.workspace.draft.edit_inputs(**inputs)
    ui.window.wait()


def copy_now(ui):
    ui.window.recovery.update()
    ui.window.wait()


def recovery_files():
    return [path for path in questions.own_folder().glob("recovery/**/*") if path.is_file()]


@pytest.fixture
def saved(launch, stripes_file, answers):
    """A window whose workspace, with a stroke and a region, is saved at `answers.path`."""
    ui, answers.path = launch(stripes_file), stripes_file.with_name("work.segviewer")
    edit(ui, strokes=[STROKE], region=REGION)
    ui.trigger(ui.window.files.save)
    return ui


@pytest.mark.parametrize("command", ["python", "command"])
def test_copying_code_never_saves_over_the_workspace(saved, answers, command):
    own, before, copy = answers.path, answers.path.read_bytes(), saved.window.exports
    answers.path = None
    saved.trigger(getattr(copy, command))
    assert own.name in QGuiApplication.clipboard().text()
    edit(saved, strokes=())
    for answers.path in (None, own, own.with_name("copy.segviewer")):
        saved.trigger(getattr(copy, command))
        assert own.read_bytes() == before and saved.workspace.storage.path == own
    assert "copy.segviewer" in QGuiApplication.clipboard().text()
    assert read_document(answers.path).inputs == saved.workspace.draft.inputs


@pytest.mark.parametrize("button", [Button.Yes, Button.No, Button.Cancel])
def test_a_file_that_another_window_changed_is_asked_about(saved, launch, answers, button):
    own, other = answers.path, launch()
    other.window.files.open_path(own)
    other.window.wait()
    for count in (2, 3):
        edit(other, strokes=[STROKE] * count)
        other.trigger(other.window.files.save)
    assert not answers.questions
    answers.button, answers.path = button, own.with_name("mine.segviewer")
    saved.trigger(saved.window.files.save)
    assert len(answers.questions) == 1 and answers.path.exists() == (button == Button.No)
    assert len(read_document(own).inputs.strokes) == (1 if button == Button.Yes else 3)


def test_a_write_protected_workspace_is_refused(saved, answers):
    before = answers.path.read_bytes()
    answers.path.chmod(0o444)
    edit(saved, strokes=[STROKE] * 2)
    saved.trigger(saved.window.files.save)
    assert answers.path.read_bytes() == before and saved.workspace.messages.is_error
    assert saved.workspace.storage.has_unsaved_work


@pytest.mark.parametrize(
    ("typed", "button", "expected"),
    [
        (["old"], Button.Yes, "old.png"),
        (["old", "new"], Button.No, "new.png"),
        (["slide 1.2"], None, "slide 1.2.png"),
        (["old.TIFF"], None, "old.TIFF"),
    ],
)
def test_a_typed_name_gets_its_ending_before_the_question(
    qapp, answers, tmp_path, typed, button, expected
):
    (tmp_path / "old.png").touch()
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    questions.preferences().setValue("folder", str(tmp_path))
    answers.button, names = button, iter(typed)

    def type_name():
        if isinstance(dialog := QApplication.activeModalWidget(), QFileDialog):
            dialog.findChild(QListView, "listView").clearSelection()
            dialog.findChild(QLineEdit, "fileNameEdit").setText(name := next(names, ""))
            QTimer.singleShot(0, dialog, dialog.accept if name else dialog.reject)
        elif dialog:
            dialog.close()

    timer = QTimer(interval=10)
    timer.timeout.connect(type_name)
    timer.start()
    path = ask_save(None, "Save", "labels", [".png", ".tif", ".tiff"])
    timer.stop()
    assert path == tmp_path / expected and len(answers.questions) == (button is not None)


def test_an_export_that_fails_keeps_the_closing_window_open(saved, answers, tmp_path):
    for answers.path in (tmp_path / "gone" / "labels.png", tmp_path / "labels.png"):
        saved.window.exports.results["labels"].trigger()
    assert not saved.window.close() and answers.path.exists()
    assert saved.workspace.messages.is_error and "gone" in saved.workspace.messages.text


def test_every_input_but_a_picture_is_handwork():
    class LaterInputs(Inputs):
        notes: tuple[str, ...] = ()

    assert Document().handwork == {}
    assert Document(LaterInputs(notes=("new",))).handwork == {"notes": ("new",)}


def test_a_copy_is_kept_only_while_work_is_unsaved(saved, qtbot):
    for finish in (saved.window.files.save.trigger, saved.window.close):
        edit(saved, strokes=[*saved.workspace.draft.inputs.strokes, STROKE])
        qtbot.waitUntil(lambda: bool(recovery_files()), timeout=30_000)
        saved.window.wait()
        finish()
        qtbot.waitUntil(lambda: not recovery_files(), timeout=30_000)


def test_a_living_windows_copy_is_not_offered(saved, launch, answers):
    edit(saved, strokes=[STROKE] * 2)
    copy_now(saved)
    app.offer_recovery(launch().window, is_spare=True)
    assert not answers.questions and recovery_files()


def test_a_copy_that_cannot_be_kept_is_reported_once(saved):
    questions.own_folder().mkdir(parents=True, exist_ok=True)
    (questions.own_folder() / "recovery").touch()
    for count, is_reported in (2, True), (3, False):
        edit(saved, strokes=[STROKE] * count)
        copy_now(saved)
        assert ("no recovery copy" in saved.workspace.messages.text) == is_reported


def work_in_two_windows(image):
    """Runs in a process of its own, until it is killed."""
    application = QApplication([])
    dots, picture = Driver(sv.view(sv.Points([[1, 2]]))), Driver(sv.view(image))
    edit(dots, dots=[(1, 2), (3, 4)])
    edit(picture, strokes=[STROKE])
    player = picture.window.lessons.player
    player.start(Lesson("Mine", ()))
    player.add_step(Script(title="First"))
    edit(picture, region=REGION)
    picture.workspace.draft.edit(pins=(picture.workspace.draft.document,))
    for ui in (dots, picture):
        copy_now(ui)
        time.sleep(0.05)  # Copies are ordered by a clock that may be coarse.
    print("ready", flush=True)
    application.exec()


def test_a_killed_processs_work_is_offered_back(launch, stripes_file, answers):
    ui = launch()
    paths = os.pathsep.join([os.path.dirname(__file__), *sys.path])  # noqa: PTH120
    code = f"import test_lost_work as t; t.work_in_two_windows({str(stripes_file)!r})"
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, env=os.environ | {"PYTHONPATH": paths}
    ) as other:
        try:
            assert other.stdout.readline().strip() == b"ready"
            app.offer_recovery(ui.window, is_spare=True)
            assert not answers.questions
        finally:
            other.kill()

    answers.button = Button.Cancel
    app.offer_recovery(ui.window, is_spare=True)
    answers.button = Button.Open
    app.offer_recovery(ui.window, is_spare=True)
    second = Driver(app._open_windows[-1])
    ui.window.wait()
    app.offer_recovery(ui.window, is_spare=True)
    assert len(answers.questions) == 4

    document, player = ui.workspace.draft.document, ui.window.lessons.player
    assert (document.inputs.strokes, document.inputs.region) == ((STROKE,), REGION)
    assert len(document.pins) == 1 and ui.workspace.storage.has_unsaved_work
    assert player.has_unsaved_steps and player.step.script.title == "First"
    assert np.array_equal(ui.window.result.source.pixels, sv.read_image(stripes_file).pixels)
    assert list(second.workspace.draft.inputs.dots) == [(1, 2), (3, 4)]
    answers.button = Button.Discard
    assert second.window.close() and ui.window.close() and not recovery_files()
    second.window.deleteLater()
