import itertools

import numpy as np
import PIL.Image
import pytest
from scipy.io import savemat
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.spatial.distance import cdist
from skimage.metrics import variation_of_information
from skimage.morphology import thin
from sklearn.metrics import rand_score, silhouette_score

import segviewer as sv
from segviewer.cli import main
from segviewer.evaluation import disagreement
from segviewer.evaluation.boundaries import match_pixels, thin_boundary
from segviewer.evaluation.largest_matching import matching_size
from segviewer.evaluation.quality import own_scores
from segviewer.evaluation.scores import pooled


def cells(count, seed, shape=(45, 70)):
    sites = np.random.default_rng(seed).random((count, 2)) * shape
    return cdist(np.indices(shape).reshape(2, -1).T, sites).argmin(axis=1).reshape(shape)


def plain_covering(labels, truth):
    regions = [truth == one for one in np.unique(truth)]
    segments = [labels == one for one in np.unique(labels)]
    best = [max((r & s).sum() / (r | s).sum() for s in segments) for r in regions]
    return np.average(best, weights=[region.sum() for region in regions])


def test_region_scores_are_the_means_of_plain_ones():
    labels, truths = cells(9, 0), [cells(5, 1), cells(14, 2)]
    scores = sv.score(labels, truths)
    assert scores.covering == pytest.approx(np.mean([plain_covering(labels, t) for t in truths]))
    assert scores.pri == pytest.approx(np.mean([rand_score(t.flat, labels.flat) for t in truths]))
    bits = [variation_of_information(truth, labels).sum() for truth in truths]
    assert scores.vi == pytest.approx(np.mean(bits))
    assert scores.dice is None


@pytest.mark.parametrize("ids", [[0, 3, 7, 1000], [-5, 2**31 - 1, 0, 9], [0, 1, 2**21, 2**21 + 1]])
def test_ids_do_not_matter(ids):
    labels, truth = cells(4, 0), cells(4, 1)
    renamed = sv.score(np.array(ids)[labels], np.array(ids)[truth])
    for name in "covering", "pri", "vi", "boundary_f":
        assert getattr(renamed, name) == pytest.approx(getattr(sv.score(labels, truth), name))


@pytest.mark.parametrize("labels", [cells(6, 0), np.ones((1, 1), int), np.arange(20)[None]])
def test_labels_match_themselves(labels):
    scores = sv.score(labels, labels)
    assert (scores.covering, scores.pri, scores.vi, scores.boundary_f) == (1, 1, 0, 1)


def test_one_segment_finds_no_boundary():
    assert sv.score(np.ones((45, 70), int), cells(4, 0)).boundary_f == 0


@pytest.mark.parametrize("speckle", [0, 0.1, 0.3, 0.5])
def test_thinning_matches_scikit_image(speckle):
    labels = cells(40, 0) * (np.random.default_rng(0).random((45, 70)) > speckle)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(labels, (0, 1), "edge"), (2, 2))
    assert np.array_equal(thin_boundary(labels), thin(np.ptp(windows, axis=(2, 3)) > 0))


@pytest.mark.parametrize(("seed", "reach"), list(itertools.product(range(4), [0.5, 1.5, 4.3])))
def test_the_matching_is_the_largest_and_then_the_shortest(seed, reach):
    random, shape = np.random.default_rng(seed), (30, 25)
    first, second = (np.flatnonzero(random.random(shape) < p) for p in random.uniform(0.05, 0.3, 2))

    def best(a, b):
        apart = cdist(np.column_stack(divmod(a, 25)), np.column_stack(divmod(b, 25)))
        lengths = apart[linear_sum_assignment(np.where(apart <= reach, apart, 1e6))]
        return (lengths <= reach).sum(), lengths[lengths <= reach].sum()

    in_first, in_second = match_pixels(first, second, shape, reach)
    assert in_first.sum() == in_second.sum() == best(first, second)[0]
    assert best(first[in_first], second[in_second]) == pytest.approx(best(first, second))


