"""Tokens as points: the feature space, and the canvas of dots."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from segviewer.core.arrays import Array, Bools, Bytes, sample_indices
from segviewer.document.view import Area, View
from segviewer.render.cloud import cloud_raster
from segviewer.render.drawing import Label, Lines, Mark, Markers, Polygons, Raster
from segviewer.render.overlays import blended, tinted
from segviewer.render.points import Pile, pile_up
from segviewer.render.viewport import Viewport
from segviewer.views.axes import chosen_axes, dot_axes
from segviewer.views.drawing import Drawing, focus_marks
from segviewer.views.explainer import MOST_MOVING_TOKENS, explainer_for, lit_tokens
from segviewer.views.projection import Projection, dot_canvas, project
from segviewer.views.segments import MOST_NUMBERED
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Snapshot

_MOST_MARKERS = 1500


def draw_space(sight: Sight, viewport: Viewport) -> Drawing:
    """The feature space, or the plot that the method puts in its place."""
    own = explainer_for(sight.snapshot).own_plot(sight, viewport)
    return own or draw_points(sight, viewport, project(sight.snapshot, sight.view))


def draw_dots(sight: Sight, viewport: Viewport) -> Drawing:
    return draw_points(sight, viewport, dot_canvas(sight.snapshot))


def draw_points(sight: Sight, viewport: Viewport, projection: Projection) -> Drawing:
    """The tokens where they are at this moment, with what the method draws under and over them."""
    snapshot, explainer = sight.snapshot, explainer_for(sight.snapshot)
    lit, count = lit_tokens(sight, explainer), snapshot.tokens.count
    colors_of = partial(_colors_now, sight)
    moving = sight.cache.get(("moving", count), lambda: sample_indices(count, MOST_MOVING_TOKENS))
    points = _points_now(sight, projection, moving)

    def pile_of(chosen: Bools | None) -> Pile:
        cells = _cells(viewport, projection)
        if points is None:
            return projection.pile(cells, chosen)
        x, y = np.ascontiguousarray((points - projection.origin).T, np.float32)
        pile = pile_up(x, y, projection.own_grid(cells), None if chosen is None else chosen[moving])
        if len(moving) == count:
            return replace(pile, viewport=cells)
        top = np.where(pile.top < 0, -1, moving.astype(np.int32).take(pile.top))
        return Pile(cells, top, pile.counts * np.int32(round(count / len(moving))))

    pile, lit_pile = pile_of(None), None if lit is None else pile_of(lit)
    rasters = list(sight.underlay or explainer.plot_rasters(sight, projection, viewport))
    underlay = tuple(rasters) if explainer.has_slow_rasters and projection.is_whole else ()
    if projection.kind == "histogram":
        rasters.append(_bars(pile, lit_pile, colors_of(pile.top[0].clip(0)) if count else None))
    elif count > _MOST_MARKERS:
        rasters.append(cloud_raster(pile, lit_pile, colors_of, count, viewport))

    explained = explainer.plot_marks(sight, projection, viewport)
    marks: list[Mark] = [m for m in explained if isinstance(m, Lines | Polygons) and m.under]
    over = [mark for mark in explained if mark not in marks]
    if count <= _MOST_MARKERS:
        at = projection.of_tokens(moving) if points is None else points
        marks.append(_markers(at, lit, colors_of))
    for title, line in projection.drawn_axes:
        marks += [Lines("axis", line[None], arrows=True), Label(title, line[1])]
    marks += [*over, *focus_marks(sight, projection)]
    bounds = _bounds(snapshot, projection)
    if projection.kind == "histogram":
        bounds = *bounds[:2], explainer.histogram_floor, 1.1
    locate = None if points is None else partial(_points_now, sight, projection)
    return Drawing(
        sight,
        viewport,
        bounds,
        tuple(rasters),
        tuple(marks),
        projection,
        pile,
        locate=locate,
        underlay=underlay,
    )


def plot_is_enough(snapshot: Snapshot, view: View) -> bool:
    """Return whether the plot shows dots just as they lie, so that one picture will do."""
    if snapshot.backdrop is not None or chosen_axes(snapshot, view)[1] != dot_axes(snapshot):
        return False
    return not snapshot.space.scene.settings.method.explainer().plots_beside_dots


def point_colors(snapshot: Snapshot, view: View) -> str:
    return view.point_colors or explainer_for(snapshot).point_colors(snapshot)


def _points_now(sight: Sight, projection: Projection, tokens: Array) -> Array | None:
    """Return where tokens are, or None if they are at home. Those that were away glide back."""
    points = explainer_for(sight.snapshot).token_points(sight, projection, tokens)
    if points is None and (start := sight.start):
        away = _points_now(start, projection, tokens)
        if away is not None:
            return np.asarray(away + sight.eased * (projection.of_tokens(tokens) - away))
    return points


def _colors_now(sight: Sight, tokens: Array) -> Bytes:
    colors, tints = _untinted_colors(sight, tokens), explainer_for(sight.snapshot).tints(sight)
    if tints is None:
        return colors
    # A point has no detail to show through, and what did would only muddy its colour.
    over = tints.take(tokens, axis=0)
    over[:, 3] = np.minimum(over[:, 3] * 1.45, 255)
    return tinted(colors, over)


def _untinted_colors(sight: Sight, tokens: Array) -> Bytes:
    snapshot, explainer = sight.snapshot, explainer_for(sight.snapshot)
    if sight.view.point_colors == "own":
        return snapshot.own_colors(tokens)
    if (reached := explainer.token_colors(sight, tokens)) is not None:
        return reached
    if snapshot.count and point_colors(snapshot, sight.view) != "own":
        colors = snapshot.segment_colors(tokens)
    else:
        colors = snapshot.own_colors(tokens)
    if start := sight.start:
        return blended(_untinted_colors(start, tokens), colors, sight.eased)
    return colors


def _bounds(snapshot: Snapshot, projection: Projection) -> Area:
    """The bulk of the points, and any centre of a few far out."""
    result = snapshot.final.step.result if snapshot.final else None
    if result is None or projection.linear is None or projection.drawn_axes:
        return projection.bounds
    if not 0 < len(result.centers) <= MOST_NUMBERED:
        return projection.bounds
    centres = projection.of_places(snapshot.space.weighted(result.centers))
    ends = np.reshape(projection.bounds, (2, 2))
    room = 0.04 * np.diff(ends)[:, 0]
    left, low = np.fmin(ends[:, 0], np.fmin.reduce(centres) - room).tolist()
    right, high = np.fmax(ends[:, 1], np.fmax.reduce(centres) + room).tolist()
    return left, right, low, high


def _cells(viewport: Viewport, projection: Projection) -> Viewport:
    """The grid that points are dropped into."""
    if projection.kind != "histogram":
        return viewport.coarser(max(1, round(1.5 * viewport.density)))
    cells = viewport.coarser(max(1, round(4 * viewport.density)))
    return _bins(replace(cells, top=-0.5, step_y=1, height=1), *projection.lattice)


def _markers(points: Array, lit: Bools | None, colors_of: Callable[[Array], Bytes]) -> Mark:
    tokens = np.arange(len(points), dtype=np.int32)
    alpha = np.full(len(tokens), 255) if lit is None else np.where(lit, 255, 110)
    colors = np.column_stack([colors_of(tokens), alpha])
    return Markers("tokens", points, colors, 11 if len(tokens) < 80 else 7)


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
        pixels[..., 3] = (heights < pile.counts) * (235 if lit is None else 90)
    if lit is not None:
        pixels[heights < lit.counts, 3] = 255
    return Raster(pixels, replace(pile.viewport, top=1, step_y=-1 / rows, height=rows))
