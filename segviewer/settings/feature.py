"""What every feature declares."""

from typing import TYPE_CHECKING, ClassVar, Self

from segviewer.settings.declaration import Obstacles, Parameters

if TYPE_CHECKING:
    from collections.abc import Iterable

    from segviewer.core.arrays import Array
    from segviewer.core.sources import Image
    from segviewer.features.measured import Measured
    from segviewer.features.scene import ImageScene
    from segviewer.maps.catalog import Maps
    from segviewer.settings.whole import Settings


class Feature(Parameters):
    """The base of a feature: something that is measured for each token, as one or more axes.

    A subclass gives `name`, `title`, `meaning` and `axis_names`, declares its own parameters with
    `About`, and writes `planes`. Its name becomes a weight of `Features`, and its parameters
    become parameters of `Features` too. They are the key that its values are cached under.

    Attributes
    ----------
    name, title, meaning : str
        Its name in code and files, its name for people, and what it measures, as a noun phrase.
    axis_names : tuple of str
        A name for each of its planes.
    unit : str
        The unit of its values.
    noise : float
        Variation below this is noise, and is never stretched to colour's strength.

    Examples
    --------
    >>> class Darkness(sv.Feature):
    ...     name, title, meaning = "darkness", "Darkness", "the lack of light"
    ...     axis_names = ("darkness",)
    ...
    ...     def planes(self, maps):
    ...         return 100 - maps.lightness()
    """

    name: ClassVar[str]
    meaning: ClassVar[str]
    axis_names: ClassVar[tuple[str, ...]] = ()
    unit: ClassVar[str] = ""
    noise: ClassVar[float] = 1e-30
    usual_weight: ClassVar[float] = 0
    is_scaled: ClassVar[bool] = True  # Whether a weight of 1 brings it to colour's strength.
    sigma_slider: ClassVar[tuple[float, float] | None] = (0.01, 100)  # None for no σ of its own.
    sigma_unit: ClassVar[str] = ""
    suits_previews: ClassVar[bool] = True  # Whether a reduced copy gives much the same values.
    tells_kinds: ClassVar[bool] = False  # Whether tokens that it finds alike are one kind of thing.

    def planes(self, maps: "Maps") -> "Array":
        """Return (axes, rows, columns). A token takes the mean over its pixels.

        Planes that are smaller than the image are enlarged to it.
        """
        raise NotImplementedError

    def measure(self, scene: "ImageScene") -> "Measured":
        """Return each token's values. Write this instead of `planes` to work on whole tokens."""
        return scene.from_planes(self)

    def names(self, scene: "ImageScene") -> tuple[str, ...]:
        """Return the names of its axes for an image, or none if the image lacks it."""
        return self.axis_names

    def unit_for(self, scene: "ImageScene") -> str:
        return self.unit

    def obstacles(self, image: "Image", settings: "Settings") -> Obstacles:
        """Return what an image rules out: the feature itself, by its name, or some choices."""
        return {}

    def shared_by(self, scenes: "Iterable[ImageScene]") -> Self:
        """Return parameters under which its axes mean the same in all of a batch's images."""
        return self
