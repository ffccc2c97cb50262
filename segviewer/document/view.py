"""The options of the two pictures."""

from typing import Annotated, Literal

from pydantic import Field

from segviewer.document.saved import Saved
from segviewer.settings.declaration import About, Parameters

Area = tuple[float, float, float, float]  # Left, right, and the two vertical limits.


def _shown_as(end: str, when_on: float) -> About:
    meaning = f"The value that is shown as {end}, from 0 at the black level to 100 at the white."
    help = f"{meaning} It changes only the picture, never the features."
    return About(f"Show as {end}", help, (-1e7, 1e7), (0, 100), "%", when_on)


class Contrast(Parameters):
    """How bright the image is shown. With both off, it is shown as suits it."""

    title = "Contrast"
    shown_black: Annotated[float | None, _shown_as("black", 0)] = None
    shown_white: Annotated[float | None, _shown_as("white", 50)] = None

    @property
    def ends(self) -> tuple[float, float] | None:
        if self.shown_black is None and self.shown_white is None:
            return None
        black, white = self.shown_black or 0, 100 if self.shown_white is None else self.shown_white
        return black, max(white, black + 1e-3)


class View(Saved):
    """What the two pictures show. It never affects the labels."""

    image: str = ""  # Empty for what suits the segments.
    plot: str = "plane"  # Or "histogram", "principal", "3d", or one of the method's own.
    axes: tuple[str, ...] = ()  # Empty for the features' own first axes.
    point_colors: Literal["own", "segment", "palette"] | None = None  # None suits the method.
    switched: tuple[str, ...] = ()  # The explainers' layers that are not as they start.
    turn: tuple[float, float] = (35, 20)
    wipe: float = Field(default=0.5, ge=0, le=1)
    contrast: Contrast = Contrast()
    image_area: Area | None = None
    plot_area: Area | None = None

    @property
    def palette(self) -> bool | None:
        """Whether the user chose the palette or mean colours, for all views. None for neither."""
        if self.image in ("labels", "tinted") or self.point_colors == "palette":
            return True
        return False if self.image == "mean" else None

    def fitted(self) -> "View":
        return self.model_copy(update={"image_area": None, "plot_area": None})
