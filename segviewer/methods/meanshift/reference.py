"""Mean shift as on a slide: slow, plain, and what the tests hold the fast version to.

The equations' numbers are those of Comaniciu and Meer, "Mean shift: a robust approach toward
feature space analysis" (2002). `x` is (points, axes), and `y` is one place. `h` is the bandwidth.
For the joint domain, give `x` a last two columns of position, and their bandwidth as `h_s`.
"""

import numpy as np

from segviewer.core.arrays import Array

# The profile k of each kernel (equations 4 and 6), and g = −k′ (13), up to a constant factor.
K = {"epanechnikov": lambda r: np.maximum(1 - r, 0), "gaussian": lambda r: np.exp(-r / 2)}
G = {"epanechnikov": lambda r: 1.0 * (r <= 1), "gaussian": lambda r: np.exp((r.min() - r) / 2)}


def distances(y: Array, x: Array, h: float, h_s: float | None) -> list[Array]:
    """‖(y − xᵢ) / h‖². The joint domain has one for features and one for position (35)."""
    parts = [(y - x) / h] if h_s is None else [(y - x)[:, :-2] / h, (y - x)[:, -2:] / h_s]
    return [(part**2).sum(axis=1) for part in parts]


def density(y: Array, x: Array, h: float, kernel: str, h_s: float | None = None) -> float:
    """The sum of one bump on each point (11)."""
    return float(np.prod([K[kernel](r) for r in distances(y, x, h, h_s)], axis=0).sum())


def window_mean(y: Array, x: Array, h: float, kernel: str, h_s: float | None = None) -> Array:
    """Where one shift takes y (20). Less y, this is the mean shift vector (17)."""
    weights = np.prod([G[kernel](r) for r in distances(y, x, h, h_s)], axis=0)
    return np.asarray(weights @ x / weights.sum()) if weights.any() else y


def climb(
    y: Array, x: Array, h: float, kernel: str, h_s: float | None = None, tolerance: float = 1e-6
) -> Array:
    """Shift until the window rests, and return where."""
    while np.linalg.norm((mean := window_mean(y, x, h, kernel, h_s)) - y) > tolerance * h:
        y = mean
    return y


def mean_shift(x: Array, h: float, kernel: str) -> tuple[Array, Array]:
    """Return each point's cluster, and the modes. Ends closer than h / 2 are one mode."""
    ends = np.array([climb(point, x, h, kernel) for point in x])
    clusters = np.full(len(x), -1)
    modes: list[Array] = []
    for i in np.argsort([-density(end, x, h, kernel) for end in ends]):
        if clusters[i] < 0:
            clusters[(clusters < 0) & (np.linalg.norm(ends - ends[i], axis=1) < h / 2)] = len(modes)
            modes.append(ends[i])
    return clusters, np.array(modes)
