"""Scores candidate settings on images with ground truth, remembering what it has scored."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from segviewer.batches import sharing
from segviewer.batches.executors import WorkerCache, run_each
from segviewer.batches.folders import Pair
from segviewer.core.arrays import Array, Ints
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Image
from segviewer.document.inputs import Picture
from segviewer.evaluation.conventions import as_meant, sure_pixels
from segviewer.evaluation.scores import MaskOverlap, Scores, as_truths, score
from segviewer.evaluation.truths import TruthKind, truth_kind, truths_for
from segviewer.io.inputs import file_picture, load_picture
from segviewer.io.labels import read_labels
from segviewer.maps.levels import is_rgb
from segviewer.pipeline import finish, run
from segviewer.settings.levels import Levels
from segviewer.settings.whole import Settings

T = TypeVar("T")


class Example(NamedTuple):
    """An image and its truth. Their checksums keep a worker from reusing a file that changed."""

    image: Picture
    truth: Picture

    def load(self, cache: Cache) -> tuple[Image, list[Ints]]:
        planes = cache.get(("truth", self.truth), lambda: read_labels(self.truth.file))
        loaded = load_picture(self.image, cache)
        truths = truths_for(planes, self.truth.file, self.image.frame, loaded.frame_count)
        return loaded.image, truths


class Grade(NamedTuple):
    """One image's scores. With shared centres and a mask, also each label's area, from 0."""

    scores: Scores
    image_pixels: int
    sizes: Array | None = None
    inside: Array | None = None

    def of_class(self, labels: Sequence[int]) -> MaskOverlap:
        assert self.sizes is not None and self.inside is not None
        chosen = list(labels)
        parts = self.inside[chosen], self.sizes[chosen], self.inside
        return MaskOverlap(*(float(part.sum()) for part in parts))


class _Checked(NamedTuple):
    example: Example
    levels: tuple[str, Levels]
    truth_kinds: set[TruthKind]
    notes: tuple[str, ...]
    is_rgb: bool


@dataclass
class Grader:
    """Scores candidate settings on one image.

    `runnable` maps each candidate to the settings that it runs with, or to why it cannot.
    """

    cache: WorkerCache
    executor: Executor | None
    shared: bool
    boundaries: bool
    examples: list[Example] = field(default_factory=list)
    levels: sharing.SharedLevels = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    truth_kinds: set[TruthKind] = field(default_factory=set)
    all_rgb: bool = False
    runnable: dict[Settings, Settings | Error] = field(default_factory=dict)
    grades: dict[tuple[Settings, int], Grade | Error] = field(default_factory=dict)
    _backwards: bool = False

    @property
    def all_masks(self) -> bool:
        return self.truth_kinds == {"mask"}

    def admit(self, pairs: Sequence[Pair], levels: Levels, frame: int) -> None:
        """Read every pair once. Those that cannot be used become `problems`."""
        found = list(run_each(partial(_check, levels, frame, self.cache), pairs, self.executor))
        usable = [one for one in found if isinstance(one, _Checked)]
        self.problems = [str(one) for one in found if isinstance(one, Error)]
        if not usable:
            raise Error(f"no image can be used. {self.problems[0]}")
        self.examples = [one.example for one in usable]
        self.levels = sharing.widest_levels(one.levels for one in usable)
        self.truth_kinds = {kind for one in usable for kind in one.truth_kinds}
        self.notes = [
            f"{one.example.image.file.name}: {note}" for one in usable for note in one.notes
        ]
        self.all_rgb = all(one.is_rgb for one in usable)

    def try_out(self, wanted: Iterable[tuple[Settings, Sequence[int]]]) -> None:
        """Score each candidate on its images. One task runs all of an image's candidates."""
        wanted = list(wanted)
        self._prepare(list(dict.fromkeys(one for one, _ in wanted if one not in self.runnable)))
        by_image: dict[int, dict[Settings, Settings]] = defaultdict(dict)
        for candidate, images in wanted:
            for index in images:
                if isinstance(ready := self.runnable[candidate], Error):
                    self.grades[candidate, index] = ready
                elif (candidate, index) not in self.grades:
                    by_image[index][candidate] = ready
        grade = partial(_grade, self.shared and self.all_masks, self.boundaries)
        lists = {index: list(ready.values()) for index, ready in by_image.items()}
        for index, grades in self._on_images(grade, lists).items():
            self.grades.update(zip(((one, index) for one in by_image[index]), grades, strict=True))

    def _prepare(self, candidates: list[Settings]) -> None:
        self.runnable.update({candidate: candidate for candidate in candidates})
        if not (self.shared and candidates):
            return
        aligned = [self._with_shared_features(candidate) for candidate in candidates]
        everywhere = dict.fromkeys(range(len(self.examples)), aligned)
        found = self._on_images(partial(_sample, len(self.examples)), everywhere)
        for place, candidate in enumerate(candidates):
            samples = [found[index][place] for index in everywhere]
            errors = [one for one in samples if isinstance(one, Error)]
            try:
                self.runnable[candidate] = (
                    errors[0] if errors else sharing.fitted(aligned[place], samples)  # type: ignore[arg-type]
                )
            except Error as error:
                self.runnable[candidate] = Error(str(error))

    def _with_shared_features(self, candidate: Settings) -> Settings:
        def read(index: int) -> Image:
            return self.examples[index].load(self.cache)[0]

        return sharing.with_shared_features(candidate, read, len(self.examples), lambda: self.cache)

    def _on_images(
        self, work: Callable[..., T], candidates: Mapping[int, list[Settings]]
    ) -> dict[int, list[T | Error]]:
        # Going back and forth, a cache too small for every image still serves the latest ones.
        self._backwards = not self._backwards
        order = sorted(candidates, reverse=self._backwards)
        tasks = [(self.examples[index], candidates[index]) for index in order]
        answers = run_each(partial(_on_image, work, self.levels, self.cache), tasks, self.executor)
        return dict(zip(order, answers, strict=True))


