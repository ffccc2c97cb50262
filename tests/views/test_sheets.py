"""Shapes on a premultiplied sheet, against plain compositing in floating point."""

import numpy as np
import pytest

from segviewer.render.drawing import Lines, Markers
from segviewer.render.sheets import blank_sheet, inks, stamp, straightened
from segviewer.render.trails import with_crowds_as_pixels
from segviewer.render.viewport import Viewport

GRID = Viewport(0, 0, 1, 1, 40, 30)


@pytest.mark.parametrize("seed", range(4))
def test_discs_are_laid_over_each_other_in_order(seed):
    random = np.random.default_rng(seed)
    x, y, radii, alphas = random.uniform((-3, -3, 1, 0.1), (43, 33, 5, 1), (60, 4)).T.astype("f4")
    colors, sheet = random.integers(0, 256, (60, 3), np.uint8), blank_sheet(GRID)
    stamp(sheet, x.copy(), y.copy(), radii.copy(), inks(colors), alphas.copy())
    drawn = straightened(sheet).astype(float)

    expected = np.zeros((30, 40, 4))
    for disc, color in enumerate(colors):
        away = np.hypot(*np.meshgrid(GRID.xs - x[disc], GRID.ys - y[disc]))
        share = alphas[disc] * np.clip(radii[disc] + 0.5 - away, 0, 1)[..., None]
        expected += share * ([*color, 255] - expected)
    drawn[..., :3] *= drawn[..., 3:] / 255
    np.testing.assert_allclose(drawn, expected, atol=4)


def test_a_crowd_of_dots_becomes_pixels_unless_something_lies_under_it():
    points = np.r_[np.full((200, 2), 10.0), [[np.nan, 5]]]
    dots = Markers("tokens", points, (200, 30, 30), 7)
    (raster,), left = with_crowds_as_pixels([dots], GRID, (0, 0, 0), (255, 255, 255))
    assert not left and raster.pixels[10, 10].tolist() == [200, 30, 30, 255]
    assert not raster.pixels[20:].any()
    marks = [Lines("edge", np.zeros((1, 2, 2))), dots]
    assert with_crowds_as_pixels(marks, GRID, (0, 0, 0), (255, 255, 255)) == ([], marks)
