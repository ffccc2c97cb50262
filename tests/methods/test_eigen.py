import threading

import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import eigh

import segviewer as sv
from segviewer.core.work import Cancelled, Job
from segviewer.graphs import eigen, multigrid
from segviewer.graphs.eigen import smallest_eigenpairs
from segviewer.graphs.fiedler import fiedler_pair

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


def graph_named(name, seed=0):
    first, second, values = GRAPHS[name](np.random.default_rng(seed))
    ends = first.astype(np.int32), second.astype(np.int32)
    half = sparse.csr_array((values.astype(np.float32), ends), (NODES, NODES))
    return half + half.T


@pytest.mark.parametrize("count", [2, 9, 80], ids=["pair", "few", "dense"])
@pytest.mark.parametrize("direct_nodes", [3000, 60], ids=["one level", "many levels"])
@pytest.mark.parametrize("name", GRAPHS)
def test_eigenpairs_match_a_dense_solver(name, direct_nodes, count, monkeypatch):
    monkeypatch.setattr(multigrid, "_DIRECT_NODES", direct_nodes)
    if direct_nodes == 60:
        monkeypatch.setattr(eigen, "fiedler_pair", lambda _: None)
    weights = graph_named(name)
    dense = weights.toarray().astype(float)
    root = np.sqrt(dense.sum(axis=1))
    laplacian = np.eye(NODES) - dense / root / root[:, None]

    values, vectors = smallest_eigenpairs(weights, count)
    expected = eigh(laplacian, eigvals_only=True)[:count]
    np.testing.assert_allclose(values, expected, rtol=1e-5, atol=1e-9)
    unit = vectors * root[:, None]
    np.testing.assert_allclose(unit.T @ unit, np.eye(count), atol=1e-6)
    assert np.linalg.norm(laplacian @ unit - unit * values, axis=0).max() < 5e-4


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


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", GRAPHS)
def test_the_second_vector_holds_at_every_node_however_light(name, seed):
    weights = graph_named(name, seed)
    (value,), vector = fiedler_pair(weights)
    around = weights.astype(float) @ vector[:, 0] / weights.astype(float).sum(axis=1)
    np.testing.assert_allclose(around, (1 - value) * vector[:, 0], atol=1e-7 * abs(vector).max())


def test_of_equal_vectors_the_guess_chooses():
    weights = graph_named("even lattice")
    for guess in smallest_eigenpairs(weights, 3)[1].T[1:]:
        np.testing.assert_allclose(fiedler_pair(weights, guess)[1][:, 0], guess, atol=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_a_faintly_joined_dot_stays_with_its_group(seed):
    random = np.random.default_rng(seed)
    groups = [random.normal((9 * at, 0), 0.5, (120, 2)) for at in range(3)]
    far_out = [[0, 12], [9, -12], [18, 12]]
    method = sv.NormalizedCut(regions=3, graph="all", sigma_distance=1)
    labels = sv.cluster(np.concatenate([*groups, far_out]), method).labels
    assert labels[360:].tolist() == labels[[0, 120, 240]].tolist()
    assert len(set(labels)) == 3
