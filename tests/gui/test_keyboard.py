"""Everything can be reached and worked with keys alone."""

import numpy as np
import pytest
from driver import CTRL, NO_KEY, SHIFT
from polish import controls_in
from PySide6.QtCore import QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QNativeGestureEvent, QPointingDevice
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

import segviewer as sv
from segviewer.gui.actions.help import KeySheet
from segviewer.gui.dialogs.manual import Manual
from segviewer.settings.registry import methods

Key = Qt.Key


def press(ui, *keys, held=NO_KEY):
    """Keys go to whatever has the focus, after the shortcuts have had their chance."""
    for key in keys:
        QTest.keyClick(ui.window.windowHandle(), key, held)
        ui.window.wait()


def tab_to(ui, control):
    for _ in range(200):
        press(ui, Key.Key_Tab)
        if control.hasFocus():
            return
    pytest.fail(f"Tab never reached {control.accessibleName()}")


def trace(ui, *legs):
    press(ui, Key.Key_G, *(key for key, count in legs for _ in range(count)), Key.Key_Return)


SQUARE = (Key.Key_Right, 5), (Key.Key_Down, 5), (Key.Key_Left, 5)


@pytest.mark.parametrize("method", methods())
def test_tab_reaches_every_control_in_reading_order(launch, stripes, method):
    ui = launch(stripes)
    ui.method(method)
    for section in ui.window.panel.sections:
        section.heading.setChecked(True)
        section.advanced.heading.setChecked(True)
    tab_to(ui, ui.image)
    reached = []
    while not reached or reached[-1] is not ui.image:
        QTest.keyClick(ui.window.windowHandle(), Key.Key_Tab)
        reached.append(QApplication.focusWidget())
        assert len(reached) < 300
    missed = [one for one in controls_in(ui.window) if one.isEnabled() and one not in reached]
    assert [one.accessibleName() for one in missed] == []
    in_panel = [one for one in reached if ui.window.panel.widget().isAncestorOf(one)]
    middles = [one.mapTo(ui.window, one.rect().center()).y() for one in in_panel]
    assert np.diff(middles).min() > -4
    assert reached.index(ui.space) < reached.index(ui.window.timeline.slider)


