"""The parameters of mean shift."""

from typing import TYPE_CHECKING, Annotated, Literal

from segviewer.settings.declaration import About, Auto
from segviewer.settings.merging import Merging
from segviewer.settings.methods import LENGTHS, Method

if TYPE_CHECKING:
    from segviewer.features.space import FeatureSpace
    from segviewer.methods.steps import Run
    from segviewer.views.explainer import Explainer


class MeanShift(Method):
    """Every point climbs the density. Points that reach the same mode are one cluster.

    Examples
    --------
    >>> sv.cluster([1, 3, 11], sv.MeanShift(bandwidth=3)).centers.tolist()
    [[2.0], [11.0]]
    """

    title = "Mean shift"
    name: Literal["meanshift"] = "meanshift"
    bandwidth: Annotated[
        float | Auto,
        About(
            "Bandwidth hᵣ",
            "Radius of the window in feature space; σ for the Gaussian kernel.",
            limits=LENGTHS,
            slider=(1, 50),
            unit="ΔE",
        ),
    ] = "auto"
    spatial_bandwidth: Annotated[
        float | Auto | None,
        About(
            "Spatial hₛ",
            "Radius of the window in the image. Turns on the joint position-colour domain. "
            "Automatic: twice the spacing of the tokens, and at least 8.",
            limits=(0.5, 1e5),
            slider=(2, 40),
            when_on=8,
            needs_image=True,
            unit="px",
        ),
    ] = None
    kernel: Annotated[
        Literal["epanechnikov", "gaussian"],
        About(
            "Kernel",
            "Epanechnikov moves to the plain mean of the window; Gaussian weighs by distance.",
            choice_labels=("Epanechnikov", "Gaussian"),
        ),
    ] = "epanechnikov"

    def usual_merging(self) -> Merging | None:
        return None if self.spatial_bandwidth is None else Merging(min_size=20)

    def run(self, space: "FeatureSpace") -> "Run":
        from segviewer.methods.meanshift.run import run

        return run(space, self)

    def explainer(self) -> "Explainer":
        from segviewer.methods.meanshift.explain.explainer import MeanShiftExplainer

        return MeanShiftExplainer()
