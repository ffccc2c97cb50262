"""The pipeline: source → tokens → features → method → classes → merging → corrections → result."""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from segviewer.core.arrays import Doubles, Ints, read_only
from segviewer.core.cache import Cache
from segviewer.core.corrections import Correction
from segviewer.core.groups import group_means, look_up
from segviewer.core.sources import Image, Points, Source
from segviewer.core.text import quantity
from segviewer.core.work import checkpoint
from segviewer.features.obstacles import refuse_obstacles
from segviewer.features.scene import build_scene
from segviewer.features.space import FeatureSpace, build_space
from segviewer.methods.recording import run_key, run_or_replay
from segviewer.methods.steps import Outcome, Result, StageStep, Step
from segviewer.postprocess.classes import class_centers, class_numbers, commonest_kinds
from segviewer.postprocess.corrections import as_segments, region_map
from segviewer.postprocess.merge import MergeTree, build_tree, merge
from segviewer.postprocess.retouching import RegionMap
from segviewer.settings.merging import Merging
from segviewer.settings.methods import Method
from segviewer.settings.whole import Settings


@dataclass(frozen=True, eq=False, kw_only=True)
class MergeStep(Step):
    """A step of merging. `before` is the method's own last step.

    `tree` holds the segments of every detail, when that is on, and `merges` of its merges are made.
    """

    before: Step
    tree: MergeTree | None = field(default=None, repr=False)
    merges: int = 0

    def clusters(self) -> Ints:
        return self.space.tokens.pick(self.labels()) - np.int32(1)

    def labels(self) -> Ints:
        if self.result is not None:
            return self.result.labels
        assert self.tree is not None
        return self.tree.labels(self.merges)


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassStep(MergeStep):
    """The joining of a model's labels into classes. `numbers` gives each label's class."""

    numbers: Ints = field(repr=False)

    def labels(self) -> Ints:
        return self.result.labels if self.result else look_up(self.numbers, self.before.labels())


@dataclass(frozen=True, eq=False, kw_only=True)
class CorrectedStep(Step):
    """The last step of a run with corrections. `before` is how it would have ended without."""

    before: Step
    corrections: tuple[Correction, ...]
    edited: RegionMap = field(repr=False)

    def clusters(self) -> Ints:
        return self.space.tokens.pick(self.labels()) - np.int32(1)


def finish(running: Iterator[Step]) -> Result:
    result = deque(running, maxlen=1)[0].result
    assert result is not None
    return result


def run(source: Source, settings: Settings, cache: Cache) -> Iterator[Step]:
    """Yield the steps of one run. Stages found in `cache` are not computed again."""
    source = source.having(settings.levels.channels) if isinstance(source, Image) else source
    refuse_obstacles(source, settings)
    space = build_space(build_scene(source, settings, cache), settings.features)
    for stage in space.tokens.stages:
        yield StageStep(text=stage.text, space=space, stage=stage)
    checkpoint(f"Running {settings.method.title}")
    merging = settings.chosen_merging
    if space.tokens.count:
        method = settings.method
        outcome = yield from run_or_replay(space, method) if merging else method.run(space)
    else:
        text = f"There are no {space.tokens.noun}s to segment."
        outcome = Outcome(step=Step(text=text, space=space), method=settings.method, notes=(text,))

    last, centers, kinds = outcome.step, outcome.centers, None
    classes = settings.replace(method=outcome.method).chosen_classes
    numbers = class_numbers(classes)
    if np.any(numbers != np.arange(len(numbers))):
        yield last
        text = f"Their names join {len(numbers) - 1} labels into {len(classes)} classes."
        last = ClassStep(text=text, space=space, before=last, numbers=numbers)
    labels = last.labels()
    if merging and space.tokens.count:
        yield last
        checkpoint("Merging")
        # A class lies all over the image, so it is its pieces that can be small.
        tidying, unmerged = merging.replace(connected=True) if classes else merging, labels
        last, labels, centers = yield from _merged(last, settings.method, tidying)
        if outcome.fitted_method or classes:
            kinds = commonest_kinds(unmerged, labels)
        if classes and kinds is not None and not merging.makes_pieces:
            labels, kinds = look_up(np.append(0, kinds).astype(np.int32), labels), None
            last = replace(last, text="Merging tidies the pieces of each class.")
    if classes and kinds is None:
        centers = class_centers(space, labels, len(classes))
    elif centers is None:
        clusters = last.clusters()
        centers = group_means(space.planes, clusters, int(clusters.max(initial=-1)) + 1)[0]

    notes = source.notes + space.scene.notes + _left_out_notes(space) + outcome.notes
    if settings.classes and not classes:
        notes += (
            "The classes are not used: they name fitted centres, and these are found afresh.",
        )
    modes = outcome.token_modes
    if modes is not None and any(axis.factor != 1 or axis.origin for axis in space.axes):
        modes = space.unweighted(modes.T).T.astype(np.float32)
    result = Result(
        labels=labels,
        centers=space.unweighted(centers),
        feature_names=space.names,
        settings=space.scene.settings.replace(
            method=outcome.method, features=space.features, merging=merging
        ),
        notes=notes,
        cost=outcome.step.cost,
        unsure=outcome.unsure,
        kinds=kinds,
        affinity=outcome.affinity,
        eigenvalues=outcome.eigenvalues,
        eigenvectors=outcome.eigenvectors,
        source=source,
        points=read_only(space.planes.T),
        tokens=space.tokens,
        _fitted_method=outcome.fitted_method,
        token_modes=modes,
    )
    yield corrected(replace(last, result=result), source)


