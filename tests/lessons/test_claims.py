"""What each built-in lesson says really happens, on the very documents that it shows."""

import itertools
from functools import cache

import numpy as np
import pytest
from scipy import ndimage
from skimage.color import rgb2lab
from sklearn.metrics import adjusted_rand_score as agreement

import segviewer as sv
from segviewer.core.cache import Cache
from segviewer.core.resources import resource
from segviewer.document.inputs import Stroke
from segviewer.io.inputs import load_source
from segviewer.io.lessons import built_in_lessons, read_lesson
from segviewer.methods.kmeans.reference import kmeans
from segviewer.methods.meanshift.explain.probes import probe_of
from segviewer.methods.meanshift.reference import window_mean
from segviewer.render.words import words_html
from segviewer.settings.parts import value_of, with_values
from segviewer.views.axes import chosen_axes
from segviewer.views.sight import Focus, Sight
from segviewer.views.snapshots import make_snapshot
from segviewer.workspace.running.retraining import retrained

STILL_FEATURES = ("color", "intensity", "position", "texture", "size", "orientation")
NO_FEATURES = dict.fromkeys((*STILL_FEATURES, "motion"), 0)
# Rows and columns in the coffee photograph, the astronaut's and the rocket's.
CHINA, COFFEE, GLAZE, SAUCER, SPOON = (40, 290), (150, 290), (225, 290), (220, 130), (280, 360)
TABLE = (20, 120), (300, 540), (200, 20)
FACE, HAIR, WALL, HELMET, SHUTTLE = (115, 225), (40, 225), (60, 330), (440, 400), (170, 420)
SUIT = (330, 90), (400, 200), (300, 300), (450, 60)
SKY = (10, 260), (100, 260), (200, 260), (300, 260)


@cache
def lesson_numbered(number):
    return next(read_lesson(one) for one in built_in_lessons() if int(one.stem[:2]) == number)


def step(lesson, number):
    return lesson_numbered(lesson).steps[number - 1]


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
    pixels = source(2, 2).pixels.astype(float)
    colors = [(220, 60, 55), (245, 200, 60), (70, 140, 225), (80, 180, 110), (238, 234, 226)]
    apart = np.linalg.norm(pixels[:, :, None] - 0.95 * np.array(colors), axis=3)
    return np.where(apart.min(axis=2) < 30, apart.argmin(axis=2), -1)


def on_pills(result):
    return agreement(pill_kinds()[pill_kinds() >= 0], result.labels[pill_kinds() >= 0])


def at(result, *spots):
    return {int(result.labels[spot]) for spot in spots}


def stroked(lesson, number, kind, *places):
    strokes = (
        *step(lesson, number).document.inputs.strokes,
        Stroke(kind=kind, radius=5, places=places),
    )
    return run(lesson, number, inputs={"strokes": strokes})


def ncut(weights, is_in):
    cut = weights[is_in][:, ~is_in].sum()
    return cut / weights[is_in].sum() + cut / weights[~is_in].sum()


@pytest.mark.parametrize("path", built_in_lessons(), ids=lambda path: path.stem)
def test_every_step_is_complete_and_every_formula_is_set(path):
    lesson = read_lesson(path)
    assert lesson.summary
    for one in lesson.steps:
        script, settings = one.script, one.document.settings
        words = script.text, script.task, script.question, script.answer
        assert script.title and all(words) and not script.literal
        for text in words:
            formulas = text.replace("$$", "$").count("$") // 2
            assert words_html(text).count("<img") == formulas
        assert (
            "timeline" in script.shows and script.timeline is not None
        ) or "Play" not in script.task
        if script.slider:
            assert value_of(settings, script.slider.name) in script.slider.values
            for value in script.slider.values:
                with_values(settings, {script.slider.name: value})


def test_1_the_things_on_the_table_get_labels_and_detail_sets_how_many():
    result = run(1, 1)
    assert result.labels.size == 240_000
    assert len(at(result, CHINA, COFFEE, SAUCER, SPOON, TABLE[1])) == 5
    assert count(run(1, 1, detail=65)) > 2 * count(result)


