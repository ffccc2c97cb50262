"""Small inputs with known answers, and the checks that every result must pass."""

import numpy as np
import pytest

import segviewer as sv
from segviewer.core.resources import resource

METHODS = {
    "kmeans": sv.KMeans(k=3),
    "meanshift": sv.MeanShift(),
    "gaussian": sv.MeanShift(kernel="gaussian"),
    "joint": sv.MeanShift(spatial_bandwidth=4),
    "recursive": sv.NormalizedCut(regions=3),
    "k-way": sv.NormalizedCut(regions=3, mode="k-way"),
    "mincut": sv.MinCut(regions=3),
}
every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
every_token = pytest.mark.parametrize(
    "tokens", [sv.Pixels(), sv.Superpixels(count=40), sv.Blobs()], ids=lambda tokens: tokens.name
)


def sample(name):
    return sv.read_image(resource("samples", f"{name}.png"))


def small_photo(step=8):
    return sample("coffee").pixels[::step, ::step].copy()


def bands(rows=24, columns=36, noise=2):
    """Return three upright bands of colour, and their labels."""
    truth = np.broadcast_to(1 + 3 * np.arange(columns) // columns, (rows, columns))
    colors = np.array([[200, 40, 40], [40, 180, 60], [50, 60, 210]])
    grain = np.random.default_rng(0).normal(0, noise, (rows, columns, 3))
    return (colors[truth - 1] + grain).clip(0, 255).astype(np.uint8), truth


def agreement(labels, truth):
    """Return the share of labels that are right under the best one-to-one matching."""
    from scipy.optimize import linear_sum_assignment

    first, second = (np.unique(ids, return_inverse=True)[1].ravel() for ids in (labels, truth))
    table = np.zeros((first.max() + 1, second.max() + 1))
    np.add.at(table, (first, second), 1)
    return table[linear_sum_assignment(table, maximize=True)].sum() / first.size


def assert_valid(result):
    labels, count = result.labels, len(result.centers)
    assert labels.dtype == np.int32
    assert labels.shape == result.token_map.shape
    assert np.array_equal(labels == 0, result.token_map < 0)
    assert np.array_equal(np.unique(labels[labels != 0]), np.arange(1, count + 1))
    assert np.array_equal(result.sizes, np.bincount(labels.ravel(), minlength=1)[1:])
    assert result.centers.shape == (count, len(result.feature_names))
    assert np.isfinite(result.centers).all()
    assert result.cost is None or np.isfinite(result.cost)
