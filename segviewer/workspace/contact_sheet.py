"""A sweep as the window shows it: a small picture for each tile, in place of its result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import cv2
import numpy as np

from segviewer.core.arrays import Bytes, rounded
from segviewer.core.cache import Cache
from segviewer.core.sources import Image, Points
from segviewer.document.document import Document
from segviewer.features.obstacles import obstacles
from segviewer.io.inputs import load_source
from segviewer.methods.steps import Result
from segviewer.render.overlays import mean_colors, outlined, painted
from segviewer.render.palette import label_colors
from segviewer.settings.declaration import Parameter, declared
from segviewer.settings.parts import value_of
from segviewer.tuning.ranges import Range, usual_range, variable_parameters
from segviewer.tuning.sweeps import Tile, sweep
from segviewer.views.snapshots import make_backdrop
from segviewer.views.truth import load_truths
from segviewer.workspace.draft import Draft

_SIDE = 360
_FIRST_COUNTS = (2, 13)  # Every count of segments, as far as the sheet has room.


class PicturedTile(NamedTuple):
    tile: Tile
    picture: Bytes | None


def sweepable(draft: Draft) -> dict[str, Parameter]:
    settings, source = draft.settings, draft.source
    refused = (
        {name for _, name, value in obstacles(source, settings) if not value} if source else ()
    )
    own = declared(type(settings.method))
    return {
        name: parameter
        for name, parameter in variable_parameters(settings).items()
        if name not in refused and (name in own or isinstance(source, Image))
    }


def first_range(draft: Draft, parameter: Parameter) -> Range:
    if parameter.name in ("k", "regions"):
        return Range(parameter, *_FIRST_COUNTS)
    result = draft.run.result
    if isinstance(draft.source, Points) and parameter.allows_auto and result:
        used = value_of(result.settings, parameter.name)  # Dots have no usual unit of length.
        if isinstance(used, float) and used > 0:
            return Range(parameter, rounded(used / 6), rounded(used * 4))
    return usual_range(parameter)


def pictured_tiles(
    document: Document, values: Mapping[str, Sequence[Any]], files: Cache, stages: Cache
) -> Iterator[PicturedTile]:
    source = load_source(document.inputs, files)
    truths = load_truths(document.inputs.truth, source, files) or None
    small = None
    if backdrop := make_backdrop(source, document.settings.levels):
        scale = _SIDE / max(backdrop.picture.shape[:2])
        size = [max(1, round(scale * side)) for side in backdrop.picture.shape[1::-1]]
        resized = cv2.resize(backdrop.halvings[-1], size, interpolation=cv2.INTER_AREA)
        small = np.asarray(resized, np.uint8)
    for tile in sweep(source, document.settings, values, truths=truths, cache=stages):
        picture = (
            _thumbnail(tile.result, small, document.view.image or "mean") if tile.result else None
        )
        yield PicturedTile(replace(tile, result=None), picture)


def _thumbnail(result: Result, small: Bytes | None, mode: str) -> Bytes:
    colors = label_colors(np.arange(len(result.centers)))
    if small is None:
        return _dots(result, colors)
    size = small.shape[1::-1]
    labels = np.asarray(cv2.resize(result.labels, size, interpolation=cv2.INTER_NEAREST), np.int32)
    if mode in ("labels", "mean", "filtered"):
        table = colors if mode == "labels" else mean_colors(small, labels, len(result.centers))
        return painted(labels, table)
    return outlined(small, labels)


def _dots(result: Result, colors: Bytes) -> Bytes:
    """The first two coordinates, at one scale, on a transparent ground."""
    assert isinstance(result.source, Points)
    picture, kept = np.zeros((_SIDE, _SIDE, 4), np.uint8), result.labels > 0
    points = np.pad(result.source.coordinates[kept], ((0, 0), (0, 1)))[:, :2]
    if len(points):
        middle, span = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0).max()
        places = np.rint(_SIDE * (0.5 + (points - middle) * [0.92, -0.92] / (span or 1)))
        for place, color in zip(places.astype(int), colors[result.labels[kept]], strict=True):
            cv2.circle(picture, place.tolist(), 5, [*color.tolist(), 255], cv2.FILLED)
    return picture
