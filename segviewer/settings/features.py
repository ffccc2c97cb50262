"""What is measured for each token, and the range of values that it is measured in."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field, PositiveFloat

from segviewer.settings.declaration import About, Auto, Parameters

ColorSpace: TypeAlias = Literal["lab", "ab", "rgb", "luv", "hsv", "channels"]

FEATURE_NAMES = (
    "color",
    "intensity",
    "position",
    "texture",
    "motion",
    "size",
    "orientation",
    "extra",
)


def _weight(label: str, meaning: str) -> About:
    return About(label, f"{meaning} 0 is off.", limits=(0, 1000), slider=(0.05, 5), when_on=1)


class Scales(Parameters):
    """What brings each feature to colour's strength, before its weight. Taken from the data."""

    title = "Scales"
    position: PositiveFloat | Auto = "auto"
    texture: PositiveFloat | Auto = "auto"
    motion: PositiveFloat | Auto = "auto"
    size: PositiveFloat | Auto = "auto"
    orientation: PositiveFloat | Auto = "auto"
    extra: PositiveFloat | Auto = "auto"


class Features(Parameters):
    """A weight for each feature. At 1, a feature is about as strong as colour."""

    title = "Features"
    color: Annotated[float, _weight("Colour", "Weight of colour, or of the image's channels.")] = 1
    color_space: Annotated[
        ColorSpace,
        About(
            "Colour space",
            "Distances in Lab and Luv follow what people see; a*b* ignores lightness. An image "
            "that is not RGB always uses its own channels.",
            choice_labels=("Lab", "a*b*", "RGB", "Luv", "HSV", "Own channels"),
        ),
    ] = "lab"
    intensity: Annotated[float, _weight("Intensity", "Weight of lightness alone.")] = 0
    position: Annotated[float, _weight("Position", "Weight of the row and column.")] = 0
    texture: Annotated[float, _weight("Texture", "Weight of oriented filter energies.")] = 0
    motion: Annotated[float, _weight("Motion", "Weight of optical flow to the next frame.")] = 0
    size: Annotated[float, _weight("Size", "Weight of a token's size, or of local scale.")] = 0
    orientation: Annotated[
        float, _weight("Orientation", "Weight of a token's long axis, or of local direction.")
    ] = 0
    extra: Annotated[float, _weight("Own features", "Weight of the image's extra features.")] = 0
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
    only: Annotated[
        tuple[str, ...] | None,
        About("Only", "Keep just these of the features' coordinates.", unit="names"),
    ] = None
    scales: Scales = Field(default=Scales(), description="a number above 0 for each feature")

    @property
    def weights(self) -> dict[str, float]:
        """The features that are on."""
        return {name: weight for name in FEATURE_NAMES if (weight := getattr(self, name))}

    def unused(self) -> dict[str, str]:
        reasons = {}
        if not self.color:
            reasons["color_space"] = "Colour is off."
        if not (self.texture or self.size or self.orientation):
            reasons["texture_scale"] = "Texture, size and orientation are off."
        return reasons
