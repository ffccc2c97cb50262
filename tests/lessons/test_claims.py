"""What each built-in lesson says really happens, on the very documents that it shows."""

from functools import cache

import numpy as np
import pytest
from scipy import ndimage
from sklearn.metrics import adjusted_rand_score as agreement

import segviewer as sv
from segviewer.core.cache import Cache
from segviewer.core.resources import resource
from segviewer.document.inputs import Stroke
from segviewer.io.inputs import load_source
from segviewer.io.lessons import built_in_lessons, read_lesson
from segviewer.methods.meanshift.explain.probes import probe_of
from segviewer.settings.parts import with_values
from segviewer.views.frames import make_frame
from segviewer.views.sight import Focus, Sight

STILL_FEATURES = ("color", "intensity", "position", "texture", "size", "orientation")
NO_FEATURES = dict.fromkeys((*STILL_FEATURES, "motion"), 0)
WALL, ROOF, POND = 5, 6, 7


@cache
def step(lesson, number):
    return read_lesson(built_in_lessons()[lesson - 1]).steps[number - 1]


def source(lesson, number, **changes):
    return load_source(step(lesson, number).document.inputs.replace(**changes), Cache())


def run(lesson, number, method=None, inputs=None, **values):
    """A step's result, after changing its controls as a student would."""
    settings = step(lesson, number).document.settings
    settings = with_values(settings.replace(method=method or settings.method), values)
    return sv.segment(source(lesson, number, **inputs or {}), settings)


def timeline(lesson, number):
    return list(sv.steps(source(lesson, number), step(lesson, number).document.settings))


def dots(lesson, number):
    return step(lesson, number).document.inputs.dots.coordinates


def count(result):
    return len(result.centers)


def pieces(labels):
    return sum(ndimage.label(labels == label)[1] for label in np.unique(labels))


def blobs(result):
    """Each token's row, column and label."""
    numbers = np.arange(result.token_map.max() + 1)
    planes = *np.indices(result.labels.shape), result.labels
    return [ndimage.mean(plane, result.token_map, numbers) for plane in planes]


def recovers(result, grouping):
    rows, columns, labels = blobs(result)
    return agreement(grouping(rows, columns).astype(int), labels.astype(int)) == 1


def by_each_feature(lesson, number, **values):
    return [run(lesson, number, **NO_FEATURES | {name: 1} | values) for name in STILL_FEATURES]


def best_overlap(labels, wanted):
    return max(
        ((labels == one) & wanted).sum() / ((labels == one) | wanted).sum()
        for one in np.unique(labels[wanted])
    )


@cache
def landscape():
    return sv.read_labels(resource("samples", "landscape-truth.png"))[0]


@cache
def pill_kinds():
    """0 to 4 for red, yellow, blue, green and white, and -1 for rims and the table."""
    pixels = source(1, 1).pixels.astype(float)
    colors = [(220, 60, 55), (245, 200, 60), (70, 140, 225), (80, 180, 110), (238, 234, 226)]
    apart = np.linalg.norm(pixels[:, :, None] - 0.95 * np.array(colors), axis=3)
    return np.where(apart.min(axis=2) < 30, apart.argmin(axis=2), -1)


def on_pills(result):
    return agreement(pill_kinds()[pill_kinds() >= 0], result.labels[pill_kinds() >= 0])


def test_there_are_eleven_lessons_and_every_step_is_complete():
    lessons = [read_lesson(path) for path in built_in_lessons()]
    assert len(lessons) == 11
    for script in (one.script for lesson in lessons for one in lesson.steps):
        assert all([script.title, script.text, script.task, script.question, script.answer])


def test_1_scattered_pills_make_one_cloud_until_position_counts():
    red = pill_kinds() == 0
    assert ndimage.label(red)[1] >= 10
    assert len(np.unique(run(1, 1).labels[red])) == 1

    pair = step(1, 2).script.probe.pair
    assert all(red[spot] for spot in pair)

    def distance(**values):
        settings = with_values(step(1, 2).document.settings, values)
        space = next(iter(sv.steps(source(1, 2), settings))).space
        first, second = (space.planes[:, space.tokens.token_map[spot]] for spot in pair)
        return np.linalg.norm(first - second)

    assert distance() < 10
    assert distance(position=1) > 3 * distance()


