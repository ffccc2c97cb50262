"""What a view shows, as plain data: rasters under marks. Points are (x, y) in the view's units."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bytes
from segviewer.render.viewport import Viewport

# RGB or RGBA. None is the theme's ink.
Color: TypeAlias = tuple[int, ...] | None

HIGHLIGHT = (255, 64, 160)
STROKE_COLORS = np.array([(0, 0, 0), (255, 90, 40), (40, 130, 255)], np.uint8)  # By kind.
_HEAT = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[None], cv2.COLORMAP_VIRIDIS)[0, :, ::-1]


@dataclass(frozen=True, eq=False)
class Raster:
    """A picture on a grid: `pixels` is RGB or RGBA, one for each cell of the viewport."""

    pixels: Bytes
    viewport: Viewport

    def __post_init__(self) -> None:
        assert self.pixels.shape[:2] == (self.viewport.height, self.viewport.width)

    @property
    def nbytes(self) -> int:
        return self.pixels.nbytes


@dataclass(frozen=True, eq=False)
class Markers:
    """Shapes at points, `size` logical pixels wide. `colors` has a row for each, or is one colour.

    `texts` are written on them. A pin is an open ring, which hides nothing, with its text on a
    disc beside it.
    """

    name: str
    points: Array
    colors: Array | Color = None
    size: float = 7
    shape: Literal["dot", "ring", "diamond", "pin"] = "dot"
    texts: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Lines:
    """Paths, as (paths, points, 2). `colors` has a row for each path, or is one colour.

    halo: keeps a line visible on any picture.
    fade: each path grows from faint and thin at its start, which shows its direction.
    under: they lie under the tokens' markers.
    texts: written at the middle of each path.
    """

    name: str
    paths: Array
    colors: Array | Color = None
    width: float = 1
    arrows: bool = False
    halo: bool = False
    fade: bool = False
    dashed: bool = False
    under: bool = False
    texts: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Polygons:
    """Filled shapes, each (corners, 2), painted in order. `edge` outlines them."""

    name: str
    corners: Array | Sequence[Array]
    colors: Array | Color = None
    edge: tuple[int, ...] | None = None
    under: bool = False


@dataclass(frozen=True, eq=False)
class Label:
    """Its name, written beside a point and kept within the view."""

    name: str
    point: Array
    color: Color = None


@dataclass(frozen=True, eq=False)
class Texts:
    """Words or numbers exactly at points, `scale` times the usual size."""

    name: str
    points: Array
    texts: Sequence[str]
    colors: Array | Color = None
    align: Literal["left", "centre", "right"] = "centre"
    scale: float = 1
    halo: bool = False


Mark: TypeAlias = Markers | Lines | Polygons | Label | Texts


def heat_colors(fractions: Array) -> Bytes:
    """Viridis from 0 to 1. NaN is dark grey."""
    colors: Bytes = _HEAT[(np.nan_to_num(fractions).clip(0, 1) * 255).astype(np.uint8)]
    colors[np.isnan(fractions)] = 48
    return colors


def boxes(
    left: Array | float, right: Array | float, top: Array | float, bottom: Array | float
) -> Array:
    """Return (boxes, 4, 2): the corners of rectangles whose sides broadcast together."""
    left, right, top, bottom = (
        one.ravel() for one in np.broadcast_arrays(left, right, top, bottom)
    )
    corners = [[left, top], [right, top], [right, bottom], [left, bottom]]
    return np.array(corners).transpose(2, 0, 1)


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
