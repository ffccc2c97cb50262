import numpy as np
from examples import sample

import segviewer as sv


def test_each_stage_has_a_picture_of_its_own(launch):
    ui = launch(sample("nuclei"), sv.preset("nuclei"))
    assert ui.window.panel.tokens.rows["splitting"].isVisible()
    pictures = set()
    for index in range(5):
        ui.window.workspace.viewer.seek(index)
        ui.window.wait()
        drawing = ui.image.drawing
        pictures.add(drawing.rasters[0].pixels.tobytes())
        assert ("seeds" in [getattr(mark, "name", "") for mark in drawing.marks]) == (
            index in (2, 3)
        )
    assert len(pictures) == 5


def test_display_contrast_changes_the_picture_and_starts_no_run(launch):
    ui = launch(np.tile(np.arange(100, dtype=np.uint8), (60, 1)), sv.KMeans(k=2))
    viewer, result = ui.window.workspace.viewer, ui.window.result
    viewer.set_view(image="original")
    ui.window.panel.levels.contrast.rows["shown_white"].switch.click()
    ui.window.wait()
    assert abs(int(ui.image.drawing.rasters[0].pixels.max()) - 2 * 99) <= 2
    assert ui.window.result is result
