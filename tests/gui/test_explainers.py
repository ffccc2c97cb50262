"""Each method's explainers draw the real run, and its tools act on it."""

import numpy as np
import pytest
from driver import ALT, LEFT, NO_KEY
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

import segviewer as sv
from segviewer.methods.cuts.explain.colors import signed_colors
from segviewer.render.drawing import heat_colors

TWO_CLOUDS = np.random.default_rng(0).normal(np.repeat([[2, 2], [8, 6]], 30, axis=0), 0.5)


def zone_color(canvas, point):
    raster = canvas.drawing.rasters[0]
    column, row = raster.viewport.cells_of(np.array(point, float)).astype(int)
    return raster.pixels[row, column]


def test_only_the_present_methods_tools_and_layers_show(launch, stripes):
    ui = launch(stripes)
    for method, tool, layer in ("meanshift", "probe", "basin map"), ("mincut", "object", "graph"):
        assert not ui.window.tools.buttons.get(tool)
        ui.method(method)
        assert (
            ui.window.tools.buttons[tool].isVisible() and ui.window.layers.boxes[layer].isVisible()
        )
        assert not ui.window.tools.buttons["centres"].isVisible()
        ui.key(Qt.Key.Key_C)
        assert ui.workspace.toolbox.chosen == "select"
        assert not ui.window.layers.boxes["cells"].isVisible()


def test_centres_trails_and_cells(launch):
    ui = launch(sv.Points(TWO_CLOUDS), sv.KMeans(k=2))
    centers, snapshot = ui.window.result.centers, ui.workspace.viewer.snapshot
    assert np.allclose(ui.space.drawing.mark("centres").points, centers)
    assert np.allclose(ui.space.drawing.mark("trails").paths[:, -1], centers)
    for place in (3, 5), (7, 3):
        nearest = np.linalg.norm(centers - place, axis=1).argmin()
        assert np.array_equal(zone_color(ui.space, place)[:3], snapshot.colors[nearest + 1])


def test_cells_and_empty_places_offer_to_cluster_on_the_axes(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=3))
    assert ui.window.space_pane.on_axes.text() == "Cluster on these axes and show cells"
    ui.method("meanshift")
    ui.tool("probe")
    ui.click(ui.space, (0, 0))
    assert "Cluster on these axes" in ui.window.status.error.text()
    ui.press(ui.window.space_pane.on_axes)
    ui.click(ui.space, (0, 0))
    assert "empty" in ui.window.inspectors.currentWidget().remark.text()


def test_starting_centres_are_placed_dragged_and_removed(launch):
    ui = launch(sv.Points(TWO_CLOUDS), sv.KMeans(k=4))
    ui.tool("centres")
    ui.click(ui.space, (3, 5))
    ui.click(ui.space, (7, 3))
    assert np.allclose(ui.workspace.draft.settings.method.centers, [(3, 5), (7, 3)])
    ui.drag(ui.space, [(3, 5), (3.5, 4), (4, 3)])
    assert np.allclose(ui.space.drawing.mark("starts").points, [(4, 3), (7, 3)], atol=1e-5)
    assert np.allclose(ui.window.result.centers[0], TWO_CLOUDS[:30].mean(axis=0), atol=1e-5)
    ui.click(ui.space, (7, 3), ALT)
    assert len(ui.window.result.centers) == 1


def test_a_centre_placed_on_the_image_takes_that_pixels_features(launch, stripes):
    ui = launch(stripes)
    ui.tool("centres")
    ui.click(ui.image, (20, 30))
    ui.click(ui.image, (100, 30))
    planes = ui.workspace.viewer.snapshot.space.planes
    assert np.allclose(ui.workspace.draft.settings.method.centers, planes[:, [3620, 3700]].T)
    assert len(ui.image.drawing.mark("starts").points) == 2
    ui.add_feature("position")  # The centres have no place on the new axes.
    assert ui.window.result.settings.method.centers is None


def test_each_restart_is_listed_and_can_be_looked_at(launch, stripes):
    ui = launch(stripes, sv.KMeans(k=6, restarts=4, start="random"))
    table = ui.inspector("kmeans").table
    costs = [row[2] for row in table.content.rows]
    assert len(costs) == 4 and min(costs) == pytest.approx(ui.window.result.cost)
    ui.press_row(table, 2)
    step = ui.space.drawing.sight.snapshot.step
    assert (step.restart, step.cost) == (2, costs[2])


