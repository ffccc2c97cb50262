"""Following, writing and presenting lessons in the real window."""

from pathlib import Path

import pytest
from driver import CTRL
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

import segviewer as sv
from segviewer.gui.panel.controls import ParameterRow
from segviewer.io.lessons import built_in_lessons, read_lesson

Key, Button = Qt.Key, QMessageBox.StandardButton
HALVES = Path(__file__).parents[1] / "data" / "lesson-v1.seglesson"


@pytest.fixture
def ui(launch, stripes_file):
    return launch(stripes_file, sv.KMeans(k=3))


def begin(ui, path=HALVES):
    ui.window.files.open_path(path)
    ui.window.wait()
    return ui.window.lessons, ui.window.presenter.card


def offered(ui):
    rows = ui.window.findChildren(ParameterRow)
    return {row.parameter.name: row for row in rows if row.isVisible()}


def test_the_gallery_lists_and_starts_the_built_in_lessons(ui):
    ui.trigger(ui.window.gallery.lessons)
    cards = ui.window.gallery.dialog.tabs.currentWidget()
    assert cards.item(10).text() == "Evaluation"
    ui.press_row(cards, 3)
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
    assert (card.text.text(), card.text.textFormat()) == (
        "One half is <b>dark</b>.",
        Qt.TextFormat.PlainText,
    )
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
    editor.close()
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


def test_page_keys_step_the_timeline_and_then_the_lesson(ui):
    lessons, _ = begin(ui)
    ui.key(Key.Key_F5)
    for index in range(2, len(ui.workspace.draft.run.steps)):
        ui.key(Key.Key_PageDown)
        assert (lessons.player.index, ui.workspace.draft.run.index) == (0, index)
    ui.key(Key.Key_PageDown)
    assert lessons.player.index == 1
    ui.key(Key.Key_Home)
    ui.key(Key.Key_PageUp)
    assert lessons.player.index == 0


@pytest.mark.parametrize("path", built_in_lessons(), ids=lambda path: path.stem)
def test_every_built_in_step_runs_and_fits(ui, path):
    lessons, card = begin(ui, path)
    window = ui.window
    for index, step in enumerate(read_lesson(path).steps):
        lessons.go_to(index)
        ui.trigger(lessons.reveal)
        assert window.result is not None and not ui.workspace.messages.is_error
        assert window.tools.tools[step.script.tool].isChecked()
        assert len(ui.workspace.viewer.focus.pair) == len(step.script.probe.pair)
        assert (ui.workspace.viewer.focus.token is None) == (step.script.probe.token is None)
        assert window.size().toTuple() == (1366, 768)
        assert window.pictures.width() > 0.65 * window.width()
        assert card.page.verticalScrollBar().maximum() == 0
        assert card.page.widget().width() <= card.page.viewport().width()


def test_a_step_that_offers_starting_centres_lets_them_be_cleared(ui):
    lessons, _ = begin(ui, built_in_lessons()[3])
    ui.trigger(lessons.next)
    ui.press(offered(ui)["centers"].resetter)
    assert ui.workspace.draft.settings.method.centers is None
