"""What an explainer says beside the pictures, as plain data: equations, and the answer to "why"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array
from segviewer.core.text import number_text
from segviewer.document.view import Area
from segviewer.render.drawing import Color, Mark, Raster

_MOST_COORDINATES = 4


@dataclass(frozen=True)
class Value:
    """Some present numbers, such as "n = 1,204", after a dot in the colour of their mark."""

    text: str
    color: Color = None


@dataclass(frozen=True)
class Equation:
    """A formula, with a line of words above it and its present numbers below.

    Typesetting is slow and is done once for each `latex`, whatever its colours, so numbers that
    change belong in `values`. A formula wider than about 30 letters is shrunk to fit.
    """

    latex: str
    values: tuple[Value, ...] = ()
    title: str = ""


@dataclass(frozen=True, eq=False)
class Sketch:
    """A small picture, `lines` lines of text tall.

    `bounds` is its left, right, top and bottom. It fills its width unless it is `to_scale`.
    """

    marks: Sequence[Mark]
    bounds: Area
    lines: float = 6
    rasters: Sequence[Raster] = ()
    to_scale: bool = False


@dataclass(frozen=True, eq=False)
class Why:
    """The answer to "Why is this pixel here?"."""

    sentence: str
    picture: Sketch | None = None
    equation: Equation | None = None


def colored(latex: str, color: Sequence[int] | Array) -> str:
    """Return a term in the colour of its mark."""
    return rf"{{\color{{#{bytes(rgb_of(color)).hex()}}} {latex}}}"


def rgb_of(color: Sequence[int] | Array) -> tuple[int, ...]:
    """Turn a row of a colour table into a `Color`."""
    return tuple(np.asarray(color)[:3].astype(int).tolist())


def place_text(values: Array) -> str:
    """Write a place, with the decimals that give its largest coordinate three digits."""
    decimals = 2 - int(np.floor(np.log10(np.abs(values).max() or 1)))
    shown = [number_text(value, 15) for value in values[:_MOST_COORDINATES].round(max(decimals, 0))]
    text = ", ".join(shown + ["…"] * (len(values) > _MOST_COORDINATES))
    return f"({text})" if len(values) > 1 else text
