"""Ground truth in the window: a result's scores, and the picture of where the two disagree."""

import weakref
from collections.abc import Callable
from dataclasses import replace

from segviewer.core.arrays import Bytes, Ints
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Image, Source
from segviewer.io.inputs import Picture, on_disk
from segviewer.io.labels import read_labels
from segviewer.render.drawing import Raster
from segviewer.render.viewport import Viewport
from segviewer.settings import Levels
from segviewer.workspace.frames import Backdrop, make_backdrop
from segviewer.workspace.sight import Sight
from segviewer.workspace.views import Drawing, draw_source
from segviewer.workspace.workspace import Workspace

DISAGREEMENT = {"disagreement": "Against the truth"}
LEGEND = "White: agreed. Orange: extra. Blue: missed. Pink: in the wrong segment."


def load_truths(truth: Picture | None, source: Source, files: Cache) -> list[Ints]:
    """The scoring modules load on first use, so that the window opens without them."""
    if truth is None:
        return []
    from segviewer.tuning.scores import as_truths

    def read() -> list[Ints]:
        with on_disk(truth) as file:
            return read_labels(file)

    people = files.get(("truth", truth), read)
    try:
        return as_truths(people, source.shape)
    except Error as error:
        raise Error(f"Cannot use {truth.file.name}: {error}") from error


def truth_scores(sight: Sight, truth: Picture | None, files: Cache) -> dict[str, float]:
    def compute() -> dict[str, float]:
        from segviewer.tuning.scores import score

        truths = load_truths(truth, sight.frame.space.scene.source, files)
        return score(sight.frame.labels, truths).values()

    return sight.remembered(("scores", truth), compute) if truth else {}


def drawer_for(workspace: Workspace) -> Callable[[Sight, Viewport], Drawing]:
    """Like `draw_source`, with one more way to show the image: against the workspace's truth."""
    return lambda sight, viewport: _draw(sight, viewport, workspace.inputs.truth, workspace.files)


def _draw(sight: Sight, viewport: Viewport, truth: Picture | None, files: Cache) -> Drawing:
    frame = sight.frame
    if sight.view.image not in DISAGREEMENT:
        return draw_source(sight, viewport)
    if truth is None or frame.backdrop is None or frame.reduction > 1:
        outlines = replace(sight, view=sight.view.model_copy(update={"image": "outlines"}))
        return draw_source(outlines, viewport)

    def compute() -> tuple[Bytes, ...]:
        from segviewer.tuning.disagreement import disagreement

        truths = load_truths(truth, frame.space.scene.source, files)
        shown = make_backdrop(Image(disagreement(frame.picture, frame.labels, truths)), Levels())
        assert shown is not None
        return shown.halvings

    drawing = draw_source(sight, viewport)
    cells = drawing.rasters[0].viewport
    # A frame's own memory is too small for a large picture.
    shown = Backdrop(None, sight.cache.get((weakref.ref(frame), truth), compute))
    return replace(drawing, rasters=(Raster(shown.sample(cells), cells),))
