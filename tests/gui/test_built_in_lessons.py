"""The built-in lessons in the real window: every step as presented, and what a student does."""

import pytest
from polish import flaws_in
from PySide6.QtCore import Qt

from segviewer.gui.panel.controls import ParameterRow
from segviewer.io.lessons import OTHER_CONTROLS, built_in_lessons, read_lesson
from segviewer.maps.learned import download, runtime
from segviewer.workspace.gallery import lesson_path

FINISH_KMEANS = """
    while True:
        means = np.array([AVERAGE(points[clusters == one], axis=0) for one in range(k)])
        if np.array_equal(means, centres):
            return
        centres = means
        clusters = ((points[:, None] - centres[None]) ** 2).sum(axis=2).argmin(axis=1)
        yield clusters, centres
"""
FINISH_MEAN_SHIFT = """
    while True:
        is_near = np.linalg.norm(places[:, None] - points[None], axis=2) <= bandwidth
        means = is_near @ points / is_near.sum(axis=1, keepdims=True)
        if np.array_equal(means, places):
            return
        places = means
        yield clusters_of(places, bandwidth)
"""


@pytest.fixture
def ui(launch, stripes):
    return launch(stripes)


def go_to(ui, name, index):
    ui.window.files.open_path(lesson_path(name))
    ui.window.wait()
    ui.window.lessons.go_to(index)
    ui.window.wait()
    return ui.window.presenter.card


def offered(ui):
    rows = ui.window.findChildren(ParameterRow)
    return {row.parameter.name: row for row in rows if row.isVisible()}


@pytest.mark.parametrize("path", built_in_lessons(), ids=lambda path: path.stem)
def test_every_step_runs_and_fits_a_projector(ui, path, request):
    window, steps = ui.window, read_lesson(path).steps
    if any(step.document.settings.features.learned for step in steps):
        request.getfixturevalue("weights_file")
    card = go_to(ui, path.stem, 0)
    ui.key(Qt.Key.Key_F5)
    window.showNormal()  # The offscreen platform's screen is square.
    window.resize(1366, 768)
    for index, script in enumerate(step.script for step in steps):
        window.lessons.go_to(index)
        ui.trigger(window.lessons.reveal)
        run, focus = ui.workspace.draft.run, ui.workspace.viewer.focus
        assert window.result is not None and not ui.workspace.messages.is_error
        assert flaws_in(window) == [], script.title
        assert run.position == script.timeline
        assert window.tools.tools[script.tool].isChecked()
        assert len(focus.pair) == len(script.probe.pair)
        assert (focus.token is None) == (script.probe.token is None)
        wanted = {*script.controls, *([script.slider.name] if script.slider else [])}
        assert set(offered(ui)) == wanted - set(OTHER_CONTROLS)
        assert window.size().toTuple() == (1366, 768)
        assert window.pictures.width() > 0.6 * window.width()
        assert card.page.verticalScrollBar().maximum() == 0
        assert card.page.widget().width() <= card.page.viewport().width()
        for step in run.steps if window.timeline.isVisible() else ():
            window.timeline.sentence.show_text(f"Step 10 of 10. {step.text}")
            assert window.timeline.sentence.shown_text().endswith(step.text)


def test_a_step_that_offers_starting_centres_lets_them_be_cleared(ui):
    go_to(ui, "05-kmeans-fails", 1)
    ui.press(offered(ui)["centers"].resetter)
    assert ui.workspace.draft.settings.method.centers is None


@pytest.mark.parametrize(
    ("index", "finish", "verdict"),
    [
        (0, FINISH_KMEANS.replace("AVERAGE", "np.mean"), "agree at every step"),
        (0, FINISH_KMEANS.replace("AVERAGE", "np.median"), "first part at step 2"),
        (2, FINISH_MEAN_SHIFT, "end alike"),
    ],
    ids=["k-means", "a wrong update", "mean shift"],
)
def test_a_student_finishes_a_template_and_checks_it(ui, answers, tmp_path, index, finish, verdict):
    buttons = go_to(ui, "08-write-your-own", index).controls.buttons
    start, run, check = (buttons[one] for one in ui.window.presenter.exercise)
    ours = ui.window.result.settings.method.name
    answers.path = file = tmp_path / "mine.py"
    ui.press(start)
    assert ui.window.result.settings.method.label == "mine.py"
    assert len(ui.workspace.draft.run.steps) <= 2

    before, _, after = file.read_text().partition("    # Your turn")
    file.write_text(before + finish + "    #" + after)
    ui.press(run)
    ui.press(check)
    dialog = ui.window.tuning.dialogs["compare"]
    assert dialog.slots[0].key == ours
    assert verdict in dialog.parting.text()
    assert ui.window.lessons.player.index == index


def test_the_student_adds_and_paints_a_class_from_the_card(ui):
    classes = go_to(ui, "14-teaching", 3).controls.classes
    ui.press(classes.adder)
    assert classes.rows[3].name.hasFocus()
    ui.drag(ui.image, [(60, 200), (200, 60), (300, 200)])
    assert (ui.window.result.labels == 4).mean() > 0.4


def test_the_learned_lesson_asks_before_it_fetches(ui, monkeypatch):
    monkeypatch.delenv(download.FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr(download, "_downloaded_file", lambda: None)
    monkeypatch.setattr(download, "download", pytest.fail)
    monkeypatch.setattr(runtime, "_session", runtime._session.__wrapped__)  # Not one already made.
    go_to(ui, "12-learned", 0)
    assert ui.window.result is not None and ui.window.download.dialog is None
    ui.key(Qt.Key.Key_PageDown)
    assert ui.window.download.dialog.isVisible()
    ui.press(ui.window.download.dialog.cancel)
    ui.key(Qt.Key.Key_PageDown)
    assert ui.window.lessons.player.index == 2
