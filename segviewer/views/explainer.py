"""How a method is shown: what moves, what is marked, its equations, and why a token is where it is.

Every hook is a function of a `Sight`, is called on a worker thread, and has a default, so this
class by itself explains any method from its labels.

Motion. `sight.phase` runs from 0 to 1 as the picture goes from `sight.before` to `sight.snapshot`,
and `sight.eased` does so with a soft start and stop. A hook that returns None leaves the motion to
the views, which glide the points and fade the colours from where the step before left them.
`sight.snapshot.final` is the last snapshot of the run, for colouring things by where they will end.

Colour. Segment n is `snapshot.colors[n]` and is numbered n, in every view. `zones.cluster_colors`
gives the colours of a method's own clusters, and `segments.centre_marks` numbers their centres.
"""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Bools, Bytes
from segviewer.methods.steps import StageStep, Step
from segviewer.pipeline import CorrectedStep
from segviewer.render.drawing import Mark, Raster
from segviewer.render.viewport import Viewport
from segviewer.views.corrections import correction_marks
from segviewer.views.drawing import Drawing
from segviewer.views.explanation import Equation, Why
from segviewer.views.nearness import nearness_marks, why_nearest
from segviewer.views.projection import Projection
from segviewer.views.segments import centre_marks, segment_means
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Snapshot
from segviewer.views.tools import Tool

OFFER_AXES = "needs the plot to show the whole space. Press “Cluster on these axes”."
MOST_MOVING_TOKENS = 160_000


@dataclass(frozen=True)
class Layer:
    """Something that can be switched on or off. Some can be drawn only on a whole space."""

    name: str
    label: str
    help: str
    is_on: bool = False
    needs_whole_space: bool = False


class Explainer:
    """What a method adds to the two views. Subclasses override only what they need."""

    layers: tuple[Layer, ...] = ()
    tools: tuple[Tool, ...] = ()
    image_tools: tuple[Tool, ...] = ()
    scatters = True  # Whether a segment's pixels may lie all over the image.
    has_slow_rasters = False  # If so, the last ones stay under new points until the next are made.
    plots_beside_dots = False  # Whether its own plots need a pane beside the canvas of dots.
    tab = ""  # The method's own tab of tables and charts in the window, as "module:Class".
    histogram_floor = -0.07  # In heights of the tallest bar.
    progress_name = "cost"

    def shows(self, sight: Sight, name: str) -> bool:
        layer = next(layer for layer in self.layers if layer.name == name)
        return layer.is_on != (name in sight.view.switched)

    # Motion

    def seconds(self, step: Step) -> float:
        """Return how long the motion into a step lasts. At 0, Play passes over the step."""
        return 0.6

    def starts_afresh(self, step: Step) -> bool:
        """Return whether a step begins a new attempt, which the cost plot marks."""
        return False

    def token_points(self, sight: Sight, projection: Projection, tokens: Array) -> Array | None:
        """Return (tokens, 2): where some tokens are on a plot now. None leaves them at home.

        `projection.of_places` takes weighted places there. Up to `MOST_MOVING_TOKENS` are asked
        for on each snapshot of the screen: all the tokens, or always the same sample of them.
        """
        return None

    def token_colors(self, sight: Sight, tokens: Array) -> Bytes | None:
        """Return (tokens, 3): the colour that each has reached, in the image and on the plot.

        None gives each its segment's. About as many are asked for as in `token_points`.
        """
        return None

    # The plot

    def point_colors(self, snapshot: Snapshot) -> str:
        """Return how points are coloured unless the user chooses: "own" or "segment"."""
        return "segment"

    def hidden_axes(self, snapshot: Snapshot) -> int:
        """Return how many dimensions the method adds to the feature space's."""
        return 0

    def plots(self, snapshot: Snapshot) -> dict[str, str]:
        """Return further plots to choose from, by name, with their labels. Each has two axes."""
        return {}

    def plot_instead(self, sight: Sight) -> str:
        """Return the label of what `own_plot` shows at this step, unasked, if it does."""
        return ""

    def own_plot(self, sight: Sight, viewport: Viewport) -> Drawing | None:
        """Return a drawing to take the plot's place: one of `plots`, or a stage of the method.

        `projection.plain_projection` gives it axes, and `space.draw_points` draws tokens on those.
        """
        return None

    def plot_marks(self, sight: Sight, projection: Projection, viewport: Viewport) -> list[Mark]:
        """Return what is drawn with the points. By default: each segment's mean, numbered."""
        snapshot = sight.snapshot
        if projection.linear is None or not snapshot.count:
            return []
        means, labels = segment_means(snapshot), np.arange(1, snapshot.count + 1)
        return [
            *nearness_marks(sight, projection, means),
            *centre_marks("centres", projection.of_places(means), labels, snapshot),
        ]

    def plot_rasters(
        self, sight: Sight, projection: Projection, viewport: Viewport
    ) -> list[Raster]:
        """Return what lies under the points. `Viewport.enlarged` takes a coarse grid to a fine."""
        return []

    # The image, and both views

    def image_modes(self, snapshot: Snapshot) -> dict[str, str]:
        """Return further ways to show the image, by name, with their labels."""
        return {}

    def image_marks(self, sight: Sight, viewport: Viewport) -> list[Mark]:
        return []

    def stroke_colors(self, sight: Sight) -> Bytes | None:
        """Return a colour for each number in the image's strokes, from 0, if they are shown."""
        return None

    def tints(self, sight: Sight) -> Bytes | None:
        """Return (tokens, 4): RGBA to lay over each token at this moment, in both pictures."""
        return None

    def lit(self, sight: Sight) -> Bools | None:
        """Return tokens to light in place of the selection."""
        return None

    # Words

    def equations(self, sight: Sight) -> list[Equation]:
        """Return the equations that this step uses. They are asked for once a step."""
        return []

    def why(self, sight: Sight, token: int) -> Why:
        """Say why a token is in its segment. A click makes it `sight.focus.token`.

        Marks that belong to the answer come from `plot_marks` and `image_marks`.
        """
        return why_nearest(sight, token, segment_means(sight.snapshot), "mean")


