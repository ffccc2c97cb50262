"""Tokens as points: the feature space, and the canvas of dots."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from segviewer.core.arrays import Array, Bools, Bytes
from segviewer.document.view import View
from segviewer.render.drawing import (
    Label,
    Lines,
    Mark,
    Markers,
    Raster,
    heat_colors,
)
from segviewer.render.points import Pile, shaded
from segviewer.render.viewport import Viewport
from segviewer.views.drawing import Drawing, pair_marks
from segviewer.views.explainer import explainer_for, lit_tokens
from segviewer.views.frames import Frame
from segviewer.views.projection import Projection, dot_canvas, project
from segviewer.views.sight import Sight

_MOST_MARKERS = 1500


def draw_space(sight: Sight, viewport: Viewport) -> Drawing:
    """The feature space."""
    return _draw_points(sight, viewport, project(sight.frame, sight.view))


def draw_dots(sight: Sight, viewport: Viewport) -> Drawing:
    return _draw_points(sight, viewport, dot_canvas(sight.frame))


def _draw_points(sight: Sight, viewport: Viewport, projection: Projection) -> Drawing:
    frame, explainer = sight.frame, explainer_for(sight.frame)
    heat, lit, count = explainer.heat(sight), lit_tokens(sight, explainer), frame.tokens.count
    by_segment = frame.count and point_colors(frame, sight.view) == "segment"

    def colors_of(tokens: Array) -> Bytes:
        if heat is not None:
            return heat_colors(heat[tokens])
        return frame.segment_colors(tokens) if by_segment else frame.own_colors(tokens)

    cells = _cells(viewport, projection)
    pile = projection.pile(cells)
    lit_pile = None if lit is None else projection.pile(cells, lit)
    rasters = explainer.plot_rasters(sight, projection, viewport)
    if projection.kind == "histogram":
        rasters.append(_bars(pile, lit_pile, colors_of(pile.top[0].clip(0)) if count else None))
    elif count > _MOST_MARKERS:
        rasters.append(_cloud(pile, lit_pile, colors_of))

    explained = explainer.plot_marks(sight, projection, viewport)
    marks = [mark for mark in explained if mark.name == "edges"]  # These lie under the points.
    if count <= _MOST_MARKERS:
        marks.append(_markers(projection, lit, colors_of))
    for title, line in projection.frame_axes:
        marks += [Lines("axis", line[None], arrows=True), Label(title, line[1])]
    marks += [mark for mark in explained if mark.name != "edges"]
    marks += pair_marks(sight, projection)
    bounds = projection.bounds
    if projection.kind == "histogram":
        bounds = *bounds[:2], explainer.histogram_floor, 1.1
    return Drawing(sight, viewport, bounds, tuple(rasters), tuple(marks), projection, pile)


def point_colors(frame: Frame, view: View) -> str:
    return view.point_colors or explainer_for(frame).point_colors(frame)


def _cells(viewport: Viewport, projection: Projection) -> Viewport:
    """The grid that points are dropped into. Fewer points are drawn larger."""
    is_histogram = projection.kind == "histogram"
    size = 4 if is_histogram else 2 if projection.x.size > 20_000 else 3
    cells = viewport.coarser(max(1, round(size * viewport.density)))
    if is_histogram:
        return _bins(replace(cells, top=-0.5, step_y=1, height=1), *projection.lattice)
    return cells


def _markers(
    projection: Projection, lit: Bools | None, colors_of: Callable[[Array], Bytes]
) -> Mark:
    tokens = np.arange(projection.x.size, dtype=np.int32)
    alpha = np.full(len(tokens), 255) if lit is None else np.where(lit, 255, 80)
    colors = np.column_stack([colors_of(tokens), alpha])
    return Markers("tokens", projection.of_tokens(tokens), colors, 11 if len(tokens) < 80 else 7)


def _cloud(pile: Pile, lit: Pile | None, colors_of: Callable[[Array], Bytes]) -> Raster:
    pixels = np.zeros((*pile.top.shape, 4), np.uint8)

    def lay(layer: Pile, faintest: float) -> None:
        occupied = np.flatnonzero(layer.counts)
        tokens, counts = layer.top.ravel()[occupied], layer.counts.ravel()[occupied]
        pixels.reshape(-1, 4)[occupied] = shaded(colors_of(tokens), counts, faintest)

    lay(pile, 0.45)
    if lit is not None:
        pixels[..., 3] //= 5
        lay(lit, 1)
    return Raster(pixels, pile.viewport)


def _bins(cells: Viewport, lowest: float, gap: float) -> Viewport:
    """Give every bar as many levels as the next, or a histogram of whole numbers grows teeth."""
    if not cells.step_x / 8 < gap < 4 * cells.step_x:
        return cells
    step = gap * np.ceil(cells.step_x / gap)
    left = cells.left - (cells.left - lowest + gap / 2) % step
    return replace(cells, left=left, step_x=step, width=cells.width + 1)


def _bars(pile: Pile, lit: Pile | None, colors: Bytes | None) -> Raster:
    """A histogram, as a raster whose rows run from the tallest bar's height down to 0."""
    rows = 256
    pixels = np.zeros((rows, pile.viewport.width, 4), np.uint8)
    heights = (rows - 1 - np.arange(rows))[:, None] * pile.counts.max() / rows
    if colors is not None:
        pixels[..., :3] = colors
        pixels[..., 3] = (heights < pile.counts) * (235 if lit is None else 50)
    if lit is not None:
        pixels[heights < lit.counts, 3] = 255
    return Raster(pixels, replace(pile.viewport, top=1, step_y=-1 / rows, height=rows))
