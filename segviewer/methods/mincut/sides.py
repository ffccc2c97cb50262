"""What two strokes teach about the tokens that they do not touch.

Each token is pulled to the side that it looks like and lies near. It can join a side only with
all the tokens on its shortest path to that side's stroke, so no islands or holes form (Gulshan
and others, 2010: geodesic star convexity). Both are edges of one network, which is cut exactly.
"""

import heapq
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from segviewer.core.arrays import Array, Bools, Doubles, Floats, Ints, sample_indices, spread
from segviewer.core.jit import jit
from segviewer.core.work import checkpoint, map_chunks
from segviewer.features.space import FeatureSpace

_MOST_EXAMPLES = 250  # Of each side.
_MOST_COMPARISONS = 20_000_000
_REACH, _ADVISORY_REACH = 1.5, 4.5  # Of a feature's spread: how far an example has a say.
_RIDGE = 0.075
_NEARNESS = 0.6  # The say of lying near a stroke, beside looking like it.
_PULL = 1.6
_LEAST_LENGTH = 0.01


class Sides(NamedTuple):
    """What the strokes say of every token.

    `leanings` are near 1 for the object and near −1 for the background.
    `pulls` are those in the units of the weights, and 0 under the strokes.
    `ties` is (2, pairs): if the first of a pair is background, the second must be too.
    """

    leanings: Doubles
    pulls: Doubles
    ties: Array


def learn_sides(space: FeatureSpace, weights: csr_array, painted: Array) -> Sides:
    """Learn from the strokes how the object and the background look.

    `painted` is 1 for the object's tokens, −1 for the background's, and 0 for the rest.
    """
    checkpoint("Learning the two sides")
    is_object, is_background = painted > 0, painted < 0
    # An edge is as long as its ends are apart in σs.
    lengths = np.sqrt(-2 * np.log(weights.data.clip(max=1))) + np.float32(_LEAST_LENGTH)
    graph = weights.indptr, weights.indices, lengths
    to_object, toward_object = _shortest_paths(*graph, is_object, is_background)
    to_background, _ = _shortest_paths(*graph, is_background, is_object)
    # Background may also come in from beyond the picture.
    outer = is_background | (_on_rim(space) & ~is_object)
    _, toward_background = _shortest_paths(*graph, outer, is_object)

    nearness = (to_background - to_object) / (to_background + to_object)
    leanings = _likeness(space, painted) + _NEARNESS * nearness
    # An area has more tokens than its outline by this root, and should not outweigh it for that.
    mean_degree = weights.data.sum(dtype=float) / len(painted)
    pulls = leanings * (painted == 0) * _PULL * mean_degree / np.sqrt(len(painted))
    inner, outward = (np.flatnonzero(one >= 0) for one in (toward_object, toward_background))
    ties = np.array(
        [np.r_[toward_object[inner], outward], np.r_[inner, toward_background[outward]]]
    )
    return Sides(leanings, pulls, ties)


def _likeness(space: FeatureSpace, painted: Array) -> Doubles:
    """Kernel ridge regression from the painted tokens' features to their sides."""
    features = {name: space.features.feature(name) for name in space.axes_by_feature()}
    has_kinds = any(feature.tells_kinds for feature in features.values())
    scaled = []
    for name, axes in space.axes_by_feature().items():
        reach = _ADVISORY_REACH if has_kinds and not features[name].tells_kinds else _REACH
        noise = features[name].noise * space.axes[axes.start].factor
        scaled.append(space.planes[axes] / (reach * (max(spread(space.planes[axes]), noise) or 1)))
    points = np.concatenate(scaled).T

    most = int(np.clip(_MOST_COMPARISONS / 2 / len(points), 24, _MOST_EXAMPLES))
    sides = np.flatnonzero(painted > 0), np.flatnonzero(painted < 0)
    examples = np.concatenate([side[sample_indices(len(side), most)] for side in sides])

    def kernel(some: Array) -> Doubles:
        return np.asarray(np.exp(-cdist(some, points[examples])))

    among = kernel(points[examples]) + _RIDGE * np.eye(len(examples))
    says = np.linalg.solve(among, painted[examples])
    return np.concatenate(map_chunks(lambda a, b: kernel(points[a:b]) @ says, len(points), 4096))


def _on_rim(space: FeatureSpace) -> Bools:
    """Mark the tokens at the edge of the picture, or of its part that is included."""
    tokens = np.pad(space.tokens.token_map, 1, constant_values=-1)
    out = tokens < 0
    beside = out[:-2, 1:-1] | out[2:, 1:-1] | out[1:-1, :-2] | out[1:-1, 2:]
    return np.bincount(tokens[1:-1, 1:-1][beside] + 1, minlength=space.tokens.count + 1)[1:] > 0


@jit
def _shortest_paths(
    starts: Ints, indices: Ints, lengths: Floats, origins: Bools, barred: Bools
) -> tuple[Doubles, Ints]:
    """Dijkstra's method. Return each node's distance, and its next node on the way back or −1."""
    distances, back = np.where(origins, 0.0, 1e30), np.full(origins.size, -1, np.int32)
    waiting = [(0.0, np.int64(node)) for node in np.flatnonzero(origins)]
    while waiting:
        distance, node = heapq.heappop(waiting)
        if distance > distances[node]:
            continue
        for edge in range(starts[node], starts[node + 1]):
            other = indices[edge]
            if distance + lengths[edge] < distances[other] and not barred[other]:
                distances[other], back[other] = distance + lengths[edge], node
                heapq.heappush(waiting, (distances[other], np.int64(other)))
    return distances, back
