"""What differs between several settings, in words."""

from collections.abc import Sequence
from typing import Any

from segviewer.settings.declaration import declared
from segviewer.settings.parts import PARTS, part_of
from segviewer.settings.whole import Settings


def differences(each: Sequence[Settings]) -> dict[str, list[Any]]:
    """Return the values that are not the same in all, by label. ... marks one that is absent."""
    tables = [_labelled_values(settings) for settings in each]
    rows = {}
    for label in dict.fromkeys(label for table in tables for label in table):
        entries = [table.get(label, (..., False)) for table in tables]
        values = [value for value, _ in entries]
        if len(set(values)) > 1 and any(is_notable for _, is_notable in entries):
            rows[label] = values
    return rows


def _labelled_values(settings: Settings) -> dict[str, tuple[Any, bool]]:
    """Minor parameters at their defaults are not notable, or two methods would differ in dozens."""
    values: dict[str, tuple[Any, bool]] = {
        "Method": (settings.method.title, True),
        "Tokens": (settings.chosen_tokens.title, True),
    }
    for group in (part_of(settings, part) for part in PARTS):
        for name, parameter in declared(type(group)).items():
            if name not in group.unused():
                value = getattr(group, name)
                is_minor = parameter.about.advanced or value is None
                is_notable = not is_minor or value != parameter.default
                values[parameter.about.label] = parameter.labels.get(value, value), is_notable
    return values
