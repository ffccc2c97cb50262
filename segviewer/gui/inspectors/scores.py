"""The present result's scores, with ground truth and without."""

from functools import partial
from itertools import chain, zip_longest
from typing import Any

from segviewer.core.cache import Cache
from segviewer.document.inputs import Picture
from segviewer.evaluation.score_names import (
    MASK_SCORES,
    MEASURES,
    OBJECT_SCORES,
    OWN_SCORES,
    score_text,
)
from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.widgets.basic import Caption, column, row
from segviewer.gui.widgets.tables import Index, Role, Rows, Table
from segviewer.views.sight import Sight
from segviewer.views.truth import truth_scores
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.viewer import Viewer

_GROUPS = {
    "Objects": OBJECT_SCORES,
    "Regions": ("covering", "pri", "vi"),
    "Outlines": ("boundary_precision", "boundary_recall", "boundary_f"),
    "Mask": MASK_SCORES,
    "Without truth": tuple(OWN_SCORES),
}


def _all_scores(truth: Picture | None, files: Cache, sight: Sight) -> dict[str, float]:
    from segviewer.evaluation.quality import own_scores

    result = sight.snapshot.step.result
    own = sight.remembered("own scores", lambda: own_scores(result, sight.cache)) if result else {}
    return truth_scores(sight, truth, files) | own


class _ScoreRows(Rows):
    """Each group of scores has two columns: headings, then values."""

    widest = ""

    def data(self, index: Index, role: int = 0) -> Any:
        if role in (Role.ToolTipRole, Role.AccessibleDescriptionRole):
            heading = self.rows[index.row()][index.column() // 2 * 2]
            return next((one.help for one in MEASURES.values() if one.heading == heading), "")
        return super().data(index, role)

    def text(self, value: Any, column: int) -> str:
        return score_text(value) if column % 2 else str(value)


class ScoreInspector(Inspector):
    title = "Scores"

    def __init__(self, draft: Draft, viewer: Viewer, messages: Messages) -> None:
        super().__init__(draft, viewer, messages)
        self.table = Table("Scores", "↑ marks where higher is better.", _ScoreRows)
        self.table.setSelectionBehavior(Table.SelectionBehavior.SelectItems)
        self.table.selectionModel().currentChanged.connect(self._explain)
        self.caption = Caption("faint")
        self.setLayout(column(self.table, row(self.caption, margin=3)))

    def subject(self, sight: Sight) -> object:
        return sight.snapshot, self.draft.inputs.truth, self.draft.run.is_working

    def refresh(self, sight: Sight) -> None:
        truth = self.draft.inputs.truth
        hint = "Tune ▸ Load ground truth adds the scores of regions, outlines and objects."
        self.caption.show_text(
            f"Against {truth.file.name}. Click a score for its meaning." if truth else hint
        )
        if not self.draft.run.is_working:
            self.in_background(partial(_all_scores, truth, self.draft.files), sight, self._fill)

    def _fill(self, scores: dict[str, float]) -> None:
        groups = {
            title: cells
            for title, names in _GROUPS.items()
            if (cells := [(MEASURES[n].heading, scores[n]) for n in names if n in scores])
        }
        rows = [
            list(chain(*line)) for line in zip_longest(*groups.values(), fillvalue=(None, None))
        ]
        headings = [text for title in groups for text in (title, "")]
        self.table.show_rows(headings, rows, "Only a finished result has scores.")

    def _explain(self, index: Index) -> None:
        if meaning := index.data(Role.ToolTipRole):
            self.caption.show_text(meaning)
