"""The present result's scores, with ground truth and without."""

from functools import partial

from segviewer.core.cache import Cache
from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.tables import Table
from segviewer.gui.widgets import Line, column, described
from segviewer.io.inputs import Picture
from segviewer.tuning.measures import MEASURES, score_text
from segviewer.workspace.sight import Sight
from segviewer.workspace.truth import truth_scores
from segviewer.workspace.workspace import Workspace


def _all_scores(truth: Picture | None, files: Cache, sight: Sight) -> dict[str, float]:
    from segviewer.tuning.quality import own_scores

    result = sight.frame.step.result
    own = sight.remembered("own scores", lambda: own_scores(result, sight.cache)) if result else {}
    return truth_scores(sight, truth, files) | own


class ScoreInspector(Inspector):
    title = "Scores"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.table = described(Table("Scores"), "Scores", "↑ marks where higher is better.")
        self.table.horizontalHeader().setStretchLastSection(True)
        self.caption = Line("faint")
        self.setLayout(column(self.table, self.caption))

    def subject(self, sight: Sight) -> object:
        return sight.frame, self.workspace.inputs.truth, self.workspace.run.is_working

    def refresh(self, sight: Sight) -> None:
        truth = self.workspace.inputs.truth
        hint = "Tune ▸ Load ground truth adds covering, PRI, VI and boundary scores."
        self.caption.show_text(f"Against {truth.file.name}" if truth else hint)
        if not self.workspace.run.is_working:
            self.in_background(partial(_all_scores, truth, self.workspace.files), sight, self._fill)

    def _fill(self, scores: dict[str, float]) -> None:
        rows = [[MEASURES[n].heading, score_text(v), MEASURES[n].help] for n, v in scores.items()]
        self.table.show_rows(["Score", "Value", "Meaning"], rows)
        self.table.resizeColumnToContents(0)
