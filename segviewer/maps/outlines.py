"""The outlines of labelled regions, as polygons along the pixels' edges."""

from collections.abc import Iterator

import numpy as np

from segviewer.core.arrays import Array, Ints
from segviewer.core.jit import jit
from segviewer.maps.regions import connected_pieces

# Headings clockwise from east, with rows running down.
_ROW_STEPS, _COLUMN_STEPS = (0, 1, 0, -1), (1, 0, -1, 0)
# The pixel ahead and to the right of a corner, on each heading. That on the left is one before.
_RIGHT_ROWS, _RIGHT_COLUMNS = (0, 0, -1, -1), (0, -1, -1, 0)


def outlines(labels: Ints) -> dict[int, list[list[Array]]]:
    """Return each label's polygons, one for each 4-connected piece: an outer ring, then its holes.

    A ring is closed, and is (corners, 2): columns and rows from the image's top left corner. No
    ring crosses or touches itself, and a polygon's area is exactly its number of pixels.
    """
    pieces, _ = connected_pieces(np.where(labels > 0, labels, -1).astype(np.int32))
    by_piece: dict[int, list[Array]] = {}
    by_label: dict[int, list[list[Array]]] = {}
    for ring in _rings(np.pad(pieces, 1, constant_values=-1)):
        column, row = ring[0]  # The top left corner of one of the piece's pixels.
        piece = int(pieces[row, column])
        if piece not in by_piece:  # Reading from the top, the outer ring comes first.
            by_label.setdefault(int(labels[row, column]), []).append(by_piece.setdefault(piece, []))
        by_piece[piece].append(ring)
    return by_label


def _rings(padded: Ints) -> Iterator[Array]:
    corners, ends = _trace(padded)
    yield from np.split(corners - 1, ends)[:-1]


@jit
def _trace(pieces: Ints) -> tuple[Array, Array]:
    """Walk round every ring with its piece on the right. Return the corners and the rings' ends."""
    top_is_done = np.zeros(pieces.shape, np.bool_)
    corners, ends = [0][:0], [0][:0]
    for first_row in range(1, pieces.shape[0] - 1):
        for first_column in range(1, pieces.shape[1] - 1):
            piece = pieces[first_row, first_column]
            is_edge = piece >= 0 and pieces[first_row - 1, first_column] != piece
            if not is_edge or top_is_done[first_row, first_column]:
                continue
            row, column, heading = first_row, first_column, 0
            corners.append(column)
            corners.append(row)
            while heading != 0 or not top_is_done[row, column]:
                if heading == 0:
                    top_is_done[row, column] = True
                row, column = row + _ROW_STEPS[heading], column + _COLUMN_STEPS[heading]
                left = (heading + 3) % 4
                # Left first: where a piece meets itself at a corner, that keeps the rings apart.
                if pieces[row + _RIGHT_ROWS[left], column + _RIGHT_COLUMNS[left]] == piece:
                    heading = left
                elif pieces[row + _RIGHT_ROWS[heading], column + _RIGHT_COLUMNS[heading]] != piece:
                    heading = (heading + 1) % 4
                else:
                    continue
                corners.append(column)
                corners.append(row)
            ends.append(len(corners) // 2)
    return np.array(corners).reshape(-1, 2), np.array(ends)
