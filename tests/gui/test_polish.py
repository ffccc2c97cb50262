"""At 1366×768, every control is named, nothing is clipped, and every empty pane says why."""

import itertools

import numpy as np
import pytest
from polish import flaws_in
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStyleOptionComboBox

import segviewer as sv
from segviewer.settings.registry import methods
from segviewer.workspace.changes import with_method
from segviewer.workspace.samples import SAMPLES


def flaws_in_every_tab(ui):
    tabs, found = ui.window.inspectors, []
    ui.inspector("segments")
    for index in filter(tabs.isTabVisible, range(tabs.count())):
        tabs.setCurrentIndex(index)
        ui.window.wait()
        found += flaws_in(ui.window)
    assert ui.window.size().toTuple() == (1366, 768)
    return found


def test_every_sample(launch):
    ui = launch()
    for name in SAMPLES:
        ui.sample(name)
        assert flaws_in(ui.window) == [], name


@pytest.mark.parametrize("sample", ["landscape", "moons", "blank"])
@pytest.mark.parametrize("method", methods())
def test_every_tab_tool_and_layer_from_the_first_step_to_the_last(launch, sample, method):
    ui = launch()
    ui.sample(sample)
    ui.method(method)
    for section in ui.window.panel.sections:
        section.heading.setChecked(True)
        section.advanced.heading.setChecked(True)
    ui.workspace.viewer.set_view(switched=tuple(ui.window.layers.boxes), image="disagreement")
    found = flaws_in_every_tab(ui)
    ui.key(Qt.Key.Key_Home)
    found += flaws_in_every_tab(ui)
    for tool in ui.workspace.toolbox.offered:
        ui.tool(tool.name)
        found += flaws_in(ui.window)
    assert set(found) == set()


@pytest.mark.parametrize("axes", [("eigenvector 2", "eigenvector 3"), ("texture 12 px 120°",)])
@pytest.mark.parametrize("plot", ["plane", "3d", "histogram"])
def test_long_names_of_axes(launch, stripes, axes, plot):
    ui = launch(stripes, sv.NormalizedCut(sigma_color=30))
    ui.workspace.viewer.set_view(plot=plot, axes=axes)
    ui.window.wait()
    assert flaws_in(ui.window) == []
    option = QStyleOptionComboBox()
    ui.window.space_pane.axes[0].initStyleOption(option)
    assert option.currentText.endswith(axes[0][-4:])


@pytest.mark.parametrize("command", ["compare", "three", "sweep", "tune", "batch"])
def test_every_dialog(launch, command):
    ui = launch()
    ui.sample("landscape")
    ui.trigger(getattr(ui.window.tuning, command))
    (dialog,) = ui.window.tuning.dialogs.values()
    assert flaws_in(dialog) == []
    assert dialog.width() <= 1366 and dialog.height() <= 700


def test_a_new_lesson(launch, stripes):
    ui = launch(stripes)
    ui.trigger(ui.window.lessons.write)
    editor = ui.window.lessons.editor
    assert flaws_in(editor) == []
    ui.press(editor.add)
    for index in range(editor.tabs.count()):
        editor.tabs.setCurrentIndex(index)
        assert flaws_in(editor) == []


def test_dots_get_a_second_pane_only_when_it_differs(launch):
    ui = launch(sv.Points(np.random.default_rng(0).random((40, 2))), sv.KMeans(k=2))
    assert not ui.image.isVisible() and ui.space.hasFocus()
    ui.method("ncut")  # Its stages are drawn beside the dots.
    assert ui.image.isVisible()
    assert ui.row("sigma_distance").isVisible() and not ui.row("sigma_contour").isVisible()
    ui.choose(ui.window.space_pane.plot, "plane")
    ui.choose(ui.window.space_pane.axes[0], "eigenvector 2")
    assert ui.image.drawing.projection.names == ("x", "y")
    ui.sample("coffee")
    assert ui.image.isVisible() and ui.image.width() == pytest.approx(ui.space.width(), abs=2)


@pytest.mark.parametrize("method", methods())
def test_each_setting_resets_to_its_default(launch, stripes, method):
    ui = launch(stripes, methods()[method]())
    usual = ui.window.result.settings
    for section in ui.window.panel.sections:
        section.heading.setChecked(True)
        section.advanced.heading.setChecked(True)
    rows = [row for section in ui.window.panel.sections for row in section.rows.values()]
    for row in [row for row in rows if row.isVisible() and not row.remover]:
        assert not row.resetter.isVisible()
        if row.choice:
            ui.choose(row.choice, row.parameter.choices[1])
        elif row.switch and not (row.box and row.switch.isChecked()):
            ui.press(row.switch)
        else:
            ui.type(row.box, f"{row.box.value() + 1:g}")
        assert row.resetter.isVisible(), row.parameter.name
        ui.press(row.resetter)
        assert ui.window.result.settings == usual, row.parameter.name
    ui.add_feature("position")
    ui.trigger(ui.window.edits.reset)
    assert ui.workspace.draft.settings == with_method(sv.Settings(), methods()[method]())


@pytest.mark.parametrize("sample", ["landscape", "moons"])
def test_no_fold_is_empty_after_any_change_of_method(launch, sample):
    ui = launch()
    ui.sample(sample)
    for first, second in itertools.permutations(methods(), 2):
        ui.method(first)
        ui.method(second)
        for section in ui.window.panel.sections:
            folded = [row for row in section.rows.values() if section.advanced.isAncestorOf(row)]
            is_filled = any(not row.isHidden() for row in folded)
            assert section.advanced.isHidden() != is_filled, (first, second, section.part)


@pytest.mark.parametrize("scale", [1e-6, 1e3, 5e6, 1e10])
def test_numbers_of_any_size_fit_their_tables(launch, scale):
    ui = launch(sv.Points(scale * np.random.default_rng(0).normal(size=(40, 2))))
    assert flaws_in_every_tab(ui) == []
