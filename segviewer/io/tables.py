"""Tables as text: points in, and rows of results out."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

import numpy as np

from segviewer.core.arrays import Doubles
from segviewer.core.errors import Error
from segviewer.io.files import FilePath, reading

POINT_SUFFIXES = (".csv", ".tsv", ".txt")
_MISSING = ("", "nan", "na", "n/a", "#n/a")


def csv_text(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(
        [
            f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-=+@]|[\t\r]", cell) else cell
            for cell in row
        ]
        for row in rows
    )
    return text.getvalue()


def read_points(path: FilePath) -> Doubles:
    with reading(path) as file:
        try:
            return parse_points(file.read_text("utf-8-sig"))
        except UnicodeDecodeError as error:
            raise Error("it is not UTF-8 text; save it as CSV UTF-8") from error


def parse_points(text: str) -> Doubles:
    """Read one point from each line. Lines of words above the first point are headings.

    Tabs, semicolons, commas or spaces part the coordinates. Between tabs or semicolons, a comma is
    a decimal comma. An empty cell is a missing coordinate.
    """
    lines = [(n, line) for n, line in enumerate(text.splitlines(), 1) if line.strip(' \t,;"')]
    body = "\n".join(line for _, line in lines[-max(1, len(lines) // 2) :])
    delimiter = next((mark for mark in "\t;," if mark in body), None)
    rows: list[tuple[int, list[float | None]]] = []
    for number, line in lines:
        # Brackets round a whole point are dropped; round one number, they may be a minus sign.
        line = re.sub(r"^\s*[(\[]+([^()]*[\d.][\s,;][^()]*?)[)\]]+,?\s*$", r"\1", line)
        cells = (
            next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if delimiter
            else line.split()
        )
        values = [_number(cell, number) for cell in cells]
        if rows or any(re.fullmatch(r"\W*\d[\d\W]*(e\W?\d+)?", c, re.I) for c in cells):
            if None in values:
                raise Error(
                    f"line {number} has {cells[values.index(None)]!r}, which is not a number"
                )
            rows.append((number, values))
    if not rows:
        raise Error("it holds no numbers")
    for number, values in rows:
        if len(values) != len(rows[0][1]):
            raise Error(
                f"line {number} has {len(values)} values, but earlier lines {len(rows[0][1])}"
            )
    points = np.array([values for _, values in rows], np.float64)
    return np.asarray(points[:, ~np.isnan(points).all(axis=0)])


def _number(cell: str, line: int) -> float | None:
    cell = cell.strip().replace("−", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell):
        raise Error(f"line {line} has {cell!r}, which could be a decimal or thousands; use a point")
    try:
        return np.nan if cell.lower() in _MISSING else float(cell.replace(",", "."))
    except ValueError:
        return None
