"""Play moves smoothly from the bare source to the result, and overlays stay on their points."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import segviewer as sv
from segviewer.document.view import View
from segviewer.render.drawing import Lines
from segviewer.render.trails import with_crowds_as_pixels
from segviewer.render.viewport import Viewport
from segviewer.views.explainer import explainer_for
from segviewer.views.image import draw_source
from segviewer.views.playback import Moment, Schedule, film_sights, schedule_of
from segviewer.views.sight import Sight
from segviewer.views.snapshots import snapshot_on_the_way
from segviewer.views.space import draw_space

IMAGE = Viewport(-0.5, -0.5, 1, 1, 60, 40)
DOTS = sv.Points(np.random.default_rng(0).normal(np.repeat([[2, 2], [8, 6]], 30, axis=0), 0.8))


def plot_grid(density=1):
    step = 0.05 / density
    return Viewport(-1, 9, step, -step, round(240 * density), round(200 * density), density)


def test_a_schedule_maps_time_to_a_step_and_its_phase():
    schedule = Schedule(np.array([0, 3, 4]), np.array([1, 3, 3.5]))
    assert schedule.moment(0) == Moment(0, -1, 0)
    assert schedule.moment(1.5) == Moment(3, 0, 0.25)
    assert schedule.moment(3.5) == schedule.moment(9) == Moment(4, 3, 1)
    assert [schedule.time_after(index) for index in (-1, 0, 2, 3)] == [0, 1, 1, 3]


@pytest.mark.parametrize(
    "method", [sv.KMeans(k=3), sv.MeanShift(bandwidth=20), sv.NormalizedCut(regions=3)], ids=type
)
def test_the_image_goes_from_the_source_to_the_result_with_no_jump(finished, patches, method):
    steps, final = finished(patches, method)
    count = round(40 * schedule_of(steps).seconds)
    pictures = [
        draw_source(sight, IMAGE).rasters[0].pixels.astype(int)
        for _, sight in film_sights(steps, final, Sight(final), count)
    ]
    assert np.abs(pictures[0] - patches).mean() < 1
    assert np.array_equal(pictures[-1], draw_source(Sight(final), IMAGE).rasters[0].pixels)
    assert max(np.abs(now - then).mean() for then, now in pairwise(pictures)) < 20


def test_centres_glide_and_their_cells_follow(finished):
    steps, final = finished(DOTS, sv.KMeans(centers=[(0, 5), (4, 8)]))
    before, after = (snapshot_on_the_way(step, final) for step in steps[:2])
    drawing = draw_space(Sight(after, before=before, phase=0.5), plot_grid())
    halfway = (steps[0].centers + steps[1].centers) / 2
    assert np.allclose(drawing.mark("centres").points, halfway)
    assert np.allclose(drawing.mark("trails").paths[:, -1], halfway)
    cells = drawing.rasters[0]
    nearest = np.linalg.norm(cells.viewport.centres[:, None] - halfway, axis=2).argmin(axis=1)
    assert (cells.pixels[..., :3].reshape(-1, 3) == final.colors[nearest + 1]).all(1).mean() > 0.98


def test_a_number_keeps_its_palette_colour_through_every_start(finished):
    steps, final = finished(DOTS, sv.KMeans(k=5, start="random", restarts=4))
    assert all(np.array_equal(snapshot_on_the_way(s, final).colors, final.colors) for s in steps)


@pytest.mark.parametrize("density", [1.5, 1.7, 2.55, 3.3])
@pytest.mark.parametrize(
    "method", [sv.KMeans(k=4), sv.MeanShift(bandwidth=1.2, kernel="gaussian")], ids=type
)
def test_every_overlay_lies_in_the_same_place_at_any_scale(finished, method, density):
    final = finished(DOTS, method)[1]
    off = tuple(layer.name for layer in explainer_for(final).layers if not layer.is_on)
    sight, grid = Sight(final, View(switched=off)), plot_grid()
    usual, scaled = (draw_space(sight, plot_grid(one)).rasters for one in (1, density))
    assert len(usual) == len(scaled) > 0
    for pair in zip(usual, scaled, strict=True):
        first, second = (one.viewport.enlarged(one.pixels, grid, False) / 1 for one in pair)
        first, second = (one[..., :3] * one[..., 3:] for one in (first, second))
        blocks = np.array([one.reshape(10, 20, 12, 20, 3).mean((1, 3)) for one in (first, second)])
        assert np.abs(blocks[0] - blocks[1]).mean() < 0.1 * blocks[0].mean()


def test_values_are_enlarged_onto_their_own_places():
    coarse, fine = plot_grid(1.7).coarser(7), plot_grid(1.7).coarser(2)
    heights = (coarse.centres @ [1, 2]).reshape(coarse.height, coarse.width)
    wanted = (fine.centres @ [1, 2]).reshape(fine.height, fine.width)
    assert np.abs(coarse.enlarged(heights, fine) - wanted)[8:-8, 8:-8].max() < 0.04


def test_crowded_lines_become_pixels_where_they_lie():
    angles = np.linspace(0, 2 * np.pi, 400)
    circle = Lines("circle", (3 * np.array([np.cos(angles), np.sin(angles)]).T + 4)[None], width=2)
    few = Lines("few", circle.paths[:, :9])
    (raster,), marks = with_crowds_as_pixels([circle, few], plot_grid(1.5), (9, 9, 9), (255,) * 3)
    away = np.abs(np.linalg.norm(raster.viewport.centres - 4, axis=1) - 3) / 0.05
    alphas = raster.pixels[..., 3].ravel()
    assert (
        marks == [few] and (alphas[away < 0.5] > 250).mean() > 0.97 and not alphas[away > 1.5].any()
    )


def test_a_plot_fits_the_bulk_and_every_centre_of_a_few(finished):
    dots = np.random.default_rng(0).normal(0, 1, (30_000, 2))
    dots[:3] = 200, 0
    bulk = draw_space(Sight(finished(sv.Points(dots), sv.KMeans(k=1))[1]), plot_grid()).bounds
    assert 3 < bulk[1] < 6
    both = draw_space(Sight(finished(sv.Points(dots), sv.KMeans(k=2))[1]), plot_grid()).bounds
    assert both[1] > 200


def test_a_plot_shows_the_axes_that_vary_most_and_grey_as_a_histogram(finished, patches):
    sight = Sight(finished(patches, sv.KMeans())[1])
    assert draw_space(sight, plot_grid()).projection.names == ("a*", "b*")
    grey = patches[..., :1].repeat(3, axis=2)
    sight = replace(sight, snapshot=finished(grey, sv.KMeans())[1])
    assert draw_space(sight, plot_grid()).projection.kind == "histogram"
    grey[..., 2] = np.minimum(grey[..., 2], 190)
    sight = replace(sight, snapshot=finished(grey, sv.KMeans())[1])
    assert draw_space(sight, plot_grid()).projection.names == ("b*", "L*")
