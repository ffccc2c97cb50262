"""source → tokens → features → method → merging → result"""

import os
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from types import EllipsisType
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from segviewer.core.arrays import Doubles, Floats, Ints
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.groups import group_means
from segviewer.core.overlaps import overlaps
from segviewer.core.sources import Image, Points, Source
from segviewer.core.text import counted
from segviewer.core.work import checkpoint
from segviewer.features.obstacles import refuse_obstacles
from segviewer.features.scene import build_scene
from segviewer.features.space import FeatureSpace, build_space
from segviewer.io.files import FilePath
from segviewer.io.images import read_image
from segviewer.io.settings_files import read_settings
from segviewer.maps.catalog import Maps
from segviewer.methods.recording import run_key, run_or_replay
from segviewer.methods.steps import Outcome, Result, Step
from segviewer.postprocess.merge import MergeTree, build_tree, merge
from segviewer.settings.features import Features
from segviewer.settings.levels import Levels
from segviewer.settings.merging import Merging
from segviewer.settings.methods import Method
from segviewer.settings.tokens import AnyTokens
from segviewer.settings.whole import Settings

SourceLike: TypeAlias = Source | FilePath | ArrayLike
MethodLike: TypeAlias = Method | Settings | FilePath | None


@dataclass(frozen=True, eq=False, kw_only=True)
class MergeStep(Step):
    """The last step of a run with merging. `before` is the method's own last step.

    `tree` holds the segments of every detail, when that is on.
    """

    before: Step
    tree: MergeTree | None = field(default=None, repr=False)


def segment(
    source: SourceLike,
    method: MethodLike = None,
    *,
    tokens: AnyTokens | None = None,
    features: Features | None = None,
    merging: Merging | EllipsisType | None = ...,
) -> Result:
    """Segment an Image, an image file, an array of pixels, or Points.

    `method` is a method, whole Settings, or the path of a settings file; k-means by default.
    `tokens`, `features` and `merging` replace that part of the settings. `merging=None` is off.
    """
    return finish(steps(source, method, tokens=tokens, features=features, merging=merging))


def steps(
    source: SourceLike,
    method: MethodLike = None,
    *,
    tokens: AnyTokens | None = None,
    features: Features | None = None,
    merging: Merging | EllipsisType | None = ...,
) -> Iterator[Step]:
    """Like `segment`, but yield every step. The last one has the result."""
    return run(as_source(source), as_settings(method, tokens, features, merging), Cache())


def cluster(points: Points | ArrayLike, method: MethodLike = None) -> Result:
    """Cluster the rows of an (n, d) array, used as they are. The labels have shape (n,)."""
    return segment(points if isinstance(points, Points) else Points(points), method)


def optical_flow(image: SourceLike, next_frame: SourceLike) -> Floats:
    """Return (rows, columns, 2): how far each pixel moves, in rows and then in columns."""
    first, second = as_source(image), as_source(next_frame)
    if not (isinstance(first, Image) and isinstance(second, Image)):
        raise Error("optical flow needs two images, not points")
    return np.stack(list(Maps(first.replace(next_frame=second), Levels(), Cache()).flow()), axis=-1)


def as_source(source: SourceLike) -> Source:
    if isinstance(source, Image | Points):
        return source
    return read_image(source) if isinstance(source, str | os.PathLike) else Image(source)


def as_settings(
    method: MethodLike,
    tokens: AnyTokens | None = None,
    features: Features | None = None,
    merging: Merging | EllipsisType | None = ...,
) -> Settings:
    if isinstance(method, str | os.PathLike):
        method = read_settings(method)
    if not isinstance(method, Method | Settings | None):
        raise Error(f"the method must be one such as KMeans(k=3), or Settings, not {method!r}")
    settings = Settings(method=method) if isinstance(method, Method) else method or Settings()
    return settings.replace(
        tokens=settings.tokens if tokens is None else tokens,
        features=settings.features if features is None else features,
        merging=settings.merging if merging is ... else merging,
    )


def finish(running: Iterator[Step]) -> Result:
    result = deque(running, maxlen=1)[0].result
    assert result is not None
    return result


def run(source: Source, settings: Settings, cache: Cache) -> Iterator[Step]:
    """Yield the steps of one run. Stages found in `cache` are not computed again."""
    refuse_obstacles(source, settings)
    space = build_space(build_scene(source, settings, cache), settings.features)
    checkpoint(f"Running {settings.method.title}")
    merging = settings.chosen_merging
    if space.tokens.count:
        method = settings.method
        outcome = yield from run_or_replay(space, method) if merging else method.run(space)
    else:
        text = f"There are no {space.tokens.noun}s to segment."
        outcome = Outcome(step=Step(text=text, space=space), method=settings.method, notes=(text,))

    last, centers, kinds = outcome.step, outcome.centers, None
    if merging and space.tokens.count:
        yield last
        checkpoint("Merging")
        last, labels, centers = _merged(last, settings.method, merging)
        if outcome.fitted_method or settings.classes:
            table = overlaps(outcome.step.labels(), labels)
            kinds = table.best_ids(table.counts)[table.true_ids > 0]
    else:
        labels = last.labels()
        if centers is None:
            clusters = last.clusters()
            centers = group_means(space.planes, clusters, int(clusters.max(initial=-1)) + 1)[0]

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
        notes=source.notes + _left_out_notes(space) + outcome.notes,
        cost=outcome.step.cost,
        kinds=kinds,
        affinity=outcome.affinity,
        eigenvalues=outcome.eigenvalues,
        eigenvectors=outcome.eigenvectors,
        source=source,
        tokens=space.tokens,
        _fitted_method=outcome.fitted_method,
        token_modes=modes,
    )
    yield replace(last, result=result)


def _merged(last: Step, method: Method, merging: Merging) -> tuple[MergeStep, Ints, Doubles]:
    """Return the merging step, the label image and the segments' mean weighted features."""
    space = last.space
    if merging.detail is None:
        labels = last.labels()
        before = counted(int(labels.max()), "segment")
        labels, centers = merge(labels, space, merging)
        text = f"Merging turns {before} into {len(centers):,}."
        return MergeStep(text=text, space=space, before=last), labels, centers

    key = run_key(space, method), "merge tree", merging.min_size, merging.join_below
    tree = space.scene.cache.get(key, lambda: build_tree(last.labels(), space, merging))
    labels, centers = tree.cut(merging.detail)
    before = counted(tree.hierarchy.leaf_count, "piece")
    text = f"Removing the least likely borders first turns {before} into {len(centers):,}."
    return MergeStep(text=text, space=space, before=last, tree=tree), labels, centers


def _left_out_notes(space: FeatureSpace) -> tuple[str, ...]:
    source = space.scene.source
    if isinstance(source, Points):
        missing = len(source.coordinates) - space.tokens.count
        return (f"{counted(missing, 'dot')} left out for a missing coordinate.",) * bool(missing)
    if source.mask is None:
        return ()
    missing = source.mask.size - int(np.count_nonzero(source.mask))
    return (f"{counted(missing, 'pixel')} left out: masked, transparent or not a number.",)
