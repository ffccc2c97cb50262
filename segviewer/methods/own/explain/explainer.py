"""Anyone's method made visible: its centres, their trails and their ellipses."""

from typing import cast

import numpy as np

from segviewer.methods.own.run import OwnStep
from segviewer.render.drawing import Lines, Mark, Markers, ellipse
from segviewer.render.viewport import Viewport
from segviewer.views.explainer import Explainer, Layer
from segviewer.views.projection import Projection
from segviewer.views.sight import Sight
from segviewer.views.zones import cluster_colors


class OwnExplainer(Explainer):
    layers = (Layer("trails", "Trails", "The way that each centre has come.", is_on=True),)

    def plot_marks(self, sight: Sight, projection: Projection, viewport: Viewport) -> list[Mark]:
        step = cast(OwnStep, sight.frame.method_step)
        if projection.linear is None or not step.trail or not len(step.trail[-1]):
            return []
        trails = projection.of_places(np.stack(step.trail, axis=1))
        colors = cluster_colors(sight, len(trails))
        marks: list[Mark] = []
        if self.shows(sight, "trails"):
            marks.append(Lines("trails", trails, colors, width=1.5, halo=True))
        if step.covariances is not None and np.isfinite(step.covariances).all():
            squares, directions = np.linalg.eigh(step.covariances)
            reaches = 2 * directions * np.sqrt(squares.clip(0))[:, None]
            outlines = [
                ellipse(centre, projection.linear @ reach)
                for centre, reach in zip(trails[:, -1], reaches, strict=True)
            ]
            marks.append(Lines("ellipses", np.array(outlines), colors, width=2, halo=True))
        return [*marks, Markers("centres", trails[:, -1], colors, 17, "diamond")]
