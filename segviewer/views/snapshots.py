"""A step made ready to draw: its labels, its colours and the picture under it."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from segviewer.core.arrays import Array, Bytes, Doubles, Ints
from segviewer.core.cache import Cache
from segviewer.core.groups import group_sizes
from segviewer.core.sources import Image, Source
from segviewer.features.scene import build_scene
from segviewer.features.space import FeatureSpace, build_space
from segviewer.methods.steps import Step
from segviewer.pipeline import CorrectedStep, MergeStep
from segviewer.render.display import display_pixels
from segviewer.render.overlays import colors_and_sizes, mean_colors
from segviewer.render.palette import inherited_slots, label_colors, separated_slots, tell_apart
from segviewer.render.viewport import Viewport
from segviewer.settings.features import Features
from segviewer.settings.levels import Levels
from segviewer.settings.whole import Settings
from segviewer.tokens.sets import Singles, Tokens

_MEMORY_BYTES, _SAMPLE_BYTES = 64e6, 12e6
_SMALLEST_HALVING = 500
_MOST_PIXELS_TO_SEPARATE = 16_000_000
_PIXELS_FOR_PASSING_COLORS = 200_000
_UNLABELLED_DOT = (135, 140, 150)


@dataclass(frozen=True, eq=False)
class Backdrop:
    """An image as shown, then halved again and again, so that any zoom has a copy that suits it."""

    key: Hashable
    halvings: tuple[Bytes, ...]
    _samples: Cache = field(default_factory=lambda: Cache(_SAMPLE_BYTES), repr=False)

    @property
    def picture(self) -> Bytes:
        return self.halvings[0]

    def sample(self, viewport: Viewport) -> Bytes:
        depth = int(np.clip(np.log2(viewport.step_x) + 0.3, 0, len(self.halvings) - 1))
        # Close up, pixels are tokens and show as squares. Further out, squares only look jagged.
        draw = viewport.blend if 1 / 2.5 < viewport.step_x / 2**depth < 4 else viewport.sample
        return self._samples.get(viewport, lambda: draw(self.halvings[depth], 2**depth)).copy()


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
class Snapshot:
    """A step with its labels and colours.

    reduction: above 1 for a preview, whose step ran on every so-many-th pixel.
    ending: the last snapshot of the run, if this is an earlier one and the run has finished.
    palette: the user's choice between the palette and mean colours, if there is one.
    """

    step: Step
    backdrop: Backdrop | None
    labels: Ints = field(repr=False)
    slots: Array = field(repr=False)
    reduction: int = 1
    ending: "Snapshot | None" = field(default=None, repr=False)
    palette: bool | None = None
    memory: Cache = field(default_factory=lambda: Cache(_MEMORY_BYTES), repr=False)
    # The last projection. Frames of one space share it, as its points have not moved.
    projections: dict[Hashable, object] = field(default_factory=dict, repr=False)

    @property
    def count(self) -> int:
        return len(self.slots)

    @property
    def final(self) -> "Snapshot | None":
        """The run's last snapshot, which may be this one. None while the method still works."""
        return self if self.step.result else self.ending

    @property
    def uncorrected(self) -> "Snapshot":
        """This snapshot as it would be without corrections by hand, in the same colours."""
        step = self.step
        if not isinstance(step, CorrectedStep):
            return self
        return self.memory.get(
            "uncorrected", lambda: make_snapshot(step.before, self.backdrop, self)
        )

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
        return self.method_step.eigenvectors

    @property
    def class_names(self) -> tuple[str, ...]:
        """The name of each label from 1, where the labels are classes."""
        result = self.step.result
        return result.class_names if result and result.kinds is None else ()

    @cached_property
    def token_labels(self) -> Ints:
        return self.step.token_labels(self.labels)

    @cached_property
    def uses_palette(self) -> bool:
        """Whether segments wear the palette. It is decided once for a run, by its last snapshot."""
        if self.backdrop is None:
            return True
        if self.palette is not None:
            return self.palette
        if self.space.scene.settings.chosen_classes:
            return True
        if self.ending is not None:
            return self.ending.uses_palette
        return not tell_apart(self.mean_colors[1:], self.shares)

    @cached_property
    def colors(self) -> Bytes:
        """Each label's colour in every view, from label 0: its mean colour, or the palette's."""
        return label_colors(self.slots) if self.uses_palette else self.mean_colors

    def recolored(self, palette: bool | None) -> "Snapshot":
        """Return this snapshot in the palette or in mean colours. None leaves it as it is."""
        return self if palette is None or palette == self.uses_palette else self._other_colors

    @cached_property
    def _other_colors(self) -> "Snapshot":
        if self.backdrop is None:
            return self
        palette = not self.uses_palette
        ending = self.ending and self.ending.recolored(palette)
        return replace(self, palette=palette, ending=ending, memory=Cache(_MEMORY_BYTES))

    @cached_property
    def picture(self) -> Bytes:
        assert self.backdrop is not None
        return np.ascontiguousarray(self.backdrop.picture[:: self.reduction, :: self.reduction])

    @property
    def mean_colors(self) -> Bytes:
        return self._colors_and_sizes[0]

    @cached_property
    def shares(self) -> Doubles:
        """Entry i is the share of the segmented pixels, or dots, that have label i + 1."""
        is_image = self.backdrop is not None
        sizes = self._colors_and_sizes[1] if is_image else group_sizes(self.labels, self.count + 1)
        return np.asarray(sizes[1:] / max(sizes[1:].sum(), 1))

    @cached_property
    def _colors_and_sizes(self) -> tuple[Bytes, Doubles]:
        """A step on the way to the result is soon gone, so a sample of its pixels will do."""
        crowding = 0 if self.step.result else self.labels.size / _PIXELS_FOR_PASSING_COLORS
        some = (slice(None, None, max(1, int(crowding**0.5))),) * 2
        means, sizes = colors_and_sizes(
            np.ascontiguousarray(self.picture[some]),
            np.ascontiguousarray(self.labels[some]),
            self.count,
        )
        colors = np.rint(means).astype(np.uint8)
        colors[sizes == 0] = _UNLABELLED_DOT
        colors[0] = 0
        return colors, sizes

    def segment_colors(self, tokens: Array) -> Bytes:
        labels = self.token_labels[tokens]
        colors = self.colors.take(labels, axis=0)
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


