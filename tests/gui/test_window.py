"""The window as a whole: running, the panel, the timeline, errors and closing."""

import os
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from driver import CTRL
from PySide6.QtCore import QLocale, QPoint, Qt
from PySide6.QtTest import QTest

import segviewer as sv
from segviewer import pipeline
from segviewer.settings.registry import methods
from segviewer.workspace.running import previews
from segviewer.workspace.samples import SAMPLES


def test_it_opens_on_a_sample_already_segmented(launch):
    ui = launch()
    assert ui.window.result.labels.max() == 5
    assert ui.image.drawing.sight.snapshot.step.result is ui.window.result
    assert "5 segments" in ui.window.status.summary.text()


@pytest.mark.parametrize("name", methods())
def test_each_method_gives_the_labels_of_the_api(launch, stripes_file, name):
    ui = launch(stripes_file)
    ui.method(name)
    assert np.array_equal(
        ui.window.result.labels, sv.segment(stripes_file, methods()[name]()).labels
    )


def test_every_sample_runs_and_fits_a_small_screen(launch):
    ui = launch()
    for name in SAMPLES:
        ui.sample(name)
        assert ui.window.result is not None, name
        assert (len(ui.window.result.centers) > 1) == (name != "blank")
        assert (ui.window.width(), ui.window.height()) == (1366, 768)


def test_an_array_keeps_all_that_belongs_to_it(launch, stripes):
    strokes = np.zeros((80, 120), int)
    strokes[30:50, 5:30], strokes[30:50, 50:110] = 1, 2
    image = sv.Image(
        stripes / 255, mask=np.arange(80)[:, None] + np.zeros(120) > 4, strokes=strokes
    )
    ui = launch(image, sv.MinCut())
    assert np.array_equal(ui.window.result.labels, sv.segment(image, sv.MinCut()).labels)


