"""The table of a step's segments, or of a result's objects, and the tokens of each row."""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Bools, Bytes, Ints
from segviewer.core.groups import group_means, group_sizes, look_up
from segviewer.measuring.tables import (
    Columns,
    blob_numbers,
    has_kinds,
    measure,
    object_segments,
    size_columns,
    with_shares,
)
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Snapshot


@dataclass(frozen=True, eq=False)
class SegmentTable:
    """The columns that `measure` gives, linked to the tokens.

    token_rows: each token's row from 1, or 0 if it is in none.
    colors: each row's segment's.
    has_kinds: whether some segment is several objects, so that there are two tables to show.
    """

    columns: Columns
    token_rows: Ints
    colors: Bytes
    has_kinds: bool = False

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self.columns.values())

    def rows_holding(self, tokens: Bools | None) -> Bools:
        rows = np.zeros(len(self.colors) + 1, np.bool_)
        if tokens is not None:
            rows[self.token_rows[tokens]] = True
        return rows[1:]

    def tokens_in(self, rows: Array) -> Bools:
        chosen = np.zeros(len(self.colors) + 1, np.bool_)
        chosen[rows + 1] = True
        return look_up(chosen, self.token_rows)


def segment_table(sight: Sight, by_object: bool) -> SegmentTable:
    return sight.remembered(("segments", by_object), lambda: _table(sight.snapshot, by_object))


def _table(snapshot: Snapshot, by_object: bool) -> SegmentTable:
    result, colors = snapshot.step.result, snapshot.colors[1:]
    if result is None:
        return SegmentTable(_unfinished_columns(snapshot), snapshot.token_labels, colors)
    if by_object and has_kinds(result):
        columns = measure(result, objects=True)
        return SegmentTable(
            columns, blob_numbers(result), colors[object_segments(result) - 1], True
        )
    return SegmentTable(measure(result), snapshot.token_labels, colors, has_kinds(result))


def _unfinished_columns(snapshot: Snapshot) -> Columns:
    """A step on the way has no centres or modes yet, so it gives means, under other headings."""
    space, sizes = snapshot.space, group_sizes(snapshot.labels, snapshot.count + 1)[1:]
    means = space.unweighted(
        group_means(space.planes, snapshot.token_labels, snapshot.count + 1)[0][1:]
    )
    means[sizes == 0] = np.nan
    columns = with_shares(size_columns(sizes, snapshot.labels.ndim == 2), snapshot.labels.size)
    return columns | {f"mean {name}": one for name, one in zip(space.names, means.T, strict=True)}
