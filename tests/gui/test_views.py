"""The two linked views: what is selected, and what is drawn."""

import cv2
import numpy as np
import pytest
from driver import ALT, MIDDLE, SHIFT
from PySide6.QtCore import QPoint, Qt

import segviewer as sv
from segviewer.maps.regions import touching_pairs
from segviewer.render.drawing import HIGHLIGHT
from segviewer.render.points import pile_up
from segviewer.render.viewport import Viewport


def lab_of(pixels):
    return cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def box_around(point, reach):
    return np.array(point) + reach * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


def only_stripes(*numbers):
    return np.broadcast_to(np.isin(np.arange(120) // 40, numbers), (80, 120))


def test_a_click_selects_a_segment_and_keys_add_subtract_and_clear(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=3))
    ui.click(ui.image, (20, 40))
    assert np.array_equal(ui.selected, only_stripes(0))
    ui.click(ui.space, lab_of(stripes)[0, 100, 1:], SHIFT)
    assert np.array_equal(ui.selected, only_stripes(0, 2))
    ui.click(ui.image, (20, 40), ALT)
    assert np.array_equal(ui.selected, only_stripes(2))
    ui.key(Qt.Key.Key_Escape)
    assert not ui.selected.any()


def test_lasso_pointer_and_points_line_up(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=3))
    green, red = (
        lab_of(stripes)[:, columns, 1:].mean(axis=(0, 1)) for columns in (slice(40, 80), slice(40))
    )
    ui.press(ui.window.layers.boxes["trails"])
    beside = np.array([13, 0]) * ui.space.grid().pixel
    before = ui.color_at(ui.space, red + beside * 0.9)
    ui.tool("lasso")
    ui.drag(ui.space, box_around(green, 20))
    assert np.array_equal(ui.selected, only_stripes(1))
    assert ui.color_at(ui.image, (41, 40))[1] > 140 > ui.color_at(ui.image, (38, 40))[0]
    assert ui.color_at(ui.space, red + beside * 0.9).sum() >= before.sum()
    centre = ui.space.drawing.mark("centres")
    ring = centre.points[0] + np.array([6.5, 0.5]) * ui.space.grid().pixel
    assert np.abs(ui.color_at(ui.space, ring) - centre.colors[0]).max() < 60


def test_a_rectangle_on_the_image_lights_the_same_points(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=3))
    ui.key(Qt.Key.Key_R)
    ui.drag(ui.image, [(10, 20), (15, 25), (30, 50)])
    expected = np.zeros((80, 120), bool)
    expected[20:51, 10:31] = True
    assert np.array_equal(ui.selected, expected)
    raster = ui.space.drawing.rasters[-1]
    solid = raster.viewport.centres[raster.pixels[..., 3].ravel() == 255]
    assert np.abs(solid - lab_of(stripes)[20:51, 10:31, 1:].mean(axis=(0, 1))).max() < 15


def test_hover_works_both_ways(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=3))
    ui.hover(ui.image, (70, 30))
    assert ui.workspace.viewer.hover == 30 * 120 + 70
    ring = lab_of(stripes)[30, 70, 1:] + np.array([7.5, 0]) * ui.space.grid().pixel
    assert np.abs(ui.color_at(ui.space, ring) - HIGHLIGHT).max() < 90
    assert "row 30, column 70" in ui.window.status.pointer.text()
    ui.hover(ui.space, lab_of(stripes)[5, 100, 1:])
    row, column = divmod(ui.workspace.viewer.hover, 120)
    assert column >= 80
    ring = np.array([column, row]) + np.array([7.5, 0]) * ui.image.grid().pixel
    assert np.abs(ui.color_at(ui.image, ring) - HIGHLIGHT).max() < 90


def test_selection_and_zoom_outlast_panning_reruns_and_new_tokens(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=3))
    ui.click(ui.image, (60, 40))
    for canvas, point in (ui.image, (60, 40)), (ui.space, (0, 0)):
        width = canvas.grid().step_x
        ui.wheel(canvas, point, 2)
        assert canvas.grid().step_x == pytest.approx(width / 1.25**2, rel=0.01)
        at = canvas.position_of(np.add(point, 5.0))
        ui.drag(canvas, [point, np.add(point, 5)], MIDDLE)
        assert (canvas.position_of(np.array(point, float)) - at).manhattanLength() < 1
    grids = ui.image.grid(), ui.space.grid()
    ui.type(ui.row("k").box, "4")
    assert (ui.image.grid(), ui.space.grid()) == grids
    ui.choose(ui.window.panel.tokens.kind, "superpixels")
    assert np.array_equal(ui.selected, only_stripes(1))


