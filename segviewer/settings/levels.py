"""The range of stored values that features are measured in."""

import sys
from typing import Annotated, Self

from pydantic import PositiveInt, model_validator

from segviewer.core.errors import Error
from segviewer.settings.declaration import About, Auto, Parameters

_ANY_NUMBER = (-sys.float_info.max, sys.float_info.max)


class Levels(Parameters):
    """Which stored values count as black and white, and which channels are used."""

    title = "Levels"
    black: Annotated[
        float | Auto, About("Black", "The stored value that counts as 0.", _ANY_NUMBER)
    ] = "auto"
    white: Annotated[
        float | Auto, About("White", "The stored value that counts as 100.", _ANY_NUMBER)
    ] = "auto"
    channels: Annotated[
        tuple[PositiveInt, ...] | None,
        About("Channels", "Use only these channels, counted from 1.", unit="channel numbers"),
    ] = None

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.black != "auto" and self.white != "auto" and self.black >= self.white:
            raise Error(f"black ({self.black:g}) must be below white ({self.white:g})")
        return self