def test_1_touching_nuclei_are_counted_once_unless_they_are_split():
    assert count(run(1, 2, splitting=0)) < count(run(1, 2)) - 2


def test_1_the_glass_is_left_out():
    assert 0.1 < (run(1, 3).labels == 0).mean() < 0.4


def test_1_a_few_strokes_cut_the_cup_out():
    result = run(1, 4)
    assert (at(result, CHINA, COFFEE, GLAZE, SAUCER, SPOON), at(result, *TABLE)) == ({1}, {2})
    assert (source(1, 4).strokes > 0).mean() == pytest.approx(1 / 20, rel=0.15)


def test_1_eight_colours_are_each_scattered():
    labels = run(1, 5).labels
    assert [ndimage.label(labels == one)[1] > 20 for one in np.unique(labels)] == [True] * 8


def test_2_a_is_coffee_b_is_china_and_shadows_are_low():
    assert step(2, 1).script.probe.pair == (COFFEE, CHINA)
    snapshot = make_snapshot(timeline(2, 1)[-1], None)
    assert chosen_axes(snapshot, step(2, 1).document.view)[1][1] == "L*"


def test_2_scattered_pills_make_one_cloud_until_position_counts():
    red = pill_kinds() == 0
    assert ndimage.label(red)[1] >= 10
    points = run(2, 2).points
    middle = np.linalg.norm(points, axis=1).reshape(red.shape) < 15
    assert [middle[pill_kinds() == kind].mean() > 0.5 for kind in range(5)] == [False] * 4 + [True]
    assert points[red.ravel()].std(axis=0).max() < np.ptp(points, axis=0).min() / 15

    pair = step(2, 3).script.probe.pair
    assert all(red[spot] for spot in pair)

    def distance(**values):
        result = run(2, 3, **values)
        first, second = (result.points[result.token_map[spot]] for spot in pair)
        return np.linalg.norm(first - second)

    assert distance() < 10
    assert distance(position=1) > 3 * distance()


def test_2_superpixels_stand_in_for_hundreds_of_pixels():
    result = run(2, 4, k=5)
    assert 350 < result.token_map.max() < 450
    assert len(np.unique(result.token_map * 10 + result.labels)) == result.token_map.max() + 1
    assert result.points.std(axis=0) == pytest.approx(run(2, 1).points.std(axis=0), rel=0.15)


def test_2_partitioning_only_divides_and_grouping_only_joins():
    shown = [one.labels() for one in timeline(2, 5)[step(2, 5).script.timeline :]]
    assert [int(labels.max()) for labels in shown[:4]] == [2, 3, 4, 5]
    for labels in shown:
        assert len(np.unique(labels * 100 + shown[-1])) == 5

    small, joined = (one.labels() for one in timeline(2, 6))
    assert len(np.unique(small * 1000 + joined)) == small.max() > 5 * joined.max()
    assert joined[SAUCER] != joined[TABLE[1]]
    assert len(at(run(2, 6, join_below=45), SAUCER, TABLE[1])) == 1


