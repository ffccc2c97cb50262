"""Choices that make no sense for a source. The pipeline refuses them; the panel greys them."""

from segviewer.core.errors import Error
from segviewer.core.sources import Image, Source
from segviewer.settings import registry
from segviewer.settings.declaration import declared
from segviewer.settings.features import Features
from segviewer.settings.parts import part_of
from segviewer.settings.whole import Settings

# A part of the settings, one of its parameters, and the value meant (None for any that is on).
Option = tuple[str, str, str | None]


def obstacles(source: Source, settings: Settings) -> dict[Option, str]:
    refused = settings.method.obstacles(isinstance(source, Image), settings)
    found: dict[Option, str] = {("method", *option): why for option, why in refused.items()}
    if isinstance(source, Image):
        for name in registry.features():
            refused = settings.features.feature(name).obstacles(source, settings)
            found |= {("features", *option): why for option, why in refused.items()}
        return found
    for name in registry.features().keys() - {"color", "position"}:
        found["features", name, None] = (
            "dots have only their coordinates, which are used as they are"
        )
    for part in "method", "merging":
        for name, parameter in declared(type(part_of(settings, part))).items():
            if part == "merging" or parameter.about.needs_image:
                found[part, name, None] = "dots do not lie in an image"
    return found


def _ruled_out(source: Source, settings: Settings) -> dict[Option, str]:
    """Return the obstacles that these settings run into."""
    found = {}
    for (part, name, value), reason in obstacles(source, settings).items():
        group = part_of(settings, part)
        chosen, default = dict(group)[name], declared(type(group))[name].default
        if chosen == value if value else chosen != default:
            found[part, name, value] = f"{name}={chosen!r} cannot be used: {reason}"
    return found


def refuse_obstacles(source: Source, settings: Settings) -> None:
    for reason in _ruled_out(source, settings).values():
        raise Error(reason)
    if not isinstance(source, Image):
        if settings.tokens != "auto":
            raise Error(f"{settings.tokens.name} cannot be used: each dot is a token already")
    elif not settings.features.weights:
        raise Error("every feature is off; give at least one a weight above 0")


def without_obstacles(source: Source, settings: Settings) -> Settings:
    """Return settings that carry over to a new source: what it cannot have is reset."""
    if not isinstance(source, Image):
        settings = settings.replace(tokens="auto", features=Features(), merging="auto")
    for part, name, _ in _ruled_out(source, settings):
        group = part_of(settings, part)
        reset = group.replace(**{name: declared(type(group))[name].default})
        settings = settings.replace(**{part: reset})
    if not settings.features.weights:
        settings = settings.replace(features=settings.features.replace(color=1))
    return settings
