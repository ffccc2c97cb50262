"""A document's dots."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from pydantic_core import CoreSchema, core_schema

from segviewer.core.arrays import Doubles
from segviewer.core.errors import Error
from segviewer.core.sources import Points, coordinate_names

Dot = tuple[float | None, ...]  # None is a missing coordinate.


class Dots:
    """Points that compare by value and are saved as JSON. One array keeps each step of undo small.

    They are saved as a list of dots, or as {"names": ..., "coordinates": ...} if they have names.
    """

    def __init__(self, dots: Any = (), names: Sequence[str] | None = None) -> None:
        if not isinstance(dots, Points):
            if not isinstance(dots, np.ndarray) and len(set(map(len, dots))) > 1:
                raise Error("every dot must have the same number of coordinates")
            array = np.array(dots, float) if len(dots) else np.empty((0, len(names or "xy")))
            dots = Points(array, names=names)
        known = np.where(np.isfinite(dots.coordinates), dots.coordinates, np.nan)
        self.points: Points = Points(known, names=dots.names, notes=dots.notes)
        # Equal dots share a key, and so every cached stage.
        digest = hashlib.sha256(known.tobytes()).digest()
        vars(self.points)["key"] = digest, dots.names

    @property
    def coordinates(self) -> Doubles:
        return self.points.coordinates

    @property
    def given_names(self) -> tuple[str, ...] | None:
        names = self.points.names
        return None if names == coordinate_names(len(names)) else names

    def edited(self, dots: Any) -> "Dots":
        """Return other dots under the same names, if they have as many coordinates."""
        fits = len(dots) and len(dots[0]) == len(self.points.names)
        return Dots(dots, self.given_names if fits else None)

    def __len__(self) -> int:
        return len(self.coordinates)

    def __iter__(self) -> Iterator[Dot]:
        values = self.coordinates.astype(object)
        values[np.isnan(self.coordinates)] = None
        return map(tuple, values.tolist())

    def __getitem__(self, index: int) -> Dot:
        return tuple(None if np.isnan(x) else x for x in self.coordinates[index].tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dots) and self.points.key == other.points.key

    def __hash__(self) -> int:
        return hash(self.points.key)

    def __repr__(self) -> str:
        return f"Dots({len(self)}, names={self.points.names})"

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(
            cls._from_saved,
            serialization=core_schema.plain_serializer_function_ser_schema(cls._saved),
        )

    @classmethod
    def _from_saved(cls, saved: Any) -> "Dots":
        if isinstance(saved, Dots):
            return saved
        try:
            if isinstance(saved, dict):
                return cls(saved["coordinates"], saved["names"])
            return cls(saved)
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError("they must be rows of numbers") from error

    def _saved(self) -> object:
        dots = [list(dot) for dot in self]
        return {"names": list(self.given_names), "coordinates": dots} if self.given_names else dots
