"""Settings as command-line flags: one for each declared parameter."""

import json
from collections.abc import Mapping
from typing import Any

from segviewer.core.errors import Error
from segviewer.settings.declaration import Parameter, Parameters, declared
from segviewer.settings.features import Features, Levels
from segviewer.settings.merging import Merging
from segviewer.settings.methods import METHODS
from segviewer.settings.tokens import TOKENS
from segviewer.settings.whole import Settings

# Each part of the settings, with the groups that it can be. No two parts share a parameter's name.
PARTS: dict[str, tuple[type[Parameters], ...]] = {
    "method": tuple(METHODS.values()),
    "tokens": tuple(TOKENS.values()),
    "features": (Features,),
    "merging": (Merging,),
    "levels": (Levels,),
}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def part_of(settings: Settings, part: str) -> Parameters:
    """Return the group that is in force for a part, whatever "auto" stands for."""
    if part == "merging":
        return settings.chosen_merging or Merging()
    group: Parameters = settings.chosen_tokens if part == "tokens" else getattr(settings, part)
    return group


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


def parse_value(parameter: Parameter, text: str) -> Any:
    """Turn a flag's text into a value. The parameter's group validates it."""
    if parameter.allows_off and text.lower() in ("off", "none"):
        return None
    if parameter.kind is not tuple:
        return text
    try:
        items = json.loads(f"[{text}]")
    except json.JSONDecodeError:
        return [word.strip() for word in text.split(",")]
    return items[0] if len(items) == 1 and isinstance(items[0], list) else items


def as_flags(settings: Settings) -> list[str]:
    """Return the words that make these settings on the command line."""
    words = ["--method", settings.method.name]
    if settings.tokens != "auto":
        words += ["--tokens", settings.tokens.name]
    baseline = Settings(method=settings.method)
    for part in PARTS:
        group = part_of(settings, part)
        usual = part_of(baseline, part) if part == "merging" else type(group)()
        for name in declared(type(group)):
            if (value := getattr(group, name)) != getattr(usual, name):
                text = (
                    "off"
                    if value is None
                    else value
                    if isinstance(value, str)
                    else json.dumps(value)
                )
                words += [f"{flag(name)}={text}"] if text[0] == "-" else [flag(name), text]
    if scales := settings.features.scales.model_dump(exclude_defaults=True):
        words += ["--scales", json.dumps(scales)]
    return words
