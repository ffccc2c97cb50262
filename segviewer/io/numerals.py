"""Numbers in a table's cells, with a decimal point or comma and with marks between thousands."""

import math
import re
from collections.abc import Sequence

from segviewer.core.errors import Error

_MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none")
_PLAIN = str.maketrans({"−": "-", **dict.fromkeys(" \xa0\u202f\u2009'’")})
_EXPONENT = r"(?:[eE][-+]?\d+)?"
# By decimal mark. The other mark may part thousands.
_WRITTEN = {
    ".": re.compile(rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:,\d{{3}})+)(?:\.\d*)?|\.\d+){_EXPONENT}"),
    ",": re.compile(rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:\.\d{{3}})+)(?:,\d*)?|,\d+){_EXPONENT}"),
}
_SPACED_THOUSANDS = re.compile(r"\W?\d{1,3}(?:[\s'’]\d{3})+(?:[.,]\d*)?")
_DECORATED = re.compile(r"[^\w#]{0,3}\d[\d.,\s]*(?:e\W?\d+)?[^\d\s]{0,3}", re.I)


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_number(cell: str) -> bool:
    return bool(_readings(cell))


def looks_numeric(cell: str) -> bool:
    """True for a number, and for what was meant as one, such as "(3.5)" or "12 mm"."""
    return bool(_DECORATED.fullmatch(cell)) or is_number(cell)


def decimal_mark(columns: Sequence[Sequence[str]], delimiter: str) -> str | None:
    """Return the table's decimal mark, which settles cells such as 1.200; None if it is unknown."""
    marked = (cell for cells in columns for cell in cells if "." in cell or "," in cell)
    first = next((cell for cell in marked if "," in cell), None)
    if delimiter == "," and first is None:
        return "."
    shown = {
        next(iter(readings))
        for cells in columns
        for cell in cells
        if len(readings := _readings(cell)) == 1
    }
    if shown or first or delimiter == ";":
        return shown.pop() if len(shown) == 1 else None
    # Beside 950, the cell 1.200 may well be a larger whole number.
    is_doubtful = any(
        any("." in cell for cell in cells) and any(re.fullmatch(r"\d{3}", cell) for cell in cells)
        for cells in columns
    )
    return None if is_doubtful else "."


def number(cell: str, mark: str | None) -> float:
    """Return a cell's value, or NaN if it is missing. An error's text follows "which"."""
    readings = _readings(cell)
    if mark in readings:
        return readings[mark]
    if len(set(readings.values())) > 1:
        raise Error("could be a decimal or thousands; write it with no mark between thousands")
    if readings:
        return next(iter(readings.values()))
    if is_missing(cell) or cell.lower().lstrip("+-") in ("inf", "infinity"):
        return math.nan
    raise Error("is not a number")


def _readings(cell: str) -> dict[str, float]:
    """Return the cell's value under each decimal mark that it can be read with."""
    plain = cell.translate(_PLAIN) if _SPACED_THOUSANDS.fullmatch(cell) else cell.replace("−", "-")
    return {
        mark: float(plain.replace(other, "").replace(mark, "."))
        for mark, other in ((".", ","), (",", "."))
        if _WRITTEN[mark].fullmatch(plain)
    }
