"""Ground truth in the window: reading it, and scoring a result against it."""

from segviewer.core.arrays import Ints
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Image, Source
from segviewer.document.inputs import Picture
from segviewer.io.inputs import on_disk
from segviewer.io.labels import read_labels
from segviewer.views.sight import Sight


def load_truths(truth: Picture | None, source: Source, files: Cache) -> list[Ints]:
    """The scoring modules load on first use, so that the window opens without them."""
    if truth is None:
        return []
    from segviewer.evaluation.scores import as_truths
    from segviewer.evaluation.truths import truths_for

    def read() -> list[Ints]:
        with on_disk(truth) as file:
            return read_labels(file)

    people = files.get(("truth", truth), read)
    try:
        if isinstance(source, Image):
            people = truths_for(people, truth.file, source.frame, source.frame_count)
        return as_truths(people, source.shape)
    except Error as error:
        raise Error(f"Cannot use {truth.file.name}: {error}") from error


def truth_scores(sight: Sight, truth: Picture | None, files: Cache) -> dict[str, float]:
    def compute() -> dict[str, float]:
        from segviewer.evaluation.scores import score

        truths = load_truths(truth, sight.snapshot.space.scene.source, files)
        return score(sight.snapshot.step.result or sight.snapshot.labels, truths).values()

    return sight.remembered(("scores", truth), compute) if truth else {}