def test_enter_clicks_where_the_arrows_have_led(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=3))
    ui.inspector("segments")
    tab_to(ui, ui.image)
    press(ui, Key.Key_Return)
    assert ui.selected[:, 40:80].all() and ui.selected.mean() == pytest.approx(1 / 3)
    press(ui, *[Key.Key_Left] * 15)
    press(ui, Key.Key_Return, held=SHIFT)
    assert ui.selected[:, :80].all() and not ui.selected[:, 80:].any()
    press(ui, Key.Key_T, Key.Key_Return, *[Key.Key_Right] * 30, Key.Key_Return)
    assert [token % 120 // 40 for token in ui.workspace.viewer.focus.pair] == [0, 2]


@pytest.mark.parametrize("tool", ["lasso", "region", "object"])
def test_a_drag_by_keys_is_the_same_as_one_by_mouse(launch, stripes, tool):
    def outcome():
        return ui.selected.tolist(), ui.workspace.draft.inputs

    ui = launch(stripes, sv.MinCut(), tokens=sv.Pixels())
    ui.tool(tool)
    before = outcome()
    tab_to(ui, ui.image)
    trace(ui, *SQUARE)
    by_keys = outcome()
    ui.workspace.draft.undo()
    ui.workspace.viewer.clear_selection()
    ui.window.wait()
    assert outcome() == before != by_keys
    middle = ui.image.box.mapRectToScene(ui.image.box.rect()).center()
    steps = np.cumsum([(0, 0), *np.repeat([(10, 0), (0, 10), (-10, 0)], 5, axis=0)], axis=0)
    ui.drag(ui.image, [ui.image.point_at(middle + QPointF(*step)) for step in steps])
    assert outcome() == by_keys


def test_escape_drops_a_drag_and_then_leaves_the_tool(launch, stripes):
    ui = launch(stripes)
    tab_to(ui, ui.image)
    press(ui, Key.Key_I, Key.Key_G, Key.Key_Right, Key.Key_Down, Key.Key_Escape)
    assert (ui.workspace.toolbox.chosen, ui.workspace.draft.inputs.region) == ("region", ())
    press(ui, Key.Key_Escape)
    assert ui.workspace.toolbox.chosen == "select"


def test_keys_and_pinches_zoom_and_the_view_follows_the_pointer(launch, stripes):
    ui = launch(stripes)
    tab_to(ui, ui.image)
    whole = ui.image.grid()
    press(ui, *[Key.Key_Plus] * 6)
    zoomed = ui.image.grid()
    assert zoomed.step_x < whole.step_x / 3
    press(ui, *[Key.Key_Right] * 35)
    assert ui.image.grid().left > zoomed.left + 50 * zoomed.step_x
    press(ui, Key.Key_0, held=CTRL)
    at, pinch = QPointF(99, 99), Qt.NativeGestureType.ZoomNativeGesture
    event = QNativeGestureEvent(
        pinch, QPointingDevice.primaryPointingDevice(), 2, at, at, at, 1, at
    )
    QApplication.sendEvent(ui.image.viewport(), event)
    assert ui.image.grid().step_x == pytest.approx(whole.step_x / 2)


def test_space_works_the_focused_button_and_otherwise_plays(launch, stripes):
    ui = launch(stripes)
    ui.method("meanshift")
    switch = ui.row("spatial_bandwidth").switch
    tab_to(ui, switch)
    press(ui, Key.Key_Space)
    assert ui.window.result.settings.method.spatial_bandwidth and not ui.window.timeline.is_playing
    tab_to(ui, ui.space)
    ui.press(switch)
    QTest.keyClick(ui.window.windowHandle(), Key.Key_Space)
    assert ui.window.timeline.is_playing and not switch.isChecked()


def test_a_feature_is_added_and_removed_by_keys(launch, stripes):
    ui = launch(stripes)
    features = ui.window.panel.features
    tab_to(ui, features.adder)

    def choose_first():
        QTest.keyClick(features.others, Key.Key_Down)
        QTest.keyClick(features.others, Key.Key_Return)

    QTimer.singleShot(0, choose_first)  # The menu runs a loop of its own.
    press(ui, Key.Key_Space)
    ui.window.activateWindow()
    assert list(ui.workspace.draft.settings.features.weights) == ["color", "intensity"]
    tab_to(ui, ui.row("color").remover)
    press(ui, Key.Key_Space)
    assert list(ui.workspace.draft.settings.features.weights) == ["intensity"]
    assert ui.window.panel.isAncestorOf(QApplication.focusWidget())


@pytest.mark.parametrize("mark", [Key.Key_Period, Key.Key_Comma])
def test_a_coordinate_may_begin_with_its_decimal_mark(launch, mark):
    ui = launch(sv.Points([[1, 1], [2, 2]]))
    table = ui.inspector("dots").table
    table.setFocus()
    table.setCurrentIndex(table.model().index(0, 0))
    press(ui, mark, Key.Key_5)
    assert isinstance(QApplication.focusWidget(), QLineEdit)
    press(ui, Key.Key_Return)
    assert ui.workspace.draft.inputs.dots[0] == (0.5, 1)
    table.setCurrentIndex(table.model().index(0, 0))
    press(ui, Key.Key_7, Key.Key_Tab, Key.Key_8, Key.Key_Return)
    assert ui.workspace.draft.inputs.dots[0] == (7, 8)
    tab_to(ui, ui.space)


def test_the_threshold_the_sorting_and_the_dividers_have_keys(launch):
    ui = launch(None, sv.NormalizedCut(sigma_color=15))
    charts = ui.inspector("ncut")
    start = charts.line.value()
    tab_to(ui, charts.thresholds)
    press(ui, Key.Key_Right, Key.Key_Right)
    assert ui.workspace.viewer.focus.threshold > start

    table = ui.inspector("segments").table
    tab_to(ui, table)
    press(ui, Key.Key_Right, Key.Key_Return, Key.Key_Return)
    sizes = [row[1] for row in table.content.rows]
    assert sizes == sorted(ui.window.result.sizes, reverse=True)

    width = ui.image.width()
    tab_to(ui, ui.window.pictures.handle(1))
    press(ui, Key.Key_Left, Key.Key_Left)
    assert ui.image.width() == width - 40
    ui.trigger(ui.window.appearance.reset)
    assert ui.image.width() == pytest.approx(width, abs=1)


def test_no_two_commands_share_a_shortcut_or_a_menu_letter(launch, stripes):
    ui = launch(stripes)
    window = ui.window
    for name in methods():
        ui.method(name)
        # A hidden command's key is off, so two methods' brushes may share one.
        shown = (one for one in window.findChildren(QAction) if one.isVisible())
        commands = [one for one in shown if one.text() != "Stop presenting"]
        keys = [key.toString() for one in commands for key in one.shortcuts()]
        assert [key for key in keys if keys.count(key) > 1] == []
    for menu in (window.menuBar(), *window.findChildren(QMenu)):
        letters = [one.text().partition("&")[2][:1].lower() for one in menu.actions()]
        assert [one for one in letters if one and letters.count(one) > 1] == []


def test_help_lists_the_keys_and_names_the_version(launch, stripes, answers):
    ui = launch(stripes)
    ui.trigger(ui.window.help.keys)
    rows = ui.window.findChild(KeySheet).table.content.rows
    assert {("Tools", "Erase", "E"), ("Export", "Labels", "Ctrl+E")} <= set(rows)
    ui.trigger(ui.window.help.about)
    assert "BSD-3-Clause" in answers.questions[0]
    ui.trigger(ui.window.lessons.first)
    assert ui.window.lessons.player.lesson.title == "What segmentation is for"


def test_help_opens_the_manual_and_follows_its_links(launch, stripes):
    ui = launch(stripes)
    ui.trigger(ui.window.help.manual)
    manual = ui.window.findChild(Manual)
    assert "Your own methods and features" in manual.pages.toPlainText()
    for link, words in (
        ("docs/tour.md", "Tour"),
        ("api.md#compiling", "Python and the command line"),
    ):
        manual.follow(QUrl(link))
        manual.grab()
        assert words.lower() in manual.pages.toPlainText().splitlines()[0].lower()
