"""Finished runs, ready to draw with no window."""

import numpy as np
import pytest

import segviewer as sv
from segviewer.views.snapshots import make_backdrop, make_snapshot


@pytest.fixture
def finished():
    """Returns a run's steps, and its last frame."""

    def run(source, method, **parts):
        steps = list(sv.steps(source, method, **parts))
        scene = steps[-1].space.scene
        return steps, make_snapshot(steps[-1], make_backdrop(scene.source, scene.settings.levels))

    return run


@pytest.fixture
def patches():
    """Red, green and blue patches, each 20 wide and 40 tall, with noise."""
    colors = np.repeat([[190, 60, 50], [60, 160, 70], [60, 80, 190]], 20, axis=0)
    return (colors + np.random.default_rng(0).normal(0, 9, (40, 60, 3))).round().astype(np.uint8)
