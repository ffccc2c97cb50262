"""The orientation feature: of a region itself, or of the lines around a pixel."""

from typing import TYPE_CHECKING

from segviewer.features.texture import Neighbourhood

if TYPE_CHECKING:
    from segviewer.core.arrays import Floats
    from segviewer.features.measured import Measured
    from segviewer.features.scene import ImageScene
    from segviewer.maps.catalog import Maps


class Orientation(Neighbourhood):
    name, title = "orientation", "Orientation"
    meaning = "a token's long axis, or of local direction"
    axis_names, noise, sigma_slider = ("cos 2θ", "sin 2θ"), 0.15, (0.02, 2)

    def measure(self, scene: "ImageScene") -> "Measured":
        if scene.tokens.kind.on_grid:
            return super().measure(scene)
        return scene.of_tokens(self, lambda: scene.moments()[1:3])

    def planes(self, maps: "Maps") -> "Floats":
        from segviewer.maps.texture import direction_planes

        maps.check_room(10, "orientation")
        return direction_planes(maps.filled_lightness(), self.texture_scale)
