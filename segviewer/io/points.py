"""Tables of points, as people type them and spreadsheets save them."""

import csv
import re
from collections import Counter
from itertools import dropwhile
from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Doubles
from segviewer.core.errors import Error
from segviewer.core.sources import Points
from segviewer.io.files import FilePath, reading
from segviewer.io.numerals import decimal_mark, is_missing, is_number, looks_numeric, number

POINT_SUFFIXES = (".csv", ".tsv", ".txt")
_NOT_UTF_8 = "is not UTF-8 text; save the file as CSV UTF-8"
_LONGEST_CELL = 1000
_FEWEST_ROW_NUMBERS = 5  # A shorter run of 1, 2, 3 may well be a coordinate.
_NAMING = re.compile(
    r"#|(.*[\s_])?(id|index|name)|sample|no\.?|nr\.?|label|class|cluster|segment|unnamed: \d+", re.I
)
_COUNTING = re.compile(r"[in]|row|num(ber)?|obs|point", re.I)
_AXIS = re.compile(r"([txyz]\d*|time)(\W.*)?", re.I)
_UNIT = re.compile(r"[(\[].*[)\]]|[µμnmck]?[mgs]|px|%|-|")
_SUMMARY = re.compile(r"(total|sum|mean|average)s?:?", re.I)


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_points(path: FilePath) -> Points:
    with reading(path) as file:
        text = file.read_text("utf-8-sig", errors="replace")
        if "\0" in text:
            raise Error(f"it {_NOT_UTF_8}")
        points = parse_points(text)
        for name in points.names:
            if "\N{REPLACEMENT CHARACTER}" in name:
                raise Error(f"the heading {name[:40]!r} {_NOT_UTF_8}")
        return points


def parse_points(text: str) -> Points:
    """Read one point from each row, named by the headings above the first.

    Columns that only name or number the rows are not coordinates, and a note lists them.
    """
    rows, delimiter = _split(text)
    heading, body = _heading_and_body(rows)
    if delimiter == "," and _is_one_column_of_decimals(heading, body):
        body = [_Row(line, [",".join(cells)]) for line, cells in body]
        delimiter = ""
    body = _rectangular(body)
    columns = list(zip(*(row.cells for row in body), strict=True))
    lines = [row.line for row in body]
    if len(heading) == len(columns) - 1 and _counts_rows(columns[0]):
        heading = ["", *heading]  # R gives its row numbers no heading.
    names = heading if len(heading) >= len(columns) else [""] * len(columns)

    filled = [index for index, cells in enumerate(columns) if not all(map(is_missing, cells))]
    used = [index for index in filled if not _holds_names(columns[index], names[index])]
    if len(used) > 1 and _numbers_the_rows(columns[used[0]], names[used[0]], any(names)):
        used = used[1:]
    used = [index for index in used if not _NAMING.fullmatch(names[index])] or used
    if not used:
        raise Error("it holds no numbers")
    unused = [index for index in filled if index not in used]
    for cell in (columns[index][-1] for index in unused):
        if _SUMMARY.fullmatch(cell):
            raise Error(f"line {lines[-1]} has {cell!r}, so it is not a point; delete it")

    mark = decimal_mark([columns[index] for index in used], delimiter)
    skipped = ", ".join(f"“{names[i]}”" if names[i] else f"column {i + 1}" for i in unused)
    return Points(
        np.stack([_values(columns[index], lines, mark) for index in used], axis=1),
        names=[names[index] for index in used],
        notes=[f"Not used as coordinates: {skipped}."] if unused else [],
    )