def test_a_typed_start_gives_the_path_of_a_hand_calculation(launch):
    ui = launch(sv.Points([1, 2, 4, 10]), sv.MeanShift(bandwidth=2))
    inspector = ui.inspector("meanshift")
    ui.type(inspector.start, "0")
    ui.press(inspector.copy)
    lines = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert lines[0] == ["step", "x", "shift x", "density"]
    assert np.allclose(
        np.array(lines[1:], float), [[0, 0, 1.5, 0.75], [1, 1.5, 0, 1.875]], atol=1e-5
    )
    density = ui.space.drawing.mark("density f").paths[0]
    plain = np.maximum(0, 1 - (density[:, :1] - [1, 2, 4, 10]) ** 2 / 4).sum(axis=1)
    assert np.allclose(density[:, 1], plain / plain.max(), atol=1e-4)
    assert ui.space.drawing.mark("derivative f′") and ui.space.drawing.mark("mean shift")


def test_a_probe_draws_its_window_to_scale_with_the_points_inside(launch):
    ui = launch(sv.Points(TWO_CLOUDS), sv.MeanShift(bandwidth=1.5))
    ui.tool("probe")
    ui.click(ui.space, (3.6, 3.2))
    ui.press_row(ui.window.inspectors.currentWidget().table, 1)
    drawing = ui.space.drawing
    here, there = drawing.mark("shift").paths[0]
    inside = np.linalg.norm(TWO_CLOUDS - here, axis=1) <= 1.5
    assert np.allclose(there, TWO_CLOUDS[inside].mean(axis=0), atol=1e-5)
    assert np.allclose(np.linalg.norm(drawing.mark("window").paths[0] - here, axis=1), 1.5)
    assert np.array_equal(drawing.mark("tokens").colors[:, 3] == 255, inside)


def test_a_drawn_path_ends_at_its_tokens_mode(launch):
    ui = launch(None, sv.MeanShift(bandwidth=8))
    ui.tool("probe")
    result = ui.window.result
    for column, row in np.random.default_rng(0).integers(0, 400, (12, 2)):
        ui.click(ui.image, (column, row))
        end = ui.space.drawing.mark("path").paths[0, -1]
        plotted = [result.feature_names.index(name) for name in ui.space.drawing.projection.names]
        assert np.linalg.norm(end - result.centers[result.labels[row, column] - 1, plotted]) < 4


def test_basins_and_density_are_drawn_on_a_whole_space(launch):
    ui = launch(sv.Points(TWO_CLOUDS), sv.MeanShift(bandwidth=1, kernel="gaussian"))
    colors = ui.workspace.viewer.snapshot.colors[ui.window.result.labels]
    assert np.array_equal(zone_color(ui.space, (3.5, 3))[:3], colors[0])
    assert np.array_equal(zone_color(ui.space, (6.5, 5))[:3], colors[-1])
    ui.press(ui.window.layers.boxes["basin map"])
    assert ui.space.drawing.rasters[0].pixels[..., 3].any()  # The contours are left.
    ui.press(ui.window.layers.boxes["contours"])
    assert not ui.space.drawing.rasters


def test_a_joint_path_shows_on_the_image_and_the_wipe_moves(launch, stripes):
    ui = launch(stripes, sv.MeanShift(bandwidth=12, spatial_bandwidth=6))
    ui.choose(ui.window.source_pane.mode, "filtered")
    ui.drag(ui.image, [(59.5, 40), (40, 40), (11.5, 40)])
    assert ui.workspace.viewer.view.wipe == pytest.approx(0.1)
    shown = [ui.color_at(ui.image, (column, 5)) for column in (5, *range(18, 30))]
    assert np.array_equal(shown[0], stripes[5, 5]) and np.std(shown[1:], axis=0).max() < 1.5
    ui.tool("probe")
    ui.click(ui.image, (41, 30))
    path, window = (ui.image.drawing.mark(name).paths[0] for name in ("path", "window"))
    assert tuple(path[0]) == (41, 30) and path[-1, 0] > 43  # It moves away from the red stripe.
    assert np.allclose(np.linalg.norm(window - path[0], axis=1), 6)


@pytest.fixture
def cut(launch, stripes):
    return launch(
        stripes, sv.NormalizedCut(regions=3, sigma_color=40), tokens=sv.Superpixels(count=60)
    )


