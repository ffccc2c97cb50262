"""Why two tokens are near or far: their distance, feature by feature, and their affinity."""

import numpy as np

from segviewer.core.text import number_text
from segviewer.settings.declaration import declared
from segviewer.settings.features import Features
from segviewer.views.sight import Sight

HEADINGS = ("Feature", "A", "B", "Squared distance", "Share", "Affinity factor")


def compare_pair(sight: Sight) -> tuple[list[list[object]], str]:
    """Return a row for each feature, and a line that sums them up."""
    space, pair = sight.snapshot.space, list(sight.focus.pair)
    places = space.planes[:, pair].T.astype(float)
    values, squares = space.unweighted(places), (places[0] - places[1]) ** 2
    graph = sight.snapshot.method_step.graph
    sigma = space.spread / 3 or 1  # Methods with no graph get the σ of an all-pairs graph.
    if graph is None:
        factors = {
            f: np.exp(-squares[axes].sum() / (2 * sigma**2))
            for f, axes in space.axes_by_feature().items()
        }
    else:
        factors = {
            term.name: np.exp(
                -(np.diff(term.planes[:, pair].astype(float)) ** 2).sum() / (2 * term.sigma**2)
            )
            for term in graph.terms
        }
    affinity = float(np.prod(list(factors.values())))

    rows: list[list[object]] = []
    for feature, axes in space.axes_by_feature().items():
        first, second = (
            ", ".join(f"{number_text(value, 4)}" for value in row[axes]) for row in values
        )
        square = float(squares[axes].sum())
        factor = factors.pop("distance" if graph and feature == "position" else feature, 1)
        rows.append(
            [
                declared(Features)[feature].about.label,
                first,
                second,
                square,
                f"{square / (squares.sum() or 1):.0%}",
                float(factor),
            ]
        )
    rows += [
        ["Distance in the image", "", "", "", "", float(factor)] for factor in factors.values()
    ]
    if graph is not None and graph.contour is not None:
        strength = float(graph.contour.between(*np.array(pair, np.int32)[:, None])[0])
        crossing = float(np.exp(-((strength / graph.contour.sigma) ** 2) / 2))
        rows.append([f"Edge of {strength:.2f} between them", "", "", "", "", crossing])
        affinity *= crossing

    summary = (
        f"Distance {number_text(np.sqrt(squares.sum()), 6)}. Affinity {number_text(affinity, 4)}"
    )
    if graph is None:
        return rows, f"{summary}, for a σ of {number_text(sigma)}."
    if weight := float(graph.weights[pair[0], pair[1]]):
        return rows, f"{summary}: their edge weighs {number_text(weight, 4)}."
    return rows, f"{summary}, but this graph has no edge between them."
