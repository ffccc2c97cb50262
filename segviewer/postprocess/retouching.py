"""Joins, splits, removes and paints the regions of a map, each within its bounding box."""

import copy
from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Ints
from segviewer.core.corrections import Correction
from segviewer.core.jit import jit
from segviewer.core.work import checkpoint

Box = tuple[slice, slice]
_FAR = 1 << 20  # Beyond any image, and within what OpenCV can draw.
_AROUND = np.ones((3, 3), np.uint8)


class RegionMap:
    """Regions from 1, on 0, as corrections change them. A number is never used again.

    first_labels: the label of each region of the first map, from 0.
    origins: for each region, the one of the first map that it is a part of, or 0 if it is new.
    changed: the regions that have gained or lost a pixel.
    had_effect: for each correction so far, whether it changed anything.
    """

    def __init__(self, regions: Ints, labels: Ints, mask: Bools | None, leaves_gaps: bool) -> None:
        """With `leaves_gaps`, a split turns its line to 0."""
        self.regions, self._mask, self._leaves_gaps = regions, mask, leaves_gaps
        self.first_labels, count = labels, len(labels) - 1
        self.origins = list(range(count + 1))
        self.changed: set[int] = set()
        self.had_effect: list[bool] = []
        self._first_bounds = _bounds(regions, count)
        self._later_bounds: dict[int, Array] = {}

    def after(self, corrections: Sequence[Correction]) -> "RegionMap":
        """Return a copy with some more corrections made."""
        later = copy.deepcopy(self, {id(self._mask): self._mask})
        for correction in corrections:
            checkpoint("Correcting")
            later.had_effect.append(later._apply(correction))
        return later

    def _apply(self, correction: Correction) -> bool:
        corners = np.clip(np.floor(np.array(correction.places) + 0.5), -_FAR, _FAR).astype(np.int32)
        line = _line_pixels(corners, self.regions.shape)
        under = self.regions[line[:, 0], line[:, 1]]
        match correction.action:
            case "join":
                return bool(under.any()) and self._hand_over(line, int(under[under > 0][0]))
            case "remove":
                return self._hand_over(line, 0)
            case "split":
                return self._split(corners, line)
            case "erase":
                region = 0
            case "paint" if under[:1].any():
                region = int(under[0])
            case _:
                region = self._new_region(0)
        return self._paint(corners, correction.radius, region)

    def _hand_over(self, line: Array, heir: int) -> bool:
        """The regions at a line's two ends go whole. Of those between, only the crossed pieces do.

        So a line between two scattered clusters does not take every other cluster with it.
        """
        under = self.regions[line[:, 0], line[:, 1]]
        met = under[under > 0].tolist()
        givers = sorted(set(met) - {heir})
        for region in givers:
            box, inside, on_line = self._look_at(region, line)
            if region not in (met[0], met[-1]):
                pieces = _pieces(inside)
                inside = np.isin(pieces, pieces[on_line], kind="table")
            self._give(box, inside, heir)
        return bool(givers)

    def _split(self, corners: Array, line: Array) -> bool:
        """A line that cuts nothing through goes on to the edges of the region that it is most in.

        That forgives a short line, and keeps a split when other settings make its region larger.
        """
        under = self.regions[line[:, 0], line[:, 1]]
        crossed, lengths = np.unique(under[under > 0], return_counts=True)
        were_cut = [self._cut(region, line) for region in crossed.tolist()]
        if any(were_cut) or not were_cut:
            return any(were_cut)
        region = int(crossed[lengths.argmax()])
        return self._cut(region, np.concatenate([line, *self._continuations(corners, region)]))

    def _continuations(self, corners: Array, region: int) -> Iterator[Array]:
        """Yield the pixels straight on from each end of a line, while they stay in a region."""
        for path in corners, corners[::-1]:
            away = np.linalg.norm(path - path[0], axis=1)
            if away.max() > 0:
                # The last few pixels of a drawn line wobble, so aim from further back.
                behind = np.argmax(away >= away.max() / 3)
                direction = (path[0] - path[behind]) / away[behind]
                beyond = path[0] + direction * sum(self.regions.shape)
                ray = _line_pixels(np.rint([path[0], beyond]), self.regions.shape)
                yield ray[np.logical_and.accumulate(self.regions[ray[:, 0], ray[:, 1]] == region)]

    def _cut(self, region: int, line: Array) -> bool:
        """Cut the piece of a region that holds most of a line. Its largest part stays."""
        box, inside, on_line = self._look_at(region, line)
        pieces = _pieces(inside)
        piece = pieces == np.bincount(pieces[on_line]).argmax()
        blade = np.zeros(piece.shape, np.uint8)
        blade[on_line] = 1
        parts = _pieces(piece & (blade == 0))
        # Crumbs that a ragged border leaves along the line are no parts.
        sizes = np.bincount(parts[piece & (cv2.dilate(blade, _AROUND) == 0)])
        kept = np.flatnonzero(sizes)
        if len(kept) < 2:
            return False
        numbers = np.zeros(parts.max() + 1, np.int32)
        for part in kept:
            numbers[part] = region if part == sizes.argmax() else self._new_region(region)
        owners = numbers[parts]
        if self._leaves_gaps:
            self._give(box, piece & (blade > 0), 0)
            piece &= blade == 0
        _grow(owners, piece)
        for heir in numbers[kept].tolist():
            if heir != region:
                self._give(box, owners == heir, heir)
        return True

    def _paint(self, corners: Array, radius: float, region: int) -> bool:
        """A stroke that comes back to its start is filled, so that an outline is enough."""
        reach = int(radius) + 2
        start = np.clip(corners.min(axis=0) - reach, 0, self.regions.shape)
        stop = np.clip(corners.max(axis=0) + reach, 0, self.regions.shape)
        if (start == stop).any():
            return False
        box = np.s_[start[0] : stop[0], start[1] : stop[1]]
        points = np.ascontiguousarray((corners[[0, *range(len(corners))]] - start)[:, ::-1], "i4")
        stroke = np.zeros(stop - start, np.uint8)
        cv2.polylines(stroke, [points], False, 1, max(1, round(2 * radius)))
        if np.linalg.norm(corners[0] - corners[-1]) <= 2 * radius + 1:
            cv2.fillPoly(stroke, [points], 1)
        painted = (stroke > 0) & (self.regions[box] != region)
        if self._mask is not None:
            painted &= self._mask[box]
        self._give(box, painted, region)
        return bool(painted.any())

    def _new_region(self, parent: int) -> int:
        self.origins.append(self.origins[parent])
        region = len(self.origins) - 1
        self._later_bounds[region] = np.array([[_FAR, _FAR], [0, 0]])
        return region

    def _bounds_of(self, region: int) -> Array:
        later = self._later_bounds.get(region)
        return np.asarray(self._first_bounds[region]) if later is None else later

    def _look_at(self, region: int, line: Array) -> tuple[Box, Bools, tuple[Array, Array]]:
        """Return a region's box and, within that, its pixels and those of them on a line."""
        (top, left), (bottom, right) = self._bounds_of(region).tolist()
        box = np.s_[top:bottom, left:right]
        rows, columns = line[self.regions[line[:, 0], line[:, 1]] == region].T
        return box, self.regions[box] == region, (rows - top, columns - left)

    def _give(self, box: Box, pixels: Bools, heir: int) -> None:
        if not pixels.any():
            return
        self.changed.update(
            [heir, *np.flatnonzero(np.bincount(self.regions[box][pixels])).tolist()]
        )
        self.regions[box][pixels] = heir
        left, top, width, height = cv2.boundingRect(pixels.view(np.uint8))
        start, bounds = np.array([box[0].start + top, box[1].start + left]), self._bounds_of(heir)
        self._later_bounds[heir] = np.array(
            [np.minimum(bounds[0], start), np.maximum(bounds[1], np.add(start, [height, width]))]
        )


