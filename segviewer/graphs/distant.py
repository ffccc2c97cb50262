"""The automatic graph for a feature that tells kinds of thing apart."""

from typing import Any, TypeVar

from segviewer.core.arrays import rounded, spread
from segviewer.features.space import FeatureSpace
from segviewer.settings.graph import GraphMethod

M = TypeVar("M", bound=GraphMethod)

_MOST_FOR_ALL_PAIRS = 2000


def across_the_image(space: FeatureSpace, method: M) -> M:
    """Join like regions wherever they lie, and let the other features only advise.

    Among touching regions the cheapest cut is a short one, such as the horizon. Among all pairs,
    the background on both sides of an object holds together (Wang and others, 2022: TokenCut).
    Only what is "auto" changes, and only if such a feature is on.
    """
    features = {name: space.features.feature(name) for name in space.axes_by_feature()}
    tokens = space.tokens
    if (
        not any(feature.tells_kinds for feature in features.values())
        or (method.graph, method.radius) != ("auto", "auto")
        or tokens.kind.on_grid
        or tokens.count > _MOST_FOR_ALL_PAIRS
    ):
        return method
    chosen: dict[str, Any] = {"graph": "all"}
    if method.sigma_distance == "auto" and "position" not in features:
        chosen["sigma_distance"] = None
    for name, axes in space.axes_by_feature().items():
        if method.sigma_of(name) == "auto" and not features[name].tells_kinds:
            own_spread = spread(space.planes[axes]) / space.axes[axes.start].factor
            chosen[f"sigma_{name}"] = rounded(max(own_spread, features[name].noise, 1e-15))
    return method.replace(**chosen)
