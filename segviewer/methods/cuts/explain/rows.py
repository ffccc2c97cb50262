"""The stages of a k-way cut: the eigenvectors' rows as points, at unit length, and grouped."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from segviewer.core.arrays import Array, Bytes, Doubles
from segviewer.methods.cuts.explain import charts
from segviewer.methods.cuts.explain.colors import (
    NEUTRAL,
    signed_colors,
)
from segviewer.methods.cuts.explain.spectra import cut_step
from segviewer.methods.cuts.explain.stages import Page, Stage, number_marks
from segviewer.methods.ncut.run import directions
from segviewer.render.drawing import Lines, Mark, Texts


@dataclass(frozen=True, eq=False)
class AsRows(Stage):
    """Each token at its row of the first `count` eigenvectors, of which the plot shows two."""

    count: int
    seconds, arrival, is_home, has_edges = 1.7, 0.7, False, True
    title: ClassVar[str] = "Each token's row of {} eigenvectors is a point"

    @property
    def columns(self) -> list[int]:
        return [1, 2] if self.count > 2 else [1, 0]

    @property
    def caption(self) -> str:
        return f"2 of the {self.count} dimensions" if self.count > 2 else ""

    def rows(self) -> Doubles:
        vectors = cut_step(self.sight).eigenvectors
        assert vectors is not None
        shown = vectors[:, self.columns]
        return np.asarray(shown / np.abs(shown).max())

    def _on_page(self, rows: Array, page: Page) -> Doubles:
        return np.asarray([0.5, 0.47] + 0.39 * rows * page.size.min() / page.size)

    def places(self, page: Page) -> Doubles:
        return self._on_page(self.rows(), page)

    def tints(self, progress: float) -> Bytes:
        vectors = cut_step(self.sight).eigenvectors
        assert vectors is not None
        return self._tinted(signed_colors(vectors[:, 1]))

    def parts(self, progress: float) -> Array:
        return np.zeros(len(self.nodes), np.int8)

    def marks(self, page: Page, progress: float) -> list[Mark]:
        axes = self._on_page(1.08 * np.stack([-np.eye(2), np.eye(2)], axis=1), page)
        across, up = (f"eigenvector {column + 1}" for column in self.columns)
        return [
            Lines("axes", axes, NEUTRAL, arrows=True),
            Texts("across", axes[:1, 1] - [0, 0.035], [across], align="right", halo=True),
            Texts("up", axes[1:, 1] + [0.02, 0], [up], align="left", halo=True),
            charts.title(self.title.format(self.count)),
        ]


class AsDirections(AsRows):
    """The rows at unit length."""

    title = "Scale each row to length 1"

    def rows(self) -> Doubles:
        vectors = cut_step(self.sight).eigenvectors
        assert vectors is not None
        return self.sight.remembered(
            "directions", lambda: directions(vectors[:, : self.count])[:, self.columns]
        )

    def marks(self, page: Page, progress: float) -> list[Mark]:
        angles = np.linspace(0, 2 * np.pi, 97)
        circle = self._on_page(np.column_stack([np.cos(angles), np.sin(angles)]), page)
        return [Lines("unit circle", circle[None], (*NEUTRAL, 130)), *super().marks(page, progress)]


class Clustered(AsDirections):
    """k-means has grouped the directions."""

    seconds, arrival = 1.7, 0.45
    title = "k-means groups the rows"

    def tints(self, progress: float) -> Bytes:
        return self._tinted(self.sight.snapshot.segment_colors(self.nodes))

    def marks(self, page: Page, progress: float) -> list[Mark]:
        return [*super().marks(page, progress), *number_marks(self, page)]
