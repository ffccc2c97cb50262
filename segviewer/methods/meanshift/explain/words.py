"""What is said beside mean shift's pictures: its equations, and why a token is where it is."""

import numpy as np

from segviewer.core.arrays import Array
from segviewer.core.text import number_text, quantity
from segviewer.methods.meanshift.explain.moments import (
    GREY,
    SHIFT_COLOR,
    SLOPE_COLOR,
    last_step_of,
    step_of,
)
from segviewer.methods.meanshift.explain.probes import Probe, in_window, probe_of, probe_position
from segviewer.methods.meanshift.step import MeanShiftStep
from segviewer.render.drawing import HIGHLIGHT, Lines, Mark, Markers, Polygons, Texts
from segviewer.views.explanation import Equation, Sketch, Value, Why, colored, place_text, rgb_of
from segviewer.views.segments import numbered_labels
from segviewer.views.sight import Sight

_Y, _M, _SLOPE = (
    colored("y", HIGHLIGHT),
    colored("m", SHIFT_COLOR),
    colored(r"\nabla f", SLOPE_COLOR),
)
_DENSITY = rf"f({_Y}) = \sum k(r_i), \quad r_i = \Vert {_Y} - x_i \Vert^2 / h^2"
_JOINT_DENSITY = (
    rf"f({_Y}) = \sum k \left( \frac{{\Vert {_Y}^r - x_i^r \Vert^2}}{{h_r^2}} \right)"
    rf" k \left( \frac{{\Vert {_Y}^s - x_i^s \Vert^2}}{{h_s^2}} \right)"
)
_KERNELS = {
    "epanechnikov": (r"k = \max(0, 1 - r)", r"g = 1 \text{ if } r \le 1"),
    "gaussian": (r"k = e^{-r/2}", r"g = e^{-r/2} / 2"),
}
_SHIFT = rf"{_M} = \frac{{\sum g(r_i) \, x_i}}{{\sum g(r_i)}} - {_Y}"
_GRADIENT = rf"{_SLOPE} = \frac{{2}}{{h^2}} \, {_M} \sum g(r_i)"


def equations(sight: Sight) -> list[Equation]:
    """The same equations at every step. With a probe, the numbers are those of its window."""
    step, probe = step_of(sight), probe_of(sight)
    h, is_joint = number_text(step.bandwidth), step.spatial_bandwidth is not None
    sizes = [Value(f"h = {h}"), Value(quantity(step.space.tokens.count, "point"))]
    if step.spatial_bandwidth is not None:
        sizes[:1] = [Value(f"hᵣ = {h}"), Value(f"hₛ = {number_text(step.spatial_bandwidth)}")]
    slopes = []
    if probe is not None:
        index = round(probe_position(sight, probe))
        sizes[-1] = Value(f"f = {number_text(probe.densities[index])}")
        slopes = [Value(f"∇f = {place_text(_gradient(step, probe, index))}", SLOPE_COLOR)]

    found = [
        Equation(
            _JOINT_DENSITY if is_joint else _DENSITY,
            tuple(sizes),
            "The density: a bump on each point.",
        )
    ]
    if sight.focus.token is None:  # Otherwise it is part of the answer to "why".
        found.append(_shift(sight))
    if not is_joint:
        found.append(Equation(_GRADIENT, tuple(slopes), "So every shift points uphill."))
    return [*found, _kernels(step)]


def why(sight: Sight, token: int) -> Why:
    step, probe, final = last_step_of(sight), probe_of(sight), sight.snapshot.final
    assert probe is not None
    start, end = (place_text(place) for place in step.space.unweighted(probe.places[[0, -1]]))
    label = 0 if final is None else int(final.token_labels[token])
    climb = f"From {start} its window climbs for {quantity(int(probe.shifts[-1]), 'shift')}"
    if len(probe.places) == 1:
        climb = f"Its window at {start} does not move"
    if not label or final is None:
        sentence = f"{climb}, and rests at {end}."
    elif step.spatial_bandwidth is not None or final.step is not step:
        sentence = (
            f"{climb}, to {end}. With the neighbours that end alike, it is in segment {label}."
        )
    else:
        assert step.basins is not None
        mode = step.space.unweighted(step.basins.modes[label - 1])
        sentence = f"{climb}, to mode {label} at {place_text(mode)}."
        sentence += _nearer_mode(sight, probe, label)
    return Why(f"{sentence} {probe.remark}".strip(), _ascent(sight, probe, label), _shift(sight))


