"""The shape feature: how long and how irregular a region is, whatever its size and direction."""

from typing import TYPE_CHECKING

from segviewer.settings.declaration import Obstacles
from segviewer.settings.feature import Feature
from segviewer.settings.tokens import Pixels

if TYPE_CHECKING:
    from segviewer.core.sources import Image
    from segviewer.features.measured import Measured
    from segviewer.features.scene import ImageScene
    from segviewer.settings.whole import Settings


class Shape(Feature):
    name, title, meaning = "shape", "Shape", "how long and how irregular an object is"
    axis_names, noise, sigma_slider = ("elongation", "irregularity"), 0.03, (0.01, 1)

    def names(self, scene: "ImageScene") -> tuple[str, ...]:
        return () if scene.tokens.kind.on_grid else self.axis_names

    def obstacles(self, image: "Image", settings: "Settings") -> Obstacles:
        if isinstance(settings.chosen_tokens, Pixels):
            return {("shape", None): "pixels have no shape; choose blobs or superpixels"}
        return {}

    def measure(self, scene: "ImageScene") -> "Measured":
        return scene.of_tokens(self, lambda: scene.moments()[3:])
