"""Play, the explanation, the original, typed starts, and what is exported of them."""

import cv2
import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import Qt

import segviewer as sv
from segviewer.gui.inspectors.restarts import parse_places
from segviewer.workspace.running.player import Player

DOTS = sv.Points([(0.1, 0.3), (2, 0), (1, 3), (7.7, 1.1), (9, 1)])


def test_play_passes_through_every_step_and_resumes_where_it_paused(launch):
    ui = launch(DOTS, sv.KMeans(k=2, restarts=2))
    draft, now, moments = ui.workspace.draft, [0.0], []
    player = Player(draft.runner, ui.workspace.workers, lambda: now[0])
    assert len(ui.window.timeline.cost.starts) == 2
    player.play()
    while player.is_playing:
        now[0] += 0.1
        player.tick()
        ui.window.wait()
        if len(moments) == 12:
            player.pause()
            now[0] += 60
            player.play()
        moments.append(draft.run.index + ui.space.drawing.sight.phase)
    steps = np.diff(moments[1:])
    assert steps.min() >= 0 and steps.max() < 0.5
    assert moments[-1] == len(draft.run.steps) and draft.run.position is None


def test_one_click_says_why(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=3))
    explanation = ui.window.explanation.explanation
    assert explanation.content.why is None and len(explanation.content.equations) == 2
    for canvas, column in (ui.image, 20), (ui.window.source_pane.original, 100):
        ui.click(canvas, (column, 40))
        assert f"number {ui.window.result.labels[40, column]}." in explanation.content.why.sentence
    ui.key(Qt.Key.Key_Escape)
    assert explanation.content.why is None


def test_typed_starts_and_snapped_ones_match_a_hand_calculation(launch):
    ui = launch(DOTS, sv.KMeans())
    ui.tool("centres")
    for dot in DOTS.coordinates[[0, 3]]:
        ui.click(ui.space, dot + 3 * ui.space.grid().pixel)
    assert ui.workspace.draft.settings.method.centers == ((0.1, 0.3), (7.7, 1.1))
    box = ui.inspector("kmeans").centres
    assert box.text() == "(0.1, 0.3) (7.7, 1.1)"
    ui.type(box, "(2, 0) (1, 3)")
    first, second = ui.workspace.draft.run.steps[:2]
    assert first.cost == pytest.approx(3.7 + 33.7 + 50)
    assert np.allclose(second.centers, [(4.7, 0.6), (1, 3)])
    ui.type(box, "(1, 2, 3)")
    assert "2 numbers" in ui.window.status.error.text()


@pytest.mark.parametrize(
    "text", ["(1, 2) (3.5, 4)", "[[1,2],[3.5,4]]", "1 2; 3,5 4", "1,2; 3.5,4", "(1,2), (3.5,4)"]
)
def test_places_are_read_as_people_type_them(text):
    assert parse_places(text, 2) == [[1, 2], [3.5, 4]]


def test_the_original_is_in_sight_and_one_key_away_and_a_pair_plays(launch, stripes, qtbot):
    ui = launch(sv.Image(stripes, next_frame=stripes[:, ::-1]), sv.KMeans(k=1))
    original = ui.window.source_pane.original
    for canvas in original, ui.image:
        qtbot.waitUntil(lambda c=canvas: ui.color_at(c, (20, 60))[0] > 180, timeout=20_000)
        qtbot.waitUntil(lambda c=canvas: ui.color_at(c, (20, 60))[2] > 180, timeout=20_000)
        ui.key(Qt.Key.Key_U)
    assert ui.workspace.viewer.view.image == ""


def test_superpixels_can_be_seen(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=1), tokens=sv.Superpixels(count=12))
    ui.choose(ui.window.source_pane.mode, "tokens")
    shown = ui.image.drawing.rasters[0].pixels.reshape(-1, 3)
    assert 0.005 < (shown.min(axis=1) > 140).mean() < 0.1  # Their borders.
    assert ui.color_at(ui.image, (10, 10))[0] > 180


def test_a_figure_holds_both_views_and_a_legend(launch, stripes, tmp_path):
    ui = launch(stripes, sv.KMeans(k=3))
    ui.window.save_figure(tmp_path / "both.png", "both", (1120, 450))
    with PIL.Image.open(tmp_path / "both.png") as figure:
        pixels = np.asarray(figure.convert("RGB"), int)
    for color in ui.workspace.viewer.snapshot.colors[1:]:
        has = np.abs(pixels - color).max(axis=2) < 6
        assert has[:400, :560].any() and has[:400, 560:].any() and has[415:].any()


def test_animations_have_the_format_size_and_views_asked_for(
    launch, answers, monkeypatch, tmp_path
):
    ui = launch(DOTS, sv.KMeans(k=2, restarts=1))
    for suffix in "gif", "webp", "png", "mp4", "webm":
        path = tmp_path / f"film.{suffix}"
        ui.window.save_animation(path, "space", 321, speed=5)
        if suffix in ("mp4", "webm"):
            video = cv2.VideoCapture(str(path))
            frames = [snapshot for _, snapshot in iter(video.read, (False, None))]
            assert len(frames) >= 40 and frames[0].shape[1] == 320
        else:
            with PIL.Image.open(path) as film:
                assert film.n_frames >= 40 and film.width == 320
    with pytest.raises(sv.Error, match=r"must end in"):
        ui.window.save_animation(tmp_path / "film.avi")

    answers.path = tmp_path / "menu.gif"
    monkeypatch.setattr("segviewer.gui.actions.animations.ask_options", lambda *_: True)
    ui.trigger(ui.window.exports.animation)
    with PIL.Image.open(answers.path) as film:
        assert film.n_frames >= 40 and film.width == 1120
