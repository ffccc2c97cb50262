"""How marks look: each becomes a few plain shapes, in logical pixels, for any painter."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from segviewer.core.arrays import Array, Bytes, Doubles
from segviewer.render.drawing import Color, Label, Lines, Mark, Markers, Polygons, Texts
from segviewer.render.palette import brightness
from segviewer.render.trails import (
    HALO_ALPHA,
    HALO_PIXELS,
    THINNEST,
    arrow_heads,
    as_rgba,
    faded_pieces,
)

DASHES = 2, 2.5  # In widths of the line.
TEXT_HALO_PIXELS = 4
_FAR = 1e5  # Rasterisers give up on coordinates much larger than a screen.
_BADGE_PIXELS = 18
_MOST_DOTS_AVOIDED = 100
_ALIGNED = {"left": 0, "centre": 0.5, "right": 1}
_DIAMOND = np.array([(-1, 0), (0, -1), (1, 0), (0, 1)])
_BLACK, _WHITE = np.array([(21, 23, 26, 255), (255, 255, 255, 255)], np.uint8)


class Pen(NamedTuple):
    """A line's width and colours. Here, colours are RGBA rows: one for each item, or one in all."""

    colors: Bytes
    width: float


@dataclass(frozen=True, eq=False)
class Circles:
    centres: Array
    radius: float
    fill: Bytes | None
    pen: Pen


@dataclass(frozen=True, eq=False)
class Outlines:
    """Closed shapes, each (corners, 2), painted in order."""

    corners: Array | Sequence[Array]
    fill: Bytes
    pen: Pen | None


@dataclass(frozen=True, eq=False)
class Strokes:
    """Open paths with round ends, as (paths, points, 2). They break at a point that is NaN."""

    paths: Array
    pen: Pen
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Words:
    """A text `size` pixels tall. (x, y) is halfway up it, and the share `along` of its width."""

    text: str
    x: float
    y: float
    color: Bytes
    along: float
    size: float
    halo: Bytes | None = None
    bold: bool = False


Shape: TypeAlias = Circles | Outlines | Strokes | Words


