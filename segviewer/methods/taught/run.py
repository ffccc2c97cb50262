"""Applies taught classes: each token takes the class of its nearest prototype."""

from dataclasses import dataclass, field

import numpy as np

from segviewer.core.arrays import Doubles, Floats, Ints
from segviewer.core.errors import Error
from segviewer.core.sources import Image
from segviewer.core.text import quantity
from segviewer.core.work import map_chunks
from segviewer.features.space import FeatureSpace
from segviewer.methods.steps import Outcome, Run, Step
from segviewer.methods.taught.examples import examples_in, portable_names
from segviewer.methods.taught.fitting import fit
from segviewer.methods.taught.parameters import Discriminant, Taught

UNSURE = 0.8  # The doubt above which a token is said to be unsure.
_CHUNK = 1 << 14


@dataclass(frozen=True, eq=False, kw_only=True)
class TaughtStep(Step):
    """The classes of all tokens. Until something is taught, there is no `model`.

    A token's doubt is its distance to its own class's prototype over that to the runner-up's,
    which is 0 at a prototype and 1 at a border. It nears 1 too for a token unlike every example.
    """

    model: Discriminant | None = field(repr=False)
    classes: Ints = field(repr=False)
    doubts: Floats = field(repr=False)

    def clusters(self) -> Ints:
        return self.classes.copy()


def run(space: FeatureSpace, method: Taught) -> Run:
    yield from ()  # Its only step is the last, which the pipeline yields.
    source, tokens, model = space.scene.source, space.tokens, method.model
    if model is None and isinstance(source, Image) and source.strokes is not None:
        examples = examples_in(space, source.strokes)
        model = fit(examples, int(source.strokes.max())) if examples.classes.any() else None
    if model is None:
        text = "Nothing is taught yet: mark some examples of a class on an image."
        nothing = np.full(tokens.count, -1, np.int32), np.zeros(tokens.count, np.float32)
        step = TaughtStep(text=text, space=space, model=None, classes=nothing[0], doubts=nothing[1])
        return Outcome(step=step, method=method, notes=(text,))

    classes, doubts = nearest_classes(space, model)
    unsure = np.count_nonzero(doubts > UNSURE) / tokens.count
    text = (
        f"Each {tokens.noun} takes the class of the nearest of "
        f"{quantity(len(model.owners), 'prototype')}. It is unsure of {unsure:.0%}."
    )
    fitted = method.replace(model=model)
    return Outcome(
        step=TaughtStep(text=text, space=space, model=model, classes=classes, doubts=doubts),
        method=fitted,
        fitted_method=fitted,
        unsure=unsure,
    )


def projection(space: FeatureSpace, model: Discriminant) -> tuple[Doubles, Doubles]:
    """Return the matrix and the offset that take a weighted point to its place in the model."""
    names = portable_names(space)
    if names != model.axes:
        lacking = [name for name in model.axes if name not in names]
        added = [name for name in names if name not in model.axes]
        odd = f"no {lacking[0]}" if lacking else f"{(added or names)[0]} too"
        raise Error(
            f"the classes were taught on other features or channels: here there is {odd}. Use "
            "an image and settings like those that they were taught with, or teach them again"
        )
    directions = np.array(model.directions)
    zero = space.unweighted(np.zeros(len(names)))
    return directions / space.factors, directions @ (zero - model.origin)


def nearest_classes(space: FeatureSpace, model: Discriminant) -> tuple[Ints, Floats]:
    """Return each token's class from 0, and its doubt."""
    matrix, offset = (part.astype(np.float32) for part in projection(space, model))
    prototypes, owners = np.array(model.prototypes, np.float32), np.array(model.owners)
    seen, plain = model.familiar, list(model.familiar.axes)
    zero = space.unweighted(np.zeros(len(model.axes))) - model.origin
    scales, shifts, means = (
        (part / seen.spreads).astype(np.float32)
        for part in (1 / space.factors[plain], zero[plain], np.array(seen.means))
    )
    classes = np.zeros(space.tokens.count, np.int32)
    doubts = np.empty(space.tokens.count, np.float32)

    def classify(start: int, stop: int) -> None:
        planes = space.planes[:, start:stop]
        places = matrix @ planes + offset[:, None]
        nearest, runner_up = np.full((2, stop - start), np.inf, np.float32)
        for owner in np.unique(owners):
            squares = _least_squares(places, prototypes[owners == owner])
            np.putmask(classes[start:stop], squares < nearest, owner - 1)
            np.minimum(runner_up, np.maximum(squares, nearest), out=runner_up)
            np.minimum(nearest, squares, out=nearest)
        # The mean square, in spreads. At four spreads away, its doubt is `UNSURE`.
        away = _least_squares(planes[plain] * scales[:, None] + shifts[:, None], means) / len(plain)
        doubts[start:stop] = np.maximum(
            np.sqrt((nearest + 1e-12) / (runner_up + 1e-12)), away / (away + 4)
        )

    map_chunks(classify, space.tokens.count, _CHUNK)
    return classes, doubts


def _least_squares(planes: Floats, centres: Floats) -> Floats:
    """Return each point's squared distance to the nearest of some centres."""
    squares = (-2 * centres) @ planes
    squares += (centres**2).sum(axis=1)[:, None]
    return np.asarray(np.maximum(squares.min(axis=0) + np.einsum("ij,ij->j", planes, planes), 0))
