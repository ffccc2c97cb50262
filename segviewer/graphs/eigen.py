"""The smallest eigenpairs of (D − W)x = λDx."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import ThreadpoolController

from segviewer.core.arrays import Doubles
from segviewer.core.limits import check_memory
from segviewer.core.work import checkpoint, map_chunks
from segviewer.graphs.dense import cancellable, lowest_eigenpairs
from segviewer.graphs.fiedler import fiedler_pair
from segviewer.graphs.multigrid import Level, Multigrid
from segviewer.graphs.sparse import degrees

_DENSE_NODES = 300
_PRECISE_NODES = 12_000
# A solve has converged when an iteration lowers no eigenvalue by more than this fraction.
_PRECISE, _ROUGH = 1e-10, 4e-3
_MAX_ITERATIONS = 200
_ROWS_PER_CHUNK = 2048
_BLOCKS_HELD = 10


def smallest_eigenpairs(weights: csr_array, count: int) -> tuple[Doubles, Doubles]:
    """Return up to `count` eigenvalues of a connected graph, from 0 up, and (nodes, count) vectors.

    Vectors have xᵀDx = 1, and their entry of greatest size is positive.
    """
    nodes = weights.shape[0]
    count = min(count, nodes)
    if nodes == 1:
        return np.zeros(1), np.ones((1, 1))
    own = degrees(weights)
    values, vectors = np.empty(0), np.empty((nodes, 0))
    if count > 1:
        if count == 2 and (pair := fiedler_pair(weights)):
            values, vectors = pair
        elif nodes <= _DENSE_NODES:
            values, vectors = _dense(Level(weights, own, own), count - 1)
        elif nodes <= 8 * count:
            values, vectors = cancellable(partial(_dense, Level(weights, own, own), count - 1))
        else:
            with _serial_blas():
                values, vectors = _multilevel(weights, count - 1)
    signs = np.where(vectors.max(axis=0) >= -vectors.min(axis=0), 1, -1)
    vectors = np.column_stack([np.full(nodes, own.sum() ** -0.5), vectors * signs])
    return np.append(0, np.maximum(values, 0)), vectors


def _dense(level: Level, count: int) -> tuple[Doubles, Doubles]:
    """The pairs after the first. That one is moved out of the way, as others may be as near 0."""
    root, edges = np.sqrt(level.masses), level.weights.tocoo()
    matrix = np.outer(root, 3 * root / level.masses.sum())
    matrix[edges.coords] -= edges.data / root[edges.row] / root[edges.col]
    matrix[np.diag_indices(len(root))] += level.degrees / level.masses
    with _serial_blas():
        values, vectors = lowest_eigenpairs(matrix, count)
    return values, vectors / root[:, None]


def _multilevel(weights: csr_array, count: int) -> tuple[Doubles, Doubles]:
    """Solve on the coarsest graph, and let each answer start the next finer one."""
    nodes, width = weights.shape[0], (count + count // 5 + 5) // 4 * 4
    check_memory(
        8 * _BLOCKS_HELD * nodes * width,
        f"{count + 1} eigenvectors of {nodes:,} tokens",
        "Use fewer tokens, such as superpixels, or fewer regions.",
    )
    ladder = Multigrid(weights)
    roomy = [depth for depth, level in enumerate(ladder.levels) if len(level.masses) >= 4 * width]
    # Scaled so that a faintly joined part has as much say in the start as any other.
    root = np.sqrt(ladder.levels[roomy[-1]].masses)
    block = np.random.default_rng(0).standard_normal((len(root), width)) / root[:, None]
    for depth in reversed(roomy):
        if depth < roomy[-1]:
            block = ladder.refine(block, depth)
        tolerance = _PRECISE if depth == 0 and nodes <= _PRECISE_NODES else _ROUGH
        values, block = _lobpcg(ladder, depth, block, count, tolerance)
    return values[:count], block[:, :count]


def _lobpcg(
    ladder: Multigrid, depth: int, start: Doubles, count: int, tolerance: float
) -> tuple[Doubles, Doubles]:
    """Knyazev's method: the best block within the span of itself, its corrections and last move."""
    level = ladder.levels[depth]
    values, (block, product, *moves) = _best_within(level, [start], [level.laplacian(start)])
    moves = []
    for _ in range(_MAX_ITERATIONS):
        checkpoint()
        corrections = ladder.solve(product - level.masses[:, None] * block * values, depth)
        previous = values
        values, (block, product, *moves) = _best_within(
            level,
            [block, corrections, *moves[:1]],
            [product, level.laplacian(corrections), *moves[1:]],
        )
        if ((previous - values)[:count] <= tolerance * values[:count] + 1e-15).all():
            break
    return values, block


def _best_within(
    level: Level, blocks: list[Doubles], products: list[Doubles]
) -> tuple[Doubles, list[Doubles]]:
    """Rayleigh-Ritz. Return the values, then the new block and its move, each with its product."""
    masses, (nodes, width) = level.masses, blocks[0].shape
    means = map_chunks(
        lambda a, b: [masses[a:b] @ x[a:b] for x in blocks], nodes, 8 * _ROWS_PER_CHUNK
    )
    mean = np.sum(means, axis=0).ravel() / masses.sum()

    def side_by_side(start: int, stop: int) -> tuple[Doubles, Doubles]:
        # Taking out the mean keeps every vector orthogonal to the constant one.
        basis = np.concatenate([block[start:stop] for block in blocks], axis=1)
        basis -= mean
        return basis, np.concatenate([product[start:stop] for product in products], axis=1)

    def inner_products(start: int, stop: int) -> Doubles:
        basis, product = side_by_side(start, stop)
        return np.array([basis.T @ (masses[start:stop, None] * basis), basis.T @ product])

    overlap, energy = np.sum(map_chunks(inner_products, nodes, _ROWS_PER_CHUNK), axis=0)
    # Directions that others already span are dropped, or rounding would blow them up.
    scale = np.maximum(overlap.diagonal(), 1e-280) ** -0.5
    sizes, directions = np.linalg.eigh(overlap * scale * scale[:, None])
    kept = min(len(sizes) - width, int(np.searchsorted(sizes, 1e-9 * sizes[-1])))
    whiten = scale[:, None] * directions[:, kept:] / np.sqrt(np.maximum(sizes[kept:], 1e-18))
    values, rotation = np.linalg.eigh(whiten.T @ (energy + energy.T) @ whiten / 2)
    mix = whiten @ rotation[:, :width]

    outputs = [np.empty((nodes, width)) for _ in range(4)]

    def combine(start: int, stop: int) -> None:
        for index, spanning in enumerate(side_by_side(start, stop)):
            move = np.matmul(spanning[:, width:], mix[width:], out=outputs[2 + index][start:stop])
            np.add(spanning[:, :width] @ mix[:width], move, out=outputs[index][start:stop])

    map_chunks(combine, nodes, _ROWS_PER_CHUNK)
    return values[:width], outputs


_blas_lock = threading.Lock()
_blas_limits: list[Any] = []


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _serial_blas() -> Iterator[None]:
    """BLAS's own threads would fight ours, and make results depend on the number of cores.

    The limit is process-wide, so overlapping solves undo theirs as a stack.
    """
    with _blas_lock:
        _blas_limits.append(_blas().limit(limits=1))
    try:
        yield
    finally:
        with _blas_lock:
            _blas_limits.pop().restore_original_limits()
