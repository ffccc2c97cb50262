"""Carrying values between a coarse grid and a fine one, against plain versions."""

import cv2
import numpy as np
import pytest

from segviewer.maps.cues import resized_copy
from segviewer.maps.learned.components import drifts, principal_components
from segviewer.maps.learned.upsampling import region_means, upsampled, upsampled_regions


def slanted_step():
    """Two colours that meet along a line, finely and at a sixth of the size."""
    rows, columns = np.indices((60, 90))
    side = columns > 31 + 0.4 * rows
    colors = np.stack([side * 60, side * -20]).astype(np.float32)
    return side, colors, resized_copy(colors, None, (10, 15))


def test_values_change_where_the_fine_colours_do():
    side, colors, coarse = slanted_step()
    values = (coarse[:1] > 30).astype(np.float32)
    assert np.array_equal(upsampled(values, coarse, colors, reach=2)[0] > 0.5, side)
    assert np.mean((cv2.resize(values[0], (90, 60)) > 0.5) != side) > 0.005


def test_regions_meet_where_the_fine_colours_do():
    side, colors, coarse = slanted_step()
    regions = (coarse[0] > 30).astype(np.int32)
    assert np.array_equal(upsampled_regions(regions, coarse, colors), side)


@pytest.mark.parametrize("seed", range(3))
def test_blending_never_leaves_the_range_of_the_values(seed):
    random = np.random.default_rng(seed)
    values, coarse = random.random((2, 2, 3, 5), np.float32) * 100
    fine = upsampled(values, coarse, random.random((2, 17, 11), np.float32) * 100, reach=seed + 1)
    assert values.min() - 1e-3 <= fine.min() <= fine.max() <= values.max() + 1e-3


@pytest.mark.parametrize("shape", [(4, 5), (20, 30), (45, 70)])
def test_region_means_match_enlarging_first(shape):
    random = np.random.default_rng(0)
    planes = random.random((3, *shape), np.float32)
    regions = random.integers(-1, 6, (20, 10), np.int32).repeat(3, axis=1)
    rows, columns = (
        ((np.arange(many) + 0.5) * few / many + 1e-9).astype(int)
        for few, many in zip(shape, regions.shape, strict=True)
    )
    full = planes[:, rows[:, None], columns]
    expected = [full[:, regions == region].mean(axis=1) for region in range(6)]
    assert region_means(planes, regions, 6) == pytest.approx(np.array(expected), rel=1e-5)


def test_components_are_the_singular_vectors():
    points = np.random.default_rng(0).normal(size=(500, 8)) * np.arange(1, 9)
    singular = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2][:3]
    assert np.abs(principal_components(points, 3).axes) == pytest.approx(abs(singular), abs=1e-5)


@pytest.mark.parametrize("axis", [0, 1])
def test_components_leave_out_a_drift_but_keep_two_halves(axis):
    grid = np.random.default_rng(0).normal(0, 0.1, (16, 24, 8)).astype(np.float32)
    places = np.indices((16, 24)) / np.array([16, 24])[:, None, None]
    grid[..., 0], grid[..., 1], grid[..., 2] = *(20 * places), 4 * (places[axis] >= 0.5)
    points, avoided = grid.reshape(-1, 8), drifts(grid, np.ones((16, 24), bool))
    assert np.abs(principal_components(points, 1).axes[0]).argmax() < 2
    assert np.abs(principal_components(points, 1, avoided).axes[0, 2]) > 0.99
