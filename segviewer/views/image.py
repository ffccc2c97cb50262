"""The image, with its segments and what the method draws on it."""

from functools import partial

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bools, Bytes
from segviewer.core.reduced import Reduced
from segviewer.core.sources import Image
from segviewer.document.view import View
from segviewer.features.scene import ImageScene
from segviewer.methods.steps import StageStep
from segviewer.render.drawing import (
    HIGHLIGHT,
    Lines,
    Mark,
    Markers,
    Raster,
    heat_colors,
    wipe_marks,
)
from segviewer.render.overlays import (
    blended,
    boundaries,
    feature_colors,
    painted,
    thickened,
    tinted,
    tinted_by_label,
)
from segviewer.render.viewport import Viewport
from segviewer.tokens.sets import Regions, Stage
from segviewer.views.borders import kept_border_marks
from segviewer.views.drawing import Drawing, focus_marks
from segviewer.views.explainer import MOST_MOVING_TOKENS, Explainer, explainer_for, lit_tokens
from segviewer.views.learned import CAPTIONS, learned_modes, learned_pixels
from segviewer.views.original import NEXT_FRAME, plain_pixels
from segviewer.views.scale_bar import scale_bar
from segviewer.views.segments import number_places
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Backdrop, Snapshot
from segviewer.views.space import draw_dots
from segviewer.views.stages import seed_marks, stage_pixels
from segviewer.views.strokes import draw_strokes

IMAGE_MODES = {
    "outlines": "Outlines",
    "original": "Original",
    "mean": "Mean colours",
    "labels": "Palette colours",
    "tinted": "Tinted",
    "filtered": "Filtered, with a wipe",
    "edges": "Edge strength",
}
_UNSEGMENTED = ("original", NEXT_FRAME, "edges", "tokens", *CAPTIONS)
_FADED = (84, 86, 90)
_ARROW_SPACING = 26
_MOST_OWN_ARROWS = 2000


def draw_source(sight: Sight, viewport: Viewport, instead: Backdrop | None = None) -> Drawing:
    """The image with its segments, or the canvas of dots. `instead` replaces the image's pixels."""
    if sight.snapshot.backdrop is None:
        return draw_dots(sight, viewport)
    rows, columns = sight.snapshot.backdrop.picture.shape[:2]
    explainer, cells = explainer_for(sight.snapshot), viewport.over_image((rows, columns))
    marks = [*_motion_arrows(sight, cells), *_numbers(sight), *focus_marks(sight, None)]
    if stage := _stage_shown(sight):
        marks += seed_marks(stage, cells)
    if sight.snapshot.reduction == 1:
        marks += kept_border_marks(sight, cells) or explainer.image_marks(sight, cells)
    if sight.view.image == "filtered":
        marks += wipe_marks(sight.view.wipe * columns - 0.5, -0.5, rows - 0.5)
    source = sight.snapshot.space.scene.source
    marks += scale_bar(source.pixel_size, cells) if isinstance(source, Image) else []
    pixels = instead.sample(cells) if instead else _painted_over(sight, cells)
    bounds = -0.5, columns - 0.5, -0.5, rows - 0.5
    return Drawing(sight, viewport, bounds, (Raster(pixels, cells),), tuple(marks))


def image_modes(snapshot: Snapshot) -> dict[str, str]:
    """Return the ways to show any method's image. Tokens larger than a pixel can be seen too."""
    own = {"tokens": f"{snapshot.tokens.noun}s".capitalize()}
    return (
        IMAGE_MODES
        | (own if isinstance(snapshot.tokens, Regions) else {})
        | learned_modes(snapshot)
    )


def image_mode(snapshot: Snapshot, view: View) -> str:
    """Unless the user has chosen, segments are outlined where they are not scattered pixels."""
    scattered = (
        snapshot.tokens.kind.on_grid and snapshot.space.scene.settings.chosen_merging is None
    )
    if view.image and (
        view.image not in ("tokens", *CAPTIONS) or view.image in image_modes(snapshot)
    ):
        return view.image
    if snapshot.class_names:
        return "tinted"
    if not (scattered and explainer_for(snapshot).scatters):
        return "outlines"
    return "labels" if snapshot.recolored(view.palette).uses_palette else "mean"


def _stage_shown(sight: Sight) -> Stage | None:
    step = sight.snapshot.step
    is_shown = sight.view.image not in _UNSEGMENTED
    return step.stage if isinstance(step, StageStep) and is_shown else None


