"""The image against its ground truth."""

import weakref
from dataclasses import replace

from segviewer.core.arrays import Bytes
from segviewer.core.cache import Cache
from segviewer.core.sources import Image
from segviewer.document.inputs import Picture
from segviewer.render.viewport import Viewport
from segviewer.settings.levels import Levels
from segviewer.views.drawing import Drawing
from segviewer.views.image import draw_source
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Backdrop, make_backdrop
from segviewer.views.truth import load_truths

DISAGREEMENT = {"disagreement": "Against the truth"}


LEGEND = "White: agreed. Orange: extra. Blue: missed. Pink: in the wrong segment."


def draw_scored(sight: Sight, viewport: Viewport, truth: Picture | None, files: Cache) -> Drawing:
    """Like `draw_source`, with one more way to show the image: against its truth."""
    snapshot = sight.snapshot
    if sight.view.image not in DISAGREEMENT:
        return draw_source(sight, viewport)
    if truth is None or snapshot.backdrop is None or snapshot.reduction > 1:
        outlines = replace(sight, view=sight.view.replace(image="outlines"))
        return draw_source(outlines, viewport)

    def compute() -> tuple[Bytes, ...]:
        from segviewer.evaluation.disagreement import disagreement

        truths = load_truths(truth, snapshot.space.scene.source, files)
        shown = make_backdrop(
            Image(disagreement(snapshot.picture, snapshot.labels, truths)), Levels()
        )
        assert shown is not None
        return shown.halvings

    # A snapshot's own memory is too small for a large picture.
    halvings = sight.cache.get((weakref.ref(snapshot), truth), compute)
    return replace(draw_source(sight, viewport, Backdrop(None, halvings)), caption=LEGEND)
