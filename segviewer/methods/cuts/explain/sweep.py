"""The stages on one axis: an eigenvector, the threshold that sweeps it, and the split."""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Bytes, Doubles
from segviewer.methods.cuts.explain import charts
from segviewer.methods.cuts.explain.charts import BAND, Scale
from segviewer.methods.cuts.explain.colors import (
    SIDE_A,
    SIDE_B,
    signed_colors,
)
from segviewer.methods.cuts.explain.spectra import Profile
from segviewer.methods.cuts.explain.stages import GOLDEN, Page, Stage, eased, fitted, number_marks
from segviewer.render.drawing import Mark

_SWEEP_SHARE = 0.72  # Of the stage. In the rest, the threshold goes back to the one chosen.


@dataclass(frozen=True, eq=False)
class OnAxis(Stage):
    """Each node at its value, such as an eigenvector's, under a chart. `ends` colour the values."""

    values: Doubles
    name: str
    chart: tuple[Mark, ...] = ()
    ends: tuple[tuple[int, ...], ...] = SIDE_A, SIDE_B
    top: float = BAND[1] - 0.02
    seconds, arrival, is_home, has_edges = 1.9, 0.65, False, True

    @property
    def caption(self) -> str:
        is_even = Scale.of(self.values).knee is None
        return (
            "Height only keeps the points apart."
            if is_even
            else "Far from 0, the scale is logarithmic."
        )

    def places(self, page: Page) -> Doubles:
        heights = page.home[self.nodes, 1]
        heights = heights if np.ptp(heights) else self.nodes * GOLDEN % 1
        return self._placed(Scale.of(self.values)(self.values), fitted(heights, BAND[0], self.top))

    def tints(self, progress: float) -> Bytes:
        key = "ramp", self.name
        return self.sight.remembered(
            key, lambda: self._tinted(signed_colors(self.values, self.ends))
        )

    def parts(self, progress: float) -> Array:
        return np.zeros(self.sight.snapshot.tokens.count, np.int8)

    def marks(self, page: Page, progress: float) -> list[Mark]:
        axis = charts.value_axis(Scale.of(self.values), self.name, self.ends)
        return [*axis, *self._shelf_marks(), *self.chart]


@dataclass(frozen=True, eq=False, kw_only=True)
class AtThreshold(OnAxis):
    """A threshold parts the nodes into A and B, under the curve of Ncut."""

    profile: Profile
    threshold: float

    def thresholds(self, progress: float) -> tuple[float, float]:
        """Return the threshold now, and the highest that has been tried."""
        return self.threshold, np.inf

    def parts(self, progress: float) -> Array:
        cuts, parts = self.profile.cuts, super().parts(progress)
        parts[self.nodes[cuts.order[cuts.position(self.thresholds(progress)[0]) + 1 :]]] = 1
        return parts

    def tints(self, progress: float) -> Bytes:
        return self._tinted(np.array([SIDE_A, SIDE_B])[self.parts(progress)[self.nodes]], 0.7)

    def marks(self, page: Page, progress: float) -> list[Mark]:
        stairs = self.sight.remembered("staircase", self.profile.staircase)
        chart = charts.ncut_chart(self.profile, stairs, *self.thresholds(progress))
        return [*super().marks(page, progress), *chart]


class Sweeping(AtThreshold):
    """The threshold passes over every value, and comes back to the one that is chosen."""

    seconds, arrival = 3.0, 0.12

    def thresholds(self, progress: float) -> tuple[float, float]:
        values, scale = self.profile.cuts.thresholds, Scale.of(self.values)
        if progress > _SWEEP_SHARE:
            back = eased((progress - _SWEEP_SHARE) / (0.8 * (1 - _SWEEP_SHARE)))
            x = scale(self.threshold) * back + scale(values[-1]) * (1 - back)
            return scale.value_at(float(x)), np.inf
        # Half of the time goes to the nodes and half to the gaps, so that neither flashes by.
        times = (np.linspace(0, 1, len(values)) + fitted(scale(values), 0, 1)) / 2
        now = scale.value_at(float(np.interp(progress / _SWEEP_SHARE, times, scale(values))))
        return now, now


class Parted(AtThreshold):
    """A and B become segments."""

    seconds, arrival = 1.0, 0.6

    def parts(self, progress: float) -> Array:
        return self.sight.snapshot.token_labels

    def tints(self, progress: float) -> Bytes:
        return self._as_segments()

    def marks(self, page: Page, progress: float) -> list[Mark]:
        return [*super().marks(page, progress), *number_marks(self, page, BAND[1] + 0.022)]
