"""The options of the two pictures."""

from typing import Literal

from pydantic import Field

from segviewer.document.saved import Saved

Area = tuple[float, float, float, float]  # Left, right, and the two vertical limits.


class View(Saved):
    """What the two pictures show. It never affects the labels."""

    image: str = ""  # Empty for what suits the segments.
    plot: str = "plane"  # Or "histogram", "principal", "3d", or one of the method's own.
    axes: tuple[str, ...] = ()  # Empty for the features' own first axes.
    point_colors: Literal["own", "segment", "palette"] | None = None  # None suits the method.
    switched: tuple[str, ...] = ()  # The explainers' layers that are not as they start.
    turn: tuple[float, float] = (35, 20)
    wipe: float = Field(default=0.5, ge=0, le=1)
    image_area: Area | None = None
    plot_area: Area | None = None

    @property
    def palette(self) -> bool | None:
        """Whether the user chose the palette or mean colours, for all views. None for neither."""
        if self.image == "labels" or self.point_colors == "palette":
            return True
        return False if self.image == "mean" else None

    def fitted(self) -> "View":
        return self.model_copy(update={"image_area": None, "plot_area": None})
