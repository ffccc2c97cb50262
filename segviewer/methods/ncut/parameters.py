"""The parameters of normalized cut."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import model_validator

from segviewer.core.errors import Error
from segviewer.settings.declaration import About
from segviewer.settings.graph import GraphMethod
from segviewer.settings.methods import Seed

if TYPE_CHECKING:
    from segviewer.features.space import FeatureSpace
    from segviewer.methods.steps import Run
    from segviewer.views.explainer import Explainer


class NormalizedCut(GraphMethod):
    """Cut the graph where it is weak for the size of the parts, guided by eigenvectors.

    Examples
    --------
    >>> sv.cluster([1, 2, 3, 11, 12], sv.NormalizedCut(regions=2)).labels.tolist()
    [1, 1, 1, 2, 2]
    """

    title = "Normalized cut"
    count_parameter = "regions"
    name: Literal["ncut"] = "ncut"
    regions: Annotated[
        int | None,
        About("Regions", "Stop at this many regions.", (1, 1000), slider=(1, 40), when_on=10),
    ] = 10
    mode: Annotated[
        Literal["recursive", "k-way"],
        About(
            "Mode",
            "Recursive splits one region at a time; k-way clusters several eigenvectors at once.",
            choice_labels=("Recursive", "k-way"),
        ),
    ] = "recursive"
    split: Annotated[
        Literal["least-ncut", "sign", "median"],
        About(
            "Split at",
            "Where the second eigenvector is cut in two.",
            choice_labels=("Least Ncut", "Zero", "Median"),
        ),
    ] = "least-ncut"
    max_ncut: Annotated[
        float | None,
        About(
            "Ncut limit",
            "Stop when the best remaining split has an Ncut of this or more.",
            limits=(0, 2),
            slider=(0.0005, 1),
            when_on=0.04,
        ),
    ] = None
    seed: Seed = 0

    @model_validator(mode="after")
    def _check_stopping_rule(self) -> Self:
        if self.regions is None and self.mode == "k-way":
            raise Error("regions cannot be off for a k-way cut")
        if self.regions is None and self.max_ncut is None:
            raise Error("regions and max_ncut cannot both be off: the cut would never stop")
        return self

    def unused(self) -> dict[str, str]:
        if self.mode == "recursive":
            return super().unused() | {"seed": "A recursive cut makes no random choice."}
        return super().unused() | dict.fromkeys(["split", "max_ncut"], "For recursive cuts only.")

    def with_spectrum(self, count: int) -> Self:
        return self.replace(mode="k-way", regions=count)

    def run(self, space: "FeatureSpace") -> "Run":
        from segviewer.methods.ncut.run import run

        return run(space, self)

    def explainer(self) -> "Explainer":
        from segviewer.methods.cuts.explain.explainer import CutExplainer

        return CutExplainer()
