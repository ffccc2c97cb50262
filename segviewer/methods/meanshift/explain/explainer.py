"""Mean shift made visible: paths, modes, the density, its basins, and one window at work."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import cast

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Bytes
from segviewer.core.errors import Error
from segviewer.methods.meanshift.explain import flow, words
from segviewer.methods.meanshift.explain.curves import Curves, draw_curves, has_own_bumps
from segviewer.methods.meanshift.explain.landscape import draw_landscape
from segviewer.methods.meanshift.explain.maps import basin_raster, contour_raster
from segviewer.methods.meanshift.explain.moments import (
    GREY,
    SHIFT_COLOR,
    arrival,
    homecoming,
    last_step_of,
    shifts_now,
    step_of,
    while_in_use,
)
from segviewer.methods.meanshift.explain.probes import (
    in_pixels,
    in_window,
    probe_of,
    probe_position,
)
from segviewer.methods.meanshift.explain.trails import (
    mode_marks,
    place_along,
    sampled_trails,
    spread_trails,
    trail_marks,
)
from segviewer.methods.meanshift.step import MeanShiftStep
from segviewer.methods.steps import Step
from segviewer.render.drawing import HIGHLIGHT, Lines, Mark, Markers, Polygons, Raster, ellipse
from segviewer.render.viewport import Viewport
from segviewer.views.drawing import Drawing
from segviewer.views.explainer import OFFER_AXES, Explainer, Layer
from segviewer.views.explanation import Equation, Why
from segviewer.views.projection import Projection, project
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Snapshot
from segviewer.views.tools import Editor, Gesture, Tool

_LANDSCAPE = "landscape"
_CLOUD = 3000  # So many points cover the paper under the trails.


def _probe(editor: Editor, gesture: Gesture) -> None:
    projection, step = gesture.drawing.projection, gesture.snapshot.method_step
    is_joint = isinstance(step, MeanShiftStep) and step.spatial_bandwidth is not None
    on_dot = (
        gesture.token is not None
        and gesture.drawing.mark("tokens") is not None
        and gesture.phase == "click"
    )
    if projection is not None and projection.is_whole and not is_joint and not on_dot:
        place = step.space.unweighted(projection.place_at(gesture.points[-1]))
        editor.set_focus(token=None, place=tuple(place.tolist()), shift=0)
    elif gesture.token is not None:
        editor.set_focus(token=gesture.token, place=None, shift=0)
    elif projection is not None and gesture.phase == "click":
        raise Error(
            "In the joint domain a path starts from a pixel."
            if is_joint
            else f"A path from an empty place {OFFER_AXES}"
        )


class MeanShiftExplainer(Explainer):
    """Points flow along their paths to the modes, then go back home in their segments' colours."""

    layers = (
        Layer("paths", "Paths", "A sample of the paths that climb to the modes.", is_on=True),
        Layer("contours", "Density", "Contours of the density.", True, needs_whole_space=True),
        Layer(
            "basin map",
            "Basins",
            "The mode that a path from each place reaches.",
            is_on=True,
            needs_whole_space=True,
        ),
    )
    tools = (
        Tool(
            "probe",
            "Path",
            "map-marker-path",
            "P",
            "Click anywhere to see the path from there.",
            _probe,
            "live",
        ),
    )
    tab = "segviewer.gui.inspectors.path:PathInspector"
    has_slow_rasters = True
    progress_name = "mean shift"

    # Motion

    def seconds(self, step: Step) -> float:
        """The first shifts are long, and get the time to be followed."""
        step = cast(MeanShiftStep, step)
        if step.is_last:
            return 1.4
        if step.shifts == 0 or step.shifts > step.most_shifts:
            return 0.7
        return max(0.8 * 0.8 ** (step.shifts - 1), 0.2 if step.shifts < 40 else 0.08)

    def token_points(self, sight: Sight, projection: Projection, tokens: Array) -> Array | None:
        """Points stay at home under a probe, whose window averages them, and under their bumps."""
        if not _is_flowing(sight) or projection.linear is None:
            return None
        if probe_of(sight) is not None and sight.selected is None:
            return None
        if projection.kind == "histogram" and has_own_bumps(projection):
            return None
        return flow.token_points(sight, projection, tokens)

    def token_colors(self, sight: Sight, tokens: Array) -> Bytes | None:
        if not _is_flowing(sight) or (step_of(sight).shifts == 0 and sight.start):
            return None
        return flow.token_colors(sight, tokens)

    # The plot

    def point_colors(self, snapshot: Snapshot) -> str:
        """Hundreds of regions of the joint domain overlap on a plot, and would look like noise."""
        return "own" if self.hidden_axes(snapshot) else "segment"

    def hidden_axes(self, snapshot: Snapshot) -> int:
        return 0 if cast(MeanShiftStep, snapshot.method_step).spatial_bandwidth is None else 2

    def plots(self, snapshot: Snapshot) -> dict[str, str]:
        return {_LANDSCAPE: "Landscape"} if len(snapshot.space.axes) > 1 else {}

    def own_plot(self, sight: Sight, viewport: Viewport) -> Drawing | None:
        plane = project(sight.snapshot, sight.view)
        if plane.kind == "histogram" and _is_mapped(sight, plane):
            return draw_curves(sight, plane, viewport)
        if (
            sight.view.plot != _LANDSCAPE
            or plane.linear is None
            or np.linalg.matrix_rank(plane.linear) < 2
        ):
            return None
        return draw_landscape(sight, plane, viewport, self.shows(sight, "paths"))

    def plot_marks(self, sight: Sight, projection: Projection, viewport: Viewport) -> list[Mark]:
        if projection.linear is None:
            return []
        if projection.kind == "histogram" and _is_mapped(sight, projection):
            return self._line_marks(sight, projection, viewport)
        step, probe = last_step_of(sight), probe_of(sight)
        marks: list[Mark] = []
        if probe is None and projection.kind != "histogram" and self.shows(sight, "paths"):
            trails = spread_trails(sight, projection)
            points = projection.of_places(trails.so_far(sight))
            backing = homecoming(sight) if projection.x.size > _CLOUD else 0
            marks += trail_marks(sight, points, trails.colors, backing)
        if step.basins is not None and step.basins.bins is not None and arrival(sight):
            marks += mode_marks(sight, projection.of_places(step.basins.modes))
        if probe is not None:
            path, window = projection.of_places(probe.places), projection.linear * step.bandwidth
            marks += _probe_marks(path, probe_position(sight, probe), window)
        return marks

    def _line_marks(self, sight: Sight, projection: Projection, viewport: Viewport) -> list[Mark]:
        """With one feature, the paths and the modes ride on the density's curve."""
        step, probe = last_step_of(sight), probe_of(sight)
        key = "curves", projection.key, viewport
        curves = while_in_use(sight, key, partial(Curves, sight, projection, viewport))
        marks = list(curves.marks)
        if probe is None and self.shows(sight, "paths") and arrival(sight) < 1:
            trails = spread_trails(sight, projection)
            heads = projection.of_places(trails.so_far(sight, 2)[:, -1])
            marks.append(Markers("climbers", curves.lifted(heads), trails.colors, 9))
        if step.basins is not None and arrival(sight):
            marks += mode_marks(sight, curves.lifted(projection.of_places(step.basins.modes)))
        if probe is not None:
            path, position = projection.of_places(probe.places), probe_position(sight, probe)
            marks += curves.window_marks(place_along(path, position)[0])
            marks += _probe_marks(curves.lifted(path), position, None)
        return marks

    def plot_rasters(
        self, sight: Sight, projection: Projection, viewport: Viewport
    ) -> list[Raster]:
        if projection.linear is None:
            return []

        def drawn(draw: Callable[[Sight, Projection, Viewport], Raster], strength: float) -> Raster:
            key = draw.__name__, projection.key, viewport
            raster = while_in_use(sight, key, partial(draw, sight, projection, viewport))
            return _faded(raster, strength)

        rasters, is_plane = [], projection.kind != "histogram"
        if _is_mapped(sight, projection):
            if self.shows(sight, "basin map") and last_step_of(sight).basins and arrival(sight):
                rasters.append(drawn(basin_raster, arrival(sight)))
            if self.shows(sight, "contours") and is_plane:
                rasters.append(drawn(contour_raster, 1))
        elif is_plane and (away := min(shifts_now(sight), 1) - homecoming(sight)) > 0:
            rasters.append(drawn(_ghost_raster, away))
        return rasters

    # The image, and both views

    def image_marks(self, sight: Sight, viewport: Viewport) -> list[Mark]:
        step, probe = step_of(sight), probe_of(sight)
        if (radius := step.spatial_bandwidth) is None:
            return []
        if probe is not None and probe.pixels is not None:
            position = probe_position(sight, probe)
            return _probe_marks(probe.pixels[:, ::-1], position, np.eye(2) * radius)
        if homecoming(sight) == 1 or not self.shows(sight, "paths"):
            return []
        trails = in_pixels(step, sampled_trails(sight).so_far(sight, 7))
        alpha = int(255 * (1 - homecoming(sight)))
        return [
            Lines("casings", trails[..., ::-1], (20, 20, 20, alpha // 2), 3.2, fade=True),
            Lines("paths", trails[..., ::-1], (255, 255, 255, alpha), 1.6, fade=True),
            Markers("climbers", trails[:, -1, ::-1], (255, 255, 255, alpha), 4.5),
        ]

    def lit(self, sight: Sight) -> Bools | None:
        if (probe := probe_of(sight)) is None:
            return None
        index = int(probe_position(sight, probe) + 0.5)
        key = "window", sight.focus.token, sight.focus.place, index
        return sight.remembered(key, lambda: in_window(step_of(sight), probe, index))

    # Words

    def equations(self, sight: Sight) -> list[Equation]:
        return words.equations(sight)

    def why(self, sight: Sight, token: int) -> Why:
        return words.why(replace(sight, focus=replace(sight.focus, token=token)), token)


def _is_flowing(sight: Sight) -> bool:
    return sight.snapshot.final is not None and not step_of(sight).is_last


def _is_mapped(sight: Sight, projection: Projection) -> bool:
    """Whether every place on the plot is a place in the method's space, and has a density."""
    return projection.is_whole and step_of(sight).spatial_bandwidth is None


def _ghost_raster(sight: Sight, projection: Projection, viewport: Viewport) -> Raster:
    """A shadow of the cloud where it started. The data stays there; it is the windows that move."""
    grid = viewport.coarser(max(1, round(2 * viewport.density)))
    depth = np.log1p(projection.pile(grid).counts.astype(np.float32))
    depth = grid.enlarged(cv2.GaussianBlur(depth, (0, 0), 1.2), viewport)
    pixels = np.full((*depth.shape, 4), (*GREY, 0), np.uint8)
    pixels[..., 3] = 70 * np.sqrt(depth.clip(0) / (depth.max() or 1))
    return Raster(pixels, viewport)


def _faded(raster: Raster, strength: float) -> Raster:
    if strength == 1:
        return raster
    pixels: Array = cv2.multiply(raster.pixels, np.array([1, 1, 1, strength]))
    return Raster(pixels, raster.viewport)


def _probe_marks(path: Array, position: float, window: Array | None) -> list[Mark]:
    """A path, and at a position along it the window, with an arrow to its mean."""
    here, there = (place_along(path, min(position + ahead, len(path) - 1)) for ahead in (0, 1))
    marks: list[Mark] = [
        Lines("path", path[None], width=1.5, halo=True),
        Markers("path places", path, size=4),
    ]
    if window is not None:
        outline = ellipse(here, window)[None]
        marks += [
            Polygons("window's inside", outline, (*HIGHLIGHT, 22)),
            Lines("window", outline, HIGHLIGHT, 2, halo=True),
        ]
    return [
        *marks,
        Lines("shift", np.array([[here, there]]), SHIFT_COLOR, 3, arrows=True, halo=True),
        Markers("window's centre", here[None], HIGHLIGHT, 8),
    ]
