"""The pictures own the window: what shows at first, the drawer, the gallery and the welcome."""

import numpy as np
import PIL.Image
import pytest
from driver import CTRL
from polish import controls_in, flaws_in
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

import segviewer as sv
from segviewer.settings.registry import methods
from segviewer.workspace.gallery import SHELVES, exhibits

Key = Qt.Key


def place(window, widget):
    return QRect(widget.mapTo(window, widget.rect().topLeft()), widget.size())


def pictures_share(ui):
    assert ui.window.size().toTuple() == (1366, 768)
    pictures = filter(QWidget.isVisible, (ui.image, ui.window.source_pane.original, ui.space))
    return sum(one.width() * one.height() for one in pictures) / (1366 * 768)


def test_the_pictures_take_most_of_the_window_under_every_method(launch, stripes):
    ui = launch(stripes)
    for name in methods():
        ui.method(name)
        assert pictures_share(ui) >= 0.55, name


def test_the_first_screen_has_few_controls(launch, stripes):
    assert len(controls_in(launch(stripes, sv.MeanShift()).window)) <= 44


def test_the_tables_open_with_room_and_cover_nothing(launch, stripes):
    ui = launch(stripes, sv.NormalizedCut())
    window, tables, share = ui.window, ui.window.inspectors, pictures_share(ui)
    assert not tables.isVisible()
    ui.key(Key.Key_J, CTRL)
    assert tables.currentWidget() is tables.made["ncut"] and tables.currentWidget().height() > 250
    for part in (ui.image, ui.space, window.timeline, window.panel):
        assert not place(window, part).intersects(place(window, tables))
    ui.press(tables.cornerWidget())
    assert not tables.isVisible() and pictures_share(ui) == share


def test_a_tool_opens_its_table_only_while_it_is_in_hand(launch, stripes):
    ui = launch(stripes)
    tables = ui.window.inspectors
    ui.tool("pair")
    assert tables.made["pair"].isVisible()
    ui.tool("select")
    assert not tables.isVisible()
    ui.trigger(tables.toggle)
    ui.tool("pair")
    ui.tool("select")
    assert tables.isVisible()


def test_a_table_takes_less_room_than_charts_until_the_divider_is_moved(launch, stripes):
    ui = launch(stripes, sv.NormalizedCut())
    tables = ui.window.inspectors
    assert ui.inspector("segments").height() < ui.inspector("ncut").height() - 80
    QTest.keyClick(tables.parent().handle(1), Key.Key_Up)
    height = tables.height()
    ui.inspector("segments")
    assert tables.height() == height


@pytest.mark.parametrize("text", ["word " * 50_000, "x" * 200_000, "line\n" * 5000], ids=len)
def test_a_very_long_message_leaves_the_window_as_it_is(launch, stripes, text):
    ui = launch(stripes)
    for tell in (ui.workspace.messages.say, ui.workspace.messages.complain):
        tell(text)
        ui.window.wait()
        assert pictures_share(ui) > 0.45
        assert ui.window.minimumSizeHint().width() < 1366
    ui.press(ui.window.status.banner.copy)
    assert QGuiApplication.clipboard().text() == text


@pytest.mark.parametrize("shelf", SHELVES)
def test_every_card_has_a_line_and_a_picture(shelf):
    """`scripts/make_thumbnails.py` makes the pictures."""
    for one in exhibits(shelf):
        assert one.line.endswith("."), one.name
        with PIL.Image.open(one.thumbnail) as picture:
            assert np.ptp(picture.convert("L")) > 60 or one.name == "blank"


def test_the_gallery_opens_a_sample_by_mouse_and_a_preset_by_keys(launch, stripes):
    ui = launch(stripes)
    ui.key(Key.Key_L, CTRL)
    gallery = ui.window.gallery.dialog
    assert flaws_in(gallery) == [] and gallery.height() <= 700
    cards = gallery.shelves["images"]
    ui.press_row(cards, [one.name for one in cards.exhibits].index("shape"))
    assert not gallery.isVisible() and ui.workspace.storage.stem == "shape"

    ui.trigger(ui.window.gallery.presets)
    cards = gallery.tabs.currentWidget()
    QTest.keyClicks(cards, "texture")
    QTest.keyClick(cards, Key.Key_Return)
    ui.window.wait()
    assert ui.workspace.draft.settings == sv.preset("texture")
    assert ui.workspace.storage.stem == "shape"


def test_the_welcome_plays_mean_shift_and_shows_its_hints_once(launch, stripes, qtbot):
    window = launch(stripes).window
    window.welcome()
    qtbot.waitUntil(lambda: window.timeline.is_playing, timeout=120_000)
    assert isinstance(window.workspace.draft.settings.method, sv.MeanShift)
    assert [bubble.isVisible() for bubble in window.hints.bubbles] == [True] * 3
    assert all(window.rect().contains(bubble.geometry()) for bubble in window.hints.bubbles)
    QTest.mouseClick(window.hints.done, Qt.MouseButton.LeftButton)
    window.hints.show_if_unseen()
    assert not any(bubble.isVisible() for bubble in window.hints.bubbles)
    window.hints.show.trigger()
    assert all(bubble.isVisible() for bubble in window.hints.bubbles)


def test_the_toolbar_drops_its_words_before_it_clips_them(launch, stripes):
    ui = launch(stripes, sv.MinCut())
    for width in (1366, 1024, 1700):
        ui.window.resize(width, 768)
        ui.window.wait()
        for one in filter(ui.window.toolbar.isAncestorOf, controls_in(ui.window)):
            assert one.width() >= one.minimumSizeHint().width(), (width, one.text())
    assert ui.window.tools.chooser.width() > 60
