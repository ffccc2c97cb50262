"""Works the real window with mouse and key events, as a user would."""

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

LEFT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton
NO_KEY = Qt.KeyboardModifier.NoModifier
SHIFT, ALT = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.AltModifier
CTRL = Qt.KeyboardModifier.ControlModifier


class Driver:
    """Every action waits for the window to finish. Points are (x, y) in a canvas's own units."""

    def __init__(self, window):
        self.window, self.workspace = window, window.workspace
        self.image, self.space = window.source_pane.canvas, window.space_pane.canvas
        window.activateWindow()
        window.wait()

    @property
    def selected(self):
        """The selection, in the source's shape."""
        sight = self.workspace.viewer.sight
        chosen = (
            np.zeros(sight.snapshot.tokens.count, bool)
            if sight.selected is None
            else sight.selected
        )
        return sight.snapshot.tokens.paint(chosen)

    def send(self, canvas, kind, position, button=LEFT, keys=NO_KEY):
        assert canvas.isVisible()
        is_move = kind == QEvent.Type.MouseMove
        held = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseButtonRelease else button
        changed = Qt.MouseButton.NoButton if is_move else button
        target = canvas.viewport()
        event = QMouseEvent(kind, position, target.mapToGlobal(position), changed, held, keys)
        QApplication.sendEvent(target, event)

    def hover(self, canvas, point):
        position = canvas.position_of(np.array(point, float))
        self.send(canvas, QEvent.Type.MouseMove, position, Qt.MouseButton.NoButton)

    def drag(self, canvas, points, button=LEFT, keys=NO_KEY):
        positions = [canvas.position_of(np.array(point, float)) for point in points]
        self.send(canvas, QEvent.Type.MouseButtonPress, positions[0], button, keys)
        for position in positions[1:]:
            self.send(canvas, QEvent.Type.MouseMove, position, button, keys)
        self.send(canvas, QEvent.Type.MouseButtonRelease, positions[-1], button, keys)
        self.window.wait()

    def click(self, canvas, point, keys=NO_KEY):
        self.drag(canvas, [point], keys=keys)

    def wheel(self, canvas, point, notches):
        at = canvas.position_of(np.array(point, float))
        turn = QPoint(), QPoint(0, 120 * notches)
        state = Qt.MouseButton.NoButton, NO_KEY, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(canvas.viewport(), QWheelEvent(at, QPointF(at), *turn, *state))
        self.window.wait()

    def press(self, widget, position=None):
        if position is None:  # A check box answers only on its box and text.
            position = QPoint(min(8, widget.width() // 2), widget.height() // 2)
        QTest.mouseClick(widget, LEFT, NO_KEY, position)
        self.window.wait()

    def key(self, key, keys=NO_KEY):
        self.window.activateWindow()
        QApplication.processEvents()
        canvas = self.image if self.image.isVisible() else self.space
        canvas.setFocus()
        QTest.keyClick(canvas, key, keys)
        self.window.wait()

    def type(self, box, text):
        box.setFocus()
        box.selectAll()
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)
        self.window.wait()

    def choose(self, choice, name):
        """Pick an option of a drop-down list with the keyboard."""
        choice.showPopup()
        choice.view().setCurrentIndex(choice.model().index(choice.findData(name), 0))
        QTest.keyClick(choice.view(), Qt.Key.Key_Return)
        self.window.wait()
        assert choice.currentData() == name

    def trigger(self, action):
        assert action.isEnabled()
        action.trigger()
        self.window.wait()

    def tool(self, name):
        tools = self.window.tools
        if name in tools.buttons:
            self.press(tools.buttons[name])
        else:
            assert tools.tools[name] in tools.general.actions() + tools.correcting.actions()
            self.trigger(tools.tools[name])

    def method(self, name):
        buttons = self.window.toolbar.findChildren(QToolButton)
        wanted = self.window.edits.methods[name]
        if wanted in self.window.edits.other_methods.actions():
            self.trigger(wanted)
        else:
            self.press(next(one for one in buttons if one.defaultAction() is wanted))

    def sample(self, name):
        self.window.files.open_sample(name)
        self.window.wait()

    def row(self, name):
        return self.window.panel.row_for(name)

    def add_feature(self, name):
        others = self.window.panel.features.others
        others.aboutToShow.emit()
        self.trigger(next(one for one in others.actions() if one.data() == name))

    def inspector(self, name):
        tabs = self.window.inspectors
        if not tabs.isVisible():
            self.trigger(tabs.toggle)
        bar = tabs.tabBar()
        self.press(bar, bar.tabRect(tabs.indexOf(tabs.made[name])).center())
        return tabs.made[name]

    def press_row(self, table, row, column=0):
        self.press(table.viewport(), table.visualRect(table.model().index(row, column)).center())

    def color_at(self, canvas, point):
        """The colour that is really on the screen at a point."""
        picture = canvas.grab().toImage()
        position = canvas.position_of(np.array(point, float)) * picture.devicePixelRatio()
        return np.array(picture.pixelColor(int(position.x()), int(position.y())).getRgb()[:3])
