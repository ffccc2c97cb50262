"""The texture feature, and the scale that it shares with size and orientation."""

from typing import TYPE_CHECKING, Annotated

from segviewer.settings.declaration import About
from segviewer.settings.feature import Feature

if TYPE_CHECKING:
    from segviewer.core.arrays import Floats
    from segviewer.maps.catalog import Maps


WAVELENGTHS = (3, 6, 12)
ANGLES = (0, 30, 60, 90, 120, 150)


class Neighbourhood(Feature):
    """The base of the features that describe what lies around a pixel."""

    texture_scale: Annotated[
        float,
        About(
            "Texture scale",
            "Radius (σ) over which a pixel's texture, size and orientation are averaged.",
            limits=(1, 1000),
            slider=(2, 64),
            unit="px",
        ),
    ] = 10


class Texture(Neighbourhood):
    name, title, meaning = "texture", "Texture", "oriented filter energies"
    axis_names = tuple(f"texture {wave} px {angle}°" for wave in WAVELENGTHS for angle in ANGLES)
    unit, noise, sigma_slider = "log energy", 0.3, (0.02, 10)

    def planes(self, maps: "Maps") -> "Floats":
        from segviewer.maps.gabor import texture_planes

        maps.check_room(len(self.axis_names) + 6, "texture")
        full, stride = maps.in_full_detail()
        lightness = full.filled_lightness()
        return texture_planes(lightness, WAVELENGTHS, ANGLES, self.texture_scale, stride)
