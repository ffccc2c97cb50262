"""Segments a folder: labels and an overlay for each image, and one table of classes."""

import io
import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from segviewer.batches import sharing, tasks
from segviewer.batches.classes import HEADING, ClassCount, count_classes, every_class
from segviewer.batches.executors import run_each
from segviewer.batches.folders import listed
from segviewer.batches.ledger import FOLDER, Ledger, fingerprint
from segviewer.batches.tasks import Item, Recipe
from segviewer.core.arrays import Array
from segviewer.core.errors import Error
from segviewer.io.files import FilePath, same_file
from segviewer.io.images import read_image
from segviewer.io.settings_files import read_settings
from segviewer.io.tables import csv_text
from segviewer.methods.kmeans.parameters import KMeans
from segviewer.pipeline import MethodLike, as_settings, segment
from segviewer.settings.levels import Levels
from segviewer.settings.saved import from_saved, to_saved
from segviewer.settings.whole import Settings

T = TypeVar("T")

TABLE, SETTINGS, _PLAN = "classes.csv", "settings.json", "plan"


class BatchProgress(NamedTuple):
    activity: str
    done: int
    total: int


@dataclass(frozen=True)
class Batch:
    """What a batch did.

    settings: as saved, with the shared levels and centres. They give any image's labels again.
    segmented, reused: how many images were done now, and how many were kept from an earlier run.
    problems: a line for each file that failed. notes: anything else that might surprise.
    label_totals, class_totals: with shared centres, the counts over all the images.
    """

    out: Path
    settings: Settings
    segmented: int
    reused: int
    problems: tuple[str, ...]
    notes: tuple[str, ...]
    label_totals: tuple[ClassCount, ...]
    class_totals: tuple[ClassCount, ...]


@dataclass
class _Passes:
    """Goes over the images, dropping each one that fails."""

    ledger: Ledger
    executor: Executor | None
    progress: Callable[[BatchProgress], None]
    failed: dict[Path, str] = field(default_factory=dict)

    def over(
        self, items: Sequence[Item], activity: str, work: Callable[[Item], T]
    ) -> dict[Item, T]:
        items, found = [item for item in items if item.file not in self.failed], {}
        self.progress(BatchProgress(activity, 0, len(items)))
        with closing(run_each(partial(tasks.guarded, work), items, self.executor)) as answers:
            for done, (item, answer) in enumerate(zip(items, answers, strict=True), start=1):
                if isinstance(answer, Error):
                    self.failed[item.file] = str(answer)
                else:
                    found[item] = answer
                self.progress(BatchProgress(activity, done, len(items)))
        return found

    def require(self, found: dict[Item, T]) -> dict[Item, T]:
        if not found:
            raise Error(f"no image could be segmented. {next(iter(self.failed.values()))}")
        return found


def batch(
    images: FilePath,
    out: FilePath,
    method: MethodLike = None,
    *,
    shared_centers: bool | None = None,
    frame: int = 0,
    overwrite: bool = False,
    executor: Executor | None = None,
    progress: Callable[[BatchProgress], None] | None = None,
) -> Batch:
    """Segment a folder into `out`: NAME.png, overlays/NAME.jpg, classes.csv and settings.json.

    Results that `out` already holds are kept if their image and settings are unchanged.
    shared_centers: by default, k-means without merging fits one set of centres to all the images.
    overwrite: also replace files in `out` that no batch wrote.
    """
    settings, files, out = as_settings(method), listed(images), Path(out).absolute()
    fit = sharing.shares_centers(settings, shared_centers) and not sharing.is_frozen(settings)
    if settings.classes:
        _check_classes(settings, fit)
    if frame < 0:
        raise Error(f"frame must be 0 or more, not {frame}")
    ledger = Ledger(out, overwrite)
    _prepare_folder(out, files[0].parent)
    ledger.claim(TABLE, [TABLE])
    if not _holds_settings(out, settings):
        ledger.claim(SETTINGS, [SETTINGS])

    passes = _Passes(ledger, executor, progress or (lambda _: None))
    named = _named(files)
    items = list(passes.require(passes.over(named, "Checking", tasks.with_digest)).values())
    recipe = _planned(Recipe(settings, {}, frame), fit, items, passes)
    if settings.classes:
        _check_classes(recipe.settings, fit)
    saved = sharing.with_levels(recipe.settings, recipe.levels)
    ledger.withdraw(TABLE, [TABLE])  # A batch that is stopped must not look finished.
    if not _holds_settings(out, saved):
        text = json.dumps(to_saved(saved), indent=2) + "\n"
        ledger.write(SETTINGS, {SETTINGS: io.BytesIO(text.encode())})

    done = passes.over(items, "Segmenting", partial(tasks.process, recipe, ledger))
    for item in named:
        if item.file in passes.failed:  # Any result that it has is of an earlier image or settings.
            ledger.withdraw(item.entry, item.outputs)
    totals = _write_table(ledger, list(passes.require(done)), saved)
    reused = sum(one.was_reused for one in done.values())
    return Batch(
        out=out,
        settings=saved,
        segmented=len(done) - reused,
        reused=reused,
        problems=tuple(passes.failed[file] for file in files if file in passes.failed),
        notes=tuple(_notes(recipe, done)),
        label_totals=tuple(count_classes(totals, ())),
        class_totals=tuple(count_classes(totals, saved.classes)),
    )


