"""The intensity feature."""

from typing import TYPE_CHECKING

from segviewer.settings.feature import Feature

if TYPE_CHECKING:
    from segviewer.features.measured import Measured
    from segviewer.features.scene import ImageScene


class Intensity(Feature):
    name, title, meaning = "intensity", "Intensity", "lightness alone"
    axis_names = ("intensity",)
    is_scaled, noise = False, 1.0
    sigma_slider, sigma_unit = (1, 60), "L*"

    def unit_for(self, scene: "ImageScene") -> str:
        return "" if scene.maps.rgb else "%"

    def measure(self, scene: "ImageScene") -> "Measured":
        return scene.pooled(self, scene.maps.lightness)
