"""One small lesson, published by the command and used in a browser as a student would."""

import base64
import gzip
import io
import json
import re
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

import segviewer as sv
from segviewer.cli import main
from segviewer.document.document import Document
from segviewer.document.inputs import Inputs
from segviewer.document.view import View
from segviewer.io.inputs import embedded_inputs
from segviewer.io.lessons import Lesson, LessonStep, MainSlider, Script, write_lesson
from segviewer.publishing import pages

LAPTOP, PHONE = (1366, 768), (390, 844)
COLORS = [(200, 40, 40), (40, 170, 60), (50, 70, 210)]
TAG = '<img src="x" onerror="document.title=1"></script> & $x'
STRIPES = np.repeat(np.array([COLORS] * 48, np.uint8), 24, axis=1)
ON_STRIPES = Document(
    embedded_inputs(sv.Image(STRIPES)),
    sv.Settings(method=sv.KMeans(k=3, restarts=1)),
    View(image="mean", axes=("a*", "b*")),
)
ON_DOTS = Document(
    Inputs(dots=((0, 0), (1, 1), (2, 0), (8, 8), (9, 9), (10, 8))),
    sv.Settings(method=sv.KMeans(centers=[[0, 3], [2, 5]])),
)
COLOUR_STEP = LessonStep(
    Script(
        title="Colour",
        text="Each **pixel** is a point $x_i$.",
        question="Why three?",
        answer="The pelican knows.",
        shows=("image", "plot", "timeline", "equations"),
        slider=MainSlider(name="k", values=(1, 2, 3)),
        table="segments",
    ),
    ON_STRIPES,
)
DOTS_STEP = LessonStep(Script(title=TAG, text=TAG + "$ *a*", literal=True, timeline=0), ON_DOTS)
LESSON = Lesson(TAG, (COLOUR_STEP, DOTS_STEP), summary=TAG)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    write_lesson(LESSON, folder / "week #1.seglesson")
    assert main(["publish", str(folder), "--out", str(folder / "out")]) == 0
    return folder / "out"


@pytest.fixture
def file(site):
    return site / "week #1.html"


def player(page, number):
    page.locator(f"#step-{number} segviewer-player").scroll_into_view_if_needed()
    found = page.locator(f"#step-{number} segviewer-player[ready]")
    found.wait_for()
    return found


def stripe_colors(shown):
    picture = PIL.Image.open(io.BytesIO(shown.locator(".panel").first.screenshot())).convert("RGB")
    places = [(picture.width * (x + 0.2) / 3, picture.height * 0.1) for x in range(3)]
    return np.array([picture.getpixel(place) for place in places])


def middle(locator):
    box = locator.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def recordings(html):
    packed = re.findall(r'data-recording="([^"]+)"', html)
    return [json.loads(gzip.decompress(base64.b64decode(one))) for one in packed]


def published(lesson, **options):
    page = pages.Page(lesson, **options)
    assert list(page.record()) == list(range(len(lesson.steps)))
    return page.html()


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_pointing_at_the_image_lights_the_point(visit, file, size):
    page = visit(file, size, has_touch=size == PHONE)
    image, plot = player(page, 1).locator(".panel").all()
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
    box, labels = image.bounding_box(), sv.segment(STRIPES, ON_STRIPES.settings).labels
    assert box["width"] > 330
    assert plot.bounding_box()["y"] + plot.bounding_box()["height"] - box["y"] < size[1]
    # Each stripe is one point, which is its segment's centre.
    pins = plot.locator('g[stroke-width="2.4"] circle')
    for stripe in range(3):
        position = {"x": box["width"] * (stripe + 0.5) / 3, "y": 20}
        (image.tap if size == PHONE else image.hover)(position=position)
        centre = middle(pins.nth(labels[0, 24 * stripe] - 1))
        assert middle(plot.locator(".ring")) == pytest.approx(centre, abs=2)


def test_a_click_lights_a_segment_until_the_next(visit, file):
    image = player(visit(file), 1).locator(".panel").first
    box = image.bounding_box()
    image.click(position={"x": box["width"] / 2, "y": 20})
    lit = image.locator(".lit").evaluate("path => [path.getBBox().x, path.getBBox().width]")
    assert lit == pytest.approx([160, 160], abs=8)  # The middle third.
    image.click(position={"x": box["width"] / 2, "y": 20})
    assert image.locator(".lit").count() == 0


def test_the_slider_shows_the_real_run_at_each_value(visit, file):
    shown = player(visit(file), 1)
    assert shown.locator(".ticks span").all_inner_texts() == ["1", "2", "3"]
    for k in 3, 2, 1:
        labels = sv.segment(STRIPES, ON_STRIPES.settings.method.replace(k=k)).labels[0, ::24]
        means = [np.mean(np.array(COLORS)[labels == label], axis=0) for label in labels]
        assert stripe_colors(shown) == pytest.approx(np.array(means), abs=3)
        assert shown.locator("tbody tr").count() == k
        shown.get_by_role("slider", name="K").press("ArrowLeft")
    shown.get_by_label("Original").check()
    assert stripe_colors(shown) == pytest.approx(np.array(COLORS), abs=3)