@pytest.mark.parametrize("seed", range(12))
def test_the_quick_matching_is_a_largest_one(seed):
    """One side is crowded on the left and the other on the right, so matches move a long way."""
    random, shape, reach = np.random.default_rng(seed), (20, 150), [0.5, 1.5, 4.3][seed % 3]
    slope = np.linspace(-1, 1, 150) * random.uniform(0, 0.2)
    first, second = (np.argwhere(random.random(shape) < 0.3 + s * slope) for s in (1, -1))
    partners = maximum_bipartite_matching(csr_array(cdist(first, second) <= reach))
    size = matching_size(first @ [150, 1], second @ [150, 1], shape, reach)
    assert size == np.count_nonzero(partners >= 0)


def test_the_benchmarks_own_figures(test_data):
    folder = test_data / "scoring-example"
    pairs = [
        (sv.read_labels(file), sv.read_labels(folder / "groundTruth" / file.name))
        for file in (folder / "segs").iterdir()
    ]
    names = "eval_cover_th", "eval_RI_VOI_thr", "eval_bdry_thr"
    expected = np.hstack([np.loadtxt(folder / "expected" / f"{name}.txt")[:, 1:] for name in names])
    for index, row in enumerate(expected):
        found = pooled([sv.score(labels[index], truths) for labels, truths in pairs])
        assert [found.covering, found.pri, found.vi] == pytest.approx(row[:3], abs=1e-4)
        boundary = [found.boundary_recall, found.boundary_precision, found.boundary_f]
        assert boundary == pytest.approx(row[3:], abs=1e-3)


def test_a_mask_is_scored_against_the_segment_that_fits_it():
    labels, mask = np.array([[1, 1, 2, 2, 2, 3]]), np.array([[0, 0, 0, 255, 255, 255]])
    scores = sv.score(labels, mask)
    assert (scores.object_label, scores.iou, scores.dice) == (2, 0.5, pytest.approx(2 / 3))
    assert sv.score(labels, mask, object_label=3).dice == 0.5
    assert sv.score(mask == 0, mask).dice == 0


@pytest.mark.parametrize(
    ("truth", "words"),
    [(np.ones((4, 5)), "5×4.*70×45"), ([], "no ground truth"), (cells(3, 0) / 2, "whole")],
)
def test_bad_truth_is_refused(truth, words):
    with pytest.raises(sv.Error, match=words):
        sv.score(cells(3, 0), truth)


def test_scores_without_truth(tissue):
    result = sv.segment(tissue.tile(20, 0, (30, 50))[0], sv.KMeans(k=4, epsilon=0))
    assert own_scores(result)["cost"] == pytest.approx(result.cost, rel=1e-4)

    points = np.random.default_rng(0).normal(size=(300, 2))
    result = sv.cluster(points, sv.NormalizedCut(regions=3))
    scores, weights = own_scores(result), result.affinity.toarray()
    assert scores["silhouette"] == pytest.approx(silhouette_score(points, result.labels), abs=1e-5)
    parts = [result.labels == label for label in (1, 2, 3)]
    ncut = sum(weights[part][:, ~part].sum() / weights[part].sum() for part in parts)
    assert scores["ncut"] == pytest.approx(ncut, rel=1e-4)


def test_the_disagreement_view_marks_extra_and_missed_areas():
    labels, mask = np.array([[1, 2, 2, 2, 1, 1, 1]]), np.array([[0, 0, 1, 1, 1, 0, 0]])
    shown = disagreement.disagreement(np.zeros((1, 7, 3), np.uint8), labels, [mask])[0]
    assert (tuple(shown[1]), tuple(shown[4])) == (disagreement.EXTRA, disagreement.MISSED)
    assert not shown[0].any()