class CorrectedExplainer(Explainer):
    """Explains a corrected result by its labels, over what the method draws under the points."""

    def __init__(self, own: Explainer) -> None:
        self._own, self.scatters = own, own.scatters

    def stroke_colors(self, sight: Sight) -> Bytes | None:
        return self._own.stroke_colors(sight)

    def plot_rasters(
        self, sight: Sight, projection: Projection, viewport: Viewport
    ) -> list[Raster]:
        plain = Sight(sight.snapshot.uncorrected, sight.view)
        return self._own.plot_rasters(plain, projection, viewport)

    def plot_marks(self, sight: Sight, projection: Projection, viewport: Viewport) -> list[Mark]:
        if sight.snapshot.count == sight.snapshot.tokens.count:  # Each point is its own mean.
            return []
        return super().plot_marks(sight, projection, viewport)

    def image_marks(self, sight: Sight, viewport: Viewport) -> list[Mark]:
        return correction_marks(sight, viewport)

    def why(self, sight: Sight, token: int) -> Why:
        label, noun = sight.snapshot.token_labels[token], sight.snapshot.tokens.noun
        place = f"segment {label}" if label else "no segment"
        return Why(
            f"With your corrections, this {noun} is in {place}. "
            "Go back a step to see the method's own reason."
        )


def explainer_of(step: Step) -> Explainer:
    """Return the explainer of the method that made a step. Some steps come before any method."""
    if type(step) in (Step, StageStep):
        return Explainer()
    if isinstance(step, CorrectedStep):
        return CorrectedExplainer(explainer_of(step.before))
    return step.space.scene.settings.method.explainer()


def explainer_for(snapshot: Snapshot) -> Explainer:
    return explainer_of(snapshot.method_step)


def lit_tokens(sight: Sight, explainer: Explainer) -> Bools | None:
    """A segment that was picked by a click stays lit while that click is explained."""
    token, selected = sight.focus.token, sight.selected
    if selected is not None and token is not None and selected[token]:
        return selected
    lit = explainer.lit(sight)
    return selected if lit is None else lit
