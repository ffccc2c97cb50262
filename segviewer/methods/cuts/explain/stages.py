"""The stages of a cut. Each says where the tokens lie on the plot, and how they are tinted.

The plot is a page from 0 to 1 across and up. `progress` runs from 0 to 1 through a stage.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from segviewer.core.arrays import Array, Bytes, Doubles
from segviewer.core.groups import group_means
from segviewer.core.text import number_text
from segviewer.graphs.sparse import degrees
from segviewer.methods.cuts.explain import charts
from segviewer.methods.cuts.explain.charts import LEFT, RIGHT, SHELF
from segviewer.methods.cuts.explain.colors import (
    NEUTRAL,
    SET_ASIDE,
    with_alpha,
)
from segviewer.methods.cuts.explain.matrix import Matrix
from segviewer.methods.cuts.explain.spectra import cut_step
from segviewer.render.drawing import Mark, Markers, Raster, Texts, heat_colors
from segviewer.views.segments import centre_marks
from segviewer.views.sight import Sight

GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Page:
    """The plot's size in pixels, and where each token lies on it in feature space."""

    size: Doubles
    home: Doubles


def eased(share: float) -> float:
    share = min(max(share, 0), 1)
    return share**2 * (3 - 2 * share)


@dataclass(frozen=True, eq=False)
class Stage:
    """The tokens at home in feature space. Other stages move them, and `nodes` are in play."""

    sight: Sight
    nodes: Array
    seconds: ClassVar[float] = 1.1
    arrival: ClassVar[float] = 1  # The share of those that the tokens take to get there.
    is_home: ClassVar[bool] = True
    has_edges: ClassVar[bool] = False

    @property
    def caption(self) -> str:
        return ""

    def places(self, page: Page) -> Doubles:
        return page.home

    def tints(self, progress: float) -> Bytes | None:
        return None

    def parts(self, progress: float) -> Array:
        """Return a number for each token. An edge between two different ones is cut."""
        return self.sight.snapshot.token_labels

    def marks(self, page: Page, progress: float) -> list[Mark]:
        return []

    def rasters(self, page: Page, alpha: float) -> list[Raster]:
        return []

    def _tinted(self, colors: Array, cover: float = 0.76) -> Bytes:
        """Tint the nodes in play, so that the image just shows through, and dim the others."""
        snapshot = self.sight.snapshot
        tints = np.tile(np.array([*SET_ASIDE, 160], np.uint8), (snapshot.tokens.count, 1))
        tints[self.nodes] = with_alpha(colors, 1 if snapshot.backdrop is None else cover)
        return tints

    def _as_segments(self) -> Bytes:
        """A wash of a mean colour would only dull the image, so there the outlines do the work."""
        snapshot = self.sight.snapshot
        return self._tinted(
            snapshot.segment_colors(self.nodes), 0.45 if snapshot.uses_palette else 0
        )

    def _placed(self, xs: Array, ys: Array) -> Doubles:
        """Place the nodes in play. The others wait on a shelf, region by region."""
        labels = self.sight.snapshot.token_labels

        def shelved() -> Doubles:
            places = np.zeros((len(labels), 2))
            others = np.setdiff1d(np.arange(len(labels)), self.nodes, assume_unique=True)
            others = others[np.argsort(labels[others], kind="stable")]
            places[others, 0] = np.linspace(LEFT, min(LEFT + len(others) / 80, RIGHT), len(others))
            places[others, 1] = np.interp(others * GOLDEN % 1, [0, 1], SHELF)
            return places

        places = self.sight.remembered(("shelf", len(self.nodes)), shelved).copy()
        places[self.nodes, 0], places[self.nodes, 1] = xs, ys
        return places

    def _shelf_marks(self) -> list[Mark]:
        if len(self.nodes) == self.sight.snapshot.tokens.count:
            return []
        place = np.array([[LEFT - 0.02, np.mean(SHELF)]])
        return [Texts("shelf", place, ["the rest"], NEUTRAL, "right", 0.9)]


