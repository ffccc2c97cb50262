"""How taught classes are shown: their territories, their prototypes and where they are unsure."""

from dataclasses import replace

import numpy as np

from segviewer.core.arrays import Array, Bytes
from segviewer.methods.taught.explain.territory import nearest_zones, voted_zones
from segviewer.methods.taught.explain.tools import BRUSHES
from segviewer.methods.taught.explain.why import contest, why_taught
from segviewer.methods.taught.parameters import Discriminant
from segviewer.methods.taught.run import TaughtStep
from segviewer.methods.taught.run import projection as model_projection
from segviewer.render.drawing import HIGHLIGHT, Lines, Mark, Markers, Raster, heat_colors
from segviewer.render.palette import class_colors
from segviewer.render.viewport import Viewport
from segviewer.settings.classes import MOST_CLASSES
from segviewer.views.drawing import Drawing
from segviewer.views.explainer import Explainer, Layer
from segviewer.views.explanation import Equation, Value, Why, colored
from segviewer.views.projection import Projection, plain_projection
from segviewer.views.segments import centre_marks, segment_means
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Snapshot
from segviewer.views.space import draw_points
from segviewer.views.zones import cluster_colors, zone_raster

DOUBT, DISCRIMINANTS = "doubt", "discriminants"


class TaughtExplainer(Explainer):
    layers = (
        Layer("territory", "Territories", "Shade the plot by the class that holds it.", is_on=True),
        Layer("examples", "Examples", "The strokes and selections that teach.", is_on=True),
    )
    image_tools = BRUSHES

    def stroke_colors(self, sight: Sight) -> Bytes | None:
        return class_colors(MOST_CLASSES) if self.shows(sight, "examples") else None

    def image_modes(self, snapshot: Snapshot) -> dict[str, str]:
        return {DOUBT: "Unsure, in yellow"}

    def token_colors(self, sight: Sight, tokens: Array) -> Bytes | None:
        if sight.view.image != DOUBT:
            return None
        return heat_colors(_step(sight.snapshot).doubts[tokens] ** 2)

    def point_colors(self, snapshot: Snapshot) -> str:
        return "own"  # Their class shows under them.

    def plots(self, snapshot: Snapshot) -> dict[str, str]:
        return {DISCRIMINANTS: "Discriminants"} if _step(snapshot).model else {}

    def own_plot(self, sight: Sight, viewport: Viewport) -> Drawing | None:
        model = _step(sight.snapshot).model
        if model is None or sight.view.plot != DISCRIMINANTS:
            return None
        plot = sight.remembered(DISCRIMINANTS, lambda: _discriminant_plot(sight.snapshot, model))
        caption = (
            f"{min(2, len(model.directions))} of the model's {len(model.directions)} directions"
        )
        return replace(draw_points(sight, viewport, plot), caption=caption)

    def plot_rasters(
        self, sight: Sight, projection: Projection, viewport: Viewport
    ) -> list[Raster]:
        step = _step(sight.snapshot)
        if step.model is None or projection.kind != "plane" or not self.shows(sight, "territory"):
            return []
        cells = viewport.coarser(max(1, round(1.5 * viewport.density)))
        prototypes = np.array(step.model.prototypes)
        if projection.names == (DISCRIMINANTS,) and prototypes.shape[1] <= 2:
            zones = nearest_zones(prototypes, np.array(step.model.owners), cells)
        else:
            zones = voted_zones(projection, step.classes, cells.coarser(4), cells)
        return [zone_raster(zones, cluster_colors(sight, step.model.classes), cells)]

    def plot_marks(self, sight: Sight, projection: Projection, viewport: Viewport) -> list[Mark]:
        snapshot, step = sight.snapshot, _step(sight.snapshot)
        if step.model is not None and projection.names == (DISCRIMINANTS,):
            return _prototype_marks(sight, step.model, projection)
        if projection.linear is None or not snapshot.count:
            return []
        present = np.flatnonzero(snapshot.shares)
        result = snapshot.step.result
        means = snapshot.space.weighted(result.centers) if result else segment_means(snapshot)
        return centre_marks("centres", projection.of_places(means[present]), present + 1, snapshot)

    def equations(self, sight: Sight) -> list[Equation]:
        if (model := _step(sight.snapshot).model) is None:
            return []
        sizes = f"W takes {len(model.axes)} axes to {len(model.directions)}"
        return [
            Equation(
                rf"\arg\min_p \; \Vert W {colored('x', HIGHLIGHT)} - p \Vert",
                (Value(sizes),),
                "W stretches the space to part the examples. The nearest prototype p wins.",
            )
        ]

    def why(self, sight: Sight, token: int) -> Why:
        return why_taught(sight, _step(sight.snapshot), token)


def _step(snapshot: Snapshot) -> TaughtStep:
    assert isinstance(snapshot.method_step, TaughtStep)
    return snapshot.method_step


def _discriminant_plot(snapshot: Snapshot, model: Discriminant) -> Projection:
    """The first two directions of the model. Beside a lone one, the first axis of the space."""
    space = snapshot.space
    matrix, offset = model_projection(space, model)
    points = (matrix[:2].astype(np.float32) @ space.planes).T + offset[:2]
    if points.shape[1] == 2:
        return plain_projection(DISCRIMINANTS, points, ("discriminant 1", "discriminant 2"), 1)
    first = space.planes[0] / space.axes[0].factor + space.axes[0].origin
    titles = "discriminant", space.names[0]
    return plain_projection(DISCRIMINANTS, np.column_stack([points, first]), titles)


def _prototype_marks(sight: Sight, model: Discriminant, plot: Projection) -> list[Mark]:
    """The prototypes, and lines from the token in focus to its own and, dashed, the runner-up."""
    points, owners = np.array(model.prototypes)[:, :2], np.array(model.owners)
    token = sight.focus.token
    if points.shape[1] == 1:  # A prototype is then a vertical line, and is marked at one height.
        height = np.mean(plot.bounds[2:]) if token is None else plot.y[token]
        points = np.column_stack([points, np.full(len(points), height)])
    colors, numbers = cluster_colors(sight, model.classes)[owners - 1], list(map(str, owners))
    marks: list[Mark] = [Markers("prototypes", points, colors, 13, "pin", numbers)]
    if token is not None:
        start = plot.of_tokens(np.array(token))
        for place, one in enumerate(contest(_step(sight.snapshot), model, token).prototypes):
            path = np.array([[start, points[one]]])
            marks.insert(0, Lines(f"to {place}", path, HIGHLIGHT, 2, halo=True, dashed=place > 0))
    return marks
