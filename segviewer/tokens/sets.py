"""A set of tokens, and how values pass between it and the pixels."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Array, Bools, Floats, Ints
from segviewer.core.groups import group_means, look_up


class TokenKind(NamedTuple):
    """What one kind of token is called, and how such tokens lie."""

    noun: str
    in_image: bool = True
    touching: bool = False  # Whether they tile the image, so that neighbours share a border.
    on_grid: bool = False


PIXELS = TokenKind("pixel", touching=True, on_grid=True)
SUPERPIXELS = TokenKind("superpixel", touching=True)
BLOBS = TokenKind("blob")
DOTS = TokenKind("dot", in_image=False)


@dataclass(frozen=True, eq=False)
class Stage:
    """One stage of finding tokens, and what its picture is made from.

    `plane` runs from 0 to about `top`. `seeds` is (seeds, 2), as rows and columns.
    """

    text: str
    plane: Floats
    top: float
    inside: Bools | None = None
    seeds: Array | None = None
    regions: Ints | None = None


class Tokens(ABC):
    """The things that become points. `shape` is the source's: (rows, columns), or (points,)."""

    kind: TokenKind
    shape: tuple[int, ...]
    count: int
    notes: tuple[str, ...] = ()
    stages: tuple[Stage, ...] = ()

    @property
    def noun(self) -> str:
        return self.kind.noun

    @property
    @abstractmethod
    def token_map(self) -> Ints:
        """Each pixel's token, and -1 where it is left out."""

    @property
    @abstractmethod
    def nbytes(self) -> int: ...

    @abstractmethod
    def pool(self, planes: Array) -> Floats:
        """Turn (values, *shape) into each token's mean, (values, tokens)."""

    @abstractmethod
    def paint(self, values: Array, fill: float = 0) -> Array:
        """Give each pixel its token's value."""

    @abstractmethod
    def pick(self, values: Array) -> Array:
        """Undo `paint`: give each token the value that its pixels share."""

    @abstractmethod
    def cut_to(self, regions: Ints) -> "Tokens":
        """Return tokens that each lie in one region, and cover all but 0: these, if they do."""

    def covered_by(self, mask: Bools) -> Bools:
        """Mark the tokens that lie at least half inside a mask of the source's shape."""
        return np.asarray(self.pool(mask[None])[0] >= 0.5)

    def at(self, rows: Array, columns: Array) -> Array:
        """Return the tokens at some pixels."""
        return self.token_map[rows, columns]

    def positions(self, chosen: Array | None = None) -> Floats:
        """Return the (row, column) of every token's centre, or of those chosen, as two planes."""
        return self._centres if chosen is None else self._centres[:, chosen]

    @cached_property
    def _centres(self) -> Floats:
        return self.pool(np.indices(self.shape, np.float32))


class Singles(Tokens):
    """Each included pixel, or each dot, is a token of its own."""

    def __init__(self, kind: TokenKind, shape: tuple[int, ...], mask: Bools | None) -> None:
        self.kind, self.shape = kind, shape
        self.mask = None if mask is None or mask.all() else mask
        self.count = int(np.prod(shape) if self.mask is None else np.count_nonzero(self.mask))

    @cached_property
    def token_map(self) -> Ints:
        return self.paint(np.arange(self.count, dtype=np.int32), -1)

    @property
    def nbytes(self) -> int:
        return 0 if self.mask is None else 9 * self.mask.size  # With the two maps made on demand.

    def pool(self, planes: Array) -> Floats:
        flat = planes.reshape(len(planes), -1)
        if self.mask is not None:
            flat = flat.compress(self.mask.ravel(), axis=1)
        return np.require(flat, np.float32, ["C", "W"])

    def paint(self, values: Array, fill: float = 0) -> Array:
        if self.mask is None:
            return values.reshape(self.shape)
        painted = np.full(self.shape, fill, values.dtype)
        painted[self.mask] = values
        return painted

    def pick(self, values: Array) -> Array:
        return values.reshape(-1) if self.mask is None else values[self.mask]

    def cut_to(self, regions: Ints) -> Tokens:
        if self.mask is None or not regions[~self.mask].any():
            return self
        return Singles(self.kind, self.shape, self.mask | (regions > 0))

    def covered_by(self, mask: Bools) -> Bools:
        return self.pick(mask)

    def at(self, rows: Array, columns: Array) -> Array:
        return rows * self.shape[1] + columns if self.mask is None else super().at(rows, columns)

    def positions(self, chosen: Array | None = None) -> Floats:
        if chosen is None:
            return self.pool(np.indices(self.shape, np.float32))
        pixels = chosen if self.mask is None else self._included_pixels[chosen]
        return np.array(np.divmod(pixels, self.shape[1]), np.float32)

    @cached_property
    def _included_pixels(self) -> Ints:
        return np.flatnonzero(self.token_map >= 0).astype(np.int32)


class Regions(Tokens):
    """Each token is a group of pixels: a superpixel or a blob."""

    def __init__(self, kind: TokenKind, regions: Ints, count: int) -> None:
        self.kind, self.shape, self.count = kind, regions.shape, count
        self._regions = regions

    @property
    def token_map(self) -> Ints:
        return self._regions

    @property
    def nbytes(self) -> int:
        return self._regions.nbytes + 9 * self._regions.size * bool(
            self.stages
        )  # And their planes.

    def pool(self, planes: Array) -> Floats:
        planes = np.require(planes, np.float32, ["C", "W"])
        return np.ascontiguousarray(group_means(planes, self._regions, self.count)[0].T, np.float32)

    def paint(self, values: Array, fill: float = 0) -> Array:
        return look_up(np.append(values, np.array(fill, values.dtype)), self._regions)

    def pick(self, values: Array) -> Array:
        picked = np.empty(self.count + 1, values.dtype)
        picked[self._regions] = values
        return picked[:-1]

    def cut_to(self, regions: Ints) -> Tokens:
        moved = np.flatnonzero(self.paint(self.pick(regions)) != regions)
        if moved.size == 0:
            return self
        token_map = self._regions.copy()
        pairs = token_map.flat[moved].astype(np.int64) << 32 | regions.flat[moved]
        distinct, numbers = np.unique(pairs, return_inverse=True)
        token_map.flat[moved] = self.count + numbers
        return Regions(self.kind, token_map, self.count + len(distinct))
