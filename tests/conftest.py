"""What every test shares."""

import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def test_data():
    """The folder of public data sets, which are not part of the project."""
    folder = os.environ.get("SEGVIEWER_TEST_DATA")
    if not folder:
        pytest.skip("SEGVIEWER_TEST_DATA is not set")
    return Path(folder).resolve()
