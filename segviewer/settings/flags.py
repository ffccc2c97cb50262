"""Settings as command-line flags: one for each declared parameter."""

import json
from typing import Any

from segviewer.settings.declaration import Parameter, declared
from segviewer.settings.parts import PARTS, part_of, usual_group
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


def as_flags(settings: Settings) -> list[str]:
    """Return the words that make these settings on the command line."""
    words = ["--method", settings.method.name]
    if settings.tokens != "auto":
        words += ["--tokens", settings.tokens.name]
    for part in PARTS:
        group = part_of(settings, part)
        usual = usual_group(settings, part)
        for name in declared(type(group)):
            if (value := getattr(group, name)) != getattr(usual, name):
                text = _value_text(value)
                words += [f"{flag(name)}={text}"] if text[0] == "-" else [flag(name), text]
    if scales := settings.features.scales.model_dump(exclude_defaults=True):
        words += ["--scales", json.dumps(scales)]
    return words


def _value_text(value: object) -> str:
    if value is None:
        return "off"
    return value if isinstance(value, str) else json.dumps(value)
