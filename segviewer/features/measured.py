"""One feature of every token."""

from dataclasses import dataclass

import cv2
import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats
from segviewer.core.work import map_chunks
from segviewer.tokens.sets import Tokens


@dataclass(frozen=True)
class Measured:
    """A value in the feature's own units is one of `plane(i)`, plus `origins[i]`."""

    values: Floats
    origins: Doubles

    @property
    def nbytes(self) -> int:
        return self.values.nbytes

    @property
    def planes(self) -> Floats | None:
        """(axes, tokens), if they are to be had for nothing."""
        return self.values

    def plane(self, axis: int) -> Floats:
        return np.asarray(self.values[axis])

    def sample(self, tokens: Array) -> Floats:
        return self.values.take(tokens, axis=1)

    def weigh(self, axis: int, factor: float, out: Floats) -> None:
        np.multiply(self.values[axis], np.float32(factor), out=out)


@dataclass(frozen=True)
class Enlarged(Measured):
    """A smooth feature of every pixel, kept as planes that are smaller than the image's `shape`."""

    shape: tuple[int, ...]

    @property
    def planes(self) -> None:
        return None

    def plane(self, axis: int) -> Floats:
        return np.asarray(cv2.resize(self.values[axis], self.shape[::-1]), np.float32).ravel()

    def sample(self, tokens: Array) -> Floats:
        places = np.array(np.divmod(tokens, self.shape[1])).T + 0.5
        last = np.array(self.values.shape[1:]) - 1
        places = (places * (last + 1) / self.shape - 0.5).clip(0, last).T
        (top, left), (down, across) = places.astype(np.intp), places % 1
        upper, lower = (
            self.values[:, row, left] * (1 - across)
            + self.values[:, row, np.minimum(left + 1, last[1])] * across
            for row in (top, np.minimum(top + 1, last[0]))
        )
        return np.asarray(upper * (1 - down) + lower * down, np.float32)

    def weigh(self, axis: int, factor: float, out: Floats) -> None:
        weighted = self.values[axis] * np.float32(factor)
        cv2.resize(weighted, self.shape[::-1], out.reshape(self.shape))

    def pooled(self, tokens: Tokens) -> Floats:
        """Return the means over other tokens, with few planes at full size at once."""
        means = map_chunks(lambda axis, _: tokens.pool(self.plane(axis)[None]), len(self.values), 1)
        return np.concatenate(means)
