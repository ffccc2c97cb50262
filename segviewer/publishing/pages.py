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
from segviewer.io.lessons import Lesson, Script
from segviewer.publishing.player import player_html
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
    files, count, cover = Cache(_FILE_BYTES), len(lesson.steps), ""
    words = [_words(step.script, with_answers) for step in lesson.steps]
    room = MOST_BYTES - _MARGIN_BYTES - sum(len(part.encode()) for both in words for part in both)
    sections, links = [], []
    for index, (step, (text, question)) in enumerate(zip(lesson.steps, words, strict=True)):
        progress(index)
        number, title = index + 1, escape(step.script.title)
        try:
            show = step_show(step, files)
            player = player_html(show, room / (count - index))
            cover = cover or show.easels[0].panel(show.takes[show.chosen].ending).svg()
        except Error as error:
            raise Error(f'Cannot publish step {number} of "{lesson.title}": {error}') from error
        room -= len(player)
        links.append(f'<li><a href="#step-{number}">{title or f"Step {number}"}</a></li>')
        sections.append(
            f'<section id="step-{number}"><div class="words">'
            f'<p class="label">{number} of {count}</p><h2>{title}</h2>{text}</div>'
            f"{player}{question}</section>\n"
        )
    progress(count)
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


def page_file(name: str) -> str:
    return resource("page", name).read_text("utf-8")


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
