import networkx as nx
import numpy as np
import pytest
from examples import agreement, assert_valid, bands, small_photo
from scipy.sparse import diags_array
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import cdist

import segviewer as sv
from segviewer.methods.mincut.global_cut import global_minimum_cut
from segviewer.methods.mincut.max_flow import minimum_cut_between
from segviewer.methods.mincut.reference import cut_between, minimum_cut
from segviewer.methods.ncut import reference
from segviewer.methods.ncut.thresholds import threshold_cuts

CUTS = {
    "recursive": sv.NormalizedCut(),
    "k-way": sv.NormalizedCut(mode="k-way"),
    "mincut": sv.MinCut(),
}
every_cut = pytest.mark.parametrize("cut", CUTS.values(), ids=CUTS)


def random_graph(seed):
    random = np.random.default_rng(seed)
    graph = [
        nx.connected_watts_strogatz_graph(40, 6, 0.3, seed=seed),
        nx.convert_node_labels_to_integers(nx.grid_2d_graph(6, 7)),
        nx.barbell_graph(9, 0),
        nx.complete_graph(20),
        nx.cycle_graph(30),
        nx.ring_of_cliques(5, 5),
    ][seed % 6]
    for edge in graph.edges.values():  # Whole numbers, so that the peer's sums are exact.
        edge["weight"] = [1, int(random.integers(1, 9)), 2 ** int(random.integers(30))][
            seed // 6 % 3
        ]
    weights = nx.to_scipy_sparse_array(graph, range(len(graph)), dtype=np.float32)
    weights.indices, weights.indptr = weights.indices.astype("i4"), weights.indptr.astype("i4")
    weights.sort_indices()
    return graph, weights


def dense(weights):
    return weights.toarray().astype(float)


def weight_across(weights, side):
    return dense(weights)[side][:, ~side].sum()


@pytest.mark.parametrize("seed", range(54))
def test_the_global_cut_matches_networkx(seed):
    graph, weights = random_graph(seed)
    side, value = global_minimum_cut(weights)
    assert value == pytest.approx(weight_across(weights, side))
    assert value == pytest.approx(nx.stoer_wagner(graph)[0])


@pytest.mark.parametrize("seed", range(36))
def test_the_cut_between_strokes_matches_networkx(seed):
    graph, weights = random_graph(seed)
    roles = np.random.default_rng(seed).permutation(len(graph))
    sources, sinks = roles < 3, roles >= len(graph) - 2
    side = minimum_cut_between(weights, sources, sinks)
    graph.add_edges_from(("source", int(node)) for node in np.flatnonzero(sources))
    graph.add_edges_from(("sink", int(node)) for node in np.flatnonzero(sinks))
    assert side[sinks].all() and not side[sources].any()
    assert weight_across(weights, side) == nx.minimum_cut_value(graph, "source", "sink", "weight")


@pytest.mark.parametrize("seed", range(6, 12))
def test_both_minimum_cuts_match_the_reference(seed):
    graph, weights = random_graph(seed)
    assert global_minimum_cut(weights)[1] == minimum_cut(dense(weights))[1]
    source, sink = np.eye(len(graph), dtype=bool)[[0, -1]]
    expected = cut_between(dense(weights), len(graph) - 1, 0)
    assert np.array_equal(minimum_cut_between(weights, source, sink), expected)


@pytest.mark.parametrize("seed", range(6, 18))
def test_pulls_and_ties_are_edges_of_one_network(seed):
    graph, weights = random_graph(seed)
    random, count = np.random.default_rng(seed), len(graph)
    pulls = random.integers(-6, 7, count).astype(float)
    ties = np.array(graph.edges)[random.choice(len(graph.edges), 5, replace=False)].T
    # The reference's flow runs the other way: from the sink, which is node `count`.
    network = np.pad(dense(weights), (0, 2))
    network[count, :count], network[:count, count + 1] = pulls.clip(0), (-pulls).clip(0)
    network[ties[1], ties[0]] = 1e15
    nobody = np.zeros(count, bool)
    found = minimum_cut_between(weights, nobody, nobody, pulls, ties)
    assert np.array_equal(found, cut_between(network, count, count + 1)[:count])


def test_a_photographs_minimum_cut_matches_networkx():
    result = sv.segment(small_photo(), sv.MinCut(sigma_color=15), tokens=sv.Superpixels(count=80))
    graph = nx.from_scipy_sparse_array(result.affinity.astype(float))
    assert result.cost == pytest.approx(nx.stoer_wagner(graph)[0], rel=1e-5)


def test_minimum_cut_shaves_off_an_outlier_where_ncut_halves():
    random = np.random.default_rng(0)
    points = np.r_[random.normal(0, 0.5, (40, 2)), random.normal(2.5, 0.5, (40, 2)), [[-2, -2]]]
    graph = {"regions": 2, "graph": "all", "sigma_distance": 1}
    assert sorted(sv.cluster(points, sv.MinCut(**graph)).sizes) == [1, 80]
    assert sorted(sv.cluster(points, sv.NormalizedCut(**graph)).sizes) == [40, 41]


