"""A step's main slider: the one that it names, or else its first control that can be run."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from segviewer.core.errors import Error
from segviewer.core.sources import Image
from segviewer.features.obstacles import without_obstacles
from segviewer.io.lessons import Script
from segviewer.methods.steps import Result
from segviewer.settings.declaration import Parameter
from segviewer.settings.parts import value_of
from segviewer.settings.registry import methods
from segviewer.settings.whole import Settings
from segviewer.tuning.ranges import usual_range, variable_parameters
from segviewer.tuning.reports import value_text
from segviewer.workspace.changes import changed, fresh_method
from segviewer.workspace.comparing import THREE_METHODS

_STOPS = 7
_RATIO = 1.6  # From one stop to the next.


@dataclass(frozen=True)
class Slider:
    """The settings at each stop, by its label. The step's own are at the stop `own`."""

    name: str
    stops: dict[str, Settings]
    own: str = ""


def main_slider(script: Script, settings: Settings, result: Result) -> Slider:
    """Return the slider of a published step, with its stops.

    `result` says what "auto" came to. With nothing to vary, there is only the one stop.
    """
    variable = variable_parameters(settings)
    if script.slider and script.slider.name in variable:
        parameter = variable[script.slider.name]
        return _parameter_slider(parameter, settings, result, script.slider.values)
    for name in script.controls:
        if name == "method":
            return _method_slider(settings, result)
        if name in variable:
            return _parameter_slider(variable[name], settings, result)
    return Slider("", {"": settings})


def _method_slider(settings: Settings, result: Result) -> Slider:
    stops = {}
    for name in THREE_METHODS:
        other = settings.replace(method=fresh_method(name, settings, result.source))
        stops[methods()[name].title] = without_obstacles(result.source, other)
    return Slider("Method", stops | {settings.method.title: settings}, settings.method.title)


def _parameter_slider(
    parameter: Parameter, settings: Settings, result: Result, given: tuple[float, ...] = ()
) -> Slider:
    own: Any = value_of(settings, parameter.name)
    if own == "auto" and parameter.allows_auto:
        own = value_of(result.settings, parameter.name)
    own = float(f"{own:.3g}") if isinstance(own, float) else own
    about, stops = parameter.about, {}
    values: list[Any] = list(given) or _values(parameter, own)
    if own not in values:
        values = sorted([own, *values]) if isinstance(own, int | float) else [own, *values]
    for value in values:
        label = _label(parameter, value)
        with suppress(Error):  # Such as the weight of the only feature, at 0.
            stops[label] = settings if value == own else changed(settings, {parameter.name: value})
    has_unit = about.unit and isinstance(result.source, Image)  # Dots have their own units.
    name = f"{about.label} ({about.unit})" if has_unit else about.label
    return Slider(name, stops, _label(parameter, own))


def _label(parameter: Parameter, value: Any) -> str:
    return parameter.labels.get(value) or value_text(value)


def _values(parameter: Parameter, own: Any) -> list[Any]:
    """Return a few values on either side of the step's own, or else across the usual range."""
    usual = usual_range(parameter)
    if usual.choices or isinstance(own, str) or not own:
        return list(usual.spaced(_STOPS))
    distances = sorted(range(-_STOPS, _STOPS + 1), key=abs)
    if parameter.kind is int and own <= _STOPS + 1:
        near = [own + distance for distance in distances]
    else:
        near = [parameter.kind(float(f"{own * _RATIO**distance:.2g}")) for distance in distances]
    others = [value for value in dict.fromkeys(near[1:]) if value in usual and value != own]
    others = [0] * (0 in usual) + [value for value in others if value]  # 0 switches a feature off.
    return sorted([own, *others[: _STOPS - 1]])
