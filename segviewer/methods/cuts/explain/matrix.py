"""The matrix W as a picture, beside the degrees on D's diagonal. A small one shows its numbers."""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats, sample_indices
from segviewer.core.text import number_text
from segviewer.graphs.sparse import degrees
from segviewer.methods.cuts.explain.colors import NEUTRAL
from segviewer.methods.cuts.explain.edges import is_small, node_names, weight_text
from segviewer.methods.cuts.explain.spectra import cut_step
from segviewer.render.drawing import Mark, Polygons, Raster, Texts, boxes, heat_colors
from segviewer.render.palette import brightness
from segviewer.render.viewport import Viewport
from segviewer.views.explanation import Sketch
from segviewer.views.sight import Sight

_MOST_CELLS = 220
# In pixels: the room around W, and the width that a cell needs for its number.
_LEFT, _TOP, _RIGHT, _BOTTOM, _CELL = 38, 46, 70, 42, 38


@dataclass(frozen=True, eq=False)
class Matrix:
    """W laid out on a page from 0 to 1, which is `size` pixels wide and tall."""

    sight: Sight
    size: Doubles

    @property
    def order(self) -> Array:
        """The token of each row: by the segment that it ends in, unless the rows have names."""
        snapshot = self.sight.snapshot
        if is_small(snapshot):
            return np.arange(snapshot.tokens.count)
        last = snapshot.final or snapshot
        within = () if last.eigenvectors is None else (last.eigenvectors[:, :2][:, -1],)
        return last.memory.get("rows", lambda: np.lexsort((*within, last.token_labels)))

    @property
    def side(self) -> float:
        return max(float((self.size - [_LEFT + _RIGHT, _TOP + _BOTTOM]).min()), 10)

    def on_page(self, across: Array | float, down: Array | float) -> Doubles:
        """Turn pixels from W's top left corner into (..., 2) on the page."""
        spare = (self.size - [_LEFT + _RIGHT, _TOP + _BOTTOM] - self.side) / 2
        x, y = np.broadcast_arrays(spare[0] + _LEFT + across, spare[1] + _TOP + down)
        return np.stack([x / self.size[0], 1 - y / self.size[1]], axis=-1)

    def row_heads(self) -> Doubles:
        """Return (tokens, 2): the place beside each token's row."""
        rows = np.empty(len(self.order))
        rows[self.order] = (np.arange(len(rows)) + 0.5) / len(rows)
        return self.on_page(-11, rows * self.side)

    def raster(self, alpha: float = 1) -> Raster:
        cells = self._cells()
        pixels = np.dstack([heat_colors(cells), np.where(cells > 0, 255, 26) * alpha])
        pixels[cells == 0, :3] = NEUTRAL
        (left, top), (across, up) = self.on_page(0, 0), self.side / len(cells) / self.size
        return Raster(pixels.astype(np.uint8), Viewport(left, top, across, -up, *cells.shape))

    def marks(self) -> list[Mark]:
        side, shares = self.side, np.linspace(0, 1, 33)
        key = side * (0.25 + 0.5 * shares)
        return [
            Texts(
                "matrix names", self.on_page(np.array([side / 2, side + 34]), -32), "WD", scale=1.2
            ),
            Polygons(
                "key",
                self._boxes(key[:-1], key[1:] + 1, side + 9, side + 17),
                heat_colors(shares[:-1]),
            ),
            Texts(
                "key numbers",
                self.on_page(key[::16], side + 29),
                ["0", "weight", "1"],
                scale=0.9,
            ),
            *(self._numbers() if is_small(self.sight.snapshot) else self._degree_bars()),
        ]

    def sketch(self) -> Sketch:
        """Return it all as a small picture, with the segments' colours beside the rows."""
        shown = self.order[sample_indices(len(self.order), _MOST_CELLS)]
        edges = np.linspace(0, self.side, len(shown) + 1)
        strip = self._boxes(-15, -5, edges[:-1], edges[1:] + 0.7)
        heads = Polygons("rows", strip, self.sight.snapshot.segment_colors(shown))
        return Sketch([*self.marks(), heads], (0, 1, 1, 0), rasters=[self.raster()])

    def _cells(self) -> Floats:
        """Where several tokens share a cell, it shows their strongest edge."""

        def compute() -> Floats:
            count = len(self.order)
            side, cells = min(count, _MOST_CELLS), np.empty(count, np.intp)
            cells[self.order] = np.arange(count) * side // count
            rows, strongest = sample_indices(count, 8000), np.zeros((side, side), np.float32)
            edges = cut_step(self.sight).graph.weights[rows].tocoo()
            np.maximum.at(strongest, (cells[rows[edges.row]], cells[edges.col]), edges.data)
            return np.maximum(strongest, strongest.T)

        return self.sight.remembered("matrix", compute)

    def _numbers(self) -> list[Mark]:
        weights = cut_step(self.sight).graph.weights
        cells, count = weights.toarray().ravel(), weights.shape[0]
        middles, scale = (np.arange(count) + 0.5) * self.side / count, self.side / count / _CELL
        places = self.on_page(middles, middles[:, None]).reshape(-1, 2)
        inks = np.where(brightness(heat_colors(cells))[:, None] > 140, [20] * 3, [255] * 3)
        inks[cells == 0] = NEUTRAL
        names, sums = node_names(count), [number_text(one) for one in degrees(weights)]
        return [
            Texts("W", places, [weight_text(one) for one in cells], inks, scale=min(scale, 1.2)),
            Texts("D", self.on_page(self.side + 34, middles), sums, scale=min(scale, 1.1)),
            Texts("row names", self.on_page(-27, middles), names),
            Texts("column names", self.on_page(middles, -11), names),
        ]

    def _degree_bars(self) -> list[Mark]:
        own = self.sight.remembered("degrees", lambda: degrees(cut_step(self.sight).graph.weights))
        count = min(len(own), _MOST_CELLS // 2)
        shown = own[self.order[np.arange(count) * len(own) // count]]
        edges, start = np.linspace(0, self.side, count + 1), self.side + 12
        ends = start + 44 * shown / (own.max() or 1)
        outline = self.on_page(np.r_[start, ends.repeat(2), start], edges.repeat(2))
        scale = self.on_page(np.array([start, start + 44]), -10)
        return [
            Polygons("D", [outline], NEUTRAL),
            Texts("D's scale", scale, ["0", number_text(own.max(), 2)], scale=0.8),
        ]

    def _boxes(self, *sides: Array | float) -> Doubles:
        corners = boxes(*sides)
        return self.on_page(corners[..., 0], corners[..., 1])