@pytest.mark.parametrize("tokens", [sv.Pixels(), sv.Superpixels(count=40)], ids=repr)
def test_strokes_separate_their_object(tokens):
    pixels, truth = bands()
    strokes = np.zeros(truth.shape, int)
    strokes[4:20, 18], strokes[4:20, [3, 32]] = 1, 2
    labels = sv.segment(sv.Image(pixels, strokes=strokes), sv.MinCut(), tokens=tokens).labels
    assert np.array_equal(labels, np.where(truth == 2, 1, 2))


def test_every_thresholds_cut_matches_plain_sums():
    _, weights = random_graph(6)
    vector = np.random.default_rng(0).normal(size=weights.shape[0])
    expected = [reference.ncut(dense(weights), vector <= value) for value in np.sort(vector)[:-1]]
    np.testing.assert_allclose(threshold_cuts(weights, vector).ncut, expected)


@pytest.mark.parametrize("rule", ["sign", "median", "least-ncut"])
def test_each_threshold_rule_cuts_the_second_eigenvector_where_it_says(rule):
    points = np.random.default_rng(3).exponential(size=(60, 2))
    method = sv.NormalizedCut(regions=2, split=rule, graph="all", sigma_distance=1)
    result = sv.cluster(points, method)
    weights = dense(result.affinity)
    vector = reference.eigenpairs(weights)[1][:, 1]
    sides = {"sign": vector <= 0, "median": vector <= np.median(vector)}
    side = sides.get(rule, reference.split(weights))
    assert agreement(result.labels, side) == 1
    assert result.cost == pytest.approx(reference.ncut(weights, side), rel=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_the_recursion_makes_the_cheapest_of_the_references_splits(seed):
    points = np.random.default_rng(seed).exponential(size=(70, 2))
    result = sv.cluster(points, sv.NormalizedCut(regions=5, graph="all", sigma_distance=1))
    weights, labels = dense(result.affinity), np.zeros(len(points), int)
    for made in range(1, 5):
        offers = []
        for region in np.flatnonzero(np.bincount(labels) > 1):
            nodes = np.flatnonzero(labels == region)
            side = reference.split(own := weights[np.ix_(nodes, nodes)])
            offers.append((reference.ncut(own, side), nodes[side].tolist()))
        labels[min(offers)[1]] = made
    assert agreement(result.labels, labels) == 1


@pytest.mark.parametrize("seed", range(3))
def test_k_way_clusters_the_references_rows_of_unit_length(seed):
    points = np.random.default_rng(seed).exponential(size=(90, 2))
    method = sv.NormalizedCut(regions=4, mode="k-way", graph="all", sigma_distance=0.5, seed=seed)
    result = sv.cluster(points, method)
    weights, k_means = dense(result.affinity), sv.KMeans(k=4, restarts=5, seed=seed)
    values, vectors = reference.eigenpairs(weights)
    np.testing.assert_allclose(result.eigenvalues, values[:5], atol=1e-6)
    expected = sv.cluster(reference.k_way_points(weights, 4), k_means).labels
    assert agreement(result.labels, expected) == 1
    assert agreement(sv.cluster(vectors[:, :4], k_means).labels, expected) < 0.97


def test_the_ncut_limit_stops_the_recursion():
    pixels, truth = bands()
    method = sv.NormalizedCut(regions=None, max_ncut=0.01, sigma_color=20)
    assert agreement(sv.segment(pixels, method, tokens=sv.Pixels()).labels, truth) == 1
    capped = sv.segment(pixels, method.replace(regions=9), tokens=sv.Pixels())
    assert "3 regions, not 9" in capped.notes[0]


def test_each_split_is_a_step():
    steps = sv.steps(small_photo(), sv.NormalizedCut(regions=4))
    assert [step.labels().max() for step in steps] == [1, 1, 2, 3, 4, 4]


def test_a_large_pixel_graphs_eigenvalues_match_arpack():
    method = sv.NormalizedCut(regions=8, mode="k-way", radius=2)
    result = sv.segment(small_photo(4), method, tokens=sv.Pixels())
    weights = result.affinity.astype(float)
    degrees = diags_array(weights.sum(axis=1))
    start = np.random.default_rng(0).random(weights.shape[0])
    expected = eigsh((degrees - weights).tocsc(), 9, degrees.tocsc(), sigma=-1e-6, v0=start)[0]
    assert result.eigenvalues.sum() == pytest.approx(expected.sum(), rel=0.02)


@pytest.mark.parametrize("graph", ["all", "radius", "adjacent"])
def test_pixel_affinities_follow_the_definition(graph):
    from skimage.color import rgb2lab

    pixels = small_photo(40)
    method = sv.MinCut(graph=graph, radius=2, sigma_color=30, sigma_distance=4, sigma_intensity=50)
    result = sv.segment(pixels, method, tokens=sv.Pixels(), features=sv.Features(intensity=7))
    lab, places = rgb2lab(pixels).reshape(-1, 3), np.argwhere(np.ones(pixels.shape[:2]))
    apart = cdist(places, places)
    exponent = (cdist(lab, lab) / 30) ** 2 + (cdist(lab[:, :1], lab[:, :1]) / 50) ** 2
    joined = (apart > 0) & (apart <= {"all": np.inf, "radius": 2, "adjacent": 1}[graph])
    expected = np.exp(-(exponent + (apart / 4) ** 2) / 2) * joined
    np.testing.assert_allclose(result.affinity.toarray(), expected, atol=1e-3)


def test_dot_graphs_join_the_right_pairs():
    from sklearn.neighbors import kneighbors_graph, radius_neighbors_graph

    points = np.random.default_rng(0).random((200, 2))
    for method, peer in [
        (sv.MinCut(graph="nearest", neighbors=4), kneighbors_graph(points, 4)),
        (sv.MinCut(graph="radius", radius=0.12), radius_neighbors_graph(points, 0.12)),
    ]:
        joined = sv.cluster(points, method).affinity.toarray() > 0
        assert np.array_equal(joined, (peer + peer.T).toarray() > 0)


@pytest.mark.parametrize("mode", ["recursive", "k-way"])
def test_ncut_parts_rings(mode):
    angles, radii = np.linspace(0, 4 * np.pi, 400), np.repeat([1, 3], 200)
    points = (radii * np.array([np.cos(angles), np.sin(angles)])).T
    assert agreement(sv.cluster(points, sv.NormalizedCut(regions=2, mode=mode)).labels, radii) == 1


@every_cut
@pytest.mark.parametrize("sigma", [1e-15, 1e-3, 8.6, 9, 15])
@pytest.mark.parametrize("graph", ["adjacent", "radius", "nearest"])
def test_a_checkerboard_whose_weights_underflow(cut, sigma, graph):
    board = (np.indices((20, 20)).sum(axis=0) % 2 * 255).astype(np.uint8)
    method = cut.replace(regions=3, sigma_color=sigma, graph=graph)
    assert_valid(sv.segment(board, method, tokens=sv.Pixels()))


@every_cut
def test_pieces_and_lone_nodes_are_split_first(cut):
    points = np.r_[np.arange(30), 100 + np.arange(9), 200, 300]
    result = sv.cluster(points, cut.replace(regions=4, radius=2))
    assert (agreement(result.labels, points // 100), result.cost) == (1, 0)
    fewer = sv.cluster(points, cut.replace(regions=2, radius=2))
    assert (fewer.cost, "4 unconnected pieces" in fewer.notes[0]) == (0, True)


@every_cut
@pytest.mark.parametrize("tokens", [sv.Pixels(), sv.Superpixels()], ids=repr)
def test_five_regions_from_two_flat_halves(cut, tokens):
    halves = np.repeat(np.uint8([[0, 255]]), 15, axis=1).repeat(20, axis=0)
    result = sv.segment(halves, cut.replace(regions=5), tokens=tokens)
    assert len(result.centers) == 5
    assert not set(result.labels[:, :15].flat) & set(result.labels[:, 15:].flat)


@every_cut
@pytest.mark.parametrize(
    "graph", [{"graph": "all"}, {"radius": 200}], ids=["all pairs", "wide radius"]
)
def test_a_huge_graph_is_refused_with_the_way_out(cut, graph):
    with pytest.raises(sv.Error, match=r"GB of memory.*superpixels"):
        sv.segment(np.zeros((240, 240)), cut.replace(**graph), tokens=sv.Pixels())


def test_a_split_keeps_the_larger_parts_number_and_its_threshold_between_the_sides():
    points = np.r_[np.arange(4), 6 + np.arange(9), 18 + np.arange(6)]
    for order in points, points[::-1]:
        steps = list(sv.steps(sv.Points(order), sv.NormalizedCut(regions=3, graph="all")))
        for split in steps[-1].splits:
            assert split.leaving.sum() <= (~split.leaving).sum()
            vector = split.eigenvectors[:, 1]
            assert vector.max() > -vector.min()
            assert np.abs(vector - split.threshold).min() > 0
            assert agreement(split.leaving, vector > split.threshold) == 1


def test_the_larger_parts_number_stays_when_pieces_are_parted():
    result = sv.cluster([0, 50, 51, 52], sv.NormalizedCut(regions=2, radius=2))
    assert result.labels.tolist() == [2, 1, 1, 1]


def test_of_two_equal_splits_the_one_that_parts_more_tokens_goes_first():
    # Gaps of 2 are the weakest edges: one halves a chain, and one shaves a node off another.
    points = np.r_[0, 1, 2, 4, 5, 6, 100, 101, 102, 103, 105]
    result = sv.cluster(points, sv.MinCut(regions=3, radius=2.1, sigma_distance=1))
    assert sorted(result.sizes) == [3, 3, 5]


def test_a_token_under_both_strokes_goes_to_the_one_that_covers_more():
    pixels, truth = bands()
    for more, fewer in (1, 2), (2, 1):
        strokes = np.select([truth == 1, truth == 3], [1, 2])
        strokes[truth == 2], strokes[::2, 18] = more, fewer
        image = sv.Image(pixels, strokes=strokes)
        result = sv.segment(image, sv.MinCut(), tokens=sv.Superpixels(count=12))
        assert (result.labels[truth == 2] == more).all() and "Both kinds" in result.notes[0]
