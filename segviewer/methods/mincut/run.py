"""Minimum cut: the partition with the least weight between its sides.

Alone it tends to shave off small isolated pieces. Between strokes it separates an object.
`reference.py` says it plainly.
"""

from collections.abc import Generator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from segviewer.core.arrays import Array, Bytes
from segviewer.core.errors import Error
from segviewer.core.sources import BACKGROUND, OBJECT, Image, Source
from segviewer.core.text import quantity
from segviewer.core.work import checkpoint
from segviewer.features.scene import ImageScene
from segviewer.features.space import FeatureSpace
from segviewer.graphs.affinity import build_graph
from segviewer.methods.cuts.splitting import CutStep, Split, graph_text, split_repeatedly
from segviewer.methods.mincut.global_cut import global_minimum_cut
from segviewer.methods.mincut.max_flow import minimum_cut_between
from segviewer.methods.mincut.outline import refined_outline
from segviewer.methods.mincut.parameters import MinCut
from segviewer.methods.mincut.sides import learn_sides
from segviewer.methods.ncut.thresholds import cut_values
from segviewer.methods.steps import Outcome, Run, Step
from segviewer.tokens.sets import Tokens

# Nothing in a plain cut rewards size, so boundaries must be much weaker to beat a short cut.
_SHARPNESS = 2
_SHARPNESS_WITH_PULLS = 0.38  # Pulls do reward size, and the edges must keep the outline smooth.
_PIXEL_RADIUS = 1.5  # Eight neighbours. More would slow a cut between strokes, for little gain.


def run(space: FeatureSpace, method: MinCut) -> Run:
    source = space.scene.source
    strokes = strokes_of_both_sides(source)
    if space.tokens.kind.on_grid and method.radius == "auto" and method.graph in ("auto", "radius"):
        method = method.replace(radius=_PIXEL_RADIUS)
    has_pulls = strokes is not None and method.learn_sides
    graph, method = build_graph(space, method, _SHARPNESS_WITH_PULLS if has_pulls else _SHARPNESS)
    step = CutStep(text=graph_text(graph, space.tokens.noun), space=space, graph=graph)
    yield step

    if strokes is not None:
        step, notes = yield from _between_strokes(step, strokes, method)
    else:
        step, notes = yield from split_repeatedly(step, _lightest_split, "a cut of", method.regions)
        if isinstance(source, Image) and source.strokes is not None:
            notes += ("The strokes are not used until there are both object and background ones.",)
    return Outcome(
        step=replace(step, progress=cut_values(graph.weights, step.clusters())[0]),
        method=method,
        notes=notes,
        affinity=graph.weights,
    )


def _lightest_split(weights: csr_array, nodes: Array) -> Split:
    return Split(nodes, *global_minimum_cut(weights))


def strokes_of_both_sides(source: Source) -> Bytes | None:
    """Return an image's strokes, if there are both object and background ones."""
    strokes = source.strokes if isinstance(source, Image) else None
    if strokes is not None and strokes.max() > BACKGROUND:
        raise Error("a cut's strokes are 1 (object) and 2 (background) only; teach takes more")
    if strokes is None or not ((strokes == OBJECT).any() and (strokes == BACKGROUND).any()):
        return None
    return strokes


def _between_strokes(
    step: CutStep, strokes: Bytes, method: MinCut
) -> Generator[Step, None, tuple[CutStep, tuple[str, ...]]]:
    """The object is label 1 and the background label 2, as their strokes are."""
    scene, tokens, weights = step.space.scene, step.space.tokens, step.graph.weights
    painted, shared = _painted_tokens(tokens, strokes)
    step, ties = replace(step, painted=painted), None
    if method.learn_sides:
        leanings, pulls, ties = learn_sides(step.space, weights, painted)
        text = f"Each {tokens.noun} is pulled to the stroke that it looks like and lies near."
        yield (step := replace(step, kind="sides", text=text, leanings=leanings, pulls=pulls))

    checkpoint("Cutting between the strokes")
    inside = minimum_cut_between(weights, painted < 0, painted > 0, step.pulls, ties)
    text = "Done: the lightest cut that parts the object's strokes from the background's."
    step = replace(step, kind="done", text=text, partition=(~inside).astype(np.int32))
    if method.refine_outline and tokens.kind.touching and not tokens.kind.on_grid:
        assert isinstance(scene, ImageScene)
        colors, included_pixels = scene.maps.appearance(), tokens.token_map >= 0
        outline = refined_outline(tokens.paint(inside), colors, strokes, included_pixels)
        return replace(step, outline=outline), ()
    note = (
        f"Both kinds of stroke cross {quantity(shared, tokens.noun)}, and the one that covers "
        "more counts. Smaller tokens follow the strokes more closely."
    )
    return step, (note,) if shared else ()


def _painted_tokens(tokens: Tokens, strokes: Bytes) -> tuple[Array, int]:
    """Return 1 for the object's tokens and −1 for the background's, and how many are under both."""
    on_object, on_background = (
        np.bincount(tokens.token_map[strokes == kind] + 1, minlength=tokens.count + 1)[1:]
        for kind in (OBJECT, BACKGROUND)
    )
    painted = np.where(on_background > on_object, -1, np.sign(on_object)).astype(np.int8)
    if not (painted.max() > 0 > painted.min()):
        raise Error(
            f"the object and background strokes must each cover a {tokens.noun} of their own; "
            "paint further apart, or use smaller tokens"
        )
    return painted, int(np.count_nonzero((on_object > 0) & (on_background > 0)))
