"""How a parameter is declared, once, for the panel, the command line, saved files and the docs."""

import difflib
import inspect
import reprlib
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Literal,
    Self,
    TypeAlias,
    Union,
    get_args,
    get_origin,
)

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


# Why a parameter cannot be used, by its name and the choice meant (None for any that is on).
Obstacles: TypeAlias = dict[tuple[str, str | None], str]


@dataclass(frozen=True)
class About:
    """What people are told about a parameter. It goes in the field's `Annotated` type.

    Parameters
    ----------
    label, help : str
        Its name in the panel, and a sentence or two on what it does.
    limits : (float, float), optional
        The lowest and highest numbers that it accepts.
    slider : (float, float), optional
        The useful part of the limits, for its slider and for sweeps.
    unit : str
        "px" marks a length, which a preview scales with the image.
    when_on : float, optional
        The value that it takes on being switched on.
    advanced : bool
        Whether the panel folds it away.
    choice_labels : tuple of str
        What people call each choice of a `Literal`.
    searched : bool
        Whether a search varies it unless told otherwise.
    needs_image : bool
        Whether it is refused for dots.

    Examples
    --------
    >>> from typing import Annotated
    >>> Rounds = Annotated[int, sv.About("Rounds", "How often to refine.", limits=(1, 100))]
    """

    label: str
    help: str
    limits: tuple[float, float] | None = None
    slider: tuple[float, float] | None = None
    unit: str = ""
    when_on: float | None = None
    advanced: bool = False
    choice_labels: tuple[str, ...] = ()
    searched: bool = True
    needs_image: bool = False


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

    @property
    def documentation(self) -> str:
        """Its entry in a docstring."""
        unit = f", in {self.about.unit}" if self.about.unit and self.kind is not tuple else ""
        meaning = textwrap.indent(textwrap.fill(self.about.help, 88), "    ")
        return f"{self.name} : {self.accepted}{unit}; default {self.default!r}\n{meaning}"

    def admits(self, value: object) -> bool:
        if isinstance(value, int | float) and self.about.limits:
            return self.about.limits[0] <= value <= self.about.limits[1]
        return value != ()


if TYPE_CHECKING:
    _Model = BaseModel
else:

    class _OwnNamesOnly(type(BaseModel)):
        """Keeps the dozens of names that pydantic adds out of `help()` and of completions."""

        def __dir__(cls) -> list[str]:
            if cls.__module__.startswith("segviewer.") and declared(cls):
                return ["replace"]  # The rest serves the pipeline.
            hidden = set(dir(BaseModel))
            return [name for name in super().__dir__() if name[0] != "_" and name not in hidden]

    class _Model(BaseModel, metaclass=_OwnNamesOnly): ...


class Parameters(_Model):
    """A frozen, keyword-only group of parameters that raises `Error` for anything wrong."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    title: ClassVar[str]

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        """Give `help()` a plain signature, and a list of parameters from the declarations."""
        shown = {name: field for name, field in cls.model_fields.items() if name != "name"}
        cls.__signature__ = inspect.Signature(
            [
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
                for name, field in shown.items()
            ]
        )
        if cls.__doc__ and declared(cls):
            text, heading, examples = inspect.cleandoc(cls.__doc__).partition("\n\nExamples\n")
            entries = "\n".join(one.documentation for one in declared(cls).values())
            cls.__doc__ = f"{text}\n\nParameters\n----------\n{entries}{heading}{examples}"

    @classmethod
    def summary(cls) -> str:
        """Return the first paragraph of the docstring, on one line."""
        return " ".join((cls.__doc__ or "").strip().partition("\n\n")[0].split())

    def replace(self, **changes: Any) -> Self:
        """Return a validated copy with some values changed."""
        return type(self)(**dict(self) | changes)

    def unused(self) -> dict[str, str]:
        """Return the parameters that have no effect just now, each with the reason."""
        return {}

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        fields = type(self).model_fields
        changed = ((name, value) for name, value in self if value != fields[name].default)
        # Packed numbers, such as a model's, would fill a screen.
        return (
            (name, ... if isinstance(value, str) and len(value) > 400 else value)
            for name, value in changed
        )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_names(cls, values: Any) -> Any:
        for name in values if isinstance(values, dict) else ():
            if name not in cls.model_fields:
                known = [known for known in cls.model_fields if known != "name"]
                shown = str(name)[:60]
                close = difflib.get_close_matches(shown, known, n=1)
                hint = f'Did you mean "{close[0]}"?' if close else f"It has: {', '.join(known)}."
                raise Error(f'{cls.__name__} has no parameter "{shown}". {hint}')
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
        raise Error(f"{name} must be {accepted or 'left as it is'}, not {reprlib.repr(given)}")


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