def _check(levels: Levels, frame: int, cache: Cache, pair: Pair) -> _Checked | Error:
    try:
        example = Example(file_picture(pair.image, frame), file_picture(pair.truth))
        image, truths = example.load(cache)
        image = image.having(levels.channels)
        as_truths(truths, image.shape)
        kinds = {truth_kind(truth) for truth in truths}
        return _Checked(
            example, sharing.own_levels(image, levels), kinds, image.notes, is_rgb(image, levels)
        )
    except Error as error:
        return Error(f"{pair.image.name}: {error}")


def _on_image(
    work: Callable[..., Any],
    levels: sharing.SharedLevels,
    cache: Cache,
    task: tuple[Example, list[Settings]],
) -> list[Any]:
    example, candidates = task
    image, truths = example.load(cache)
    answers = []
    for candidate in candidates:
        try:
            chosen = image.having(candidate.levels.channels)
            answers.append(
                work(chosen, truths, sharing.for_image(candidate, levels, chosen), cache)
            )
        except Error as error:  # A new one, since a traceback would keep the image alive.
            answers.append(Error(f"{example.image.file.name}: {error}"))
    return answers


def _sample(
    images: int, image: Image, _: list[Ints], settings: Settings, cache: Cache
) -> sharing.TokenSample:
    return sharing.sample_tokens(image, settings, images, cache)


def _grade(
    by_label: bool,
    boundaries: bool,
    image: Image,
    truths: list[Ints],
    settings: Settings,
    cache: Cache,
) -> Grade:
    result = finish(run(image, settings, cache))
    grade = Grade(score(result, truths, boundaries=boundaries), result.labels.size)
    if not by_label:
        return grade
    people, unsure = zip(*map(as_meant, truths), strict=True)
    sure, count = sure_pixels(unsure), len(result.centers) + 1
    labels = result.labels[sure].reshape(-1)
    inside = [np.bincount(labels[one[sure].reshape(-1) != 0], minlength=count) for one in people]
    return grade._replace(sizes=np.bincount(labels, minlength=count), inside=np.mean(inside, 0))
