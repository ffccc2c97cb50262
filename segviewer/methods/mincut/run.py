"""Minimum cut: the partition with the least weight between its sides.

Alone it tends to shave off small isolated pieces. Between strokes it separates an object.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from segviewer.core.arrays import Array, Bytes
from segviewer.core.errors import Error
from segviewer.core.sources import BACKGROUND, OBJECT, Image
from segviewer.core.text import counted
from segviewer.core.work import checkpoint
from segviewer.features.space import FeatureSpace
from segviewer.graphs.affinity import build_graph
from segviewer.methods.cuts.splitting import CutStep, Split, graph_text, split_repeatedly
from segviewer.methods.mincut.global_cut import global_minimum_cut
from segviewer.methods.mincut.max_flow import minimum_cut_between
from segviewer.methods.mincut.parameters import MinCut
from segviewer.methods.ncut.thresholds import cut_values
from segviewer.methods.steps import Outcome, Run
from segviewer.settings.tokens import Pixels

# Nothing in a plain cut rewards size, so boundaries must be much weaker to beat a short cut.
_SHARPNESS = 2
_PIXEL_RADIUS = 1.5  # Eight neighbours. More would slow a cut between strokes, for little gain.


def run(space: FeatureSpace, method: MinCut) -> Run:
    on_pixels = isinstance(space.scene.settings.tokens, Pixels)
    if on_pixels and method.radius == "auto" and method.graph in ("auto", "radius"):
        method = method.replace(radius=_PIXEL_RADIUS)
    graph, method = build_graph(space, method, _SHARPNESS)
    step = CutStep(text=graph_text(graph, space.tokens.noun), space=space, graph=graph)
    yield step

    source = space.scene.source
    strokes = source.strokes if isinstance(source, Image) else None
    if strokes is not None and (strokes == OBJECT).any() and (strokes == BACKGROUND).any():
        step, notes = _between_strokes(step, strokes)
    else:
        step, notes = yield from split_repeatedly(step, _lightest_split, "a cut of", method.regions)
        if strokes is not None:
            notes += ("The strokes are not used until there are both object and background ones.",)
    return Outcome(
        step=replace(step, progress=cut_values(graph.weights, step.clusters())[0]),
        method=method,
        notes=notes,
        affinity=graph.weights,
    )


def _lightest_split(weights: csr_array, nodes: Array) -> Split:
    return Split(nodes, *global_minimum_cut(weights))


def _between_strokes(step: CutStep, strokes: Bytes) -> tuple[CutStep, tuple[str, ...]]:
    """The object is label 1 and the background label 2, as their strokes are."""
    checkpoint("Cutting between the strokes")
    tokens = step.space.tokens
    on_object, on_background = (
        np.bincount(tokens.token_map[strokes == kind] + 1, minlength=tokens.count + 1)[1:]
        for kind in (OBJECT, BACKGROUND)
    )
    is_object = (on_object > 0) & (on_object >= on_background)
    is_background = on_background > on_object
    if not (is_object.any() and is_background.any()):
        raise Error(
            f"the object and background strokes must each cover a {tokens.noun} of their own; "
            "paint further apart, or use smaller tokens"
        )
    inside = minimum_cut_between(step.graph.weights, is_background, is_object)

    notes: tuple[str, ...] = ()
    if shared := int(np.count_nonzero((on_object > 0) & (on_background > 0))):
        notes = (
            f"Both kinds of stroke cross {counted(shared, tokens.noun)}, and the one that covers "
            "more counts. Smaller tokens follow the strokes more closely.",
        )
    text = "Done: the lightest cut that parts the object's strokes from the background's."
    return replace(step, text=text, partition=(~inside).astype(np.int32)), notes
