"""Results and runs in a notebook, with a real kernel and a real browser."""

import base64
import os
import re
import time
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import segviewer as sv

ROOT = Path(__file__).parents[2]
NO_QT_SO_FAR = "import sys; assert not [name for name in sys.modules if 'PySide' in name]"
VIEW_UNTIL_CLOSED = """
import os
os.environ["QT_QPA_PLATFORM"] = "offscreen"
from PySide6.QtCore import QTimer
from segviewer.gui.window import Window

def show_then_close(window, show=Window.show):
    show(window)
    timer = QTimer(window, interval=20)
    timer.timeout.connect(lambda: window.result and window.close())
    timer.start()

show, Window.show = Window.show, show_then_close
print([len(sv.view(photo[::4, ::4], sv.KMeans(k=k)).result.centers) for k in (2, 3)])
Window.show = show
"""
VIEW_BESIDE_THE_NOTEBOOK = """
windows = [sv.view(photo[::4, ::4], sv.KMeans(k=k)) for k in (4, 5)]
for window in windows:
    window.wait()
print([len(window.result.centers) for window in windows if window.isVisible()])
"""


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    """The example's code cells, run with no display, and then some that open the window."""
    notebook = nbformat.read(ROOT / "docs" / "notebook.ipynb", as_version=4)
    added = NO_QT_SO_FAR, VIEW_UNTIL_CLOSED, "%gui qt", VIEW_BESIDE_THE_NOTEBOOK
    notebook.cells += map(nbformat.v4.new_code_cell, added)
    home, screens = (
        tmp_path_factory.mktemp("kernel"),
        ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"),
    )
    environment = {name: value for name, value in os.environ.items() if name not in screens}
    environment |= {"SEGVIEWER_HOME": str(home), "IPYTHONDIR": str(home), "PYTHONPATH": str(ROOT)}

    def pause(cell, **_):
        # ipykernel can miss a request that comes just as it enters Qt's event loop.
        time.sleep(3 * (cell.source == VIEW_BESIDE_THE_NOTEBOOK))

    NotebookClient(notebook, timeout=300, on_cell_start=pause).execute(env=environment, cwd=home)
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def shown(cells):
    outputs = [output.get("data", {}) for cell in cells for output in cell.outputs]
    return [data["text/html"] for data in outputs if "text/html" in data]


def test_the_window_opens_again_and_again_from_a_kernel(cells):
    printed = [[one.text for one in cell.outputs if one.get("name") == "stdout"] for cell in cells]
    assert printed[-3:] == [["[2, 3]\n"], [], ["[4, 5]\n"]]


def test_the_examples_outputs_work_together_on_one_page(cells, visit, tmp_path):
    file = tmp_path / "notebook.html"
    file.write_text("<!doctype html><meta charset=utf-8>" + "".join(shown(cells)), "utf-8")
    page = visit(file)
    assert page.locator("img[alt='Feature space']").first.evaluate("image => image.naturalWidth")
    assert page.locator("table").first.locator("tbody tr").count() == 4
    assert page.locator("segviewer-player").count() == 2
    own = page.locator("segviewer-player").last
    own.scroll_into_view_if_needed()
    own.get_by_label("Pause").click()  # It has started by itself.
    own.get_by_label("Timeline").fill("1")
    last, count = re.match(r"Step (\d+) of (\d+)", own.locator(".caption").inner_text()).groups()
    assert int(last) == int(count) > 3


PICTURE = np.random.default_rng(0).integers(0, 256, (4, 5, 3), np.uint8).repeat(6, 0).repeat(6, 1)


@pytest.mark.parametrize(
    ("source", "method", "pictures"),
    [
        (PICTURE, sv.MeanShift(bandwidth=9, spatial_bandwidth=4), 2),
        (PICTURE[..., 0], sv.NormalizedCut(regions=3), 2),
        (sv.Image(PICTURE, mask=np.zeros((24, 30), bool)), None, 2),
        (PICTURE[:1, :1], None, 2),
        (sv.Points([1, 3, 11, np.nan]), sv.KMeans(k=2), 1),
        (sv.Points(np.random.default_rng(0).random((30, 2))), lambda points: np.arange(30), 1),
    ],
)
def test_any_result_shows_its_pictures_and_its_table(source, method, pictures):
    result = sv.segment(source, method)
    html = result._repr_html_()
    files = re.findall(r"data:image/svg\+xml;base64,([^\"]+)", html)
    assert len([ElementTree.fromstring(base64.b64decode(file)) for file in files]) == pictures
    assert html.count("<tr><td>") == min(len(result.centers), 20)
    assert "<script" not in html


def test_a_students_own_words_stay_text():
    def method(points):
        yield sv.Clustering(points[:, 0] > 5, text="<b>low</b> or high")

    playback = sv.play(sv.Points([1, 3, 11]), method)
    assert playback.result.labels.tolist() == [1, 1, 2]
    assert "<b>" not in playback.html
