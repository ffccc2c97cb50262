"""The image as the networks see it: components as colours, what is alike, and boundaries."""

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bytes, Floats, expit
from segviewer.features.scene import ImageScene
from segviewer.maps.learned.boundaries import learned_boundaries
from segviewer.maps.learned.components import Components
from segviewer.maps.learned.planes import guide_components, own_components
from segviewer.render.drawing import heat_colors
from segviewer.render.viewport import Viewport
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Snapshot

COMPONENTS, BOUNDARIES = "learned", "learned boundaries"
CAPTIONS = {
    COMPONENTS: "Components 1, 2 and 3 are red, green and blue. Point to light what is alike.",
    BOUNDARIES: "The chance that a person would draw a boundary.",
}
_COMPARED = 32  # Components that likeness is judged by.
_UNLIKE, _ALIKE = 0.3, 0.85  # Cosines, at which the light begins and is full.


def learned_modes(snapshot: Snapshot) -> dict[str, str]:
    """Return the modes that need no more of the networks than the snapshot's own settings did."""
    settings = snapshot.space.scene.settings
    merging = settings.chosen_merging
    has_boundaries = dict(settings.chosen_tokens).get("follow") == "learned" or (
        merging is not None and merging.detail is not None and merging.evidence == "learned"
    )
    if has_boundaries and snapshot.tokens.count:
        return {COMPONENTS: "Learned features", BOUNDARIES: "Learned boundaries"}
    return {COMPONENTS: "Learned features"} if snapshot.space.features.learned else {}


def learned_pixels(sight: Sight, mode: str, cells: Viewport) -> Bytes:
    snapshot, scene = sight.snapshot, sight.snapshot.space.scene
    assert isinstance(scene, ImageScene) and snapshot.backdrop is not None
    shape = snapshot.backdrop.picture.shape[:2]
    if mode == BOUNDARIES:
        return heat_colors(expit(_on_cells(learned_boundaries(scene.maps).odds, shape, cells)))
    colors = _on_cells(sight.remembered("learned colours", lambda: _colors(snapshot)), shape, cells)
    if sight.pointed is not None:
        directions = sight.remembered("learned directions", lambda: _directions(scene))
        place = snapshot.tokens.positions(np.array([sight.pointed]))[:, 0] + 0.5
        row, column = (place / scene.source.shape * directions.shape[:2]).astype(int)
        cosines = _on_cells(directions @ directions[row, column], shape, cells)
        light = ((cosines - _UNLIKE) / (_ALIKE - _UNLIKE)).clip(0, 1)
        bright = cv2.convertScaleAbs(snapshot.backdrop.sample(cells), alpha=1.1, beta=25)
        colors = cv2.blendLinear(bright, colors // 4, light, 1 - light)
    if scene.source.mask is not None:
        colors[~cells.sample(scene.source.mask, snapshot.reduction)] = 0
    return colors


def _colors(snapshot: Snapshot) -> Bytes:
    """The components are the plot's, so they are a batch's if the settings came from one."""
    scene, saved = snapshot.space.scene, snapshot.space.features.learned_basis
    assert isinstance(scene, ImageScene)
    basis = own_components(scene.maps) if saved == "auto" else Components.from_text(saved)
    planes = guide_components(scene.maps, basis.first(3))
    low, high = np.quantile(planes[:, ::3, ::3], [0.01, 0.99], axis=(1, 2))
    fractions = (planes.transpose(1, 2, 0) - (low + high) / 2) / np.maximum(high - low, 10) + 0.5
    return np.ascontiguousarray(fractions.clip(0, 1) * 255, np.uint8)


def _directions(scene: ImageScene) -> Floats:
    """Return (rows, columns, components), of unit length, so that a product is a cosine."""
    planes = guide_components(scene.maps, own_components(scene.maps).first(_COMPARED))
    lengths = np.maximum(np.linalg.norm(planes, axis=0), 1e-6)
    return np.ascontiguousarray((planes / lengths).transpose(1, 2, 0), np.float32)


def _on_cells(values: Array, shape: tuple[int, ...], cells: Viewport) -> Array:
    """Stretch a grid of any size over an image of `shape`, and read it at the cells."""
    rows, columns = values.shape[:2]
    grid = Viewport(-0.5, -0.5, shape[1] / columns, shape[0] / rows, columns, rows)
    return grid.enlarged(values, cells)
