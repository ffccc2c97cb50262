"""Two drawings of one image as one, with a line that can be dragged between them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from segviewer.render.drawing import Raster, wipe_marks
from segviewer.render.viewport import Viewport
from segviewer.views.drawing import Drawing
from segviewer.views.sight import Sight


def draw_wipe(
    draw: Callable[[Sight, Viewport], Drawing], right: Sight, left: Sight, viewport: Viewport
) -> Drawing:
    """Draw two results of one image as one picture.

    `left` is shown up to its view's wipe, and `right` beyond it.
    """
    drawing = draw(left, viewport)
    near, far = drawing.rasters[0], draw(right, viewport).rasters[0]
    start, stop, top, bottom = drawing.bounds
    x = start + left.view.wipe * (stop - start)
    pixels = np.where((near.viewport.xs < x)[:, None], near.pixels, far.pixels)
    marks = tuple(wipe_marks(x, top, bottom))
    return replace(drawing, rasters=(Raster(pixels, near.viewport),), marks=marks)