def test_the_disagreement_view_marks_outlines():
    truth = np.repeat([[1, 2, 3]] * 40, 20, axis=1)
    labels = np.repeat([[1, 2, 3]] * 40, [20, 28, 12], axis=1)
    shown = disagreement.disagreement(np.zeros((40, 60, 3), np.uint8), labels, [truth])[20]
    outlines = [tuple(shown[column]) for column in (19, 39, 47)]
    assert outlines == [disagreement.AGREED, disagreement.MISSED, disagreement.EXTRA]
    assert np.flatnonzero(shown.any(axis=1)).tolist() == [19, *range(39, 48)]


def test_the_command_scores_every_format_alike_and_goes_on_after_a_bad_file(tmp_path, capsys):
    labels, truth = cells(5, 0).astype(np.uint8), np.array([0, 3, 7, 1000], np.uint16)[cells(4, 1)]
    for folder in ("labels", "truth"):
        (tmp_path / folder).mkdir()
    for stem in ("=1+1", "b", "c", "small", "unpaired"):
        PIL.Image.fromarray(labels).save(tmp_path / "labels" / f"{stem}.png")
    PIL.Image.fromarray(truth).save(tmp_path / "truth" / "=1+1.png")
    np.save(tmp_path / "truth" / "b.npy", truth)
    savemat(tmp_path / "truth" / "c.mat", {"labels": truth})
    np.save(tmp_path / "truth" / "small.npy", truth[:9])

    words = ["score", str(tmp_path / "labels"), "--truth", str(tmp_path / "truth"), "--csv"]
    assert main(words) == 1
    out, err = capsys.readouterr()
    names, values = zip(*(line.split(",", 1) for line in out.splitlines()[1:]), strict=True)
    assert names == ("'=1+1.png", "b.png", "c.png", "all")
    assert len({line.rsplit(",", 3)[0] for line in values}) == 1  # All but the counts.
    assert float(values[0].split(",")[0]) == pytest.approx(plain_covering(labels, truth), abs=1e-6)
    assert "small.png" in err
    assert "skipped 1 file" in err


def scattered_objects(seed):
    return cells(30, seed) * (cells(30, seed) % 3 > 0) * (cells(60, 9) % 5 > 0)


@pytest.mark.parametrize("shift", [0, 2, 4])
def test_object_scores_are_the_plain_ones(shift):
    truth = scattered_objects(0)
    labels = np.roll(truth, shift, axis=1) % 23
    found, true = ([image == one for one in np.unique(image)[1:]] for image in (labels, truth))
    matched = sum((a & b).sum() / (a | b).sum() > 0.5 for a in found for b in true)
    scores = sv.score(labels, truth).values()
    assert scores["object_precision"] == matched / len(found)
    assert scores["object_recall"] == matched / len(true)
    assert scores["object_f1"] == 2 * matched / (len(found) + len(true))
    assert scores["count_error"] == abs(len(found) - len(true)) / len(true)


def test_too_many_in_one_image_do_not_make_up_for_too_few_in_another():
    one, three = [[0, 1, 1, 1]], [[0, 1, 2, 3]]
    assert pooled([sv.score(one, three), sv.score(three, one)]).count_error == 1


@pytest.mark.parametrize(("classes", "name"), [(99, "object_f1"), (2, "covering"), (1, "dice")])
def test_a_search_takes_the_score_that_suits_the_truth(classes, name, tmp_path):
    ids = np.kron(np.arange(1, 13).reshape(3, 4), np.pad(np.ones((6, 6), int), 4))
    np.save(tmp_path / "a.npy", (ids > 0) * np.uint8(200))
    np.save(tmp_path / "a_truth.npy", (ids > 0) * (1 + ids % classes))
    pieces = sv.Settings(method=sv.KMeans(k=2), merging=sv.Merging(connected=True))
    assert sv.tune(tmp_path, tmp_path, pieces, vary=["k"], trials=1).score_name == name
