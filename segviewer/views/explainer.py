"""What an explainer can do. This one, which adds nothing, serves a step with no method."""

from dataclasses import dataclass

from segviewer.core.arrays import Array, Bools
from segviewer.methods.steps import Step
from segviewer.render.drawing import Mark, Raster
from segviewer.render.viewport import Viewport
from segviewer.views.frames import Frame
from segviewer.views.projection import Projection
from segviewer.views.sight import Sight
from segviewer.views.tools import Tool

OFFER_AXES = "needs the plot to show the whole space. Press “Cluster on these axes”."


@dataclass(frozen=True)
class Layer:
    """Something that can be switched on or off. Some can be drawn only on a whole space."""

    name: str
    label: str
    help: str
    is_on: bool = False
    needs_whole_space: bool = False


class Explainer:
    layers: tuple[Layer, ...] = ()
    tools: tuple[Tool, ...] = ()
    image_tools: tuple[Tool, ...] = ()
    scatters = True  # Whether a segment's pixels may lie all over the image.
    uses_strokes = False
    histogram_floor = -0.07  # In heights of the tallest bar.
    progress_name = "cost"

    def shows(self, sight: Sight, name: str) -> bool:
        layer = next(layer for layer in self.layers if layer.name == name)
        return layer.is_on != (name in sight.view.switched)

    def point_colors(self, frame: Frame) -> str:
        """Return how points are coloured unless the user chooses: "own" or "segment"."""
        return "own"

    def hidden_axes(self, frame: Frame) -> int:
        """Return how many dimensions the method adds to the feature space's."""
        return 0

    def image_modes(self, frame: Frame) -> dict[str, str]:
        """Return further ways to show the image, by name, with their labels."""
        return {}

    def heat(self, sight: Sight) -> Array | None:
        """Return a value from 0 to 1 for each token, to colour it by in both pictures."""
        return None

    def lit(self, sight: Sight) -> Bools | None:
        """Return tokens to light in place of the selection."""
        return None

    def image_marks(self, sight: Sight, viewport: Viewport) -> list[Mark]:
        return []

    def plot_marks(self, sight: Sight, projection: Projection, viewport: Viewport) -> list[Mark]:
        return []

    def plot_rasters(
        self, sight: Sight, projection: Projection, viewport: Viewport
    ) -> list[Raster]:
        """Return what lies under the points."""
        return []


def explainer_for(frame: Frame) -> Explainer:
    if type(frame.method_step) is Step:
        return Explainer()
    return frame.space.scene.settings.method.explainer()


def lit_tokens(sight: Sight, explainer: Explainer) -> Bools | None:
    lit = explainer.lit(sight)
    return sight.selected if lit is None else lit
