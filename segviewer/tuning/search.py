"""Searches settings over images with ground truth: Optuna proposes, and folds cross-validate."""

from __future__ import annotations  # So that help() shows the aliases by name.

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace

import numpy as np
import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from segviewer.api import MethodLike, as_settings
from segviewer.batches import sharing
from segviewer.batches.executors import WorkerCache
from segviewer.batches.folders import pair_up
from segviewer.core.arrays import rounded
from segviewer.core.errors import Error
from segviewer.evaluation.score_names import MASK_SCORES, MEASURES, OBJECT_SCORES, SEARCH_SCORES
from segviewer.evaluation.scores import Scores, pooled
from segviewer.io.files import FilePath
from segviewer.settings.classes import LabelClass
from segviewer.settings.parts import value_of, with_values
from segviewer.settings.whole import Settings
from segviewer.tuning.outcome import ObjectArea, SearchProgress, Tuned
from segviewer.tuning.ranges import Range, parse_range, usual_parameters
from segviewer.tuning.trials import Grade, Grader

_RANDOM_TRIALS = 10
_TRIALS_PER_ROUND = 2  # Fixed, so that the outcome does not depend on the executor.


@dataclass
class _Search:
    """One study, which is told of the scores on `images` only."""

    study: optuna.Study
    images: list[int]
    held_out: list[int]
    tried: list[tuple[Settings, float | Error]] = field(default_factory=list)

    def best(self, sign: int) -> tuple[Settings, float]:
        scored = [(one, value) for one, value in self.tried if not isinstance(value, Error)]
        if not scored:
            raise Error(f"no trial could run. {self.tried[0][1]}")
        return max(scored, key=lambda trial: sign * trial[1])


