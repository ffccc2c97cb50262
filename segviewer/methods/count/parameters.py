"""The method that keeps each token as its own segment."""

from typing import TYPE_CHECKING, Literal

from segviewer.settings.methods import Method
from segviewer.settings.tokens import Blobs

if TYPE_CHECKING:
    from segviewer.features.space import FeatureSpace
    from segviewer.methods.steps import Run
    from segviewer.views.explainer import Explainer


class Count(Method):
    """Give each object a label of its own, to count and measure it.

    It has no parameters. Its tokens are `Blobs` by default, and those find the objects.

    Examples
    --------
    >>> import numpy as np
    >>> import segviewer as sv
    >>> pixels = np.zeros((40, 60), np.uint8)
    >>> pixels[5:15, 5:15], pixels[20:30, 30:40] = 250, 60
    >>> int(sv.segment(pixels, sv.Count()).labels.max())
    2
    """

    title = "Count objects"
    name: Literal["count"] = "count"
    usual_tokens = Blobs

    def run(self, space: "FeatureSpace") -> "Run":
        from segviewer.methods.count.run import run

        return run(space, self)

    def explainer(self) -> "Explainer":
        from segviewer.methods.count.explain.explainer import CountExplainer

        return CountExplainer()
