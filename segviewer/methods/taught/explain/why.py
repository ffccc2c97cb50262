"""Why a token is in its class: its nearest prototypes, and what each feature has to say."""

from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Array, Doubles
from segviewer.core.groups import group_means
from segviewer.core.text import number_text
from segviewer.methods.taught.parameters import Discriminant
from segviewer.methods.taught.run import UNSURE, TaughtStep, projection
from segviewer.render.drawing import HIGHLIGHT, Mark, Polygons, Texts
from segviewer.render.palette import class_colors
from segviewer.settings import registry
from segviewer.views.explanation import Equation, Sketch, Value, Why, colored, rgb_of
from segviewer.views.sight import Sight

_LONGEST_NAME = 16


class Contest(NamedTuple):
    """A token's nearest prototype and the nearest of another class, with its distances to them."""

    prototypes: Array
    distances: Doubles


def contest(step: TaughtStep, model: Discriminant, token: int) -> Contest:
    matrix, offset = projection(step.space, model)
    place = matrix @ step.space.planes[:, token] + offset
    distances, owners = np.linalg.norm(model.prototypes - place, axis=1), np.array(model.owners)
    order = np.argsort(distances, kind="stable")
    is_own = owners[order] == step.classes[token] + 1
    both = np.concatenate([order[is_own][:1], order[~is_own][:1]])
    return Contest(both, distances[both])


def why_taught(sight: Sight, step: TaughtStep, token: int) -> Why:
    thing, model = f"This {step.space.tokens.noun}", step.model
    if model is None:
        return Why(f"{thing} has no class, as nothing is taught yet.")
    prototypes, distances = contest(step, model, token)
    numbers = np.array(model.owners)[prototypes]
    named = step.space.scene.settings.chosen_classes
    places = {label: at for at, one in enumerate(named) for label in one.labels}
    names = [named[places[one]].name if named else f"class {one}" for one in numbers]
    if len(numbers) == 1:
        return Why(f"{thing} is “{names[0]}”, the only class with examples.")

    colors = class_colors(model.classes)[[places.get(one, one - 1) + 1 for one in numbers]]
    evidence = _evidence(sight, step, model, token, prototypes)
    near, far = map(number_text, distances)
    ratio, doubt = distances[0] / (distances[1] or 1), float(step.doubts[token])
    sentence = f"{thing} is “{names[0]}”: {near} from its prototype, and {far} from “{names[1]}”."
    if len(evidence) > 1:
        sentence += f" The strongest evidence is in its {max(evidence, key=evidence.__getitem__)}."
    if doubt > UNSURE:
        trouble = "a close call" if ratio > UNSURE else "unlike every example"
        sentence += f" It is {trouble}, so a stroke here would teach much."
    own, rival = colored("d_1", colors[0]), colored("d_2", colors[1])
    equation = Equation(
        rf"\text{{doubt}}({colored('x', HIGHLIGHT)}) \geq {own} \,/\, {rival}",
        (Value(f"{near} / {far} = {ratio:.2f}", rgb_of(colors[0])),),
    )
    return Why(sentence, _bars(evidence, names, colors), equation)


def _evidence(
    sight: Sight, step: TaughtStep, model: Discriminant, token: int, prototypes: Array
) -> dict[str, float]:
    """Return how far each feature takes a token towards its own prototype.

    That is measured from midway between the two classes' means in this image.
    """
    space = step.space
    means, sizes = sight.remembered(
        "class means", lambda: group_means(space.planes, step.classes, model.classes)
    )
    classes = np.array(model.owners)[prototypes] - 1
    middle = means[classes].mean(axis=0) if sizes[classes].all() else None
    middle = space.weighted(np.array(model.origin)) if middle is None else middle
    own, rival = np.array(model.prototypes)[prototypes]
    towards = (own - rival) @ projection(space, model)[0] / (np.linalg.norm(own - rival) or 1)
    parts = towards * (space.planes[:, token] - middle)
    return {
        registry.features()[name].title.lower(): float(parts[axes].sum())
        for name, axes in space.axes_by_feature().items()
    }


def _bars(evidence: dict[str, float], names: list[str], colors: Array) -> Sketch:
    """A bar for each feature, to the right for the token's class and to the left for the other."""
    lengths = np.array(list(evidence.values()))
    lengths /= np.abs(lengths).max() or 1
    rows = np.arange(len(lengths)) + 1.5
    boxes = [
        np.array([[0, y - 0.3], [x, y - 0.3], [x, y + 0.3], [0, y + 0.3]])
        for x, y in zip(lengths, rows, strict=True)
    ]
    own, rival = (name[:_LONGEST_NAME] + "…" * (len(name) > _LONGEST_NAME) for name in names)
    marks: list[Mark] = [
        Polygons("bars", boxes, colors[(lengths < 0).astype(np.intp)]),
        Texts("features", np.column_stack([0 * rows - 2.2, rows]), list(evidence), align="left"),
        Texts("for", np.array([[0.06, 0.5]]), [f"{own} →"], align="left"),
        Texts("against", np.array([[-0.06, 0.5]]), [f"← {rival}"], align="right"),
    ]
    return Sketch(marks, (-2.25, 1.4, 0, len(rows) + 1), 1.25 * (len(rows) + 1))
