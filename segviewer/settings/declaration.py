"""How a parameter is declared, once, for the panel, the command line, saved files and the docs."""

import difflib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, Self, TypeAlias, Union, get_args, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from segviewer.core.errors import Error

Auto: TypeAlias = Literal["auto"]


@dataclass(frozen=True)
class About:
    """What people are told about a parameter. It goes in the field's `Annotated` type."""

    label: str
    help: str
    limits: tuple[float, float] | None = None
    slider: tuple[float, float] | None = None  # The useful part of the limits.
    unit: str = ""
    when_on: float | None = None  # The value taken on being switched on.
    advanced: bool = False
    choice_labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Parameter:
    """A declared parameter: its `About`, and what its type annotation says."""

    name: str
    about: About
    default: object
    kind: type  # bool, int, float, str for a choice, or tuple for a list.
    choices: tuple[str, ...]
    allows_auto: bool
    allows_off: bool

    @property
    def labels(self) -> dict[str, str]:
        """What people call each choice."""
        return dict(zip(self.choices, self.about.choice_labels or self.choices, strict=True))

    @property
    def accepted(self) -> str:
        """The accepted values, in words."""
        if self.about.limits and self.kind is not tuple:
            low, high = (
                f"{end:,}" if self.kind is int else f"{end:g}" for end in self.about.limits
            )
            options = [f"a {'whole ' if self.kind is int else ''}number from {low} to {high}"]
        elif self.choices:
            options = [f'"{choice}"' for choice in self.choices]
        else:
            options = ["true or false" if self.kind is bool else f"a list of {self.about.unit}"]
        options += ['"auto"'] * self.allows_auto + ["None (off)"] * self.allows_off
        return " or ".join(filter(None, [", ".join(options[:-1]), options[-1]]))

    def admits(self, value: object) -> bool:
        if isinstance(value, int | float) and self.about.limits:
            return self.about.limits[0] <= value <= self.about.limits[1]
        return value != ()


class Parameters(BaseModel):
    """A frozen, keyword-only group of parameters that raises `Error` for anything wrong."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    title: ClassVar[str]

    def replace(self, **changes: Any) -> Self:
        """Return a validated copy with some values changed."""
        return type(self)(**dict(self) | changes)

    def unused(self) -> dict[str, str]:
        """Return the parameters that have no effect just now, each with the reason."""
        return {}

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        fields = type(self).model_fields
        return ((name, value) for name, value in self if value != fields[name].default)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_names(cls, values: Any) -> Any:
        for name in values if isinstance(values, dict) else ():
            if name not in cls.model_fields:
                known = [known for known in cls.model_fields if known != "name"]
                close = difflib.get_close_matches(str(name), known, n=1)
                hint = f'Did you mean "{close[0]}"?' if close else f"It has: {', '.join(known)}."
                raise Error(f'{cls.__name__} has no parameter "{name}". {hint}')
        return values

    @field_validator("*", mode="wrap")
    @classmethod
    def _explain_bad_value(
        cls, given: Any, parse: Callable[[Any], Any], info: ValidationInfo
    ) -> Any:
        name = str(info.field_name)
        parameter = declared(cls).get(name)
        try:
            value = parse(given.tolist() if hasattr(given, "tolist") else given)
        except ValidationError:
            pass
        else:
            if parameter is None:
                return value
            if parameter.admits(value) and (parameter.kind is bool or not isinstance(given, bool)):
                return value
        accepted = parameter.accepted if parameter else cls.model_fields[name].description
        raise Error(f"{name} must be {accepted or 'left as it is'}, not {given!r}")


def is_wide(low: float, high: float) -> bool:
    """Whether a range is better slid along, or searched, on a logarithmic scale."""
    return low > 0 and high >= 20 * low


@cache
def declared(model: type[Parameters]) -> dict[str, Parameter]:
    """Return the parameters of a group that carry an `About`."""
    parameters = {}
    for name, field in model.model_fields.items():
        for about in (item for item in field.metadata if isinstance(item, About)):
            is_union = get_origin(field.annotation) in (Union, UnionType)
            options = get_args(field.annotation) if is_union else (field.annotation,)
            words = [
                w for option in options if get_origin(option) is Literal for w in get_args(option)
            ]
            first: Any = get_origin(options[0]) or options[0]
            is_choice = first is Literal
            parameters[name] = Parameter(
                name=name,
                about=about,
                default=field.default,
                kind=str if is_choice else first,
                choices=tuple(words) if is_choice else (),
                allows_auto="auto" in words and not is_choice,
                allows_off=NoneType in options,
            )
    return parameters
