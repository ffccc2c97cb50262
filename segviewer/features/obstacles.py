"""Choices that make no sense for a source. The pipeline refuses them; the panel greys them."""

from segviewer.core.errors import Error
from segviewer.core.sources import Image, Source
from segviewer.maps.levels import is_rgb
from segviewer.settings.declaration import declared
from segviewer.settings.features import FEATURE_NAMES, Features
from segviewer.settings.merging import Merging
from segviewer.settings.tokens import Blobs
from segviewer.settings.whole import Settings

# A part of the settings, one of its parameters, and the value meant (None for any that is on).
Option = tuple[str, str, str | None]


def obstacles(source: Source, settings: Settings) -> dict[Option, str]:
    if not isinstance(source, Image):
        only_position = "dots have only their coordinates, which are used as they are"
        no_image = "dots do not lie in an image"
        features = [name for name in FEATURE_NAMES if name not in ("color", "position")]
        return {
            **{("features", name, None): only_position for name in features},
            **{("merging", name, None): no_image for name in declared(Merging)},
            ("method", "spatial_bandwidth", None): no_image,
            ("method", "sigma_contour", None): no_image,
            ("method", "graph", "adjacent"): "dots do not touch each other",
        }
    found: dict[Option, str] = {}
    if source.next_frame is None:
        found["features", "motion", None] = "this image has no next frame"
    if source.extra is None:
        found["features", "extra", None] = "this image has no extra features"
    if not is_rgb(source, settings.levels) and settings.features.color:
        found["features", "color_space", "ab"] = "this image is not RGB, so it has no a*b* plane"
    if isinstance(settings.chosen_tokens, Blobs):
        found["method", "graph", "adjacent"] = "blobs do not touch each other"
    return found


def refuse_obstacles(source: Source, settings: Settings) -> None:
    for (part, name, value), reason in obstacles(source, settings).items():
        chosen = getattr(getattr(settings, part), name, None)
        is_on = chosen is not None if name == "detail" else chosen  # A detail of 0 is on.
        if chosen == value if value else is_on:
            raise Error(f"{name}={chosen!r} cannot be used: {reason}")
    if not isinstance(source, Image):
        if settings.tokens != "auto":
            raise Error(f"{settings.tokens.name} cannot be used: each dot is a token already")
    elif not settings.features.weights:
        raise Error("every feature is off; give at least one a weight above 0")


def without_obstacles(source: Source, settings: Settings) -> Settings:
    """Return settings that carry over to a new source: what it cannot have is reset."""
    if not isinstance(source, Image):
        settings = settings.replace(tokens="auto", features=Features(), merging="auto")
    for part, name, value in obstacles(source, settings):
        group = getattr(settings, part)
        if hasattr(group, name) and value in (None, getattr(group, name)):
            default = type(group).model_fields[name].default
            settings = settings.replace(**{part: group.replace(**{name: default})})
    if not settings.features.weights:
        settings = settings.replace(features=settings.features.replace(color=1))
    return settings
