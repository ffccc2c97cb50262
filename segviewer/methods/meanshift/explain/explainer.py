"""Mean shift made visible: paths, modes, the density, its basins, and one window at work."""

from typing import cast

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools
from segviewer.core.errors import Error
from segviewer.methods.meanshift.explain.probes import basins_of, in_pixels, in_window, probe_of
from segviewer.methods.meanshift.fast.density import evaluate
from segviewer.methods.meanshift.fast.paths import Paths
from segviewer.methods.meanshift.step import MeanShiftStep
from segviewer.render.drawing import HIGHLIGHT, Label, Lines, Mark, Markers, Raster, ellipse
from segviewer.render.overlays import boundaries
from segviewer.render.viewport import Viewport
from segviewer.views.explainer import OFFER_AXES, Explainer, Layer
from segviewer.views.frames import Frame
from segviewer.views.projection import Projection
from segviewer.views.sight import Sight
from segviewer.views.tools import Editor, Gesture, Tool
from segviewer.views.zones import cluster_colors, zone_raster

_MAJOR_SHARE = 0.002
_MOST_MINOR_MODES = 300
_CONTOURS = 9
_SLOPE_COLOR, _SHIFT_COLOR = (0, 150, 200), (225, 105, 0)


def _probe(editor: Editor, gesture: Gesture) -> None:
    projection, step = gesture.drawing.projection, gesture.frame.method_step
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
    tab = "segviewer.gui.inspectors.path:PathInspector"
    layers = (
        Layer("paths", "Paths", "A sample of the paths that climb to the modes.", is_on=True),
        Layer("density", "Density", "Contours of the density.", needs_whole_space=True),
        Layer(
            "basins",
            "Basins",
            "The mode that a path from each place reaches.",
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
    progress_name = "mean shift"
    histogram_floor = -0.45  # The derivative and the shift go below zero.

    def point_colors(self, frame: Frame) -> str:
        """Hundreds of regions of the joint domain overlap on a plot, and would look like noise."""
        return "own" if self.hidden_axes(frame) else "segment"

    def hidden_axes(self, frame: Frame) -> int:
        return 0 if cast(MeanShiftStep, frame.method_step).spatial_bandwidth is None else 2

    def lit(self, sight: Sight) -> Bools | None:
        if (probe := probe_of(sight)) is None:
            return None
        index = min(sight.focus.shift, len(probe.places) - 1)
        key = "window", sight.focus.token, sight.focus.place, index
        return sight.remembered(key, lambda: in_window(_step(sight), probe, index))

    def plot_marks(self, sight: Sight, projection: Projection, viewport: Viewport) -> list[Mark]:
        if projection.linear is None:
            return []
        step, probe = _step(sight), probe_of(sight)
        marks: list[Mark] = []
        if projection.kind == "histogram":
            marks += self._curves(sight, projection, viewport)
        elif self.shows(sight, "paths") and probe is None:
            trails = projection.of_places(step.trail.swapaxes(0, 1))
            marks += [Lines("paths", trails), Markers("climbers", trails[:, -1], size=4)]
        if step.basins is not None and step.basins.bins is not None:
            points, colors = (
                projection.of_places(step.basins.modes),
                cluster_colors(sight, len(step.basins.modes)),
            )
            is_major = step.basins.sizes() >= _MAJOR_SHARE * step.space.tokens.count
            minor = np.flatnonzero(~is_major)[:_MOST_MINOR_MODES]
            marks += [
                Markers("minor modes", points[minor], colors[minor], 5),
                Markers("modes", points[is_major], colors[is_major], 15, "diamond"),
            ]
        if probe is not None:
            window = projection.linear * step.bandwidth
            marks += _probe_marks(projection.of_places(probe.places), sight.focus.shift, window)
        return marks

    def image_marks(self, sight: Sight, viewport: Viewport) -> list[Mark]:
        step, probe = _step(sight), probe_of(sight)
        radius = step.spatial_bandwidth
        if probe is not None and probe.pixels is not None and radius is not None:
            return _probe_marks(probe.pixels[:, ::-1], sight.focus.shift, np.eye(2) * radius)
        if sight.focus.token is not None:
            start = step.space.tokens.positions(np.array([sight.focus.token])).T[:, ::-1]
            return [Markers("start", start, HIGHLIGHT, 13, "ring")]
        if radius is not None and not sight.frame.count and self.shows(sight, "paths"):
            return [
                Lines(
                    "paths",
                    in_pixels(step, step.trail.swapaxes(0, 1))[..., ::-1],
                    width=1.5,
                    halo=True,
                )
            ]
        return []

    def plot_rasters(
        self, sight: Sight, projection: Projection, viewport: Viewport
    ) -> list[Raster]:
        step = _step(sight)
        if not (projection.is_whole and isinstance(step.terrain, Paths)) or step.spatial_bandwidth:
            return []
        terrain, rasters = step.terrain, []
        grid = viewport.coarser(max(1, round(4 * viewport.density)))
        fine = viewport.coarser(max(1, round(viewport.density)))

        def basins() -> Array:
            paths = Paths(terrain.coarse, terrain.fine, sharing=True)
            firsts = paths.climb(projection.place_at(grid.centres))
            return basins_of(step, paths.places[paths.ends[firsts]])

        def contours() -> Raster:
            heights = evaluate(terrain.coarse, projection.place_at(grid.centres))[0]
            # Cube roots, so that low hills show beside a tall peak.
            heights = np.cbrt(heights / (heights.max() or 1)).reshape(grid.height, grid.width)
            bands = np.ceil(_CONTOURS * cv2.resize(heights, None, fx=4, fy=4) - 0.5)[
                : fine.height, : fine.width
            ]
            pixels = np.full((*bands.shape, 4), 140, np.uint8)
            pixels[..., 3] = np.where(boundaries(bands), 230, 7 * bands)
            return Raster(pixels, fine)

        if self.shows(sight, "basins") and step.basins is not None:
            zones = sight.remembered(("basins", projection.key, grid), basins)
            rasters.append(
                zone_raster(
                    _rounded_off(zones, grid, fine),
                    cluster_colors(sight, len(step.basins.modes)),
                    fine,
                )
            )
        if self.shows(sight, "density") and projection.kind != "histogram":
            rasters.append(contours())
        return rasters

    def _curves(self, sight: Sight, projection: Projection, viewport: Viewport) -> list[Mark]:
        """For one feature: the density, its derivative and the shift, each scaled to fit."""
        step = _step(sight)
        if not (projection.is_whole and isinstance(step.terrain, Paths)) or step.spatial_bandwidth:
            return []
        xs = np.linspace(viewport.xs[0], viewport.xs[-1], 400)
        heights, shifts = evaluate(
            step.terrain.fine, projection.place_at(np.column_stack([xs, 0 * xs]))
        )
        curves = (
            ("density f", heights, 1.0, None),
            ("derivative f′", np.gradient(heights), 0.4, _SLOPE_COLOR),
            ("mean shift", shifts[:, 0], 0.4, _SHIFT_COLOR),
        )
        marks: list[Mark] = [Lines("zero", np.array([[[xs[0], 0], [xs[-1], 0]]]), (140, 140, 140))]
        for line, (name, values, height, color) in enumerate(curves):
            scaled = values * height / (np.abs(values).max() or 1)
            corner = np.array(
                [xs[0], viewport.top + viewport.step_y * viewport.density * (22 + 17 * line)]
            )
            marks += [
                Lines(name, np.column_stack([xs, scaled])[None], color, 2),
                Label(name, corner, color),
            ]
        return marks


def _rounded_off(zones: Array, grid: Viewport, fine: Viewport) -> Array:
    """Enlarge zones from the coarse grid that they were climbed on, without its corners."""
    enlarged = zones.reshape(grid.height, grid.width).astype(np.float32).repeat(4, 0).repeat(4, 1)
    smooth = cv2.medianBlur(cv2.medianBlur(enlarged, 5), 5)
    return np.asarray(
        cv2.resize(smooth, (fine.width, fine.height), interpolation=cv2.INTER_NEAREST), np.intp
    )


def _step(sight: Sight) -> MeanShiftStep:
    return cast(MeanShiftStep, sight.frame.method_step)


def _probe_marks(path: Array, shift: int, window: Array) -> list[Mark]:
    index = min(shift, len(path) - 1)
    return [
        Lines("path", path[None], width=1.5, halo=True),
        Markers("path places", path, size=4),
        Lines("window", ellipse(path[index], window)[None], HIGHLIGHT, 2, halo=True),
        Lines("shift", path[None, index : index + 2], HIGHLIGHT, 2.5, arrows=True, halo=True),
    ]
