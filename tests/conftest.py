"""What every test shares."""

import os
import secrets
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["SEGVIEWER_WARM_UP"] = "0"  # No window, in any process, starts compiling in another.


@pytest.fixture(scope="session")
def test_data():
    """The folder of public data sets, which are not part of the project."""
    folder = os.environ.get("SEGVIEWER_TEST_DATA")
    if not folder:
        pytest.skip("SEGVIEWER_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def _own_folder(monkeypatch, tmp_path_factory):
    """Keeps every window, in any process, from the user's preferences and recovery copies."""
    folder = tmp_path_factory.getbasetemp() / "homes" / secrets.token_hex(8)
    monkeypatch.setenv("SEGVIEWER_HOME", str(folder))


@pytest.fixture(scope="session")
def weights_file():
    """DINOv2's weights, fetched if need be. Tests of learned features ask for this first."""
    from segviewer.core.errors import Error
    from segviewer.maps.learned import download

    try:
        return download.weights_file()
    except Error as error:
        pytest.skip(f"learned features are not tested: {error}")
