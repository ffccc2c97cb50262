"""The second eigenvector of a small graph, which is all that one split of a recursive cut needs.

Nodes are numbered in reading order, so edges join near numbers, and D − W is a narrow band that
can be factored exactly. Lanczos's method on its inverse then finds the vector in a few steps.
Unlike other solvers, it places even a node whose edges are 10⁻³⁰ of the others'.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from segviewer.core.arrays import Doubles, Floats, Ints
from segviewer.core.jit import inlined, jit
from segviewer.graphs.sparse import degrees

_MOST_WORK, _MOST_NODES = 8e7, 10_000  # Beyond these, multigrid is quicker.
_MOST_STEPS, _TOLERANCE = 120, 1e-11
_NEGLIGIBLE = 1e-100


class _Factors(NamedTuple):
    """What is left of eliminating each node in turn, with one node held at 0.

    Row k of `shares` has how node k passes on to each of the `widths[k]` nodes after it.
    """

    shares: Doubles
    widths: Ints
    pivots: Doubles


def fiedler_pair(
    weights: csr_array, guess: Doubles | None = None
) -> tuple[Doubles, Doubles] | None:
    """Return a connected graph's second eigenvalue and (nodes, 1) vector, with xᵀDx = 1.

    Where several vectors share that value, it is the one nearest to a `guess`. None if the band
    is too wide, or if the next eigenvalues crowd it.
    """
    widths = _band_widths(weights.indptr, weights.indices)
    if np.square(widths, dtype=float).sum() > _MOST_WORK or widths.size > _MOST_NODES:
        return None
    masses = degrees(weights)
    # A light node would hold the rest so loosely that rounding could carry them anywhere.
    held = int(masses.argmax())
    factors = _factor(weights.indptr, weights.indices, weights.data, widths, held)
    # No symmetry of a graph hides from these sines.
    start = np.sin(np.arange(1.0, len(widths) + 1) ** 2) if guess is None else guess.copy()
    value, vector = _lanczos(factors, masses, start)
    return (np.array([value]), vector[:, None]) if value >= 0 else None


@jit
def _band_widths(starts: Ints, indices: Ints) -> Ints:
    """How far ahead each node is joined, once those before it are eliminated."""
    widths, furthest = np.empty(starts.size - 1, np.int32), 0
    for node in range(widths.size):
        for edge in range(starts[node], starts[node + 1]):
            furthest = max(furthest, indices[edge])
        widths[node] = max(furthest - node, 0)
    return widths


@jit
def _factor(starts: Ints, indices: Ints, data: Floats, widths: Ints, held: int) -> _Factors:
    """A pivot is the sum of the edges that its node has left, so no subtraction loses a weak one.

    That is the method of Grassmann, Taksar and Heyman (1985).
    """
    band, to_held = np.zeros((widths.size, widths.max())), np.zeros(widths.size)
    for node in range(widths.size):
        for edge in range(starts[node], starts[node + 1] if node != held else 0):
            if indices[edge] == held:
                to_held[node] = data[edge]
            elif indices[edge] > node:
                band[node, indices[edge] - node - 1] = data[edge]
    pivots = np.full(widths.size, np.inf)
    for node in range(widths.size):
        if node == held:
            continue
        width = np.uint64(widths[node])
        pivots[node] = to_held[node] + band[node, :width].sum()
        for ahead in range(width):
            share, after = band[node, ahead] / pivots[node], ahead + np.uint64(1)
            if share > _NEGLIGIBLE:
                other = np.uint64(node) + after
                to_held[other] += share * to_held[node]
                _add(band[other], share, band[node, after:width])
            band[node, ahead] = share
    return _Factors(band, widths, pivots)


@inlined
def _add(sums: Doubles, factor: float, values: Doubles) -> None:
    for index in range(values.size):
        sums[index] += factor * values[index]


@inlined
def _dot(these: Doubles, those: Doubles) -> float:
    total = 0.0
    for index in range(these.size):
        total += these[index] * those[index]
    return total


@jit
def _inverse_times(factors: _Factors, masses: Doubles, vector: Doubles) -> Doubles:
    """Solve (D − W)x = D·vector, for the x that has no constant part."""
    shares, widths, pivots = factors
    solved = masses * vector
    for node in range(solved.size):
        _add(solved[node + 1 :], solved[node], shares[node, : widths[node]])
    for node in range(solved.size - 1, -1, -1):
        onward = _dot(shares[node, : widths[node]], solved[node + 1 :])
        solved[node] = solved[node] / pivots[node] + onward
    solved -= _dot(masses, solved) / masses.sum()
    return solved


@jit
def _lanczos(factors: _Factors, masses: Doubles, vector: Doubles) -> tuple[float, Doubles]:
    """Return the eigenvalue and its vector, or -1 if they do not settle."""
    nodes = masses.size
    most = min(nodes, _MOST_STEPS)
    basis, diagonal, beside = np.empty((most + 1, nodes)), np.empty(most), np.empty(most)
    basis[0] = masses.sum() ** -0.5  # The first eigenvector, which all the rest must avoid.
    _orthogonalise(vector, basis[:1], masses)
    length = np.sqrt(_dot(masses * vector, vector))
    for step in range(most):
        basis[step + 1] = vector / length
        vector = _inverse_times(factors, masses, basis[step + 1])
        diagonal[step] = _dot(masses * vector, basis[step + 1])
        _orthogonalise(vector, basis[: step + 2], masses)
        beside[step] = length = np.sqrt(_dot(masses * vector, vector))
        is_spent = step + 2 == nodes or length <= _TOLERANCE * diagonal[: step + 1].max()
        if is_spent or step % 3 == 2:
            value, mix = _largest_pair(diagonal[: step + 1], beside)
            if is_spent or length * abs(mix[-1]) <= _TOLERANCE * value:
                vector[:] = 0
                for index in range(mix.size):
                    _add(vector, mix[index] if mix[0] > 0 else -mix[index], basis[index + 1])
                # Once more, for the nodes that are too light to have had any say.
                vector = _inverse_times(factors, masses, vector)
                return 1 / value, vector / np.sqrt(_dot(masses * vector, vector))
    return -1.0, vector


@jit
def _orthogonalise(vector: Doubles, basis: Doubles, masses: Doubles) -> None:
    for _ in range(2):  # Rounding leaves a little after the first time.
        weighted = masses * vector
        for row in range(len(basis)):
            _add(vector, -_dot(weighted, basis[row]), basis[row])


@jit
def _largest_pair(diagonal: Doubles, beside: Doubles) -> tuple[float, Doubles]:
    matrix = np.zeros((diagonal.size, diagonal.size))
    for row in range(diagonal.size):
        matrix[row, row] = diagonal[row]
        if row:
            matrix[row, row - 1] = matrix[row - 1, row] = beside[row - 1]
    values, vectors = np.linalg.eigh(matrix)
    return values[-1], vectors[:, -1].copy()
