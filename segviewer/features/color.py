"""The colour feature."""

from typing import TYPE_CHECKING, Annotated, Literal

from segviewer.settings.declaration import About, Obstacles
from segviewer.settings.feature import Feature

if TYPE_CHECKING:
    from segviewer.core.arrays import Floats
    from segviewer.core.sources import Image
    from segviewer.features.measured import Measured
    from segviewer.features.scene import ImageScene
    from segviewer.maps.catalog import Maps
    from segviewer.settings.whole import Settings


_AXES = {
    "lab": ("L*", "a*", "b*"),
    "ab": ("a*", "b*"),
    "luv": ("L*", "u*", "v*"),
    "rgb": ("R", "G", "B"),
    "hsv": ("S cos H", "S sin H", "V"),
    "stains": ("haematoxylin", "eosin", "DAB"),
}


class Color(Feature):
    name, title, meaning = "color", "Colour", "colour, or of the image's channels"
    usual_weight, is_scaled, noise = 1, False, 1.0
    sigma_slider, sigma_unit = (1, 60), "ΔE"

    color_space: Annotated[
        Literal["lab", "ab", "rgb", "luv", "hsv", "stains", "channels"],
        About(
            "Colour space",
            "Distances in Lab and Luv follow what people see; a*b* ignores lightness. Stains "
            "are the amounts of haematoxylin, eosin and DAB. An image that is not RGB always uses "
            "its own channels.",
            choice_labels=("Lab", "a*b*", "RGB", "Luv", "HSV", "Stains", "Own channels"),
        ),
    ] = "lab"

    def names(self, scene: "ImageScene") -> tuple[str, ...]:
        if scene.maps.rgb and self.color_space != "channels":
            return _AXES[self.color_space]
        if scene.maps.is_grey:
            return ("grey",)
        # Settings that ask for a channel by its number suit any image, whatever it calls them.
        asked = scene.settings.features.only or ()
        return tuple(
            f"channel {number}"
            if f"channel {number}" in asked
            else scene.source.channel_name(number)
            for number in scene.maps.channel_numbers
        )

    def unit_for(self, scene: "ImageScene") -> str:
        if self.color_space == "stains":
            return "OD × 100"
        return "" if scene.maps.rgb and self.color_space in ("lab", "ab", "luv") else "%"

    def obstacles(self, image: "Image", settings: "Settings") -> Obstacles:
        from segviewer.maps.levels import is_rgb

        if is_rgb(image, settings.levels) or not settings.features.color:
            return {}
        return {
            ("color_space", "ab"): "this image is not RGB colour, so it has no a*b* plane",
            ("color_space", "stains"): "this image is not RGB colour, so it has no stains to part",
        }

    def measure(self, scene: "ImageScene") -> "Measured":
        return scene.pooled(self, lambda: self.planes(scene.maps))

    def planes(self, maps: "Maps") -> "Floats":
        if not maps.rgb or self.color_space in ("rgb", "channels"):
            return maps.channels()
        if self.color_space == "lab":
            return maps.appearance()
        if self.color_space == "ab":
            return maps.appearance()[1:]
        if self.color_space == "stains":
            return maps.stains()
        return maps.luv() if self.color_space == "luv" else maps.hsv()
