"""Lines and dots in their thousands, which a painter would draw too slowly for a motion."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from segviewer.core.arrays import Array, Bytes, Floats
from segviewer.core.jit import jit
from segviewer.render.drawing import Color, Lines, Mark, Markers, Polygons, Raster
from segviewer.render.sheets import blank_sheet, inks, laid_over, stamp, straightened
from segviewer.render.viewport import Viewport

HALO_PIXELS, HALO_ALPHA = 2, 0.75
THINNEST = 0.4  # Of a fading line's width.
_FADE_PIECES = 6
_FAINTEST = 0.15
_MOST_PAINTED = 120  # Dots, or segments of lines.
_FAR = 1e5


def faded_pieces(paths: Array) -> Iterator[tuple[Array, float]]:
    """Cut (paths, points, 2) into a few stretches, and yield each with its strength, up to 1."""
    cuts = np.unique(np.linspace(0, paths.shape[1] - 1, _FADE_PIECES + 1).round().astype(int))
    for start, stop in pairwise(cuts):
        yield paths[:, start : stop + 1], float(_FAINTEST + (1 - _FAINTEST) * stop / cuts[-1])


def arrow_heads(paths: Array, width: float) -> Array:
    """Return (paths, 3, 2): the two barbs at the end of each path, in pixels."""
    tips, back = paths[:, -1], paths[:, -2] - paths[:, -1]
    lengths = np.linalg.norm(back, axis=1, keepdims=True)
    back = back * np.minimum((4 + 2 * width) / np.maximum(lengths, 1e-9), 0.6)
    side = back[:, ::-1] * [0.5, -0.5]
    return np.stack([tips + back + side, tips, tips + back - side], axis=1)


def with_crowds_as_pixels(
    marks: Sequence[Mark], viewport: Viewport, ink: tuple[int, ...], paper: tuple[int, ...]
) -> tuple[list[Raster], list[Mark]]:
    """Return a raster of the crowded lines and dots, if there are any, and the marks left."""
    crowded: list[Lines | Markers] = []
    is_lowest = True  # The raster lies under every mark that is left.
    for mark in marks:
        if isinstance(mark, Polygons):  # It would hide later lines that lay under it.
            break
        if isinstance(mark, Lines) and not (mark.dashed or mark.texts):
            crowded += [mark] * (mark.paths[:, 1:, 0].size > _MOST_PAINTED)
        elif is_lowest and isinstance(mark, Markers) and mark.shape == "dot" and not mark.texts:
            crowded += [mark] * (len(mark.points) > _MOST_PAINTED)
        is_lowest &= mark in crowded
    if not crowded:
        return [], list(marks)
    sheet = blank_sheet(viewport)
    for mark in crowded:
        if isinstance(mark, Lines):
            _draw_lines(sheet, mark, viewport, ink, paper)
        else:
            _draw_dots(sheet, mark, viewport, ink)
    return [Raster(straightened(sheet), viewport)], [mark for mark in marks if mark not in crowded]


def as_rgba(colors: Array | Color, ink: tuple[int, ...]) -> Bytes:
    """Return a mark's colours as rows of RGBA: one for each item, or one in all."""
    given = np.atleast_2d(ink if colors is None else colors)
    rows = np.full((len(given), 4), 255, np.uint8)
    rows[:, : given.shape[1]] = given
    return rows


def _draw_dots(sheet: Array, mark: Markers, viewport: Viewport, ink: tuple[int, ...]) -> None:
    """Each is a disc on a slightly larger one, which shows as its edge."""
    is_placed = np.isfinite(mark.points).all(axis=1)
    colors = np.broadcast_to(as_rgba(mark.colors, ink), (len(mark.points), 4))[is_placed]
    x, y = viewport.cells_of(mark.points[is_placed]).clip(-_FAR, _FAR).T.astype(np.float32)
    radii = np.tile([mark.size + 1, mark.size - 1], len(x)) * viewport.density / 2
    coats = np.stack([(colors[:, :3] + 2 * np.array(ink)) / 3, colors[:, :3]], axis=1)
    alphas = colors[:, 3:] / 255 * np.where(colors[:, 3:] < 255, [0.3, 0.85], [0.85, 1])
    places = x.repeat(2), y.repeat(2), radii.astype(np.float32)
    stamp(sheet, *places, inks(coats.reshape(-1, 3)), alphas.ravel().astype(np.float32))


def _draw_lines(
    sheet: Array, mark: Lines, viewport: Viewport, ink: tuple[int, ...], paper: tuple[int, ...]
) -> None:
    paths, density = viewport.cells_of(mark.paths).clip(-_FAR, _FAR), viewport.density
    colors = np.broadcast_to(as_rgba(mark.colors, ink), (len(paths), 4))
    shapes = [(paths, _FAINTEST if mark.fade else 1)]
    if mark.arrows:
        shapes.append((arrow_heads(paths / density, mark.width) * density, 1))
    coats = [(colors, mark.width)]
    if mark.halo:
        halo = np.column_stack([np.tile(paper, (len(paths), 1)), HALO_ALPHA * colors[:, 3]])
        coats.insert(0, (halo.astype(np.uint8), mark.width + HALO_PIXELS))
    for coat, width in coats:
        for shape, first in shapes:
            strengths = np.linspace(first, 1, shape.shape[1], dtype=np.float32)
            points = np.ascontiguousarray(shape, np.float32)
            _stroke(sheet, points, inks(coat), coat[:, 3].copy(), strengths, float(width * density))


@jit
def _stroke(
    sheet: Array, paths: Floats, ink: Array, opacities: Bytes, strengths: Floats, width: float
) -> None:
    """Each segment covers the pixels that lie beside it, so that joints are not drawn twice."""
    height, columns = sheet.shape
    for path in range(len(paths)):
        for point in range(1, paths.shape[1]):
            x, y = paths[path, point - 1, 0], paths[path, point - 1, 1]
            across, down = paths[path, point, 0] - x, paths[path, point, 1] - y
            length = np.sqrt(across**2 + down**2)
            if not length > 0:
                continue
            reach = width * (THINNEST + (1 - THINNEST) * strengths[point]) / 2 + 0.5
            opacity = strengths[point] * opacities[path] / 255
            top, bottom = min(y, y + down) - reach, max(y, y + down) + reach
            for row in range(max(0, int(top)), min(height, int(bottom) + 1)):
                left, right = min(x, x + across) - reach, max(x, x + across) + reach
                if abs(down) > 1:  # Of a long slanting segment, only a little lies in this row.
                    middle, half = x + (row + 0.5 - y) * across / down, reach * length / abs(down)
                    left, right = max(left, middle - half), min(right, middle + half)
                for column in range(max(0, int(left)), min(columns, int(right) + 1)):
                    along = (column + 0.5 - x) * across + (row + 0.5 - y) * down
                    beside = abs((column + 0.5 - x) * down - (row + 0.5 - y) * across) / length
                    alpha = opacity * min(reach - beside, 1)
                    if 0 <= along < length**2 and alpha > 0.01:
                        sheet[row, column] = laid_over(sheet[row, column], ink[path], alpha)
