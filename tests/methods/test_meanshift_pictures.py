"""Mean shift's pictures are those of the real run, and they move without a jump."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from examples import small_photo

import segviewer as sv
from segviewer.document.view import View
from segviewer.methods.meanshift import reference
from segviewer.methods.meanshift.explain import flow
from segviewer.methods.meanshift.explain.probes import probe_of
from segviewer.methods.meanshift.explain.relief import paint_relief
from segviewer.render.typeset import typeset
from segviewer.render.viewport import Viewport
from segviewer.views.explainer import explainer_for
from segviewer.views.image import draw_source
from segviewer.views.projection import project
from segviewer.views.sight import Focus, Sight
from segviewer.views.snapshots import make_backdrop, make_snapshot, snapshot_on_the_way
from segviewer.views.space import draw_space

DOTS = np.random.default_rng(0).normal(np.repeat([[-3, 0], [3, 1], [0, 5]], [60, 40, 25], axis=0))
AROUND_DOTS = Viewport(-8, 10, 0.08, -0.08, 200, 200)
GAUSSIAN = sv.MeanShift(bandwidth=1, kernel="gaussian")
FLAT, JOINT = sv.MeanShift(bandwidth=9), sv.MeanShift(bandwidth=9, spatial_bandwidth=4)


def frames_of(source, method, **parts):
    steps = list(sv.steps(source, method, **parts))
    result = steps[-1].result
    final = make_snapshot(steps[-1], make_backdrop(result.source, result.settings.levels))
    return [snapshot_on_the_way(step, final) for step in steps]


def places_of(frame, tokens):
    return flow._places(Sight(frame), frame.method_step.shifts, tokens).T


@pytest.fixture(scope="module")
def dots():
    return frames_of(sv.Points(DOTS), GAUSSIAN)


def test_every_dot_flows_along_its_own_path_and_comes_home(dots):
    plain = DOTS
    for frame in dots[:5]:
        shown = draw_space(Sight(frame), AROUND_DOTS).mark("tokens").points
        np.testing.assert_allclose(shown, plain, atol=0.01)
        plain = np.array([reference.window_mean(y, DOTS, 1, "gaussian") for y in plain])
    result = dots[-1].step.result
    arrived, home = (draw_space(Sight(f), AROUND_DOTS).mark("tokens").points for f in dots[-2:])
    np.testing.assert_allclose(arrived, result.centers[result.labels - 1], atol=1e-4)
    np.testing.assert_allclose(home, DOTS, atol=1e-4)


@pytest.mark.parametrize(
    ("method", "most_bytes", "error"), [(FLAT, 1e8, 1), (JOINT, 1e8, 1e-3), (JOINT, 1e6, 2.5)]
)
def test_pixels_flow_along_their_paths_to_their_modes(method, most_bytes, error, monkeypatch):
    monkeypatch.setattr(flow, "_MOST_BYTES", most_bytes)  # With little, neighbours share a walker.
    frames = frames_of(sv.Image(small_photo(5)), method, merging=None)
    space, tokens = frames[0].space, np.arange(0, frames[0].tokens.count, 97)
    points = space.planes.T.astype(float)
    if method.spatial_bandwidth:
        points = np.c_[points, space.tokens.positions().T]
    plain, window = points[tokens], (9, "epanechnikov", method.spatial_bandwidth)
    for frame in frames[:3]:
        errors = np.linalg.norm(places_of(frame, tokens) - plain[:, :3], axis=1)
        assert np.median(errors) < error
        plain = np.array([reference.window_mean(y, points, *window) for y in plain])
    filtered = frames[-1].step.result.filtered.reshape(-1, 3)[tokens]
    np.testing.assert_allclose(space.unweighted(places_of(frames[-2], tokens)), filtered, atol=1e-3)


@pytest.mark.parametrize(
    ("method", "parts"),
    [
        (FLAT, {}),
        (JOINT, {}),
        (FLAT, {"features": sv.Features(color_space="ab")}),
        (JOINT.replace(spatial_bandwidth=15), {"tokens": sv.Superpixels(count=80)}),
    ],
    ids=["colours", "joint", "no whole colour", "superpixels"],
)
def test_the_photograph_and_the_points_never_jump(method, parts):
    pixels = small_photo(8)
    mask = np.ones(pixels.shape[:2], bool)
    mask[:6, :9] = False
    frames = frames_of(sv.Image(pixels, mask=mask), method, **parts)
    viewport = Viewport(-0.5, -0.5, 1, 1, *pixels.shape[1::-1])
    projection, tokens = project(frames[0], View()), np.arange(frames[0].tokens.count)

    def picture(sight):
        return draw_source(sight, viewport).rasters[0].pixels.astype(int)

    for before, frame in pairwise(frames):
        for phase, still in (0.001, before), (0.999, frame):
            moving = Sight(frame, before=before, phase=phase)
            assert np.abs(picture(moving) - picture(Sight(still))).max() <= 2
            points = explainer_for(frame).token_points(moving, projection, tokens)
            if points is not None:
                rested = explainer_for(still).token_points(Sight(still), projection, tokens)
                np.testing.assert_allclose(points, rested, atol=0.1)
    colors = [len(np.unique(picture(Sight(f)).reshape(-1, 3), axis=0)) for f in frames]
    assert colors[0] > min(colors)


def test_trails_grow_and_wear_the_colour_of_their_mode(dots):
    final = dots[-1]
    early, whole = (draw_space(Sight(f), AROUND_DOTS).mark("paths") for f in (dots[1], final))
    centers = final.step.result.centers
    away = np.linalg.norm(whole.paths[:, -1, None] - centers, axis=2)
    assert away.min(axis=1).max() < 1e-3 and whole.fade
    assert np.array_equal(early.colors, final.colors[away.argmin(axis=1) + 1])
    shifted = [reference.window_mean(y, DOTS, 1, "gaussian") for y in early.paths[:, 0]]
    np.testing.assert_allclose(early.paths[:, -1], shifted, atol=0.01)


def test_a_probed_window_travels_with_the_timeline(dots):
    focus, here = Focus(place=(0.5, 2.0)), np.array([0.5, 2.0])
    for frame in dots[:4]:
        drawing = draw_space(Sight(frame, focus=focus), AROUND_DOTS)
        there = reference.window_mean(here, DOTS, 1, "gaussian")
        np.testing.assert_allclose(drawing.mark("shift").paths[0], [here, there], atol=1e-3)
        np.testing.assert_allclose(drawing.mark("tokens").points, DOTS, atol=1e-4)
        inside = np.linalg.norm(DOTS - here, axis=1) <= 1
        assert np.array_equal(drawing.mark("tokens").colors[:, 3] == 255, inside)
        here = there


def test_the_basin_map_agrees_with_plain_paths_even_far_from_the_data(dots):
    final, wide = dots[-1], Viewport(-60, 60, 0.6, -0.6, 200, 200)
    tints = draw_space(Sight(final), wide).rasters[0].pixels
    agreed = []
    for row, column in np.random.default_rng(0).integers(0, 200, (60, 2)):
        end = reference.climb(np.array([wide.xs[column], wide.ys[row]]), DOTS, 1, "gaussian")
        label = np.linalg.norm(final.step.result.centers - end, axis=1).argmin() + 1
        agreed.append(np.array_equal(tints[row, column, :3], final.colors[label]))
    assert np.mean(agreed) >= 0.95


def test_contours_are_level_lines_of_the_density(dots):
    lines = draw_space(Sight(dots[-1]), AROUND_DOTS).rasters[1].pixels[..., 3].ravel()
    on_lines = AROUND_DOTS.centres[lines > 0.9 * lines.max()][::5]
    peak = max(reference.density(y, DOTS, 1, "gaussian") for y in dots[-1].step.result.centers)
    levels = [8 * (reference.density(y, DOTS, 1, "gaussian") / peak) ** 0.4 for y in on_lines]
    assert len(levels) > 20 and np.abs(np.array(levels) % 1 - 0.5).max() < 0.1


def test_the_landscape_has_the_modes_on_its_peaks_and_turns(dots):
    viewport, centers = Viewport(-1, 1, 0.01, -0.01, 200, 200), dots[-1].step.result.centers

    def drawn(around, above):
        return draw_space(Sight(dots[-1], View(plot="landscape", turn=(around, above))), viewport)

    level, above = drawn(0, -90), drawn(0, 90)
    heights = np.sqrt([reference.density(y, DOTS, 1, "gaussian") for y in centers])
    assert np.corrcoef(level.mark("modes").points[:, 1], heights)[0, 1] > 0.95
    for axis in 0, 1:
        assert np.corrcoef(above.mark("modes").points[:, axis], centers[:, axis])[0, 1] > 0.999
    np.testing.assert_allclose(
        drawn(180, 90).mark("modes").points, -above.mark("modes").points, atol=1e-4
    )


def test_a_hill_hides_what_is_behind_it():
    x, y = np.meshgrid(*[np.linspace(-0.7, 0.7, 40)] * 2)
    corners = np.dstack([x, y, np.exp(-12 * (x**2 + y**2))]).astype(np.float32)
    white = np.full((80, 80, 4), 255, np.uint8)
    relief = paint_relief(corners, white, 0, 20, Viewport(-1, 1, 0.02, -0.02, 100, 100))
    assert relief.seen(corners[[5, 35], 20])[1].tolist() == [True, False]


@pytest.mark.parametrize("count", [9, 900])
@pytest.mark.parametrize("kernel", ["epanechnikov", "gaussian"])
def test_in_one_dimension_the_bumps_add_up_to_the_density(count, kernel):
    values = np.random.default_rng(0).normal(-20, 3, count)
    frame = frames_of(sv.Points(values), sv.MeanShift(bandwidth=1.5, kernel=kernel))[-1]
    drawing = draw_space(Sight(frame), Viewport(-30, 1.3, 0.05, -0.01, 400, 220))
    bumps, density = (drawing.mark(name).paths[..., 1] for name in ("bumps", "density f"))
    assert 1 < len(bumps) <= 45
    np.testing.assert_allclose(np.nansum(bumps, axis=0), density[0], atol=2e-3)


def test_specks_have_no_number():
    points = np.concatenate([DOTS.repeat(12, axis=0), [[7, 8]]])
    drawing = draw_space(
        Sight(frames_of(sv.Points(points), GAUSSIAN.replace(bandwidth=0.9))[-1]), AROUND_DOTS
    )
    assert list(drawing.mark("modes").texts) == ["1", "2", "3"]
    np.testing.assert_allclose(drawing.mark("specks").points, [[7, 8]], atol=0.01)


@pytest.mark.parametrize("kernel", ["epanechnikov", "gaussian"])
def test_the_equations_carry_the_numbers_of_the_window(kernel):
    frame = frames_of(sv.Points(DOTS), sv.MeanShift(bandwidth=2, kernel=kernel))[0]
    equations = explainer_for(frame).equations(Sight(frame, focus=Focus(place=(1.0, 2.0))))
    said = dict(value.text.split(" = ") for one in equations for value in one.values)
    f, m, slope = (np.array(said[name].strip("()").split(", "), float) for name in ("f", "m", "∇f"))

    y, window = np.array([1.0, 2.0]), (DOTS, 2, kernel)
    rises = [
        reference.density(y + e, *window) - reference.density(y - e, *window)
        for e in 1e-5 * np.eye(2)
    ]
    np.testing.assert_allclose(f, reference.density(y, *window), rtol=0.01)
    np.testing.assert_allclose(m, reference.window_mean(y, *window) - y, atol=0.01)
    np.testing.assert_allclose(slope, np.array(rises) / 2e-5, atol=0.06)
    assert all(b"<svg" in typeset(one.latex, (0, 0, 0), (255, 255, 255)) for one in equations)


def test_why_names_the_mode_and_a_nearer_one_that_lost():
    tail = 10 * (1 - np.sqrt(1 - np.linspace(0, 0.99, 400)))
    frame = frames_of(
        sv.Points(np.append(tail, np.full(40, 12.0))), GAUSSIAN.replace(bandwidth=0.5)
    )[-1]
    own, other = frame.labels[[390, -1]]
    sentence = explainer_for(frame).why(Sight(frame), 390).sentence
    assert f"to mode {own} at" in sentence and f"Mode {other} is nearer" in sentence
    assert "nearer" not in explainer_for(frame).why(Sight(frame), 5).sentence


def test_a_joint_path_says_so_if_its_density_dips():
    sight = Sight(frames_of(sv.Image(small_photo(5)), JOINT)[-1])
    probes = [probe_of(replace(sight, focus=Focus(token=token))) for token in range(0, 9000, 45)]
    dips = [(np.diff(probe.densities) < -1e-4 * probe.densities[1:]).any() for probe in probes]
    assert any(dips) and dips == ["dips" in probe.remark for probe in probes]