def _split(text: str) -> tuple[list[_Row], str]:
    """Return each line's cells, and what parts them: "" for spaces."""
    lines = text.replace("\r\r\n", "\n").splitlines()
    filled = [line for line in lines if line.strip(' \t,;"')]
    body = re.sub(r'"[^"]*"', "", "\n".join(filled[len(filled) // 2 :]))
    delimiter = next((mark for mark in "\t;|," if mark in body), "")
    if delimiter == "," and re.search(r"\d,\d+ +-?\d+,\d", body):
        delimiter = ""  # As in "1,5 2,5".
    lines = [line.strip(" " if delimiter else None) for line in lines]
    reader = csv.reader(map(_unbracketed, lines), delimiter=delimiter or " ", skipinitialspace=True)
    rows = []
    try:
        for cells in reader:
            if max(map(len, cells), default=0) > _LONGEST_CELL:
                raise csv.Error
            rows.append(_Row(reader.line_num, [cell.strip() for cell in cells]))
    except csv.Error:
        raise Error(
            f"line {reader.line_num} has a cell of over {_LONGEST_CELL:,} characters"
        ) from None
    return rows, delimiter


def _unbracketed(line: str) -> str:
    """Drop brackets round a whole point. Round one number, they may be a minus sign."""
    if not line.lstrip().startswith(("(", "[")):
        return line
    inner = line.strip().rstrip(",").lstrip("([").rstrip(")]")
    return inner if re.search(r"[\d.][\s,;]", inner) and not set("()") & set(inner) else line


def _heading_and_body(rows: list[_Row]) -> tuple[list[str], list[_Row]]:
    """The heading is the last line of words above the points. Titles above it are passed over."""
    filled = [row for row in rows if any(row.cells)]
    numeric = [row for row in filled if any(map(looks_numeric, row.cells))]
    if not numeric:
        raise Error("it holds no numbers")
    typical = numeric[len(numeric) // 2]
    titles: list[_Row] = []
    for row in filled[: filled.index(typical)]:
        if _is_heading(row.cells, typical.cells, is_first=not titles):
            titles.append(row)
        elif _starts_the_points(row.cells, typical.cells):
            break  # From here on, words are mistakes to report.
    heading = titles[-1] if titles else _Row(numeric[0].line - 1, [])
    body = [row for row in rows if heading.line < row.line <= filled[-1].line]
    if len(titles) > 1 and all(_UNIT.fullmatch(cell) for cell in heading.cells):
        heading = titles[-2]  # The line under the headings gives their units.
    return _names(heading.cells, len(typical.cells)), list(dropwhile(lambda r: not r.cells, body))


def _is_heading(cells: list[str], typical: list[str], is_first: bool) -> bool:
    """Whether a row has words where a typical row has numbers."""
    if len(cells) > 2 and cells == [
        "",
        *map(str, range(len(cells) - 1)),
    ]:  # As pandas numbers them.
        return True
    if len(cells) != len(typical):
        return not any(map(looks_numeric, cells)) and not all(map(is_missing, cells))
    over_numbers = [cell for cell, under in zip(cells, typical, strict=True) if is_number(under)]
    if is_first and not is_number(typical[0]) and _NAMING.fullmatch(cells[0]):
        return True  # Its other headings may be numbers, such as wavelengths.
    if over_numbers and all(cell[-1:].isalpha() and not is_missing(cell) for cell in over_numbers):
        return True
    return not any(map(looks_numeric, cells)) and not all(map(is_missing, over_numbers or cells))


def _starts_the_points(cells: list[str], typical: list[str]) -> bool:
    """False for a line such as "Exported,2024" above the headings."""
    pairs = zip(cells, typical, strict=False)
    has_words = any(looks_numeric(under) and cell[:1].isalpha() for cell, under in pairs)
    return len(cells) == len(typical) and not has_words


def _names(cells: list[str], width: int) -> list[str]:
    if cells[:1] == ["#"] and len(cells) > width:  # NumPy writes "# x y".
        return cells[1:]
    if width == 1 and cells:
        return [" ".join(cells)]
    return [cell.removeprefix("# ") for cell in cells]


def _is_one_column_of_decimals(heading: list[str], body: list[_Row]) -> bool:
    """Tell 1,5 from the point (1, 5): by a lone heading, or by a fraction such as 05."""
    texts = [",".join(row.cells) for row in body if row.cells]
    if len(heading) > 1 or not all(re.fullmatch(r"[-−+]?[\d.]+(,\d+)?", text) for text in texts):
        return False
    if any("." in text and not re.match(r"\W?\d{1,3}(\.\d{3})+(,|$)", text) for text in texts):
        return False
    return bool(heading) or any(re.search(r",0\d", text) for text in texts)


def _rectangular(body: list[_Row]) -> list[_Row]:
    """Give every row as many cells. A blank line is a row only in a table of one column."""
    width = Counter(len(row.cells) for row in body if any(row.cells)).most_common(1)[0][0]
    rows = [row for row in body if row.cells or width == 1]
    for line, cells in rows:
        if any(cells[width:]) or (any(cells) and len(cells) < width):
            raise Error(f"line {line} has {len(cells)} values, but other lines {width}")
    return [_Row(line, cells[:width] if any(cells) else [""] * width) for line, cells in rows]


def _holds_names(cells: tuple[str, ...], heading: str) -> bool:
    given = [cell for cell in cells if not is_missing(cell)]
    if _NAMING.fullmatch(heading):
        return not all(map(is_number, given))
    return 2 * sum(map(looks_numeric, given)) < len(given)


def _counts_rows(cells: tuple[str, ...]) -> bool:
    given = [cell for cell in cells if cell]
    return any(given == list(map(str, range(first, first + len(given)))) for first in (0, 1))


def _numbers_the_rows(cells: tuple[str, ...], heading: str, has_headings: bool) -> bool:
    if has_headings and not heading:
        return all(cell.isdecimal() for cell in cells if cell)
    fewest = 2 if _COUNTING.fullmatch(heading) else _FEWEST_ROW_NUMBERS
    if _AXIS.fullmatch(heading) or len(cells) < fewest or not _counts_rows(cells):
        return False
    if not has_headings:
        raise Error(
            f"its first column of numbers runs {', '.join(cells[:3])}…, which may be row numbers. "
            'Add a line of headings: call it "id" to skip it, or "x" to use it'
        )
    return True


def _values(cells: tuple[str, ...], lines: list[int], mark: str | None) -> Doubles:
    values = np.empty(len(cells))
    for row, cell in enumerate(cells):
        try:
            values[row] = number(cell, mark)
        except Error as error:
            raise Error(f"line {lines[row]} has {cell[:40]!r}, which {error}") from None
    return values
