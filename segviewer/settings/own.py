"""A function, a generator or an estimator as a method. Its code is never saved."""

import copy
import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar, Literal

from pydantic import create_model, model_serializer

from segviewer.core.errors import Error
from segviewer.settings.declaration import About, declared
from segviewer.settings.methods import Method

Number = bool | int | float


class OwnMethod(Method):
    """What a file keeps of the user's own method: its label and its arguments. It cannot run."""

    title = "My method"
    is_portable = False

    name: Literal["own"] = "own"
    label: str = ""
    arguments: tuple[tuple[str, Number], ...] = ()

    def fit(self, points: Any) -> Any:
        raise Error(
            f"This used a method of your own, “{self.label}”, and saved work never holds code. "
            "Choose it again with Run my method…, or choose another method."
        )

    @property
    def changed_arguments(self) -> dict[str, Number]:
        """The arguments that differ from the defaults in the code."""
        own = declared(type(self))
        values = {name: value for name, value in self if name in own and value != own[name].default}
        return values or dict(self.arguments)

    @model_serializer
    def _without_code(self) -> dict[str, Any]:
        arguments = list(self.changed_arguments.items())
        return {"name": self.name, "label": self.label, "arguments": arguments}


class _Runnable(OwnMethod):
    """The user's own method, with its code.

    `own_method` makes a subclass of this for each piece of code, with its parameters.
    """

    code: ClassVar["_Code"]

    def fit(self, points: Any) -> Any:
        return self.code.call(points, self.changed_arguments)

    def __reduce__(self) -> tuple[Callable[..., OwnMethod], tuple[Any, ...]]:
        return own_method, (self.code.given, self.label, self.changed_arguments)


@dataclass(frozen=True, eq=False)
class _Code:
    given: Any

    @property
    def is_estimator(self) -> bool:
        return hasattr(self.given, "fit_predict")

    def defaults(self) -> dict[str, Any]:
        if self.is_estimator:
            return self.given.get_params() if hasattr(self.given, "get_params") else {}
        try:
            _, *others = inspect.signature(self.given).parameters.values()
        except ValueError:  # Compiled code has no signature, and some functions take nothing.
            return {}
        return {one.name: one.default for one in others if one.kind is not one.POSITIONAL_ONLY}

    def call(self, points: Any, arguments: dict[str, Number]) -> Any:
        if not self.is_estimator:
            return self.given(points, **arguments)
        # The user's own object is fitted, as it would be by hand, unless it is being varied.
        estimator = copy.deepcopy(self.given).set_params(**arguments) if arguments else self.given
        return estimator.fit_predict(points)


def is_own_method(given: object) -> bool:
    return not isinstance(given, type) and (callable(given) or hasattr(given, "fit_predict"))


def own_method(
    given: Any, label: str = "", arguments: dict[str, Number] | None = None
) -> OwnMethod:
    """Wrap some code. Each of its defaults that is a number becomes a parameter.

    Of `arguments`, those that the code no longer accepts are dropped.
    """
    code = _Code(given)
    named = given.func if isinstance(given, partial) else given
    label = label or getattr(named, "__name__", type(named).__name__)
    fields: dict[str, Any] = {
        name: (Annotated[type(default), _about(name, default)], default)
        for name, default in code.defaults().items()
        if type(default) in (bool, int, float) and abs(default) < 1e9 and _is_free(name)
    }
    summary = (inspect.getdoc(named) or "Your own method.").partition("\n\n")[0]
    model = create_model(
        "OwnMethod", __base__=_Runnable, __doc__=summary, label=(str, label), **fields
    )
    model.title, model.code = label, code
    kept = {
        name: value
        for name, value in (arguments or {}).items()
        if name in fields and type(value) is type(fields[name][1])
    }
    return model.model_validate(kept)


def _is_free(name: str) -> bool:
    taken = {"code", *OwnMethod.model_fields, *object.__dir__(OwnMethod())}
    return name not in taken and not name.startswith(("_", "model_"))


def _about(name: str, default: Number) -> About:
    """The code gives no range, so the slider covers the neighbourhood of the default."""
    meaning, reach = f"The argument {name}.", abs(default) or 1
    if isinstance(default, bool):
        return About(name, meaning)
    slider: tuple[float, float] = -4 * reach * (default < 0), 4 * reach
    if default > 0:
        slider = (
            (1, math.ceil(max(4 * reach, 10)))
            if isinstance(default, int)
            else (reach / 10, reach * 10)
        )
    return About(name, meaning, limits=(-(2**31) + 1, 2**31 - 1), slider=slider)