def _check_classes(settings: Settings, fit: bool) -> None:
    method = settings.method
    if sharing.sharing_obstacle(settings) or not (fit or sharing.is_frozen(settings)):
        raise Error("classes need shared centres, or a label would differ from image to image")
    assert isinstance(method, KMeans)
    every_class(settings.classes, len(method.centers) if method.centers else method.k)


def _prepare_folder(out: Path, images: Path) -> None:
    if same_file(out, images) or same_file(out / tasks.OVERLAYS, images):
        raise Error(f"Cannot write to {out}: the images are there; choose another folder")
    try:
        for name in (tasks.OVERLAYS, FOLDER):
            (out / name).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Error(f"Cannot write to {out}: {error.strerror}") from error


def _holds_settings(out: Path, settings: Settings) -> bool:
    try:
        return read_settings(out / SETTINGS) == settings
    except Error:
        return False


def _named(files: list[Path]) -> list[Item]:
    """Files that share a stem keep their endings: a.jpg and a.png give a.jpg.png and a.png.png."""
    stems = Counter(file.stem.casefold() for file in files)
    taken = {stem for stem, count in stems.items() if count == 1}
    items = []
    for file in files:
        stem = file.stem
        if stems[stem.casefold()] > 1:
            stem = file.name
            while stem.casefold() in taken:
                stem += "_"
            taken.add(stem.casefold())
        items.append(Item(file, stem))
    return items


def _planned(asked: Recipe, fit: bool, items: list[Item], passes: _Passes) -> Recipe:
    """Find the shared levels and centres, unless these same images have given them before."""
    made_from = fingerprint(asked.key, fit, [item.digest for item in items])
    if not (plan := passes.ledger.recall(_PLAN, made_from)):
        found = _surveyed(asked, fit, items, passes)
        plan = {
            "settings": to_saved(found.settings),
            "levels": {name: one.model_dump(mode="json") for name, one in found.levels.items()},
        }
        passes.ledger.write(_PLAN, {}, made_from, plan)
    return replace(
        asked,
        settings=from_saved(plan["settings"]).replace(classes=asked.settings.classes),
        levels={name: Levels(**values) for name, values in plan["levels"].items()},
    )


def _surveyed(asked: Recipe, fit: bool, items: list[Item], passes: _Passes) -> Recipe:
    settings, sampled = asked.settings, len(items) * fit
    if not fit and "auto" not in (settings.levels.black, settings.levels.white):
        return asked
    found = passes.require(passes.over(items, "Reading", partial(tasks.survey, asked, sampled)))
    recipe = replace(asked, levels=sharing.widest_levels(one.levels for one in found.values()))
    if not fit:
        return recipe
    if len(found) == 1:  # With nothing to share, match what the image gives on its own.
        alone = segment(read_image(next(iter(found)).file, asked.frame), settings).fitted
        return replace(recipe, settings=alone or settings)
    if odd := [item for item, one in found.items() if one.levels not in recipe.levels.items()]:
        found |= passes.over(odd, "Matching levels", partial(tasks.survey, recipe, sampled))
    samples = [one.sample for one in found.values() if one.sample]
    return replace(recipe, settings=sharing.fitted(settings, samples))


def _write_table(ledger: Ledger, items: list[Item], settings: Settings) -> Array:
    """Return the tally of all the images together. It is empty unless labels are shared."""
    totals = np.zeros((sharing.shared_label_count(settings), 4), np.int64)
    with tempfile.TemporaryFile() as table:
        table.write(csv_text([HEADING]).encode("utf-8-sig"))
        for item in items:
            tally = np.array(ledger.noted(item.entry)["tally"], np.int64).reshape(-1, 4)
            rows = (one.row(item.file.name) for one in count_classes(tally, settings.classes))
            table.write(csv_text(rows).encode(errors="replace"))
            if len(totals):
                totals += tally
        ledger.write(TABLE, {TABLE: table})
    return totals


def _notes(recipe: Recipe, done: dict[Item, tasks.Done]) -> Iterator[str]:
    if len(set(recipe.levels.values())) > 1:
        yield f"Levels are shared within each type of pixel: {', '.join(recipe.levels)}."
    for item, one in done.items():
        if item.stem != item.file.stem:
            yield f"{item.file.name}: Its labels are {item.entry}, since another file has its stem."
        yield from (f"{item.file.name}: {note}" for note in one.notes)
