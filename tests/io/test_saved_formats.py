"""Files of the newest formats open whole. They stand for what users saved, and never change."""

import json
from pathlib import Path

import pytest

import segviewer as sv
from segviewer.io.lessons import read_lesson, write_lesson
from segviewer.io.workspaces import read_document, write_document

DATA = Path(__file__).parents[1] / "data"


def assert_holds(again, saved):
    if isinstance(saved, dict):
        for key in saved.keys() - {"version"}:
            assert_holds(again[key], saved[key])
    elif isinstance(saved, list):
        for new, old in zip(again, saved, strict=True):
            assert_holds(new, old)
    else:
        assert again == saved


@pytest.mark.parametrize(
    ("name", "read", "write"),
    [
        ("settings-2.json", sv.read_settings, sv.write_settings),
        ("workspace-v2.segviewer", read_document, write_document),
        ("lesson-v3.seglesson", read_lesson, write_lesson),
    ],
)
def test_saving_again_keeps_every_value(name, read, write, tmp_path):
    write(read(DATA / name), tmp_path / name)
    assert_holds(*(json.loads((folder / name).read_bytes()) for folder in (tmp_path, DATA)))


def test_a_saved_model_still_tells_its_classes():
    row = [[40, 170, 60]] * 8 + [[200, 40, 40]] * 8
    result = sv.segment([row] * 8, DATA / "settings-2.json")
    assert list(result.class_names) == ["red", "green"]
    assert result.labels[4, [1, 14]].tolist() == [2, 1]
