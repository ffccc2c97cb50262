"""The position feature."""

from typing import TYPE_CHECKING

from segviewer.settings.feature import Feature

if TYPE_CHECKING:
    from segviewer.features.measured import Measured
    from segviewer.features.scene import ImageScene


class Position(Feature):
    name, title, meaning = "position", "Position", "the row and column"
    axis_names, unit = ("row", "column"), "px"
    sigma_slider = None  # A graph's σ distance serves for it.

    def measure(self, scene: "ImageScene") -> "Measured":
        return scene.of_tokens(self, scene.tokens.positions)