def _painted_over(sight: Sight, cells: Viewport) -> Bytes:
    """The picture under the method's tints, and under the strokes."""
    snapshot, explainer = sight.snapshot, explainer_for(sight.snapshot)
    pixels, source = _pixels_now(sight, cells), snapshot.space.scene.source
    if (tints := explainer.tints(sight)) is not None:
        rows, columns = cells.pixels_under(snapshot.labels.shape, snapshot.reduction)
        tokens = snapshot.tokens.at(rows[:, None], columns)
        pixels = tinted(pixels, np.pad(tints, ((0, 1), (0, 0))).take(tokens, axis=0))
    colors = explainer.stroke_colors(sight)
    source = source.full if isinstance(source, Reduced) else source
    if isinstance(source, Image) and source.strokes is not None and colors is not None:
        draw_strokes(pixels, source.strokes, colors, sight, cells)
    return pixels


def _pixels_now(sight: Sight, cells: Viewport) -> Bytes:
    """What the method paints at this moment, or else a fade between two stills."""
    explainer = explainer_for(sight.snapshot)
    reached = _reached_colors(sight, explainer, cells)
    if reached is not None or (start := sight.start) is None:
        return _image_pixels(sight, explainer, cells, reached)
    key = "still", sight.view, sight.selection, sight.focus, cells
    first, last = (
        still.remembered(key, partial(_pixels_now, still, cells)) for still in (start, sight.still)
    )
    return blended(first, last, sight.eased)


def _reached_colors(sight: Sight, explainer: Explainer, cells: Viewport) -> Bytes | None:
    """Ask for each pixel's colour only once, and in motion only for as many as there is time."""
    snapshot = sight.snapshot
    if sight.view.image in _UNSEGMENTED or snapshot.reduction > 1 or not snapshot.tokens.count:
        return None
    if explainer.token_colors(sight, np.zeros(1, np.intp)) is None:
        return None
    rows, columns = map(np.unique, cells.pixels_under(snapshot.labels.shape))
    crowding = np.sqrt(rows.size * columns.size / MOST_MOVING_TOKENS)
    if sight.phase < 1 and crowding > 1:
        rows, columns = (
            one[np.linspace(0, one.size - 1, int(one.size / crowding) + 1).round().astype(np.intp)]
            for one in (rows, columns)
        )
    tokens = snapshot.tokens.at(rows[:, None], columns).ravel()
    colors = explainer.token_colors(sight, np.maximum(tokens, 0))
    assert colors is not None
    if tokens.min() < 0:
        colors = colors * (tokens >= 0)[:, None]
    down, across = (
        np.minimum(known.searchsorted(wanted), known.size - 1)
        for known, wanted in zip(
            (rows, columns), cells.pixels_under(snapshot.labels.shape), strict=True
        )
    )
    return colors.reshape(rows.size, columns.size, 3).take(across, axis=1).take(down, axis=0)


def _numbers(sight: Sight) -> list[Mark]:
    """Segments wear their numbers while the picture rests, and as it comes to the end."""
    snapshot, is_last = sight.snapshot, sight.snapshot.step.result is not None
    has_segments = sight.view.image not in (*_UNSEGMENTED, "filtered") and snapshot.count > 1
    if not (has_segments and (is_last or sight.phase == 1)):
        return []
    labels, places = number_places(snapshot)
    colors = np.column_stack(
        [snapshot.colors[labels], np.full(len(labels), int(255 * sight.eased))]
    )
    return [Markers("numbers", places, colors, 19, texts=[str(label) for label in labels])]


