"""The size and shape of every region of a label image.

The definitions and names are those of scikit-image's `regionprops_table`, and the tests hold these
to it. That function visits each region's whole bounding box in Python, which takes too long for a
table that follows a slider. Here each region is a list of runs: stretches of one row.
"""

import numpy as np

from segviewer.core.arrays import Array, Doubles, Ints
from segviewer.core.jit import jit
from segviewer.core.work import map_chunks


def measure_shapes(labels: Ints, count: int, spacing: tuple[float, float]) -> dict[str, Array]:
    """Return columns for labels 1 to `count`. `spacing` is a pixel's height and width."""
    height, width = spacing
    parts = map_chunks(lambda part, _: (_run_sums, _border_steps)[part](labels, count), 2, 1)
    sums, steps = (part[1:].T for part in parts)
    pixels, hull, top, left, bottom, right = sums[:6]
    known = np.where(pixels > 0, pixels, np.nan)
    row, column, row_row, row_column, column_column = sums[6:] / known

    # The ellipse with the same second moments.
    down = (row_row - row**2) * height**2
    across = (column_column - column**2) * width**2
    mixed = (row_column - row * column) * height * width
    gap = np.hypot(down - across, 2 * mixed)
    major, minor = (np.maximum(down + across + sign * gap, 0) / 2 for sign in (1, -1))

    box = np.array([top, left, bottom, right], np.int64)
    touches = (top == 0) | (left == 0) | (bottom == labels.shape[0]) | (right == labels.shape[1])
    return {
        "area": pixels * height * width,
        "centroid-0": (top + row) * height,
        "centroid-1": (left + column) * width,
        "perimeter": height * steps[0] + width * steps[1] + np.hypot(height, width) * steps[2],
        "axis_major_length": 4 * np.sqrt(major),
        "axis_minor_length": 4 * np.sqrt(minor),
        "eccentricity": np.sqrt((major - minor) / np.where(major > 0, major, 1)),
        "solidity": known / hull,
        "touches_border": touches & (pixels > 0),
        **{f"bbox-{side}": edge for side, edge in enumerate(box)},
    }


@jit
def _runs_by_label(labels: Ints, count: int) -> tuple[Ints, Array]:
    """Return runs as (row, start, stop), sorted by label, then row, and each label's first."""
    rows, columns = labels.shape
    firsts = np.zeros(count + 3, np.int64)
    for row in range(rows):
        for column in range(columns):
            label = labels[row, column]
            if label and (column == 0 or label != labels[row, column - 1]):
                firsts[label + 2] += 1
    for label in range(1, count + 3):
        firsts[label] += firsts[label - 1]
    runs = np.empty((firsts[-1], 3), np.int32)
    for row in range(rows):
        start = 0
        for stop in range(1, columns + 1):
            label = labels[row, start]
            if stop == columns or labels[row, stop] != label:
                if label:
                    place = firsts[label + 1]
                    runs[place, 0], runs[place, 1], runs[place, 2] = row, start, stop
                    firsts[label + 1] += 1
                start = stop
    return runs, firsts


@jit
def _run_sums(labels: Ints, count: int) -> Doubles:
    """For each label: pixels, its hull's pixels, its box, and Σ of r, c, r², rc, c² in that box."""
    runs, firsts = _runs_by_label(labels, count)
    sums = np.zeros((count + 1, 11))
    corners = np.empty((2 * labels.shape[0] + 1, 2), np.int64)
    for label in range(1, count + 1):
        own, found = runs[firsts[label] : firsts[label + 1]], sums[label]
        if len(own) == 0:
            continue
        top, bottom, left, right = own[0, 0], own[-1, 0] + 1, own[0, 1], own[0, 2]
        for run in range(len(own)):
            left, right = min(left, own[run, 1]), max(right, own[run, 2])
        found[1] = -_hull_edge_sum(own, 1, corners) - _hull_edge_sum(own, -1, corners)
        found[1] += bottom - top
        found[2], found[3], found[4], found[5] = top, left, bottom, right
        for run in range(len(own)):
            row, length = float(own[run, 0] - top), float(own[run, 2] - own[run, 1])
            middle = own[run, 1] - left + (length - 1) / 2
            found[0] += length
            found[6] += length * row
            found[7] += length * middle
            found[8] += length * row * row
            found[9] += length * row * middle
            found[10] += length * (middle * middle + (length * length - 1) / 12)
    return sums


@jit
def _hull_edge_sum(runs: Ints, side: int, corners: Array) -> int:
    """Sum, over rows, the first column inside the convex hull. Side -1 mirrors the region first.

    The hull is that of the midpoints of the pixels' sides, so coordinates are doubled. It is
    found by Andrew's monotone chain, with `corners` as the stack.
    """
    size = run = 0
    while run < len(runs):
        row, first = runs[run, 0], run
        while run < len(runs) and runs[run, 0] == row:
            run += 1
        column = runs[first, 1] if side > 0 else 1 - runs[run - 1, 2]
        for offset in range(-1, 2):
            y, x = 2 * row + offset, 2 * column - 1 + abs(offset)
            if size and corners[size - 1, 0] == y:
                size -= 1
                x = min(x, corners[size, 1])
            while size > 1:
                y0, x0 = corners[size - 2, 0], corners[size - 2, 1]
                if (corners[size - 1, 1] - x0) * (y - y0) < (x - x0) * (corners[size - 1, 0] - y0):
                    break
                size -= 1
            corners[size, 0], corners[size, 1] = y, x
            size += 1
    total = 0
    for edge in range(1, size):
        y0, x0 = corners[edge - 1, 0], corners[edge - 1, 1]
        rise, across = corners[edge, 0] - y0, corners[edge, 1] - x0
        for y in range(y0 + y0 % 2, y0 + rise, 2):
            total -= -(x0 * rise + across * (y - y0)) // (2 * rise)  # Rounds up.
    return total


def _border_steps(labels: Ints, count: int) -> Doubles:
    """For each label, how many vertical, horizontal and diagonal steps its outline takes."""
    padded = np.pad(labels, 1)
    is_inner = (labels == padded[:-2, 1:-1]) & (labels == padded[2:, 1:-1])
    is_inner &= (labels == padded[1:-1, :-2]) & (labels == padded[1:-1, 2:])
    padded[1:-1, 1:-1][is_inner] = 0
    return _steps_along(padded, count)


@jit
def _steps_along(border: Ints, count: int) -> Doubles:
    """Benkrid and Crookes's estimate: a border pixel's neighbours say which way the line runs."""
    steps = np.zeros((count + 1, 3))
    for row in range(1, border.shape[0] - 1):
        for column in range(1, border.shape[1] - 1):
            label = border[row, column]
            if not label:
                continue
            vertical = horizontal = corners = 0
            for side in (-1, 1):
                vertical += border[row + side, column] == label
                horizontal += border[row, column + side] == label
                corners += border[row + side, column - 1] == label
                corners += border[row + side, column + 1] == label
            sides = vertical + horizontal
            if 2 <= sides <= 3 and corners <= 2:
                straight = 1.0
            elif sides == 1 and 1 <= corners <= 2:
                straight = 0.5
            elif sides <= 1 and corners == sides + 2:
                straight = 0.0
            else:
                continue
            steps[label, 0] += straight * vertical / max(sides, 1)
            steps[label, 1] += straight * horizontal / max(sides, 1)
            steps[label, 2] += 1 - straight
    return steps
