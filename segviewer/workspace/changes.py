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
        after = with_values(without_axes(settings, keep_only=True), values)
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
        settings = with_method(Settings(), type(settings.method)())
    return without_obstacles(new, settings)


def with_method(settings: Settings, method: Method) -> Settings:
    """Classes go with the model that they named, and features with the method that added them."""
    weights = dict.fromkeys(settings.method.added_features, 0.0)
    weights |= {name: settings.features.weights.get(name, 1) for name in method.added_features}
    classes = () if settings.method.is_fitted else settings.classes
    features = settings.features.replace(**weights)
    if method.added_features:
        features = features.replace(only=None)
    return settings.replace(method=method, features=features, classes=classes)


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
    classes = () if settings.method.is_fitted else settings.classes
    method = settings.method.without_places()
    return settings.replace(method=method, features=features, classes=classes)
