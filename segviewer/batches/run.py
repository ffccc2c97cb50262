"""Segments a folder: labels and an overlay for each image, and tables of them all."""

from __future__ import annotations  # So that help() shows the aliases by name.

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from segviewer.api import MethodLike, as_settings, segment
from segviewer.batches import sharing, tasks
from segviewer.batches.classes import check_classes, count_classes, shared_kinds
from segviewer.batches.executors import run_each
from segviewer.batches.folders import listed
from segviewer.batches.ledger import Kept, Ledger, fingerprint, record_name
from segviewer.batches.outcome import Batch, BatchProgress, Overlay
from segviewer.batches.tables import NAMES, Tables
from segviewer.batches.tasks import Item, Recipe
from segviewer.core.axes import Axes
from segviewer.core.calibration import PixelSize, parse_pixel_size
from segviewer.core.errors import Error
from segviewer.core.text import quantity
from segviewer.core.work import checkpoint
from segviewer.io.files import FilePath, same_file
from segviewer.io.labels import LABEL_SUFFIXES
from segviewer.io.settings_files import read_settings
from segviewer.settings.classes import every_class
from segviewer.settings.levels import Levels
from segviewer.settings.saved import from_saved, to_saved
from segviewer.settings.whole import Settings

T = TypeVar("T")

SETTINGS, _PLAN = "settings.json", "plan"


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
    pyramid_level: int = 0,
    axes: Axes = "auto",
    label_format: str = "png",
    outlines: bool = False,
    pixel_size: PixelSize | str | None = None,
    channel_names: Sequence[str] | None = None,
    overwrite: bool = False,
    executor: Executor | None = None,
    progress: Callable[[BatchProgress], None] | None = None,
) -> Batch:
    """Segment and measure every image in a folder.

    Results that `out` already holds are kept if their image and settings are unchanged. The rest
    stay as they are until the new run is whole. A file that fails does not stop the others.

    Parameters
    ----------
    images : str or Path
        The folder. Its subfolders are not searched.
    out : str or Path
        Gets NAME.png, overlays/NAME.jpg, objects.csv, counts.csv, classes.csv and settings.json.
    method : method, Settings or path, optional
        As for `segment`.
    shared_centers : bool, optional
        Fit one set of centres to all the images. By default, k-means does so if it has no merging
        or has classes.
    frame : int
        Which frame of each stack or video, from 0.
    pyramid_level, axes : optional
        As for `read_image`.
    label_format : {"png", "tif", "npy"}
        TIFF keeps the pixel size and map position, and holds any number of labels.
    outlines : bool
        Also write outlines/NAME.geojson.
    pixel_size, channel_names : optional
        As for `Image`, in place of what the files say.
    overwrite : bool
        Also replace files in `out` that no batch wrote.
    executor : concurrent.futures.Executor, optional
        Runs one task for each image. By default, a thread for each core.
    progress : callable, optional
        Is given a `BatchProgress` after each image.

    Returns
    -------
    Batch

    Examples
    --------
    >>> import tempfile, numpy as np, segviewer as sv
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     np.save(f"{folder}/a.npy", np.eye(4))
    ...     done = sv.batch(folder, f"{folder}/out", sv.KMeans(k=2))
    >>> done.segmented, sorted(one.fraction for one in done.class_totals)
    (1, [0.25, 0.75])
    """
    settings, (files, others), out = as_settings(method), listed(images), Path(out).absolute()
    settings.method.refuse_unless_portable("A batch")
    fit = _needs_fitting(settings, shared_centers)
    if frame < 0:
        raise Error(f"frame must be 0 or more, not {frame}")
    if f".{label_format}" not in LABEL_SUFFIXES:
        raise Error(f"the labels' format must be png, tif or npy, not {label_format!r}")
    size = parse_pixel_size(pixel_size) if isinstance(pixel_size, str) else pixel_size
    names = tuple(channel_names) if channel_names else None
    asked = Recipe(
        settings, {}, frame, f".{label_format}", size, names, pyramid_level, axes, outlines
    )
    _prepare_folder(out, files[0].parent)
    ledger = Ledger(out, overwrite, is_rerun=(out / record_name(NAMES[-1])).exists())
    for name in NAMES if _holds_settings(out, settings) else (*NAMES, SETTINGS):
        ledger.claim(name, [name])

    passes = _Passes(ledger, executor, progress or (lambda _: None))
    named = _named(files)
    items = list(passes.require(passes.over(named, "Checking", tasks.with_digest)).values())
    recipe, plan = _planned(asked, fit, items, passes)
    if settings.classes:  # Fewer centres may have been found than were asked for.
        every_class(settings.classes, recipe.settings.method.label_count)
    done = passes.require(passes.over(items, "Segmenting", partial(tasks.process, recipe, ledger)))

    saved = sharing.with_levels(recipe.settings, recipe.levels)
    measured = {item.file.name: one.kept.root / item.measurements for item, one in done.items()}
    tables = Tables(measured, saved.chosen_classes, shared_kinds(saved))
    objects, tally, pixels, unsure = tables.totals()
    entries = {_PLAN: plan} | {item.entry: one.kept for item, one in done.items()}
    entries |= _stage_summaries(ledger, saved, tables)
    checkpoint()
    earlier = ledger.publish(
        [entry for entry, kept in entries.items() if kept.root != out],
        [item.entry for item in named if item.file in passes.failed],
    )
    orphans = ledger.entries(".png") - {item.entry for item in named}
    reused = sum(one.was_reused for one in done.values())
    overlays = [Overlay(item.file, out / item.overlay, unsure[item.file.name]) for item in done]
    return Batch(
        out=out,
        settings=saved,
        segmented=len(done) - reused,
        reused=reused,
        objects=objects,
        problems=tuple(passes.failed[file] for file in files if file in passes.failed),
        skipped=tuple(others),
        notes=tuple(_notes(recipe, done, earlier, orphans)),
        class_totals=tuple(count_classes(tally, pixels, saved.chosen_classes)),
        overlays=tuple(sorted(overlays, key=lambda one: -(one.unsure or 0))),
    )