def test_1_partitioning_only_divides_and_grouping_only_joins():
    shown = [one.labels() for one in timeline(1, 3)[step(1, 3).script.timeline :]]
    assert [int(labels.max()) for labels in shown[:6]] == [2, 3, 4, 5, 6, 7]
    for labels in shown:
        assert len(np.unique(labels * 100 + shown[-1])) == 7

    assert count(run(1, 4, join_below=None)) > 100
    assert sv.score(run(1, 4).labels, landscape()).covering > 0.95
    assert sv.score(run(1, 4, join_below=60).labels, landscape()).covering < 0.7


def test_1_superpixels_stand_in_for_hundreds_of_pixels():
    result = run(1, 5)
    assert result.labels.size == 240_000
    assert 350 < result.token_map.max() < 450
    assert len(np.unique(result.token_map * 10 + result.labels)) == result.token_map.max() + 1


@pytest.mark.parametrize(
    ("number", "values", "grouping"),
    [
        (1, {}, lambda rows, columns: columns // 150),
        (2, {}, lambda rows, columns: abs(rows - 170) < 53),
        (3, {}, lambda rows, columns: columns < 225),
        (3, {"color": 1, "k": 4}, lambda r, c: 2 * (c < 225) + (abs(r - 170) < 53)),
        (4, {}, lambda rows, columns: (abs(rows - 170) < 106) & (abs(columns - 225) < 106)),
        (5, {}, lambda rows, columns: abs(columns - rows - 53) < 60),
    ],
    ids=["proximity", "colour", "size", "colour and size", "orientation", "common fate"],
)
def test_2_groupings_that_a_feature_recovers(number, values, grouping):
    assert recovers(run(2, number, **values), grouping)


@pytest.mark.parametrize(
    ("number", "k", "grouping"),
    [
        (5, 2, lambda rows, columns: abs(columns - rows - 53) < 60),
        (6, 3, lambda rows, columns: columns // 155),
        (7, 2, lambda rows, columns: abs(columns - 155) < 60),
        (8, 2, lambda rows, columns: abs(columns - 155) < 60),
        (9, 2, lambda rows, columns: (rows < 170) == (columns < 225)),
    ],
    ids=["common fate in one frame", "common region", "parallelism", "symmetry", "continuity"],
)
def test_2_groupings_that_no_feature_recovers(number, k, grouping):
    for result in by_each_feature(2, number, k=k):
        assert len(np.unique(grouping(*blobs(result)[:2]))) == k
        assert not recovers(result, grouping)


def test_2_position_joins_the_wrong_dots():
    assert recovers(run(2, 6), lambda rows, columns: (columns + 55) // 140)
    _, columns, labels = blobs(run(2, 9))
    left, right = set(labels[columns < 190]), set(labels[columns > 260])
    assert (len(left), len(right), len(left | right)) == (1, 1, 2)


def test_2_the_triangle_is_never_a_segment():
    rows, columns = np.indices((340, 450))
    triangle = (rows < 265) & (abs(columns - 225) < (rows - 70) * 113 / 195)
    labels = run(2, 10).labels
    assert labels[200, 225] == labels[5, 5] != labels[40, 225]
    assert all(best_overlap(one.labels, triangle) < 0.5 for one in by_each_feature(2, 10))


def test_2_the_muller_lyer_lines_are_equal():
    is_ink = source(2, 11).pixels[..., 0] < 128
    upper, lower = (np.flatnonzero(is_ink[row])[[0, -1]] for row in (90, 220))
    assert upper == pytest.approx([105, 345], abs=3)
    assert lower == pytest.approx([105, 345], abs=3)
    space = timeline(2, 12)[0].space
    ends = [space.planes[:, space.tokens.token_map[at]] for at in step(2, 12).script.probe.pair]
    assert np.linalg.norm(ends[0] - ends[1]) == pytest.approx(240)


def test_3_the_cost_never_rises():
    costs = np.array([one.cost for one in timeline(3, 1) if one.cost is not None])
    assert (np.diff(costs) <= 1e-6 * costs[0]).all()
    assert costs[-1] < costs[0] / 2


def test_3_colour_parts_pills_that_intensity_mixes():
    blue_or_green = np.isin(pill_kinds(), [2, 3])
    for k in (5, 8, 12):
        labels = run(3, 2, k=k).labels[blue_or_green]
        assert np.intersect1d(*(labels[pill_kinds()[blue_or_green] == n] for n in (2, 3))).size
    assert on_pills(run(3, 2)) < 0.9
    assert on_pills(run(3, 3)) > 0.99


def test_3_the_stains_part():
    blue, weak, strong = np.sort(run(3, 4).centers[:, 1])
    assert blue < 2 < weak < strong


def test_3_position_makes_segments_compact():
    none, some, much = (pieces(run(3, 5, position=weight).labels) for weight in (0, 1.5, 5))
    assert none > 2 * some > 2 * much


def test_4_the_cost_keeps_falling_with_an_elbow_at_three():
    falls = -np.diff([run(4, 1, k=k).cost for k in range(1, 7)])
    assert (falls > 0).all()
    assert falls[1] > 10 * falls[2]


def test_4_a_bad_start_sticks():
    clouds, stuck = np.repeat([0, 1, 2], 60), run(4, 2).labels
    assert len(set(stuck[:60])) == 2
    assert len(set(stuck[60:])) == 1
    assert agreement(clouds, run(4, 2, centers=None).labels) == 1


def test_4_outliers_take_a_centre():
    assert sorted(run(4, 3).sizes) == [4, 140]
    assert sorted(run(4, 3, inputs={"dots": dots(4, 3)[:140].tolist()}).sizes) == [70, 70]


def test_4_rings_defeat_k_means_but_not_a_cut():
    is_inner = np.linalg.norm(dots(4, 4) - 5, axis=1) < 2.8
    assert agreement(is_inner, run(4, 4, restarts=10).labels) < 0.05
    assert agreement(is_inner, run(4, 4, sv.NormalizedCut(regions=2)).labels) == 1


def test_5_the_bandwidth_sets_the_number_of_modes():
    assert count(run(5, 1, bandwidth=0.1)) > 5
    assert count(run(5, 1)) == 2
    assert count(run(5, 1, bandwidth=3)) == 1


def test_5_modes_are_where_the_shift_is_zero():
    xs = dots(5, 2)
    for number in (2, 3):
        result = run(5, number)
        method, offsets = result.settings.method, xs - result.centers.T
        reach = offsets / method.bandwidth
        weights = np.exp(-(reach**2) / 2) if method.kernel == "gaussian" else abs(reach) < 1
        assert count(result) == 2
        assert np.average(offsets, axis=0, weights=weights) == pytest.approx(0, abs=0.02)


def test_5_the_shift_is_the_gradient_over_the_density_and_a_flat_path_stops_dead():
    def path(number):
        focus = Focus(place=step(5, number).script.probe.place)
        return probe_of(Sight(make_frame(timeline(5, number)[-1], None), focus=focus)).places[:, 0]

    places, h = path(2), step(5, 2).document.settings.method.bandwidth

    def density(at):
        return np.exp(-((at - dots(5, 2)) ** 2) / (2 * h**2)).sum(axis=0)

    slope = (density(places + 1e-4) - density(places - 1e-4)) / 2e-4
    assert np.diff(places) == pytest.approx((h**2 * slope / density(places))[:-1], abs=2e-3)
    end, xs = path(3)[-1], dots(5, 3)
    assert xs[
        abs(xs - end) < step(5, 3).document.settings.method.bandwidth
    ].mean() == pytest.approx(end, abs=1e-5)


def test_5_a_path_from_far_away_ends_at_the_mode_of_the_nearest_pills():
    sight = Sight(make_frame(timeline(5, 4)[-1], None), focus=Focus(place=(-55, -56)))
    end = sight.frame.space.unweighted(probe_of(sight).places[-1])
    assert end == pytest.approx([3, -44], abs=1)


def test_5_each_colour_of_pill_is_a_basin_and_not_a_nearest_mode():
    result, kinds = run(5, 4), pill_kinds()
    assert result.feature_names == ("a*", "b*")
    assert count(result) == 5
    assert on_pills(result) > 0.99
    assert set(result.labels[kinds == 4]) == {result.labels[0, 0]}
    places = timeline(5, 4)[0].space.planes.T
    nearest = np.linalg.norm(places[:, None] - result.centers, axis=2).argmin(axis=1) + 1
    assert (nearest != result.labels.ravel()).sum() > 20


def test_6_the_colour_radius_sets_the_count_and_the_spatial_one_smooths():
    assert count(run(6, 2, bandwidth=3)) > 2 * count(run(6, 2)) > 4 * count(run(6, 2, bandwidth=12))
    narrow, wide = (run(6, 3, spatial_bandwidth=radius) for radius in (4, 16))
    assert count(narrow) == pytest.approx(count(wide), rel=0.3)
    lightness = timeline(6, 3)[0].space.planes[0].reshape(300, 451)
    little, much = (abs(one.filtered[..., 0] - lightness).mean() for one in (narrow, wide))
    assert much > 1.3 * little


def test_6_the_filter_flattens_small_differences_and_keeps_large_ones():
    lightness = timeline(6, 2)[0].space.planes[0].reshape(300, 451)
    before, after = (abs(np.diff(one)) for one in (lightness, run(6, 2).filtered[..., 0]))
    assert np.median(after[before < 3]) < np.median(before[before < 3]) / 2
    assert np.median(after[before > 15]) > step(6, 2).document.settings.method.bandwidth


def test_6_outliers_do_not_move_the_modes():
    assert (dots(6, 4) == dots(4, 3)).all()
    with_strays, without = run(6, 4), run(6, 4, inputs={"dots": dots(6, 4)[:140].tolist()})
    assert list(without.sizes) == [70, 70]
    assert not set(with_strays.labels[140:]) & set(with_strays.labels[:140])
    modes = [one.centers[one.labels[[0, 70]] - 1] for one in (with_strays, without)]
    assert modes[0] == pytest.approx(modes[1], abs=0.01)


def test_6_many_dimensions_shatter_the_image():
    result = run(6, 5)
    assert len(result.feature_names) > 15
    assert count(result) > 0.7 * result.token_map.max()
    assert count(result) > 5 * count(run(6, 5, texture=0))


def test_7_weights_follow_sigma():
    for sigma in (0.3, 0.7, 10):
        edges = run(7, 1, sigma_distance=sigma).affinity.tocoo()
        squares = ((dots(7, 1)[edges.row] - dots(7, 1)[edges.col]) ** 2).sum(axis=1)
        assert edges.data == pytest.approx(np.exp(-squares / (2 * sigma**2)), abs=1e-4)


def test_7_the_coins_graph_joins_touching_regions_and_is_weak_across_rims():
    result = run(7, 2)
    tokens, edges = result.token_map, result.affinity.tocoo()
    assert 6.5e9 < tokens.size**2 / 2 < 7e9
    assert edges.nnz / 2 < 2000
    sides = [(tokens[1:], tokens[:-1]), (tokens[:, 1:], tokens[:, :-1])]
    touching = {
        frozenset(pair) for a, b in sides for pair in zip(a[a != b], b[a != b], strict=True)
    }
    assert set(map(frozenset, zip(edges.row, edges.col, strict=True))) <= touching
    is_coin = ndimage.mean(source(7, 2).pixels[..., 0], tokens, np.arange(tokens.max() + 1)) > 125
    on_rim = is_coin[edges.row] != is_coin[edges.col]
    assert np.median(edges.data[on_rim]) < np.median(edges.data[~on_rim]) / 10


def test_7_the_minimum_cut_parts_the_clouds_until_there_is_a_lone_node():
    assert agreement(np.repeat([0, 1], 12), run(7, 3).labels) == 1
    assert agreement([0] * 24 + [1], run(7, 4).labels) == 1
    assert sorted(run(7, 4, sv.NormalizedCut(regions=2)).sizes) == [12, 13]


def test_8_the_normalized_cut_is_not_fooled():
    result = run(8, 1)
    assert (result.affinity != run(7, 4).affinity).nnz == 0
    assert agreement([0] * 12 + [1] * 13, result.labels) == 1
    assert result.cost < 0.1
    assert sorted(run(8, 1, sv.MinCut()).sizes) == [1, 24]


def test_8_the_sign_of_the_second_eigenvector_parts_the_rings():
    result, is_inner = run(8, 2), np.linalg.norm(dots(8, 2) - 5, axis=1) < 2.8
    assert result.eigenvalues[0] == pytest.approx(0, abs=1e-6)
    assert result.eigenvectors[:, 0] == pytest.approx(result.eigenvectors[0, 0], rel=1e-3)
    assert agreement(is_inner, result.eigenvectors[:, 1] > 0) == 1
    assert agreement(is_inner, result.labels) == 1


def test_8_equal_parts_beat_a_gap():
    assert run(8, 3).sizes.min() > 0.4 * len(dots(8, 3))
    assert agreement(dots(8, 3)[:, 0] < 1.4, run(8, 3, sigma_distance=0.25).labels) == 1


def test_8_edges_grow_in_step_with_nodes():
    few, many = run(8, 4), run(8, 4, count=4000)
    assert round(few.labels.size**2 / 2e9) == 29
    assert many.affinity.shape[0] > 8 * few.affinity.shape[0]
    assert many.affinity.nnz < 13 * few.affinity.nnz


def test_9_texture_finds_what_intensity_cannot():
    rows, columns = np.indices((384, 384))
    truth = np.where(np.hypot(rows - 192, columns - 192) < 95, 4, rows // 192 * 2 + columns // 192)

    def found(number, **values):
        return sv.score(run(9, number, **values).labels, truth + 1).covering

    assert found(1) < 0.35
    assert found(2) > 0.8
    assert found(2) > max(found(2, texture_scale=2), found(2, texture_scale=40))


def test_9_only_motion_finds_the_patches():
    rows, columns = np.indices((340, 450))
    disc, labels = np.hypot(rows - 120, columns - 140) < 68, run(9, 4).labels
    assert best_overlap(labels, disc) > 0.85
    assert len({labels[120, 140], labels[220, 310], labels[320, 20]}) == 3
    for still in run(9, 3), run(9, 3, color=0, texture=1):
        assert best_overlap(still.labels, disc) < 0.3


def test_10_no_feature_finds_the_house_and_strokes_do():
    house = np.isin(landscape(), [WALL, ROOF])
    tries = [run(10, 1, k=k) for k in range(2, 9)] + by_each_feature(10, 1)
    assert max(best_overlap(one.labels, house) for one in tries) < 0.8
    assert best_overlap(run(10, 2).labels, house) > 0.95

    strokes = *step(10, 2).document.inputs.strokes, Stroke(kind=1, radius=4, places=[(288, 320)])
    labels = run(10, 2, inputs={"strokes": strokes}).labels
    assert best_overlap(labels, house | (landscape() == POND)) > 0.95


def test_11_the_methods_disagree():
    first, second, third = (
        run(11, 1, method).labels for method in (None, sv.MeanShift(), sv.NormalizedCut())
    )
    assert sv.score(first, [second, third]).covering < 0.7
    assert sv.score(second, third).covering < 0.8


def test_11_scores_reward_the_truth_and_recall_can_be_cheated():
    assert len(np.unique(landscape())) == 7
    few, right = (sv.score(run(11, 2, k=k).labels, landscape()) for k in (3, 7))
    assert few.covering + 0.1 < right.covering
    shreds = sv.score(run(11, 3).labels, landscape())
    assert shreds.boundary_recall > 0.95
    assert shreds.boundary_precision < 0.2
    assert shreds.covering < 0.5