@pytest.mark.parametrize(
    ("number", "values", "grouping"),
    [
        (1, {}, lambda rows, columns: columns // 150),
        (2, {}, lambda rows, columns: abs(rows - 170) < 53),
        (3, {}, lambda rows, columns: columns < 225),
        (3, {"color": 1, "k": 4}, lambda r, c: 2 * (c < 225) + (abs(r - 170) < 53)),
        (4, {}, lambda rows, columns: (abs(rows - 170) < 106) & (abs(columns - 225) < 106)),
        (6, {}, lambda rows, columns: abs(columns - rows - 53) < 60),
    ],
    ids=["proximity", "colour", "size", "colour and size", "orientation", "common fate"],
)
def test_3_groupings_that_a_feature_recovers(number, values, grouping):
    assert recovers(run(3, number, **values), grouping)


@pytest.mark.parametrize(
    ("number", "k", "grouping"),
    [
        (6, 2, lambda rows, columns: abs(columns - rows - 53) < 60),
        (7, 3, lambda rows, columns: columns // 155),
        (8, 2, lambda rows, columns: abs(columns - 155) < 60),
        (9, 2, lambda rows, columns: abs(columns - 155) < 60),
        (10, 2, lambda rows, columns: (rows < 170) == (columns < 225)),
    ],
    ids=["common fate in one frame", "common region", "parallelism", "symmetry", "continuity"],
)
def test_3_groupings_that_no_feature_recovers(number, k, grouping):
    for result in by_each_feature(3, number, k=k):
        assert len(np.unique(grouping(*blobs(result)[:2]))) == k
        assert not recovers(result, grouping)


def test_3_the_dots_that_move_are_alike_and_the_bars_are_48():
    assert step(3, 5).document.inputs == step(3, 6).document.inputs
    assert step(3, 5).document.view.image == "original"
    looks = run(3, 6, color=1, size=1, motion=0).points
    assert np.ptp(looks, axis=0).max() < 0.01
    for number in 2, 6:
        points = run(3, number).points
        assert len(points) == 48
        assert run(3, number).cost < 0.01 * points.var(axis=0).sum() * 48


@pytest.mark.parametrize("number", [8, 9])
def test_3_the_curves_have_one_area(number):
    areas = np.bincount(run(3, number).token_map.ravel() + 1)[1:]
    assert areas == pytest.approx([areas.mean()] * 6, rel=0.05)


def test_3_position_joins_the_wrong_dots():
    assert recovers(run(3, 7), lambda rows, columns: (columns + 55) // 140)
    _, columns, labels = blobs(run(3, 10))
    left, right = set(labels[columns < 190]), set(labels[columns > 260])
    assert (len(left), len(right), len(left | right)) == (1, 1, 2)


def test_3_the_triangle_is_never_a_segment():
    rows, columns = np.indices((340, 450))
    triangle = (rows < 265) & (abs(columns - 225) < (rows - 70) * 113 / 195)
    labels = run(3, 11).labels
    assert labels[200, 225] == labels[5, 5] != labels[40, 225]
    assert all(best_overlap(one.labels, triangle) < 0.5 for one in by_each_feature(3, 11))


def test_3_the_muller_lyer_lines_are_equal():
    for number, row in itertools.product((12, 13), (90, 220)):
        is_ink = source(3, number).pixels[row, :, 0] < 128
        assert np.flatnonzero(is_ink)[[0, -1]] == pytest.approx([105, 345], abs=3)


def test_4_the_first_step_assigns_and_the_second_moves_to_the_means():
    points, steps = dots(4, 1), timeline(4, 1)
    first, second = (steps[step(4, number).script.timeline] for number in (1, 2))

    def squares(one):
        return ((points[:, None] - one.trail[-1]) ** 2).sum(axis=2)

    assert (squares(first).argmin(axis=1) == first.clusters()).all()
    assert first.cost == pytest.approx(squares(first).min(axis=1).sum(), rel=1e-4)
    assert first.cost > 5 * steps[-1].cost
    means = [points[first.clusters() == one].mean(axis=0) for one in range(3)]
    assert second.trail[-1] == pytest.approx(np.array(means), abs=1e-4)
    assert (squares(second).argmin(axis=1) != second.clusters()).sum() > 10


def test_4_the_cost_never_rises():
    costs = np.array([one.cost for one in timeline(4, 3) if one.cost is not None])
    assert (np.diff(costs) <= 1e-6 * costs[0]).all()
    assert costs[-1] < costs[0] / 2


def test_4_segments_of_a_photograph_are_scattered():
    assert pieces(run(4, 4).labels) > 100


def test_4_colour_parts_pills_that_intensity_mixes():
    blue_or_green = np.isin(pill_kinds(), [2, 3])
    for k in (5, 8, 12):
        labels = run(4, 5, k=k).labels[blue_or_green]
        assert np.intersect1d(*(labels[pill_kinds()[blue_or_green] == n] for n in (2, 3))).size
    assert on_pills(run(4, 5)) < 0.9
    assert on_pills(run(4, 6)) > 0.99


def test_4_the_stains_part():
    blue, weak, strong = np.sort(run(4, 7).centers[:, 1])
    assert blue < 2 < weak < strong


def test_4_position_makes_segments_compact():
    none, some, much = (pieces(run(4, 8, position=weight).labels) for weight in (0, 1.5, 5))
    assert none > 2 * some > 2 * much


def test_5_the_cost_keeps_falling_with_an_elbow_at_three():
    falls = -np.diff([run(5, 1, k=k).cost for k in range(1, 7)])
    assert (falls > 0).all()
    assert falls[1] > 10 * falls[2]


def test_5_a_bad_start_sticks():
    clouds, stuck = np.repeat([0, 1, 2], 60), run(5, 2).labels
    assert len(set(stuck[:60])) == 2
    assert len(set(stuck[60:])) == 1
    assert agreement(clouds, run(5, 2, centers=None).labels) == 1


def test_5_outliers_take_a_centre():
    assert sorted(run(5, 3).sizes) == [4, 60]
    assert sorted(run(5, 3, inputs={"dots": dots(5, 3)[:60].tolist()}).sizes) == [30, 30]


def test_5_rings_defeat_k_means_but_not_a_cut():
    is_inner = np.linalg.norm(dots(5, 4) - 5, axis=1) < 2.8
    assert agreement(is_inner, run(5, 4, restarts=10).labels) < 0.05
    assert agreement(is_inner, run(5, 4, sv.NormalizedCut(regions=2)).labels) == 1


def test_5_the_border_between_two_centres_is_the_line_that_is_derived():
    result = run(5, 4)
    first, second = result.centers
    beyond = 2 * dots(5, 4) @ (second - first) > second @ second - first @ first
    assert (beyond == (result.labels == 2)).all()


def test_5_the_sky_is_cut_into_bands_and_is_most_of_the_picture():
    assert len(at(run(5, 5), *SKY)) >= 3
    joint = run(7, 4)
    assert len(at(joint, *SKY)) == 1
    assert (joint.labels == joint.labels[SKY[0]]).mean() > 0.5


def test_6_the_bandwidth_sets_the_number_of_modes():
    assert count(run(6, 1, bandwidth=0.1)) > 5
    assert count(run(6, 1)) == 2
    assert count(run(6, 1, bandwidth=3)) == 1


def test_6_modes_are_where_the_shift_is_zero():
    xs = dots(6, 2)
    for number in (2, 3):
        result = run(6, number)
        method, offsets = result.settings.method, xs - result.centers.T
        reach = offsets / method.bandwidth
        weights = np.exp(-(reach**2) / 2) if method.kernel == "gaussian" else abs(reach) < 1
        assert count(result) == 2
        assert np.average(offsets, axis=0, weights=weights) == pytest.approx(0, abs=0.02)


def test_6_the_shift_is_the_gradient_over_the_density_and_a_flat_path_stops_dead():
    def path(number):
        focus = Focus(place=step(6, number).script.probe.place)
        return probe_of(Sight(make_snapshot(timeline(6, number)[-1], None), focus=focus)).places[
            :, 0
        ]

    places, h = path(2), step(6, 2).document.settings.method.bandwidth

    def density(at):
        return np.exp(-((at - dots(6, 2)) ** 2) / (2 * h**2)).sum(axis=0)

    slope = (density(places + 1e-4) - density(places - 1e-4)) / 2e-4
    assert np.diff(places) == pytest.approx((h**2 * slope / density(places))[:-1], abs=2e-3)
    end, xs = path(3)[-1], dots(6, 3)
    assert xs[
        abs(xs - end) < step(6, 3).document.settings.method.bandwidth
    ].mean() == pytest.approx(end, abs=1e-5)


def test_6_the_window_takes_long_steps_on_the_flank_and_short_ones_at_the_peak():
    focus = Focus(place=step(6, 4).script.probe.place)
    places = probe_of(Sight(make_snapshot(timeline(6, 4)[-1], None), focus=focus)).places
    assert places[1] == pytest.approx(
        window_mean(places[0], dots(6, 4), 1.2, "epanechnikov"), abs=1e-3
    )
    lengths = np.linalg.norm(np.diff(places, axis=0), axis=1)
    assert lengths[:2].min() > 5 * lengths[-2:].max()


def test_6_the_photograph_flattens_into_a_few_colours():
    assert 3 < count(run(6, 5)) < 10


def test_6_a_path_from_far_away_ends_at_the_mode_of_the_nearest_pills():
    sight = Sight(make_snapshot(timeline(6, 6)[-1], None), focus=Focus(place=(-55, -56)))
    end = sight.snapshot.space.unweighted(probe_of(sight).places[-1])
    assert end == pytest.approx([3, -44], abs=1)


def test_6_each_colour_of_pill_is_a_basin_and_not_a_nearest_mode():
    result, kinds = run(6, 6), pill_kinds()
    assert result.feature_names == ("a*", "b*")
    assert count(result) == 5
    assert on_pills(result) > 0.99
    assert set(result.labels[kinds == 4]) == {result.labels[0, 0]}
    places = timeline(6, 6)[0].space.planes.T
    nearest = np.linalg.norm(places[:, None] - result.centers, axis=2).argmin(axis=1) + 1
    assert (nearest != result.labels.ravel()).sum() > 20


def test_7_the_window_on_the_rim_lights_nothing_beyond_the_edge():
    one, last = step(7, 1), timeline(7, 1)[-1]
    spot, method = one.script.probe.token, one.document.settings.method
    focus = Focus(token=int(last.space.tokens.token_map[spot]))
    lit = method.explainer().lit(Sight(make_snapshot(last, None), focus=focus)).reshape(400, 600)
    colors = last.result.points.reshape(400, 600, 3)
    is_near = np.hypot(*(np.indices(lit.shape).T - spot).T) <= method.spatial_bandwidth
    is_like = np.linalg.norm(colors - colors[spot], axis=2) <= method.bandwidth
    assert (lit != (is_near & is_like)).sum() < 0.02 * lit.sum()
    assert 0.2 < lit.sum() / is_near.sum() < 0.7


def test_7_the_colour_radius_sets_the_count_and_the_spatial_one_smooths():
    assert count(run(7, 2, bandwidth=3)) > 2 * count(run(7, 2)) > 4 * count(run(7, 2, bandwidth=12))
    narrow, wide = (run(7, 3, spatial_bandwidth=radius) for radius in (4, 16))
    assert count(narrow) == pytest.approx(count(wide), rel=0.3)
    lightness = timeline(7, 3)[0].space.planes[0].reshape(300, 451)
    little, much = (abs(one.filtered[..., 0] - lightness).mean() for one in (narrow, wide))
    assert much > 1.3 * little


def test_7_the_filter_flattens_small_differences_and_keeps_large_ones():
    lightness = timeline(7, 2)[0].space.planes[0].reshape(300, 451)
    before, after = (abs(np.diff(one)) for one in (lightness, run(7, 2).filtered[..., 0]))
    assert np.median(after[before < 3]) < np.median(before[before < 3]) / 2
    assert np.median(after[before > 15]) > step(7, 2).document.settings.method.bandwidth


def test_7_outliers_do_not_move_the_modes():
    assert (dots(7, 5) == dots(5, 3)).all()
    with_strays, without = run(7, 5), run(7, 5, inputs={"dots": dots(7, 5)[:60].tolist()})
    assert list(without.sizes) == [30, 30]
    assert not set(with_strays.labels[60:]) & set(with_strays.labels[:60])
    modes = [one.centers[one.labels[[0, 30]] - 1] for one in (with_strays, without)]
    assert modes[0] == pytest.approx(modes[1], abs=0.01)


def test_7_many_dimensions_shatter_the_image():
    result = run(7, 6)
    assert len(result.feature_names) > 15
    assert count(result) > 0.7 * result.token_map.max()
    assert count(result) > 5 * count(run(7, 6, texture=0))


def test_8_the_sizes_that_it_quotes():
    assert run(8, 2).points.shape == (135_300, 3)
    result = run(8, 4)
    assert len(result.points) ** 2 == pytest.approx(160_000, rel=0.05)
    assert round(result.labels.size**2 / 1e9) == 58


def test_8_our_k_means_leaves_an_empty_centre_where_it_is():
    centres = np.array([[2.0, 2], [7, 7], [50, 50]])
    *_, (clusters, ends) = kmeans(dots(8, 1), centres)
    assert 2 not in clusters and (ends[2] == centres[2]).all()


def test_8_blurring_mean_shift_ends_elsewhere():
    places = dots(8, 3)
    for _ in range(20):
        places = np.array([window_mean(one, places, 1.2, "epanechnikov") for one in places])
    apart = np.linalg.norm(places[:, None] - run(8, 3).centers, axis=2).min(axis=1)
    assert apart.max() > 0.1


def test_9_weights_follow_sigma():
    for sigma in (0.3, 1, 10):
        edges = run(9, 1, sigma_distance=sigma).affinity.tocoo()
        squares = ((dots(9, 1)[edges.row] - dots(9, 1)[edges.col]) ** 2).sum(axis=1)
        assert edges.data == pytest.approx(np.exp(-squares / (2 * sigma**2)), abs=1e-4)


def test_9_two_triangles_are_two_blocks_of_w_with_one_edge_between():
    weights = run(9, 2).affinity.toarray()
    assert np.count_nonzero(weights[:3, 3:]) == 1
    within = [weights[i, j] for i, j in itertools.permutations(range(6), 2) if i // 3 == j // 3]
    assert min(within) > 1.5 * weights[:3, 3:].max()


def test_9_the_graph_joins_touching_regions_and_is_weak_across_the_rim():
    result = run(9, 3)
    tokens, edges = result.token_map, result.affinity.tocoo()
    assert round(tokens.size**2 / 2e9) == 29
    assert edges.nnz / 2 < 1200
    sides = [(tokens[1:], tokens[:-1]), (tokens[:, 1:], tokens[:, :-1])]
    touching = {
        frozenset(pair) for a, b in sides for pair in zip(a[a != b], b[a != b], strict=True)
    }
    assert set(map(frozenset, zip(edges.row, edges.col, strict=True))) <= touching
    is_china = result.points[:, 0] > 72
    on_rim = is_china[edges.row] != is_china[edges.col]
    assert np.median(edges.data[on_rim]) < np.median(edges.data[~on_rim]) / 5


def test_9_the_minimum_cut_parts_the_clouds_until_there_is_a_lone_node():
    assert agreement(np.repeat([0, 1], 12), run(9, 4).labels) == 1
    assert agreement([0] * 24 + [1], run(9, 5).labels) == 1
    assert sorted(run(9, 5, sv.NormalizedCut(regions=2)).sizes) == [12, 13]


def test_9_the_minimum_cut_takes_crumbs_of_a_photograph():
    sizes = np.sort(run(9, 6).sizes)
    assert len(sizes) == 6 and sizes[-1] > 0.9 * sizes.sum()


def test_10_the_normalized_cut_is_not_fooled():
    result = run(10, 1)
    assert (result.affinity != run(9, 5).affinity).nnz == 0
    assert agreement([0] * 12 + [1] * 13, result.labels) == 1
    assert result.cost < 0.1
    assert ncut(result.affinity.toarray(), np.arange(25) == 24) >= 1
    assert sorted(run(10, 1, sv.MinCut()).sizes) == [1, 24]


def test_10_every_cut_costs_the_ratio_that_is_derived_and_none_less_than_lambda_2():
    result = run(10, 2)
    weights = result.affinity.toarray().astype(float)
    degrees = np.diag(weights.sum(axis=1))
    cuts = [np.array([True, *rest]) for rest in itertools.product((False, True), repeat=5)][:-1]
    assert len(cuts) == 31
    for is_in in cuts:
        alpha, beta = degrees[is_in].sum(), degrees[~is_in].sum()
        x = np.where(is_in, 1 / alpha, -1 / beta)
        assert x @ degrees @ x == pytest.approx(1 / alpha + 1 / beta)
        ratio = x @ (degrees - weights) @ x / (x @ degrees @ x)
        assert ratio == pytest.approx(ncut(weights, is_in))
        assert ratio >= result.eigenvalues[1]


def test_10_the_sign_of_the_second_eigenvector_parts_the_rings():
    result, is_inner = run(10, 3), np.linalg.norm(dots(10, 3) - 5, axis=1) < 2.8
    assert result.eigenvalues[0] == pytest.approx(0, abs=1e-6)
    assert result.eigenvectors[:, 0] == pytest.approx(result.eigenvectors[0, 0], rel=1e-3)
    assert agreement(is_inner, result.eigenvectors[:, 1] > 0) == 1
    assert agreement(is_inner, result.labels) == 1


def test_10_the_sweep_keeps_the_threshold_of_least_ncut():
    result = run(10, 4)
    weights, vector = result.affinity.toarray().astype(float), result.eigenvectors[:, 1]
    least = min(ncut(weights, vector > value) for value in np.unique(vector)[:-1])
    assert result.cost == pytest.approx(least, rel=0.01)
    assert least >= result.eigenvalues[1]


def test_10_equal_parts_beat_a_gap():
    assert run(10, 5).sizes.min() > 0.4 * len(dots(10, 5))
    assert agreement(dots(10, 5)[:, 0] < 1.4, run(10, 5, sigma_distance=0.25).labels) == 1
    assert run(10, 5, sv.MinCut(graph="all", sigma_distance=0.9)).sizes.min() < 0.2 * 144


def test_10_the_sky_is_cut_into_pieces_that_the_preset_joins():
    sky = (60, 260), (60, 390), (260, 260), (260, 390)
    assert len(at(run(10, 6), *sky)) >= 3
    assert len(at(sv.segment(source(10, 6), sv.preset("photo-ncut")), *sky)) == 1


def test_11_texture_finds_what_intensity_cannot():
    rows, columns = np.indices((384, 384))
    truth = np.where(np.hypot(rows - 192, columns - 192) < 95, 4, rows // 192 * 2 + columns // 192)

    greys = [source(11, 1).pixels[truth == one] for one in range(5)]
    assert np.ptp([[one.mean(), one.std()] for one in greys], axis=0).max() < 5

    def found(number, **values):
        return sv.score(run(11, number, **values).labels, truth + 1).covering

    assert found(1) < 0.35
    assert found(2) > 0.8
    assert found(2) > max(found(2, texture_scale=2), found(2, texture_scale=40))


def test_11_only_motion_finds_the_patches():
    rows, columns = np.indices((340, 450))
    disc, labels = np.hypot(rows - 120, columns - 140) < 68, run(11, 5).labels
    assert best_overlap(labels, disc) > 0.85
    assert len({labels[120, 140], labels[220, 310], labels[320, 20]}) == 3
    for still in run(11, 3), run(11, 3, color=0, texture=1):
        assert best_overlap(still.labels, disc) < 0.3


def test_11_the_camouflage_is_still_and_then_moves():
    still, moving = (step(11, number).document for number in (3, 4))
    assert still.inputs.next_frame is None and moving.inputs == step(11, 5).document.inputs
    assert (still.inputs.image, moving.view.image) == (moving.inputs.image, "original")


def test_12_colour_splits_the_head_and_mixes_the_face_with_the_wall():
    assert not step(12, 1).document.settings.features.learned
    labels = run(12, 1).labels
    assert (np.bincount(labels[30:160, 180:270].ravel()) > 1000).sum() >= 3
    assert np.isin(labels[90:150, 200:250], labels[20:200, 300:345]).mean() > 0.5


def test_12_learned_segments_are_things(weights_file):
    result = run(12, 3)
    assert len(at(result, *SUIT)) == len(at(result, FACE, HAIR)) == 1
    assert len(at(result, FACE, SUIT[0], HELMET, SHUTTLE, WALL)) == 5
    assert pieces(result.labels) < pieces(run(12, 1).labels) / 10


def test_12_one_cut_finds_the_head_and_colour_does_not(weights_file):
    result = run(12, 4)
    assert len(at(result, FACE, HAIR)) == 1
    assert not at(result, FACE) & at(result, WALL, HELMET, SHUTTLE, *SUIT)
    head = result.labels == result.labels[FACE]
    assert best_overlap(run(12, 4, color=1, learned=0).labels, head) < 0.5


def test_13_no_k_finds_the_cup_and_strokes_do():
    result = run(13, 2)
    assert (at(result, CHINA, COFFEE, GLAZE, SAUCER, SPOON), at(result, *TABLE)) == ({1}, {2})
    assert max(best_overlap(run(13, 1, k=k).labels, result.labels == 1) for k in range(2, 9)) < 0.65
    colors = run(13, 1).points.reshape(400, 600, 3)
    table, china = (np.linalg.norm(colors[one] - colors[COFFEE]) for one in (TABLE[1], CHINA))
    assert table < china
    assert at(stroked(13, 2, 2, (260, 365), (300, 355)), SPOON, TABLE[0]) == {2}


def test_13_other_strokes_give_another_object():
    assert step(13, 3).document.settings == step(13, 2).document.settings
    result = run(13, 3)
    assert (at(result, CHINA, COFFEE, GLAZE), at(result, SAUCER, SPOON, *TABLE)) == ({1}, {2})


@cache
def taught(number):
    settings = retrained(step(14, number).document, Cache(), Cache())
    return list(sv.steps(source(14, number), settings))[-1]


def test_14_the_strokes_find_the_brown_stain_the_blue_nuclei_and_the_pale_background():
    result = taught(1).result
    assert result.class_names == ("stain", "nuclei", "background")
    lab = rgb2lab(source(14, 1).pixels)
    kinds = lab[..., 2] > 15, (lab[..., 2] < -10) & (lab[..., 0] < 65), lab[..., 0] > 85
    for label, kind in enumerate(kinds, start=1):
        assert (result.labels[kind] == label).mean() > 0.9


def test_14_the_nearest_of_three_means_wins_in_two_directions():
    last = taught(2)
    model, space = last.model, last.space
    assert np.shape(model.prototypes) == (3, 2)
    places = (space.unweighted(space.planes.T) - model.origin) @ np.transpose(model.directions)
    nearest = np.linalg.norm(places[:, None] - model.prototypes, axis=2).argmin(axis=1)
    assert (np.take(model.owners, nearest) == last.labels().ravel()).mean() > 0.999


def test_14_it_is_unsure_of_pale_stain_and_takes_a_cat_for_stain():
    yellowness = rgb2lab(source(14, 3).pixels)[..., 2].ravel()
    is_pale_stain = (yellowness > 2) & (yellowness < 15)
    assert is_pale_stain[taught(3).doubts > 0.8].mean() > 0.5 > is_pale_stain.mean()
    assert (taught(4).labels() == 1).mean() > 0.7


def test_15_the_methods_disagree():
    first, second, third = (
        run(15, 1, method).labels for method in (None, sv.MeanShift(), sv.NormalizedCut())
    )
    assert sv.score(first, [second, third]).covering < 0.7
    assert sv.score(second, third).covering < 0.8


def test_15_covering_is_the_formula_and_position_spoils_it():
    truth, labels = landscape(), run(15, 2).labels
    regions = [truth == one for one in np.unique(truth)]
    assert len(regions) == 7
    covering = sum(one.mean() * best_overlap(labels, one) for one in regions)
    assert sv.score(labels, truth).covering == pytest.approx(covering)
    assert sv.score(run(15, 2, position=0).labels, truth).covering > covering + 0.2


def test_15_recall_can_be_cheated_by_tiles_that_leave_the_picture_to_be_seen():
    labels = run(15, 3).labels
    tiles = sv.score(labels, landscape())
    precision, recall = tiles.boundary_precision, tiles.boundary_recall
    assert recall > 0.95 and precision < 0.5
    assert tiles.boundary_f == pytest.approx(2 * precision * recall / (precision + recall))
    assert (labels[1:] != labels[:-1]).mean() < 0.05


def test_15_joined_nuclei_cost_objects_and_hardly_any_pixels():
    truth = sv.read_labels(step(15, 4).document.inputs.truth.file)[0]
    split, joined = run(15, 4).labels, run(15, 4, splitting=0).labels
    right = [((one > 0) == (truth > 0)).mean() for one in (split, joined)]
    assert right[0] == pytest.approx(right[1], abs=0.005)
    assert sv.score(split, truth).object_f1 > sv.score(joined, truth).object_f1 + 0.03
