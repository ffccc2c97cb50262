"""The learned views, and why a border was kept, in the real window."""

import numpy as np
from examples import sample

import segviewer as sv
from segviewer.gui.panes.explanation import Explanation


def shown(driver):
    return driver.image.drawing.rasters[0].pixels.astype(int)


def halves(pixels):
    third = pixels.shape[1] // 3
    return pixels[:, :third].mean(axis=(0, 1)), pixels[:, -third:].mean(axis=(0, 1))


def test_components_show_as_colours_and_pointing_lights_what_is_alike(launch, weights_file):
    pixels = np.hstack([sample("cat").pixels[:200, 100:250], sample("tissue").pixels[:200, :150]])
    driver = launch(pixels, sv.KMeans(k=2), features=sv.Features(learned=1))
    modes, viewer = driver.window.source_pane.mode, driver.workspace.viewer
    assert modes.findData("learned") >= 0 > modes.findData("learned boundaries")
    viewer.set_view(image="learned")
    driver.window.wait()
    assert np.abs(np.subtract(*halves(shown(driver)))).max() > 60
    brightness = []
    for point in (60, 110), (230, 110):
        driver.hover(driver.image, point)
        driver.window.wait()
        brightness.append([half.mean() for half in halves(shown(driver))])
    assert brightness[0][0] > 1.3 * brightness[1][0]
    assert brightness[1][1] > 1.3 * brightness[0][1]

    driver.workspace.draft.set_values(learned=0)
    driver.window.wait()
    assert modes.findData("learned") < 0 <= modes.findData(modes.currentData())


def test_a_click_says_what_kept_the_nearest_border(launch, stripes):
    driver = launch(stripes, sv.preset("photo-meanshift"))
    for column, other, border in (47, 1, 39.5), (72, 3, 79.5):
        driver.click(driver.image, (column, 40))
        why = driver.window.findChild(Explanation).content.why
        assert f"between segments 2 and {other}" in why.sentence
        assert "keeps those over 55%" in why.sentence
        (traced,) = (mark for mark in driver.image.drawing.marks if mark.name == "kept border")
        assert np.abs(traced.paths[..., 0] - border).max() < 1
