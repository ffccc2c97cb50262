"""The methods that can be chosen by name."""

from functools import cache
from pkgutil import resolve_name

from segviewer.settings.methods import Method

_METHODS = (
    "segviewer.methods.kmeans.parameters:KMeans",
    "segviewer.methods.meanshift.parameters:MeanShift",
    "segviewer.methods.ncut.parameters:NormalizedCut",
    "segviewer.methods.mincut.parameters:MinCut",
)


@cache
def methods() -> dict[str, type[Method]]:
    return {model().name: model for model in map(resolve_name, _METHODS)}
