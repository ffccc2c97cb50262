"""The grid of screen cells that a view is drawn on. Drawing then costs the same for any image."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Doubles, read_only


@dataclass(frozen=True)
class Viewport:
    """Cell (0, 0) has its outer corner at (`left`, `top`). `step_y` is negative where y runs up.

    `density` is the number of cells to a logical pixel of the screen.
    """

    left: float
    top: float
    step_x: float
    step_y: float
    width: int
    height: int
    density: float = 1

    @cached_property
    def xs(self) -> Doubles:
        return read_only(self.left + (np.arange(self.width) + 0.5) * self.step_x)

    @cached_property
    def ys(self) -> Doubles:
        return read_only(self.top + (np.arange(self.height) + 0.5) * self.step_y)

    @property
    def centres(self) -> Doubles:
        """Every cell's (x, y), as (height × width, 2)."""
        return np.stack(np.meshgrid(self.xs, self.ys), axis=-1).reshape(-1, 2)

    @property
    def pixel(self) -> Doubles:
        """The size of a logical pixel, in x and y."""
        return np.abs([self.step_x, self.step_y]) * self.density

    def cells_of(self, points: Array) -> Doubles:
        """Turn (..., 2) of x and y into fractional columns and rows of cells."""
        return np.asarray((points - np.array([self.left, self.top])) / [self.step_x, self.step_y])

    def coarser(self, factor: int) -> "Viewport":
        width, height = -(-self.width // factor), -(-self.height // factor)
        steps = self.step_x * factor, self.step_y * factor
        return Viewport(self.left, self.top, *steps, width, height, self.density / factor)

    def enlarged(self, values: Array, onto: "Viewport", smooth: bool = True) -> Array:
        """Take a value for each cell, (height, width, ...), to the cells of another grid."""
        start = self.cells_of(np.array([onto.xs[0], onto.ys[0]])) - 0.5
        scales = np.diag([onto.step_x / self.step_x, onto.step_y / self.step_y])
        return cv2.warpAffine(
            values,
            np.column_stack([scales, start]),
            (onto.width, onto.height),
            flags=(cv2.INTER_CUBIC if smooth else cv2.INTER_NEAREST) | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )

    def over_image(self, shape: tuple[int, ...]) -> "Viewport":
        """Keep the cells that lie on an image, whose pixel centres are at whole numbers."""
        columns = np.flatnonzero((self.xs >= -0.5) & (self.xs < shape[1] - 0.5))
        rows = np.flatnonzero((self.ys >= -0.5) & (self.ys < shape[0] - 0.5))
        if not (columns.size and rows.size):
            return replace(self, width=1, height=1, left=-0.5, top=-0.5)
        left, top = self.left + columns[0] * self.step_x, self.top + rows[0] * self.step_y
        return replace(self, left=left, top=top, width=columns.size, height=rows.size)

    def pixels_under(self, shape: tuple[int, ...], reduction: float = 1) -> tuple[Array, Array]:
        """Return the rows and columns under the cells, in an image `reduction` times smaller."""
        rows = np.clip((self.ys + 0.5) // reduction, 0, shape[0] - 1).astype(np.intp)
        columns = np.clip((self.xs + 0.5) // reduction, 0, shape[1] - 1).astype(np.intp)
        return rows, columns

    def sample(self, image: Array, reduction: float = 1) -> Array:
        rows, columns = self.pixels_under(image.shape, reduction)
        return np.asarray(
            image[:, columns[0] : columns[-1] + 1][rows].take(columns - columns[0], axis=1)
        )

    def blend(self, image: Array, reduction: float = 1) -> Array:
        """Like `sample`, but interpolating between pixels."""
        rows, columns = self.pixels_under(image.shape, reduction)
        top, left = max(rows.min() - 1, 0), max(columns[0] - 1, 0)
        start = (np.array([self.xs[0], self.ys[0]]) + 0.5) / reduction - 0.5 - [left, top]
        return cv2.warpAffine(
            image[top : rows.max() + 2, left : columns[-1] + 2],
            np.column_stack([np.diag([self.step_x, self.step_y]) / reduction, start]),
            (self.width, self.height),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )

    def inside(self, polygon: Array) -> Bools:
        """Mark the cells within a polygon of (corners, 2)."""
        marked = np.zeros((self.height, self.width), np.uint8)
        corners = np.clip(self.cells_of(polygon) - 0.5, -1e6, 1e6)
        cv2.fillPoly(marked, [np.rint(corners).astype(np.int32)], 1)
        return marked.view(np.bool_)


def fitted_viewport(
    bounds: tuple[float, float, float, float],
    size: tuple[float, float],
    aspect: float | None,
    density: float = 1,
) -> Viewport:
    """Return a grid of (width, height) logical pixels that shows a left, right, top and bottom.

    With an `aspect`, a unit of x is that many times as long as a unit of y, and one way has room
    to spare.
    """
    ends = np.reshape(bounds, (2, 2)).astype(float)
    spans, cells = ends[:, 1] - ends[:, 0], np.maximum(np.rint(np.multiply(size, density)), 1)
    steps = np.where(spans == 0, 1, spans) / cells
    if aspect is not None:
        steps = np.sign(steps) * np.abs(steps * [aspect, 1]).max() / [aspect, 1]
    left, top = (ends.mean(axis=1) - steps * cells / 2).tolist()
    step_x, step_y = steps.tolist()
    return Viewport(left, top, step_x, step_y, int(cells[0]), int(cells[1]), density)
