"""The size feature: of a region itself, or of the spots around a pixel."""

from typing import TYPE_CHECKING

from segviewer.features.texture import Neighbourhood

if TYPE_CHECKING:
    from segviewer.core.arrays import Floats
    from segviewer.features.measured import Measured
    from segviewer.features.scene import ImageScene
    from segviewer.maps.catalog import Maps


class Size(Neighbourhood):
    name, title, meaning = "size", "Size", "a token's size, or of local scale"
    axis_names, unit, noise = ("size",), "log₂ px", 0.15
    sigma_slider, sigma_unit = (0.02, 4), "octaves"

    def measure(self, scene: "ImageScene") -> "Measured":
        if scene.tokens.kind.on_grid:
            return super().measure(scene)
        return scene.of_tokens(self, lambda: scene.moments()[:1])

    def planes(self, maps: "Maps") -> "Floats":
        from segviewer.maps.texture import local_scale_plane

        maps.check_room(7, "size")
        return local_scale_plane(maps.filled_lightness(), self.texture_scale)[None]
