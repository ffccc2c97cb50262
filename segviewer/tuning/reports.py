"""The outcomes of searches and batches in words, for the command line and the window."""

from typing import TYPE_CHECKING

from segviewer.core.text import counted
from segviewer.evaluation.score_names import MEASURES, OBJECT_SCORES

if TYPE_CHECKING:
    from segviewer.batches.run import Batch
    from segviewer.tuning.search import Tuned


def aligned(rows: list[list[str]]) -> list[str]:
    """Lay out a table: names on the left, numbers on the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    ]


def value_text(value: object) -> str:
    if value is None or isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else str(value)


def tuning_report(tuned: "Tuned") -> list[str]:
    lines = [f"Tuned on {counted(tuned.images, 'image')}."]
    if tuned.unpaired:
        lines.append(f"Skipped {counted(len(tuned.unpaired), 'image')} with no ground truth.")
    lines += [f"Skipped {problem}" for problem in tuned.problems]
    if failed := tuned.failed_trials:
        lines.append(f"{counted(len(failed), 'trial')} could not run, such as: {failed[0]}")
    values = ", ".join(f"{name} {value_text(value)}" for name, value in tuned.values.items())
    scores = {
        "at the start": tuned.start,
        "best, on the images tuned on": tuned.best,
        f"cross-validated, {tuned.folds} folds": tuned.cross_validated,
    }
    name = MEASURES[tuned.score_name].label
    lines += [f"Best: {values}", ""]
    lines += aligned([[f"{name} {k}", f"{v:.4f}"] for k, v in scores.items() if v is not None])
    if tuned.score_name not in OBJECT_SCORES:
        return lines

    if tuned.settings.classes:
        labels = " + ".join(map(str, tuned.settings.classes[0].labels))
        lines += ["", f"The object is label {labels}, with centres shared by all images."]
    else:
        lines += ["", "Labels are not shared, so the object is each image's best segment."]
    rows = [
        [area.image.name, f"{area.true:.2%}", f"{area.measured:.2%}", f"{area.dice:.3f}"]
        for area in tuned.areas
    ]
    error = sum(abs(area.measured - area.true) for area in tuned.areas) / len(tuned.areas)
    lines += aligned([["Image", "True area", "Measured", "Dice"], *rows])
    return [*lines, f"Areas are off by {100 * error:.2f} percentage points on average."]


def batch_summary(done: "Batch") -> str:
    parts = [f"Segmented {counted(done.segmented, 'image')}"]
    parts += [f"kept {done.reused:,} from an earlier run"] * bool(done.reused)
    parts += [f"{len(done.problems):,} failed"] * bool(done.problems)
    return f"{'; '.join(parts)}. The results are in {done.out}"


def batch_report(done: "Batch") -> list[str]:
    rows = [
        [one.name, ",".join(map(str, one.labels)), one.hex_color, share_text(one.fraction)]
        for one in done.class_totals
    ]
    table = aligned([["Class", "Labels", "Mean colour", "Of all images"], *rows]) if rows else []
    return [*table, batch_summary(done)]


def share_text(fraction: float | None) -> str:
    return "left out" if fraction is None else f"{fraction:.2%}"
