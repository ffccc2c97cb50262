"""A teacher's words become HTML that can neither run nor fetch anything."""

from html.parser import HTMLParser

import pytest

from segviewer.render.words import words_html


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


def test_markdown_and_formulas_are_set():
    page = Parsed(words_html("A **mode** of $f(x_i)$:\n\n$$\n\\sum_i x_i\n$$\n\n- one\n- `two`"))
    assert page.tags == ["p", "strong", "img", "p", "img", "ul", "li", "li", "code"]
    assert ("alt", "f(x_i)") in page.attributes


@pytest.mark.parametrize("literal", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "a <b>bold</b> <img src=x onerror=alert(1)> &",
        "[here](javascript:alert(1)) and [there](file:///notes.txt)",
        "from $5 to $10",
    ],
)
def test_text_stays_text(text, literal):
    page = Parsed(words_html(text, literal))
    assert page.tags == ["p"]
    assert page.text.strip() == text


def test_nothing_is_fetched():
    page = Parsed(words_html('![cat](https://example.org/cat.png) $x" src="y$'))
    sources = [value for name, value in page.attributes if name == "src"]
    assert all(source.startswith("data:image/svg+xml;") for source in sources)


def test_literal_text_keeps_its_stars_dollars_and_lines():
    text = "a*b* and $x$\n# 1"
    assert Parsed(words_html(text, literal=True)).text == text


@pytest.mark.parametrize("latex", [r"\frac{a}{", r"\text{<b>&}", "x^^", "{" * 1500 + "x"])
def test_a_formula_that_cannot_be_set_shows_its_source(latex):
    page = Parsed(words_html(f"${latex}$"))
    assert (page.tags, page.text.strip()) == (["p", "code"], latex)
