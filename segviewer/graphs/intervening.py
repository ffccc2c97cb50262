"""The intervening contour (Leung and Malik, 1998): the strongest edge between two tokens."""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Floats, Ints
from segviewer.core.jit import jit
from segviewer.features.scene import ImageScene


@dataclass(frozen=True, eq=False)
class ContourTerm:
    """A factor of the affinity whose d belongs to a pair of tokens, and not to a feature.

    strength: (rows, columns), which may be smaller than the image.
    places: (2, tokens), the row and column in `strength` of each token's centre.
    """

    strength: Floats
    places: Ints
    sigma: float

    def between(self, first: Ints, second: Ints) -> Floats:
        """Return the greatest edge strength on the straight line between each pair of tokens."""
        ends = np.minimum(first, second), np.maximum(first, second)
        return _strongest_on_lines(self.strength, self.places, *ends)


def contour_term(scene: ImageScene, sigma: float) -> ContourTerm:
    strength = scene.maps.working_contours()[0]
    shrink = np.divide(strength.shape, scene.tokens.shape)[:, None]
    places = ((scene.tokens.positions() + 0.5) * shrink).astype(np.int32)
    return ContourTerm(strength, places, sigma)


@jit
def _strongest_on_lines(strength: Floats, places: Ints, first: Ints, second: Ints) -> Floats:
    """Lines take no diagonal steps, which could slip between the pixels of a slanting contour."""
    strongest = np.empty(first.size, np.float32)
    for line in range(first.size):
        row, column = places[0, first[line]], places[1, first[line]]
        down, across = places[0, second[line]] - row, places[1, second[line]] - column
        greatest, rows_gone, columns_gone = strength[row, column], 0, 0
        for _ in range(abs(down) + abs(across)):
            if (2 * rows_gone + 1) * abs(across) < (2 * columns_gone + 1) * abs(down):
                row, rows_gone = row + np.sign(down), rows_gone + 1
            else:
                column, columns_gone = column + np.sign(across), columns_gone + 1
            greatest = max(greatest, strength[row, column])
        strongest[line] = greatest
    return strongest
