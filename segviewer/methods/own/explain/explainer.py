"""Anyone's method made visible: its centres, their trails and their ellipses."""

from typing import cast

import numpy as np

from segviewer.core.arrays import Array, Doubles
from segviewer.methods.own.run import OwnStep
from segviewer.render.drawing import Lines, Mark, ellipse
from segviewer.render.viewport import Viewport
from segviewer.views.explainer import Explainer, Layer
from segviewer.views.projection import Projection
from segviewer.views.segments import cluster_centre_marks
from segviewer.views.sight import Sight
from segviewer.views.zones import cluster_colors


class OwnExplainer(Explainer):
    layers = (Layer("trails", "Trails", "The way that each centre has come.", is_on=True),)

    def plot_marks(self, sight: Sight, projection: Projection, viewport: Viewport) -> list[Mark]:
        snapshot = sight.snapshot
        step = cast(OwnStep, snapshot.method_step)
        if projection.linear is None or not step.trail or not len(step.trail[-1]):
            return super().plot_marks(sight, projection, viewport)
        trail, covariances = _now(sight, step)
        trails, colors = projection.of_places(trail), cluster_colors(sight, len(trail))
        marks: list[Mark] = []
        if self.shows(sight, "trails"):
            marks.append(Lines("trails", trails, colors, 2, halo=True))
        if covariances is not None and np.isfinite(covariances).all():
            outlines = _ellipses(trails[:, -1], covariances, projection.linear)
            marks.append(Lines("ellipses", outlines, colors, 2, halo=True))
        return marks + cluster_centre_marks(sight, trails[:, -1], colors)


def _now(sight: Sight, step: OwnStep) -> tuple[Doubles, Doubles | None]:
    """Return the trails, (centres, places, axes), and the covariances, part way into a step."""
    trail, covariances = np.stack(step.trail, axis=1), step.covariances
    before = sight.start.snapshot.method_step if sight.start else None
    if (
        isinstance(before, OwnStep)
        and before.trail
        and before.trail[-1].shape == step.trail[-1].shape
    ):
        trail[:, -1] += (1 - sight.eased) * (before.trail[-1] - step.trail[-1])
        if covariances is not None and before.covariances is not None:
            covariances = covariances + (1 - sight.eased) * (before.covariances - covariances)
    return trail, covariances


def _ellipses(centres: Array, covariances: Doubles, linear: Doubles) -> Array:
    """Return each Gaussian's outline on the plot, at two standard deviations."""
    squares, directions = np.linalg.eigh(covariances)
    reaches = 2 * directions * np.sqrt(squares.clip(0))[:, None]
    return np.array(
        [ellipse(at, linear @ reach) for at, reach in zip(centres, reaches, strict=True)]
    )
