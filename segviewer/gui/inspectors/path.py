"""One mean shift path, step by step, as exact numbers."""

import re

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QLineEdit

from segviewer.core.errors import Error
from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.widgets.basic import button, column, described, label, row
from segviewer.gui.widgets.fields import parse_number
from segviewer.gui.widgets.tables import Table
from segviewer.methods.meanshift.explain.probes import probe_of, start_names, typed_start
from segviewer.methods.meanshift.step import MeanShiftStep
from segviewer.views.sight import Sight
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.viewer import Viewer

_HINT = "Take the Path tool (P) and click a picture, or type a start."


def _tabulate(sight: Sight) -> tuple[list[str], list[list[object]], str]:
    probe, step = probe_of(sight), sight.snapshot.method_step
    if probe is None or not isinstance(step, MeanShiftStep):
        return [], [], ""
    return *probe.table(step), probe.remark or "Press Play, or choose a row, to move the window."


class PathInspector(Inspector):
    title, tool = "Path", "probe"

    def __init__(self, draft: Draft, viewer: Viewer, messages: Messages) -> None:
        super().__init__(draft, viewer, messages)
        self.table = Table("Path", "Each step's position, shift and density.")
        self.remark = label(role="faint", wrap=True)
        self.table.selectionModel().currentRowChanged.connect(self._show_shift)
        self.start = described(
            QLineEdit(), "Start", "Type a start, one number for each axis, and press Enter."
        )
        self.start.returnPressed.connect(self._start)
        self.copy = button(
            "Copy table",
            "Copy the positions, shifts and densities.",
            self.table.copy,
            "content-copy",
        )
        layout = row(
            self.table,
            column(row(label("Start"), self.start, self.copy), self.remark, None, margin=4),
        )
        layout.setStretch(0, 2)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def subject(self, sight: Sight) -> object:
        return sight.snapshot.final or sight.snapshot, sight.focus.token, sight.focus.place

    def refresh(self, sight: Sight) -> None:
        if isinstance(step := sight.snapshot.method_step, MeanShiftStep):
            self.start.setPlaceholderText(" ".join(start_names(step)))
        self.in_background(_tabulate, sight, self._receive)

    def _receive(self, found: tuple[list[str], list[list[object]], str]) -> None:
        self.table.show_rows(*found[:2], _HINT)
        self.remark.setText(found[2])

    def _show_shift(self, index: QModelIndex) -> None:
        if index.isValid():
            runner = self.draft.runner
            if runner.run.position is not None:  # Until the end, the timeline places the window.
                runner.seek(len(runner.run.steps) - 1)
            self.viewer.set_focus(shift=index.row())

    def _start(self) -> None:
        snapshot, text = self.viewer.snapshot, self.start.text().strip(" ()[]")
        with self.messages.complaining():
            if snapshot is None or not isinstance(snapshot.method_step, MeanShiftStep):
                raise Error("There is no mean shift run to start a path in.")
            # "1,5 2" has a decimal comma, and "1,5" is one number only where one is wanted.
            parts = re.split(r",?[\s;]+", text)
            if len(parts) == 1 and len(start_names(snapshot.method_step)) > 1:
                parts = text.split(",")
            token, place = typed_start(snapshot.method_step, [parse_number(part) for part in parts])
            self.viewer.set_focus(token=token, place=place, shift=0)