def test_the_timeline_plays_the_run_and_glides_between_its_moments(visit, file):
    page = visit(file)
    shown = player(page, 2)
    steps = list(sv.steps(sv.Points(ON_DOTS.inputs.dots), ON_DOTS.settings))
    caption, pin = shown.locator(".caption"), shown.locator('g[stroke-width="2.4"] circle').last
    assert caption.inner_text().endswith(steps[0].text)
    shown.get_by_label("Play").click()
    shown.get_by_label("Pause").wait_for()
    shown.get_by_label("Play").wait_for()
    assert caption.inner_text().endswith(steps[-1].text)
    shown.get_by_label("Step back").click()
    assert caption.inner_text().endswith(steps[-2].text)

    places = shown.evaluate(
        """player => Array.from({length: 400}, (_, i) => {
            player.seek(player.stills[1] + i / 399 * (player.end - player.stills[1]));
            const pins = player.querySelectorAll('g[stroke-width="2.4"] circle');
            return +pins[pins.length - 1].getAttribute("cx");
        })"""
    )
    assert places[-1] == float(pin.get_attribute("cx"))
    assert np.abs(np.diff(places)).max() < np.ptp(places) / 15


def test_words_are_set_and_a_teachers_text_stays_text(visit, file):
    page = visit(file)
    assert page.title() == page.locator("h1").inner_text() == TAG
    assert page.locator("#step-2 h2").inner_text() == TAG
    assert page.locator("#step-2 h2 + p").inner_text() == DOTS_STEP.script.text
    assert page.locator("#step-1 strong").inner_text() == "pixel"
    for where in ".words", ".notes":
        formula = player(page, 1).page.locator(f"#step-1 {where} .formula").first
        assert formula.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    assert not page.get_by_text("pelican").is_visible()
    page.get_by_text("Show the answer").click()
    assert page.get_by_text("pelican").is_visible()


def test_it_prints_as_a_worksheet_even_with_no_scripts(visit, file):
    page = visit(file, (700, 1000), java_script_enabled=False)
    page.emulate_media(media="print")
    assert stripe_colors(page) == pytest.approx(np.array(COLORS), abs=3)
    assert page.locator(".lines").is_visible() and page.get_by_text("Why three?").is_visible()
    assert page.locator(":is(button, input, details):visible").count() == 0


def test_a_pair_of_frames_take_turns(visit, tmp_path):
    inputs = embedded_inputs(sv.Image(STRIPES, next_frame=STRIPES[:, ::-1]))
    document = replace(ON_STRIPES, inputs=inputs, view=View(image="original"))
    html = published(Lesson("", (LessonStep(Script(shows=("image",)), document),)))
    (tmp_path / "pair.html").write_text(html, "utf-8")
    shown = player(visit(tmp_path / "pair.html"), 1)
    for milliseconds, colors in (200, COLORS[::-1]), (700, COLORS):
        shown.page.evaluate(
            "at => document.getAnimations().forEach(one => { one.pause(); one.currentTime = at; })",
            milliseconds,
        )
        assert stripe_colors(shown) == pytest.approx(np.array(colors), abs=3)


def test_the_index_leads_to_each_lesson_and_back(visit, site):
    page = visit(site / "index.html", PHONE)
    assert page.locator(".lessons small").inner_text() == TAG
    page.locator(".lessons a").click()
    page.locator("#step-2").wait_for()
    page.get_by_text("All lessons").first.click()
    page.locator(".lessons").wait_for()


def test_without_answers_they_are_not_in_the_file(tmp_path):
    step = replace(
        DOTS_STEP, script=Script(question="Why?", answer="pelican $z^9$", shows=("plot",))
    )
    write_lesson(Lesson("", (step,)), source := tmp_path / "one.seglesson")
    assert main(["publish", str(source), "--out", str(tmp_path / "one.html"), "--no-answers"]) == 0
    unanswered = Lesson("", (replace(step, script=step.script.replace(answer="")),))
    assert (tmp_path / "one.html").read_bytes().decode() == published(unanswered)


def test_a_page_keeps_to_its_size_by_recording_fewer_moments(monkeypatch):
    noise = np.random.default_rng(0).integers(0, 256, (40, 50, 3), np.uint8)
    step = LessonStep(Script(controls=("k",)), Document(embedded_inputs(sv.Image(noise))))
    monkeypatch.setattr(pages, "MOST_BYTES", 1_200_000)
    monkeypatch.setattr(pages, "_MARGIN_BYTES", 200_000)
    html = published(Lesson("", (step,)))
    assert 900_000 < len(html) < 1_200_000
    [recording] = recordings(html)
    own = recording["takes"][recording["take"]]["moments"]
    assert len(recording["takes"]) == 7
    assert own[0]["time"] == 0 < own[1]["time"] < own[-1]["time"] == recording["time"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nothing", "--out", "a.html"], "the built-in ones are"),
        (["missing.seglesson", "--out", "a.html"], "missing.seglesson"),
        (["1", "2", "--out", "a.html"], "need a folder"),
        (["1", "1", "--out", "site"], "two pages would both be"),
        (["1", "--out", "no/folder/a.html"], "Cannot write"),
    ],
)
def test_the_command_refuses_before_any_work(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["publish", *words]) == 1
    assert cause in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("timeline", "caption"), [(0, "Step 1 of"), (None, "Done")])
def test_with_no_timeline_every_stop_shows_the_same_step_of_its_run(timeline, caption):
    script = Script(shows=("image", "status"), controls=("image", "k"), timeline=timeline)
    html = published(Lesson("", (LessonStep(script, replace(ON_DOTS, settings=sv.Settings())),)))
    takes = recordings(html)[0]["takes"]
    assert len(takes) > 3
    assert all(caption in moment["caption"] for take in takes for moment in take["moments"])
    assert 'class="timeline"' not in html and 'aria-label="Feature space"' not in html
    assert ("6 dots · " in html) == (timeline is None)


def test_a_step_that_cannot_run_is_named():
    broken = replace(ON_STRIPES, settings=sv.Settings(features=sv.Features(motion=1)))
    with pytest.raises(sv.Error, match='step 1 of "Mine"'):
        published(Lesson("Mine", (LessonStep(Script(), broken),)))
