"""The names of the scores. Imports no numerical library, so the command line can list them."""

from typing import NamedTuple


class Measure(NamedTuple):
    label: str
    help: str
    sign: int = 1  # -1 where lower is better.

    @property
    def heading(self) -> str:
        return f"{self.label} {'↑' if self.sign > 0 else '↓'}"


TRUTH_SCORES = {
    "covering": Measure("Covering", "Each true region's best overlap with a segment, by area."),
    "pri": Measure("PRI", "The share of pairs of pixels on which result and truth agree."),
    "vi": Measure("VI", "Variation of information: the bits that the two do not share.", -1),
    "boundary_precision": Measure("Boundary precision", "The share of outlines that are true."),
    "boundary_recall": Measure("Boundary recall", "The share of true outlines that were found."),
    "boundary_f": Measure("Boundary F", "The harmonic mean of boundary precision and recall."),
    "iou": Measure("IoU", "Intersection over union of the object and its mask."),
    "dice": Measure("Dice", "Twice the overlap of the object and its mask, over their areas."),
    "object_precision": Measure("Object precision", "The share of segments that match an object."),
    "object_recall": Measure("Object recall", "The share of true objects that a segment matches."),
    "object_f1": Measure(
        "Object F1", "The harmonic mean of the two. A match needs an IoU above a half."
    ),
    "count_error": Measure(
        "Count error", "How far the number of segments is off, as a share of the true number.", -1
    ),
}
OWN_SCORES = {
    "cost": Measure(
        "Cost", "The sum of squared distances from tokens to their segment's mean.", -1
    ),
    "silhouette": Measure(
        "Silhouette", "How much nearer tokens are to their own segment: -1 to 1."
    ),
    "ncut": Measure(
        "Ncut", "The sum over segments of the share of their affinity that is cut.", -1
    ),
}
MEASURES = TRUTH_SCORES | OWN_SCORES
MASK_SCORES = ("dice", "iou")
OBJECT_SCORES = ("object_precision", "object_recall", "object_f1", "count_error")
SEARCH_SCORES = ("covering", "pri", "vi", "boundary_f", *MASK_SCORES, *OBJECT_SCORES)


def score_text(value: float | None) -> str:
    if value is None:
        return ""
    size = abs(value)
    return format(value, ",.0f" if size >= 1000 else ".2g" if 1e-12 < size < 0.01 else ".3f")
