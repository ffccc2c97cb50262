"""The parameters of minimum cut."""

from typing import TYPE_CHECKING, Annotated, Literal

from segviewer.settings.declaration import About
from segviewer.settings.graph import GraphMethod

if TYPE_CHECKING:
    from segviewer.features.space import FeatureSpace
    from segviewer.methods.steps import Run
    from segviewer.views.explainer import Explainer


class MinCut(GraphMethod):
    """Cut the graph where it is weakest, or between the image's object and background strokes.

    Examples
    --------
    >>> sv.cluster([1, 2, 3, 4, 11], sv.MinCut()).labels.tolist()
    [1, 1, 1, 1, 2]
    """

    title = "Minimum cut"
    count_parameter = "regions"
    name: Literal["mincut"] = "mincut"
    regions: Annotated[
        int, About("Regions", "Stop at this many regions.", (1, 1000), slider=(1, 40))
    ] = 2

    def run(self, space: "FeatureSpace") -> "Run":
        from segviewer.methods.mincut.run import run

        return run(space, self)

    def explainer(self) -> "Explainer":
        from segviewer.methods.cuts.explain.explainer import MinCutExplainer

        return MinCutExplainer()
