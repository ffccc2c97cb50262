"""The parts of the settings, and their parameters by name.

Each part has names of its own. A parameter is "part.name", or just "name" where only one of the
parts in force uses it.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from segviewer.core.errors import Error
from segviewer.settings import registry
from segviewer.settings.declaration import Parameter, Parameters, declared
from segviewer.settings.features import Features
from segviewer.settings.levels import Levels
from segviewer.settings.merging import Merging
from segviewer.settings.tokens import TOKENS
from segviewer.settings.whole import Settings

# Each part of the settings, with the groups that it can be.
PARTS: dict[str, tuple[type[Parameters], ...]] = {
    "method": tuple(registry.methods().values()),
    "tokens": tuple(TOKENS.values()),
    "features": (Features,),
    "merging": (Merging,),
    "levels": (Levels,),
}


def part_of(settings: Settings, part: str) -> Parameters:
    """Return the group that is in force for a part, whatever "auto" stands for."""
    if part == "merging":
        return settings.chosen_merging or Merging()
    group: Parameters = settings.chosen_tokens if part == "tokens" else vars(settings)[part]
    return group


def usual_group(settings: Settings, part: str) -> Parameters:
    """Return a part's defaults, under the present method and kind of token."""
    if part == "merging":
        return settings.method.usual_merging() or Merging()
    return type(part_of(settings, part))()


def _owners(settings: Settings, name: str) -> list[str]:
    """Return the parts that a name could belong to."""
    prefix, _, bare = name.rpartition(".")
    groups = {part: part_of(settings, part) for part in PARTS if prefix in ("", part)}
    owners = [part for part, group in groups.items() if bare in declared(type(group))]
    if len(owners) > 1:
        return [part for part in owners if bare not in groups[part].unused()] or owners
    return owners


def find_parameter(settings: Settings, name: str) -> tuple[str, Parameter]:
    """Return the part that a name belongs to under these settings, and its declaration."""
    owners, bare = _owners(settings, name), name.rpartition(".")[2]
    if len(owners) == 1:
        return owners[0], declared(type(part_of(settings, owners[0])))[bare]
    if owners:
        raise Error(
            f"{name} could mean {' or '.join(f'{part}.{name}' for part in owners)}; say which"
        )
    for part, models in PARTS.items():
        titles = [model.title for model in models if bare in declared(model)]
        if titles and name in (bare, f"{part}.{bare}"):
            chosen = part_of(settings, part).title
            raise Error(f"{bare} is for {' and '.join(titles)}, not for {chosen}")
    raise Error(f'there is no parameter "{name}"')


def parameters_in_force(settings: Settings) -> dict[str, Parameter]:
    """Return every parameter of these settings, under the shortest name that means it."""
    each = [
        (part, one) for part in PARTS for one in declared(type(part_of(settings, part))).values()
    ]
    counts = Counter(one.name for _, one in each)
    found = {}
    for part, one in each:
        if counts[one.name] > 1 and _owners(settings, one.name) != [part]:
            one = replace(one, name=f"{part}.{one.name}")
        found[one.name] = one
    return found


def with_values(settings: Settings, values: Mapping[str, Any]) -> Settings:
    """Change parameters by name, whichever part each belongs to."""
    changes: dict[str, dict[str, Any]] = {part: {} for part in PARTS}
    for name, value in values.items():
        part, parameter = find_parameter(settings, name)
        changes[part][parameter.name] = value
    for part, changed in changes.items():  # In order, as the usual merging follows the method.
        if changed:
            settings = settings.replace(**{part: part_of(settings, part).replace(**changed)})
    return settings


def value_of(settings: Settings, name: str) -> Any:
    part, parameter = find_parameter(settings, name)
    return vars(part_of(settings, part))[parameter.name]


def why_unused(settings: Settings, name: str) -> str | None:
    """Return why a parameter has no effect under these settings, if it has none."""
    part, parameter = find_parameter(settings, name)
    feature = sigma_feature(parameter.name)
    if feature and feature not in settings.features.weights:
        return f"{registry.features()[feature].title} is off."
    return part_of(settings, part).unused().get(parameter.name)


def sigma_feature(name: str) -> str | None:
    """Return the feature that a parameter is the σ of."""
    return next((feature for feature in registry.features() if name == f"sigma_{feature}"), None)


def axes_of(settings: Settings) -> object:
    """Stands for the axes of the feature space: it changes when they do."""
    features = settings.features
    choices = [
        value
        for name in features.weights
        for own, value in features.feature(name)
        if own in declared(Features) and declared(Features)[own].kind is not float
    ]
    return tuple(features.weights), choices, features.only, settings.levels.channels
