"""The numbers behind a cut's charts: every cut along one eigenvector, and a split's parts."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from segviewer.core.arrays import Array, Doubles
from segviewer.graphs.sparse import pieces, subgraph
from segviewer.methods.cuts.splitting import CutStep, Split
from segviewer.methods.ncut.thresholds import ThresholdCuts, threshold_cuts
from segviewer.views.sight import Sight

_CURVE_BINS = 250
_LEAST_DRAWN_NCUT = 1e-12


@dataclass(frozen=True)
class Profile:
    """Every cut of one region along its second eigenvector. `threshold` is the run's own."""

    title: str
    nodes: Array
    vector: Doubles
    cuts: ThresholdCuts
    threshold: float

    @property
    def nbytes(self) -> int:
        return 7 * self.vector.nbytes

    def sums_at(self, threshold: float) -> tuple[float, float, float, float]:
        """Return cut(A, B), assoc(A, V), assoc(B, V) and Ncut."""
        at = self.cuts.position(threshold)
        cut, first, second = self.cuts.cut[at], self.cuts.assoc_a[at], self.cuts.assoc_b[at]
        return cut, first, second, cut / first + cut / second

    def decades(self) -> Doubles:
        """Return a few powers of ten, from 1 down to one under the least Ncut."""
        lowest = min(np.floor(np.log10(max(self.cuts.ncut.min(), _LEAST_DRAWN_NCUT))), -1)
        step = np.ceil(-lowest / 4)
        return np.asarray(10 ** -np.arange(0, step - lowest, step))

    def staircase(self) -> Doubles:
        """Return (corners, 2) of threshold and Ncut. Where stairs crowd, the lowest is kept."""
        thresholds, ncuts = self.cuts.thresholds, self.cuts.ncut
        shares = (thresholds[:-1] - thresholds[0]) / (np.ptp(thresholds) or 1)
        bins = ((shares + np.linspace(0, 1, len(shares))) * _CURVE_BINS).astype(np.intp)
        firsts = np.flatnonzero(np.diff(bins, prepend=-1))
        lowest = np.repeat(np.minimum.reduceat(ncuts, firsts), np.diff(firsts, append=len(bins)))
        kept = np.flatnonzero((ncuts == lowest) | (np.diff(bins, append=-1) != 0))
        across = np.column_stack([thresholds[kept], thresholds[kept + 1]]).ravel()
        return np.column_stack([across, np.maximum(ncuts[kept], _LEAST_DRAWN_NCUT).repeat(2)])


def cut_step(sight: Sight) -> CutStep:
    return cast(CutStep, sight.snapshot.method_step)


def split_in_view(sight: Sight) -> Split | None:
    """Return the split that this step has just made."""
    step = sight.snapshot.step
    return step.splits[-1] if isinstance(step, CutStep) and step.kind == "split" else None


def profile_of(sight: Sight) -> Profile | None:
    """Return the profile of the split in view, or else of the first, or of the whole graph."""
    step = sight.snapshot.method_step
    if not isinstance(step, CutStep):
        return None
    on_eigenvectors = (split for split in step.splits if split.eigenvectors is not None)
    split = split_in_view(sight) or next(on_eigenvectors, None)

    def compute() -> Profile | None:
        if split is not None:
            if split.eigenvectors is None or split.threshold is None:
                return None
            title, nodes = f"Split {step.splits.index(split) + 1}", split.nodes
            vector, threshold = split.eigenvectors[:, 1], split.threshold
        elif (
            step.eigenvectors is None
            or step.eigenvectors.shape[1] < 2
            or pieces(step.graph.weights)[1] > 1
        ):
            return None
        else:
            title, nodes = "Whole graph", np.arange(len(step.eigenvectors))
            vector, threshold = step.eigenvectors[:, 1], 0.0
        cuts = threshold_cuts(subgraph(step.graph.weights, nodes), vector)
        return Profile(title, nodes, vector, cuts, threshold)

    return sight.remembered("profile", compute)
