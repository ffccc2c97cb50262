"""The kinds of token: the things that become points in feature space."""

from typing import Annotated, ClassVar, Literal, TypeAlias

from segviewer.settings.declaration import About, Auto, Parameters


class ImageTokens(Parameters):
    """What every kind of token in an image has: ways to leave a background out."""

    touching: ClassVar[bool] = True
    are_objects: ClassVar[bool] = False  # Whether each token is a thing to count and measure.

    omit_glass: Annotated[
        bool,
        About(
            "Omit bare glass",
            "Find the light, smooth, pale background of a slide or a page, however it is "
            "lit, and leave it out as label 0.",
        ),
    ] = False
    max_lightness: Annotated[
        float | None,
        About(
            "Omit lighter than",
            "Leave out lighter pixels, such as bare glass or paper, as label 0.",
            limits=(0, 100),
            when_on=85,
            unit="L*",
        ),
    ] = None
    min_lightness: Annotated[
        float | None,
        About(
            "Omit darker than",
            "Leave out darker pixels, such as a fluorescence background, as label 0.",
            limits=(0, 100),
            when_on=10,
            unit="L*",
        ),
    ] = None

    def unused(self) -> dict[str, str]:
        return {} if self.max_lightness is None else {"omit_glass": "A lightness is set instead."}


class Pixels(ImageTokens):
    """Every pixel is a token."""

    title = "Pixels"
    name: Literal["pixels"] = "pixels"


class Superpixels(ImageTokens):
    """Small compact regions of similar colour (SLIC) are the tokens."""

    title = "Superpixels"
    name: Literal["superpixels"] = "superpixels"
    count: Annotated[
        int,
        About("Count", "About how many superpixels to make.", (1, 100_000), slider=(20, 5000)),
    ] = 400
    compactness: Annotated[
        float,
        About(
            "Compactness",
            "Higher gives squarer superpixels; lower lets them follow colour.",
            limits=(0.1, 1000),
            slider=(1, 100),
        ),
    ] = 10


class Blobs(ImageTokens):
    """Connected objects on a plain background, such as coins or pills, are the tokens."""

    title = "Blobs"
    touching = False
    are_objects = True
    name: Literal["blobs"] = "blobs"
    threshold: Annotated[
        float | Auto,
        About(
            "Threshold",
            "A pixel is part of an object if it differs from the background by more than this.",
            limits=(0, 300),
            slider=(1, 80),
            unit="ΔE",
        ),
    ] = "auto"
    min_area: Annotated[
        int | Auto,
        About(
            "Smallest area",
            "Smaller objects count as background.",
            limits=(1, 120_000_000),
            slider=(1, 5000),
            unit="px",
        ),
    ] = "auto"


AnyTokens: TypeAlias = Pixels | Superpixels | Blobs
TOKENS: dict[str, type[AnyTokens]] = {"pixels": Pixels, "superpixels": Superpixels, "blobs": Blobs}
