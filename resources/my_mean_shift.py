"""My mean shift. segviewer runs this file again whenever it is saved."""

import numpy as np


def method(points, bandwidth=1.2):
    """The start of mean shift: a window on each point, which does not move yet."""
    # `points` has a row for each token and a column for each feature.
    places = points.astype(float)  # The centre of each window.
    yield clusters_of(places, bandwidth)  # Each yield is one step on the timeline.

    # Your turn: move each place to the mean of the points that are within `bandwidth` of it.
    # The points stay where they are. Yield after each shift, and repeat until no place moves.


def clusters_of(places, bandwidth):
    """Return each place's cluster, and their centres. Places within half a bandwidth are one."""
    clusters, centres = np.full(len(places), -1), []
    for index, place in enumerate(places):
        if clusters[index] < 0:
            is_near = np.linalg.norm(places - place, axis=1) < bandwidth / 2
            clusters[is_near & (clusters < 0)] = len(centres)
            centres.append(place)
    return clusters, np.array(centres)
