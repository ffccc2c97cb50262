"""A source cut into tokens, and everything that can be measured for those tokens."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Image, Points, Source
from segviewer.features.shape import shape_planes
from segviewer.maps.catalog import Maps
from segviewer.maps.texture import ANGLES, WAVELENGTHS
from segviewer.settings.features import Features
from segviewer.settings.whole import Settings
from segviewer.tokens.build import dot_tokens, image_tokens
from segviewer.tokens.sets import Regions, Tokens

_COLOR_NAMES = {
    "lab": ("L*", "a*", "b*"),
    "ab": ("a*", "b*"),
    "luv": ("L*", "u*", "v*"),
    "rgb": ("R", "G", "B"),
    "hsv": ("S cos H", "S sin H", "V"),
}
_FIXED_NAMES = {
    "intensity": ("intensity",),
    "position": ("row", "column"),
    "texture": tuple(f"texture {wave} px {angle}°" for wave in WAVELENGTHS for angle in ANGLES),
    "motion": ("motion down", "motion right"),
    "size": ("size",),
    "orientation": ("cos 2θ", "sin 2θ"),
}
_UNITS = {"position": "px", "texture": "log energy", "motion": "px", "size": "log₂ px"}


@dataclass(frozen=True)
class Measured:
    """One feature of every token. A value in its own units is `planes[i] + origins[i]`."""

    planes: Floats
    origins: Doubles

    @property
    def nbytes(self) -> int:
        return self.planes.nbytes


class Scene(ABC):
    """`settings` has the tokens and levels resolved. `key` stands for the tokens in cache keys."""

    source: Source
    tokens: Tokens
    settings: Settings
    cache: Cache
    key: Hashable

    @abstractmethod
    def weights(self, features: Features) -> dict[str, float]:
        """Return the features that are on."""

    @abstractmethod
    def names(self, feature: str, features: Features) -> tuple[str, ...]:
        """Return the names of a feature's coordinates, or none if this source lacks it."""

    @abstractmethod
    def unit(self, feature: str, features: Features) -> str: ...

    @abstractmethod
    def measure(self, feature: str, features: Features) -> Measured: ...


class DotScene(Scene):
    """Dots have one feature, their position, and it is used as it is."""

    source: Points

    def __init__(self, points: Points, settings: Settings, cache: Cache) -> None:
        self.source, self.settings, self.cache, self.key = points, settings, cache, points.key
        self.tokens = cache.get((self.key, "dots"), lambda: dot_tokens(points))

    def weights(self, features: Features) -> dict[str, float]:
        return {"position": 1}

    def names(self, feature: str, features: Features) -> tuple[str, ...]:
        return self.source.names if feature == "position" else ()

    def unit(self, feature: str, features: Features) -> str:
        return ""

    def measure(self, feature: str, features: Features) -> Measured:
        return self.cache.get(
            (self.key, "coordinates"),
            lambda: _users_values(self.source.coordinates.T, self.tokens, "the points"),
        )


class ImageScene(Scene):
    source: Image

    def __init__(self, image: Image, settings: Settings, cache: Cache) -> None:
        self.source, self.cache = image, cache
        self.maps = Maps(image, settings.levels, cache)
        self.tokens, resolved = image_tokens(self.maps, settings.chosen_tokens)
        self.settings = settings.replace(tokens=resolved, levels=self.maps.levels)
        self.key = self.maps.key, resolved

    def weights(self, features: Features) -> dict[str, float]:
        return features.weights

    def names(self, feature: str, features: Features) -> tuple[str, ...]:
        if feature == "color":
            if self.maps.rgb and features.color_space != "channels":
                return _COLOR_NAMES[features.color_space]
            if self.source.channel_count == 1:
                return ("grey",)
            return tuple(f"channel {number}" for number in self.maps.channel_numbers)
        if feature == "extra":
            count = 0 if self.source.extra is None else self.source.extra.shape[2]
            return tuple(f"extra {index + 1}" for index in range(count))
        return (
            () if feature == "motion" and self.source.next_frame is None else _FIXED_NAMES[feature]
        )

    def unit(self, feature: str, features: Features) -> str:
        perceptual = self.maps.rgb and features.color_space in ("lab", "ab", "luv")
        if feature in ("color", "intensity"):
            return "" if perceptual else "%"
        return _UNITS.get(feature, "")

    def measure(self, feature: str, features: Features) -> Measured:
        def compute() -> Measured:
            if feature == "extra":
                assert self.source.extra is not None
                return _users_values(np.moveaxis(self.source.extra, 2, 0), self.tokens, "extra")
            planes = self._planes(feature, features)
            return Measured(planes, np.zeros(len(planes)))

        if self.tokens.count == np.prod(self.tokens.shape) and feature not in ("position", "extra"):
            return compute()  # A view of a cached map. Keeping it would hold the map past its turn.
        depends_on = features.color_space if feature == "color" else features.texture_scale
        return self.cache.get((self.key, feature, depends_on), compute)

    def _planes(self, feature: str, features: Features) -> Floats:
        if feature == "position":
            return self.tokens.positions()
        if feature in ("size", "orientation") and isinstance(self.tokens, Regions):
            shapes = self.cache.get((self.key, "shapes"), lambda: shape_planes(self.tokens))
            return shapes[:1] if feature == "size" else shapes[1:]
        maps, scale = self.maps, features.texture_scale
        sources: dict[str, Callable[[], Floats]] = {
            "color": lambda: self._color(features.color_space),
            "intensity": maps.lightness,
            "texture": lambda: maps.texture(scale),
            "motion": maps.flow,
            "size": lambda: maps.local_scale(scale),
            "orientation": lambda: maps.direction(scale),
        }
        return self.tokens.pool(sources[feature]())

    def _color(self, space: str) -> Floats:
        maps = self.maps
        if not maps.rgb or space in ("rgb", "channels"):
            return maps.channels()
        if space in ("lab", "ab"):
            return maps.appearance()[space == "ab" :]
        return maps.luv() if space == "luv" else maps.hsv()


def build_scene(source: Source, settings: Settings, cache: Cache) -> Scene:
    if isinstance(source, Points):
        return DotScene(source, settings, cache)
    return ImageScene(source, settings, cache)


def _users_values(values: Array, tokens: Tokens, name: str) -> Measured:
    """Bring numbers to float32. Those far from zero, such as dates, move to it first."""
    finite = np.isfinite(values)
    origins, widest = np.zeros(len(values)), 0.0
    shifted = np.empty(values.shape, np.float32)
    for index, (plane, is_finite) in enumerate(zip(values, finite, strict=True)):
        known = plane[is_finite]
        low, high = (float(known.min()), float(known.max())) if known.size else (0, 0)
        widest = max(widest, high - low)
        if widest > 1e14:
            break
        origins[index] = low if abs(low) > 16 * (high - low) else 0
        shifted[index] = np.where(is_finite, plane.astype(np.float64) - origins[index], 0)
    if widest > 1e14 or 0 < widest < 1e-12:
        raise Error(f"{name} must span between 1e-12 and 1e14, not {widest:.3g}; rescale them")
    return Measured(tokens.pool(shifted), origins)