@dataclass
class Shaper:
    """Gives the shapes of one view's marks, which it must be shown in order.

    A point is at point × `scale` + `offset` on the screen.
    room: the left, top, right and bottom that labels stay within.
    text_size, text_width: the usual text's height, and a function for its width.
    """

    scale: Sequence[float] | Doubles
    offset: Sequence[float] | Doubles
    room: tuple[float, float, float, float]
    ink: tuple[int, ...]
    paper: tuple[int, ...]
    text_size: float
    text_width: Callable[[str], float]
    enlargement: float = 1
    _few_dots: Array = field(default_factory=lambda: np.empty((0, 2)), init=False)

    def shapes(self, mark: Mark) -> Iterator[Shape]:
        match mark:
            case Markers():
                return self._markers(mark)
            case Lines():
                return self._lines(mark)
            case Polygons():
                return self._polygons(mark)
            case Texts():
                return self._texts(mark)
            case Label():
                return self._label(mark)

    def on_screen(self, points: Array) -> Array:
        return np.asarray(points * np.asarray(self.scale) + self.offset).clip(-_FAR, _FAR)

    def _rgba(self, colors: Array | Color) -> Bytes:
        return as_rgba(colors, self.ink)

    def _markers(self, mark: Markers) -> Iterator[Shape]:
        scale, colors = self.enlargement, self._rgba(mark.colors)
        points, radius = self.on_screen(mark.points), mark.size * scale / 2
        if mark.texts and mark.shape == "dot":
            yield from self._badges(points, radius, colors, mark.texts)
            return
        if mark.shape == "dot" and len(self._few_dots) < len(points) <= _MOST_DOTS_AVOIDED:
            self._few_dots = points
        for pen in self._edges(mark.shape, colors):
            if mark.shape == "diamond":
                yield Outlines(points[:, None] + radius * _DIAMOND, colors, pen)
            else:
                yield Circles(points, radius, colors if mark.shape == "dot" else None, pen)
        if mark.texts:
            size = _BADGE_PIXELS * scale / 2
            sides = _clear_sides(points, self._few_dots, scale)
            yield from self._badges(
                points + (radius + size + scale) * sides, size, colors, mark.texts
            )

    def _edges(self, shape: str, colors: Bytes) -> list[Pen]:
        """Return the pens that outline a marker, the widest first."""
        scale, opacities = self.enlargement, colors[:, 3] / 255
        if shape == "dot":
            return [Pen(_faded(self._rgba(None), opacities / 2), 1)]
        if shape == "pin":
            return [Pen(_against(colors), 5 * scale), Pen(colors, 2.4 * scale)]
        halo = Pen(_faded(self._rgba(self.paper), opacities), 4 * scale)
        if shape == "ring":
            return [halo, Pen(colors, 2 * scale)]
        return [halo, Pen(_faded(self._rgba(None), opacities), 1.5 * scale)]

    def _badges(
        self, points: Array, radius: float, colors: Bytes, texts: Sequence[str]
    ) -> Iterator[Shape]:
        """Discs in the marks' colours, each with its text in black or white."""
        colors, scale = np.broadcast_to(colors, (len(points), 4)), self.enlargement
        inks = _against(colors)
        rims = _faded(_against(inks), 0.8)
        for index, ((x, y), text) in enumerate(zip(points.tolist(), texts, strict=True)):
            one = slice(index, index + 1)
            for pen in Pen(rims[one], 3.2 * scale), Pen(inks[one], 1.2 * scale):
                yield Circles(points[one], radius, colors[one], pen)
            size = radius * min(1.3, 2.3 / max(len(text), 1))
            yield Words(text, x, y, inks[index], 0.5, size, bold=True)

    def _lines(self, mark: Lines) -> Iterator[Shape]:
        paths, colors = self.on_screen(mark.paths), self._rgba(mark.colors)
        if paths.shape[1] < 2:
            return
        width = mark.width * self.enlargement
        pieces = list(faded_pieces(paths)) if mark.fade else [(paths, 1.0)]
        if mark.arrows:
            pieces.append((arrow_heads(paths, width), 1))
        for piece, strength in pieces:
            pen = Pen(_faded(colors, strength), width * (THINNEST + (1 - THINNEST) * strength))
            if mark.halo:
                halo = _faded(self._rgba(self.paper), HALO_ALPHA * pen.colors[:, 3] / 255)
                yield Strokes(piece, Pen(halo, pen.width + HALO_PIXELS))
            yield Strokes(piece, pen, mark.dashed)
        middles = (paths[:, (paths.shape[1] - 1) // 2] + paths[:, paths.shape[1] // 2]) / 2
        lengths = np.linalg.norm(paths[:, -1] - paths[:, 0], axis=1)
        for (x, y), length, text in zip(middles.tolist(), lengths, mark.texts, strict=False):
            if length > self.text_width(text) + 24:  # Or it would hide its own line.
                yield self._haloed(text, x, y, None, 0.5)

    def _polygons(self, mark: Polygons) -> Iterator[Shape]:
        pen = None if mark.edge is None else Pen(self._rgba(mark.edge), 1)
        yield Outlines([self.on_screen(one) for one in mark.corners], self._rgba(mark.colors), pen)

    def _texts(self, mark: Texts) -> Iterator[Shape]:
        colors = np.broadcast_to(self._rgba(mark.colors), (len(mark.texts), 4))
        size, halo = self.text_size * mark.scale, self._rgba(self.paper)[0] if mark.halo else None
        points = self.on_screen(mark.points).tolist()
        for (x, y), text, color in zip(points, mark.texts, colors, strict=True):
            yield Words(text, x, y, color, _ALIGNED[mark.align], size, halo)

    def _label(self, mark: Label) -> Iterator[Shape]:
        (x, y), (left, top, right, bottom) = self.on_screen(mark.point).tolist(), self.room
        if left - 40 <= x <= right + 40 and top - 40 <= y <= bottom + 40:
            x = max(left + 4, min(x + 9, right - self.text_width(mark.name) - 6))
            y = max(top + 0.6 * self.text_size, min(y - 11, bottom - 11))
            yield self._haloed(mark.name, x, y, mark.color, 0)

    def _haloed(self, text: str, x: float, y: float, color: Color, along: float) -> Words:
        ink, paper = self._rgba(color)[0], self._rgba(self.paper)[0]
        return Words(text, x, y, ink, along, self.text_size, paper)


def _against(colors: Bytes) -> Bytes:
    """Return black or white, whichever shows on each colour."""
    is_light = brightness(colors) > 140
    return _faded(np.where(is_light[:, None], _BLACK, _WHITE), colors[:, 3] / 255)


def _faded(colors: Bytes, shares: Array | float) -> Bytes:
    opacities = np.rint(colors[:, 3] * np.asarray(shares, float))
    faded = np.broadcast_to(colors, (len(opacities), 4)).copy()
    faded[:, 3] = opacities
    return faded


def _clear_sides(pins: Array, dots: Array, scale: float) -> Array:
    """Return a direction for each pin's disc. It turns smoothly away from other pins, and dots."""
    apart = (pins[:, None] - np.concatenate([pins, dots])) / scale
    distances = np.linalg.norm(apart, axis=2, keepdims=True)
    pushes = apart / (distances + 3) * np.exp(-((distances / 36) ** 2))
    directions = 0.2 * np.array([1, -1]) + pushes.sum(axis=1)
    return np.asarray(directions / (np.linalg.norm(directions, axis=1, keepdims=True) + 1e-9))
