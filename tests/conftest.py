"""What every test shares."""

import os
from pathlib import Path

import pytest
from PySide6.QtCore import QSettings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def test_data():
    """The folder of public data sets, which are not part of the project."""
    folder = os.environ.get("SEGVIEWER_TEST_DATA")
    if not folder:
        pytest.skip("SEGVIEWER_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def _own_preferences(request, tmp_path_factory):
    """Keeps every window away from the layout and recent files of whoever runs the tests."""
    if "qapp" in request.fixturenames:
        folder = str(tmp_path_factory.mktemp("preferences"))
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
