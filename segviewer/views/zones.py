"""Maps of which cluster every empty place on a plot would join."""

import numpy as np

from segviewer.core.arrays import Array, Bytes, Ints, sample_indices
from segviewer.render.drawing import Raster
from segviewer.render.overlays import boundaries
from segviewer.render.viewport import Viewport
from segviewer.views.sight import Sight

_TINT_ALPHA = 46
_BORDER = np.array([128, 134, 144, 210], np.uint8)  # Shows whatever the colours and the paper.


def cluster_colors(sight: Sight, count: int) -> Bytes:
    """Return the colour of each of the method's own clusters, which merging may have renumbered."""
    snapshot = sight.snapshot
    colors = np.full((count, 3), 150, np.uint8)
    if snapshot.method_step is snapshot.step:
        colors[: snapshot.count] = snapshot.colors[1 : count + 1]
        return colors
    sample = sample_indices(snapshot.tokens.count, 20_000)
    clusters = sight.remembered("clusters", lambda: snapshot.method_step.clusters()[sample])
    colors[clusters] = snapshot.segment_colors(sample)
    return colors


def zone_raster(zones: Ints | Array, colors: Bytes, viewport: Viewport) -> Raster:
    """Tint each cell by its zone, with a firmer border. Zone -1 stays clear."""
    zones = zones.reshape(viewport.height, viewport.width)
    tints = np.zeros((len(colors) + 1, 4), np.uint8)
    tints[:-1] = np.column_stack([colors, np.full(len(colors), _TINT_ALPHA)])
    pixels = tints.view(np.uint32)[:, 0].take(zones)
    pixels[boundaries(zones) & (zones >= 0)] = _BORDER.view(np.uint32)[0]
    return Raster(pixels[..., None].view(np.uint8), viewport)