def test_a_slider_reruns_and_the_result_is_none_meanwhile(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=2))
    QTest.keyClick(ui.row("k").slider, Qt.Key.Key_Right)
    assert ui.window.result is None
    ui.window.wait()
    assert len(ui.window.result.centers) == 3
    slider = ui.row("k").slider
    ui.press(slider, QPoint(slider.width() - 2, slider.height() // 2))
    assert len(ui.window.result.centers) == 20


def test_the_last_of_many_requests_wins_with_no_stale_frame(launch, stripes, qapp):
    ui = launch(stripes)
    stale = []

    def check():
        snapshot = ui.workspace.viewer.snapshot
        is_new = snapshot is not shown[0]
        shown[0] = snapshot
        if (
            is_new
            and snapshot
            and snapshot.space.scene.settings.method != ui.workspace.draft.settings.method
        ):
            stale.append(snapshot)

    for move in range(200):
        QTest.keyClick(ui.row("k").slider, Qt.Key.Key_Right if move % 16 < 8 else Qt.Key.Key_Left)
        qapp.processEvents()
    # A drag shows values that it has passed. Once something else is chosen, none of them may come.
    shown = [ui.workspace.viewer.snapshot]
    ui.workspace.viewer.changed.connect(check)
    ui.window.edits.methods["ncut"].trigger()
    ui.window.files.open_sample("bars")
    ui.window.wait()
    assert not stale
    for canvas in (ui.image, ui.space):
        assert canvas.drawing.sight.snapshot.step.result is ui.window.result
    assert ui.window.result.labels.shape == (340, 450)


def test_steps_are_shown_while_a_slow_method_works(launch, stripes, monkeypatch, qtbot):
    ui = launch(stripes, sv.KMeans(k=2))
    real, gate = pipeline.run, threading.Event()

    def held(*arguments):
        for step in real(*arguments):
            if step.result:
                gate.wait(30)
            yield step

    monkeypatch.setattr(pipeline, "run", held)
    QTest.keyClick(ui.row("k").slider, Qt.Key.Key_Right)
    qtbot.waitUntil(lambda: len(ui.space.drawing.mark("centres").points) == 3, timeout=20_000)
    qtbot.waitUntil(ui.window.status.progress.isVisible)
    assert ui.window.result is None
    gate.set()
    ui.window.wait()
    assert ui.window.result is not None


def test_a_large_image_is_previewed_and_then_finished_at_full_size(launch, monkeypatch):
    monkeypatch.setattr(previews, "_LARGE", 100_000)
    ui = launch(None, sv.KMeans(k=4))
    seen = []
    ui.workspace.draft.run_changed.connect(lambda: seen.append(ui.window.status.summary.text()))
    ui.workspace.draft.set_settings(sv.Settings(method=sv.KMeans(k=3)))
    ui.window.wait()
    assert any("Preview at 1/2 size" in text for text in seen)
    assert (
        ui.window.result.labels.shape == ui.image.drawing.sight.snapshot.labels.shape == (400, 600)
    )


def test_auto_shows_its_value_and_switches_turn_things_off(launch, stripes):
    ui = launch(stripes, sv.MeanShift())
    bandwidth = ui.window.result.settings.method.bandwidth
    assert ui.row("bandwidth").box.value() == pytest.approx(bandwidth)
    ui.press(ui.row("bandwidth").auto)
    assert ui.workspace.draft.settings.method.bandwidth == pytest.approx(bandwidth)
    assert not ui.row("position").isVisible() and not ui.row("color").remover.isEnabled()
    ui.add_feature("position")
    assert "row" in ui.window.result.feature_names
    assert "position 5" in ui.window.panel.features.shares.text()
    ui.press(ui.row("position").remover)
    assert "row" not in ui.window.result.feature_names


def test_what_makes_no_sense_is_hidden_or_greyed_with_the_reason(launch, stripes):
    ui = launch(stripes[..., 0], sv.NormalizedCut(mode="k-way"))
    features = ui.window.panel.features
    features.list_others()
    motion = next(one for one in features.others.actions() if one.data() == "motion")
    assert not motion.isEnabled() and "no next frame" in motion.text()
    assert not ui.row("split").isVisible() and not ui.row("texture_scale").isVisible()
    spaces = ui.row("color_space").choice
    assert not spaces.model().item(spaces.findData("ab")).isEnabled()


def test_a_refusal_shows_in_place_and_the_image_stays(launch):
    ui = launch(None, sv.NormalizedCut(graph="all"), tokens=sv.Pixels())
    assert "GB" in ui.window.status.error.text()
    assert ui.window.status.error.isVisible() and ui.image.drawing is not None
    ui.choose(ui.window.panel.tokens.kind, "superpixels")
    assert ui.window.result is not None and not ui.window.status.error.isVisible()


@pytest.mark.parametrize("fault", [lambda: 1 / 0, lambda: warnings.warn("odd", stacklevel=1)])
def test_the_window_outlives_a_fault_in_a_worker(launch, stripes, monkeypatch, caplog, fault):
    ui = launch(stripes)
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "build_space", lambda *_: fault())
        ui.type(ui.row("k").box, "2")
    assert "fault" in ui.window.status.error.text()
    caplog.clear()
    ui.type(ui.row("k").box, "3")
    assert len(ui.window.result.centers) == 3


def test_a_decimal_comma_is_shown_and_read(launch, stripes):
    usual = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    try:
        ui = launch(stripes, sv.MeanShift(bandwidth=7.5))
        box = ui.row("bandwidth").box
        assert box.text().startswith("7,5")
        for typed, meant in ("12,25", 12.25), ("1.500", 1.5):
            ui.type(box, typed)
            assert ui.workspace.draft.settings.method.bandwidth == meant
    finally:
        QLocale.setDefault(usual)


def test_undo_takes_back_a_whole_slide_and_redo_returns_it(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=2))
    for _ in range(3):
        QTest.keyClick(ui.row("k").slider, Qt.Key.Key_Right)
    ui.key(Qt.Key.Key_Z, CTRL)
    assert len(ui.window.result.centers) == ui.row("k").box.value() == 2
    ui.trigger(ui.window.edits.redo)
    assert len(ui.window.result.centers) == 5