def tune(
    images: FilePath,
    truth: FilePath,
    method: MethodLike = None,
    *,
    vary: Iterable[str] = (),
    score: str = "auto",
    trials: int = 40,
    folds: int = 3,
    suffix: str = "",
    frame: int = 0,
    shared_centers: bool | None = None,
    seed: int = 0,
    cache_bytes: float = 1e9,
    executor: Executor | None = None,
    progress: Callable[[SearchProgress], None] | None = None,
) -> Tuned:
    """Search for the settings that score best on a folder of images with ground truth.

    Parameters
    ----------
    images, truth : str or Path
        Two folders whose files pair by name, or two files.
    method : method, Settings or path, optional
        The settings to start from, which are the first trial.
    vary : iterable of str
        Each "NAME", "NAME=LOW:HIGH" or "NAME=A,B,C". By default, the main parameters.
    score : str
        One of `Scores`. "auto" is "dice" for masks, "object_f1" where each object has an id, and
        "covering" otherwise.
    trials : int
        How many settings to try.
    folds : int
        For cross-validation. Each repeats the whole search without some images. 0 turns it off.
    suffix : str
        What the truths' stems add to the images', such as "_nuclei".
    frame : int
        Which frame of each stack, and of a stack of labels that is its truth.
    shared_centers : bool, optional
        As for `batch`.
    seed : int
        The same seed gives the same search, on any executor.
    cache_bytes : float
        The bound on stages kept between trials, in each process.
    executor : concurrent.futures.Executor, optional
        Runs one task for each image. By default, a thread for each core.
    progress : callable, optional
        Is given a `SearchProgress` as trials end.

    Returns
    -------
    Tuned

    Examples
    --------
    >>> import tempfile, numpy as np, segviewer as sv
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     np.save(f"{folder}/a_image.npy", np.eye(4))
    ...     np.save(f"{folder}/a_mask.npy", np.eye(4))
    ...     tuned = sv.tune(folder, folder, sv.KMeans(k=1), vary=["k=2,3"], trials=2)
    >>> tuned.score_name, tuned.start, tuned.best
    ('dice', 0.4, 1.0)
    """
    start = sharing.thawed(as_settings(method))
    start.method.refuse_unless_portable("A search")
    ranges = [parse_range(text, start) for text in ([vary] if isinstance(vary, str) else vary)]
    if score not in ("auto", *SEARCH_SCORES):
        raise Error(f'score must be "auto" or one of {", ".join(SEARCH_SCORES)}, not {score!r}')
    if trials < 1 or min(folds, frame) < 0 or not 0 <= seed < 2**31 or not cache_bytes >= 0:
        raise Error("trials must be 1 or more; folds, frame, seed and cache size 0 or more")
    pairs, unpaired = pair_up(images, truth, suffix)
    shared = sharing.shares_centers(start, shared_centers) and not start.method.is_fitted
    grader = Grader(WorkerCache(cache_bytes), executor, shared, boundaries=score == "boundary_f")
    grader.admit(pairs, start.levels, frame)
    if score == "auto":
        # Among images of many objects, one with a single object looks like a mask.
        has_objects = "regions" not in grader.truth_kinds
        score = "dice" if grader.all_masks else "object_f1" if has_objects else "covering"
    if score in MASK_SCORES and not grader.all_masks:
        raise Error(f"{score} needs masks with one value besides 0, and some have more")

    usual = usual_parameters(start, grader.all_rgb, by_objects=score in OBJECT_SCORES)
    ranges = ranges or [parse_range(name, start) for name in usual]

    sign = MEASURES[score].sign
    searches = _searches(len(grader.examples), folds, sign, seed)
    whole, *parts = searches
    while (done := len(whole.tried)) < trials:
        _round(searches, grader, start, ranges, score, min(_TRIALS_PER_ROUND, trials - done))
        if progress:
            history = tuple(None if isinstance(v, Error) else v for _, v in whole.tried)
            best = max((v for v in history if v is not None), key=lambda v: sign * v, default=None)
            progress(SearchProgress(score, history, trials, best))

    winner, best = whole.best(sign)
    judged = _held_out(parts or [replace(whole, held_out=whole.images)], grader, sign)
    settings = grader.runnable[winner]
    assert isinstance(settings, Settings)
    if labels := _object_class(_grades(grader, winner, whole.images)):
        rest = sorted(set(range(1, settings.method.label_count + 1)) - set(labels))
        sides = {"object": labels, "background": rest}
        classes = [LabelClass(name=name, labels=tuple(own)) for name, own in sides.items() if own]
        settings = settings.replace(classes=classes)
    first = whole.tried[0][1]
    return Tuned(
        settings=sharing.with_levels(settings, grader.levels),
        values={one.name: value_of(winner, one.name) for one in ranges},
        score_name=score,
        start=None if isinstance(first, Error) else first,
        best=best,
        cross_validated=getattr(pooled([s for s, _ in judged]), score) if parts else None,
        folds=len(parts),
        images=len(grader.examples),
        areas=tuple(
            ObjectArea(example.image.file, found.true / area, found.measured / area, found.dice)
            for example, (scores, area) in zip(grader.examples, judged, strict=True)
            if grader.all_masks and (found := scores.mask)
        ),
        scores={
            one.image.file: scores for one, (scores, _) in zip(grader.examples, judged, strict=True)
        },
        notes=tuple(grader.notes),
        unpaired=tuple(unpaired),
        problems=tuple(grader.problems),
        failed_trials=tuple(str(value) for _, value in whole.tried if isinstance(value, Error)),
    )


def _searches(images: int, folds: int, sign: int, seed: int) -> list[_Search]:
    """One search on every image, then one for each fold.

    They have one seed, so their random opening trials are the same, and are run only once.
    """
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    folds = min(folds, images)
    shuffled = np.random.default_rng(seed).permutation(images).tolist()
    held_out: list[list[int]] = [
        [],
        *(shuffled[fold::folds] for fold in range(folds if folds > 1 else 0)),
    ]
    return [
        _Search(
            optuna.create_study(
                direction="maximize" if sign > 0 else "minimize",
                sampler=optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=seed),
            ),
            sorted(set(shuffled) - set(hidden)),
            hidden,
        )
        for hidden in held_out
    ]


