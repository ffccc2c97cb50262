"""Following, writing and presenting lessons in the real window."""

from pathlib import Path

import numpy as np
import pytest
from driver import CTRL
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

import segviewer as sv
from segviewer.gui.panel.controls import ParameterRow
from segviewer.io.lessons import Lesson, LessonStep, Script
from segviewer.workspace.samples import SAMPLES

Key, Button = Qt.Key, QMessageBox.StandardButton
HALVES = Path(__file__).parents[1] / "data" / "lesson-v1.seglesson"


@pytest.fixture
def ui(launch, stripes_file):
    return launch(stripes_file, sv.KMeans(k=3))


def begin(ui, path=HALVES):
    ui.window.files.open_path(path)
    ui.window.wait()
    return ui.window.lessons, ui.window.presenter.card


def play(ui, *scripts, sample="blobs"):
    document = SAMPLES[sample].document()
    ui.window.lessons.player.start(Lesson("", tuple(LessonStep(one, document) for one in scripts)))
    ui.window.wait()
    return ui.window.lessons, ui.window.presenter.card


def offered(ui):
    rows = ui.window.findChildren(ParameterRow)
    return {row.parameter.name: row for row in rows if row.isVisible()}


def test_the_gallery_lists_and_starts_the_built_in_lessons(ui):
    ui.trigger(ui.window.gallery.lessons)
    cards = ui.window.gallery.dialog.tabs.currentWidget()
    assert cards.item(cards.count() - 1).text() == "Evaluation"
    ui.press_row(cards, 4)
    assert ui.window.presenter.card.title.text() == "The choice of K"
    assert len(ui.window.result.centers) == 5


def test_a_step_sets_the_window_up_and_reset_restores_it(ui):
    lessons, card = begin(ui)

    def state():
        workspace = ui.workspace
        return (
            workspace.draft.settings.method.k,
            workspace.toolbox.chosen,
            workspace.draft.run.index,
            workspace.viewer.focus.pair,
        )

    assert state() == (2, "pair", 1, (0, 31))
    assert ui.window.inspectors.currentWidget().title == "Two tokens"
    assert card.text.text() == "One half is <b>dark</b>."
    assert list(offered(ui)) == ["k"]
    ui.type(offered(ui)["k"].box, "1")
    ui.key(Key.Key_V)
    assert state()[:2] == (1, "select")
    ui.press(card.buttons[lessons.reset])
    assert state() == (2, "pair", 1, (0, 31))

    assert not card.answer.isVisible()
    ui.key(Key.Key_F9)
    assert (card.answer.isVisible(), card.answer.text()) == (True, "Two.")
    ui.press(card.buttons[lessons.next])
    assert (ui.workspace.viewer.focus.place, lessons.reveal.isChecked()) == ((0.2,), False)
    ui.choose(card.controls.method, "kmeans")
    assert ui.window.result.settings.method.name == "kmeans"
    ui.press(card.buttons[lessons.everything])
    assert "restarts" in offered(ui)


def test_leaving_or_opening_something_else_brings_the_panel_back(ui):
    lessons, card = begin(ui)
    ui.press(card.buttons[lessons.leave])
    assert ui.window.panel.isVisible() and not card.isVisible()
    begin(ui)
    ui.sample("blobs")
    assert ui.window.panel.isVisible() and not card.isVisible()


def test_it_asks_before_the_users_dots_are_lost_and_only_then(ui, answers):
    lessons, _ = begin(ui)
    ui.key(Key.Key_PageDown, CTRL)
    ui.key(Key.Key_R, CTRL)
    assert (lessons.player.index, answers.questions) == (1, [])
    ui.key(Key.Key_D)
    ui.click(ui.space, (5, 0))
    answers.button = Button.Cancel
    ui.key(Key.Key_PageUp, CTRL)
    assert (lessons.player.index, len(ui.workspace.draft.inputs.dots)) == (1, 4)
    answers.button = Button.Discard
    ui.key(Key.Key_R, CTRL)
    assert (len(answers.questions), len(ui.workspace.draft.inputs.dots)) == (2, 3)


