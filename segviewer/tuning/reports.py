"""The outcomes of searches and batches in words, for the command line and the window."""

from typing import TYPE_CHECKING

from segviewer.core.text import quantity
from segviewer.evaluation.score_names import MASK_SCORES, MEASURES, OBJECT_SCORES
from segviewer.evaluation.scores import pooled
from segviewer.measuring.tables import fraction_basis

if TYPE_CHECKING:
    from segviewer.batches.outcome import Batch
    from segviewer.tuning.outcome import Tuned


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
    lines = [f"Tuned on {quantity(tuned.images, 'image')}."]
    if tuned.unpaired:
        lines.append(f"Skipped {quantity(len(tuned.unpaired), 'image')} with no ground truth.")
    lines += [f"Skipped {problem}" for problem in tuned.problems]
    lines += tuned.notes
    if failed := tuned.failed_trials:
        lines.append(f"{quantity(len(failed), 'trial')} could not run, such as: {failed[0]}")
    values = ", ".join(f"{name} {value_text(value)}" for name, value in tuned.values.items())
    scores = {
        "at the start": tuned.start,
        "best, on the images tuned on": tuned.best,
        f"cross-validated, {tuned.folds} folds": tuned.cross_validated,
    }
    name = MEASURES[tuned.score_name].label
    lines += [f"Best: {values}", ""]
    lines += aligned([[f"{name} {k}", f"{v:.4f}"] for k, v in scores.items() if v is not None])
    if tuned.score_name in OBJECT_SCORES:
        return [*lines, "", *_count_report(tuned)]
    return lines + _area_report(tuned) if tuned.score_name in MASK_SCORES else lines


def _count_report(tuned: "Tuned") -> list[str]:
    each = {path.name: scores for path, scores in tuned.scores.items()}
    rows = [["Image", "True", "Found", "Matched", MEASURES["object_f1"].label]]
    for name, scores in [*each.items(), ("all", pooled(list(each.values())))]:
        counts = scores.objects.true, scores.objects.found, scores.objects.matched
        rows.append([name, *(f"{count:,.0f}" for count in counts), f"{scores.object_f1:.3f}"])
    return aligned(rows)


def _area_report(tuned: "Tuned") -> list[str]:
    lines = []
    if tuned.settings.classes:
        first = tuned.settings.classes[0]
        joined = " + ".join(map(str, first.labels))
        lines += ["", f'Label 1 is "{first.name}" in every image. It joins the model\'s {joined}.']
    else:
        lines += ["", "Labels are not shared, so the object is each image's best segment."]
    rows = [
        [area.image.name, f"{area.true:.2%}", f"{area.measured:.2%}", f"{area.dice:.3f}"]
        for area in tuned.areas
    ]
    error = sum(abs(area.measured - area.true) for area in tuned.areas) / len(tuned.areas)
    lines += aligned([["Image", "True area, of the image", "Measured", "Dice"], *rows])
    return [*lines, f"Areas are off by {100 * error:.2f} percentage points on average."]


def batch_summary(done: "Batch") -> str:
    parts = [f"Segmented {quantity(done.segmented, 'image')}"]
    parts += [f"kept {done.reused:,} from an earlier run"] * bool(done.reused)
    parts += [f"{len(done.problems):,} failed"] * bool(done.problems)
    if done.skipped:
        names = ", ".join([file.name for file in done.skipped[:3]] + ["…"] * bool(done.skipped[3:]))
        parts.append(f"skipped {quantity(len(done.skipped), 'other file')} ({names})")
    return f"{'; '.join(parts)}. The results are in {done.out}"


def batch_report(done: "Batch") -> list[str]:
    settings = done.settings
    # Without blobs or merging, a segment is all the pixels of one colour, and no thing to count.
    has_objects = bool(settings.chosen_tokens.are_objects or settings.chosen_merging)
    basis = fraction_basis("pixels", settings.classes)
    rows = [["Class", "Label", "Joins", "Mean colour", f"Of {basis}", "Of the images", "Objects"]]
    for number, one in enumerate(done.class_totals, start=1):
        shares = map(share_text, (one.fraction, one.fraction_of_image))
        labels = ",".join(map(str, one.labels))
        rows.append([one.name, str(number), labels, one.hex_color, *shares, f"{one.objects:,}"])
    if all(row[1] == row[2] for row in rows[1:]):
        rows = [row[:2] + row[3:] for row in rows]
    lines = aligned([row if has_objects else row[:-1] for row in rows]) if rows[1:] else []
    lines += [f"Found {quantity(done.objects, 'object')}."] * has_objects
    if least_sure := [one for one in done.overlays[:3] if one.unsure]:
        each = ", ".join(f"{one.image.name} ({one.unsure:.0%})" for one in least_sure)
        lines.append(f"Least sure: {each}.")
    return [*lines, batch_summary(done)]


def share_text(fraction: float | None) -> str:
    return "left out" if fraction is None else f"{fraction:.2%}"