def _nearer_mode(sight: Sight, probe: Probe, label: int) -> str:
    basins, final = last_step_of(sight).basins, sight.snapshot.final
    assert basins is not None and final is not None
    labels = np.union1d(numbered_labels(final), label)
    nearest = labels[np.linalg.norm(basins.modes[labels - 1] - probe.places[0], axis=1).argmin()]
    return (
        "" if nearest == label else f" Mode {nearest} is nearer, but the slope leads away from it."
    )


def _ascent(sight: Sight, probe: Probe, label: int) -> Sketch:
    """The density along the path, against the distance travelled, with a dot for each shift."""
    final = sight.snapshot.final
    color = rgb_of(final.colors[label]) if final is not None and label else GREY
    way = np.append(0, np.linalg.norm(np.diff(probe.places, axis=0), axis=1).cumsum())
    points = np.column_stack([way / (way[-1] or 1), probe.densities / (probe.densities.max() or 1)])
    hill = np.concatenate([points, [[points[-1, 0], 0], [0, 0]]])
    words = f"density along the path: {' to '.join(map(number_text, probe.densities[[0, -1]]))}"
    marks: list[Mark] = [
        Polygons("hill", [hill], (*color, 110)),
        Lines("ascent", points[None], width=1.5),
        Markers("shifts", points, color, 5),
        Markers("end", points[-1:], color, 18, texts=[str(label)] if label else ()),
        Markers("here", points[[round(probe_position(sight, probe))]], HIGHLIGHT, 11, "ring"),
        Texts("scale", np.array([[-0.03, -0.25]]), [words], align="left", scale=0.9),
    ]
    return Sketch(marks, (-0.04, 1.06, 1.25, -0.42), lines=4.5)


def _kernels(step: MeanShiftStep) -> Equation:
    """Both kernels, with the one that is not in use in grey."""
    rows = [
        r" \quad & ".join(
            part if name == step.method.kernel else colored(part, GREY) for part in parts
        )
        for name, parts in _KERNELS.items()
    ]
    table = r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"
    return Equation(table, title="Epanechnikov and Gaussian, with g = −k′.")


def _shift(sight: Sight) -> Equation:
    step, probe = step_of(sight), probe_of(sight)
    values = []
    if probe is not None:
        index = round(probe_position(sight, probe))
        here, there = step.space.unweighted(
            np.array([probe.places[index], probe.places[index] + _vector(probe, index)])
        )
        values = [
            Value(f"y = {place_text(here)}", HIGHLIGHT),
            Value(f"m = {place_text(there - here)}", SHIFT_COLOR),
        ]
    elif step.progress is not None and step.shifts <= step.most_shifts:
        values = [Value(f"‖m‖ = {number_text(step.progress, 2)} on average", SHIFT_COLOR)]
    return Equation(_SHIFT, tuple(values), "The shift, to the mean of the window.")


def _vector(probe: Probe, index: int) -> Array:
    """Return the mean shift vector at a place of the path. Over a leap, it is the average."""
    following = min(index + 1, len(probe.places) - 1)
    taken = probe.shifts[following] - probe.shifts[index]
    return np.asarray((probe.places[following] - probe.places[index]) / (taken or np.inf))


def _gradient(step: MeanShiftStep, probe: Probe, index: int) -> Array:
    """Per unit of each feature."""
    is_gaussian = step.method.kernel == "gaussian"
    weight = probe.densities[index] / 2 if is_gaussian else in_window(step, probe, index).sum()
    return np.asarray(2 * weight / step.bandwidth**2 * _vector(probe, index) * step.space.factors)
