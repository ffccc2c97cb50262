"""Paints a pile of points as a cloud of small, soft discs that shows on light and dark paper."""

from collections.abc import Callable

import numpy as np

from segviewer.core.arrays import Array, Bytes
from segviewer.render.drawing import Raster
from segviewer.render.palette import brightness
from segviewer.render.points import Pile
from segviewer.render.sheets import blank_sheet, inks, stamp, straightened
from segviewer.render.viewport import Viewport

_POINTS_PER_SOLID_CELL = 1 / 12_000  # Of all the points.
_RIM_PIXELS = 0.9


def cloud_raster(
    pile: Pile,
    lit: Pile | None,
    colors_of: Callable[[Array], Bytes],
    count: int,
    viewport: Viewport,
) -> Raster:
    """Crowded cells are more solid, and heaps larger. Fewer points in all are drawn larger."""
    pixels = blank_sheet(viewport)
    radius = (1.3 if count > 20_000 else 1.9) * viewport.density
    solid = max(count * _POINTS_PER_SOLID_CELL, 1)

    def lay(layer: Pile, faintest: float, strength: float) -> None:
        occupied = np.flatnonzero(layer.counts != 0)
        counts = layer.counts.ravel()[occupied].astype(np.float32)
        colors = colors_of(layer.top.ravel()[occupied])
        rows, columns = np.divmod(occupied, layer.viewport.width)
        cell = layer.viewport.step_x / viewport.step_x
        x, y = ((np.array([columns, rows]) + 0.5) * cell).astype(np.float32)
        depth = np.minimum(np.log1p(counts) / np.float32(np.log1p(solid)), 1)
        alphas = (strength * (faintest + (1 - faintest) * depth)).astype(np.float32)
        radii = (radius * np.maximum(counts / (12 * solid), 1) ** 0.3).astype(np.float32)

        # A pale point gets a dark rim and a dark one a pale rim. Each rim shows only on the
        # paper that would hide its point.
        light = brightness(colors)
        rim_alphas = np.clip((np.abs(light - 128) - 45) / 70, 0, 0.5).astype(np.float32) * alphas
        rim_colors = np.where((light > 128)[:, None], colors // 2, 140 + colors // 3 + colors // 9)
        rim_radii = radii + np.float32(_RIM_PIXELS * viewport.density)
        stamp(pixels, x, y, rim_radii, inks(rim_colors), rim_alphas)
        stamp(pixels, x, y, radii, inks(colors), alphas)

    lay(pile, 0.3, 1 if lit is None else 0.16)
    if lit is not None:
        lay(lit, 0.7, 1)
    return Raster(straightened(pixels), viewport)
