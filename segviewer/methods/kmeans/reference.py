"""k-means as on a slide (Lloyd, 1982). The tests hold `run.py` to it, step by step."""

from collections.abc import Iterator

import numpy as np

from segviewer.core.arrays import Array, Doubles


def kmeans(
    points: Doubles, centres: Doubles, epsilon: float = 0
) -> Iterator[tuple[Array, Doubles]]:
    """Yield each point's cluster, and the centres, after every assignment.

    Both halves of a round lower the cost J = Σᵢ ‖xᵢ − μ_c(i)‖², so the rounds come to an end.
    """
    moved = np.inf
    while True:
        # Assign: c(i) = argminₖ ‖xᵢ − μₖ‖²
        distances = ((points[:, None] - centres[None]) ** 2).sum(axis=2)
        clusters = distances.argmin(axis=1)
        yield clusters, centres
        if moved <= epsilon:
            return
        # Update: μₖ = the mean of the xᵢ with c(i) = k, which is where ∂J/∂μₖ = 0.
        means = centres.copy()
        for cluster in np.unique(clusters):
            means[cluster] = points[clusters == cluster].mean(axis=0)
        moved = np.linalg.norm(means - centres, axis=1).max()
        centres = means
