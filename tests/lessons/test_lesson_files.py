import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import segviewer as sv
from segviewer.core.cache import Cache
from segviewer.document.document import Document
from segviewer.document.inputs import Inputs
from segviewer.io.inputs import embedded_inputs, file_picture, load_source
from segviewer.io.lessons import (
    Lesson,
    LessonStep,
    Script,
    packed_mask,
    read_lesson,
    unpacked_mask,
    write_lesson,
)
from segviewer.views.truth import load_truths

VERSION_1 = Path(__file__).parents[1] / "data" / "lesson-v1.seglesson"


def lesson_of(*documents):
    return Lesson("Mine", tuple(LessonStep(Script(), document) for document in documents))


def test_a_version_1_file_still_opens():
    lesson = read_lesson(VERSION_1)
    first, second = lesson.steps
    assert (lesson.title, first.script.controls, first.script.timeline) == ("Halves", ("k",), 1)
    assert first.script.probe.pair == ((0, 0), (3, 7))
    labels = sv.segment(load_source(first.document.inputs, Cache()), first.document.settings).labels
    assert (labels == labels[0, 0]).tolist() == [[True] * 4 + [False] * 4] * 4
    assert tuple(second.document.inputs.dots) == ((0,), (1,), (9,))
    assert (second.script.tool, second.script.probe.place) == ("probe", (0.2,))


def test_a_version_2_file_still_opens():
    first = read_lesson(VERSION_1.with_name("lesson-v2.seglesson")).steps[0]
    assert np.argwhere(unpacked_mask(first.script.selection, (4, 8))).tolist() == [[0, 1], [3, 6]]


@pytest.mark.parametrize("shape", [(1,), (8,), (13,), (5, 7), (64, 64)])
def test_a_selection_survives_exactly(shape):
    mask = np.random.default_rng(0).random(shape) < 0.5
    assert np.array_equal(unpacked_mask(packed_mask(mask), shape), mask)


@pytest.mark.parametrize("text", ["é", "abc", "abcd"])
def test_a_damaged_selection_is_explained(text):
    with pytest.raises(sv.Error, match="selection is damaged"):
        unpacked_mask(text, (4, 8))


def test_own_images_travel_inside_once_and_exactly(tmp_path):
    folder, shared = tmp_path / "private", tmp_path / "mine.seglesson"
    folder.mkdir()
    frames = np.random.default_rng(0).integers(0, 65536, (2, 6, 8), np.uint16)
    first, second = map(PIL.Image.fromarray, frames)
    first.save(folder / "stack.tif", save_all=True, append_images=[second])
    np.save(folder / "truth.npy", np.arange(48).reshape(6, 8))
    stack = file_picture(folder / "stack.tif")
    truth = file_picture(folder / "truth.npy")
    document = Document(Inputs(image=stack, next_frame=stack.at_frame(1), truth=truth))
    array = Document(embedded_inputs(sv.Image(frames[0] / 7)))
    write_lesson(lesson_of(document, replace(array, pins=(document,))), shared)
    folder.rename(tmp_path / "gone")

    assert "private" not in shared.read_text()
    assert len(json.loads(shared.read_text())["images"]) == 3
    lesson = read_lesson(shared)
    inputs = lesson.steps[1].document.pins[0].inputs
    image = load_source(inputs, Cache())
    assert (np.stack([image.pixels, image.next_frame])[..., 0] == frames).all()
    assert load_truths(inputs.truth, image, Cache())[0].max() == 47
    pixels = load_source(lesson.steps[1].document.inputs, Cache()).pixels
    assert pixels[..., 0] == pytest.approx(frames[0] / 7)

    write_lesson(lesson, tmp_path / "again.seglesson")
    assert read_lesson(tmp_path / "again.seglesson") == lesson


def test_a_changed_image_is_not_saved_in_place_of_the_recorded_one(tmp_path):
    PIL.Image.new("L", (4, 4)).save(tmp_path / "a.png")
    lesson = lesson_of(Document(Inputs(image=file_picture(tmp_path / "a.png"))))
    PIL.Image.new("L", (5, 5)).save(tmp_path / "a.png")
    with pytest.raises(sv.Error, match="gone or changed"):
        write_lesson(lesson, tmp_path / "mine.seglesson")
    assert not (tmp_path / "mine.seglesson").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"version": 99}, "upgrade segviewer"),
        ({"steps": [{"table": "chair"}]}, 'no table "chair"'),
        ({"format": "segviewer-workspace"}, "not a segviewer lesson"),
        ({"steps": []}, "steps: .*at least 1"),
        ({"steps": [{}, {"controls": ["kk"]}]}, 'step 2: .*no control "kk"'),
        ({"steps": [{"timeline": -1}]}, "step 1: timeline"),
        ({"steps": [{"shows": ["timeline"]}]}, "the image, the plot or both"),
        ({"steps": [{"slider": {"name": "kk", "values": [1, 2]}}]}, 'no parameter "kk"'),
        ({"steps": [{"run": "code"}]}, "step 1: run"),
        ({"steps": [{"document": {"inputs": {"image": {"path": "a.png"}}}}]}, "not inside it"),
        ({"images": {}}, "not inside it"),
    ],
)
def test_a_bad_file_gets_a_plain_message(tmp_path, content, message):
    path = tmp_path / "bad.seglesson"
    path.write_text(json.dumps(json.loads(VERSION_1.read_bytes()) | content))
    with pytest.raises(sv.Error, match=message):
        read_lesson(path)


def test_the_manuals_example_is_a_lesson(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text(encoding="utf-8")
    (tmp_path / "coins.seglesson").write_text(page.split("```json")[1].split("```")[0])
    document = read_lesson(tmp_path / "coins.seglesson").steps[0].document
    assert sv.segment(load_source(document.inputs, Cache()), document.settings).labels.max() == 2


@pytest.mark.parametrize("name", ["lesson-v1", "lesson-v2"])
def test_an_older_lessons_words_stay_literal_when_it_is_saved_again(tmp_path, name):
    write_lesson(read_lesson(VERSION_1.with_stem(name)), tmp_path / "again.seglesson")
    assert all(step.script.literal for step in read_lesson(tmp_path / "again.seglesson").steps)
    assert not Script().literal
