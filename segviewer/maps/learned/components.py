"""Principal components: the few directions in which descriptors differ most."""

import base64
from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Array, Bools, Doubles, Floats
from segviewer.maps.learned.network import WIDTH

_ALIKE_PAIRS = 0.65  # A line across a picture parts at most a third of the pairs.


class Components(NamedTuple):
    """The principal components of some descriptors.

    `mean` is (values,), and `axes` is (components, values), the widest first.
    """

    mean: Floats
    axes: Floats

    @classmethod
    def from_text(cls, text: str) -> "Components":
        rows = np.frombuffer(base64.b64decode(text), "<f2").reshape(-1, WIDTH).astype(np.float32)
        return cls(rows[0], rows[1:])

    def as_text(self) -> str:
        """Return the mean and the axes as little-endian half-precision numbers, in Base64."""
        return base64.b64encode(np.vstack(self).astype("<f2").tobytes()).decode()

    def first(self, count: int) -> "Components":
        return self._replace(axes=self.axes[:count])

    def project(self, descriptors: Floats) -> Floats:
        """Turn (..., values) into planes, (components, ...)."""
        return np.asarray(np.tensordot(self.axes, descriptors - self.mean, (1, -1)), np.float32)


def drifts(descriptors: Floats, included: Bools) -> Doubles:
    """Return (2, values): how a grid's descriptors change down it and across it, whatever is there.

    Each is the mean difference of patches a quarter of the picture apart. The most unlike pairs
    are left out, as they lie on different things: two halves of a picture are no drift.
    """
    found = np.zeros((2, descriptors.shape[2]))
    for axis in 0, 1:
        lines, valid = descriptors.swapaxes(0, axis), included.swapaxes(0, axis)
        apart = max(1, len(lines) // 4)
        differences = (lines[apart:] - lines[:-apart])[valid[apart:] & valid[:-apart]]
        if len(differences):
            squares = (differences * differences).sum(axis=1)
            found[axis] = differences[squares <= np.quantile(squares, _ALIKE_PAIRS)].mean(axis=0)
    return found


def principal_components(
    descriptors: Array, count: int, avoided: Array | None = None
) -> Components:
    """Fit to (samples, values), at right angles to any `avoided` directions.

    Each axis points the way of its longer tail.
    """
    mean = descriptors.mean(axis=0, dtype=np.float64)
    centred = descriptors - mean
    if avoided is not None:
        centred -= centred @ np.linalg.pinv(avoided) @ avoided
    axes = np.linalg.eigh(centred.T @ centred)[1].T[::-1][:count]
    along = centred @ axes.T
    axes = np.where((along * along * along).sum(axis=0)[:, None] < 0, -axes, axes)
    return Components(mean.astype(np.float32), axes.astype(np.float32))
