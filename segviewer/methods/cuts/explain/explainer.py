"""Cuts made visible: the graph, one token's affinities, eigenvectors, and painted hints."""

from collections.abc import Callable
from functools import partial
from typing import Literal, cast

import numpy as np

from segviewer.core.arrays import Array, Bools, sample_indices
from segviewer.document.inputs import Stroke
from segviewer.methods.cuts.explain.spectra import profile_of, split_in_view
from segviewer.methods.cuts.splitting import CutStep
from segviewer.render.drawing import Label, Lines, Mark
from segviewer.render.viewport import Viewport
from segviewer.tokens.sets import Singles
from segviewer.views.axes import EIGENVECTOR, available_axes
from segviewer.views.explainer import Explainer, Layer
from segviewer.views.frames import Frame
from segviewer.views.projection import Projection
from segviewer.views.sight import Sight
from segviewer.views.tools import Editor, Gesture, Tool, image_places

_MOST_EDGES = 5000
_MOST_NODES = 6000
_CUT_COLOR = (255, 60, 60)


def _show_affinities(editor: Editor, gesture: Gesture) -> None:
    editor.set_focus(token=gesture.token)


def _paint(kind: Literal[0, 1, 2], editor: Editor, gesture: Gesture) -> None:
    radius = max(0.5, round(editor.brush_radius * gesture.drawing.viewport.pixel[0], 1))
    stroke = Stroke(kind=kind, radius=min(radius, 10_000), places=image_places(gesture))
    editor.edit_inputs(strokes=(*editor.inputs.strokes, stroke))


class CutExplainer(Explainer):
    tab = "segviewer.gui.inspectors.cuts:SpectrumInspector"
    layers = (Layer("graph", "Graph", "Edges, shaded by weight. Those that are cut are red."),)
    tools = (
        Tool(
            "affinity",
            "Affinities",
            "blur-radial",
            "A",
            "Click a token to see the weights of its edges.",
            _show_affinities,
            "live",
        ),
    )
    scatters = False
    progress_name = "Ncut"

    def point_colors(self, frame: Frame) -> str:
        return "segment"

    def image_modes(self, frame: Frame) -> dict[str, str]:
        return {
            name: name.capitalize()
            for name, kind in available_axes(frame).items()
            if kind == EIGENVECTOR
        }

    def heat(self, sight: Sight) -> Array | None:
        step, focus = cast(CutStep, sight.frame.method_step), sight.focus
        heat = np.full(step.space.tokens.count, np.nan, np.float32)
        if focus.token is not None:
            row = step.graph.weights[[focus.token]]
            heat[row.indices], heat[focus.token] = row.data, 1
        elif focus.threshold is not None and (profile := profile_of(sight)):
            heat[profile.nodes] = np.where(profile.vector > focus.threshold, 0.95, 0.3)
        elif sight.view.image in self.image_modes(sight.frame) and step.eigenvectors is not None:
            column, split = int(sight.view.image.split()[-1]) - 1, split_in_view(sight)
            nodes, vectors = np.arange(len(heat)), step.eigenvectors
            if (
                split is not None
                and split.eigenvectors is not None
                and column < split.eigenvectors.shape[1]
            ):
                nodes, vectors = split.nodes, split.eigenvectors
            vector = vectors[:, column]
            heat[nodes] = (vector - vector.min()) / (np.ptp(vector) or 1)
        else:
            return None
        return heat

    def lit(self, sight: Sight) -> Bools | None:
        split = split_in_view(sight)
        if split is None or sight.focus.split is None:
            return None
        lit = np.zeros(sight.frame.tokens.count, np.bool_)
        lit[split.nodes] = True
        return lit

    def image_marks(self, sight: Sight, viewport: Viewport) -> list[Mark]:
        tokens = sight.frame.tokens
        nodes = np.arange(tokens.count)
        if isinstance(tokens, Singles) and self.shows(sight, "graph"):
            rows, columns = map(np.unique, viewport.pixels_under(tokens.shape))
            if rows.size * columns.size > _MOST_NODES / 4:
                corner = np.array([viewport.xs[0], viewport.top + 24 * viewport.pixel[1]])
                return [Label("Zoom in to see the edges between pixels.", corner)]
            nodes = tokens.at(rows[:, None], columns).ravel()
        return self._graph_marks(
            sight,
            nodes[nodes >= 0],
            lambda some: tokens.positions(some).T[:, ::-1],
            (255, 255, 255),
        )

    def plot_marks(self, sight: Sight, projection: Projection, viewport: Viewport) -> list[Mark]:
        tokens = sight.frame.tokens
        drawable = tokens.count <= _MOST_NODES and projection.kind != "histogram"
        return self._graph_marks(
            sight, np.arange(tokens.count if drawable else 0), projection.of_tokens, (130, 135, 145)
        )

    def _graph_marks(
        self,
        sight: Sight,
        nodes: Array,
        points_of: Callable[[Array], Array],
        color: tuple[int, ...],
    ) -> list[Mark]:
        marks: list[Mark] = []
        if self.shows(sight, "graph") and nodes.size:
            nodes = nodes[sample_indices(nodes.size, _MOST_NODES)]
            edges = cast(CutStep, sight.frame.method_step).graph.weights[nodes].tocoo()
            once = np.flatnonzero(nodes[edges.row] < edges.col)
            first, second, weights = nodes[edges.row[once]], edges.col[once], edges.data[once]
            is_cut = sight.frame.token_labels[first] != sight.frame.token_labels[second]
            for name, among, rgb, least in (
                ("edges", ~is_cut, color, 18),
                ("cut edges", is_cut, _CUT_COLOR, 70),
            ):
                drawn = np.flatnonzero(among)
                drawn = drawn[np.argsort(weights[drawn])[-_MOST_EDGES:]]
                least //= 1 + len(drawn) // 800  # Many faint edges would add up to a smear.
                # A few shades, so that edges can be drawn in batches.
                shades = least + np.ceil(6 * weights[drawn] / weights.max(initial=1e-30)) / 6 * (
                    235 - least
                )
                ends = np.stack([points_of(first[drawn]), points_of(second[drawn])], axis=1)
                marks.append(
                    Lines(
                        name,
                        ends,
                        np.column_stack([np.tile(rgb, (len(drawn), 1)), shades]).astype(np.uint8),
                        under=name == "edges",
                    )
                )
        return marks


class MinCutExplainer(CutExplainer):
    tab = "segviewer.gui.inspectors.cuts:GraphInspector"
    image_tools = (
        Tool(
            "object",
            "Object",
            "brush",
            "O",
            "Paint on the object. [ and ] size the brush.",
            partial(_paint, 1),
            "brush",
        ),
        Tool(
            "background",
            "Background",
            "brush-outline",
            "B",
            "Paint on the background. [ and ] size the brush.",
            partial(_paint, 2),
            "brush",
        ),
        Tool(
            "erase",
            "Erase",
            "eraser",
            "E",
            "Rub out strokes. [ and ] size the brush.",
            partial(_paint, 0),
            "brush",
        ),
    )
    uses_strokes = True
    progress_name = "cut"