def test_a_dropped_lesson_opens_and_a_bad_one_is_explained(ui, tmp_path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(HALVES))])
    rest = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(ui.window, QDragEnterEvent(QPointF(9, 9), *rest))
    QApplication.sendEvent(ui.window, QDropEvent(QPointF(9, 9), *rest))
    ui.window.wait()
    (tmp_path / "bad.seglesson").write_text("{")
    lessons, _ = begin(ui, tmp_path / "bad.seglesson")
    assert lessons.player.lesson.title == "Halves"
    assert "not valid JSON" in ui.workspace.messages.text


def test_a_teacher_writes_a_lesson_that_plays_without_the_image(
    ui, answers, stripes_file, tmp_path
):
    lessons = ui.window.lessons
    ui.click(ui.image, (100, 20))
    lit = ui.selected
    ui.tool("pair")
    ui.click(ui.image, (10, 20))
    ui.key(Key.Key_Home)
    ui.trigger(lessons.write)
    editor = lessons.editor
    ui.press(editor.add)
    QTest.keyClicks(editor.words["text"], "Three <i>stripes")
    editor.tabs.setCurrentIndex(2)
    editor.controls.setCurrentRow(0)
    QTest.keyClick(editor.controls, Key.Key_Space)
    ui.sample("blobs")
    ui.press(editor.add)
    ui.press(editor.up)
    ui.press(editor.add)
    answers.button = Button.Yes
    ui.press(editor.remove)
    assert editor.steps.count() == 2

    answers.button = Button.Cancel
    assert not ui.window.close()
    answers.path = tmp_path / "mine.seglesson"
    ui.press(editor.save)
    ui.press(editor.done)
    assert not editor.isVisible()
    stripes_file.unlink()

    ui.trigger(lessons.leave)
    ui.trigger(lessons.open)
    assert len(ui.workspace.draft.inputs.dots) == 270
    ui.key(Key.Key_PageDown, CTRL)
    workspace, card = ui.workspace, ui.window.presenter.card
    assert (workspace.toolbox.chosen, workspace.draft.run.index, workspace.viewer.focus.pair) == (
        "pair",
        0,
        (20 * 120 + 10,),
    )
    assert ui.window.result.labels.shape == (80, 120)
    assert lit.any() and (ui.selected == lit).all()
    assert card.text.text() == "Three <i>stripes"
    assert card.controls.method.isVisible() and "k" in offered(ui)


def test_presenting_enlarges_hides_and_comes_back(ui):
    window = ui.window

    def sizes():
        text = window.timeline.sentence.fontMetrics().height()
        return text, ui.space.item.enlargement, ui.space.drawing.viewport.density

    before = sizes()
    ui.key(Key.Key_F5)
    assert all(now > then for now, then in zip(sizes(), before, strict=True))
    assert window.isFullScreen() and not window.toolbar.isVisible()
    assert set(offered(ui)) == {"k", "start", "restarts"}
    ui.key(Key.Key_L)
    assert ui.workspace.toolbox.chosen == "lasso"

    ui.key(Key.Key_F7)
    assert ui.space.width() > 0.98 * window.width() and not ui.image.isVisible()
    ui.key(Key.Key_F6)
    assert window.source_pane.height() > 0.9 * window.height() and not ui.space.isVisible()
    ui.key(Key.Key_Escape)
    assert sizes() == before
    assert all(part.isVisible() for part in (window.toolbar, window.panel, ui.space))
    assert not window.isFullScreen()
    ui.key(Key.Key_Escape)
    assert ui.workspace.toolbox.chosen == "select"


