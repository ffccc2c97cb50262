"""Dots: clicked, sprayed, moved, removed, typed and pasted."""

import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from segviewer.settings.registry import methods


@pytest.fixture
def ui(launch):
    ui = launch()
    ui.sample("blank")
    return ui


def test_every_edit_reruns_while_the_canvas_holds_still(ui):
    grid = ui.space.grid()
    for point in (2, 2), (8, 3), (5, 8):
        ui.click(ui.space, point)
    assert np.allclose(sorted(ui.window.result.centers.tolist()), [(2, 2), (5, 8), (8, 3)])
    assert ui.space.grid().step_x == pytest.approx(grid.step_x)
    ui.tool("move")
    ui.drag(ui.space, [(2, 2), (2.5, 3), (3, 4)])
    ui.tool("remove")
    ui.click(ui.space, (8, 3))
    assert tuple(ui.workspace.draft.inputs.dots) == ((3, 4), (5, 8))
    assert "2 segments, not 3" in ui.window.status.summary.text()


def test_a_spray_undoes_as_one(ui):
    ui.drag(ui.space, [(x, 5) for x in range(2, 9)])
    assert len(ui.window.result.labels) > 10
    ui.trigger(ui.window.edits.undo)
    assert ui.window.result.labels.size == 0


def test_coordinates_are_typed_and_used_unscaled(ui):
    table = ui.inspector("dots").table
    for row, column, text in (0, 0, "1000"), (0, 1, "0,5"), (1, 0, "3000"), (1, 1, "2.5"):
        table.setCurrentIndex(table.model().index(row, column))
        QTest.keyClick(table, Qt.Key.Key_F2)
        ui.type([box for box in table.findChildren(QLineEdit) if box.isVisible()][-1], text)
    ui.type(ui.row("k").box, "1")
    assert ui.window.result.centers.tolist() == [[2000, 1.5]]


@pytest.mark.parametrize(
    "method", [name for name, one in methods().items() if not one.is_teachable]
)
@pytest.mark.parametrize("text", ["x\ty\n1\t1\n1,5\t1\n9\t8\n9\t8,5\n", "1\n1.5\n9\n9.5", "4"])
def test_pasted_dots_work_with_every_method_and_plot(ui, method, text):
    QGuiApplication.clipboard().setText(text)
    ui.press(ui.inspector("dots").paste)
    ui.method(method)
    for layer in ui.window.layers.boxes.values():
        if layer.isVisible():
            ui.press(layer)
    for plot in ("principal", "3d", "histogram"):
        ui.workspace.viewer.set_view(plot=plot)
        ui.window.wait()
        ui.window.grab()
    assert ui.window.result.labels.all() and len(ui.window.result.labels) == min(
        4, len(text.split())
    )


def test_text_that_is_no_table_is_refused(ui):
    QGuiApplication.clipboard().setText("1 2\n3 four")
    ui.trigger(ui.window.files.paste)
    assert "line 2" in ui.window.status.error.text() and tuple(ui.workspace.draft.inputs.dots) == ()


def test_the_number_of_clusters_goes_with_the_dots_to_another_method(ui):
    ui.sample("moons")
    ui.method("ncut")
    assert ui.window.result.sizes.tolist() == [140, 140]


@pytest.mark.parametrize("scale", [1e-9, 1e-3, 1, 1e4, 1e9, 1e13])
def test_coordinates_of_any_size_are_shown_and_copied_whole(ui, scale):
    dots = scale * np.random.default_rng(0).normal(size=(6, 2))
    ui.workspace.draft.replace_dots(dots.tolist())
    table = ui.inspector("dots").table
    for place, column in np.ndindex(dots.shape):
        cell = table.model().index(place, column)
        assert table.sizeHintForIndex(cell).width() <= table.columnWidth(column)
        assert float(cell.data()) == pytest.approx(dots[place, column], rel=1e-14, abs=0)
    table.copy()
    copied = np.loadtxt(QGuiApplication.clipboard().text().splitlines()[1:7], usecols=(0, 1))
    assert copied == pytest.approx(dots, rel=1e-14, abs=0)


@pytest.mark.parametrize("view", ["image", "space"])
def test_a_figure_is_not_shaped_by_a_hidden_or_stretched_pane(ui, tmp_path, view):
    ui.sample("moons")
    ui.window.save_figure(tmp_path / "dots.png", view)
    with PIL.Image.open(tmp_path / "dots.png") as figure:
        assert 1 <= figure.width / figure.height <= 1.5
