"""The scale bar on an image whose pixel size is known."""

import math

import numpy as np

from segviewer.core.calibration import PixelSize
from segviewer.render.drawing import Mark, Polygons, Texts
from segviewer.render.viewport import Viewport

_METRES = {"nm": 1e-9, "µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "m": 1.0, "km": 1e3}
_WIDEST_SHARE = 0.25
_SMALLEST_VIEW = 120  # Logical pixels. A thumbnail has no room for one.
_WHITE = (255, 255, 255)


def scale_bar(size: PixelSize | None, cells: Viewport) -> list[Mark]:
    """Return a bar of a round length, in the lower left corner of the part of the image in view."""
    if size is None or min(cells.width, 2 * cells.height) < _SMALLEST_VIEW * cells.density:
        return []
    length = _round_down(_WIDEST_SHARE * cells.width * cells.step_x * size.columns)
    text, (x, y) = _length_text(length, size.unit), cells.pixel
    bar, bottom = length / size.columns, cells.top + cells.height * cells.step_y - 8 * y
    plate = max(bar, 9 * len(text) * x) + 16 * x
    middle = cells.left + 8 * x + plate / 2

    def box(width: float, low: float, high: float) -> list[list[float]]:
        left, right = middle - width / 2, middle + width / 2
        return [[left, low], [right, low], [right, high], [left, high]]

    return [
        Polygons("scale plate", np.array([box(plate, bottom, bottom - 36 * y)]), (0, 0, 0, 150)),
        Polygons("scale bar", np.array([box(bar, bottom - 7 * y, bottom - 11 * y)]), _WHITE),
        Texts("scale", np.array([[middle, bottom - 23 * y]]), [text], _WHITE),
    ]


def _round_down(length: float) -> float:
    """Return the nearest length below that is 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(length))
    return power * max((digit for digit in (2, 5) if digit * power <= length), default=1)


def _length_text(length: float, unit: str) -> str:
    if unit in _METRES:
        metres = length * _METRES[unit]
        fitting = [one for one, size in _METRES.items() if one != "cm" and metres >= 0.999 * size]
        unit = fitting[-1] if fitting else "nm"
        length = metres / _METRES[unit]
    return f"{length:,.6g} {unit}"
