"""The equations of the cuts, with their present numbers. Each step's own comes first."""

import numpy as np

from segviewer.core.text import number_text, subscript
from segviewer.methods.cuts.explain.colors import CUT, SIDE_A, SIDE_B
from segviewer.methods.cuts.explain.spectra import cut_step, profile_of, split_in_view
from segviewer.methods.ncut.thresholds import cuts_and_assocs
from segviewer.render.drawing import STROKE_COLORS
from segviewer.views.explanation import Equation, Value, colored, rgb_of
from segviewer.views.sight import Sight
from segviewer.views.zones import cluster_colors

_MOST_TERMS = 4
_CUT, _A, _B = colored(r"\mathrm{cut}", CUT), colored("A", SIDE_A), colored("B", SIDE_B)
_ASSOC_A, _ASSOC_B = (
    colored(rf"\mathrm{{assoc}}({name}, V)", color)
    for name, color in zip("AB", (SIDE_A, SIDE_B), strict=True)
)
_AFFINITY = r"w_{ij} = \prod_f \exp(-\Vert f_i - f_j \Vert^2 / 2\sigma_f^2)"
_MATRICES = r"W = (w_{ij}), \quad D_{ii} = \sum_j w_{ij}"
_EIGENPROBLEM = r"(D - W)\,x = \lambda D x"
_NCUT = rf"\mathrm{{Ncut}} = \frac{{{_CUT}}}{{{_ASSOC_A}}} + \frac{{{_CUT}}}{{{_ASSOC_B}}}"
_SUMS = (
    rf"{_CUT} = \sum_{{i \in {_A}, j \in {_B}}} w_{{ij}}, \quad"
    rf" {_ASSOC_A} = \sum_{{i \in {_A}}} D_{{ii}}"
)
_NCUT_OF_MANY = rf"\mathrm{{Ncut}} = \sum_k {_CUT}(A_k, V - A_k) \,/\, \mathrm{{assoc}}(A_k, V)"
_PLAIN_CUT = rf"{_CUT}({_A}, {_B}) = \sum_{{i \in {_A}, j \in {_B}}} w_{{ij}}"
_OBJECT, _BACKGROUND = (colored(name, STROKE_COLORS[i]) for i, name in ((1, "O"), (2, "B")))
_CUT_WITH_PULLS = (
    rf"{_CUT}({_OBJECT}, {_BACKGROUND}) + \sum_{{i \in {_BACKGROUND}}} p_i^+"
    rf" + \sum_{{i \in {_OBJECT}}} p_i^-"
)


def of_normalized_cut(sight: Sight) -> list[Equation]:
    step = cut_step(sight)
    if step.kind == "graph":
        return [_affinity(sight), _matrices(sight)]
    if step.kind == "split" or sight.focus.threshold is not None:
        return [*_one_split(sight), _eigenproblem(sight)]
    if step.kind == "spectrum":
        return [_eigenproblem(sight), _matrices(sight)]
    return [_partition(sight), _eigenproblem(sight), _affinity(sight)]


def of_minimum_cut(sight: Sight) -> list[Equation]:
    step = cut_step(sight)
    if step.kind == "graph":
        return [_affinity(sight), _matrices(sight)]
    values = [] if step.progress is None else [Value(f"cut = {number_text(step.progress)}", CUT)]
    if step.pulls is None:
        title = "No other cut severs less weight."
        return [Equation(_PLAIN_CUT, tuple(values), title), _affinity(sight)]
    if step.partition is not None:
        overruled = np.abs(step.pulls[(step.pulls > 0) == (step.partition == 1)]).sum()
        values.append(Value(f"pulls overruled = {number_text(overruled)}"))
    title = "Each token is pulled to the side that it is like, by p. The least sum wins."
    return [Equation(_CUT_WITH_PULLS, tuple(values), title), _affinity(sight)]


def _affinity(sight: Sight) -> Equation:
    graph = cut_step(sight).graph
    sigmas = {term.name.replace("color", "colour"): term.sigma for term in graph.terms}
    sigmas |= {"contour": graph.contour.sigma} if graph.contour else {}
    values = tuple(Value(f"σ {name} = {number_text(sigma)}") for name, sigma in sigmas.items())
    return Equation(_AFFINITY, values, "An edge weighs 1 if its ends agree in each feature f.")


def _matrices(sight: Sight) -> Equation:
    weights = cut_step(sight).graph.weights
    count = weights.shape[0]
    mean = number_text(float(weights.data.sum(dtype=float)) / count)
    values = Value(f"{count:,} × {count:,}"), Value(f"mean degree {mean}")
    return Equation(_MATRICES, values, "W holds the weights, and D each node's degree.")


def _eigenproblem(sight: Sight) -> Equation:
    split = split_in_view(sight)
    values = cut_step(sight).eigenvalues if split is None else split.eigenvalues
    shown = np.empty(0) if values is None else values[1:_MOST_TERMS]
    return Equation(
        _EIGENPROBLEM,
        tuple(Value(f"λ{subscript(i)} = {number_text(one, 2)}") for i, one in enumerate(shown, 2)),
        "If sides may be real numbers x, the least Ncut is λ₂.",
    )


def _one_split(sight: Sight) -> list[Equation]:
    if (profile := profile_of(sight)) is None:
        values = (Value("cut = 0", CUT),)
        return [Equation(_NCUT, values, "No edge joins these pieces, so parting them is free.")]
    tried = sight.focus.threshold
    cut, first, second, ncut = map(
        number_text, profile.sums_at(profile.threshold if tried is None else tried)
    )
    sums = Value(cut, CUT), Value(first, SIDE_A), Value(second, SIDE_B), Value(f"Ncut = {ncut}")
    return [
        Equation(_NCUT, sums, "A cut is cheap if it is a small share of both sides."),
        Equation(_SUMS),
    ]


def _partition(sight: Sight) -> Equation:
    step = cut_step(sight)
    cuts, assocs = cuts_and_assocs(step.graph.weights, step.clusters())
    colors = cluster_colors(sight, len(cuts))
    terms = [
        Value(f"{number_text(cut, 2)} / {number_text(assoc)}", rgb_of(color))
        for cut, assoc, color in zip(cuts[:_MOST_TERMS], assocs, colors, strict=False)
    ]
    more = "… " * (len(cuts) > _MOST_TERMS)
    total = Value(f"{more}Ncut = {number_text(step.progress or 0)}")
    return Equation(
        _NCUT_OF_MANY, (*terms, total), "Each region adds the share of its weight that is cut."
    )