def _line_pixels(corners: Array, shape: tuple[int, ...]) -> Array:
    """Return the (row, column) of each pixel of the image on a line, in order."""
    parts = [corners[:1]]
    for start, stop in pairwise(corners):
        parts.append(np.rint(np.linspace(start, stop, int(np.abs(stop - start).max()) + 1)[1:]))
    pixels = np.concatenate(parts).astype(np.intp)
    return np.asarray(pixels[((pixels >= 0) & (pixels < shape)).all(axis=1)])


def _pieces(inside: Bools) -> Ints:
    """Pixels join by their sides, so they cannot slip between those of a slanting line."""
    return np.asarray(cv2.connectedComponents(inside.view(np.uint8), connectivity=4)[1], np.int32)


def _grow(owners: Ints, within: Bools) -> None:
    """Give each pixel that is `within` and has no owner to a neighbour's, from the outside in."""
    rows, columns = np.nonzero(within & (owners == 0))
    last_row, last_column = np.array(owners.shape) - 1
    while rows.size:
        found = np.zeros(rows.size, np.int32)
        for down, across in (1, 0), (0, 1), (-1, 0), (0, -1):
            beside = owners[
                (rows + down).clip(0, last_row), (columns + across).clip(0, last_column)
            ]
            found = np.where(beside > 0, beside, found)
        if not found.any():
            return
        owners[rows, columns] = found
        rows, columns = rows[found == 0], columns[found == 0]


@jit
def _bounds(regions: Ints, count: int) -> Ints:
    """Return (count + 1, 2, 2): each region's first row and column, and those past its last."""
    bounds = np.zeros((count + 1, 2, 2), np.int32)
    bounds[:, 0] = _FAR
    for row in range(regions.shape[0]):
        start = 0
        for stop in range(1, regions.shape[1] + 1):
            region = regions[row, start]
            if stop == regions.shape[1] or regions[row, stop] != region:
                bounds[region, 0, 0] = min(bounds[region, 0, 0], row)
                bounds[region, 0, 1] = min(bounds[region, 0, 1], start)
                bounds[region, 1, 0] = row + 1
                bounds[region, 1, 1] = max(bounds[region, 1, 1], stop)
                start = stop
    return bounds
