"""A source cut into tokens, and everything that can be measured for those tokens."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable

import numpy as np

from segviewer.core.arrays import Array, Floats
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Image, Points, Source
from segviewer.features.measured import Enlarged, Measured
from segviewer.maps.catalog import Maps
from segviewer.settings.feature import Feature
from segviewer.settings.features import Features
from segviewer.settings.whole import Settings
from segviewer.tokens.build import dot_tokens, image_tokens
from segviewer.tokens.moments import shape_planes
from segviewer.tokens.sets import Tokens


class Scene(ABC):
    """A source with its tokens, for which any feature can be measured.

    `settings` has the tokens and levels resolved. `key` stands for the tokens in cache keys.
    """

    source: Source
    tokens: Tokens
    settings: Settings
    cache: Cache
    key: Hashable
    notes: tuple[str, ...] = ()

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

    def resolved(self, feature: str, features: Features) -> Features:
        """Fill in what a feature takes from the source, so that it can be applied to another."""
        return features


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
            lambda: users_values(self.source.coordinates.T, self.tokens, "the points"),
        )


class ImageScene(Scene):
    source: Image

    def __init__(self, image: Image, settings: Settings, cache: Cache) -> None:
        self.source, self.cache = image, cache
        self.maps = Maps(image, settings.levels, cache)
        self.tokens, resolved = image_tokens(self.maps, settings.chosen_tokens)
        self.settings = settings.replace(tokens=resolved, levels=self.maps.levels)
        self.key = self.maps.key, resolved
        self.notes = self.maps.notes + self.tokens.notes

    def weights(self, features: Features) -> dict[str, float]:
        return features.weights

    def names(self, feature: str, features: Features) -> tuple[str, ...]:
        return features.feature(feature).names(self)

    def unit(self, feature: str, features: Features) -> str:
        return features.feature(feature).unit_for(self)

    def measure(self, feature: str, features: Features) -> Measured:
        return features.feature(feature).measure(self)

    def resolved(self, feature: str, features: Features) -> Features:
        own = features.feature(feature)
        shared = own.shared_by([self])
        return features if shared is own else features.with_feature(shared)

    def of_tokens(self, feature: Feature, compute: Callable[[], Floats]) -> Measured:
        """Keep a feature's values, (axes, tokens), under its own parameters."""
        return self.cache.get((self.key, feature), lambda: _from_zero(compute()))

    def pooled(self, feature: Feature, cached_planes: Callable[[], Floats]) -> Measured:
        """Give each token the mean of some planes over its pixels."""
        if self._has_every_pixel:
            # A view of a cached map. Keeping it would hold the map past its turn.
            return _from_zero(self.tokens.pool(cached_planes()))
        return self.of_tokens(feature, lambda: self.tokens.pool(cached_planes()))

    def from_planes(self, feature: Feature) -> Measured:
        """Measure a feature by its own planes, which may be smaller than the image."""
        tokens = self.tokens
        if isinstance(known := self.cache.find((self.key, feature)), Measured):
            return known
        small = self._own_planes(feature)
        if small.shape[1:] == tokens.shape:
            return self.pooled(feature, lambda: small)
        enlarged = Enlarged(small, np.zeros(len(small)), tokens.shape)
        if self._has_every_pixel:
            return enlarged
        return self.of_tokens(feature, lambda: enlarged.pooled(tokens))

    @property
    def _has_every_pixel(self) -> bool:
        return self.tokens.kind.on_grid and self.tokens.count == math.prod(self.tokens.shape)

    def _own_planes(self, feature: Feature) -> Floats:
        def compute() -> Floats:
            planes = np.asarray(feature.planes(self.maps), np.float32)
            count = len(feature.names(self))
            if planes.ndim != 3 or len(planes) != count:
                raise Error(
                    f"the feature {feature.name} must give planes of shape ({count}, rows, "
                    f"columns), not {planes.shape}"
                )
            if not all(np.isfinite(plane.sum()) for plane in planes):
                raise Error(f"the feature {feature.name} gave values that are not finite")
            return planes

        return self.maps.cached(feature.title.lower(), feature, compute)

    def moments(self) -> Floats:
        return self.cache.get((self.key, "moments"), lambda: shape_planes(self.tokens))


def build_scene(source: Source, settings: Settings, cache: Cache) -> Scene:
    if isinstance(source, Points):
        return DotScene(source, settings, cache)
    return ImageScene(source, settings, cache)


def _from_zero(planes: Floats) -> Measured:
    return Measured(planes, np.zeros(len(planes)))


def users_values(values: Array, tokens: Tokens, name: str) -> Measured:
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
