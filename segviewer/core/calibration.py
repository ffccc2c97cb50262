"""How large an image's pixels are, and where they lie on a map."""

import math
import re
from dataclasses import dataclass
from typing import Any

from segviewer.core.errors import Error

_SPELLINGS = {
    "µm": ("um", "μm", "micron", "micrometer", "micrometre"),
    "nm": ("nanometer", "nanometre"),
    "mm": ("millimeter", "millimetre"),
    "cm": ("centimeter", "centimetre"),
    "m": ("meter", "metre"),
    "km": ("kilometer", "kilometre"),
    "in": ("inch", "inche"),
    "ft": ("foot", "feet"),
}
_SYMBOLS = {word: symbol for symbol, words in _SPELLINGS.items() for word in words}
_NUMBER = r"(\d*\.?\d+(?:e[-+]?\d+)?)"


@dataclass(frozen=True)
class PixelSize:
    """The size of one pixel in the world.

    Parameters
    ----------
    rows, columns : float
        The distance from one row to the next, and from one column to the next.
    unit : str
        The unit of both. Common spellings become the symbol, so "micron" is "µm".

    Examples
    --------
    >>> sv.PixelSize(0.5, 0.25, "um")
    PixelSize(rows=0.5, columns=0.25, unit='µm')
    """

    rows: float
    columns: float
    unit: str

    def __post_init__(self) -> None:
        if not (0 < self.rows < math.inf and 0 < self.columns < math.inf):
            raise Error(f"a pixel's size must be above 0, not {self.columns}×{self.rows}")
        unit = self.unit.strip()
        if not unit:
            raise Error("a pixel's size needs a unit, such as µm")
        symbol = _SYMBOLS.get(unit.lower().removesuffix("s"), unit)
        vars(self).update(rows=float(self.rows), columns=float(self.columns), unit=symbol)

    @property
    def area(self) -> float:
        return self.rows * self.columns

    def __str__(self) -> str:
        """The width, then the height if it differs, as `parse_pixel_size` reads them."""
        height = "" if self.rows == self.columns else f"×{self.rows:.9g}"
        return f"{self.columns:.9g}{height} {self.unit}"


def stated_pixel_size(rows: float, columns: float, unit: str) -> PixelSize | None:
    """Return the size that a file states, or None if that is only a placeholder."""
    if unit.strip().lower() in ("", "pixel", "pixels", "px") or not 0 < rows * columns < math.inf:
        return None
    # Files hold a size as a ratio, or as its inverse, which spoils its last digits.
    return PixelSize(float(f"{abs(rows):.9g}"), float(f"{abs(columns):.9g}"), unit)


def parse_pixel_size(text: str) -> PixelSize:
    """Read "0.65 µm", or "0.5x2 mm" for a width and a height."""
    found = re.fullmatch(rf"\s*{_NUMBER}(?:\s*[x×]\s*{_NUMBER})?\s*([^\W\d]+)\s*", text, re.I)
    if not found:
        raise Error(f'a pixel size is a number and a unit, such as "0.65 um", not {text[:40]!r}')
    width, height, unit = found.groups()
    return PixelSize(float(height or width), float(width), unit)


@dataclass(frozen=True)
class MapPosition:
    """Where an image lies on a map, as a GeoTIFF file states it.

    Attributes
    ----------
    transform : tuple of float
        (a, b, c, d, e, f). A place `column` and `row` pixels from the image's top left corner is
        at x = a·column + b·row + c and y = d·column + e·row + f.
    epsg : int or None
        The code of the coordinate system, if it has one.
    tags : tuple
        The tags that define that system, as (code, type, count, value). Exported TIFFs repeat them.

    Examples
    --------
    >>> sv.MapPosition((10, 0, 500_000, 0, -10, 4_000_000), epsg=32633).epsg
    32633
    """

    transform: tuple[float, float, float, float, float, float]
    epsg: int | None = None
    tags: tuple[tuple[int, int, int, Any], ...] = ()