class Joined(Stage):
    """The graph. Pixels are too many for their edges to show, so they show their degrees."""

    seconds, arrival, has_edges = 1.6, 0.7, True

    def tints(self, progress: float) -> Bytes | None:
        snapshot = self.sight.snapshot
        if snapshot.backdrop is None:
            return None
        if not snapshot.tokens.kind.on_grid:
            return self._tinted(snapshot.own_colors(self.nodes) * 0.75, 0.9)
        own = self.sight.remembered("degrees", lambda: degrees(cut_step(self.sight).graph.weights))
        return self._tinted(heat_colors(own / (own.max() or 1)))


class InMatrix(Stage):
    """Each token beside its row of W."""

    seconds, arrival, is_home = 1.5, 0.7, False

    @property
    def caption(self) -> str:
        return "W holds the weights. D holds each row's sum on its diagonal."

    def places(self, page: Page) -> Doubles:
        return Matrix(self.sight, page.size).row_heads()

    def marks(self, page: Page, progress: float) -> list[Mark]:
        return Matrix(self.sight, page.size).marks()

    def rasters(self, page: Page, alpha: float) -> list[Raster]:
        return [Matrix(self.sight, page.size).raster(alpha)]


@dataclass(frozen=True, eq=False)
class Apart(Stage):
    """The two sides of a cut are pulled apart, so that the edges between them show."""

    value: float
    colors: tuple[tuple[int, ...], ...] | None = (
        None  # Of the two labels, before they are segments.
    )
    seconds, arrival, is_home, has_edges = 1.9, 0.65, False, True

    @property
    def caption(self) -> str:
        return "The two sides, pulled apart. The red edges are cut."

    def places(self, page: Page) -> Doubles:
        home, is_right = page.home[self.nodes], self._is_second()
        xs = fitted(home[:, 0], 0.06, 0.4)
        if is_right.all():
            return page.home
        if xs[is_right].mean() < xs[~is_right].mean():
            is_right = ~is_right
        xs[is_right] += 0.94 - xs[is_right].max()
        return self._placed(xs, fitted(home[:, 1], 0.14, 0.84))

    def _is_second(self) -> Array:
        labels = self.sight.snapshot.token_labels[self.nodes]
        return np.asarray(labels == labels.max())

    def tints(self, progress: float) -> Bytes:
        if self.colors is None:
            return self._as_segments()
        return self._tinted(np.array(self.colors)[self._is_second().astype(np.intp)], 0.7)

    def marks(self, page: Page, progress: float) -> list[Mark]:
        words = f"cut = {number_text(self.value)}" if self.value else "No edge joins them: cut = 0"
        numbers = [] if self.colors else number_marks(self, page, 0.9)
        return [charts.title(words), *self._shelf_marks(), *numbers]


def fitted(values: Array, low: float, high: float) -> Doubles:
    """Stretch values over a range. Equal ones go to its middle."""
    if not np.ptp(values):
        return np.full(len(values), (low + high) / 2)
    return np.asarray(low + (high - low) * (values - values.min()) / np.ptp(values))


def number_marks(stage: Stage, page: Page, height: float | None = None) -> list[Mark]:
    """Number the segments in play: at the middle of their points, or above it at a `height`."""
    snapshot = stage.sight.snapshot
    planes = np.ascontiguousarray(stage.places(page).T, np.float32)
    labels = np.unique(snapshot.token_labels[stage.nodes])
    middles = group_means(planes, snapshot.token_labels, snapshot.count + 1)[0][labels]
    if height is None:
        return centre_marks("centres", middles, labels, snapshot)
    places = np.column_stack(
        [middles[:, 0].clip(LEFT + 0.08, RIGHT - 0.08), [height] * len(labels)]
    )
    return [Markers("numbers", places, snapshot.colors[labels], 19, texts=[str(n) for n in labels])]
