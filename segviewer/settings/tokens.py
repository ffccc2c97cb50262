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
    """Every pixel is a token.

    Examples
    --------
    >>> sv.segment([[0, 9, 255]], tokens=sv.Pixels(max_lightness=90)).token_map.tolist()
    [[0, 1, -1]]
    """

    title = "Pixels"
    name: Literal["pixels"] = "pixels"


class Superpixels(ImageTokens):
    """Small compact regions of similar colour (SLIC) are the tokens.

    Examples
    --------
    >>> len(sv.segment(np.zeros((20, 20)), tokens=sv.Superpixels(count=4)).points)
    4
    """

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
    follow: Annotated[
        Literal["color", "learned"],
        About(
            "Follow",
            "What their borders follow: colour (SLIC), or the boundaries that a network expects "
            "people to draw, which needs the download of learned features.",
            choice_labels=("Colour", "Learned boundaries"),
            advanced=True,
            searched=False,
        ),
    ] = "color"


class Blobs(ImageTokens):
    """Objects on a background, such as cells, coins or seeds, are the tokens.

    Parameters
    ----------
    objects : {"any", "bright", "dark"}
        How the objects differ from their background.
    object_radius : float or "auto"
        A typical object's radius, or half of its width, in pixels.
    threshold : float or "auto"
        The least difference from the background.
    edge : float or None
        Where an outline lies, in percent of the object's own contrast.
    splitting : float or None
        From 0 to 100, how readily objects that touch are parted.
    min_area : int or "auto"
        Smaller objects count as background.
    rounding, find_in, background, omit_glass, max_lightness, min_lightness
        See docs/parameters.md.

    Examples
    --------
    >>> import numpy as np
    >>> import segviewer as sv
    >>> rows, columns = np.indices((40, 60))
    >>> discs = (np.hypot(rows - 20, columns - 21) < 10) | (np.hypot(rows - 20, columns - 39) < 10)
    >>> int(sv.segment(discs, tokens=sv.Blobs()).token_map.max()) + 1
    2
    """

    title = "Blobs"
    touching = False
    are_objects = True
    name: Literal["blobs"] = "blobs"
    objects: Annotated[
        Literal["any", "bright", "dark"],
        About(
            "Objects are",
            "How the objects differ from their background. Bright and dark cope best with crowds "
            "and with uneven light.",
            choice_labels=("Any colour", "Bright", "Dark"),
        ),
    ] = "any"
    object_radius: Annotated[
        float | Auto,
        About(
            "Object radius",
            "A typical object's radius, or half of its width. It sets the scale of every stage.",
            limits=(1, 10_000),
            slider=(2, 100),
            unit="px",
        ),
    ] = "auto"
    threshold: Annotated[
        float | Auto,
        About(
            "Threshold",
            "A pixel can be part of an object only if it differs from the background by more than "
            "this.",
            limits=(0, 1e9),
            slider=(0.4, 80),
            unit="ΔE",
        ),
    ] = "auto"
    edge: Annotated[
        float | None,
        About(
            "Edge at",
            "An outline lies where the contrast falls to this share of the nearby peak, so that "
            "dim and bright objects are outlined alike. Off uses the threshold alone.",
            limits=(5, 95),
            when_on=50,
            unit="%",
        ),
    ] = 50
    splitting: Annotated[
        float | None,
        About(
            "Splitting",
            "How readily objects that touch are parted. Higher parts them at slighter necks.",
            limits=(0, 100),
            when_on=48,
        ),
    ] = 48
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
    rounding: Annotated[
        float,
        About(
            "Rounding",
            "Trim spurs and threads whose half-width is under this share of the object radius.",
            limits=(0, 60),
            unit="%",
            advanced=True,
        ),
    ] = 0
    find_in: Annotated[
        int | None,
        About(
            "Find in channel",
            "Find the objects in this one channel. Their features still come from all in use.",
            limits=(1, 10_000),
            slider=(1, 8),
            when_on=1,
            advanced=True,
        ),
    ] = None
    background: Annotated[
        Literal["local", "surface"],
        About(
            "Background",
            "Follow the light from place to place, or fit one smooth surface, which gives plain "
            "connected components above one threshold.",
            choice_labels=("Local", "One surface"),
            advanced=True,
        ),
    ] = "local"

    def unused(self) -> dict[str, str]:
        local = ("objects", "object_radius", "edge", "splitting", "rounding")
        reasons = dict.fromkeys(local, "The background is one surface.")
        return super().unused() | (reasons if self.background == "surface" else {})


AnyTokens: TypeAlias = Pixels | Superpixels | Blobs
TOKENS: dict[str, type[AnyTokens]] = {"pixels": Pixels, "superpixels": Superpixels, "blobs": Blobs}
