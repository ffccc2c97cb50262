"""The options of the two pictures."""

from typing import Literal

from pydantic import Field

from segviewer.document.saved import Saved

Area = tuple[float, float, float, float]  # Left, right, and the two vertical limits.


class View(Saved):
    """What the two pictures show. It never affects the labels."""

    image: str = ""  # Empty for what suits the segments.
    plot: Literal["plane", "histogram", "principal", "3d"] = "plane"
    axes: tuple[str, ...] = ()  # Empty for the features' own first axes.
    point_colors: Literal["own", "segment"] | None = None  # None for what suits the method.
    switched: tuple[str, ...] = ()  # The explainers' layers that are not as they start.
    turn: tuple[float, float] = (35, 20)
    wipe: float = Field(default=0.5, ge=0, le=1)
    image_area: Area | None = None
    plot_area: Area | None = None

    def fitted(self) -> "View":
        return self.model_copy(update={"image_area": None, "plot_area": None})
