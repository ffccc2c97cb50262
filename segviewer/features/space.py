"""The feature space: every token as a weighted point."""

import copy
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from segviewer.core.arrays import (
    SPREAD_SAMPLE,
    Array,
    Doubles,
    Floats,
    rounded,
    sample_indices,
    spread,
)
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.limits import check_memory
from segviewer.core.sources import Points
from segviewer.core.work import TOKENS_PER_CHUNK, map_chunks
from segviewer.features.measured import Measured
from segviewer.features.scene import DotScene, Scene
from segviewer.settings.features import Features
from segviewer.settings.whole import Settings
from segviewer.tokens.sets import Tokens

_WEAKEST_COLOR = 10.0


@dataclass(frozen=True)
class Axis:
    """One coordinate. A point's place on it is (value − origin) × factor."""

    name: str
    feature: str
    unit: str
    factor: float
    origin: float


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """Every token as a point. `planes` is (axes, tokens), weighted, so distance is Euclidean."""

    scene: Scene
    planes: Floats
    axes: tuple[Axis, ...]
    features: Features

    @property
    def tokens(self) -> Tokens:
        return self.scene.tokens

    @property
    def key(self) -> Hashable:
        return self.scene.key, self.features

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(axis.name for axis in self.axes)

    @cached_property
    def spread(self) -> float:
        reach = _reach(self.scene) * self.factors.max()
        return self.scene.cache.get((self.key, "spread"), lambda: spread(self.planes, reach))

    @cached_property
    def factors(self) -> Doubles:
        return np.array([axis.factor for axis in self.axes])

    def unweighted(self, points: Array) -> Doubles:
        """Turn places in this space, (..., axes), into values in the features' own units."""
        return np.asarray(points / self.factors + [axis.origin for axis in self.axes])

    def weighted(self, values: Array) -> Doubles:
        return np.asarray((values - np.array([axis.origin for axis in self.axes])) * self.factors)

    def of_tokens(self, tokens: Tokens) -> "FeatureSpace":
        """Measure the same features, at the same scales, for other tokens of the same source."""
        if tokens is self.tokens:
            return self
        scene = copy.copy(self.scene)
        scene.tokens, scene.key = tokens, object()
        return build_space(scene, self.features)

    def axes_by_feature(self) -> dict[str, slice]:
        features = [axis.feature for axis in self.axes]
        return {
            f: slice(features.index(f), features.index(f) + features.count(f)) for f in features
        }

    def shares(self) -> dict[str, float]:
        """Return each feature's share of the mean squared distance between two tokens."""
        squares = {f: spread(self.planes[axes]) ** 2 for f, axes in self.axes_by_feature().items()}
        return {
            feature: square / (sum(squares.values()) or 1) for feature, square in squares.items()
        }


def build_space(scene: Scene, features: Features) -> FeatureSpace:
    axes: list[Axis] = []
    parts: list[tuple[Measured, int]] = []
    scales = dict(features.scales)
    for feature, weight in scene.weights(features).items():
        features = scene.resolved(feature, features)
        measured = scene.measure(feature, features)
        factor = weight
        if feature in scales and scene.tokens.kind.in_image:
            if scales[feature] == "auto":
                key = scene.key, "scale", features.feature(feature), features.feature("color")
                find = partial(_scale, scene, feature, features, measured)
                scales[feature] = scene.cache.get(key, find)
            factor *= scales[feature]
        unit = scene.unit(feature, features)
        names = scene.names(feature, features)
        for index, (name, origin) in enumerate(zip(names, measured.origins, strict=True)):
            if features.only is None or name in features.only:
                axes.append(Axis(name, feature, unit, factor, origin))
                parts.append((measured, index))
    if missing := set(features.only or ()) - {axis.name for axis in axes}:
        raise Error(f"only names {sorted(missing)[0]!r}, which no feature that is on has")

    resolved = features.replace(scales=scales)
    is_as_measured = all(axis.feature == feature and axis.factor == 1 for axis in axes)
    if is_as_measured and measured.planes is not None and len(parts) == len(measured.planes):
        return FeatureSpace(scene, measured.planes, tuple(axes), resolved)

    def stack() -> Floats:
        size = len(parts), scene.tokens.count
        way_out = "Turn some features off, or use superpixels."
        check_memory(4 * size[0] * size[1], f"{size[0]} features of {size[1]:,} tokens", way_out)
        planes = np.empty(size, np.float32)

        def weigh(start: int, stop: int) -> None:
            for at in range(start, stop):
                parts[at][0].weigh(parts[at][1], axes[at].factor, planes[at])

        map_chunks(weigh, size[0], max(1, 16 * TOKENS_PER_CHUNK // max(size[1], 1)))
        return planes

    planes = scene.cache.get((scene.key, "space", resolved), stack)
    return FeatureSpace(scene, planes, tuple(axes), resolved)


def space_of_points(points: Array) -> FeatureSpace:
    """Return (points, axes) as a space of its own, for a method to run on."""
    return build_space(DotScene(Points(points), Settings(), Cache()), Features())


def _reach(scene: Scene) -> float:
    """Bright spots that had no say in the levels lie past this, and have none in a spread."""
    return 150 if scene.tokens.kind.in_image and scene.settings.levels.outliers else np.inf


def _scale(scene: Scene, feature: str, features: Features, measured: Measured) -> float:
    """Return the factor that gives a feature the spread that colour has among these tokens."""
    sample = sample_indices(scene.tokens.count, SPREAD_SAMPLE)
    own = spread(measured.sample(sample))
    if own == 0:
        return 1.0
    colors = scene.measure("color", features).sample(sample)
    target = max(spread(colors, _reach(scene)), _WEAKEST_COLOR)
    return rounded(target / max(own, features.feature(feature).noise))
