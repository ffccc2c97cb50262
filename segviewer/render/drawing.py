"""What a view shows, as plain data: rasters under marks. Points are (x, y) in the view's units."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bytes
from segviewer.render.viewport import Viewport

# RGB or RGBA. None is the theme's ink.
Color: TypeAlias = tuple[int, ...] | None

HIGHLIGHT = (255, 64, 160)
_HEAT = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[None], cv2.COLORMAP_VIRIDIS)[0, :, ::-1]


@dataclass(frozen=True, eq=False)
class Raster:
    """`pixels` is RGB or RGBA, one for each cell of the viewport."""

    pixels: Bytes
    viewport: Viewport


@dataclass(frozen=True, eq=False)
class Markers:
    """`size` is in logical pixels. `colors` has a row for each point, or is one colour."""

    name: str
    points: Array
    colors: Array | Color = None
    size: float = 7
    shape: Literal["dot", "ring", "diamond"] = "dot"


@dataclass(frozen=True, eq=False)
class Lines:
    """`paths` is (paths, points, 2). A halo keeps a line visible on any picture."""

    name: str
    paths: Array
    colors: Array | Color = None
    width: float = 1
    arrows: bool = False
    halo: bool = False


@dataclass(frozen=True, eq=False)
class Label:
    name: str
    point: Array
    color: Color = None


Mark: TypeAlias = Markers | Lines | Label


def heat_colors(fractions: Array) -> Bytes:
    """Viridis from 0 to 1. NaN is dark grey."""
    colors: Bytes = _HEAT[(np.nan_to_num(fractions).clip(0, 1) * 255).astype(np.uint8)]
    colors[np.isnan(fractions)] = 48
    return colors


def ellipse(centre: Array, axes: Array) -> Array:
    """Return the outline of a unit ball under the linear map `axes`, of shape (2, dimensions)."""
    squares, directions = np.linalg.eigh(axes @ axes.T)
    angles = np.linspace(0, 2 * np.pi, 73)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(centre + circle * np.sqrt(np.maximum(squares, 0)) @ directions.T)


def wipe_marks(x: float, top: float, bottom: float) -> list[Mark]:
    line = np.array([[[x, top], [x, bottom]]])
    handle = Markers("wipe handle", line.mean(axis=1), size=16, shape="diamond")
    return [Lines("wipe", line, width=2, halo=True), handle]
