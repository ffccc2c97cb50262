"""A seeded random walk over whatever commands and controls the window has.

An exception in a slot or a worker fails it. SEGVIEWER_WALKS="3 4 5" walks other seeds, for longer.
"""

import os
import random
import threading
from functools import partial

import numpy as np
import PIL.Image
import pytest
from driver import ALT, LEFT, MIDDLE, NO_KEY, SHIFT
from PySide6 import QtWidgets
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QAction, QDesktopServices, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import segviewer as sv
from segviewer.core.cache import Cache
from segviewer.gui.panes.canvas import Canvas
from segviewer.gui.widgets import questions
from segviewer.io.inputs import load_source
from segviewer.workspace.running import runner

ASKED_SEEDS = os.environ.get("SEGVIEWER_WALKS", "").split()
SEEDS, ROUNDS = (ASKED_SEEDS, 15) if ASKED_SEEDS else (["1", "2"], 3)
MOVES_IN_A_ROUND = 15
KEYS = [getattr(Qt.Key, f"Key_{name}") for name in ("Left", "Right", "Up", "Down", "Return", "Tab")]


class StaysOpen(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Close:
            event.ignore()
            return True
        return False


class Walker:
    def __init__(self, ui, seed):
        self.ui, self.window, self.random = ui, ui.window, random.Random(seed)
        self.moves = {
            QtWidgets.QAbstractButton: self.press,
            QtWidgets.QComboBox: self.choose,
            QtWidgets.QSlider: self.click,
            QtWidgets.QTabBar: self.click,
            QtWidgets.QAbstractSpinBox: self.type,
            QtWidgets.QTableView: self.use_table,
            Canvas: self.gesture,
        }

    def move(self):
        """Kinds of control are equally likely, however many there are of each."""
        kind = self.random.choice([QAction, QAction, Canvas, *self.moves])
        if kind is QAction:
            self.command(self.window.menuBar())
        elif usable := [
            one for one in self.window.findChildren(kind) if one.isVisible() and one.isEnabled()
        ]:
            control = self.random.choice(usable)
            print(kind.__name__, control.accessibleName())
            self.moves[kind](control)

    def command(self, menu):
        if isinstance(menu, QtWidgets.QMenu):
            menu.aboutToShow.emit()
        if usable := [one for one in menu.actions() if one.isEnabled() and one.text()]:
            action = self.random.choice(usable)
            print(action.text())
            if inner := QtWidgets.QMenu.menuInAction(action):
                self.command(inner)
            else:
                action.trigger()

    def place_in(self, widget):
        return QPoint(*(self.random.randint(0, side) for side in widget.size().toTuple()))

    def press(self, button):
        if menu := getattr(button, "menu", lambda: None)():
            self.command(menu)
        else:
            button.click()

    def choose(self, choice):
        for _ in range(self.random.randint(1, 3)):
            QTest.keyClick(choice, self.random.choice([Qt.Key.Key_Up, *[Qt.Key.Key_Down] * 2]))

    def click(self, widget):
        QTest.mouseClick(widget, LEFT, NO_KEY, self.place_in(widget))

    def type(self, box):
        box.selectAll()
        QTest.keyClicks(box, self.random.choice(["0", "1", "2", "7", "0,5", "-3", "40", "x"]))
        QTest.keyClick(box, Qt.Key.Key_Return)

    def use_table(self, table):
        self.click(table.viewport())
        QTest.keyClick(table, self.random.choice([*KEYS, Qt.Key.Key_3, Qt.Key.Key_Delete]))

    def gesture(self, canvas):
        places = [QPointF(self.place_in(canvas)) for _ in range(self.random.choice([1, 1, 2, 4]))]
        send = partial(self.ui.send, canvas)
        send(QEvent.Type.MouseMove, places[0], Qt.MouseButton.NoButton)
        if self.random.random() < 0.2:
            turn = QPoint(), QPoint(0, self.random.choice([-240, 120, 600]))
            state = Qt.MouseButton.NoButton, NO_KEY, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(canvas.viewport(), QWheelEvent(*places[:1] * 2, *turn, *state))
            return
        held = self.random.choice([(LEFT, NO_KEY)] * 5 + [(LEFT, SHIFT), (LEFT, ALT), (MIDDLE,)])
        send(QEvent.Type.MouseButtonPress, places[0], *held)
        for place in places[1:]:
            send(QEvent.Type.MouseMove, place, *held)
        send(QEvent.Type.MouseButtonRelease, places[-1], *held)

    def pause(self):
        """Often not long enough for the work to end, so that moves also meet a busy window."""
        for _ in range(self.random.choice([0, 1, 20, 20])):
            if self.window.workspace.workers.busy:
                QTest.qWait(5)


def dismiss_modal_dialog():
    if dialog := QApplication.activeModalWidget():
        dialog.close()


def assert_labels_are_the_apis(window):
    for dialog in window.findChildren(QtWidgets.QDialog):
        dialog.close()
    window.wait()
    draft = window.workspace.draft
    try:
        expected = sv.segment(load_source(draft.inputs, Cache()), draft.settings)
    except sv.Error as error:
        assert window.result is None and draft.run.error == str(error)
    else:
        assert np.array_equal(window.result.labels, expected.labels)


@pytest.fixture
def files(stripes, tmp_path):
    """A small image and a few dots, so that every run is quick."""
    image, dots = tmp_path / "small.png", tmp_path / "dots.csv"
    PIL.Image.fromarray(stripes[::3, ::3]).save(image)
    np.savetxt(dots, stripes[0, ::3, :2] / 10, delimiter=",")
    return image, dots


@pytest.fixture
def ui(launch, files, tmp_path, monkeypatch):
    """A window that does not close, and whose dialogs never wait for an answer."""
    monkeypatch.setattr(questions, "ask_open", lambda *_: files[0])
    monkeypatch.setattr(questions, "ask_folder", lambda *_: None)
    monkeypatch.setattr(questions, "ask_save", lambda *asked: tmp_path / f"out{asked[-1][0]}")
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: True)
    ui, guard, dismisser = launch(files[0]), StaysOpen(), QTimer(interval=50)
    ui.window.installEventFilter(guard)
    dismisser.timeout.connect(dismiss_modal_dialog)
    dismisser.start()
    yield ui
    dismisser.stop()
    ui.window.removeEventFilter(guard)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_walk_ends_with_the_labels_of_the_api(ui, files, seed):
    walker = Walker(ui, seed)
    for _ in range(ROUNDS):
        # A sample that the last round opened would make every run slow.
        ui.window.files.open_path(walker.random.choices(files, (2, 1))[0])
        for _ in range(MOVES_IN_A_ROUND):
            walker.pause()
            walker.move()
        assert_labels_are_the_apis(ui.window)


@pytest.mark.parametrize("seed", SEEDS)
def test_controls_work_before_a_new_sources_first_frame(ui, files, monkeypatch, qtbot, seed):
    may_run, perform = threading.Event(), runner.perform

    def held_back(*arguments):
        may_run.wait()
        return perform(*arguments)

    monkeypatch.setattr(runner, "perform", held_back)
    walker = Walker(ui, seed)
    try:
        ui.window.files.open_path(files[int(seed) % 2])
        qtbot.waitUntil(lambda: ui.workspace.viewer.snapshot is None, timeout=30_000)
        for _ in range(ROUNDS * MOVES_IN_A_ROUND):
            walker.move()
            QApplication.processEvents()
    finally:
        may_run.set()
    assert_labels_are_the_apis(ui.window)
