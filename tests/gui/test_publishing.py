"""Publishing the open lesson from the Lessons menu."""

import pytest
from PySide6.QtWidgets import QPushButton

from segviewer.document.document import Document
from segviewer.document.inputs import Inputs
from segviewer.io.lessons import Lesson, LessonStep, Script
from segviewer.settings.whole import Settings


@pytest.fixture
def ui(launch, stripes_file):
    ui = launch(stripes_file)
    assert not ui.window.lessons.publishing.with_answers.isEnabled()
    script = Script(question="Why?", answer="Because of the gap.", shows=("plot",))
    document = Document(Inputs(dots=((0, 0), (1, 0), (9, 9), (9, 8))), Settings())
    ui.window.lessons.player.start(Lesson("Gaps", (LessonStep(script, document),)))
    ui.window.wait()
    return ui


@pytest.mark.parametrize("command", ["with_answers", "without_answers"])
def test_the_menu_writes_the_page(ui, answers, tmp_path, command):
    answers.path = tmp_path / "gaps.html"
    ui.trigger(getattr(ui.window.lessons.publishing, command))
    page = answers.path.read_text("utf-8")
    assert "Why?" in page
    assert ("Because of the gap." in page) == (command == "with_answers")
    assert ui.window.lessons.publishing.dialog is None


def test_cancelling_writes_nothing(ui, answers, tmp_path):
    answers.path, publishing = tmp_path / "gaps.html", ui.window.lessons.publishing
    publishing.with_answers.trigger()
    publishing.dialog.findChild(QPushButton).click()
    ui.window.wait()
    assert publishing.dialog is None
    assert not answers.path.exists()
