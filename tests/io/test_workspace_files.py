import json
import shutil
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest
from examples import bands, every_method

import segviewer as sv
from segviewer.core.cache import Cache
from segviewer.document.document import Document
from segviewer.document.inputs import Inputs, Stroke
from segviewer.io.inputs import embedded_inputs, file_picture, load_source
from segviewer.io.workspaces import read_document, write_document


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work" / "photos é").mkdir(parents=True)
    PIL.Image.fromarray(bands()[0]).save(tmp_path / "work" / "photos é" / "a.png")
    return tmp_path.resolve() / "work"


def document_in(folder, method=None):
    inputs = Inputs(
        image=file_picture(folder / "photos é" / "a.png"),
        region=((1, 1), (1, 33), (22, 33), (22, 1)),
        strokes=(
            Stroke(kind=1, radius=1, places=((5, 18), (15, 18))),
            Stroke(kind=2, radius=1.5, places=((9, 4),)),
        ),
    )
    settings = sv.Settings(method=method or sv.MinCut())
    return Document(inputs, settings, pins=(Document(inputs),))


@every_method
def test_a_workspace_reopens_to_the_same_labels(folder, method):
    document = document_in(folder, method)
    write_document(document, folder / "a.segviewer")
    assert read_document(folder / "a.segviewer") == document
    before = sv.segment(load_source(document.inputs, Cache()), document.settings).labels
    assert np.array_equal(sv.segment(*sv.read_workspace(folder / "a.segviewer")).labels, before)
    assert not before[0].any() and before[1:23, 1:34].all()


@pytest.mark.parametrize("from_array", [False, True])
def test_folders_above_the_workspace_stay_private(folder, from_array):
    document = document_in(folder)
    if from_array:
        document = Document(embedded_inputs(sv.read_image(document.inputs.image.file)))
    write_document(replace(document, pins=(replace(document, pins=()),)), folder / "a.segviewer")
    assert folder.parent.name not in (folder / "a.segviewer").read_text()
    assert sv.read_workspace(folder / "a.segviewer")[0].shape == bands()[0].shape[:2]


def test_dots_survive_exactly(tmp_path):
    document = Document(Inputs(dots=((0.1, 1e-17), (None, 2 / 3))))
    write_document(document, tmp_path / "a.segviewer")
    assert read_document(tmp_path / "a.segviewer") == document


def test_moved_with_its_image(folder):
    write_document(document_in(folder), folder / "a.segviewer")
    moved = shutil.move(folder, folder.with_name("elsewhere"))
    assert read_document(moved / "a.segviewer") == document_in(moved)


def test_saved_again_in_another_folder(folder):
    write_document(document_in(folder), folder / "a.segviewer")
    write_document(read_document(folder / "a.segviewer"), folder.parent / "b.segviewer")
    assert read_document(folder.parent / "b.segviewer") == document_in(folder)
    assert str(folder) not in (folder.parent / "b.segviewer").read_text()


def test_a_changed_or_missing_image_is_named(folder):
    write_document(document_in(folder), folder / "a.segviewer")
    PIL.Image.fromarray(bands(noise=3)[0]).save(folder / "photos é" / "a.png")
    with pytest.raises(sv.Error, match=r"a\.png has changed"):
        sv.read_workspace(folder / "a.segviewer")
    (folder / "photos é" / "a.png").unlink()
    with pytest.raises(sv.Error, match=r"a\.png is missing"):
        sv.read_workspace(folder / "a.segviewer")


def test_a_workspace_never_replaces_its_image(folder):
    with pytest.raises(sv.Error, match="one of the inputs"):
        write_document(document_in(folder), folder / "photos é" / "a.png")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"version": 99}, "upgrade"),
        ({"format": "segviewer-settings"}, "not a segviewer workspace"),
        ({"input": {}}, '"input"'),
        ({"inputs": {"strokes": [{"kind": 5}]}}, "strokes.0.kind"),
        ({"inputs": {"dots": [[1], [1, 2]]}}, "same number"),
        ({"inputs": {"image": {"path": "a", "origin": "pasted", "png": "x"}}}, "damaged"),
        ({"pins": 3}, "damaged"),
    ],
)
def test_a_bad_workspace_is_explained(content, cause, tmp_path):
    (tmp_path / "a.segviewer").write_text(json.dumps(content))
    with pytest.raises(sv.Error, match=cause):
        sv.read_workspace(tmp_path / "a.segviewer")


def test_a_version_1_view_shows_what_it_showed(tmp_path):
    view = {"switched": ["cells", "trails"], "plot_area": [0, 9, 0, 9]}
    saved = {
        "format": "segviewer-workspace",
        "version": 1,
        "view": view,
        "settings": {"version": 1},
    }
    (tmp_path / "old.segviewer").write_text(json.dumps(saved))
    opened = read_document(tmp_path / "old.segviewer").view
    assert (opened.switched, opened.axes) == (("trails",), ("a*", "b*"))
