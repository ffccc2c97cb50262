"""Paints a surface of heights as seen from any side, with what is behind it hidden."""

from dataclasses import dataclass

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Bytes, Doubles, Floats
from segviewer.core.jit import inlined, jit
from segviewer.render.drawing import Raster
from segviewer.render.viewport import Viewport

_OVERSAMPLING = 1.5
_GRAZING = 0.04  # A point this little behind the surface still shows.


@dataclass(frozen=True, eq=False)
class Relief:
    """A painted surface. `camera` takes (x, y, height) to across, up and depth."""

    raster: Raster
    camera: Doubles
    depths: Floats

    @property
    def nbytes(self) -> int:
        return self.raster.pixels.nbytes + self.depths.nbytes

    def seen(self, points: Array) -> tuple[Doubles, Bools]:
        """Return where (..., 3) points are in the view, and whether they are in sight."""
        turned, grid = points @ self.camera.T, self.raster.viewport
        cells = np.nan_to_num(grid.cells_of(turned[..., :2])).clip(
            0, [grid.width - 1, grid.height - 1]
        )
        columns, rows = np.moveaxis(cells.astype(np.intp), -1, 0)
        return turned[..., :2], turned[..., 2] <= self.depths[rows, columns] + _GRAZING


def paint_relief(
    corners: Floats, texture: Bytes, around: float, above: float, viewport: Viewport
) -> Relief:
    """Paint a surface as seen from some angle.

    `corners` is (rows, columns, 3), of x, y and height. The RGBA `texture` is stretched over it.
    The angles are in degrees. Light falls from the viewer's upper left.
    """
    (cos_a, cos_e), (sin_a, sin_e) = (
        np.cos(np.radians([around, above])),
        np.sin(np.radians([around, above])),
    )
    camera = np.array(
        [
            [cos_a, -sin_a, 0],
            [sin_a * sin_e, cos_a * sin_e, cos_e],
            [sin_a * cos_e, cos_a * cos_e, -sin_e],
        ]
    )
    turned = corners @ camera.T.astype(np.float32)
    cells = (viewport.cells_of(turned[..., :2]) * _OVERSAMPLING).astype(np.float32)
    size = int(viewport.height * _OVERSAMPLING), int(viewport.width * _OVERSAMPLING)
    depths, places = np.full(size, np.inf, np.float32), np.full((*size, 2), -9, np.float32)
    _fill(cells, np.ascontiguousarray(turned[..., 2]), texture.shape[0], depths, places)

    large = cv2.remap(_lit(texture, turned), places, None, cv2.INTER_LINEAR)
    wanted = viewport.width, viewport.height
    pixels = cv2.cvtColor(
        cv2.resize(large, wanted, interpolation=cv2.INTER_LINEAR), cv2.COLOR_mRGBA2RGBA
    )
    farthest = cv2.dilate(
        cv2.resize(depths, wanted, interpolation=cv2.INTER_NEAREST), np.ones((3, 3))
    )
    return Relief(Raster(np.asarray(pixels), viewport), camera, np.asarray(farthest))


def _lit(texture: Bytes, turned: Floats) -> Bytes:
    """Return the texture, shaded and with a sheen, and multiplied by its alpha."""
    normals = np.cross(np.gradient(turned, axis=0), np.gradient(turned, axis=1))
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    facing = np.maximum(normals @ np.array([-0.55, 0.65, -0.52], np.float32), 0)
    sheen = np.maximum(normals @ np.array([-0.32, 0.37, -0.87], np.float32), 0) ** 14
    shade, glow = (
        cv2.cvtColor(cv2.resize(one.astype(np.uint8), texture.shape[1::-1]), cv2.COLOR_GRAY2RGB)
        for one in (128 * (0.58 + 0.52 * facing), 22 * facing + 42 * sheen)
    )
    lit = texture.copy()
    lit[..., :3] = cv2.add(
        cv2.multiply(cv2.cvtColor(texture, cv2.COLOR_RGBA2RGB), shade, scale=1 / 128), glow
    )
    return np.asarray(cv2.cvtColor(lit, cv2.COLOR_RGBA2mRGBA))


@jit
def _fill(cells: Floats, corner_depths: Floats, side: int, depths: Floats, places: Floats) -> None:
    """For each cell of the view, find the nearest triangle, and the place on the texture."""
    rows, columns = corner_depths.shape
    for row in range(rows - 1):
        for column in range(columns - 1):
            _triangle(cells, corner_depths, row, column, 1, side, depths, places)
            _triangle(cells, corner_depths, row + 1, column + 1, -1, side, depths, places)


@inlined
def _triangle(
    cells: Floats,
    corner_depths: Floats,
    row: int,
    column: int,
    way: int,
    side: int,
    depths: Floats,
    places: Floats,
) -> None:
    """Fill the triangle of one corner and its two neighbours, which lie one `way` from it."""
    x, y, depth = cells[row, column, 0], cells[row, column, 1], corner_depths[row, column]
    ux, uy = cells[row, column + way, 0] - x, cells[row, column + way, 1] - y
    vx, vy = cells[row + way, column, 0] - x, cells[row + way, column, 1] - y
    u_depth, v_depth = (
        corner_depths[row, column + way] - depth,
        corner_depths[row + way, column] - depth,
    )
    area, scale = ux * vy - uy * vx, side / len(cells)
    if area == 0:
        return
    top, bottom = max(y + min(0, uy, vy), 0), min(y + max(0, uy, vy) + 1, depths.shape[0])
    left, right = max(x + min(0, ux, vx), 0), min(x + max(0, ux, vx) + 1, depths.shape[1])
    for down in range(int(top), int(bottom)):
        for across in range(int(left), int(right)):
            dx, dy = across + 0.5 - x, down + 0.5 - y
            u, v = (dx * vy - dy * vx) / area, (dy * ux - dx * uy) / area
            here = depth + u * u_depth + v * v_depth
            if min(u, v, 1 - u - v) >= -1e-4 and here < depths[down, across]:
                depths[down, across] = here
                places[down, across, 0] = (column + way * u + 0.5) * scale - 0.5
                places[down, across, 1] = (row + way * v + 0.5) * scale - 0.5
