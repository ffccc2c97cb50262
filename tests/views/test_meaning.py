"""One colour means one thing, and the words and equations give the run's own numbers."""

import numpy as np
import pytest

import segviewer as sv
from segviewer.core.text import number_text
from segviewer.document.view import View
from segviewer.render import typeset
from segviewer.render.palette import brightness, label_colors
from segviewer.render.viewport import Viewport
from segviewer.views.explainer import explainer_for
from segviewer.views.explanation import colored
from segviewer.views.image import draw_source
from segviewer.views.legend import legend
from segviewer.views.sight import Focus, Sight
from segviewer.views.space import draw_space

IMAGE, PLOT = Viewport(-0.5, -0.5, 1, 1, 60, 40), Viewport(-100, 100, 1, -1, 200, 200)


@pytest.mark.parametrize("view", [View(), View(image="labels"), View(point_colors="palette")])
def test_a_segment_has_one_colour_and_number_in_every_view(finished, patches, view):
    final = finished(patches[:, 5:], sv.KMeans(k=3))[1]
    sight, labels = Sight(final, view), final.labels
    means = [patches[:, 5:][labels == label].mean(axis=0).round() for label in (1, 2, 3)]
    colors = label_colors(final.slots)[1:] if view.palette else np.array(means)

    image, plot = draw_source(sight, IMAGE), draw_space(sight, PLOT)
    assert np.array_equal(image.rasters[0].pixels, colors[labels - 1])
    for mark in image.mark("numbers"), plot.mark("centres"), legend(sight.snapshot, 5).marks[0]:
        assert list(mark.texts) == ["1", "2", "3"] and np.array_equal(mark.colors[:, :3], colors)
    columns, rows = image.mark("numbers").points.astype(int).T
    assert labels[rows, columns].tolist() == [1, 2, 3]
    values = explainer_for(final).equations(sight)[1].values
    assert np.array_equal([value.color for value in values], colors)
    cells = PLOT.cells_of(plot.mark("centres").points).astype(int)
    assert np.abs(plot.rasters[-1].pixels[cells[:, 1], cells[:, 0], :3] / 1 - colors).max() < 12


def test_the_palette_takes_over_where_means_cannot_tell_segments_apart(finished, patches):
    assert not finished(patches, sv.KMeans(k=3))[1].uses_palette
    assert finished(patches[..., 0], sv.KMeans(k=2))[1].uses_palette
    by_place = sv.Features(color=0, position=1)
    assert finished(patches[:, :20], sv.KMeans(k=2), features=by_place)[1].uses_palette
    grey = finished(patches[..., 0], sv.KMeans(k=2))[1]
    assert np.array_equal(Sight(grey, View(image="mean")).snapshot.colors, grey.mean_colors)


@pytest.mark.parametrize("paper", [23, 255])
def test_black_and_white_points_show_on_either_paper(finished, paper):
    pixels = np.zeros((50, 50, 3), np.uint8)
    pixels[:, 20:], pixels[:, 45:] = 255, (255, 0, 0)
    sight = Sight(finished(pixels, sv.KMeans(k=3))[1], View(axes=("a*", "L*")))
    cloud = draw_space(sight, Viewport(-20, 120, 1, -1, 40, 140)).rasters[-1].pixels
    contrast = np.abs(brightness(cloud) - paper) * cloud[..., 3] / 255
    assert contrast[:60].max() > 40 and contrast[80:].max() > 40


def test_why_gives_the_distances_of_a_hand_calculation(finished):
    dots = sv.Points([(0, 0), (2, 0), (1, 3), (7, 1), (9, 1)])
    final = finished(dots, sv.KMeans(centers=[(0, 0), (9, 1)]))[1]  # They end at (1, 1), (8, 1).
    sight = Sight(final, focus=Focus(token=2))
    why = explainer_for(final).why(sight, 2)
    assert "2 from its centre, number 1" in why.sentence and "centre 2, at 7.28" in why.sentence
    assert "x decides" in why.sentence
    assert [value.text for value in why.equation.values] == ["0 + 4 = 4", "49 + 4 = 53"]
    assert np.allclose(draw_space(sight, PLOT).mark("runner-up").paths, [[(1, 3), (8, 1)]])
    assert explainer_for(final).equations(sight)[0].values[0].text == "J = 10"


def test_anybodys_method_is_explained_by_its_segments_means(finished):
    final = finished(sv.Points([0, 1, 5, 6]), lambda points: [0, 0, 0, 1])[1]
    why = explainer_for(final).why(Sight(final), 2)
    assert "3 from its mean, number 1, though mean 2 is nearer, at 1." in why.sentence
    assert np.allclose(draw_space(Sight(final), PLOT).mark("centres").points[:, 0], [2, 6])


def test_a_formula_is_typeset_once_and_its_terms_stay_legible():
    ink, paper = (0, 0, 0), (255, 255, 255)
    red = typeset.typeset(colored("q", (200, 0, 0)) + "^7", ink, paper)
    misses = typeset._svg.cache_info().misses
    pale = typeset.typeset(colored("q", (250, 250, 250)) + "^7", ink, paper)
    assert typeset._svg.cache_info().misses == misses
    assert b'"#c80000"' in red and b'"#919191"' in pale and b'"#000000"' in pale


@pytest.mark.parametrize(
    ("value", "text"),
    [(1.523e-5, "0.0000152"), (-0.0, "0"), (12345.6, "12,346"), (2.5, "2.5"), (3e-12, "3×10⁻¹²")],
)
def test_numbers_have_the_digits_that_a_person_needs(value, text):
    assert number_text(value) == text
