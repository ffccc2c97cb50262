import threading

import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import eigh

from segviewer.core.work import Cancelled, Job
from segviewer.graphs import eigen, multigrid
from segviewer.graphs.eigen import smallest_eigenpairs

NODES = 576


def lattice(random, weigh):
    ids = np.arange(NODES).reshape(24, 24)
    first, second = np.append(ids[:-1], ids[:, :-1]), np.append(ids[1:], ids[:, 1:])
    return first, second, weigh(random, first, second) * np.ones(first.size)


def all_pairs(random, sigma):
    points = random.normal(size=(NODES, 2)) + 5 * random.integers(0, 2, (NODES, 2))
    first, second = np.triu_indices(NODES, 1)
    squared = ((points[first] - points[second]) ** 2).sum(axis=1)
    return first, second, np.maximum(np.exp(-squared / (2 * sigma**2)), 1e-30)


def star(weights):
    return np.zeros(NODES - 1, int), np.arange(1, NODES), weights


GRAPHS = {
    "even lattice": lambda r: lattice(r, lambda *_: 1),
    "rough lattice": lambda r: lattice(r, lambda r, a, b: r.random(a.size) ** 4),
    "tiny weights": lambda r: lattice(r, lambda r, a, b: 1e-29 * (1 + r.random(a.size))),
    "wild weights": lambda r: lattice(r, lambda r, a, b: 10 ** (-30 * r.random(a.size))),
    "three near-pieces": lambda r: lattice(r, lambda r, a, b: 1e-25 ** (a // 192 != b // 192)),
    "twelve near-pieces": lambda r: lattice(r, lambda r, a, b: 1e-14 ** (a // 48 != b // 48)),
    "faint half": lambda r: lattice(r, lambda r, a, b: 1e-24 ** (b >= 240)),
    "path": lambda r: (np.arange(NODES - 1), np.arange(1, NODES), np.ones(NODES - 1)),
    "even star": lambda r: star(np.ones(NODES - 1)),
    "wild star": lambda r: star(10 ** (-20 * r.random(NODES - 1))),
    "even all pairs": lambda r: all_pairs(r, 1e9),
    "wide all pairs": lambda r: all_pairs(r, 3),
    "narrow all pairs": lambda r: all_pairs(r, 0.1),
}


@pytest.mark.parametrize("count", [2, 9, 80], ids=["pair", "few", "dense"])
@pytest.mark.parametrize("direct_nodes", [3000, 60], ids=["one level", "many levels"])
@pytest.mark.parametrize("name", GRAPHS)
def test_eigenpairs_match_a_dense_solver(name, direct_nodes, count, monkeypatch):
    monkeypatch.setattr(multigrid, "_DIRECT_NODES", direct_nodes)
    first, second, values = GRAPHS[name](np.random.default_rng(0))
    ends = first.astype(np.int32), second.astype(np.int32)
    half = sparse.csr_array((values.astype(np.float32), ends), (NODES, NODES))
    weights = half + half.T
    dense = weights.toarray().astype(float)
    root = np.sqrt(dense.sum(axis=1))
    laplacian = np.eye(NODES) - dense / root / root[:, None]

    values, vectors = smallest_eigenpairs(weights, count)
    expected = eigh(laplacian, eigvals_only=True)[:count]
    np.testing.assert_allclose(values, expected, rtol=1e-5, atol=1e-9)
    unit = vectors * root[:, None]
    np.testing.assert_allclose(unit.T @ unit, np.eye(count), atol=1e-6)
    assert np.linalg.norm(laplacian @ unit - unit * values, axis=0).max() < 1e-4


def test_a_large_dense_solve_can_be_cancelled_before_it_ends(monkeypatch):
    job, may_end = Job(), threading.Event()

    def endless(matrix, count):
        job.cancelled = True
        assert may_end.wait(60)
        return np.zeros(count), np.zeros((len(matrix), count))

    monkeypatch.setattr(eigen, "lowest_eigenpairs", endless)
    path = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(400, 400), dtype="f4").tocsr()
    with pytest.raises(Cancelled), job.running():
        smallest_eigenpairs(path, 100)
    may_end.set()
