"""A teacher's words as HTML that is safe to show, in a browser or in Qt's rich text."""

import base64
import re
from collections.abc import Sequence
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from segviewer.render.typeset import FONT_PIXELS, typeset

Rgb = tuple[int, ...]
_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
_LONGEST_FORMULA = 2_000
_VIEW_BOX = re.compile(rb'viewBox="\S+ (\S+) (\S+) (\S+)"')


def words_html(text: str, literal: bool = False, ink: Rgb = _BLACK, paper: Rgb = _WHITE) -> str:
    """Return Markdown with $LaTeX$ as HTML, or a `literal` text just as it was typed.

    Tags stay text, and nothing is fetched: there are no images but the formulas.
    """
    if literal:
        return f'<p style="white-space: pre-wrap">{escape(text)}</p>' if text else ""
    return str(_parser().render(text, {"ink": ink, "paper": paper}))


def formula_html(latex: str, ink: Rgb = _BLACK, paper: Rgb = _WHITE, inline: bool = False) -> str:
    """Return a formula as an image that holds its own SVG, or its source if it cannot be set.

    The image is sized in ems, and sits on the text's baseline. Qt ignores both.
    """
    try:
        svg = typeset(latex, ink, paper, inline) if len(latex) <= _LONGEST_FORMULA else b""
    except Exception:  # The LaTeX parser's errors have no other common base.
        svg = b""
    if not (box := _VIEW_BOX.search(svg)):
        return f"<code>{escape(latex)}</code>"
    top, width, height = (float(number) / FONT_PIXELS for number in box.groups())
    style = f"width: {width:.3f}em; vertical-align: {-top - height:.3f}em"
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    return f'<img class="formula" alt="{escape(latex)}" style="{style}" src="{source}">'


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    # So that "$5 and $10" stays money.
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False)
    parser.add_render_rule("math_inline", _inline_formula)
    parser.add_render_rule("math_block", _displayed_formula)
    parser.validateLink = _is_on_the_web  # type: ignore[method-assign]
    return parser


def _is_on_the_web(url: str) -> bool:
    return url.lower().startswith(("https://", "http://", "mailto:"))


def _inline_formula(_: object, tokens: Sequence[Token], at: int, __: object, colors: Any) -> str:
    return formula_html(tokens[at].content, colors["ink"], colors["paper"], inline=True)


def _displayed_formula(_: object, tokens: Sequence[Token], at: int, __: object, colors: Any) -> str:
    formula = formula_html(tokens[at].content.strip(), colors["ink"], colors["paper"])
    return f'<p class="displayed" align="center">{formula}</p>\n'
