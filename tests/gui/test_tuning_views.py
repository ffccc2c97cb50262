"""Ground truth, comparisons and sweeps, in the real window."""

import numpy as np
import PIL.Image
import pytest
from driver import CTRL
from PySide6.QtCore import Qt

import segviewer as sv
from segviewer.evaluation.disagreement import EXTRA

THIRDS = np.repeat([[1, 2, 3]] * 80, 40, axis=1).astype(np.uint8)


def saved(labels, path):
    PIL.Image.fromarray(labels).save(path)
    return path


def rows_of(table):
    return {row[0]: row[1:] for row in table.content.rows}


def opened(ui, button, name):
    commands = ui.window.tuning.comparing.actions()
    ui.trigger(next(one for one in commands if one.iconText().startswith(button)))
    return ui.window.tuning.dialogs[name]


def test_scores_follow_every_result(launch, answers, stripes, tmp_path):
    ui, answers.path = launch(stripes, sv.KMeans(k=3)), saved(THIRDS, tmp_path / "<b>x.png")
    table = ui.inspector("scores").table
    assert list(rows_of(table)) == ["Cost ↓", "Silhouette ↑", "Ncut ↓"]
    ui.key(Qt.Key.Key_T, CTRL)
    assert ui.window.tuning.scores.text() == "Covering 1.000 · Boundary F 1.000"

    ui.type(ui.row("k").box, "2")
    expected = sv.score(ui.window.result.labels, THIRDS)
    assert [table.model().index(1, n).data() for n in (0, 1)] == ["PRI ↑", f"{expected.pri:.3f}"]
    assert "Covering 0.667" in ui.window.tuning.scores.text()
    ui.trigger(ui.window.tuning.remove_truth)
    assert "PRI ↑" not in rows_of(table)
    assert not ui.window.tuning.scores.isVisible()


def test_truth_of_another_size_is_refused(launch, answers, stripes, tmp_path):
    ui, answers.path = launch(stripes), saved(THIRDS[:9], tmp_path / "small.png")
    ui.key(Qt.Key.Key_T, CTRL)
    assert all(size in ui.window.status.error.text() for size in ("120×9", "120×80"))
    assert ui.workspace.draft.inputs.truth is None


def test_the_image_shows_where_a_mask_disagrees(launch, answers, stripes, tmp_path):
    mask = (THIRDS == 1) * np.uint8(255)
    mask[:20] = 0
    ui, answers.path = launch(stripes, sv.KMeans(k=3)), saved(mask, tmp_path / "mask.png")
    ui.key(Qt.Key.Key_T, CTRL)
    ui.choose(ui.window.source_pane.mode, "disagreement")
    assert tuple(ui.color_at(ui.image, (20, 10))) == EXTRA
    assert np.ptp(ui.color_at(ui.image, (20, 50))) == 0
    assert "Dice 0.857" in ui.window.tuning.scores.text()


def test_a_pin_is_compared_with_the_present_result(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=3))
    ui.key(Qt.Key.Key_P, CTRL)
    ui.type(ui.row("k").box, "1")
    dialog = opened(ui, "Compare", "compare")
    first, second = (slot.canvas for slot in dialog.shown)
    assert rows_of(dialog.settings) == {"K": ["3", "1"]}
    assert rows_of(dialog.scores)["Segments"] == ["3", "1"]

    whole = np.array(second.box.viewRange())
    ui.wheel(first, (30, 30), 3)
    assert np.ptp(second.box.viewRange()[0]) < 0.6 * np.ptp(whole[0])
    assert np.allclose(first.box.viewRange(), second.box.viewRange(), atol=0.5)

    ui.press(dialog.slots[0].use)
    assert ui.window.result.settings.method.k == 3
    assert rows_of(dialog.scores)["Segments"] == ["3", "3"]
    ui.press(dialog.slots[0].unpin)
    assert ui.workspace.draft.document.pins == ()


def test_the_wipe_is_dragged(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=3))
    ui.key(Qt.Key.Key_P, CTRL)
    ui.type(ui.row("k").box, "1")
    dialog = opened(ui, "Compare", "compare")
    ui.choose(dialog.mode, "mean")
    ui.choose(dialog.arrangement, "wipe")
    canvas, blue, overall = dialog.slots[0].canvas, stripes[:, 80:], stripes
    assert ui.color_at(canvas, (90, 10)) == pytest.approx(overall.mean(axis=(0, 1)), abs=1)
    ui.drag(canvas, [(59.5, 10), (80, 10), (110, 10)])
    assert ui.color_at(canvas, (90, 10)) == pytest.approx(blue.mean(axis=(0, 1)), abs=1)


@pytest.mark.parametrize("sample", ["shape", "rings"])
def test_one_click_shows_three_methods(launch, sample):
    ui = launch()
    ui.sample(sample)
    dialog = opened(ui, "Three methods", "compare")
    steps = [slot.canvas.drawing.sight.snapshot.step for slot in dialog.shown]
    assert [step.result.settings.method.name for step in steps] == ["kmeans", "meanshift", "ncut"]
    assert all(step.result.labels.shape == ui.window.result.labels.shape for step in steps)


def test_a_sweep_suggests_a_value_and_a_tile_is_adopted(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=7))
    dialog = opened(ui, "Sweep", "sweep")
    assert [tile.segments for tile in dialog.tiles.values()] == list(range(2, 14))
    assert dialog.sheet.buttons[(1,)].text().startswith("★ K 3")
    assert [chart.marked for chart in dialog.charts[:2]] == [1, 1]

    before = dialog.tiles
    ui.press(dialog.sheet.buttons[(2,)])
    assert len(ui.window.result.centers) == 4
    assert dialog.tiles is before
    ui.press(dialog.take)
    assert len(ui.window.result.centers) == 3
    assert [place for place, one in dialog.sheet.buttons.items() if one.isChecked()] == [(1,)]


def test_a_sweep_of_two_parameters(launch, stripes):
    ui = launch(stripes)
    dialog = opened(ui, "Sweep", "sweep")
    ui.choose(dialog.down.choice, "position")
    ui.type(dialog.across.high, "4")
    ui.type(dialog.down.low, "1")
    assert sorted(dialog.tiles) == list(np.ndindex(3, 3))
    ui.press(dialog.sheet.buttons[2, 1])
    assert (
        ui.workspace.draft.settings.method.k,
        ui.workspace.draft.settings.features.position,
    ) == (4, 3)


def test_a_sweep_follows_the_method_and_the_source(launch, stripes):
    ui = launch(stripes)
    dialog = opened(ui, "Sweep", "sweep")
    ui.sample("blobs")
    for method, name in ("meanshift", "bandwidth"), ("ncut", "regions"):
        ui.method(method)
        assert list(dialog.suggested.values) == [name]
        assert dialog.suggested.segments == 3


def test_closing_a_sweep_stops_it_and_opening_starts_it_again(launch, stripes):
    ui = launch(stripes)
    dialog = opened(ui, "Sweep", "sweep")
    dialog.go.click()
    dialog.close()
    ui.window.wait()
    assert not dialog.tiles
    assert len(opened(ui, "Sweep", "sweep").tiles) == 12
