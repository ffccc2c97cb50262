"""The user's strokes, on the image."""

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bytes
from segviewer.render.overlays import thickened
from segviewer.render.viewport import Viewport
from segviewer.views.sight import Sight


def draw_strokes(
    pixels: Bytes, strokes: Bytes, colors: Bytes, sight: Sight, cells: Viewport
) -> None:
    """Paint them over `pixels`, with a dark edge that shows on a tint of their own colour."""
    shown = cells.sample(strokes)
    if cells.step_x > 1:  # Single pixels would fall between the cells.
        specks = sight.remembered("specks", lambda: _specks(strokes))
        columns, rows = np.floor(cells.cells_of(specks)).astype(np.intp).T
        seen = (columns >= 0) & (columns < cells.width) & (rows >= 0) & (rows < cells.height)
        shown[rows[seen], columns[seen]] = strokes[specks[seen, 1], specks[seen, 0]]
    is_marked = shown > 0
    pixels[thickened(is_marked, 1 + 2 * max(1, round(cells.density)))] //= 2
    pixels[is_marked] = colors[shown[is_marked]]


def _specks(strokes: Bytes) -> Array:
    """Return (x, y) for each marked pixel that is in no stroke as wide as three."""
    thin = cv2.morphologyEx(strokes, cv2.MORPH_TOPHAT, np.ones((3, 3), np.uint8))
    return np.column_stack(np.divmod(np.flatnonzero(thin), strokes.shape[1])[::-1])
