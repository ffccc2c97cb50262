"""Following, writing and presenting lessons in the real window."""

from pathlib import Path

import pytest
from driver import CTRL
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

import segviewer as sv
from segviewer.gui.controls import ParameterRow
from segviewer.io.lessons import built_in_lessons, read_lesson

Key, Button = Qt.Key, QMessageBox.StandardButton
HALVES = Path(__file__).parents[1] / "data" / "lesson-v1.seglesson"


@pytest.fixture
def user(launch, stripes_file):
    return launch(stripes_file, sv.KMeans(k=3))


def begin(user, path=HALVES):
    user.window.files.open_path(path)
    user.window.wait()
    return user.window.lessons, user.window.presenter.card


def offered(user):
    rows = user.window.findChildren(ParameterRow)
    return {row.parameter.name: row for row in rows if row.isVisible()}


def test_the_menu_lists_and_starts_the_built_in_lessons(user):
    menu = user.window.lessons.menu
    menu.popup(QPoint())
    assert menu.actions()[10].text() == "11. Evaluation"
    QTest.mouseClick(
        menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[3]).center()
    )
    user.window.wait()
    assert user.window.presenter.card.title.text() == "The choice of K"
    assert len(user.window.result.centers) == 5


def test_a_step_sets_the_window_up_and_reset_restores_it(user):
    lessons, card = begin(user)

    def state():
        workspace = user.workspace
        return (
            workspace.settings.method.k,
            workspace.tool,
            workspace.run.index,
            workspace.focus.pair,
        )

    assert state() == (2, "pair", 1, (0, 31))
    assert user.window.inspectors.currentWidget().title == "Two tokens"
    assert (card.text.text(), card.text.textFormat()) == (
        "One half is <b>dark</b>.",
        Qt.TextFormat.PlainText,
    )
    assert list(offered(user)) == ["k"]
    user.type(offered(user)["k"].box, "1")
    user.key(Key.Key_V)
    assert state()[:2] == (1, "select")
    user.press(card.buttons[lessons.reset])
    assert state() == (2, "pair", 1, (0, 31))

    assert not card.answer.isVisible()
    user.key(Key.Key_F9)
    assert (card.answer.isVisible(), card.answer.text()) == (True, "Two.")
    user.press(card.buttons[lessons.next])
    assert (user.workspace.focus.place, lessons.reveal.isChecked()) == ((0.2,), False)
    user.choose(card.controls.method, "kmeans")
    assert user.window.result.settings.method.name == "kmeans"
    user.press(card.buttons[lessons.everything])
    assert "restarts" in offered(user)


def test_leaving_or_opening_something_else_brings_the_panel_back(user):
    lessons, card = begin(user)
    user.press(card.buttons[lessons.leave])
    assert user.window.panel.isVisible() and not card.isVisible()
    begin(user)
    user.sample("blobs")
    assert user.window.panel.isVisible() and not card.isVisible()


def test_it_asks_before_the_users_dots_are_lost_and_only_then(user, answers):
    lessons, _ = begin(user)
    user.key(Key.Key_PageDown, CTRL)
    user.key(Key.Key_R, CTRL)
    assert (lessons.player.index, answers.questions) == (1, [])
    user.key(Key.Key_D)
    user.click(user.space, (5, 0))
    answers.button = Button.Cancel
    user.key(Key.Key_PageUp, CTRL)
    assert (lessons.player.index, len(user.workspace.inputs.dots)) == (1, 4)
    answers.button = Button.Discard
    user.key(Key.Key_R, CTRL)
    assert (len(answers.questions), len(user.workspace.inputs.dots)) == (2, 3)


def test_a_dropped_lesson_opens_and_a_bad_one_is_explained(user, tmp_path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(HALVES))])
    rest = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(user.window, QDragEnterEvent(QPointF(9, 9), *rest))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(9, 9), *rest))
    user.window.wait()
    (tmp_path / "bad.seglesson").write_text("{")
    lessons, _ = begin(user, tmp_path / "bad.seglesson")
    assert lessons.player.lesson.title == "Halves"
    assert "not valid JSON" in user.workspace.message