def _round(
    searches: list[_Search],
    grader: Grader,
    start: Settings,
    ranges: list[Range],
    score: str,
    n: int,
) -> None:
    distributions = {one.name: _distribution(one) for one in ranges}
    asked: list[tuple[_Search, optuna.Trial | None, Settings | Error]] = []
    for search in searches:
        for index in range(n):
            trial = search.study.ask(distributions) if search.tried or index else None
            asked.append((search, trial, _candidate(start, trial) if trial else start))
    grader.try_out((one, search.images) for search, _, one in asked if isinstance(one, Settings))

    for search, trial, candidate in asked:
        try:
            if isinstance(candidate, Error):
                raise candidate
            grades = _grades(grader, candidate, search.images)
            value = getattr(pooled(_as_class(grades, _object_class(grades))), score)
        except Error as error:
            search.tried.append((start, error))
            if trial:
                search.study.tell(trial, state=optuna.trial.TrialState.PRUNED)
            continue
        search.tried.append((candidate, float(value)))
        if trial:
            search.study.tell(trial, value)
        elif all(value_of(start, one.name) in one for one in ranges):
            values = {one.name: value_of(start, one.name) for one in ranges}
            search.study.add_trial(
                optuna.trial.create_trial(params=values, distributions=distributions, value=value)
            )


def _distribution(span: Range) -> BaseDistribution:
    if span.choices:
        return CategoricalDistribution(span.choices)
    if span.parameter.kind is int:
        return IntDistribution(int(span.low), int(span.high), log=span.is_logarithmic)
    return FloatDistribution(span.low, span.high, log=span.is_logarithmic)


def _candidate(start: Settings, trial: optuna.Trial) -> Settings | Error:
    values = {name: rounded(v) if isinstance(v, float) else v for name, v in trial.params.items()}
    try:
        return with_values(start, values)
    except Error as error:
        return error


def _grades(grader: Grader, candidate: Settings, images: Sequence[int]) -> list[Grade]:
    found = []
    for index in images:
        if isinstance(grade := grader.grades[candidate, index], Error):
            raise grade
        found.append(grade)
    return found


def _held_out(searches: list[_Search], grader: Grader, sign: int) -> list[tuple[Scores, int]]:
    """Return each image's scores and its number of pixels, from the search that held it out."""
    winners = [search.best(sign)[0] for search in searches]
    grader.try_out(zip(winners, (search.held_out for search in searches), strict=True))
    judged = {}
    for search, winner in zip(searches, winners, strict=True):
        labels = _object_class(_grades(grader, winner, search.images))
        grades = _grades(grader, winner, search.held_out)
        for index, one, scores in zip(
            search.held_out, grades, _as_class(grades, labels), strict=True
        ):
            judged[index] = scores, one.image_pixels
    return [judged[index] for index in sorted(judged)]


def _object_class(grades: list[Grade]) -> tuple[int, ...]:
    """Return the shared labels that together match the masks best, or none if none are shared.

    The best set is always some number of the labels that lie most purely inside the masks.
    """
    if grades[0].sizes is None:
        return ()
    sizes, inside = np.sum([(one.sizes, one.inside) for one in grades], axis=0)  # type: ignore[arg-type]
    purest = 1 + np.argsort(-inside[1:] / np.maximum(sizes[1:], 1), kind="stable")
    dice = inside[purest].cumsum() / np.maximum(sizes[purest].cumsum() + inside.sum(), 1)
    return tuple(sorted(purest[: dice.argmax() + 1].tolist()))


def _as_class(grades: list[Grade], labels: tuple[int, ...]) -> list[Scores]:
    return [
        replace(one.scores, mask=one.of_class(labels)) if labels else one.scores for one in grades
    ]
