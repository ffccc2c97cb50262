"""The stages of the cuts, their equations and their answers, drawn with no window."""

from dataclasses import replace

import numpy as np
import pytest

import segviewer as sv
from segviewer.document.view import View
from segviewer.methods.cuts.explain.colors import SIDE_A, SIDE_B
from segviewer.methods.ncut import reference
from segviewer.render.typeset import typeset
from segviewer.render.viewport import Viewport
from segviewer.views.explainer import explainer_for
from segviewer.views.image import draw_source
from segviewer.views.playback import film_sights
from segviewer.views.sight import Focus, Sight
from segviewer.views.snapshots import snapshot_on_the_way
from segviewer.views.space import draw_space

PAGE = Viewport(0, 1, 1 / 200, -1 / 200, 200, 200)
PICTURE = Viewport(-0.5, -0.5, 1, 1, 60, 40)
DOTS = sv.Points([[1, 1], [2, 1.4], [1.2, 2.3], [2.3, 2.6], [4, 2.8], [5, 2.2], [4.8, 3.6]])
GRAPH = {"graph": "radius", "radius": 2.3, "sigma_distance": 1}
CUTS = {
    "recursive": sv.NormalizedCut(regions=3),
    "k-way": sv.NormalizedCut(regions=3, mode="k-way"),
    "mincut": sv.MinCut(regions=3),
}
every_cut = pytest.mark.parametrize("cut", CUTS.values(), ids=CUTS)


def sight_at(run, index, phase=1, **parts):
    steps, final = run
    before = snapshot_on_the_way(steps[index - 1], final) if phase < 1 else None
    return Sight(snapshot_on_the_way(steps[index], final), before=before, phase=phase, **parts)


@pytest.fixture
def small(finished):
    return finished(DOTS, sv.NormalizedCut(regions=3, **GRAPH))


def weights_of(run):
    return run[0][-1].result.affinity.toarray().astype(float)


def test_a_small_graph_shows_its_weights_and_w_and_d_as_numbers(small):
    weights, sight = weights_of(small), sight_at(small, 0)
    matrix, edges = draw_space(sight, PAGE), draw_source(sight, PAGE).mark("edges")
    shown = np.array(matrix.mark("W").texts, float).reshape(weights.shape)
    np.testing.assert_allclose(shown, weights, atol=0.005)
    np.testing.assert_allclose(np.array(matrix.mark("D").texts, float), weights.sum(1), rtol=0.005)
    lengths = np.linalg.norm(edges.paths[:, -1] - edges.paths[:, 0], axis=1)
    assert len(lengths) == np.count_nonzero(weights) // 2
    np.testing.assert_allclose(np.array(edges.texts, float), np.exp(-(lengths**2) / 2), atol=0.006)


def test_the_points_slide_to_their_eigenvector_values(small):
    start, middle, end = (
        draw_space(sight, PAGE).projection.x
        for sight in (sight_at(small, 0), sight_at(small, 1, 0.3), sight_at(small, 1))
    )
    vector = reference.eigenpairs(weights_of(small))[1][:, 1]
    assert abs(np.corrcoef(end, vector)[0, 1]) > 0.9999
    assert ((start < middle) & (middle < end)).all()


def test_the_threshold_sweeps_with_the_ncut_of_the_sides_that_it_colours(small):
    weights, sizes = weights_of(small), set()
    for phase in np.linspace(0.1, 0.74, 30):
        plot = draw_space(sight_at(small, 2, phase), PAGE)
        is_b = plot.projection.x > plot.mark("threshold").paths[0, 0, 0]
        if is_b.any():
            expected = np.where(is_b[:, None], SIDE_B, SIDE_A)
            assert np.array_equal(plot.mark("tokens").colors[:, :3], expected)
            shown = float(plot.mark("title").texts[0].split()[-1])
            assert shown == pytest.approx(reference.ncut(weights, is_b), rel=0.01)
            sizes.add(is_b.sum())
    assert len(sizes) >= 4 and np.array_equal(is_b, small[0][2].labels() == 2)


def test_the_equation_holds_the_splits_own_sums(small):
    sight, weights = sight_at(small, 2), weights_of(small)
    is_b = small[0][2].splits[0].eigenvectors[:, 1] > small[0][2].splits[0].threshold
    values = explainer_for(sight.snapshot).equations(sight)[0].values
    expected = weights[is_b][:, ~is_b].sum(), weights[~is_b].sum(), weights[is_b].sum()
    assert [float(value.text) for value in values[:3]] == pytest.approx(expected, rel=0.01)
    assert [value.color for value in values[1:3]] == [SIDE_A, SIDE_B]


