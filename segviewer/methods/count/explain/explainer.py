"""Each object is one point, so there are no centres to mark."""

from segviewer.render.drawing import Mark
from segviewer.render.viewport import Viewport
from segviewer.views.explainer import Explainer
from segviewer.views.explanation import Why
from segviewer.views.projection import Projection
from segviewer.views.sight import Sight


class CountExplainer(Explainer):
    scatters = False

    def plot_marks(self, sight: Sight, projection: Projection, viewport: Viewport) -> list[Mark]:
        return []

    def why(self, sight: Sight, token: int) -> Why:
        tokens = sight.snapshot.tokens
        return Why(
            f"It is {tokens.noun} {token + 1:,} of {tokens.count:,}. To sort them into kinds, "
            "draw a lasso round some points, or choose a method that clusters."
        )
