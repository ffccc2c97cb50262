"""The search for settings that match a folder's ground truth."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from segviewer.batches.sharing import thawed
from segviewer.core.errors import Error
from segviewer.evaluation.score_names import MEASURES, SEARCH_SCORES
from segviewer.gui.dialogs.base import count_box
from segviewer.gui.dialogs.charts import Chart
from segviewer.gui.dialogs.jobs import FolderField, JobDialog
from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import column, described, label, push_button, row
from segviewer.gui.widgets.fields import Choice
from segviewer.io.settings_files import write_settings
from segviewer.tuning.ranges import usual_parameters, usual_range, variable_parameters
from segviewer.tuning.reports import tuning_report
from segviewer.workspace.workspace import Workspace

if TYPE_CHECKING:
    from segviewer.tuning.outcome import SearchProgress, Tuned


def _tune(*arguments: Any, **options: Any) -> "Tuned":
    from segviewer.tuning.search import tune  # Optuna is slow to import, so not on Qt's thread.

    return tune(*arguments, **options)


class TuneDialog(JobDialog):
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(workspace, window, "Search for the best settings", "Search")
        self.tuned: Tuned | None = None
        self._names: list[str] = []
        self.masks = FolderField("Ground truth", "The folder of masks, named as the images are.")
        self.suffix = described(QLineEdit(), "Suffix", "What the masks' names add to the images'.")
        self.suffix.setPlaceholderText("such as _mask")
        self.score = Choice(
            "Score", "Automatic is Dice for masks, object F1 for nuclei and the like, or covering."
        )
        scores = {name: MEASURES[name].label for name in SEARCH_SCORES}
        self.score.show_options({"auto": "Automatic"} | scores, "auto")
        self.trials = count_box("Trials", "How many settings to try.", (1, 100_000), 40)
        self.folds = count_box(
            "Folds", "For cross-validation. Each repeats the search; 0 is off.", (0, 100), 3
        )
        self.parameters = described(
            QTableWidget(0, 2), "Parameters", "Tick what to vary. A range is LOW:HIGH, or A,B,C."
        )
        self.parameters.setHorizontalHeaderLabels(["Vary", "Range"])
        self.parameters.horizontalHeader().setStretchLastSection(True)
        self.parameters.verticalHeader().hide()
        self.parameters.setTabKeyNavigation(False)
        self.origin = label(role="faint")
        self.chart = Chart("Trials", "The score of each trial, on all the images.")
        self.chart.show_note("Each trial's score will be plotted here.")
        self.report.setPlaceholderText(
            "Choose a folder of images and one of ground truth, tick what to vary, and press "
            "Search. The best settings and their scores will be listed here."
        )
        self.chart.plotItem.getAxis("bottom").setLabel("Trial")
        self.use = push_button(
            "Use these settings", "Take the best settings into the window.", self._use
        )
        self.save = push_button("Save settings…", "Write the best settings to a file.", self._save)

        fields = QFormLayout(self.form)
        fields.setContentsMargins(0, 0, 0, 0)
        fields.addRow("Images", self.images)
        fields.addRow("Ground truth", self.masks)
        fields.addRow("Suffix", self.suffix)
        fields.addRow("Score", row(self.score, self.shared, None))
        fields.addRow("Trials", row(self.trials, label("Folds"), self.folds, None))
        fields.addRow(self.origin)
        fields.addRow(self.parameters)
        outcome = column(self.chart, self.report, row(None, self.use, self.save))
        outcome.setStretch(0, 1)
        outcome.setStretch(1, 2)
        layout = row(column(self.form, self.run_row()), outcome, margin=8)
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)
        self.setLayout(layout)
        self.resize(1100, 620)

    def refresh(self) -> None:
        super().refresh()
        for one in (self.use, self.save):
            one.setEnabled(self.tuned is not None)
        if self.is_running:
            return
        settings, truth = thawed(self.workspace.draft.settings), self.workspace.draft.inputs.truth
        if truth is not None and truth.origin == "file":
            self.masks.propose(truth.file.parent)
        self.offer_sharing(settings)
        self.origin.setText(f"Starts from the window's settings: {settings.method.title}.")
        usual = usual_parameters(settings)
        parameters = dict(
            sorted(variable_parameters(settings).items(), key=lambda one: one[0] not in usual)
        )
        if list(parameters) == self._names:
            return
        self._names = list(parameters)
        self.parameters.setRowCount(len(parameters))
        for place, (name, parameter) in enumerate(parameters.items()):
            item = QTableWidgetItem(parameter.about.label)
            item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
            item.setCheckState(Qt.CheckState.Checked if name in usual else Qt.CheckState.Unchecked)
            item.setToolTip(parameter.about.help)
            self.parameters.setItem(place, 0, item)
            self.parameters.setItem(place, 1, QTableWidgetItem(usual_range(parameter).text))
        self.parameters.resizeColumnToContents(0)
        self.parameters.resizeRowsToContents()

    def job(self, tell: Callable[[Any], None]) -> Callable[[], "Tuned"]:
        cells = [
            (self.parameters.item(n, 0), self.parameters.item(n, 1))
            for n in range(len(self._names))
        ]
        vary = [
            f"{name}={span.text()}"
            for name, (tick, span) in zip(self._names, cells, strict=True)
            if tick and span and tick.checkState() == Qt.CheckState.Checked
        ]
        if not vary:
            raise Error("Tick at least one parameter to vary.")
        return partial(
            _tune,
            self.images.folder(),
            self.masks.folder(),
            self.workspace.draft.settings,
            vary=vary,
            score=self.score.currentData(),
            trials=round(self.trials.value()),
            folds=round(self.folds.value()),
            suffix=self.suffix.text(),
            shared_centers=self.shares,
            progress=tell,
        )

    def show_progress(self, state: "SearchProgress") -> None:
        self.progress.setRange(0, state.trials)
        self.progress.setValue(len(state.history))
        self.progress.setFormat("%v of %m trials")
        scores = [float("nan") if value is None else value for value in state.history]
        ticks = [str(trial + 1) for trial in range(state.trials)]
        best = None if state.best is None else state.history.index(state.best)
        self.chart.show_lines(
            MEASURES[state.score_name].label, ticks, [scores], 0, best, joined=False
        )

    def show_outcome(self, outcome: "Tuned") -> None:
        self.tuned = outcome
        self.report.setPlainText("\n".join(tuning_report(outcome)))

    def _use(self) -> None:
        assert self.tuned is not None
        self.workspace.draft.edit(settings=self.tuned.settings)

    def _save(self) -> None:
        assert self.tuned is not None
        if path := questions.ask_save(self, "Save settings", "tuned", [".json"]):
            self.workspace.storage.write(partial(write_settings, self.tuned.settings, path), path)
