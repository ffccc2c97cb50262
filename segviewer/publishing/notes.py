"""What stands under the pictures, as HTML: equations, the answer to "why", and tables."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import islice

from segviewer.core.text import number_text, quantity
from segviewer.evaluation.score_names import MEASURES, score_text
from segviewer.measuring.headings import meaning
from segviewer.measuring.tables import table_rows
from segviewer.publishing.panels import sketch_svg
from segviewer.render.drawing import Color
from segviewer.render.words import formula_html
from segviewer.views.explainer import explainer_for
from segviewer.views.explanation import Equation, rgb_of
from segviewer.views.segment_table import SegmentTable
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Snapshot

_MOST_ROWS = 20

# One block, in pieces. A page stores a piece once, however many moments show it.
Note = list[str]


def explanation(sight: Sight) -> list[Note]:
    """Return why the token in focus is where it is, and the step's equations."""
    explainer, token = explainer_for(sight.snapshot), sight.focus.token
    notes = [_equation(equation) for equation in explainer.equations(sight)]
    if token is None:
        return notes
    why = explainer.why(sight, token)
    question = f"Why is this {sight.snapshot.tokens.noun} here?"
    answer = [f"<small>{escape(question)}</small><p>{escape(why.sentence)}</p>"]
    answer += [sketch_svg(why.picture)] if why.picture else []
    return [answer, *([_equation(why.equation)] if why.equation else []), *notes]


def summary_html(snapshot: Snapshot) -> str:
    """Return a result in brief, as the window's status line has it."""
    assert snapshot.step.result is not None
    parts = (
        quantity(snapshot.tokens.count, snapshot.tokens.noun),
        quantity(snapshot.count, "segment"),
    )
    return escape(" · ".join([*parts, *snapshot.step.result.notes]))


def scores_html(scores: Mapping[str, float]) -> str:
    entries = (
        f'<div title="{escape(MEASURES[name].help)}"><dt>{escape(MEASURES[name].heading)}</dt>'
        f"<dd>{score_text(value)}</dd></div>"
        for name, value in scores.items()
    )
    return f'<dl class="scores">{"".join(entries)}</dl>'


def table_html(headings: Sequence[str], rows: Iterable[Sequence[object]], caption: str = "") -> str:
    return _table(
        [f"<th>{escape(heading)}</th>" for heading in headings],
        [[_cell(value) for value in row] for row in rows],
        caption,
    )


def segments_html(table: SegmentTable) -> str:
    """Return a table's first rows, each after a dot in its segment's colour."""
    columns = table.columns
    rows = [[_cell(value) for value in row] for row in islice(table_rows(columns), _MOST_ROWS)]
    for row, color in zip(rows, table.colors, strict=False):
        row[0] = _dot(rgb_of(color)) + row[0]
    others = len(table.colors) - len(rows)
    return _table(
        [f'<th title="{escape(meaning(name))}">{escape(name)}</th>' for name in columns],
        rows,
        f"And {quantity(others, 'more row')}." * bool(others),
    )


def _table(headings: list[str], rows: list[list[str]], caption: str) -> str:
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    table = f"<table><thead><tr>{''.join(headings)}</tr></thead><tbody>{body}</tbody></table>"
    under = f"<small>{escape(caption)}</small>" if caption else ""
    return f'<div class="table" style="overflow-x: auto; white-space: nowrap">{table}</div>{under}'


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return number_text(value, 4)
    return "" if value is None else escape(str(value))


def _equation(equation: Equation) -> Note:
    values = "".join(
        f"<span>{_dot(value.color)}{escape(value.text)}</span> " for value in equation.values
    )
    return [
        f"<small>{escape(equation.title)}</small>",
        formula_html(equation.latex),
        f'<div class="values">{values}</div>',
    ]


def _dot(color: Color) -> str:
    if color is None:
        return ""
    return f'<span class="dot" style="color: #{bytes(rgb_of(color)).hex()}">●</span> '
