import cv2
import numpy as np
import pytest
from examples import agreement

import segviewer as sv
from segviewer.core.cache import Cache
from segviewer.render.viewport import Viewport
from segviewer.settings.levels import Levels
from segviewer.views.image import draw_source
from segviewer.views.sight import Sight
from segviewer.views.snapshots import make_backdrop, make_snapshot
from segviewer.workspace.running import previews

SHAPE = 301, 403


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch):
    monkeypatch.setattr(previews, "_LARGE", 0)
    monkeypatch.setattr(previews, "_PREVIEW_PIXELS", 4000)


def previewed(image, settings, cache=None):
    step, stride = previews.preview(image, settings, cache or Cache())
    assert stride == 6
    return step.result


def test_a_preview_sees_texture_that_is_finer_than_its_samples():
    rows, columns = np.indices(SHAPE)
    stripes = np.sin(np.where(columns < 170, rows, columns) * 2 * np.pi / 6)
    image = sv.Image((128 + 60 * stripes).astype(np.uint8))
    assert np.ptp(image.pixels[::6, ::6]) <= 1
    settings = sv.Settings(method=sv.KMeans(k=2), features=sv.Features(color=0, texture=1))
    quick, full = previewed(image, settings), sv.segment(image, settings)
    assert agreement(quick.labels, full.labels[::6, ::6]) > 0.97
    np.testing.assert_allclose(np.sort(quick.centers, 0), np.sort(full.centers, 0), atol=0.2)


def lower_part_moving():
    grain = np.random.default_rng(0).normal(size=SHAPE)
    first = (128 + 200 * cv2.GaussianBlur(grain, (0, 0), 2)).clip(0, 255).astype(np.uint8)
    is_moving = np.indices(SHAPE)[0] > 130
    image = sv.Image(first, next_frame=np.where(is_moving, np.roll(first, -3, axis=1), first))
    return image, is_moving


def test_a_preview_sees_a_move_that_is_shorter_than_its_stride():
    image, is_moving = lower_part_moving()
    settings = sv.Settings(method=sv.KMeans(k=2), features=sv.Features(color=0, motion=1))
    quick = previewed(image, settings)
    assert agreement(quick.labels, is_moving[::6, ::6]) > 0.93
    np.testing.assert_allclose(np.sort(quick.centers[:, 1]), [-3, 0], atol=0.3)


def test_a_preview_follows_thin_strokes_as_they_change():
    is_left = np.indices(SHAPE)[1] < 200
    image, cache = sv.Image(np.where(is_left, 200, 40).astype(np.uint8)), Cache()
    for left, right in (1, 2), (2, 1):
        strokes = np.zeros(SHAPE, np.uint8)
        strokes[151, 50:120], strokes[-1, 280:] = left, right
        quick = previewed(image.replace(strokes=strokes), sv.Settings(method=sv.MinCut()), cache)
        assert (quick.labels == np.where(is_left, left, right)[::6, ::6]).mean() > 0.97


def drawn_both_ways(image, settings):
    """Return the drawings of a preview and of the full run."""
    backdrop, viewport = make_backdrop(image, Levels(), None), Viewport(-0.5, -0.5, 1, 1, 403, 301)
    runs = previews.preview(image, settings, Cache()), ([*sv.steps(image, settings)][-1], 1)
    frames = (make_snapshot(step, backdrop, None, stride) for step, stride in runs)
    return [draw_source(Sight(frame), viewport) for frame in frames]


def test_a_preview_shows_the_strokes_where_they_were_drawn():
    strokes = np.zeros(SHAPE, np.uint8)
    strokes[140:160, 50:120], strokes[250:270, 280:] = 1, 2
    pixels = np.where(np.indices(SHAPE)[1] < 200, 200, 40).astype(np.uint8)
    drawings = drawn_both_ways(sv.Image(pixels, strokes=strokes), sv.Settings(method=sv.MinCut()))
    quick, full = (drawing.rasters[0].pixels[: SHAPE[0], : SHAPE[1]] for drawing in drawings)
    assert np.array_equal(quick[strokes > 0], full[strokes > 0])


def test_a_preview_shows_arrows_where_things_move():
    settings = sv.Settings(method=sv.KMeans(k=2), features=sv.Features(color=0, motion=1))
    arrows = (
        next(mark for mark in drawing.marks if mark.name == "motion")
        for drawing in drawn_both_ways(lower_part_moving()[0], settings)
    )
    quick, full = (mark.paths[:, 0].mean(axis=0) for mark in arrows)
    np.testing.assert_allclose(quick, full, atol=15)
