"""A step made ready to draw: its labels, its colours and the picture under it."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bytes, Doubles, Ints
from segviewer.core.cache import Cache
from segviewer.core.sources import Image, Source
from segviewer.features.scene import build_scene
from segviewer.features.space import FeatureSpace, build_space
from segviewer.methods.steps import Step
from segviewer.pipeline import MergeStep
from segviewer.render.display import display_pixels
from segviewer.render.overlays import mean_colors
from segviewer.render.palette import inherited_slots, label_colors, separated_slots
from segviewer.render.viewport import Viewport
from segviewer.settings.features import Features
from segviewer.settings.levels import Levels
from segviewer.settings.whole import Settings
from segviewer.tokens.sets import Singles, Tokens

_MEMORY_BYTES = 64e6
_SMALLEST_HALVING = 500
_MOST_PIXELS_TO_SEPARATE = 16_000_000
_UNLABELLED_DOT = (135, 140, 150)


@dataclass(frozen=True, eq=False)
class Backdrop:
    """An image as shown, then halved again and again, so that any zoom has a copy that suits it."""

    key: Hashable
    halvings: tuple[Bytes, ...]

    @property
    def picture(self) -> Bytes:
        return self.halvings[0]

    def sample(self, viewport: Viewport) -> Bytes:
        depth = int(np.clip(np.log2(viewport.step_x) + 0.3, 0, len(self.halvings) - 1))
        # Close up, pixels are tokens and show as squares. Further out, squares only look jagged.
        draw = viewport.blend if 1 / 2.5 < viewport.step_x / 2**depth < 4 else viewport.sample
        return draw(self.halvings[depth], 2**depth)


def make_backdrop(
    source: Source, levels: Levels, earlier: Backdrop | None = None
) -> Backdrop | None:
    if not isinstance(source, Image):
        return None
    if earlier is not None and earlier.key == (source.key, levels):
        return earlier
    halvings = [display_pixels(source, levels)]
    while max(halvings[-1].shape[:2]) > _SMALLEST_HALVING and min(halvings[-1].shape[:2]) > 3:
        halvings.append(
            np.asarray(cv2.resize(halvings[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        )
    return Backdrop((source.key, levels), tuple(halvings))


@dataclass(frozen=True, eq=False)
class Frame:
    """`reduction` is above 1 for a preview, whose step ran on every so-many-th pixel."""

    step: Step
    backdrop: Backdrop | None
    labels: Ints = field(repr=False)
    slots: Array = field(repr=False)
    reduction: int = 1
    memory: Cache = field(default_factory=lambda: Cache(_MEMORY_BYTES), repr=False)
    # The last projection. Frames of one space share it, as its points have not moved.
    projections: dict[Hashable, object] = field(default_factory=dict, repr=False)

    @property
    def count(self) -> int:
        return len(self.slots)

    @property
    def space(self) -> FeatureSpace:
        return self.step.space

    @property
    def tokens(self) -> Tokens:
        return self.step.space.tokens

    @property
    def method_step(self) -> Step:
        """The method's own step, which its explainer shows even after merging."""
        return self.step.before if isinstance(self.step, MergeStep) else self.step

    @property
    def eigenvectors(self) -> Doubles | None:
        """(tokens, vectors), where the method has solved for some."""
        return getattr(self.method_step, "eigenvectors", None)

    @cached_property
    def token_labels(self) -> Ints:
        return self.tokens.pick(self.labels)

    @cached_property
    def colors(self) -> Bytes:
        """Each label's colour, from label 0."""
        return label_colors(self.slots)

    @cached_property
    def picture(self) -> Bytes:
        assert self.backdrop is not None
        return np.ascontiguousarray(self.backdrop.picture[:: self.reduction, :: self.reduction])

    @cached_property
    def mean_colors(self) -> Bytes:
        return mean_colors(self.picture, self.labels, self.count)

    def segment_colors(self, tokens: Array) -> Bytes:
        labels = self.token_labels[tokens]
        colors = self.colors[labels]
        colors[labels == 0] = _UNLABELLED_DOT
        return colors

    def own_colors(self, tokens: Array) -> Bytes:
        """Dots have no colour of their own, and take their segment's."""
        if self.backdrop is None:
            return self.segment_colors(tokens)
        if not isinstance(self.tokens, Singles):
            return np.asarray(self._region_colors[tokens + 1])
        rows, columns = self.tokens.positions(tokens).astype(np.intp)
        return np.asarray(
            self.picture.reshape(-1, 3).take(rows * self.picture.shape[1] + columns, axis=0)
        )

    @cached_property
    def _region_colors(self) -> Bytes:
        return self.space.scene.cache.get(
            (self.space.scene.key, "token colours"),
            lambda: mean_colors(
                self.picture, self.tokens.token_map + np.int32(1), self.tokens.count
            ),
        )


def make_frame(
    step: Step, backdrop: Backdrop | None, earlier: Frame | None = None, reduction: int = 1
) -> Frame:
    """Segments take the colours of those that they overlap in `earlier`."""
    labels = step.labels()
    count = len(step.result.centers) if step.result else int(labels.max(initial=0))
    slots = np.arange(count)
    if earlier is not None and earlier.labels.ndim == labels.ndim:
        slots = inherited_slots(labels, count, earlier.labels, earlier.slots)
    if labels.size <= _MOST_PIXELS_TO_SEPARATE:
        slots = separated_slots(labels, slots)
    shared = earlier.projections if earlier and earlier.space.key == step.space.key else {}
    return Frame(step, backdrop, labels, slots, reduction, projections=shared)


def bare_frame(source: Source, cache: Cache) -> Frame:
    """A source with no segments, for when the settings cannot be run on it."""
    space = build_space(build_scene(source, Settings(), cache), Features())
    return make_frame(Step(text="", space=space), make_backdrop(source, Levels()))