def test_a_lasso_takes_only_drawn_points(launch):
    ui = launch(sv.Points([[1, 1], [2, np.nan], [3, 3], [9, 9]]), sv.KMeans(k=2))
    ui.tool("lasso")
    ui.drag(ui.space, box_around((2, 2), 1.4))
    assert ui.selected.tolist() == [True, False, True, False]


@pytest.mark.parametrize(
    ("mode", "expected"), [("original", "own"), ("mean", "mean"), ("labels", "label")]
)
def test_the_image_shows_what_is_chosen(launch, stripes, mode, expected):
    ui = launch(stripes, sv.KMeans(k=3))
    ui.choose(ui.window.source_pane.mode, mode)
    snapshot = ui.workspace.viewer.sight.snapshot
    colors = {
        "own": stripes[30, 20],
        "mean": stripes[:, :40].mean(axis=(0, 1)).round(),
        "label": snapshot.colors[snapshot.labels[30, 20]],
    }
    assert np.array_equal(ui.color_at(ui.image, (20, 30)), colors[expected])


def test_every_kind_of_plot_places_tokens_rightly(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=3))
    pane, lab = ui.window.space_pane, lab_of(stripes).reshape(-1, 3)
    assert "2 of the method's 3" in pane.caption.text()
    ui.choose(pane.axes[0], "column")
    assert np.array_equal(ui.space.drawing.projection.x, np.arange(9600) % 120)
    assert ui.space.plotItem.getAxis("bottom").labelText == "column (px)"

    ui.choose(pane.plot, "principal")
    variances = np.linalg.eigvalsh(np.cov(lab.T))
    assert ui.space.drawing.projection.x.var() == pytest.approx(variances[-1], rel=0.02)

    ui.choose(pane.plot, "histogram")
    ui.choose(pane.axes[0], "a*")
    assert ui.space.drawing.pile.counts.sum() == 9600
    ui.tool("rectangle")
    ui.drag(ui.space, [(-65, 0.2), (-20, 0.6)])
    assert np.array_equal(ui.selected, only_stripes(1))


def test_the_cloud_turns_with_the_mouse_and_keeps_its_shape(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=3))
    ui.choose(ui.window.space_pane.plot, "3d")
    before = ui.space.drawing.projection.linear
    ui.drag(ui.space, [(0, 0), (0.2, 0), (0.5, 0.1)])
    after = ui.space.drawing.projection.linear
    assert not np.allclose(before, after)
    assert np.allclose(before @ before.T, after @ after.T)


def test_clustering_on_the_axes_uses_exactly_those_features(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=3))
    pane = ui.window.space_pane
    ui.choose(pane.axes[1], "row")
    ui.press(pane.on_axes)
    assert ui.window.result.feature_names == ("a*", "row")
    assert ui.space.drawing.projection.is_whole
    ui.press(pane.on_axes)
    assert "L*" in ui.window.result.feature_names


def test_two_tokens_show_their_distance_by_feature_and_their_affinity(launch, stripes):
    ui = launch(stripes, sv.NormalizedCut(regions=2), tokens=sv.Pixels())
    ui.tool("pair")
    ui.click(ui.image, (20, 30))
    ui.click(ui.image, (22, 30))
    inspector = ui.window.inspectors.currentWidget()
    lab = ui.workspace.viewer.snapshot.space.planes[:, [3620, 3622]]
    assert inspector.table.content.rows[0][3] == pytest.approx((np.diff(lab) ** 2).sum(), rel=1e-4)
    weight = ui.window.result.affinity[3620, 3622]
    assert np.prod([row[-1] for row in inspector.table.content.rows]) == pytest.approx(
        weight, rel=1e-4
    )


def test_the_segment_table_sorts_and_follows_the_selection(launch, stripes):
    ui = launch(stripes[:, 10:100], sv.KMeans(k=3))
    table = ui.inspector("segments").table
    header = table.horizontalHeader()
    ui.press(header.viewport(), QPoint(header.sectionPosition(1) + 20, 8))
    sizes = [row[1] for row in table.content.rows]
    assert sizes in ([1600, 2400, 3200], [3200, 2400, 1600])
    ui.press_row(table, 1)
    assert ui.selected[:, :30].all() and ui.selected.sum() == 2400
    ui.click(ui.image, (50, 40))
    assert table.chosen_rows() == [sizes.index(3200)]


