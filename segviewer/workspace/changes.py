"""Keeps settings coherent as they, or the source under them, change."""

from collections.abc import Mapping
from typing import Any

from segviewer.core.sources import Image, Points, Source
from segviewer.features.obstacles import without_obstacles
from segviewer.methods.kmeans.parameters import KMeans
from segviewer.settings.declaration import declared
from segviewer.settings.methods import Method
from segviewer.settings.parts import with_values
from segviewer.settings.registry import methods
from segviewer.settings.whole import Settings


def changed(settings: Settings, values: Mapping[str, Any]) -> Settings:
    if "centers" in values and not getattr(settings.method, "max_iterations", 1):
        values = {"max_iterations": KMeans().max_iterations, **values}
    return consistent(settings, with_values(settings, values))


def consistent(before: Settings, after: Settings) -> Settings:
    """If the axes of the feature space change, drop what was given for the old ones."""

    def axes(settings: Settings) -> object:
        features = settings.features
        return (
            tuple(features.weights),
            features.color_space,
            features.only,
            settings.levels.channels,
        )

    if axes(before) == axes(after):
        return after
    return without_axes(after, keep_only=before.features.only != after.features.only)


def carried_over(settings: Settings, old: Source | None, new: Source) -> Settings:
    """Keep what suits a new source. Centres and levels suit only one with the same channels."""
    if old is None or _layout(old) != _layout(new):
        settings = without_axes(settings).replace(levels={})
    if old is not None and type(old) is not type(new):  # Lengths in pixels mean nothing to dots.
        settings = Settings(method=type(settings.method)())
    return without_obstacles(new, settings)


def fresh_method(name: str, settings: Settings, source: Source | None) -> Method:
    """A method's defaults. Dots keep their number of clusters, as one can see what it should be."""
    method = methods()[name]()
    count = getattr(settings.method, "k", None) or getattr(settings.method, "regions", None)
    if isinstance(source, Points) and count:
        asked = {
            own: count
            for own, parameter in declared(type(method)).items()
            if own in ("k", "regions") and parameter.admits(count)
        }
        return method.replace(**asked)
    return method


def _layout(source: Source) -> object:
    if isinstance(source, Image):
        return source.channel_count, source.rgb, source.pixels.dtype
    return source.coordinates.shape[1]


def without_axes(settings: Settings, keep_only: bool = False) -> Settings:
    """Drop what was given for particular axes of the feature space."""
    changes: dict[str, Any] = {} if keep_only else {"only": None}
    if getattr(settings.method, "centers", None):
        changes |= {"centers": None, "max_iterations": KMeans().max_iterations}
    return with_values(settings, changes)
