"""Run my method, in the window."""

import numpy as np
import pytest

import segviewer as sv

HOMEWORK = """
import numpy as np

def kmeans(points, k=3):
    centres = points[np.random.default_rng().choice(len(points), k)]
    for _ in range(300):
        clusters = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        yield clusters, centres
        moved = np.array([np.AVERAGE(points[clusters == i], axis=0) for i in range(k)])
        if (moved == centres).all():
            return
        centres = moved
"""


@pytest.fixture
def save(qtbot, tmp_path):
    def saved(ui, text):
        """As an editor saves: a new file takes the old one's place."""
        draft, messages = ui.workspace.draft, ui.workspace.messages
        before = draft.settings, messages.text
        (tmp_path / "new").write_text(text)
        (tmp_path / "new").replace(tmp_path / "mine.py")
        qtbot.waitUntil(lambda: (draft.settings, messages.text) != before, timeout=30_000)

    return saved


@pytest.fixture
def ui(launch, answers, tmp_path):
    ui = launch(sv.Points(np.random.default_rng(0).exponential(size=(400, 2))))
    answers.path = tmp_path / "mine.py"
    ui.trigger(ui.window.own.start)
    return ui


def test_the_template_runs_and_each_save_runs_again_with_the_sliders_kept(ui, save):
    assert len(ui.window.result.centers) == 4
    ui.type(ui.row("k").box, "2")
    save(ui, "def method(points, k=5):\n    return points[:, 0].argsort() % k")
    ui.window.wait()
    assert ui.window.result.sizes.tolist() == [200, 200]
    ui.method("kmeans")
    ui.trigger(ui.window.edits.methods["own"])
    assert ui.window.result.sizes.tolist() == [200, 200]


def test_mistakes_show_in_place_and_the_next_save_recovers(ui, save):
    save(ui, "def method(points):\n    return points +")
    assert "line 2 of mine.py" in ui.workspace.messages.text
    save(ui, "def method(points):\n    x = 1\n    return points[9, 9]")
    ui.window.wait()
    assert "line 3 of mine.py, “return points[9, 9]”: IndexError" in ui.workspace.draft.run.error
    save(ui, "def method(points):\n    while True: pass")
    save(ui, "def method(points):\n    return points[:, 0] > 1")
    ui.window.wait()
    assert len(ui.window.result.centers) == 2


@pytest.mark.parametrize(
    ("average", "said"),
    [("mean", "They agree at every step."), ("median", "They first part at step")],
)
def test_compare_starts_k_means_from_the_same_centres_and_says_where_they_part(
    ui, save, average, said
):
    save(
        ui,
        HOMEWORK.replace("AVERAGE", average).replace(
            "choice(len(points), k)", "permutation(len(points))[:k]"
        ),
    )
    ui.window.wait()
    ui.trigger(ui.window.tuning.compare)
    assert said in ui.window.tuning.dialogs["compare"].parting.text()


def test_a_saved_workspace_keeps_the_work_and_runs_no_code(ui, answers, launch, tmp_path):
    ui.type(ui.row("k").box, "2")
    answers.path = tmp_path / "work.segviewer"
    ui.trigger(ui.window.files.save)
    other = launch()
    other.window.files.open_path(answers.path)
    other.window.wait()
    assert "mine.py" in other.workspace.draft.run.error and other.window.result is None
    answers.path = tmp_path / "mine.py"
    other.trigger(other.window.own.run)
    assert np.array_equal(other.window.result.labels, ui.window.result.labels)