def _image_pixels(
    sight: Sight, explainer: Explainer, cells: Viewport, reached: Bytes | None
) -> Bytes:
    snapshot, mode = sight.snapshot, image_mode(sight.snapshot, sight.view)
    scene = snapshot.space.scene
    assert snapshot.backdrop is not None and isinstance(scene, ImageScene)
    labels = cells.sample(snapshot.labels, snapshot.reduction)
    rows, columns = cells.pixels_under(snapshot.labels.shape, snapshot.reduction)
    lit = lit_tokens(sight, explainer)
    needs_tokens = lit is not None or mode in ("filtered", "tokens")
    tokens = snapshot.tokens.at(rows[:, None], columns) if needs_tokens else labels
    line_width = round(cells.density)

    if stage := _stage_shown(sight):
        pixels = stage_pixels(stage, cells)
    elif mode == "edges":
        pixels = heat_colors(cells.sample(scene.maps.contours()[0], snapshot.reduction))
    elif mode in CAPTIONS:
        pixels = learned_pixels(sight, mode, cells)
    elif mode == "tokens":
        pixels = snapshot.own_colors(tokens)
        _stain(pixels, thickened(boundaries(tokens), line_width), (255, 255, 255), 0.55)
    elif reached is not None:
        pixels = reached
    elif mode in ("mean", "labels") and snapshot.count:
        pixels = painted(labels, snapshot.colors)
    else:
        pixels = plain_pixels(sight, cells)
        if mode == "filtered" and snapshot.count:
            beyond = cells.xs + 0.5 >= sight.view.wipe * snapshot.backdrop.picture.shape[1]
            pixels[:, beyond] = _filtered(sight, labels[:, beyond], tokens[:, beyond])
        if mode == "tinted" and snapshot.count:
            pixels = tinted_by_label(pixels, labels, snapshot.colors)
        if mode == "outlines" and snapshot.count:
            _dim(pixels, labels == 0)
            _outline(pixels, labels, snapshot, line_width)

    if lit is not None:
        inside = lit[tokens] & (tokens >= 0)
        # The rest fades to grey, against which dark and pale selections both keep their colours.
        # A click that asks why leaves more of the picture to be seen.
        _stain(pixels, ~inside, _FADED, 0.7 if sight.focus.token is None else 0.5)
        border = boundaries(inside)
        if np.count_nonzero(border) * line_width < 0.12 * np.count_nonzero(inside):  # Not speckled.
            _stain(pixels, thickened(border, line_width), HIGHLIGHT, 0.8)
    return pixels


def _outline(pixels: Bytes, labels: Array, snapshot: Snapshot, line_width: int) -> None:
    """Each segment is edged in its palette colour. Its mean colour would not show, so white is."""
    borders = boundaries(labels)
    if snapshot.uses_palette:
        band = thickened(borders, 4 * line_width) & (labels > 0)
        cv2.copyTo(painted(labels, snapshot.colors), band.view(np.uint8), pixels)
        _stain(pixels, thickened(borders, line_width), (0, 0, 0), 0.5)
    else:
        _stain(pixels, thickened(borders, 3 * line_width), (0, 0, 0), 0.4)
        _stain(pixels, thickened(borders, line_width), (255, 255, 255), 0.95)


def _filtered(sight: Sight, labels: Array, tokens: Array) -> Bytes:
    snapshot, result = sight.snapshot, sight.snapshot.step.result
    if result is not None and labels.size:
        own = result.token_modes
        modes = result.centers[labels.ravel() - 1] if own is None else own[:, tokens.ravel()].T
        if (colors := feature_colors(modes, result.feature_names)) is not None:
            return np.asarray(colors.reshape(*labels.shape, 3) * (labels > 0)[..., None])
    return snapshot.mean_colors.take(labels, axis=0)


def _dim(pixels: Bytes, where: Bools) -> None:
    if where.any():
        cv2.copyTo(cv2.convertScaleAbs(pixels, alpha=0.38, beta=10), where.view(np.uint8), pixels)


def _stain(pixels: Bytes, where: Bools, color: tuple[int, ...], strength: float) -> None:
    mixing = np.column_stack([np.eye(3) * (1 - strength), np.array(color) * strength])
    cv2.copyTo(cv2.transform(pixels, mixing), where.view(np.uint8), pixels)


def _motion_arrows(sight: Sight, cells: Viewport) -> list[Mark]:
    space = sight.snapshot.space
    if not (space.features.motion and isinstance(space.scene, ImageScene)):
        return []
    grid = cells.coarser(round(_ARROW_SPACING * cells.density))
    tokens, planes = sight.snapshot.tokens, space.scene.maps.flow()[::-1]
    if tokens.kind.touching or not 0 < tokens.count <= _MOST_OWN_ARROWS:
        starts: Array = grid.centres
        flow = np.stack([grid.sample(p, sight.snapshot.reduction).ravel() for p in planes], axis=1)
    else:  # Objects get an arrow each, and the background, which is left out, gets none.
        starts, flow = (
            tokens.positions().T[:, ::-1] * sight.snapshot.reduction,
            tokens.pool(planes).T,
        )
    lengths = np.linalg.norm(flow, axis=1)
    # The longest arrows span most of the grid, but noise in a still scene is not blown up.
    gain = 0.8 * grid.step_x / max(float(np.quantile(lengths, 0.98)), 1)
    arrows = np.stack([starts, starts + gain * flow], axis=1)
    return [
        Lines(
            "motion", arrows[gain * lengths > 0.12 * grid.step_x], width=1.3, arrows=True, halo=True
        )
    ]
