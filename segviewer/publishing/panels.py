"""A view laid out for a page: its axes, one flat picture, and its marks as SVG."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from segviewer.core.arrays import Array, Bytes, Doubles
from segviewer.core.text import number_text
from segviewer.document.view import Area
from segviewer.publishing.svg import (
    FAINT,
    INK,
    PAPER,
    TEXT_PIXELS,
    flattened,
    shapes_svg,
    svg_element,
    text_width,
    webp_address,
)
from segviewer.render.drawing import Lines, Mark, Raster, Texts
from segviewer.render.shapes import Shaper
from segviewer.render.trails import with_crowds_as_pixels
from segviewer.render.viewport import Viewport, fitted_viewport
from segviewer.views.drawing import Drawing
from segviewer.views.explanation import Sketch
from segviewer.views.image import draw_source
from segviewer.views.projection import Projection
from segviewer.views.sight import Sight
from segviewer.views.space import draw_space, plot_is_enough

_SIZE = 480, 380  # In logical pixels, which the page scales to fit.
_DENSITY = 1.5
_LEAST_SIDE = 200
_MARGINS = 50, 26, 12, 42  # Left, top, right and bottom, around a plot with axes.
_TICK_SPACING, _TICK_PIXELS = 70, 4
_SKETCH_WIDTH = 340

Draw: TypeAlias = Callable[[Sight, Viewport], Drawing]


@dataclass(frozen=True, eq=False)
class Panel:
    """A drawing, ready for a page. `pixels` fills it, and `layers` of SVG lie over that, by name.

    box: the left, top, width and height of all of it. The drawing's own corner is at 0, 0.
    """

    drawing: Drawing
    box: tuple[int, int, int, int]
    pixels: Bytes | None
    layers: dict[str, str]

    def place(self, points: Array) -> Doubles:
        """Return where some of the drawing's points lie, from the panel's corner."""
        grid = self.drawing.viewport
        return np.asarray(grid.cells_of(points) / grid.density - self.box[:2])

    def svg(self) -> str:
        """Return it as one SVG file."""
        marks = _picture(self.pixels, self.box[2:]) + "".join(self.layers.values())
        paper = '<rect width="100%" height="100%" fill="white"/>'
        return svg_element(paper + marks, self.box[2:])


class Easel:
    """Makes the panels of one view, all of one size.

    `shape` is the image's, if it shows one, and `area` is the part zoomed to, if any.
    """

    def __init__(
        self,
        title: str,
        draw: Draw,
        shape: tuple[int, ...] | None = None,
        area: Area | None = None,
    ) -> None:
        self.title, self._draw, self._area = title, draw, area
        self.shows_image = shape is not None
        sides = np.array(_SIZE if shape is None else shape[::-1])
        width, height = np.maximum(sides * (_SIZE / sides).min(), _LEAST_SIDE).round().tolist()
        self.size = int(width), int(height)
        self._grid = Viewport(0, 0, 1, 1, 16, 16)

    def panel(self, sight: Sight, instead: Draw | None = None) -> Panel:
        draw = instead or self._draw
        # Only a drawing can say which grid suits it. Mostly, the last one's does.
        drawing = draw(sight, self._grid)
        if (grid := self._grid_for(drawing)) != self._grid:
            self._grid, drawing = grid, draw(sight, grid)
        left, top, right, bottom = _margins(drawing.projection)
        width, height = self.size
        room = left, top, width - right, height - bottom
        lines, marks = with_crowds_as_pixels(drawing.marks, grid, INK, PAPER)
        layers = _layers(marks, grid, room)
        if drawing.projection is not None and drawing.projection.has_axes:
            layers["axes"] = _axes(drawing.projection, grid, room, self.size)
        pixels = None
        if rasters := [*drawing.rasters, *lines]:
            edges = np.rint(_DENSITY * np.array([(top, bottom), (left, right), (0, 0)])).astype(int)
            pixels = np.pad(flattened(rasters, grid), edges, constant_values=PAPER[0])
        return Panel(drawing, (-left, -top, width, height), pixels, layers)

    def _grid_for(self, drawing: Drawing) -> Viewport:
        projection = drawing.projection
        left, top, right, bottom = _margins(projection)
        size = self.size[0] - left - right, self.size[1] - top - bottom
        first, last, low, high = self._area or drawing.bounds
        upright = (low, high) if drawing.runs_down else (high, low)
        aspect = projection.aspect if projection else 1
        return fitted_viewport((first, last, *upright), size, aspect, _DENSITY)


def easels_for(
    sight: Sight,
    shows: Collection[str] = ("image", "plot"),
    draw_image: Draw = draw_source,
) -> list[Easel]:
    """Return the views that are asked for: the image or the dots, and then the plot."""
    snapshot, view = sight.snapshot, sight.view
    title, shape = ("Dots", None) if snapshot.backdrop is None else ("Image", snapshot.labels.shape)
    source = Easel(title, draw_image, shape, view.image_area)
    space = Easel("Feature space", draw_space, area=view.plot_area)
    if "plot" not in shows:
        return [source]
    return [source, space] if "image" in shows and not plot_is_enough(snapshot, view) else [space]


def sketch_svg(sketch: Sketch) -> str:
    size = _SKETCH_WIDTH, round(1.4 * TEXT_PIXELS * sketch.lines)
    grid = fitted_viewport(sketch.bounds, size, 1 if sketch.to_scale else None, 2)
    picture = _picture(_flat(sketch.rasters, grid), size)
    marks = "".join(_layers(sketch.marks, grid, (0, 0, *size)).values())
    return svg_element(picture + marks, size, 'class="sketch"')


def _flat(rasters: Sequence[Raster], grid: Viewport) -> Bytes | None:
    return flattened(rasters, grid) if rasters else None


def _picture(pixels: Bytes | None, size: Sequence[int]) -> str:
    if pixels is None:
        return ""
    address = webp_address(pixels)
    return f'<image width="{size[0]}" height="{size[1]}" href="{address}"/>'


def _margins(projection: Projection | None) -> tuple[int, int, int, int]:
    return _MARGINS if projection is not None and projection.has_axes else (0, 0, 0, 0)


def _layers(
    marks: Sequence[Mark], grid: Viewport, room: tuple[int, int, int, int]
) -> dict[str, str]:
    """Return each mark's SVG, clipped to the room, under a name that lasts through a motion."""
    scale = 1 / (np.array([grid.step_x, grid.step_y]) * grid.density)
    offset = room[:2] - scale * [grid.left, grid.top]
    shaper = Shaper(scale, offset, room, INK, PAPER, TEXT_PIXELS, text_width)
    left, top, width, height = room[0], room[1], room[2] - room[0], room[3] - room[1]
    clip = f'x="{left}" y="{top}" width="{width}" height="{height}"'
    layers: dict[str, str] = {}
    for mark in marks:
        name = f"mark {mark.name}"
        while name in layers:
            name += "'"
        if inside := shapes_svg(shaper.shapes(mark)):
            layers[name] = f'<svg {clip} viewBox="{left} {top} {width} {height}">{inside}</svg>'
    return layers


