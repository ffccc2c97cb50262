"""Keeps the tests of learned features quick: the real network, on fewer patches, once a picture."""

import numpy as np
import pytest

from segviewer.maps.learned import description, network, picture

_described = {}


def _describe_once(shown):
    key = shown.shape, shown.tobytes()
    if key not in _described:
        _described[key] = network.describe_patches(shown)
    return np.array(_described[key])


@pytest.fixture
def quick_network(weights_file, monkeypatch):
    monkeypatch.setattr(picture, "PATCHES", 150)
    monkeypatch.setattr(description, "describe_patches", _describe_once)
