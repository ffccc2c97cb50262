"""The pictures of the stages that find blobs: background, threshold, seeds and split."""

import cv2
import numpy as np

from segviewer.core.arrays import Bytes
from segviewer.render.drawing import HIGHLIGHT, Mark, Markers, heat_colors
from segviewer.render.overlays import blended, boundaries, thickened
from segviewer.render.palette import label_colors
from segviewer.render.viewport import Viewport
from segviewer.tokens.sets import Stage

_MOST_SEEDS_SHOWN = 3000


def stage_pixels(stage: Stage, cells: Viewport) -> Bytes:
    heights = cells.sample(stage.plane) / stage.top
    inside = None if stage.inside is None else cells.sample(stage.inside)
    if inside is not None and stage.seeds is not None:
        return heat_colors(np.where(inside, heights, np.nan))

    # The square root shows dim objects beside bright ones.
    grey = (255 * np.sqrt(heights.clip(0, 1))).astype(np.uint8)
    pixels = np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), np.uint8)
    if stage.regions is not None:
        labels = cells.sample(stage.regions) + 1
        colors = label_colors(np.arange(labels.max()))[labels]
    elif inside is not None:
        labels, colors = inside, inside[..., None] * np.array(HIGHLIGHT, np.uint8)
    else:
        return pixels
    pixels = blended(pixels, colors, 0.6)
    pixels[thickened(boundaries(labels), round(cells.density))] = 0
    return pixels


def seed_marks(stage: Stage, cells: Viewport) -> list[Mark]:
    """Seeds are marked once the view is close enough to tell them apart."""
    if stage.seeds is None:
        return []
    places = stage.seeds[:, ::-1].astype(np.float64)
    corners = np.array([[cells.xs[0], cells.ys[0]], [cells.xs[-1], cells.ys[-1]]])
    places = places[((places >= corners.min(axis=0)) & (places <= corners.max(axis=0))).all(axis=1)]
    return [Markers("seeds", places, (255, 60, 60), 6)] if len(places) <= _MOST_SEEDS_SHOWN else []
