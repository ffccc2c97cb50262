"""The parameters of minimum cut."""

from typing import TYPE_CHECKING, Annotated, Literal

from segviewer.settings.declaration import About
from segviewer.settings.graph import GraphMethod

if TYPE_CHECKING:
    from segviewer.core.sources import Source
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
    learn_sides: Annotated[
        bool,
        About(
            "Learn from strokes",
            "Pull each token to the side whose strokes it looks like and lies near, and allow no "
            "islands or holes. Off, only the edges' weights decide.",
            searched=False,
        ),
    ] = True
    refine_outline: Annotated[
        bool,
        About(
            "Refine the outline",
            "After a cut between strokes, move its edge from superpixels' borders to the pixel.",
            advanced=True,
            searched=False,
        ),
    ] = False

    def object_label(self, source: "Source") -> int | None:
        from segviewer.methods.mincut.run import strokes_of_both_sides

        return None if strokes_of_both_sides(source) is None else 1

    def run(self, space: "FeatureSpace") -> "Run":
        from segviewer.methods.mincut.run import run

        return run(space, self)

    def explainer(self) -> "Explainer":
        from segviewer.methods.cuts.explain.explainer import MinCutExplainer

        return MinCutExplainer()