@pytest.mark.parametrize("name", methods())
def test_the_timeline_shows_every_step_of_the_real_run(launch, stripes, name):
    ui = launch(stripes, methods()[name]())
    timeline, steps = ui.window.timeline, ui.workspace.draft.run.steps
    ui.key(Qt.Key.Key_Home)
    for step in steps[:12]:
        assert step.text in timeline.sentence.text()
        assert np.array_equal(ui.image.drawing.sight.snapshot.labels, step.labels())
        ui.press(timeline.buttons[timeline.forward])
    assert np.isfinite(timeline.cost.values).any() == (name not in ("count", "taught"))  # No cost.
    ui.key(Qt.Key.Key_End)
    assert ui.space.drawing.sight.snapshot.step.result is ui.window.result


def test_play_replays_from_the_start_and_can_be_paused(launch, stripes, qtbot):
    ui = launch(stripes, sv.KMeans(k=3, restarts=1))
    timeline, run = ui.window.timeline, ui.workspace.draft.run
    QTest.keyClick(ui.image, Qt.Key.Key_Space)
    assert timeline.is_playing and run.index == 0
    QTest.keyClick(ui.image, Qt.Key.Key_Space)
    assert not timeline.is_playing
    ui.choose(timeline.speed, "5")
    ui.key(Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: not timeline.is_playing, timeout=20_000)
    assert run.index == len(run.steps) - 1


def test_the_layout_and_theme_are_remembered(launch, stripes):
    first = launch(stripes).window
    first.pictures.setSizes([300, 700])
    first.appearance.themes["dark"].trigger()
    first.close()
    second = launch(stripes).window
    assert second.appearance.themes["dark"].isChecked()
    assert second.pictures.sizes()[0] < second.pictures.sizes()[1]
    second.appearance.set_theme("light")


def run_python(*words, **environment):
    bare = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "QT_QPA_PLATFORM"}
    command = [sys.executable, *map(str, words)]
    return subprocess.run(
        command, env=bare | environment, capture_output=True, text=True, timeout=300
    )


def test_the_command_draws_figures_with_no_display(stripes_file, tmp_path):
    outputs = "--k", 3, "--screenshot", tmp_path / "w.png", "--space-figure", tmp_path / "s.svg"
    done = run_python(
        "-m",
        "segviewer",
        stripes_file,
        *outputs,
        "--animation",
        tmp_path / "a.gif",
        "--animation-speed",
        5,
    )
    assert (done.returncode, done.stderr) == (0, "")
    with PIL.Image.open(tmp_path / "w.png") as shot, PIL.Image.open(tmp_path / "a.gif") as film:
        assert shot.size == (1366, 768) and film.n_frames >= 40
        assert (
            np.abs(np.asarray(shot.convert("RGB"), int) - (40, 170, 60)).max(axis=2) < 15
        ).mean() > 0.02
    assert "<svg" in (tmp_path / "s.svg").read_text("utf-8")


def test_the_command_refuses_a_bad_file_and_keeps_its_input(stripes_file, tmp_path):
    (tmp_path / "notes.png").write_text("hello")
    before = stripes_file.read_bytes()
    for file, cause in (
        (tmp_path / "notes.png", "not an image"),
        (stripes_file, "one of the inputs"),
    ):
        done = run_python("-m", "segviewer", file, "--screenshot", stripes_file)
        assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr
    assert stripes_file.read_bytes() == before


CLOSE_AT_ONCE = """
import sys
from PySide6.QtCore import QTimer
from segviewer.cli import main
from segviewer.gui.window import Window
Window.showEvent = lambda self, _: QTimer.singleShot(400, self.close)
sys.exit(main(["--method", "ncut", "--tokens", "pixels"]))
"""


def test_closing_while_kernels_compile_exits_cleanly(tmp_path):
    folders = {"NUMBA_CACHE_DIR": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    done = run_python("-c", CLOSE_AT_ONCE, QT_QPA_PLATFORM="offscreen", **folders)
    assert done.returncode == 0 and "Traceback" not in done.stderr


@pytest.mark.parametrize("scale", ["1.5", "2"])
def test_pointer_and_points_line_up_on_a_scaled_display(scale):
    views = Path(__file__).with_name("test_views.py")
    done = run_python("-m", "pytest", "-q", views, "-k", "line_up", QT_SCALE_FACTOR=scale)
    assert done.returncode == 0, done.stdout