def test_segments_that_stay_keep_their_colours(launch):
    greys = np.repeat([[0, 20, 80, 140, 200, 255]], 20, axis=0).repeat(10, axis=1).astype(np.uint8)
    ui = launch(greys, sv.KMeans(k=5))
    before = ui.workspace.viewer.snapshot.colors[ui.window.result.labels]
    ui.type(ui.row("k").box, "6")
    after = ui.workspace.viewer.snapshot.colors[ui.window.result.labels]
    assert np.array_equal(before[:, 20:], after[:, 20:])
    assert len(np.unique(after.reshape(-1, 3), axis=0)) == 6


def test_two_thousand_segments_are_visible_and_differ_from_their_neighbours(launch):
    board = (np.indices((40, 50)).sum(axis=0) % 2 * 255).astype(np.uint8)
    snapshot = launch(
        board, sv.KMeans(k=2), merging=sv.Merging(connected=True)
    ).workspace.viewer.snapshot
    assert snapshot.count == 2000
    lab = lab_of(snapshot.colors[None, 1:])[0]
    first, second = touching_pairs(snapshot.labels - np.int32(1))
    assert np.linalg.norm(lab[first] - lab[second], axis=1).min() > 10
    assert lab[:, 0].min() > 15


def test_a_region_limits_the_segmentation_until_it_is_cleared(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=2))
    ui.tool("region")
    ui.drag(ui.image, box_around((40, 40), 20))
    labels = ui.window.result.labels
    assert np.count_nonzero(labels) == np.count_nonzero(labels[20:61, 20:61]) == 41 * 41
    assert labels[40, 30] != labels[40, 50]
    ui.click(ui.image, (5, 5))
    assert ui.window.result.labels.all()


def test_a_view_hidden_during_a_run_shows_the_current_result(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=2))
    ui.window.space_pane.hide()
    ui.type(ui.row("k").box, "3")
    ui.window.space_pane.show()
    ui.window.wait()
    assert len(ui.space.drawing.mark("centres").points) == 3


def test_motion_has_arrows_that_point_the_way(launch):
    ui = launch()
    ui.sample("moving")
    arrows = ui.image.drawing.mark("motion").paths
    on_disc = arrows[np.linalg.norm(arrows[:, 0] - (140, 120), axis=1) < 45]
    steps = on_disc[:, 1] - on_disc[:, 0]
    assert len(steps) > 3 and (steps[:, 0] > 5 * np.abs(steps[:, 1])).all()


def test_piling_points_agrees_with_a_plain_histogram():
    x, y = np.random.default_rng(0).normal(0, 4, (2, 3_000_000)).astype(np.float32)
    pile = pile_up(x, y, Viewport(-8, -4, 0.25, 0.5, 64, 20))
    edges = np.arange(21) * 0.5 - 4, np.arange(65) * 0.25 - 8
    assert np.abs(pile.counts - np.histogram2d(y, x, edges)[0]).sum() <= 2  # The closed last edge.
    assert np.array_equal((x[pile.top] + 8.0) // 0.25, np.indices((20, 64))[1])


@pytest.mark.parametrize("reduction", [1, 2])
def test_a_blended_picture_lies_where_the_labels_do(reduction):
    ramp = np.dstack([*np.indices((60, 80), np.float32), np.zeros((60, 80), np.float32)])
    grid = Viewport(10.2, 7.7, 0.7, 0.7, 50, 40)
    places = (grid.centres[:, ::-1] + 0.5) / reduction - 0.5
    assert np.allclose(grid.blend(ramp, reduction)[..., :2].reshape(-1, 2), places, atol=0.04)
    assert np.abs(grid.sample(ramp, reduction)[..., :2].reshape(-1, 2) - places).max() <= 0.501


def test_the_pointers_readout_is_never_of_an_earlier_result(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=3))
    readout = ui.window.status.pointer
    column = int(ui.window.result.labels[40].argmax())
    ui.hover(ui.image, (column, 40))
    assert readout.text().startswith("segment 3")
    ui.type(ui.row("k").box, "1")
    assert readout.text().startswith("segment 1")
    ui.sample("blobs")
    assert not readout.isVisible()
