"""k-means made visible: centres, their trails and cells, and starts placed by hand."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from segviewer.core.arrays import Doubles, sample_indices
from segviewer.core.errors import Error
from segviewer.methods.kmeans.kernels import nearest_centres
from segviewer.methods.kmeans.run import KMeansStep
from segviewer.methods.steps import Step
from segviewer.render.drawing import Lines, Mark, Markers, Raster
from segviewer.render.viewport import Viewport
from segviewer.views.explainer import OFFER_AXES, Explainer, Layer
from segviewer.views.projection import Projection
from segviewer.views.sight import Sight
from segviewer.views.tools import ALT_KEY, Editor, Gesture, Tool
from segviewer.views.zones import cluster_colors, zone_raster


class Restart(NamedTuple):
    number: int
    updates: int
    cost: float
    last_step: int


def restarts(steps: Sequence[Step]) -> list[Restart]:
    """Return how each start ended, on the tokens that all starts were tried on."""
    ends: dict[int, Restart] = {}
    own = [(index, step) for index, step in enumerate(steps) if isinstance(step, KMeansStep)]
    for index, step in own:
        if step.sampled == own[0][1].sampled and step.result is None:
            ends[step.restart] = Restart(
                step.restart + 1, len(step.trail) - 1, step.progress or 0, index
            )
    return list(ends.values())


def _place_centre(editor: Editor, gesture: Gesture) -> None:
    step = gesture.frame.method_step
    if not isinstance(step, KMeansStep):
        return
    space, projection = step.space, gesture.drawing.projection
    given = getattr(editor.settings.method, "centers", None)
    starts = list(space.weighted(np.array(given)) if given else step.trail[0])
    if "centre" not in gesture.notes:
        handles = [
            mark
            for name in ("starts", "centres")
            if isinstance(mark := gesture.drawing.mark(name), Markers)
        ]
        held = [index for mark in handles if (index := gesture.grabbed(mark.points)) is not None]
        gesture.notes["centre"] = held[0] if held and held[0] < len(starts) else -1
    held_centre = gesture.notes["centre"]

    on_plot = projection is not None and projection.linear is not None
    if projection is not None and on_plot and (projection.is_whole or held_centre >= 0):
        place = projection.place_at(gesture.points[-1], starts[held_centre])
    elif (token := gesture.token) is not None:
        place = space.planes[:, token].astype(np.float64)
    elif projection is not None and gesture.phase == "click":
        raise Error(f"A centre in an empty place {OFFER_AXES}")
    else:
        return

    if gesture.phase != "click":
        if held_centre < 0:
            return
        starts[held_centre] = place
    elif gesture.combine == "subtract":
        starts = [start for index, start in enumerate(starts) if index != held_centre]
    else:
        starts = [*starts, place] if given else [place]
    centers = space.unweighted(np.array(starts)) if starts else None
    method = editor.settings.method.replace(centers=centers)
    editor.edit(gesture.serial, settings=editor.settings.replace(method=method))


class KMeansExplainer(Explainer):
    layers = (
        Layer("trails", "Trails", "The way that each centre has come from its start.", is_on=True),
        Layer("cells", "Cells", "The places nearest to each centre.", needs_whole_space=True),
    )
    tools = (
        Tool(
            "centres",
            "Centres",
            "target",
            "C",
            f"Click to place a start, or drag one. {ALT_KEY}-click removes it.",
            _place_centre,
            "live",
        ),
    )

    def plot_marks(self, sight: Sight, projection: Projection, viewport: Viewport) -> list[Mark]:
        if projection.linear is None:
            return []
        step = cast(KMeansStep, sight.frame.method_step)
        trails = projection.of_places(np.stack(step.trail, axis=1))
        marks: list[Mark] = []
        if self.shows(sight, "trails"):
            marks += [
                Lines("trails", trails, width=1.5, halo=True),
                Markers("starts", trails[:, 0], size=8, shape="ring"),
            ]
        return [
            *marks,
            Markers("centres", trails[:, -1], cluster_colors(sight, len(trails)), 17, "diamond"),
        ]

    def image_marks(self, sight: Sight, viewport: Viewport) -> list[Mark]:
        step = cast(KMeansStep, sight.frame.method_step)
        if not getattr(step.space.scene.settings.method, "centers", None):
            return []

        def likest_tokens() -> Doubles:
            sample = sample_indices(step.space.tokens.count, 400_000)
            starts = np.ascontiguousarray(step.trail[0].T, np.float32)
            tokens = sample[nearest_centres(starts, step.space.planes[:, sample].T.astype(float))]
            return step.space.tokens.positions(tokens).T[:, ::-1].astype(float)

        points = sight.remembered("starts", likest_tokens)
        return [Markers("starts", points, cluster_colors(sight, len(points)), 15, "diamond")]

    def plot_rasters(
        self, sight: Sight, projection: Projection, viewport: Viewport
    ) -> list[Raster]:
        if not (projection.is_whole and self.shows(sight, "cells")):
            return []
        centres = cast(KMeansStep, sight.frame.method_step).assigned_to
        cells = viewport.coarser(max(1, round(viewport.density)))
        places = np.ascontiguousarray(projection.place_at(cells.centres).T, np.float32)
        return [
            zone_raster(
                nearest_centres(places, centres), cluster_colors(sight, len(centres)), cells
            )
        ]
