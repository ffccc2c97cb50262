"""Takes a bounded sample of the tokens under an image's strokes."""

from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Array, Bytes, Doubles, sample_indices
from segviewer.core.sources import Image
from segviewer.features.space import FeatureSpace
from segviewer.maps.regions import connected_pieces
from segviewer.settings.declaration import declared
from segviewer.settings.features import Features

_MOST_EXAMPLES, _FEWEST_OF_A_CLASS = 3000, 20
_SPECK, _FULL_STROKE = 9, 2500  # In pixels.


class Examples(NamedTuple):
    """Marked tokens. `values` is (examples, axes), in the features' own units.

    features, widths: each axis's feature, and how many axes that has. A feature that tells kinds
        apart counts as narrow.
    classes: each one's class from 1, or 0 for a sample of the tokens that are not marked.
    strokes: a number that the examples of one connected stroke share.
    weights: how much each counts within its class.
    """

    axes: tuple[str, ...]
    features: tuple[str, ...]
    widths: Array
    values: Doubles
    classes: Array
    strokes: Array
    weights: Doubles

    @property
    def nbytes(self) -> int:
        return 2 * self.values.nbytes


def portable_names(space: FeatureSpace) -> tuple[str, ...]:
    """Return what each axis is in any file: channels by their number, and with any scale."""
    source = space.scene.source
    called = source.channel_names if isinstance(source, Image) else None
    numbered = {name: f"channel {at + 1}" for at, name in enumerate(called or ())}
    numbers = [name for name, one in declared(Features).items() if one.kind is float]
    scales = {}
    for feature in space.axes_by_feature():
        own = dict(space.features.feature(feature))
        given = [name for name in numbers if isinstance(own.get(name), int | float)]
        scales[feature] = "".join(f" at {name} {own[name]:g}" for name in given)
    return tuple(numbered.get(axis.name, axis.name) + scales[axis.feature] for axis in space.axes)


def examples_in(space: FeatureSpace, strokes: Bytes, images: int = 1) -> Examples:
    """Take this image's share of the examples, out of `images`.

    A stroke counts by the root of its size, up to a limit, so that a short correction is heard
    beside a large painted area. A class's scattered specks count as one stroke.
    """
    tokens = space.tokens.token_map.reshape(-1)
    marked = np.flatnonzero((strokes.reshape(-1) > 0) & (tokens >= 0))
    classes = strokes.reshape(-1)[marked]
    pieces, count = connected_pieces(strokes.astype(np.int32) - np.int32(1))
    pieces = pieces.reshape(-1)[marked]
    pieces = np.where(np.bincount(pieces)[pieces] < _SPECK, count + classes.astype(int), pieces)
    sizes = np.bincount(pieces)[pieces]
    weights = np.sqrt(np.minimum(sizes, _FULL_STROKE)) / sizes

    present = np.flatnonzero(np.bincount(classes))
    share = max(_MOST_EXAMPLES // (images * (len(present) + 1)), _FEWEST_OF_A_CLASS)
    others = sample_indices(tokens.size, share)
    others = others[(strokes.reshape(-1)[others] == 0) & (tokens[others] >= 0)]
    taken = [(others, np.zeros_like(others), np.zeros_like(others), np.ones(len(others)))]
    for number in present:
        own = np.flatnonzero(classes == number)
        chosen, counts = _by_weight(weights[own], share)
        own = own[chosen]
        taken.append((marked[own], classes[own], pieces[own], counts))
    pixels, classes, pieces, weights = map(np.concatenate, zip(*taken, strict=True))
    features = tuple(axis.feature for axis in space.axes)
    values = space.unweighted(space.planes[:, tokens[pixels]].T)
    return Examples(
        portable_names(space), features, _widths(space), values, classes, pieces, weights
    )


def _widths(space: FeatureSpace) -> Array:
    features = [axis.feature for axis in space.axes]
    widths = np.array([features.count(one) for one in features])
    return np.where(
        [space.features.feature(one).tells_kinds for one in features], widths.min(), widths
    )


def _by_weight(weights: Doubles, count: int) -> tuple[Array, Doubles]:
    """Return up to `count` indices, the heavier more often, and the weight that each stands for."""
    if len(weights) <= count:
        return np.arange(len(weights)), weights
    ends = np.cumsum(weights)
    step = ends[-1] / count
    places = (np.arange(count) + np.random.default_rng(0).random(count)) * step
    return ends.searchsorted(places).clip(max=len(ends) - 1), np.full(count, step)


def together(each: list[Examples]) -> Examples:
    """Join the examples of several images, which have the same axes."""
    strokes = [one.strokes.astype(np.int64) * len(each) + at for at, one in enumerate(each)]
    return Examples(
        each[0].axes,
        each[0].features,
        each[0].widths,
        np.concatenate([one.values for one in each]),
        np.concatenate([one.classes for one in each]),
        np.concatenate(strokes),
        np.concatenate([one.weights for one in each]),
    )
