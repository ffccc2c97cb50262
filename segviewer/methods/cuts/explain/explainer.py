"""Cuts made visible: the stages of `story` in both views, over the graph's edges."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from segviewer.core.arrays import Array, Bytes, Doubles
from segviewer.methods.cuts.explain import equations
from segviewer.methods.cuts.explain.charts import faded
from segviewer.methods.cuts.explain.colors import NEUTRAL, signed_colors, with_alpha
from segviewer.methods.cuts.explain.edges import (
    MOST_NODES,
    edge_marks,
    edges_among,
    is_small,
    node_names,
    strongest_marks,
)
from segviewer.methods.cuts.explain.spectra import cut_step, split_in_view
from segviewer.methods.cuts.explain.stages import InMatrix, Page
from segviewer.methods.cuts.explain.story import MATRIX_PLOT, Moment, moment_of, seconds_of
from segviewer.methods.cuts.explain.tools import AFFINITIES, BRUSHES
from segviewer.methods.cuts.explain.why import why_here
from segviewer.methods.cuts.splitting import CutStep
from segviewer.methods.steps import Step
from segviewer.render.drawing import STROKE_COLORS, Label, Lines, Mark, Markers, heat_colors
from segviewer.render.viewport import Viewport
from segviewer.views.axes import EIGENVECTOR, available_axes
from segviewer.views.drawing import Drawing
from segviewer.views.explainer import Explainer, Layer
from segviewer.views.explanation import Equation, Why
from segviewer.views.projection import Projection, plain_projection, project
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Snapshot
from segviewer.views.space import draw_points

_STAGE_PLOT = "stages of a cut"
_MOST_PIXELS_WITH_EDGES = 1500
_AXES_ROOM = np.array([[52, 42], [9, 9]])  # In pixels: left and bottom, then right and top.


class CutExplainer(Explainer):
    tab = "segviewer.gui.inspectors.cuts:SpectrumInspector"
    layers = (
        Layer(
            "graph",
            "Graph",
            "Show the edges at every step, shaded by weight. Those that are cut are red.",
        ),
    )
    tools = (AFFINITIES,)
    scatters = False
    plots_beside_dots = True
    progress_name = "Ncut"

    def seconds(self, step: Step) -> float:
        assert isinstance(step, CutStep)
        return seconds_of(step)

    def equations(self, sight: Sight) -> list[Equation]:
        return equations.of_normalized_cut(sight)

    def why(self, sight: Sight, token: int) -> Why:
        return why_here(sight, token)

    def plots(self, snapshot: Snapshot) -> dict[str, str]:
        return {MATRIX_PLOT: "Matrix W"}

    def image_modes(self, snapshot: Snapshot) -> dict[str, str]:
        return {
            name: name.capitalize()
            for name, kind in available_axes(snapshot).items()
            if kind == EIGENVECTOR
        }

    def tints(self, sight: Sight) -> Bytes | None:
        step, token, mode = cut_step(sight), sight.focus.token, sight.view.image
        if token is not None and not _is_asking_why(sight):
            heat = np.full(sight.snapshot.tokens.count, np.nan, np.float32)
            row = step.graph.weights[[token]]
            heat[row.indices], heat[token] = row.data, 1
            return with_alpha(heat_colors(heat), 1)
        is_chosen = mode.startswith(EIGENVECTOR) and mode in self.image_modes(sight.snapshot)
        if is_chosen and sight.focus.threshold is None and split_in_view(sight) is None:
            assert step.eigenvectors is not None
            return with_alpha(signed_colors(step.eigenvectors[:, int(mode.split()[-1]) - 1]), 1)
        return None if mode == "original" else moment_of(sight).tints()

    def plot_instead(self, sight: Sight) -> str:
        stage = moment_of(sight).stage
        if stage.is_home or _plots_eigenvectors(sight):
            return ""
        if not isinstance(stage, InMatrix):
            return "This step"
        return "" if sight.view.plot == MATRIX_PLOT else "W and D"

    def own_plot(self, sight: Sight, viewport: Viewport) -> Drawing | None:
        moment = moment_of(sight)
        if moment.is_home or _plots_eigenvectors(sight):
            return None
        size = np.array([viewport.width, viewport.height]) / viewport.density
        page = Page(size, _home_places(project(sight.snapshot, sight.view), size))
        points = plain_projection(_STAGE_PLOT, moment.places(page), kind="bare")
        drawing, marks = draw_points(sight, viewport, points), moment.marks(page)
        edges = [one for one in drawing.marks if isinstance(one, Lines) and one.under]
        charts = [one for one in marks if not isinstance(one, Markers)]
        others = [one for one in (*drawing.marks, *marks) if one not in edges + charts]
        return replace(
            drawing,
            bounds=(0, 1, 0, 1),
            rasters=(*moment.rasters(page), *drawing.rasters),
            marks=(*edges, *charts, *others),
            caption=moment.stage.caption or " ",
        )

    def plot_marks(self, sight: Sight, projection: Projection, viewport: Viewport) -> list[Mark]:
        snapshot, moment = sight.snapshot, moment_of(sight)
        if projection.kind == "histogram":
            return []
        if projection.names == (_STAGE_PLOT,):
            before, after = (float(one.has_edges) for one in (moment.earlier, moment.stage))
            presence = before + moment.arrived * (after - before)
            if not presence:
                return []
            strength = 1 if snapshot.tokens.count < 80 else 0.45
            edges = _edges(sight, moment, projection.of_tokens, strength, is_stretched=True)
            marks = [faded(mark, presence) for mark in edges]
        else:
            strength = 1 if is_small(snapshot) else self._strength(sight)
            nodes = np.arange(snapshot.tokens.count if strength else 0)
            marks = _edges(sight, moment, projection.of_tokens, strength, nodes=nodes)
        return marks + _node_marks(sight, projection.of_tokens)

    def image_marks(self, sight: Sight, viewport: Viewport) -> list[Mark]:
        tokens, moment, strength = sight.snapshot.tokens, moment_of(sight), self._strength(sight)

        def points_of(some: Array) -> Array:
            return tokens.positions(some).T[:, ::-1]

        nodes = np.arange(tokens.count) if strength else moment.stage.nodes
        if tokens.kind.on_grid:
            rows, columns = map(np.unique, viewport.pixels_under(tokens.shape))
            if rows.size * columns.size > _MOST_PIXELS_WITH_EDGES:
                corner = np.array([viewport.xs[0], viewport.top + 24 * viewport.pixel[1]])
                hint = "Zoom in to see the edges between pixels."
                hint = "Yellow pixels are well joined. " * (cut_step(sight).kind == "graph") + hint
                return [Label(hint, corner)] if strength == 1 else []
            nodes = np.intersect1d(nodes, tokens.at(rows[:, None], columns))
        if not strength and cut_step(sight).kind != "split" and sight.focus.threshold is None:
            return _node_marks(sight, points_of)
        marks = _edges(sight, moment, points_of, strength, nodes=nodes, color=(255, 255, 255))
        return marks + _node_marks(sight, points_of)

    def _strength(self, sight: Sight) -> float:
        """Unless asked for, whole edges last for one step on an image, and to the end on dots."""
        kind, start = cut_step(sight).kind, sight.start
        if self.shows(sight, "graph"):
            return 1
        if kind == "graph":
            return sight.eased
        if sight.snapshot.backdrop is None:
            return 1 if kind != "done" else min(5 * (1 - sight.phase), 1)
        step = start.snapshot.step if start else None
        was_graph = isinstance(step, CutStep) and step.kind == "graph"
        return max(1 - 5 * sight.phase, 0) if was_graph else 0


class MinCutExplainer(CutExplainer):
    tab = "segviewer.gui.inspectors.cuts:GraphInspector"
    image_tools = BRUSHES

    def stroke_colors(self, sight: Sight) -> Bytes | None:
        return STROKE_COLORS

    progress_name = "cut"

    def equations(self, sight: Sight) -> list[Equation]:
        return equations.of_minimum_cut(sight)


def _edges(
    sight: Sight,
    moment: Moment,
    points_of: Callable[[Array], Array],
    strength: float,
    is_stretched: bool = False,
    nodes: Array | None = None,
    color: tuple[int, ...] = NEUTRAL,
) -> list[Mark]:
    """Draw the edges among some nodes: by default, those in play."""
    chosen = moment.stage.nodes if nodes is None else nodes
    if not 0 < len(chosen) <= MOST_NODES:
        return []
    weights = cut_step(sight).graph.weights
    edges = sight.remembered(("edges", chosen.tobytes()), lambda: edges_among(weights, chosen))
    parts = moment.stage.parts(moment.progress)
    return edge_marks(edges, parts, points_of, color, strength, is_stretched)


def _plots_eigenvectors(sight: Sight) -> bool:
    """Whether the user chose them as axes, which the stages then leave alone."""
    view = sight.view
    return view.plot != MATRIX_PLOT and any(name.startswith(EIGENVECTOR) for name in view.axes)


def _is_asking_why(sight: Sight) -> bool:
    """A click that asks why also selects its token. One that asks for affinities does not."""
    token, selected = sight.focus.token, sight.selected
    return token is not None and selected is not None and bool(selected[token])


def _node_marks(sight: Sight, points_of: Callable[[Array], Array]) -> list[Mark]:
    """The strongest edges of the token that was clicked, and the names of a few nodes."""
    marks: list[Mark] = []
    if (token := sight.focus.token) is not None and _is_asking_why(sight):
        marks += strongest_marks(cut_step(sight).graph.weights, token, points_of)
    if is_small(sight.snapshot):
        count = sight.snapshot.tokens.count
        marks += map(Label, node_names(count), points_of(np.arange(count)))
    return marks


def _home_places(projection: Projection, size: Doubles) -> Doubles:
    """Return where the plot of the feature space would put each token, as shares of its size."""
    ends = np.reshape(projection.bounds, (2, 2))
    room = np.maximum(size - _AXES_ROOM.sum(axis=0), 1)
    scales = room / np.diff(ends)[:, 0]
    if projection.aspect is not None:
        stretch = np.array([projection.aspect, 1])
        scales = stretch * (scales / stretch).min()
    if projection.kind == "plane" and projection.names[1:] == ("row",):
        scales[1] *= -1
    points = projection.of_tokens(np.arange(len(projection.x))) - ends.mean(axis=1)
    return np.asarray(((_AXES_ROOM[0] + room / 2 + points * scales) / size).clip(0, 1))
