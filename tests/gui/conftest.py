"""A real window, with stand-ins for its dialogs."""

import gc
import threading

import numpy as np
import PIL.Image
import pytest
from driver import Driver
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QMessageBox

import segviewer as sv
from segviewer.gui.widgets import questions


@pytest.fixture
def answers(monkeypatch):
    """Stands in for the user in dialogs: set `path` and `button`, and read `questions`."""

    class Answers:
        path, button = None, QMessageBox.StandardButton.Discard

        def __init__(self):
            self.questions = []

        def ask(self, parent, text, buttons):
            self.questions.append(text)
            return self.button

    given = Answers()
    monkeypatch.setattr(questions, "ask", given.ask)
    monkeypatch.setattr(questions, "ask_open", lambda *_: given.path)
    monkeypatch.setattr(questions, "ask_save", lambda *_: given.path)
    return given


@pytest.fixture
def launch(qtbot, answers, caplog):
    """Opens a window as `sv.view` does. A fault that a worker logged fails the test."""
    windows = []

    def opened(*arguments, **parts):
        windows.append(sv.view(*arguments, **parts))
        qtbot.waitExposed(windows[-1])
        return Driver(windows[-1])

    yield opened
    answers.button = QMessageBox.StandardButton.Discard
    for window in windows:
        assert window.close()
        window.deleteLater()
    qtbot.waitUntil(
        lambda: all(t.name != "segviewer-worker" for t in threading.enumerate()), timeout=60_000
    )
    # So that these windows' remains do not die inside a later test's Qt call, or on its workers.
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert [r.exc_info for r in caplog.get_records("call") if r.name == "segviewer"] == []


@pytest.fixture
def stripes():
    """Red, green and blue stripes, each 40 wide and 80 tall, with a little noise."""
    colors = np.repeat([[200, 40, 40], [40, 170, 60], [50, 70, 210]], 40, axis=0)
    noise = np.random.default_rng(0).normal(0, 4, (80, 120, 3))
    return (colors + noise).round().astype(np.uint8)


@pytest.fixture
def stripes_file(stripes, tmp_path):
    PIL.Image.fromarray(stripes).save(tmp_path / "stripes.png")
    return tmp_path / "stripes.png"