def test_a_teacher_writes_a_lesson_that_plays_without_the_image(
    user, answers, stripes_file, tmp_path
):
    lessons = user.window.lessons
    user.click(user.image, (100, 20))
    lit = user.selected
    user.tool("pair")
    user.click(user.image, (10, 20))
    user.key(Key.Key_Home)
    user.trigger(lessons.write)
    editor = lessons.editor
    user.press(editor.add)
    QTest.keyClicks(editor.words["text"], "Three <i>stripes")
    editor.controls.setCurrentRow(0)
    QTest.keyClick(editor.controls, Key.Key_Space)
    user.sample("blobs")
    user.press(editor.add)
    user.press(editor.up)
    user.press(editor.add)
    answers.button = Button.Yes
    user.press(editor.remove)
    assert editor.steps.count() == 2

    answers.button = Button.Cancel
    assert not user.window.close()
    answers.path = tmp_path / "mine.seglesson"
    user.press(editor.save)
    editor.close()
    stripes_file.unlink()

    user.trigger(lessons.leave)
    user.trigger(lessons.open)
    assert len(user.workspace.inputs.dots) == 270
    user.key(Key.Key_PageDown, CTRL)
    workspace, card = user.workspace, user.window.presenter.card
    assert (workspace.tool, workspace.run.index, workspace.focus.pair) == (
        "pair",
        0,
        (20 * 120 + 10,),
    )
    assert user.window.result.labels.shape == (80, 120)
    assert lit.any() and (user.selected == lit).all()
    assert card.text.text() == "Three <i>stripes"
    assert card.controls.method.isVisible() and "k" in offered(user)


def test_presenting_enlarges_hides_and_comes_back(user):
    window = user.window

    def sizes():
        text = window.timeline.sentence.fontMetrics().height()
        return text, user.space.item.enlargement, user.space.drawing.viewport.density

    before = sizes()
    user.key(Key.Key_F5)
    assert all(now > then for now, then in zip(sizes(), before, strict=True))
    assert window.isFullScreen() and not window.toolbar.isVisible()
    assert set(offered(user)) == {"k", "start", "restarts"}
    user.key(Key.Key_L)
    assert user.workspace.tool == "lasso"

    user.key(Key.Key_F7)
    assert user.space.width() > 0.98 * window.width() and not user.image.isVisible()
    user.key(Key.Key_F6)
    assert user.image.height() > 0.85 * window.height() and not user.space.isVisible()
    user.key(Key.Key_Escape)
    assert sizes() == before
    assert all(part.isVisible() for part in (window.toolbar, window.panel, user.space))
    assert not window.isFullScreen()
    user.key(Key.Key_Escape)
    assert user.workspace.tool == "select"


def test_page_keys_step_the_timeline_and_then_the_lesson(user):
    lessons, _ = begin(user)
    user.key(Key.Key_F5)
    for index in range(2, len(user.workspace.run.steps)):
        user.key(Key.Key_PageDown)
        assert (lessons.player.index, user.workspace.run.index) == (0, index)
    user.key(Key.Key_PageDown)
    assert lessons.player.index == 1
    user.key(Key.Key_Home)
    user.key(Key.Key_PageUp)
    assert lessons.player.index == 0


@pytest.mark.parametrize("path", built_in_lessons(), ids=lambda path: path.stem)
def test_every_built_in_step_runs_and_fits(user, path):
    lessons, card = begin(user, path)
    window = user.window
    for index, step in enumerate(read_lesson(path).steps):
        lessons.go_to(index)
        user.trigger(lessons.reveal)
        assert window.result is not None and not user.workspace.message_is_error
        assert window.tools.tools[step.script.tool].isChecked()
        assert len(user.workspace.focus.pair) == len(step.script.probe.pair)
        assert (user.workspace.focus.token is None) == (step.script.probe.token is None)
        assert window.size().toTuple() == (1366, 768)
        assert window.pictures.width() > 0.65 * window.width()
        assert card.page.verticalScrollBar().maximum() == 0
        assert card.page.widget().width() <= card.page.viewport().width()


def test_a_step_that_offers_starting_centres_lets_them_be_cleared(user):
    lessons, _ = begin(user, built_in_lessons()[3])
    user.trigger(lessons.next)
    user.press(offered(user)["centers"].resetter)
    assert user.workspace.settings.method.centers is None
