"""The image as it came, with nothing of the method's on it."""

import numpy as np

from segviewer.core.arrays import Array, Bytes
from segviewer.core.sources import Image
from segviewer.render.display import display_pixels
from segviewer.render.drawing import Label, Mark, Raster
from segviewer.render.viewport import Viewport
from segviewer.views.drawing import Drawing, focus_marks
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Backdrop, Snapshot, make_backdrop

NEXT_FRAME = "next frame"  # An image mode that the pane takes turns with, and nobody chooses.


def draw_original(sight: Sight, viewport: Viewport) -> Drawing:
    backdrop = backdrop_shown(sight)
    rows, columns = backdrop.picture.shape[:2]
    cells, bounds = viewport.over_image((rows, columns)), (-0.5, columns - 0.5, -0.5, rows - 0.5)
    marks: list[Mark] = focus_marks(sight, None)
    if next_frame(sight.snapshot) is not None:
        name = "Second frame" if sight.view.image == NEXT_FRAME else "First frame"
        marks.append(Label(name, np.array([cells.left, cells.top + 24 * cells.pixel[1]])))
    return Drawing(
        sight, viewport, bounds, (Raster(plain_pixels(sight, cells), cells),), tuple(marks)
    )


def what_the_original_shows(sight: Sight) -> object:
    """Stands for all that `draw_original` reads, which a new run seldom changes."""
    snapshot = sight.snapshot
    return snapshot.backdrop, snapshot.space.scene.key, snapshot.reduction, sight.view, sight.focus


def plain_pixels(sight: Sight, cells: Viewport) -> Bytes:
    """Return the image at the view's contrast. Only the pixels on the screen are converted."""
    contrast, scene = sight.view.contrast.ends, sight.snapshot.space.scene
    if contrast is None or not isinstance(scene.source, Image):
        return backdrop_shown(sight).sample(cells)
    following = next_frame(sight.snapshot) if sight.view.image == NEXT_FRAME else None
    stored = scene.source.pixels if following is None else following
    on_screen = Image(cells.sample(stored, sight.snapshot.reduction), rgb=scene.source.rgb)
    levels = scene.settings.levels.replace(made_for=None, keep_strays=True)
    return display_pixels(on_screen, levels, contrast)


def backdrop_shown(sight: Sight) -> Backdrop:
    """Return the image, or the frame that follows it while that has its turn."""
    backdrop, following = sight.snapshot.backdrop, next_frame(sight.snapshot)
    assert backdrop is not None
    if sight.view.image != NEXT_FRAME or following is None:
        return backdrop

    def compute() -> tuple[Bytes, ...]:
        shown = make_backdrop(Image(following), sight.snapshot.space.scene.settings.levels)
        assert shown is not None
        return shown.halvings

    return Backdrop(None, sight.cache.get((backdrop.key, NEXT_FRAME), compute))


def next_frame(snapshot: Snapshot) -> Array | None:
    source = snapshot.space.scene.source
    return source.next_frame if isinstance(source, Image) else None
