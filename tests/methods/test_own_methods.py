"""Anyone's function, generator or estimator as a method."""

import json
import pickle
import threading
import time
from itertools import pairwise

import numpy as np
import pytest
from sklearn.cluster import DBSCAN
from sklearn.mixture import GaussianMixture

import segviewer as sv
from segviewer.core.errors import Cancelled
from segviewer.core.resources import resource
from segviewer.core.work import Job
from segviewer.evaluation.parting import differing_tokens, parting_text
from segviewer.io.own_files import read_own_method
from segviewer.methods.kmeans.reference import kmeans

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.normal(size=(600, 2)) + RANDOM.choice([0, 3, 7], (600, 1))
IMAGE = RANDOM.integers(0, 256, (20, 30, 3), np.uint8)


def lighter(points, level=50.0):
    return points[:, 0] > level


def test_a_function_sees_the_weighted_points_and_its_answer_is_the_labels():
    seen = []
    features = sv.Features(color=2, position=1)

    def method(points):
        seen.append(points.copy())
        points[:] = 0  # It may spoil its own copy.
        return np.arange(len(points)) % 3 - 1

    result = sv.segment(IMAGE, method, features=features)
    assert np.array_equal(result.labels.ravel(), np.arange(600) % 3)
    assert np.array_equal(seen[0], result.points)
    assert np.array_equal(result.points, sv.segment(IMAGE, "kmeans", features=features).points)
    assert np.allclose(result.centers[0, :3], result.points[1::3, :3].mean(axis=0) / 2, atol=1e-3)


def test_a_generator_has_a_step_for_each_yield_though_it_reuses_its_arrays():
    def method(points):
        clusters, centres = np.zeros(len(points), int), np.zeros((3, 2))
        for step in range(3):
            clusters[step] = 2
            centres += 1
            yield clusters, centres

    steps = list(sv.steps(sv.Points(POINTS), method))
    assert [int((step.labels() > 1).sum()) for step in steps] == [1, 2, 3, 3]
    assert [step.cost for step in steps[:3]] == pytest.approx(
        [((POINTS - at) ** 2).sum() for at in (1, 2, 3)]
    )
    assert steps[-1].result.sizes.tolist() == [597, 3]  # The empty cluster is dropped.
    assert steps[-1].result.centers.tolist() == [[3, 3], [3, 3]]


@pytest.mark.parametrize("estimator", [GaussianMixture(3, random_state=0), DBSCAN(0.3)], ids=str)
def test_an_estimator_gives_its_own_labels(estimator):
    result = sv.cluster(POINTS, estimator)
    assert np.array_equal(result.labels - 1, estimator.fit_predict(result.points.astype(float)))


def test_numeric_arguments_are_swept_and_survive_pickling():
    tiles = list(sv.sweep(IMAGE, lighter, {"level": [30, 60]}))
    for tile in tiles:
        expected = lighter(tile.result.points, tile.values["level"]) + 1
        again = sv.segment(IMAGE, pickle.loads(pickle.dumps(tile.settings)))
        assert np.array_equal(again.labels.ravel(), expected)
    mixture = GaussianMixture(random_state=0)
    counts = [
        tile.segments for tile in sv.sweep(sv.Points(POINTS), mixture, {"n_components": [2, 3]})
    ]
    assert counts == [2, 3] and mixture.n_components == 1


def test_an_argument_may_share_a_name_with_another_part():
    def method(points, count=2):
        return np.arange(len(points)) % count

    settings = sv.Settings(method=method, tokens=sv.Superpixels(count=20))
    assert [tile.segments for tile in sv.sweep(IMAGE, settings, {"method.count": [3, 4]})] == [3, 4]
    with pytest.raises(sv.Error, match=r"method\.count, .*tokens\.count"):
        sv.sweep(IMAGE, settings, {"count": [3]})


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (None, "600 whole numbers.*It gave None"),
        (np.zeros((20, 30)), r"600 whole numbers.*shape \(20, 30\)"),
        (np.full(600, 0.5), "whole numbers.*It gave 0.5"),
        (np.full(600, np.nan), "It gave nan"),
        (np.full(600, -2), "It gave -2"),
        ("text", "array of numbers"),
        ((np.ones(600), np.zeros((1, 2))), r"at least \(2, 2\), not shape \(1, 2\)"),
        (sv.Clustering(np.zeros(600), np.zeros((1, 2)), np.zeros(3)), r"shape \(1, 2, 2\)"),
        (iter([]), "yielded no step"),
    ],
)
def test_a_wrong_answer_gets_what_was_expected(answer, said):
    with pytest.raises(sv.Error, match=said):
        sv.cluster(POINTS, lambda points: answer)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("def method(points:\n  pass", "line 1 of mine.py"),
        (
            "import numpy as np\ndef method(x):\n  yield np.linalg.inv(x)",
            "line 3 of mine.py.*LinAlg",
        ),
        ("x = 1\nimport no_such_module", "line 2 of mine.py.*no_such_module"),
        ("def method(x):\n  exit()", "line 2 of mine.py.*SystemExit"),
        ("x = 1", r"must define method\(points\)"),
    ],
)
def test_an_error_in_a_file_names_its_line(text, said, tmp_path):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(sv.Error, match=said):
        sv.cluster(POINTS, read_own_method(tmp_path / "mine.py", {}))


