"""A correction by hand, as geometry."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from segviewer.core.errors import Error

Action: TypeAlias = Literal["join", "split", "remove", "paint", "add", "erase"]
LARGEST_RADIUS = 10_000


@dataclass(frozen=True)
class Correction:
    """A mark on an image, which changes whatever segments lie there after the method and merging.

    Parameters
    ----------
    action : str
        "join" or "remove" the segments on a line, or "split" those that it crosses. With a brush:
        "paint" more of the segment where the line begins, "add" a new one, or "erase" to label 0.
    places : sequence of (row, column)
        The corners of the line, or one place. A pixel's centre is at whole numbers.
    radius : float
        Of the brush, in pixels.

    Examples
    --------
    >>> line = sv.Correction("split", [(0, 3), (1, 3)])
    >>> image = sv.Image(np.zeros((2, 6)), corrections=[line])
    >>> sv.segment(image, sv.KMeans(k=1)).labels.tolist()
    [[1, 1, 1, 1, 2, 2], [1, 1, 1, 1, 2, 2]]
    """

    action: Action
    places: tuple[tuple[float, float], ...]
    radius: float = 0

    def __post_init__(self) -> None:
        if self.action not in get_args(Action):
            actions = ", ".join(get_args(Action))
            raise Error(f"a correction's action is one of {actions}, not {self.action!r}")
        try:
            places = tuple((float(row), float(column)) for row, column in self.places)
            radius = float(self.radius)
        except (TypeError, ValueError) as error:
            raise Error("a correction needs (row, column) pairs, and a number as radius") from error
        if not (places and all(math.isfinite(row + column) for row, column in places)):
            raise Error("a correction needs at least one place, and each must be finite")
        if not 0 <= radius <= LARGEST_RADIUS:
            raise Error(f"a correction's radius is from 0 to {LARGEST_RADIUS:,}, not {radius:g}")
        vars(self).update(places=places, radius=radius)
