"""Settings as command-line flags: one for each declared parameter."""

import json
from collections.abc import Mapping
from typing import Any

from segviewer.core.errors import Error
from segviewer.settings import registry
from segviewer.settings.declaration import Parameter, Parameters
from segviewer.settings.parts import (
    axes_of,
    find_parameter,
    parameters_in_force,
    usual_group,
    value_of,
    why_unused,
    with_values,
)
from segviewer.settings.whole import Settings


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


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


def with_flags(settings: Settings, texts: Mapping[str, str]) -> Settings:
    """Apply flags' texts, by parameter. A flag that would have no effect is refused."""
    values = {
        name: parse_value(find_parameter(settings, name)[1], text) for name, text in texts.items()
    }
    changed = with_values(settings, values)
    for name in values:
        # Where nothing is random, every seed is honoured.
        is_new = value_of(changed, name) != value_of(settings, name) and name != "seed"
        if is_new and (reason := why_unused(changed, name)):
            raise Error(f"{flag(name)} would have no effect. {reason}")
    places = changed.method.places
    if places and places == settings.method.places and axes_of(changed) != axes_of(settings):
        raise Error(
            "these flags change the axes that the settings' centres were given on; "
            "add --centers off --max-iterations 300 to fit new ones"
        )
    return changed


def as_flags(settings: Settings) -> list[str]:
    """Return the words that make these settings on the command line."""
    words = ["--method", settings.method.name]
    if settings.tokens != "auto":
        words += ["--tokens", settings.tokens.name]
    for name in parameters_in_force(settings):
        part, parameter = find_parameter(settings, name)
        value, usual = value_of(settings, name), vars(usual_group(settings, part))[parameter.name]
        if value != usual and not why_unused(settings, name):
            # A command's own option, such as --mask, may have a plug-in's bare name.
            full = name if _is_built_in(settings, part, parameter) else f"{part}.{parameter.name}"
            text = _value_text(value)
            words += [f"{flag(full)}={text}"] if text[0] == "-" else [flag(full), text]
    if scales := settings.features.scales.model_dump(exclude_defaults=True):
        words += ["--scales", json.dumps(scales)]
    return words


def _is_built_in(settings: Settings, part: str, parameter: Parameter) -> bool:
    owners: list[type[Parameters]] = [type(settings.method)] if part == "method" else []
    if part == "features":
        owners += [
            model
            for name, model in registry.features().items()
            if parameter.name in (name, *model.model_fields)
        ]
    return all(model.__module__.startswith("segviewer.") for model in owners)


def _value_text(value: object) -> str:
    if value is None:
        return "off"
    return value if isinstance(value, str) else json.dumps(value)