def test_the_graph_marks_its_cut_edges(cut):
    cut.press(cut.window.layers.boxes["graph"])
    kept, severed = (cut.image.drawing.mark(name).paths for name in ("edges", "cut edges"))
    assert len(kept) + len(severed) == cut.window.result.affinity.nnz // 2
    assert (np.diff(severed[..., 0] // 40) != 0).all() and (np.diff(kept[..., 0] // 40) == 0).all()


def test_affinities_and_eigenvectors_show_as_heat(cut):
    result, tokens = cut.window.result, cut.window.result.token_map
    cut.choose(cut.window.source_pane.mode, "eigenvector 2")
    vector = result.eigenvectors[:, 1]
    expected = signed_colors(vector)[tokens[30, 20]]
    assert np.array_equal(cut.color_at(cut.image, (20, 30)), expected)
    cut.choose(cut.window.space_pane.axes[0], "eigenvector 2")
    assert np.allclose(cut.space.drawing.projection.x, vector / np.abs(vector).max())

    cut.tool("affinity")
    cut.click(cut.image, (20, 30))
    row = result.affinity[[tokens[30, 20]]]
    centre = np.argwhere(tokens == row.indices[0]).mean(axis=0)[::-1]
    assert np.array_equal(zone_color(cut.image, centre), heat_colors(row.data)[0])


def test_dragging_the_threshold_shows_that_cuts_values(cut):
    charts, result = cut.inspector("ncut"), cut.window.result
    assert np.array_equal(charts.eigenvalues.yData, result.eigenvalues)
    assert charts.matrix.sketch.rasters
    plot, vector = charts.thresholds, result.eigenvectors[:, 1]
    start, goal = (
        QPointF(plot.box.mapViewToScene(QPointF(x, -0.5)))
        for x in (charts.line.value(), 0.6 * vector.max())
    )
    cut.send(plot, QEvent.Type.MouseMove, start, Qt.MouseButton.NoButton)
    cut.send(plot, QEvent.Type.MouseButtonPress, start)
    for share in (0.5, 1):
        QTest.qWait(30)  # pyqtgraph drops moves that come too quickly.
        cut.send(plot, QEvent.Type.MouseMove, start + (goal - start) * share)
    cut.send(plot, QEvent.Type.MouseButtonRelease, goal)
    cut.window.wait()

    side, weights = (
        vector <= cut.workspace.viewer.focus.threshold,
        result.affinity.toarray().astype(float),
    )
    weight, first, second = weights[side][:, ~side].sum(), weights[side].sum(), weights[~side].sum()
    values = cut.window.explanation.explanation.content.equations[0].values
    shown = [float(value.text.split()[-1]) for value in values]
    assert values[-1].text in charts.thresholds_title.text()
    assert shown == pytest.approx(
        [weight, first, second, weight / first + weight / second], rel=1e-2
    )


def test_dots_get_the_matrix_beside_them_until_axes_are_asked_for(launch):
    ui = launch(sv.Points([[0, 0], [1, 0], [3, 1], [4, 1]]), sv.NormalizedCut(regions=2))
    pane = ui.window.space_pane
    assert ui.image.isVisible() and ui.space.drawing.mark("W") and pane.axes[0].isHidden()
    ui.choose(pane.plot, "plane")
    ui.choose(pane.axes[0], "eigenvector 2")
    assert ui.space.drawing.projection.names == ("eigenvector 2", "y")


def test_a_second_click_asks_which_split_parted_the_two(cut):
    cut.click(cut.image, (20, 30))
    cut.click(cut.image, (100, 30))
    why = cut.window.explanation.explanation.content.why
    assert "parted it from the superpixel clicked before" in why.sentence
    assert len(cut.image.drawing.mark("strongest edges").paths) == 4


def test_a_node_of_the_split_tree_shows_that_split(cut):
    tree = cut.inspector("ncut").tree
    assert tree.items[1].parent() is tree.items[0]
    QTest.mouseClick(tree.viewport(), LEFT, NO_KEY, tree.visualItemRect(tree.items[0]).center())
    cut.window.wait()
    assert cut.image.drawing.sight.snapshot.count == 2
    assert "Split 1" in cut.window.timeline.sentence.text()


def test_strokes_separate_an_object_and_can_be_undone(launch, stripes, answers, tmp_path):
    ui = launch(stripes, sv.MinCut())
    ui.tool("object")
    ui.drag(ui.image, [(60, 20), (60, 60)])
    assert "not used until" in ui.window.status.summary.text()
    ui.tool("background")
    ui.drag(ui.image, [(10, 20), (10, 60)])
    ui.click(ui.image, (110, 40))
    assert np.array_equal(ui.window.result.labels[0], np.repeat([2, 1, 2], 40))
    assert ui.color_at(ui.image, (60, 40))[0] == 255
    answers.path = tmp_path / "cut.png"
    ui.trigger(ui.window.exports.results["cutout"])
    assert np.array_equal(sv.read_image(answers.path).mask, ui.window.result.labels == 1)
    ui.tool("erase")
    ui.drag(ui.image, [(10, 10), (10, 70)])
    assert ui.workspace.draft.source.strokes[40, 10] == 0
    ui.trigger(ui.window.edits.undo)
    assert ui.workspace.draft.source.strokes[40, 10] == 2
