"""Keeps settings coherent as they, or the source under them, change."""

from collections.abc import Mapping
from typing import Any

from segviewer.core.sources import Image, Points, Source
from segviewer.features.obstacles import without_obstacles
from segviewer.settings.declaration import declared
from segviewer.settings.methods import Method
from segviewer.settings.parts import axes_of, with_values
from segviewer.settings.registry import methods
from segviewer.settings.whole import Settings


def changed(settings: Settings, values: Mapping[str, Any]) -> Settings:
    after = with_values(settings, values)
    if settings.method.is_fitted and after.method.places != settings.method.places:
        after = with_values(settings.replace(method=settings.method.without_places()), values)
    return consistent(settings, after)


def consistent(before: Settings, after: Settings) -> Settings:
    """If the axes of the feature space change, drop what was given for the old ones."""
    if axes_of(before) == axes_of(after):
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
    count, own = (
        vars(settings.method).get(settings.method.count_parameter or ""),
        method.count_parameter,
    )
    if isinstance(source, Points) and own and count and declared(type(method))[own].admits(count):
        return method.replace(**{own: count})
    return method


def _layout(source: Source) -> object:
    if isinstance(source, Image):
        return source.channel_count, source.rgb, source.pixels.dtype
    return source.coordinates.shape[1]


def without_axes(settings: Settings, keep_only: bool = False) -> Settings:
    """Drop what was given for particular axes of the feature space."""
    features = settings.features if keep_only else settings.features.replace(only=None)
    return settings.replace(method=settings.method.without_places(), features=features)
