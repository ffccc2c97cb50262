"""A lesson as one HTML file that needs no install, server or network, and an index of them."""

import base64
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from string import Template
from urllib.parse import quote

from segviewer import __version__
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.resources import resource
from segviewer.core.text import counted
from segviewer.io.lessons import Lesson, LessonStep, Script
from segviewer.publishing.player import page_file, player_html
from segviewer.publishing.steps import step_show
from segviewer.publishing.svg import data_address
from segviewer.render.words import words_html

INDEX_NAME = "index.html"
MOST_BYTES = 15_000_000
_MARGIN_BYTES = 1_000_000  # A step stops recording only once it has passed its share.
_FILE_BYTES = 500e6
_ANSWER_LINES = 3


@dataclass(frozen=True)
class Page:
    """A published lesson. `cover` is a picture of its first step, as SVG."""

    lesson: Lesson
    html: str
    cover: str


def lesson_page(
    lesson: Lesson,
    with_answers: bool = True,
    has_index: bool = False,
    progress: Callable[[int], None] = lambda _: None,
) -> Page:
    """Run and record every step. `progress` is told how many are done."""
    words, count = [_words(step.script, with_answers) for step in lesson.steps], len(lesson.steps)
    room = MOST_BYTES - _MARGIN_BYTES - sum(len(part.encode()) for both in words for part in both)
    players, cover = _players(lesson, room, progress)
    sections, links = [], []
    for index, (step, (text, question)) in enumerate(zip(lesson.steps, words, strict=True)):
        number, title = index + 1, escape(step.script.title)
        links.append(f'<li><a href="#step-{number}">{title or f"Step {number}"}</a></li>')
        sections.append(
            f'<section id="step-{number}"><div class="words">'
            f'<p class="label">{number} of {count}</p><h2>{title}</h2>{text}</div>'
            f"{players[index]}{question}</section>\n"
        )
    home = f'<a href="{INDEX_NAME}">All lessons</a>' if has_index else ""
    body = (
        f'<header><p class="kicker">{home or "Image segmentation"}</p>'
        f"<h1>{escape(lesson.title)}</h1><p>{escape(lesson.summary)}</p>"
        f"<nav><ol>{''.join(links)}</ol></nav>"
        '<div class="signature"><span>Name</span><span>Date</span></div></header>\n'
        f"<main>{''.join(sections)}</main>"
        f'<footer><span class="label">Made with segviewer</span>{home}</footer>'
    )
    return Page(lesson, _document(lesson.title, body), cover)


def index_card(page: Page, file_name: str) -> str:
    cover = data_address("image/svg+xml", page.cover.encode())
    steps = page.lesson.steps
    summary = page.lesson.summary or " · ".join(
        step.script.title for step in steps if step.script.title
    )
    return (
        f'<li><a href="{quote(file_name)}"><img alt="" src="{cover}">'
        f'<p class="label">{counted(len(steps), "step")}</p><h2>{escape(page.lesson.title)}</h2>'
        f"<small>{escape(summary)}</small></a></li>"
    )


def index_page(cards: Sequence[str]) -> str:
    header = '<header><p class="kicker">Image segmentation</p><h1>Lessons</h1></header>'
    return _document("Lessons", f'{header}<main><ol class="lessons">{"".join(cards)}</ol></main>')


def _players(
    lesson: Lesson, room: float, progress: Callable[[int], None]
) -> tuple[dict[int, str], str]:
    """Return each step's player, and the cover. What one leaves of its share goes to the rest."""
    files, steps, players, cover = Cache(_FILE_BYTES), lesson.steps, dict[int, str](), ""
    # Dots and stills take little room, so they go first.
    for index in sorted(range(len(steps)), key=lambda index: _is_a_film(steps[index])):
        progress(len(players))
        try:
            show = step_show(steps[index], files)
            players[index] = player_html(show, room / (len(steps) - len(players)))
        except Error as error:
            raise Error(f'Cannot publish step {index + 1} of "{lesson.title}": {error}') from error
        room -= len(players[index])
        if index == 0:
            cover = show.easels[0].panel(show.takes[show.chosen].ending).svg()
    return players, cover


def _is_a_film(step: LessonStep) -> bool:
    return step.document.inputs.image is not None and "timeline" in step.script.shows


def _words(script: Script, with_answers: bool) -> tuple[str, str]:
    """Return what comes before a step's pictures, and what comes after."""
    text, task, question, answer = (
        words_html(one, script.literal)
        for one in (script.text, script.task, script.question, script.answer * with_answers)
    )
    if task:
        text += f'<div class="task"><p class="label">Try</p>{task}</div>'
    if not (question or answer):
        return text, ""
    answer = answer and f"<details><summary>Show the answer</summary>{answer}</details>"
    lines = f'<div class="lines">{"<div></div>" * _ANSWER_LINES}</div>'
    return (
        text,
        f'<div class="question"><p class="label">Question</p>{question}{answer}{lines}</div>',
    )


def _document(title: str, body: str) -> str:
    """The page's policy lets it run its own script and no other, and fetch nothing."""
    script = page_file("player.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(page_file("page.html")).substitute(
        title=escape(title),
        version=__version__,
        icon=data_address("image/svg+xml", resource("icon.svg").read_bytes()),
        style=page_file("player.css") + page_file("lesson.css"),
        script=script,
        script_hash=f"sha256-{digest}",
        body=body,
    )
