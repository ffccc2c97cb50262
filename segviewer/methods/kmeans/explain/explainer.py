"""k-means made visible: centres, their trails and cells, and starts placed by hand."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from segviewer.core.arrays import Bytes, Doubles, sample_indices
from segviewer.methods.kmeans.explain.equations import equations
from segviewer.methods.kmeans.explain.placing import PLACE_CENTRES
from segviewer.methods.kmeans.kernels import nearest_centres
from segviewer.methods.kmeans.run import KMeansStep
from segviewer.methods.steps import Step
from segviewer.render.drawing import Lines, Mark, Markers, Raster
from segviewer.render.overlays import blended
from segviewer.render.viewport import Viewport
from segviewer.views.explainer import Explainer, Layer
from segviewer.views.explanation import Equation, Why
from segviewer.views.nearness import nearness_marks, why_nearest
from segviewer.views.projection import Projection
from segviewer.views.segments import cluster_centre_marks
from segviewer.views.sight import Sight
from segviewer.views.zones import cluster_colors, zone_raster

_MOST_TOKENS_STEP_BY_STEP = 1500
_UPDATES_IN_FULL = 3
# Late updates hardly move the centres, so Play shows ever fewer of them.
_UPDATES_PLAYED = frozenset(round(1.6**power) for power in range(20))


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


class KMeansExplainer(Explainer):
    tab = "segviewer.gui.inspectors.restarts:RestartInspector"
    layers = (
        Layer("centres", "Centres", "Each centre, with its number.", is_on=True),
        Layer("trails", "Trails", "The way that each centre has come from its start.", is_on=True),
        Layer(
            "cells",
            "Cells",
            "The places nearest to each centre.",
            is_on=True,
            needs_whole_space=True,
        ),
    )
    tools = (PLACE_CENTRES,)

    def seconds(self, step: Step) -> float:
        assert isinstance(step, KMeansStep)
        updates, is_update = len(step.trail) - 1, step.assigned_to is not step.trail[-1]
        if step.result is not None or updates == 0:
            return 0.9
        if step.space.tokens.count <= _MOST_TOKENS_STEP_BY_STEP:
            return 0.8 if updates <= _UPDATES_IN_FULL else 0.35
        if step.restart == 0 and updates <= _UPDATES_IN_FULL:
            return 0.7 if is_update else 0.45
        return 0.3 if updates in _UPDATES_PLAYED and not is_update else 0

    def starts_afresh(self, step: Step) -> bool:
        return isinstance(step, KMeansStep) and len(step.trail) == 1

    def equations(self, sight: Sight) -> list[Equation]:
        step = _step(sight)
        token = sight.focus.token
        asked = np.ascontiguousarray(step.space.planes[:, [token or 0]])
        cluster = 0 if token is None else int(nearest_centres(asked, step.assigned_to)[0])
        return equations(step, cluster_colors(sight, len(step.trail[-1])), cluster)

    def why(self, sight: Sight, token: int) -> Why:
        step = _step(sight)
        if sight.snapshot.step is not step:  # Merging has the last word.
            return super().why(sight, token)
        return why_nearest(sight, token, step.trail[-1], "centre")

    def plot_marks(self, sight: Sight, projection: Projection, viewport: Viewport) -> list[Mark]:
        if projection.linear is None:
            return []
        trail = _trail_now(sight)
        trails, colors = projection.of_places(trail), _colors_now(sight)
        marks = nearness_marks(sight, projection, trail[:, -1])
        if self.shows(sight, "trails"):
            marks += [
                Lines("trails", trails, colors, 2, halo=True),
                Markers("starts", trails[:, 0], colors, 7, "diamond"),
            ]
        if self.shows(sight, "centres"):
            marks += cluster_centre_marks(sight, trails[:, -1], colors)
        return marks

    def image_marks(self, sight: Sight, viewport: Viewport) -> list[Mark]:
        step = _step(sight)
        if not step.space.scene.settings.method.places:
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
        centres = np.ascontiguousarray(_trail_now(sight)[:, -1])
        if projection.kind == "histogram":
            cells = replace(viewport, step_y=viewport.step_y * viewport.height, height=1)
        else:
            cells = viewport.coarser(max(1, int(viewport.density)))
        zones = nearest_centres(projection.places_under(cells), centres)
        return [zone_raster(zones, _colors_now(sight), cells)]


def _step(sight: Sight) -> KMeansStep:
    return cast(KMeansStep, sight.snapshot.method_step)


def _set_out_from(sight: Sight) -> Sight | None:
    """Return the still that the centres glide from, if it has as many of them."""
    start = sight.start
    if start is None or not isinstance(start.snapshot.method_step, KMeansStep):
        return None
    return start if len(_step(start).trail[-1]) == len(_step(sight).trail[-1]) else None


def _trail_now(sight: Sight) -> Doubles:
    """Return (centres, places, axes): each centre's way so far, which ends where it is now."""
    step, start = _step(sight), _set_out_from(sight)
    trail = np.stack(step.trail, axis=1)
    if start is None:
        return trail
    before = _step(start)
    if before.restart != step.restart:  # Another start: the centres fly to their new places.
        return np.asarray(trail + (1 - sight.eased) * (before.trail[-1] - step.trail[-1])[:, None])
    first, last = min(len(before.trail), len(step.trail)) - 1, len(step.trail) - 1
    whole, part = divmod(first + sight.eased * (last - first), 1)
    passed, ahead = trail[:, int(whole)], trail[:, min(int(whole) + 1, last)]
    now = passed + part * (ahead - passed)
    return np.concatenate([trail[:, : int(whole) + 1], now[:, None]], axis=1)


def _colors_now(sight: Sight) -> Bytes:
    count, start = len(_step(sight).trail[-1]), _set_out_from(sight)
    colors = cluster_colors(sight, count)
    return colors if start is None else blended(cluster_colors(start, count), colors, sight.eased)
