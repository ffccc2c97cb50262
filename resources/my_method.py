"""My method. segviewer runs this file again whenever it is saved."""

import numpy as np


def method(points, k=4, seed=0):
    """The start of k-means: pick centres, and give each point to the nearest."""
    # `points` has a row for each token and a column for each feature.
    # An argument with a number as its default gets a slider.
    random = np.random.default_rng(seed)
    centres = points[random.choice(len(points), k)]

    distances = ((points[:, None] - centres[None]) ** 2).sum(axis=2)
    clusters = distances.argmin(axis=1)  # For each point, a cluster from 0.
    yield clusters, centres  # Each yield is one step on the timeline.

    # Your turn: move each centre to the mean of its points, and repeat until none moves.