def _axes(
    projection: Projection, grid: Viewport, room: tuple[int, int, int, int], size: tuple[int, int]
) -> str:
    left, top, right, bottom = room
    x_title, y_title = projection.titles
    xs, x_texts = _ticks(grid.left, grid.step_x * grid.width, left, right)
    ys, y_texts = _ticks(grid.top, grid.step_y * grid.height, top, bottom)
    if projection.kind == "histogram" and not y_title:  # Its curves are on several scales.
        ys, y_texts = ys[:0], []
    on_x, on_y = (np.column_stack(np.broadcast_arrays(*at)) for at in ((xs, bottom), (left, ys)))
    out_x, out_y = np.array([(0, _TICK_PIXELS), (-_TICK_PIXELS, 0)])
    ticks = [np.stack([on, on + out], axis=1) for on, out in ((on_x, out_x), (on_y, out_y))]
    numbers = Texts("numbers", on_x + 3.5 * out_x, x_texts, FAINT, scale=0.88)
    marks: list[Mark] = [
        Lines("frame", np.array([[(left, top), (left, bottom), (right, bottom)]]), FAINT),
        Lines("ticks", np.concatenate(ticks), FAINT),
        numbers,
        replace(numbers, points=on_y + 1.8 * out_y, texts=y_texts, align="right"),
        Texts("x", np.array([((left + right) / 2, size[1] - 10)]), [x_title]),
        Texts(
            "y", np.array([(max(4, left - text_width(y_title) / 2), 11)]), [y_title], None, "left"
        ),
    ]
    shaper = Shaper((1, 1), (0, 0), (0, 0, *size), INK, PAPER, TEXT_PIXELS, text_width)
    return "".join(shapes_svg(shaper.shapes(mark)) for mark in marks)


def _ticks(start: float, span: float, first: int, last: int) -> tuple[Doubles, list[str]]:
    """Return the places and texts of round numbers, on an axis from pixel `first` to `last`."""
    rough = abs(span) * _TICK_SPACING / (last - first)
    gaps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
    gap = gaps[np.abs(np.log(gaps / rough)).argmin()]
    low, high = sorted([start / gap, (start + span) / gap])
    values = gap * np.arange(np.ceil(low), np.floor(high) + 1)
    texts = [number_text(value, 10).replace("-", "−") for value in values]
    return first + (values - start) / span * (last - first), texts