def test_k_way_puts_the_rows_on_the_unit_circle(finished):
    run = finished(DOTS, sv.NormalizedCut(regions=2, mode="k-way", **GRAPH))
    plot = draw_space(sight_at(run, 2, 0.6), PAGE)
    circle = plot.mark("unit circle").paths[0]
    centre = (circle.min(axis=0) + circle.max(axis=0)) / 2
    radii = np.linalg.norm(plot.mark("tokens").points - centre, axis=1)
    np.testing.assert_allclose(radii, np.ptp(circle[:, 0]) / 2, rtol=1e-3)


def test_why_names_the_split_that_parted_two_tokens(small):
    labels = np.array([step.labels() for step in small[0][2:4]])
    for token, other in np.argwhere(labels[1][:, None] != labels[1]):
        sight = sight_at(small, -1, focus=Focus(token=token, earlier=other))
        why = explainer_for(sight.snapshot).why(sight, token)
        number = 1 + (labels[0, token] == labels[0, other])
        assert f"Split {number} parted it from the dot clicked before" in why.sentence
        marks = {mark.name: mark for mark in why.picture.marks}
        own, theirs = (marks[name].points[0, 0] for name in ("asked", "other"))
        assert min(own, theirs) < marks["threshold"].paths[0, 0, 0] < max(own, theirs)
        assert ("above" in why.sentence) == (own > theirs)
        value, _, weighted, _, divisor = why.equation.values[0].text.split()
        if abs(float(divisor)) > 1e-3:
            assert float(value) == pytest.approx(float(weighted) / float(divisor), rel=0.02)


@every_cut
def test_a_film_moves_with_no_jump_and_ends_on_the_result(finished, patches, cut):
    steps, final = finished(patches, cut.replace(sigma_color=25), tokens=sv.Superpixels(count=40))
    sights = [sight for _, sight in film_sights(steps, final, Sight(final), 200)]
    plots = [draw_space(sight, PAGE) for sight in sights]
    places = [one.mark("tokens").points for one in plots if one.projection.kind == "bare"]
    assert len(places) > 100 and np.abs(np.diff(places, axis=0)).max() < 0.15
    assert plots[-1].projection.kind == "plane"
    almost, last = (draw_source(sight, PICTURE).rasters[0].pixels for sight in sights[-2:])
    assert np.abs(almost.astype(int) - last).max() < 12


@every_cut
@pytest.mark.parametrize("case", ["pieces", "one dot", "twins", "pixels", "merged", "strokes"])
def test_every_moment_of_an_awkward_run_can_be_drawn_and_explained(finished, patches, cut, case):
    strokes = np.zeros((40, 60), np.uint8)
    strokes[:, 30], strokes[:, 3] = 1, 2
    source, parts = {
        "pieces": (sv.Points([0, 1, 2, 50, 51, 99, 150, 200]), {}),
        "one dot": (sv.Points([[1, 2]]), {}),
        "twins": (sv.Points([[1, 2], [1, 2]]), {}),
        "pixels": (patches[:12], {"tokens": sv.Pixels()}),
        "merged": (patches, {"merging": sv.Merging(min_size=900)}),
        "strokes": (sv.Image(patches, strokes=strokes), {}),
    }[case]
    steps, final = finished(source, cut.replace(radius=2) if case == "pieces" else cut, **parts)
    last = final.tokens.count - 1
    for index, sight in film_sights(steps, final, Sight(final), 12):
        asked = replace(sight, focus=Focus(token=last, earlier=0), view=View(plot="matrix"))
        for one in sight, asked:
            for drawing in draw_space(one, PAGE), draw_source(one, PICTURE):
                tokens = drawing.mark("tokens")
                assert tokens is None or np.isfinite(tokens.points).all()
        explainer = explainer_for(sight.snapshot)
        why = explainer.why(asked.still, last)
        assert "nan" not in why.sentence.split(), index
        for equation in [*explainer.equations(sight.still), why.equation]:
            assert b"<svg" in typeset(equation.latex, (0, 0, 0), (255, 255, 255))
