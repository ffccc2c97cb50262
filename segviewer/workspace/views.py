"""The two pictures, each a function of a Sight and a viewport."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Bytes, Doubles
from segviewer.features.scene import ImageScene
from segviewer.io.workspaces import Area, View
from segviewer.render.drawing import (
    HIGHLIGHT,
    Label,
    Lines,
    Mark,
    Markers,
    Raster,
    heat_colors,
    wipe_marks,
)
from segviewer.render.overlays import OUTLINE_COLOR, boundaries, feature_colors, thickened
from segviewer.render.points import Pile, shaded
from segviewer.render.viewport import Viewport
from segviewer.workspace.explain.base import Explainer
from segviewer.workspace.explain.registry import explainer_for
from segviewer.workspace.frames import Frame
from segviewer.workspace.projection import Projection, dot_canvas, project
from segviewer.workspace.sight import Sight
from segviewer.workspace.tools import GRAB_PIXELS

IMAGE_MODES = {
    "outlines": "Outlines",
    "original": "Original",
    "mean": "Mean colours",
    "labels": "Label colours",
    "filtered": "Filtered, with a wipe",
    "edges": "Edge strength",
}
_MOST_MARKERS = 1500
_STROKE_COLORS = np.array([(0, 0, 0), (255, 90, 40), (40, 130, 255)], np.uint8)
_ARROW_SPACING = 26


@dataclass(frozen=True, eq=False)
class Drawing:
    """One finished view. With a projection it is a plot of points; without, it is the image."""

    sight: Sight
    viewport: Viewport
    bounds: Area
    rasters: tuple[Raster, ...]
    marks: tuple[Mark, ...]
    projection: Projection | None = None
    pile: Pile | None = None

    def token_at(self, point: Doubles) -> int | None:
        if self.pile is not None and self.projection is not None:
            is_histogram = self.projection.kind == "histogram"
            return self.pile.nearest(point * [1, not is_histogram], 8)
        frame = self.sight.frame
        column, row = (point + 0.5) // frame.reduction
        if not (0 <= row < frame.tokens.shape[0] and 0 <= column < frame.tokens.shape[1]):
            return None
        token = int(frame.tokens.at(np.array(int(row)), np.array(int(column))))
        return token if token >= 0 else None

    def points_of(self, tokens: Array) -> Doubles:
        return _points_of(self.sight, self.projection, tokens)

    def is_on_wipe(self, point: Doubles) -> bool:
        handle = self.mark("wipe handle")
        reach = GRAB_PIXELS * self.viewport.pixel[0]
        return isinstance(handle, Markers) and abs(handle.points[0, 0] - point[0]) <= reach

    def wipe_at(self, point: Doubles) -> float:
        left, right = self.bounds[:2]
        return float(np.clip((point[0] - left) / (right - left), 0, 1))

    def mark(self, name: str) -> Mark | None:
        return next((mark for mark in self.marks if mark.name == name), None)


def draw_source(sight: Sight, viewport: Viewport) -> Drawing:
    """The image with its segments, or the canvas of dots."""
    if sight.frame.backdrop is None:
        return _draw_points(sight, viewport, dot_canvas(sight.frame))
    rows, columns = sight.frame.backdrop.picture.shape[:2]
    explainer, cells = explainer_for(sight.frame), viewport.over_image((rows, columns))
    marks = [*_motion_arrows(sight, cells), *_pair_marks(sight, None)]
    if sight.frame.reduction == 1:
        marks += explainer.image_marks(sight, cells)
    if sight.view.image == "filtered":
        marks += wipe_marks(sight.view.wipe * columns - 0.5, -0.5, rows - 0.5)
    raster = Raster(_image_pixels(sight, explainer, cells), cells)
    return Drawing(
        sight, viewport, (-0.5, columns - 0.5, -0.5, rows - 0.5), (raster,), tuple(marks)
    )


def draw_space(sight: Sight, viewport: Viewport) -> Drawing:
    """The feature space."""
    return _draw_points(sight, viewport, project(sight.frame, sight.view))


def image_mode(frame: Frame, view: View) -> str:
    """Unless the user has chosen, segments are outlined where they are not scattered pixels."""
    scattered = frame.tokens.noun == "pixel" and frame.space.scene.settings.chosen_merging is None
    is_cut = hasattr(frame.method_step, "graph")
    return view.image or ("mean" if scattered and not is_cut else "outlines")


def _points_of(sight: Sight, projection: Projection | None, tokens: Array) -> Doubles:
    if projection is not None:
        return projection.of_tokens(tokens)
    return np.asarray(
        sight.frame.tokens.positions(tokens).T[:, ::-1].astype(float) * sight.frame.reduction
    )


def _image_pixels(sight: Sight, explainer: Explainer, cells: Viewport) -> Bytes:
    frame, mode = sight.frame, image_mode(sight.frame, sight.view)
    scene = frame.space.scene
    assert frame.backdrop is not None and isinstance(scene, ImageScene)
    labels = cells.sample(frame.labels, frame.reduction)
    rows, columns = cells.pixels_under(frame.labels.shape, frame.reduction)
    heat, lit = explainer.heat(sight), _lit(sight, explainer)
    needs_tokens = heat is not None or lit is not None or mode == "filtered"
    tokens = frame.tokens.at(rows[:, None], columns) if needs_tokens else labels
    line_width = round(cells.density)

    if heat is not None:
        pixels = heat_colors(np.where(tokens >= 0, heat[tokens], np.nan))
    elif mode == "edges":
        pixels = heat_colors(cells.sample(scene.maps.contours()[0], frame.reduction))
    elif mode in ("mean", "labels") and frame.count:
        pixels = (frame.colors if mode == "labels" else frame.mean_colors).take(labels, axis=0)
    else:
        pixels = frame.backdrop.sample(cells)
        if mode == "filtered" and frame.count:
            beyond = cells.xs + 0.5 >= sight.view.wipe * frame.backdrop.picture.shape[1]
            pixels[:, beyond] = _filtered(sight, labels[:, beyond], tokens[:, beyond])
        if mode == "outlines" and frame.count:
            _dim(pixels, labels == 0)
            borders = boundaries(labels)
            _stain(pixels, thickened(borders, 2 * line_width), (0, 0, 0), 0.5)
            _stain(pixels, thickened(borders, line_width), OUTLINE_COLOR, 0.9)

    if lit is not None:
        inside = lit[tokens] & (tokens >= 0)
        _dim(pixels, ~inside)
        _stain(pixels, inside, (255, 255, 255), 0.15)  # Or a dark selection looks dimmed too.
        _stain(pixels, thickened(boundaries(inside), line_width), HIGHLIGHT, 0.6)
    if scene.source.strokes is not None and explainer.uses_strokes:
        strokes = cells.sample(scene.source.strokes)
        pixels[strokes > 0] = _STROKE_COLORS[strokes[strokes > 0]]
    return pixels


def _filtered(sight: Sight, labels: Array, tokens: Array) -> Bytes:
    frame, result = sight.frame, sight.frame.step.result
    if result is not None and labels.size:
        own = result.token_modes
        modes = result.centers[labels.ravel() - 1] if own is None else own[:, tokens.ravel()].T
        if (colors := feature_colors(modes, result.feature_names)) is not None:
            return np.asarray(colors.reshape(*labels.shape, 3) * (labels > 0)[..., None])
    return frame.mean_colors.take(labels, axis=0)


def _dim(pixels: Bytes, where: Bools) -> None:
    if where.any():
        cv2.copyTo(cv2.convertScaleAbs(pixels, alpha=0.38, beta=10), where.view(np.uint8), pixels)


def _stain(pixels: Bytes, where: Bools, color: tuple[int, ...], strength: float) -> None:
    mixing = np.column_stack([np.eye(3) * (1 - strength), np.array(color) * strength])
    cv2.copyTo(cv2.transform(pixels, mixing), where.view(np.uint8), pixels)


def _lit(sight: Sight, explainer: Explainer) -> Bools | None:
    lit = explainer.lit(sight)
    return sight.selected if lit is None else lit


def _draw_points(sight: Sight, viewport: Viewport, projection: Projection) -> Drawing:
    frame, explainer = sight.frame, explainer_for(sight.frame)
    heat, lit = explainer.heat(sight), _lit(sight, explainer)
    by_segment = frame.count and (sight.view.point_colors or explainer.point_colors) == "segment"

    def colors_of(tokens: Array) -> Bytes:
        if heat is not None:
            return heat_colors(heat[tokens])
        return frame.segment_colors(tokens) if by_segment else frame.own_colors(tokens)

    is_histogram = projection.kind == "histogram"
    cell = 4 if is_histogram else 2 if frame.tokens.count > 20_000 else 3
    cells = viewport.coarser(max(1, round(cell * viewport.density)))
    if is_histogram:
        cells = _bins(replace(cells, top=-0.5, step_y=1, height=1), *projection.lattice)
    pile = projection.pile(cells)
    lit_pile = None if lit is None else projection.pile(cells, lit)

    rasters = explainer.plot_rasters(sight, projection, viewport)
    marks: list[Mark] = []
    if is_histogram:
        rasters.append(
            _bars(pile, lit_pile, colors_of(pile.top[0].clip(0)) if frame.tokens.count else None)
        )
    elif frame.tokens.count > _MOST_MARKERS:
        pixels = np.zeros((*pile.top.shape, 4), np.uint8)
        for layer, faintest in (
            [(pile, 0.45)] if lit_pile is None else [(pile, 0.45), (lit_pile, 1)]
        ):
            pixels[..., 3] //= 5
            occupied = np.flatnonzero(layer.counts)
            tokens, counts = layer.top.ravel()[occupied], layer.counts.ravel()[occupied]
            pixels.reshape(-1, 4)[occupied] = shaded(colors_of(tokens), counts, faintest)
        rasters.append(Raster(pixels, cells))
    if frame.tokens.count <= _MOST_MARKERS:
        tokens = np.arange(frame.tokens.count, dtype=np.int32)
        alpha = np.full(len(tokens), 255) if lit is None else np.where(lit, 255, 80)
        size = 11 if len(tokens) < 80 else 7
        marks.append(
            Markers(
                "tokens",
                projection.of_tokens(tokens),
                np.column_stack([colors_of(tokens), alpha]),
                size,
            )
        )
    for title, line in projection.frame_axes:
        marks += [Lines("axis", line[None], arrows=True), Label(title, line[1])]
    explained = explainer.plot_marks(sight, projection, viewport)
    under = [mark for mark in explained if mark.name == "edges"]
    marks = [
        *under,
        *marks,
        *(m for m in explained if m not in under),
        *_pair_marks(sight, projection),
    ]
    return Drawing(
        sight, viewport, projection.bounds, tuple(rasters), tuple(marks), projection, pile
    )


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


def _pair_marks(sight: Sight, projection: Projection | None) -> list[Mark]:
    if not sight.focus.pair:
        return []
    points = _points_of(sight, projection, np.array(sight.focus.pair))
    return [
        Lines("pair line", points[None], HIGHLIGHT, 1.5, halo=True),
        Markers("pair", points, HIGHLIGHT, 13, "ring"),
        *(Label(name, point, HIGHLIGHT) for name, point in zip("AB", points, strict=False)),
    ]


def _motion_arrows(sight: Sight, cells: Viewport) -> list[Mark]:
    space = sight.frame.space
    if not (space.features.motion and isinstance(space.scene, ImageScene)):
        return []
    grid = cells.coarser(round(_ARROW_SPACING * cells.density))
    flow = np.stack([grid.sample(plane).ravel() for plane in space.scene.maps.flow()[::-1]], axis=1)
    lengths = np.linalg.norm(flow, axis=1)
    # The longest arrows span most of the grid, but noise in a still scene is not blown up.
    gain = 0.8 * grid.step_x / max(float(np.quantile(lengths, 0.98)), 1)
    arrows = np.stack([grid.centres, grid.centres + gain * flow], axis=1)
    return [
        Lines(
            "motion", arrows[gain * lengths > 0.12 * grid.step_x], width=1.3, arrows=True, halo=True
        )
    ]
