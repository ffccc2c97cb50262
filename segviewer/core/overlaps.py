"""How the regions of two label images overlap."""

from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Array

_DENSE_CELLS = 1 << 22


class Overlaps(NamedTuple):
    """The cells of a contingency table that are not empty, and its margins, in ascending ids.

    A row is a region of the truth, and a column is a segment.
    """

    rows: Array
    columns: Array
    counts: Array
    true_ids: Array
    true_sizes: Array
    ids: Array
    sizes: Array

    @property
    def ious(self) -> Array:
        unions = self.true_sizes[self.rows] + self.sizes[self.columns] - self.counts
        return np.asarray(self.counts / unions)

    def best_ids(self, merit: Array) -> Array:
        """For each of `true_ids`, return the id of the segment whose cell has the most merit."""
        order = np.lexsort((merit, self.rows))
        last_of_row = np.flatnonzero(np.diff(self.rows[order], append=-1))
        return np.asarray(self.ids[self.columns[order[last_of_row]]])


def overlaps(labels: Array, truth: Array) -> Overlaps:
    labels, truth = labels.reshape(-1), truth.reshape(-1)
    # Neighbours mostly share both ids, so runs of pixels are counted, and not each pixel.
    is_start = np.ones(labels.size, np.bool_)
    np.not_equal(labels[1:], labels[:-1], out=is_start[1:])
    is_start[1:] |= truth[1:] != truth[:-1]
    starts = np.flatnonzero(is_start)
    lengths = np.diff(starts, append=labels.size)

    (ids, columns), (true_ids, rows) = _numbered(labels[starts]), _numbered(truth[starts])
    cells, places = _numbered(rows * len(ids) + columns)
    counts = np.bincount(places, lengths)
    used = np.flatnonzero(counts)
    cells, counts = cells[used], counts[used]
    used_rows, rows = np.unique(cells // len(ids), return_inverse=True)
    used_columns, columns = np.unique(cells % len(ids), return_inverse=True)
    true_sizes, sizes = np.bincount(rows, counts), np.bincount(columns, counts)
    return Overlaps(
        rows, columns, counts, true_ids[used_rows], true_sizes, ids[used_columns], sizes
    )


def _numbered(ids: Array) -> tuple[Array, Array]:
    """Return a table of ids, and each one's place in it. Small ids are their own places."""
    if ids.min() >= 0 and (highest := int(ids.max())) < _DENSE_CELLS:
        return np.arange(highest + 1), ids.astype(np.int64)
    return np.unique(ids, return_inverse=True)
