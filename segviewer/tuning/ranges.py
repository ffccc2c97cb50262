"""Which parameters can be varied, and over what. It all comes from their declarations."""

from dataclasses import dataclass
from typing import Any

from segviewer.core.errors import Error
from segviewer.settings import registry
from segviewer.settings.declaration import Parameter, is_wide
from segviewer.settings.flags import parse_value
from segviewer.settings.parts import (
    find_parameter,
    parameters_in_force,
    value_of,
    why_unused,
    with_values,
)
from segviewer.settings.whole import Settings


@dataclass(frozen=True)
class Range:
    """The values that one parameter may take: `choices`, or else numbers from `low` to `high`."""

    parameter: Parameter
    low: float = 0
    high: float = 0
    choices: tuple[Any, ...] = ()

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def is_logarithmic(self) -> bool:
        return is_wide(self.low, self.high)

    @property
    def text(self) -> str:
        """The form that `parse_range` reads."""
        return ",".join(map(str, self.choices)) or f"{self.low:g}:{self.high:g}"

    def __contains__(self, value: object) -> bool:
        if self.choices:
            return value in self.choices
        return isinstance(value, int | float) and self.low <= value <= self.high

    def spaced(self, count: int) -> tuple[Any, ...]:
        """Return the choices, or up to `count` different values from one end to the other."""
        if self.choices:
            return self.choices
        low, high, whole = self.low, self.high, self.parameter.kind is int
        if whole and high - low < count:
            return tuple(range(int(low), int(high) + 1))
        shares = (index / max(count - 1, 1) for index in range(count))
        values = (
            low * (high / low) ** share if self.is_logarithmic else low + (high - low) * share
            for share in shares
        )
        return tuple(dict.fromkeys(round(v) if whole else float(f"{v:.3g}") for v in values))


def variable_parameters(settings: Settings) -> dict[str, Parameter]:
    """Return the parameters that have a range and an effect, under these settings."""
    return {
        name: parameter
        for name, parameter in parameters_in_force(settings).items()
        if parameter.kind is not tuple
        and find_parameter(settings, name)[0] != "levels"
        and not why_unused(settings, name)
    }


def usual_parameters(
    settings: Settings, is_rgb: bool = True, by_objects: bool = False
) -> list[str]:
    """Return what a search varies unless told: the main numbers that are switched on."""
    # Weights matter only against each other, and in a graph they are only switches.
    weights = list(settings.features.weights)[1:] if settings.method.uses_weights else []
    names = [
        name
        for name, parameter in variable_parameters(settings).items()
        if parameter.kind in (int, float)
        and not parameter.about.advanced
        and parameter.about.searched
        and value_of(settings, name) is not None
        and (name in weights or name not in registry.features())
    ]
    if by_objects and settings.chosen_tokens.are_objects:  # Sorting them changes no object.
        return [name for name in names if find_parameter(settings, name)[0] == "tokens"]
    has_color = is_rgb and settings.features.color and not settings.features.only
    return names + ["color_space"] * bool(has_color)


def usual_range(parameter: Parameter) -> Range:
    if parameter.kind is bool or parameter.choices:
        return Range(parameter, choices=parameter.choices or (False, True))
    ends = parameter.about.slider or parameter.about.limits
    assert ends is not None
    return Range(parameter, *ends)


def parse_range(text: str, settings: Settings) -> Range:
    """Read "NAME" for its usual range, "NAME=LOW:HIGH", or "NAME=A,B,C"."""
    name, _, given = text.partition("=")
    name = name.strip().replace("-", "_")
    if (parameter := variable_parameters(settings).get(name)) is None:
        raise Error(
            f'"{name}" cannot be varied here; these can: {", ".join(variable_parameters(settings))}'
        )
    if not given:
        return usual_range(parameter)

    def checked(word: str) -> Any:
        return value_of(with_values(settings, {name: parse_value(parameter, word.strip())}), name)

    if ":" not in given:
        return Range(parameter, choices=tuple(dict.fromkeys(map(checked, given.split(",")))))
    low, high = map(checked, given.split(":", 1))
    if not all(type(end) in (int, float) for end in (low, high)) or low >= high:
        raise Error(f"the range of {name} must be two numbers, the lower first, not {given}")
    return Range(parameter, low, high)
