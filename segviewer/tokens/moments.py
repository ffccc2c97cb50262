"""The size, orientation and shape of superpixels and blobs, from their moments."""

import numpy as np

from segviewer.core.arrays import Doubles, Floats, Ints
from segviewer.core.jit import jit
from segviewer.tokens.sets import Tokens


def shape_planes(tokens: Tokens) -> Floats:
    """Return log₂ of the equivalent diameter, cos 2θ and sin 2θ times the elongation, the
    elongation, and the irregularity.

    θ is the long axis, anticlockwise from horizontal. Elongation is 0 for a disc, 1 for a line.
    Irregularity is how far the area falls short of the ellipse with the same second moments.
    """
    area, *sums = _moments(tokens.token_map, tokens.count).T
    row, column, row_squared, column_squared, product = sums / area
    tall, wide, slant = row_squared - row**2, column_squared - column**2, product - row * column
    extent = tall + wide + 1 / 6  # A pixel's own variance is 1/12 each way.
    diameter = 2 * np.sqrt(area / np.pi)
    direction = (wide - tall) / extent, -2 * slant / extent
    ellipse = 4 * np.pi * np.sqrt((tall + 1 / 12) * (wide + 1 / 12) - slant**2)
    shape = np.hypot(*direction), 1 - area / ellipse
    return np.array([np.log2(diameter), *direction, *shape], np.float32)


@jit
def _moments(regions: Ints, count: int) -> Doubles:
    sums = np.zeros((count, 6))
    for row in range(regions.shape[0]):
        for column in range(regions.shape[1]):
            region = regions[row, column]
            if region >= 0:
                terms = 1, row, column, row * row, column * column, row * column
                for index, term in enumerate(terms):
                    sums[region, index] += term
    return sums