def corrected(last: Step, source: Source, earlier: Step | None = None) -> Step:
    """Return the last step of a run once a source's corrections are made, if it has any.

    If `earlier` is the same step with the first few of them, only the rest are made.
    """
    if not (isinstance(source, Image) and source.corrections):
        return last
    result, corrections = last.result, source.corrections
    assert result is not None
    method, is_merged = result.settings.method, result.settings.chosen_merging is not None
    is_cut_out = method.object_label(source) is not None and not is_merged
    are_classes = is_cut_out or (method.is_fitted and result.kinds is None)
    centers = last.space.weighted(result.centers)
    if (
        isinstance(earlier, CorrectedStep)
        and earlier.before is last
        and earlier.corrections == corrections[: len(earlier.corrections)]
    ):
        edited = earlier.edited.after(corrections[len(earlier.corrections) :])
    else:
        edited = region_map(result.labels, len(centers), last.space, are_classes).after(corrections)
    done = as_segments(edited, centers, last.space, are_classes)
    if are_classes and (is_cut_out or result.class_names):  # Their centres are their means.
        done = replace(done, centers=class_centers(done.space, done.labels, len(centers)))
    made = f"{quantity(len(corrections), 'correction')} by hand"
    idle = edited.had_effect.count(False)
    note = f"{made}, {idle:,} with no effect at these settings." if idle else f"{made}."
    if done.space.tokens is not result.tokens:  # The graph was of the tokens as they were.
        result = replace(result, affinity=None, eigenvectors=None)
    result = replace(
        result,
        labels=done.labels,
        centers=done.space.unweighted(done.centers),
        notes=(note, *result.notes),
        kinds=None if result.kinds is None else result.kinds[done.parents - 1],
        source=source,
        points=read_only(done.space.planes.T),
        tokens=done.space.tokens,
        token_modes=None,
    )
    return CorrectedStep(
        text=f"With {made}: {quantity(len(done.centers), 'segment')}, from {len(centers):,}.",
        space=done.space,
        result=result,
        before=last,
        corrections=corrections,
        edited=edited,
    )


def _merged(
    last: Step, method: Method, merging: Merging
) -> Generator[Step, None, tuple[MergeStep, Ints, Doubles]]:
    """Return the last step, the label image and the segments' mean weighted features."""
    space, own = last.space, last.before if isinstance(last, ClassStep) else last
    if merging.detail is None:
        labels = last.labels()
        before = quantity(int(labels.max()), "segment")
        labels, centers = merge(labels, space, merging)
        text = f"Merging turns {before} into {len(centers):,}."
        return MergeStep(text=text, space=space, before=own), labels, centers

    joined = last.numbers.tobytes() if isinstance(last, ClassStep) else None
    key = run_key(space, method), joined, "merge tree", merging.replace(detail=None, connected=True)
    tree = space.scene.cache.get(key, lambda: build_tree(last.labels(), space, merging))
    pieces, merges = tree.hierarchy.leaf_count, tree.hierarchy.merges_at(merging.detail)
    start = f"Removing the least likely borders first turns {quantity(pieces, 'piece')} into"
    step = partial(MergeStep, space=space, before=own, tree=tree)
    for made in tree.stages(merges):
        yield step(text=f"{start} {pieces - made:,} so far.", merges=made)
    text = f"{start} {pieces - merges:,}."
    return step(text=text, merges=merges), tree.labels(merges), tree.centers(merges)


def _left_out_notes(space: FeatureSpace) -> tuple[str, ...]:
    source = space.scene.source
    if isinstance(source, Points):
        missing = len(source.coordinates) - space.tokens.count
        return (f"{quantity(missing, 'dot')} left out for a missing coordinate.",) * bool(missing)
    if source.mask is None:
        return ()
    missing = source.mask.size - int(np.count_nonzero(source.mask))
    return (f"{quantity(missing, 'pixel')} left out: masked, transparent or not a number.",)
