"""The range of stored values that features are measured in."""

import sys
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import PositiveFloat, PositiveInt, model_validator

from segviewer.core.errors import Error
from segviewer.settings.declaration import About, Auto, Parameters

_ANY_NUMBER = (-sys.float_info.max, sys.float_info.max)
BIT_DEPTHS = (8, 10, 12, 14, 16)

# Unsigned bytes, whole numbers in any wider type, or floats from 0 to 1.
Storage: TypeAlias = Literal["bytes", "counts", "fractions"]


class Levels(Parameters):
    """Which stored values count as black and white, and which channels are used.

    Features run from 0 at black to 100 at white, and go on past both.

    Parameters
    ----------
    black, white : float or "auto"
        Stored values. By default, the ends of the picture's bit depth, or else of its values.
    channels : tuple of int, optional
        The channels to use, numbered from 1.
    keep_strays : bool
        Leave a deep image's lone hot and dead pixels as they are.
    outliers : float
        The percentage of values at each end that have no say in automatic levels.
    clip : bool
        Flatten whatever lies past black or white.
    grey_as_rgb : bool
        Treat three equal channels as colour, and not as grey.
    made_for : tuple, optional
        The storage, full scale and mean of the picture that the levels came from. A result's
        settings have it, so that they suit the same picture at another depth.

    Examples
    --------
    >>> import segviewer as sv
    >>> settings = sv.Settings(method=sv.KMeans(k=1), levels=sv.Levels(white=200))
    >>> sv.segment([[100, 500]], settings).centers.tolist()
    [[150.0]]
    """

    title = "Levels"
    black: Annotated[
        float | Auto, About("Black", "The stored value that counts as 0.", _ANY_NUMBER)
    ] = "auto"
    white: Annotated[
        float | Auto, About("White", "The stored value that counts as 100.", _ANY_NUMBER)
    ] = "auto"
    channels: Annotated[
        tuple[PositiveInt, ...] | None,
        About("Channels", "Use only these channels, numbered from 1.", unit="channel numbers"),
    ] = None
    keep_strays: Annotated[
        bool,
        About(
            "Keep stray pixels",
            "In a deep image, a lone pixel far outside the range of all the rest is a sensor's "
            "fault, and takes its neighbours' value unless this is on.",
        ),
    ] = False
    outliers: Annotated[
        float,
        About(
            "Outliers",
            "This share of the brightest values, and of the darkest, has no say in automatic "
            "levels. It is still segmented.",
            limits=(0, 10),
            unit="%",
            advanced=True,
        ),
    ] = 0.5
    clip: Annotated[
        bool, About("Clip", "Flatten whatever lies past black or white.", advanced=True)
    ] = False
    grey_as_rgb: Annotated[
        bool,
        About(
            "Grey as RGB",
            "Treat three equal channels as colour, as for a blank tile among colour ones.",
            advanced=True,
        ),
    ] = False
    made_for: Annotated[
        tuple[Storage, PositiveFloat, float | None] | None,
        About(
            "Made for",
            "The picture that these levels came from, so that they can follow it to another depth.",
            unit="its storage (bytes, counts or fractions), full scale and mean",
            advanced=True,
        ),
    ] = None

    def replace(self, **changes: Any) -> Self:
        """Return a validated copy. A new black or white is in the values of the image at hand."""
        if any(changes.get(end, old) != old for end, old in self if end in ("black", "white")):
            changes.setdefault("made_for", None)
        return super().replace(**changes)

    def unused(self) -> dict[str, str]:
        return {} if "auto" in (self.black, self.white) else {"outliers": "Both levels are set."}

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.black != "auto" and self.white != "auto" and self.black >= self.white:
            raise Error(f"black ({self.black:g}) must be below white ({self.white:g})")
        return self