def test_the_template_runs_and_keeps_the_arguments_that_it_has():
    method = read_own_method(resource("my_method.py"), {"k": 2, "gone": 1})
    assert len(sv.segment(IMAGE, method).centers) == 2


def test_a_loop_that_never_ends_is_stopped_when_its_job_is_cancelled():
    job, started = Job(), time.monotonic()

    def stuck(points):
        threading.Timer(0.01, setattr, (job, "cancelled", True)).start()
        while time.monotonic() < started + 60:
            pass
        pytest.fail("it was not stopped")

    with pytest.raises(Cancelled), job.running():
        sv.cluster(POINTS, stuck)


def test_saved_settings_hold_no_code_and_run_none(tmp_path):
    file = tmp_path / "settings.json"
    sv.write_settings(
        sv.Settings(method=sv.Settings(method=lighter).method.replace(level=9.0)), file
    )
    saved = json.loads(file.read_text())
    assert saved["method"] == {"name": "own", "label": "lighter", "arguments": [["level", 9]]}
    (tmp_path / "bad.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for method in (
        saved["method"] | {"label": str(tmp_path / "bad.py")},
        {"name": "own", "code": "os:getcwd"},
        str(tmp_path / "bad.py"),
        {"name": "os:getcwd"},
    ):
        file.write_text(json.dumps(saved | {"method": method}))
        with pytest.raises(sv.Error):
            sv.segment(IMAGE, file)
    assert not (tmp_path / "ran").exists()


def test_clusters_are_compared_whatever_their_numbers():
    first = np.array([0, 0, 1, 1, 2, 2], np.int32)
    assert differing_tokens(first, 2 - first) == 0
    assert (
        differing_tokens(first, first.clip(0, 1)) == differing_tokens(first.clip(0, 1), first) == 2
    )
    many = np.arange(3000, dtype=np.int32)
    assert differing_tokens(many, many // 2) == 1500


def right(points):
    return kmeans(points, points[:4])


def stops_early(points):
    return (step for step, _ in zip(right(points), range(2), strict=False))


def strays(points):
    for number, (clusters, centres) in enumerate(right(points), start=1):
        yield np.roll(clusters, number >= 3), centres


def yields_moved_centres(points):
    steps = list(right(points))
    return ((old[0], new[1]) for old, new in pairwise(steps))


@pytest.mark.parametrize(
    ("method", "said"),
    [
        (right, "They agree at every step."),
        (yields_moved_centres, "They agree at every step."),
        (stops_early, "They agree up to step 2 of mine; then ours goes on."),
        (strays, "They first part at step 3 of mine"),
    ],
)
def test_the_first_step_at_which_two_runs_part(method, said):
    own = list(sv.steps(sv.Points(POINTS), method))
    ours = list(sv.steps(sv.Points(POINTS), sv.KMeans().starting_from(own[0].centers)))
    assert parting_text(own, ours, ("mine", "ours")).startswith(said)


def test_work_that_is_saved_for_later_asks_for_a_plugin(tmp_path):
    with pytest.raises(sv.Error, match="Make it a plug-in"):
        sv.batch(resource("samples"), tmp_path / "out", lighter)
    assert not (tmp_path / "out").exists()


def test_points_that_are_left_out_cost_nothing():
    assert sv.cluster([1, 3, 99], lambda points: ([0, 0, -1], [[2]])).cost == 2
