"""The parts of the settings, and their parameters by bare name."""

from collections.abc import Mapping
from typing import Any

from segviewer.core.errors import Error
from segviewer.settings.declaration import Parameters, declared
from segviewer.settings.features import FEATURE_NAMES, Features
from segviewer.settings.levels import Levels
from segviewer.settings.merging import Merging
from segviewer.settings.registry import methods
from segviewer.settings.tokens import TOKENS
from segviewer.settings.whole import Settings

# Each part of the settings, with the groups that it can be. No two parts share a parameter's name.
PARTS: dict[str, tuple[type[Parameters], ...]] = {
    "method": tuple(methods().values()),
    "tokens": tuple(TOKENS.values()),
    "features": (Features,),
    "merging": (Merging,),
    "levels": (Levels,),
}


def part_of(settings: Settings, part: str) -> Parameters:
    """Return the group that is in force for a part, whatever "auto" stands for."""
    if part == "merging":
        return settings.chosen_merging or Merging()
    group: Parameters = settings.chosen_tokens if part == "tokens" else getattr(settings, part)
    return group


def usual_group(settings: Settings, part: str) -> Parameters:
    """Return a part's defaults, under the present method and kind of token."""
    if part == "merging":
        return settings.method.usual_merging() or Merging()
    return type(part_of(settings, part))()


def with_values(settings: Settings, values: Mapping[str, Any]) -> Settings:
    """Change parameters by their bare names, whichever part each belongs to."""
    left = dict(values)
    for part, models in PARTS.items():
        group = part_of(settings, part)
        changes = {name: left.pop(name) for name in declared(type(group)) if name in left}
        if changes:
            settings = settings.replace(**{part: group.replace(**changes)})
        for name in left:
            if owners := [model.title for model in models if name in declared(model)]:
                raise Error(f"{name} is for {' and '.join(owners)}, not for {group.title}")
    if left:
        raise Error(f'there is no parameter "{min(left)}"')
    return settings


def value_of(settings: Settings, name: str) -> Any:
    groups = (part_of(settings, part) for part in PARTS)
    return next(getattr(group, name) for group in groups if name in declared(type(group)))


def sigma_feature(name: str) -> str | None:
    """Return the feature that a parameter is the σ of. It has no effect while that is off."""
    return next((feature for feature in FEATURE_NAMES if name == f"sigma_{feature}"), None)
