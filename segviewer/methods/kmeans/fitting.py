"""One set of centres for the tokens of many images."""

import numpy as np

from segviewer.core.arrays import Doubles
from segviewer.core.errors import Error
from segviewer.features.space import space_of_points
from segviewer.methods.kmeans.parameters import KMeans
from segviewer.methods.steps import drain


def fitted_centres(method: KMeans, values: Doubles, factors: Doubles) -> Doubles:
    """Return centres in the units of `values`, (tokens, axes). `factors` weights each axis."""
    if method.centers is not None:
        if any(len(centre) != len(factors) for centre in method.centers):
            raise Error(f"each of centers must have a value for each of the {len(factors)} axes")
        method = method.replace(centers=np.array(method.centers) * factors)
    space = space_of_points(values * factors)
    centres = space.unweighted(np.asarray(drain(method.run(space)).centers))
    if method.centers is None:  # An order that survives a change of seed, or one more image.
        centres = centres[np.argsort(centres[:, centres.std(axis=0).argmax()])]
    return centres / factors
