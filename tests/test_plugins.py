"""The manual's example plug-in, really installed, beside some broken ones."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import segviewer as sv

ROOT = Path(__file__).parents[1]
BROKEN = """
[segviewer.methods]
missing = no_such_module:Method
kmeans = segviewer_example:GaussianMixture
notone = os:getcwd

[segviewer.features]
clash = clashing:Clash
"""
CLASHING = """
import segviewer as sv

class Clash(sv.Feature):
    name, title, meaning = "clash", "Clash", "nothing"
    texture_scale: int = 1
"""
USE = """
import numpy as np, segviewer as sv
from sklearn.mixture import GaussianMixture
from segviewer.workspace.snippets import as_python
from PySide6.QtWidgets import QApplication

random = np.random.default_rng(0)
points = np.r_[random.normal(0, [6, 0.3], (300, 2)), random.normal([0, 4], [6, 0.3], (300, 2))]
points = np.r_[points / [6, 1], random.normal(9, 2, (300, 2))]
peer = GaussianMixture(3, random_state=0).fit_predict(points)
assert sv.score(sv.cluster(points, "gmm").labels[None], peer[None]).covering > 0.99

settings = sv.read_settings("saved.json")
assert (settings.method.components, settings.features.contrast_radius) == (2, 2)
labels = sv.segment("in/a.png", settings).labels
assert np.array_equal(labels, np.load("labels.npy"))
near, far = sv.sweep("in/a.png", settings, {"contrast_radius": [2, 9]})
assert not np.allclose(near.result.points, far.result.points)
assert sv.batch("in", "out", settings).segmented == 1
cut = sv.segment("in/a.png", sv.NormalizedCut(), features=settings.features)
assert cut.settings.method.sigma_contrast > 0
sv.write_settings(sv.preset("photo-ncut"), "plain.json")

application = QApplication([])
window = sv.view("in/a.png", settings)
window.wait()
assert np.array_equal(window.result.labels, labels)
window.wait()
assert "of broken was skipped" in window.workspace.messages.text
assert window.panel.row_for("components").isVisible()
assert len(window.space_pane.canvas.drawing.mark("ellipses").paths) == 2
exec(as_python(window.workspace.draft.document, None))
assert np.array_equal(result.labels, labels)
window.close()
"""


@pytest.fixture
def python(tmp_path):
    site = tmp_path / "site"
    options = "--quiet --no-index --no-build-isolation --disable-pip-version-check --target"
    example = ROOT / "docs" / "example-plugin"
    subprocess.check_call([sys.executable, "-m", "pip", "install", *options.split(), site, example])
    (broken := site / "broken-1.0.dist-info").mkdir()
    (broken / "METADATA").write_text("Name: broken\nVersion: 1.0\n")
    (broken / "entry_points.txt").write_text(BROKEN)
    (site / "clashing.py").write_text(CLASHING)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), str(ROOT)])}

    def run(*words):
        command = [sys.executable, *words]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done

    return run


def test_a_plugin_works_everywhere_and_broken_ones_are_named_and_skipped(python, tmp_path):
    pixels = np.full((40, 60, 3), 120, np.uint8)
    pixels[::2, 30:] = 160
    pixels[1::2, 30:] = 80
    (tmp_path / "in").mkdir()
    PIL.Image.fromarray(pixels).save(tmp_path / "in" / "a.png")
    flags = "--method gmm --components 2 --color 0 --contrast 1 --contrast-radius 2 --position 0.01"
    outputs = "--out labels.npy --save-settings saved.json"
    done = python("-m", "segviewer", "segment", "in/a.png", *flags.split(), *outputs.split())
    for name in "missing", "kmeans", "notone", "clash":
        assert f'The plug-in "{name}" of broken was skipped' in done.stderr
    labels = np.load(tmp_path / "labels.npy")
    assert labels[20, 5] != labels[20, 50]

    python("-c", USE)

    # Here, the plug-in is not installed.
    assert sv.read_settings(tmp_path / "plain.json") == sv.preset("photo-ncut")
    with pytest.raises(sv.Error, match="is its plug-in installed"):
        sv.read_settings(tmp_path / "saved.json")
