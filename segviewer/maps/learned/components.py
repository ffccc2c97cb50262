"""Principal components: the few directions in which descriptors differ most."""

import base64
from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Array, Floats
from segviewer.maps.learned.network import WIDTH


class Components(NamedTuple):
    """`mean` is (values,), and `axes` is (components, values), the widest first."""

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


def principal_components(descriptors: Array, count: int, places: Array | None = None) -> Components:
    """Fit to (samples, values). Each axis points the way of its longer tail.

    With `places`, (samples, 2), the axes avoid the two directions in which descriptors drift down
    and across a picture. Those tell top from bottom and left from right, whatever is there.
    """
    mean = descriptors.mean(axis=0, dtype=np.float64)
    centred = descriptors - mean
    if places is not None:
        drifts = np.linalg.lstsq(places - places.mean(axis=0), centred)[0]
        centred -= centred @ np.linalg.pinv(drifts) @ drifts
    axes = np.linalg.eigh(centred.T @ centred)[1].T[::-1][:count]
    along = centred @ axes.T
    axes = np.where((along * along * along).sum(axis=0)[:, None] < 0, -axes, axes)
    return Components(mean.astype(np.float32), axes.astype(np.float32))
