"""An approximate inverse of a graph's Laplacian, from a ladder of ever coarser graphs."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import splu

from segviewer.core.arrays import Doubles, Floats, Ints
from segviewer.core.jit import jit
from segviewer.core.work import checkpoint, map_chunks
from segviewer.graphs.sparse import contract, degrees

_DIRECT_NODES = 3000
_DIRECT_EDGES = 100_000
_STRONG = 0.4  # An edge is strong if it has this fraction of the best weight at both its ends.
_DAMPING = 0.8
_OVERSHOOT = 1.5  # A piecewise-constant correction is too stiff, so it is taken further.
_SHIFT = 1e-10  # Makes the coarsest Laplacian invertible.
_NO_BLOCK = np.empty((0, 0))


@dataclass(frozen=True)
class Level:
    weights: csr_array
    degrees: Doubles
    masses: Doubles  # The sum of the original degrees in each node.

    def laplacian(self, block: Doubles) -> Doubles:
        """Return (D − W) times a (nodes, vectors) block."""
        return self.apply(block, _NO_BLOCK, relax=False)

    def apply(self, block: Doubles, target: Doubles, relax: bool) -> Doubles:
        """Return the residual `target` − (D − W)·block, or the block after a Jacobi step on it."""
        matrix, out = self.weights, np.empty_like(block)
        parts = matrix.indptr, matrix.indices, matrix.data, self.degrees
        map_chunks(lambda *rows: _apply(*parts, block, target, relax, out, *rows), len(block), 4096)
        return out


class Multigrid:
    """Built on a connected graph. Nodes are grouped along strong edges, so boundaries survive."""

    def __init__(self, weights: csr_array) -> None:
        own = degrees(weights)
        self.levels = [Level(weights, own, own)]
        self.groups: list[Ints] = []
        while weights.shape[0] > _DIRECT_NODES or weights.nnz > _DIRECT_EDGES:
            checkpoint()
            groups, count = _aggregate(weights.indptr, weights.indices, weights.data)
            if count < 2:
                break
            weights = contract(weights, groups, count)
            masses = np.bincount(groups, self.levels[-1].masses).astype(np.float64)
            self.groups.append(groups)
            self.levels.append(Level(weights, degrees(weights), masses))
        coarsest = self.levels[-1]
        self._scale = (coarsest.masses**-0.5)[:, None]
        scale = diags_array(self._scale[:, 0])
        shifted = diags_array(coarsest.degrees + _SHIFT * coarsest.masses) - weights
        self._factors = splu(
            (scale @ shifted @ scale).tocsc(),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )

    def solve(self, target: Doubles, depth: int = 0) -> Doubles:
        """One V-cycle towards (D − W)·x = target, from the level at `depth` down."""
        level = self.levels[depth]
        if depth == len(self.groups):
            target = target - level.masses[:, None] * (target.sum(axis=0) / level.masses.sum())
            return np.ascontiguousarray(self._scale * self._factors.solve(self._scale * target))
        guess = target * (_DAMPING / level.degrees)[:, None]
        residual = level.apply(guess, target, relax=False)
        coarse = _restrict(residual, self.groups[depth], len(self.levels[depth + 1].masses))
        _correct(guess, self.solve(coarse, depth + 1), self.groups[depth])
        return level.apply(guess, target, relax=True)

    def refine(self, coarse: Doubles, depth: int) -> Doubles:
        """Carry smooth vectors from the level under `depth` up to it."""
        block = coarse[self.groups[depth]]
        for _ in range(2):
            block = self.levels[depth].apply(block, _NO_BLOCK, relax=True)
        return block


@jit
def _apply(
    starts: Ints,
    indices: Ints,
    data: Floats,
    node_degrees: Doubles,
    block: Doubles,
    target: Doubles,
    relax: bool,
    out: Doubles,
    start: int,
    stop: int,
) -> None:
    """The block's width is a multiple of four, and four sums at a time stay in registers."""
    width, flat = np.uint64(block.shape[1]), block.reshape(-1)
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
    for node in range(start, stop):
        for lane in range(0, block.shape[1], 4):
            a = b = c = d = 0.0
            for edge in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
                at, weight = np.uint32(indices[edge]) * width + np.uint64(lane), data[edge]
                a += weight * flat[at]
                b += weight * flat[at + one]
                c += weight * flat[at + two]
                d += weight * flat[at + three]
            out[node, lane], out[node, lane + 1] = a, b
            out[node, lane + 2], out[node, lane + 3] = c, d
        degree = node_degrees[node]
        pace = _DAMPING / degree
        for lane in range(block.shape[1]):
            product = degree * block[node, lane] - out[node, lane]
            residual = (target[node, lane] if target.size else 0.0) - product
            if relax:
                out[node, lane] = block[node, lane] + pace * residual
            else:
                out[node, lane] = residual if target.size else product


@jit
def _restrict(block: Doubles, groups: Ints, count: int) -> Doubles:
    coarse = np.zeros((count, block.shape[1]))
    for node in range(groups.size):
        for lane in range(block.shape[1]):
            coarse[groups[node], lane] += block[node, lane]
    return coarse


@jit
def _correct(block: Doubles, coarse: Doubles, groups: Ints) -> None:
    for node in range(groups.size):
        for lane in range(block.shape[1]):
            block[node, lane] += _OVERSHOOT * coarse[groups[node], lane]


@jit
def _aggregate(starts: Ints, indices: Ints, data: Floats) -> tuple[Ints, int]:
    """A free node gathers its free strong neighbours. One left alone joins its best neighbour."""
    nodes = starts.size - 1
    best, favourite = np.zeros(nodes, np.float32), np.zeros(nodes, np.int32)
    for node in range(nodes):
        for edge in range(starts[node], starts[node + 1]):
            if data[edge] > best[node]:
                best[node], favourite[node] = data[edge], indices[edge]
    groups, count = np.full(nodes, -1, np.int32), 0
    for node in range(nodes):
        if groups[node] >= 0:
            continue
        gathered = 0
        for edge in range(starts[node], starts[node + 1]):
            other = indices[edge]
            is_strong = data[edge] >= _STRONG * max(best[node], best[other])
            if groups[other] < 0 and is_strong and gathered < 32:
                groups[other] = count
                gathered += 1
        if gathered == 0 and groups[favourite[node]] >= 0:
            groups[node] = groups[favourite[node]]
            continue
        if gathered == 0:
            groups[favourite[node]] = count
        groups[node] = count
        count += 1
    return groups, count