def make_snapshot(
    step: Step, backdrop: Backdrop | None, earlier: Snapshot | None = None, reduction: int = 1
) -> Snapshot:
    """Segments take the colours of those that they overlap in `earlier`. Classes have their own."""
    labels = step.labels()
    count = len(step.result.centers) if step.result else int(labels.max(initial=0))
    slots: Array = np.arange(count)
    if step.result and step.result.class_names:
        slots = slots if step.result.kinds is None else step.result.kinds - 1
    else:
        if earlier is not None and earlier.labels.ndim == labels.ndim:
            slots = inherited_slots(labels, count, earlier.labels, earlier.slots)
        if labels.size <= _MOST_PIXELS_TO_SEPARATE:
            slots = separated_slots(labels, slots)
    shared = earlier.projections if earlier and earlier.space.key == step.space.key else {}
    return _colored(Snapshot(step, backdrop, labels, slots, reduction, projections=shared))


def snapshot_on_the_way(step: Step, final: Snapshot) -> Snapshot:
    """Return an earlier snapshot of a finished run. A number keeps its colour all the way."""
    if step is final.step:
        return final
    if step is (final := final.uncorrected).step:  # The method's steps lead to its own end.
        return final
    labels = step.labels()
    count = int(labels.max(initial=0))
    spare = np.setdiff1d(np.arange(count), final.slots)
    slots = np.append(final.slots, spare)[:count]
    return _colored(
        Snapshot(step, final.backdrop, labels, slots, ending=final, projections=final.projections)
    )


def _colored(snapshot: Snapshot) -> Snapshot:
    """Work out the colours now, on the worker, and not in the middle of a motion."""
    _ = snapshot.colors
    return snapshot


def bare_snapshot(source: Source, cache: Cache) -> Snapshot:
    """A source with no segments, for when the settings cannot be run on it."""
    space = build_space(build_scene(source, Settings(), cache), Features())
    return make_snapshot(Step(text="", space=space), make_backdrop(source, Levels()))
