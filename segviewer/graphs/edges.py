"""Which tokens are joined. Each function returns every edge once, as two arrays of tokens."""

import numpy as np
from scipy.spatial import cKDTree

from segviewer.core.arrays import Array, Floats, Ints, sample_indices
from segviewer.core.limits import check_memory
from segviewer.core.pair_keys import distinct_pairs, pair_keys
from segviewer.core.work import map_chunks
from segviewer.tokens.sets import Singles, Tokens

Edges = tuple[Ints, Ints]

# Building a graph and cutting it peaks at 15 to 35 bytes an edge; a flow between strokes adds 30
# to the graph's own 16. The eigensolver checks its own room.
_BYTES_PER_EDGE = 56
_BYTES_PER_TOKEN = 200


def check_room(tokens: Tokens, edges: float, kind: str) -> None:
    check_memory(
        edges * _BYTES_PER_EDGE + tokens.count * _BYTES_PER_TOKEN,
        f"{kind} on {tokens.count:,} {tokens.noun}s has {edges:,.0f} edges and",
        "Use fewer tokens, such as superpixels, or a graph with a small radius or few neighbours.",
    )


def all_pairs(tokens: Tokens) -> Edges:
    check_room(tokens, tokens.count * (tokens.count - 1) / 2, "the all-pairs graph")
    first, second = np.triu_indices(tokens.count, 1)
    return first.astype(np.int32), second.astype(np.int32)


def within_radius(tokens: Tokens, positions: Floats, radius: float) -> Edges:
    tree = cKDTree(positions.T)
    radius *= 1 + 1e-7  # Tokens exactly a radius apart are joined, whatever the rounding.
    probes = positions.T[sample_indices(tokens.count, 100)]
    neighbours = tree.query_ball_point(probes, radius, return_length=True).mean() - 1
    check_room(tokens, tokens.count * neighbours / 2, f"a graph of radius {radius:.3g}")
    first, second = tree.query_pairs(radius, output_type="ndarray").T
    return first.astype(np.int32), second.astype(np.int32)


def pixels_within_radius(pixels: Singles, radius: float) -> Edges:
    rows, columns = pixels.shape
    down, across = min(int(radius), rows - 1), min(int(radius), columns - 1)
    neighbours = min(np.pi * radius**2, (2 * down + 1) * (2 * across + 1), pixels.count)
    check_room(pixels, pixels.count * neighbours / 2, f"a graph of radius {radius:g}")
    offsets = [
        (row, column)
        for row in range(down + 1)
        for column in range(-across, across + 1)
        if (row, column) > (0, 0) and row**2 + column**2 <= radius**2
    ]
    if not offsets:
        return np.empty(0, np.int32), np.empty(0, np.int32)
    tokens = pixels.token_map
    padded = np.pad(tokens, ((0, down), (across, across)), constant_values=-1)
    shifted = [padded[r : r + rows, across + c : across + c + columns] for r, c in offsets]
    second = np.stack(shifted, axis=-1)
    first = np.broadcast_to(tokens[..., None], second.shape)
    joined = (second >= 0) & (first >= 0)
    return first[joined], second[joined]


def nearest_neighbours(tokens: Tokens, planes: Floats, count: int) -> Edges:
    """Join two tokens if either is among the other's `count` nearest."""
    count = min(count, tokens.count - 1)
    check_room(tokens, tokens.count * count, f"a graph of {count} neighbours")
    points = np.ascontiguousarray(planes.T, np.float64)
    # A tree cannot split equal points, and searching a heap of them takes quadratic time.
    points += np.random.default_rng(0).random(points.shape) * (1e-10 * np.abs(points).max() or 1)
    tree, ranks = cKDTree(points), list(range(1, count + 2))
    found = map_chunks(lambda a, b: tree.query(points[a:b], ranks)[1], tokens.count, 1024)
    others: Array = np.concatenate(found)
    own = np.arange(tokens.count)[:, None]
    return distinct_pairs(pair_keys(own, others)[own != others])
