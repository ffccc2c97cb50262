"""One run of the pipeline as the window sees it: its steps so far, and the one that is shown."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from segviewer import pipeline
from segviewer.core.cache import Cache
from segviewer.core.sources import Image, Source
from segviewer.core.work import checkpoint
from segviewer.document.document import Document
from segviewer.io.inputs import load_picture, load_source
from segviewer.methods.steps import Result, Step
from segviewer.settings.whole import Settings
from segviewer.views.snapshots import Backdrop, Snapshot, make_backdrop, make_snapshot
from segviewer.workspace.running.previews import preview
from segviewer.workspace.running.retraining import retrained, with_examples

_SMALLEST_CACHE, _LARGEST_CACHE = 500e6, 2000e6
_CACHED_BYTES_PER_PIXEL = 40
_TEXTURE_BYTES_PER_PIXEL = 150  # Its planes and their weighted copy, which are slow to remake.


@dataclass(frozen=True)
class Loaded:
    source: Source
    backdrop: Backdrop | None
    frame_count: int


@dataclass
class RunState:
    """One run as the window sees it.

    `position` is the step that the user chose, or None to follow the newest.
    """

    steps: list[Step] = field(default_factory=list)
    position: int | None = None
    final: Snapshot | None = None
    error: str | None = None
    started: float = field(default_factory=time.perf_counter)
    seconds: float = 0
    is_previewed: bool = False

    @property
    def result(self) -> Result | None:
        return self.final.step.result if self.final else None

    @property
    def is_working(self) -> bool:
        return self.final is None and self.error is None

    @property
    def index(self) -> int:
        return len(self.steps) - 1 if self.position is None else self.position


def perform(
    document: Document,
    files: Cache,
    cache: Cache,
    backdrop: Backdrop | None,
    earlier: Snapshot | None,
    known_steps: Sequence[Step] = (),
) -> Iterator[Loaded | Settings | Step | Snapshot]:
    """Yield the source, any settings that were taught anew, a preview, the steps and a snapshot.

    `known_steps` are those of the same document without its corrections, which need no new run.
    """
    checkpoint("Reading the image")
    inputs, settings = document.inputs, document.settings
    source = load_source(inputs, files)
    source = source.having(settings.levels.channels) if isinstance(source, Image) else source
    backdrop = make_backdrop(source, settings.levels, backdrop)
    yield Loaded(
        source, backdrop, load_picture(inputs.image, files).frame_count if inputs.image else 1
    )
    pixels = source.pixels[..., 0].size if isinstance(source, Image) else 0
    usual = min(max(_SMALLEST_CACHE, _CACHED_BYTES_PER_PIXEL * pixels), _LARGEST_CACHE)
    cache.max_bytes = usual + _TEXTURE_BYTES_PER_PIXEL * pixels * bool(settings.features.texture)
    if (settings := retrained(document, files, cache)) != document.settings:
        yield settings
    source = with_examples(source, document, files)
    plain = source.replace(corrections=()) if isinstance(source, Image) else source
    if not known_steps and (quick := preview(plain, settings, cache)):
        yield (earlier := make_snapshot(quick[0], backdrop, earlier, quick[1]))
    for step in known_steps or pipeline.run(plain, settings, cache):
        yield step
    if (last := pipeline.corrected(step, source, earlier.step if earlier else None)) is not step:
        yield last
    yield make_snapshot(last, backdrop, earlier)
