"""A lesson as one HTML file that needs no install, server or network, and an index of them."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from html import escape
from string import Template
from urllib.parse import quote

from segviewer import __version__
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.resources import resource
from segviewer.core.text import quantity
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
_SUBJECT = "Image segmentation"
_HINT = (
    "Play the runs, move the sliders, and point at or click the pictures. "
    "Tasks that drag, paint or change other settings are for the segviewer program."
)


class Page:
    """A lesson's web page. Go through `record`, and then ask for its `html`."""

    def __init__(self, lesson: Lesson, with_answers: bool = True) -> None:
        self.lesson = lesson
        self._words = [_words(step.script, with_answers) for step in lesson.steps]
        self._players: dict[int, str] = {}
        self._cover = ""

    def record(self) -> Iterator[int]:
        """Run and record the steps. Before each, yield how many are done.

        What a step leaves of its share of the page goes to the rest, so the small ones go first.
        """
        files, steps, players = Cache(_FILE_BYTES), self.lesson.steps, self._players
        words = "".join(part for both in self._words for part in both)
        room = MOST_BYTES - _MARGIN_BYTES - len(words.encode())
        for index in sorted(range(len(steps)), key=lambda index: _is_large(steps[index])):
            yield len(players)
            try:
                show = step_show(steps[index], files)
                players[index] = player_html(show, room / (len(steps) - len(players)))
            except Error as error:
                where = f'step {index + 1} of "{self.lesson.title}"'
                raise Error(f"Cannot publish {where}: {error}") from error
            room -= len(players[index])
            if index == 0:
                self._cover = show.easels[0].panel(show.takes[show.chosen].ending).svg()

    def html(self, has_index: bool = False) -> str:
        lesson, sections, links = self.lesson, [], []
        for index, (text, question) in enumerate(self._words):
            number, title = index + 1, escape(lesson.steps[index].script.title)
            links.append(f'<li><a href="#step-{number}">{title or f"Step {number}"}</a></li>')
            sections.append(
                f'<section id="step-{number}"><div class="words">'
                f'<p class="label">{number} of {len(lesson.steps)}</p><h2>{title}</h2>{text}</div>'
                f"{self._players[index]}{question}</section>\n"
            )
        home = f'<a href="{INDEX_NAME}">All lessons</a>' if has_index else ""
        body = (
            f'<header><p class="kicker">{home or _SUBJECT}</p><h1>{escape(lesson.title)}</h1>'
            f"<p>{escape(lesson.summary)}</p><nav><ol>{''.join(links)}</ol></nav>"
            f'<p class="hint">{_HINT}</p>'
            '<div class="signature"><span>Name</span><span>Date</span></div></header>\n'
            f"<main>{''.join(sections)}</main>"
            f'<footer><span class="label">Made with segviewer</span>{home}</footer>'
        )
        return _document(lesson.title, body)

    def card(self, file_name: str) -> str:
        """Return its entry in an index, with a picture of its first step."""
        lesson, cover = self.lesson, data_address("image/svg+xml", self._cover.encode())
        titles = (step.script.title for step in lesson.steps)
        summary = lesson.summary or " · ".join(filter(None, titles))
        return (
            f'<li><a href="{quote(file_name)}"><img alt="" src="{cover}">'
            f'<p class="label">{quantity(len(lesson.steps), "step")}</p>'
            f"<h2>{escape(lesson.title)}</h2><small>{escape(summary)}</small></a></li>"
        )


def index_page(cards: Sequence[str]) -> str:
    header = f'<header><p class="kicker">{_SUBJECT}</p><h1>Lessons</h1></header>'
    return _document("Lessons", f'{header}<main><ol class="lessons">{"".join(cards)}</ol></main>')


def _is_large(step: LessonStep) -> bool:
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
