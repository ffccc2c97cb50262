"""What every method declares."""

from typing import TYPE_CHECKING, Annotated, ClassVar

from segviewer.settings.declaration import About, Parameters
from segviewer.settings.merging import Merging
from segviewer.settings.tokens import AnyTokens, Pixels

if TYPE_CHECKING:
    from segviewer.features.space import FeatureSpace
    from segviewer.methods.steps import Run
    from segviewer.views.explainer import Explainer

LENGTHS = (1e-15, 1e15)
Seed = Annotated[
    int,
    About("Seed", "The same seed gives the same labels.", (0, 2**31 - 1), (0, 30), advanced=True),
]


class Method(Parameters):
    """A way of grouping tokens, with its parameters."""

    name: str = ""
    usual_tokens: ClassVar[type[AnyTokens]] = Pixels

    def usual_merging(self) -> Merging | None:
        return None

    def run(self, space: "FeatureSpace") -> "Run":
        raise NotImplementedError

    def explainer(self) -> "Explainer":
        from segviewer.views.explainer import Explainer

        return Explainer()
