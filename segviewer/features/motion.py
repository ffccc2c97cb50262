"""The motion feature."""

from typing import TYPE_CHECKING

from segviewer.settings.declaration import Obstacles
from segviewer.settings.feature import Feature

if TYPE_CHECKING:
    from segviewer.core.sources import Image
    from segviewer.features.measured import Measured
    from segviewer.features.scene import ImageScene
    from segviewer.settings.whole import Settings


class Motion(Feature):
    name, title, meaning = "motion", "Motion", "optical flow to the next frame"
    unit, noise = "px", 0.3
    sigma_slider, sigma_unit = (0.05, 20), "px"

    def names(self, scene: "ImageScene") -> tuple[str, ...]:
        return () if scene.source.next_frame is None else ("motion down", "motion right")

    def obstacles(self, image: "Image", settings: "Settings") -> Obstacles:
        if image.next_frame is None:
            return {(self.name, None): "this image has no next frame"}
        return {}

    def measure(self, scene: "ImageScene") -> "Measured":
        return scene.pooled(self, scene.maps.flow)