def _needs_fitting(settings: Settings, wanted: bool | None) -> bool:
    """Whether shared centres are to be fitted. Merged segments keep their centre as their kind."""
    if settings.method.is_teachable and not settings.method.is_fitted:
        raise Error("nothing is taught yet; teach some classes first")
    counts_kinds = wanted or settings.classes
    unmerged = settings.replace(merging=None) if counts_kinds else settings
    fit = sharing.shares_centers(unmerged, wanted) and not settings.method.is_fitted
    if fit:
        every_class(settings.classes, settings.method.label_count)
    else:
        check_classes(settings)
    return fit


def _stage_summaries(ledger: Ledger, settings: Settings, tables: Tables) -> dict[str, Kept]:
    contents: dict[str, Iterable[bytes]] = {}
    if not _holds_settings(ledger.out, settings):
        contents[SETTINGS] = [json.dumps(to_saved(settings), indent=2).encode(), b"\n"]
    contents |= tables.contents()
    return {name: ledger.stage(name, {name: pieces}) for name, pieces in contents.items()}


def _prepare_folder(out: Path, images: Path) -> None:
    if any(same_file(out / name, images) for name in ("", tasks.OVERLAYS, tasks.OBJECTS)):
        raise Error(f"Cannot write to {out}: the images are there; choose another folder")
    try:
        out.mkdir(parents=True, exist_ok=True)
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


def _planned(asked: Recipe, fit: bool, items: list[Item], passes: _Passes) -> tuple[Recipe, Kept]:
    """Find the shared levels and centres, unless these same images have given them before."""
    unnamed = replace(asked, settings=asked.settings.replace(classes=()))
    made_from = fingerprint(unnamed.key, fit, [item.digest for item in items])
    if not (kept := passes.ledger.recall(_PLAN, made_from)):
        found = _surveyed(asked, fit, items, passes)
        plan = {
            "settings": to_saved(found.settings),
            "levels": {name: one.model_dump(mode="json") for name, one in found.levels.items()},
        }
        kept = passes.ledger.stage(_PLAN, {}, made_from, plan)
    settings = from_saved(kept.noted["settings"]).replace(classes=asked.settings.classes)
    levels = {name: Levels(**values) for name, values in kept.noted["levels"].items()}
    return replace(asked, settings=settings, levels=levels), kept


def _surveyed(asked: Recipe, fit: bool, items: list[Item], passes: _Passes) -> Recipe:
    read, sampled = asked.read, len(items) * fit
    settings = sharing.with_shared_features(
        asked.settings, lambda i: read(items[i].file), len(items)
    )
    asked = replace(asked, settings=settings)
    if not fit and "auto" not in (settings.levels.black, settings.levels.white):
        return asked
    found = passes.require(passes.over(items, "Reading", partial(tasks.survey, asked, sampled)))
    recipe = replace(asked, levels=sharing.widest_levels(one.levels for one in found.values()))
    if not fit:
        return recipe
    if len(found) == 1:  # With nothing to share, match what the image gives on its own.
        alone = segment(asked.read(next(iter(found)).file), settings).fitted
        return replace(recipe, settings=alone or settings)
    if odd := [item for item, one in found.items() if one.levels not in recipe.levels.items()]:
        found |= passes.over(odd, "Matching levels", partial(tasks.survey, recipe, sampled))
    samples = [one.sample for one in found.values() if one.sample]
    return replace(recipe, settings=sharing.fitted(settings, samples))


def _notes(
    recipe: Recipe, done: dict[Item, tasks.Done], earlier: Path | None, orphans: set[str]
) -> Iterator[str]:
    if len(set(recipe.levels.values())) > 1:
        yield f"Levels are shared within each type of pixel: {', '.join(recipe.levels)}."
    if earlier:
        yield f"Images that failed had earlier results, so all that was replaced is in {earlier}."
    if orphans:
        yield (
            f"The labels of {quantity(len(orphans), 'image')} that the folder no longer has, such "
            f"as {Path(min(orphans)).stem}, are from an earlier run, and are in no table."
        )
    for item, one in done.items():
        if item.stem != item.file.stem:
            labels = item.stem + recipe.label_suffix
            yield f"{item.file.name}: Its labels are {labels}, since another file has its stem."
        yield from (f"{item.file.name}: {note}" for note in one.kept.noted)
