"""Pixel sizes, channel names, levels and axes in the window."""

import numpy as np
import pytest
import tifffile
from polish import flaws_in

import segviewer as sv
from segviewer.gui.dialogs.image_properties import ImageProperties

HALVES = np.repeat(np.uint8([[40] * 30 + [200] * 30]), 40, axis=0)


def properties(ui):
    ui.trigger(ui.window.files.properties)
    return ui.window.findChildren(ImageProperties)[-1]


def confirm(ui, dialog):
    dialog.accept()
    ui.window.wait()


def test_a_typed_size_and_names_reach_the_result(launch, tmp_path):
    np.save(tmp_path / "a.npy", np.dstack([HALVES, HALVES[:, ::-1]]))
    ui = launch(tmp_path / "a.npy")
    dialog = properties(ui)
    assert flaws_in(dialog) == []
    dialog.pixel_size.setText("0.5 um")
    dialog.channel_names.setText("DAPI")
    confirm(ui, dialog)
    assert dialog.isVisible() and "2 channels" in dialog.problem.text()
    dialog.channel_names.setText("DAPI, R&D")
    confirm(ui, dialog)
    result = ui.window.result
    assert result.feature_names == ("DAPI", "R&D")
    assert sv.measure(result)["area"].sum() == pytest.approx(40 * 60 / 4)


def test_a_cube_opens_with_a_guess_that_can_be_changed(launch, tmp_path):
    np.save(tmp_path / "a.npy", np.broadcast_to(HALVES[:20, 20:45], (20, 20, 25)))
    ui = launch()
    ui.window.files.open_path(tmp_path / "a.npy")
    ui.window.wait()
    assert ui.window.result.source.pixels.shape == (20, 20, 25)
    dialog = properties(ui)
    dialog.axes.setCurrentIndex(dialog.axes.findData("frames"))
    confirm(ui, dialog)
    assert ui.window.result.source.pixels.shape == (20, 25, 1)


def test_a_smaller_level_can_be_chosen(launch, tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.ome.tif") as file:
        file.write(HALVES, subifds=1)
        file.write(HALVES[::2, ::2], subfiletype=1)
    ui = launch(tmp_path / "a.ome.tif")
    dialog = properties(ui)
    dialog.level.setCurrentIndex(1)
    confirm(ui, dialog)
    assert ui.window.result.labels.shape == (20, 30)
