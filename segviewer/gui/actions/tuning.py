"""The Tune menu, and the scores in the status line."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from segviewer.document.inputs import Picture
from segviewer.evaluation.score_names import MEASURES, score_text
from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import action, described, label, menu
from segviewer.io.images import IMAGE_SUFFIXES
from segviewer.io.inputs import file_picture, load_source
from segviewer.views.disagreement import DISAGREEMENT
from segviewer.views.truth import load_truths, truth_scores
from segviewer.workspace.workspace import Workspace

# Each is made on first use, so that the window opens without their libraries.
_DIALOGS = {
    "compare": "CompareDialog",
    "sweep": "SweepDialog",
    "tune": "TuneDialog",
    "batch": "BatchDialog",
}
_HEADLINE = ("object_f1", "dice", "covering", "boundary_f")


class TuningActions(QObject):
    def __init__(
        self, workspace: Workspace, window: QWidget, open_path: Callable[[Path], None]
    ) -> None:
        super().__init__(window)
        self._workspace, self._window = workspace, window
        self._scorer, self._loader = workspace.workers.add("cancel"), workspace.workers.add("queue")
        self._scored: object = None
        self.dialogs: dict[str, Any] = {}
        self.scores = described(label(), "Scores", "Against the truth. The Scores tab has more.")

        new = partial(action, window)
        self.load_truth = new("Load ground &truth…", self._ask_for_truth, "Ctrl+T")
        self.remove_truth = new(
            "&Remove ground truth", partial(workspace.draft.edit_inputs, truth=None)
        )
        self.disagreement = new("Show the &disagreement", self._toggle_disagreement, "Ctrl+D")
        self.disagreement.setCheckable(True)
        self.pin = new(
            "&Pin this result", self._pin, "Ctrl+P", "pin-outline", "Keep this result to compare."
        )
        self.compare = new(
            "&Compare with a pin",
            self._compare,
            "Ctrl+K",
            "compare",
            "Compare pins and the present result.",
        )
        self.three = new(
            "Three &methods",
            self._compare_methods,
            "Ctrl+Shift+K",
            "view-column-outline",
            "Show k-means, mean shift and normalized cut side by side.",
        )
        self.sweep = new(
            "&Sweep a parameter",
            partial(self.show, "sweep"),
            "Ctrl+G",
            "view-grid-outline",
            "Try many values of one or two parameters.",
        )
        self.tune = new("Search on a &folder with ground truth…", partial(self.show, "tune"))
        self.batch = new("Se&gment a folder…", partial(self.show, "batch"), "Ctrl+B")
        self._open_path = open_path
        shortcuts = self.pin, self.compare, self.three, self.sweep
        self.comparing = menu("Compare", window, *shortcuts)
        truths = self.load_truth, self.disagreement, self.remove_truth
        self.menu = menu("&Tune", window, *truths, None, *shortcuts, None, self.tune, self.batch)
        workspace.viewer.changed.connect(self._refresh)
        workspace.draft.run_changed.connect(self._refresh)

    def show(self, name: str, prepare: Callable[[Any], None] = lambda _: None) -> None:
        if name in self.dialogs:
            self._present(name, prepare)
        else:  # SciPy takes long enough to import that the window would stall.
            load = partial(import_module, "segviewer.tuning.sweeps")
            self._loader.call(load, lambda _: self._present(name, prepare))

    def close_dialogs(self) -> None:
        for dialog in self.dialogs.values():
            dialog.close()

    def use_truth(self, path: Path) -> None:
        workspace = self._workspace
        inputs, files = workspace.draft.inputs, workspace.draft.files

        def read() -> Picture:
            truth = file_picture(path)
            load_truths(truth, load_source(inputs, files), files)
            return truth

        workspace.storage.opener.call(read, lambda truth: workspace.draft.edit_inputs(truth=truth))

    def _present(self, name: str, prepare: Callable[[Any], None]) -> None:
        if name not in self.dialogs:
            kind = resolve_name(f"segviewer.gui.dialogs.{name}:{_DIALOGS[name]}")
            self.dialogs[name] = kind(self._workspace, self._window)
            self.dialogs[name].image_chosen.connect(self._open_path)
        dialog = self.dialogs[name]
        prepare(dialog)
        dialog.show()
        dialog.raise_()
        dialog.activateWindow()

    def _ask_for_truth(self) -> None:
        kinds = {"Label images": (*IMAGE_SUFFIXES, ".mat")}
        if path := questions.ask_open(self._window, "Load ground truth", kinds):
            self.use_truth(path)

    def _toggle_disagreement(self) -> None:
        (mode,) = DISAGREEMENT
        self._workspace.viewer.set_view(image=mode if self.disagreement.isChecked() else "outlines")

    def _pin(self) -> None:
        workspace = self._workspace
        pins = workspace.draft.document.pins
        if any(
            (p.inputs, p.settings) == (workspace.draft.inputs, workspace.draft.settings)
            for p in pins
        ):
            workspace.messages.say("This result is pinned already.")
            return
        workspace.draft.edit(pins=(*pins, replace(workspace.draft.document, pins=())))
        workspace.messages.say(
            f"Kept as pin {len(pins) + 1}. Change a setting, then choose Compare."
        )

    def _compare(self) -> None:
        self.show("compare", lambda dialog: dialog.choose_latest_pin())

    def _compare_methods(self) -> None:
        self.show("compare", lambda dialog: dialog.choose_three_methods())

    def _refresh(self) -> None:
        workspace = self._workspace
        truth, sight = workspace.draft.inputs.truth, workspace.viewer.sight
        has_image = workspace.draft.inputs.image is not None
        self.load_truth.setEnabled(has_image)
        self.remove_truth.setEnabled(truth is not None)
        self.disagreement.setEnabled(truth is not None)
        self.disagreement.setChecked(
            truth is not None and workspace.viewer.view.image in DISAGREEMENT
        )
        is_ready = truth is not None and workspace.draft.run.result is not None
        subject = (sight.snapshot, truth) if is_ready and sight else None
        self.scores.setEnabled(is_ready)
        self.scores.setVisible(truth is not None)
        if subject != self._scored:
            self._scored = subject
            self._scorer.cancel()
            if subject and sight and sight.snapshot.reduction == 1:
                work = partial(truth_scores, sight, truth, workspace.draft.files)
                self._scorer.call(work, self._show_scores)

    def _show_scores(self, scores: dict[str, float]) -> None:
        names = [name for name in _HEADLINE if name in scores]
        self.scores.setText(
            " · ".join(f"{MEASURES[n].label} {score_text(scores[n])}" for n in names)
        )
