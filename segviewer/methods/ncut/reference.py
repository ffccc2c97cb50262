"""Normalized cut as on a slide (Shi and Malik, 2000). The tests hold `run.py` to it.

`weights` is W, as a dense matrix, and D has its row sums on the diagonal.
"""

import numpy as np

from segviewer.core.arrays import Bools, Doubles


def ncut(weights: Doubles, side: Bools) -> float:
    """Ncut(A, B) = cut(A, B) / assoc(A, V) + cut(A, B) / assoc(B, V)."""
    cut = weights[side][:, ~side].sum()
    return float(cut / weights[side].sum() + cut / weights[~side].sum())


def eigenpairs(weights: Doubles) -> tuple[Doubles, Doubles]:
    """Solve (D − W)x = λDx. With z = D^½ x it is the ordinary D^−½ (D − W) D^−½ z = λz."""
    degrees = weights.sum(axis=1)
    roots = np.sqrt(degrees)[:, None]
    values, vectors = np.linalg.eigh((np.diag(degrees) - weights) / roots / roots.T)
    return values, vectors / roots


def split(weights: Doubles) -> Bools:
    """Cut the second eigenvector at the threshold of least Ncut. The first is constant."""
    x = eigenpairs(weights)[1][:, 1]
    sides = [x <= threshold for threshold in np.unique(x)[:-1]]
    return np.asarray(min(sides, key=lambda side: ncut(weights, side)))


def k_way_points(weights: Doubles, k: int) -> Doubles:
    """Return what k-means is given: the first k eigenvectors' rows, at unit length.

    A region's rows lie along one ray from the origin (Ng, Jordan and Weiss, 2002).
    """
    rows = eigenpairs(weights)[1][:, :k]
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))