def test_next_plays_the_step_and_then_moves_on_and_back_goes_back_a_step(ui, qtbot):
    still = Script(timeline=1, shows=["plot"])
    lessons, _ = play(ui, Script(timeline=0), still, Script(timeline=0), Script(plays=True))
    timeline = ui.window.timeline
    ui.key(Key.Key_F5)
    timeline.player.speed = 20
    ui.key(Key.Key_PageDown)
    qtbot.waitUntil(lambda: not timeline.is_playing, timeout=30_000)
    assert (lessons.player.index, ui.workspace.draft.run.position) == (0, None)

    timeline.player.speed = 1e-3
    seen = []
    for key in [Key.Key_PageDown] * 5 + [Key.Key_PageUp] * 2:
        ui.key(key)
        seen.append((lessons.player.index, timeline.is_playing))
    playing = [False, False, True, False, True, False, False]
    assert seen == list(zip([1, 2, 2, 2, 3, 2, 1], playing, strict=True))


def test_next_pressed_before_the_run_ends_plays_it_and_does_not_skip_it(ui):
    lessons, _ = play(ui, Script(), Script(timeline=0), Script())
    ui.window.timeline.player.speed = 1e-3
    for _ in range(2):
        lessons.page_down.trigger()
    ui.window.wait()
    assert (lessons.player.index, ui.window.timeline.is_playing) == (1, True)


def test_a_step_shows_only_what_it_names(ui):
    window = ui.window
    parts = {
        "image": ui.image,
        "plot": ui.space,
        "timeline": window.timeline,
        "equations": window.explanation,
        "status": window.status,
    }
    each = [{"image"}, {"plot", "equations"}, {"image", "plot", "timeline", "status"}]
    lessons, card = play(ui, *(Script(shows=sorted(one)) for one in each), sample="shape")
    ui.key(Key.Key_F5)
    for wanted in each:
        assert {name for name, part in parts.items() if part.isVisible()} == wanted
        ui.key(Key.Key_PageDown)
    ui.key(Key.Key_PageUp)
    ui.press(card.buttons[lessons.everything])
    assert all(part.isVisible() for part in parts.values())


def test_words_are_set_and_take_the_same_share_of_any_screen(ui):
    text = "A **mode** <b>of</b> $f$\n\n$$" + " + ".join(["x_i"] * 40) + "$$"
    _, card = play(ui, Script(text=text), Script(text=text, literal=True))
    assert card.text.text() == "A mode <b>of</b> \ufffc\n\ufffc"
    ui.key(Key.Key_F5)
    ui.window.showNormal()
    heights = []
    for size in (1280, 720), (2560, 1440):
        ui.window.resize(*size)
        ui.window.wait()
        heights.append([card.text.heightForWidth(card.text.width()), ui.space.item.enlargement])
        assert card.page.widget().width() <= card.page.viewport().width()
    assert np.divide(heights[1], heights[0]) == pytest.approx(2, rel=0.12)
    ui.key(Key.Key_PageDown)
    assert card.text.text() == text


def test_the_editor_docks_and_chooses_what_a_step_shows_and_its_slider(ui):
    lessons, window = ui.window.lessons, ui.window
    ui.trigger(lessons.write)
    editor = lessons.editor
    ui.press(editor.add)
    assert not editor.isWindow() and window.size().toTuple() == (1366, 768)
    assert not editor.geometry().intersects(window.centralWidget().geometry())
    editor.tabs.setCurrentIndex(1)
    for part in "timeline", "plot", "image":
        ui.press(editor.shows[part])
    editor.tabs.setCurrentIndex(2)
    for name in map(editor.slider.itemData, range(1, editor.slider.count())):
        editor.slider.setCurrentIndex(editor.slider.findData(name))
        editor.slider.activated.emit(editor.slider.currentIndex())
        assert lessons.player.step.script.slider.name == name
    ui.choose(editor.slider, "k")
    assert 3 in lessons.player.step.script.slider.values
    for typed in "2, 4 9", "0 1", "two", "2.5 3":
        ui.type(editor.values, typed)
        assert lessons.player.step.script.slider.values == (2, 4, 9)
        assert ui.workspace.messages.is_error == (typed != "2, 4 9")
    ui.press(editor.done)
    assert ui.space.isVisible() and not (ui.image.isVisible() or window.timeline.isVisible())
