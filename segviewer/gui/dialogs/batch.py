"""Segments a folder with the window's settings, and names its classes."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QFormLayout,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from segviewer.batches.classes import ClassCount, shared_kinds
from segviewer.batches.outcome import Batch, BatchProgress
from segviewer.batches.run import batch
from segviewer.core.errors import Error
from segviewer.gui.dialogs.jobs import FolderField, JobDialog
from segviewer.gui.dialogs.review import Review
from segviewer.gui.widgets.basic import Note, check_box, column, described, label, push_button, row
from segviewer.gui.widgets.fields import Choice
from segviewer.gui.widgets.tables import swatch
from segviewer.render.palette import class_colors
from segviewer.settings.classes import LabelClass, every_class
from segviewer.settings.whole import Settings
from segviewer.tuning.reports import batch_report, share_text
from segviewer.workspace.workspace import Workspace

LABEL, MEAN, NAME, COUNTED = range(4)
_NAMING = "Name the labels; those with one name are joined. Untick what fractions should not count."


def _model_labels(settings: Settings) -> int:
    return shared_kinds(settings.replace(classes=()))


class ClassTable(QTableWidget):
    """A row for each shared label."""

    def __init__(self) -> None:
        super().__init__(0, 4)
        described(self, "Classes", _NAMING)
        self.setHorizontalHeaderLabels(
            ["Label and tint", "Its class's colour and share", "Class", "In fractions"]
        )
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.setTabKeyNavigation(False)
        self._order: list[str] = []
        self.note = Note(self.viewport())

    def show_labels(
        self, count: int, named: Sequence[LabelClass], totals: Sequence[ClassCount] = ()
    ) -> None:
        self.setRowCount(count)
        self._order = [one.name for one in named]
        classes = every_class(named if count else (), count)
        numbers = {label - 1: at for at, one in enumerate(classes) for label in one.labels}
        for place, at in numbers.items():
            tint = class_colors(len(classes))[at + 1].tolist()
            own = next((one for one in named if place + 1 in one.labels), None)
            share = share_text(totals[at].fraction) if totals else ""
            cells = [
                QTableWidgetItem(text)
                for text in (str(place + 1), share, own.name if own else "", "")
            ]
            cells[LABEL].setIcon(swatch(QColor(*tint)))
            if totals and totals[at].color:
                cells[MEAN].setIcon(swatch(QColor(totals[at].hex_color)))
            in_fractions = own is None or own.counted
            cells[COUNTED].setCheckState(
                Qt.CheckState.Checked if in_fractions else Qt.CheckState.Unchecked
            )
            for index, cell in enumerate(cells):
                if index != NAME:
                    cell.setFlags(cell.flags() & ~Qt.ItemFlag.ItemIsEditable)
                self.setItem(place, index, cell)

    def classes(self) -> tuple[LabelClass, ...]:
        members: dict[tuple[str, bool], list[int]] = {}
        for place in range(self.rowCount()):
            name, tick = self.item(place, NAME), self.item(place, COUNTED)
            assert name is not None and tick is not None
            text, in_fractions = name.text().strip(), tick.checkState() == Qt.CheckState.Checked
            if text or not in_fractions:
                members.setdefault((text or f"label {place + 1}", in_fractions), []).append(
                    place + 1
                )
        named = [
            LabelClass(name=name, labels=tuple(labels), counted=in_fractions)
            for (name, in_fractions), labels in members.items()
        ]
        if {one.name for one in named} >= set(self._order):  # Classes keep their numbers.
            named.sort(key=lambda one: [*self._order, one.name].index(one.name))
        return tuple(named)


class BatchDialog(JobDialog):
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(workspace, window, "Segment a folder", "Run")
        self.done_batch: Batch | None = None
        self._named_for: object = None
        self.out = FolderField("Results", "The folder for labels, overlays and the tables.")
        self.label_format = Choice("Labels as", "TIFF keeps the pixel size and the map position.")
        self.label_format.show_options({"png": "PNG", "tif": "TIFF", "npy": "NumPy array"}, "png")
        self.outlines = check_box("Also outlines", "Write GeoJSON, for QuPath and GIS programs.")
        self.pixel_size = described(QLineEdit(), "Pixel size", "For the tables, such as 0.65 um.")
        self.pixel_size.setPlaceholderText("As each file says")
        self.origin = label(role="faint")
        self.naming = label(f"{_NAMING} Then run again.", "faint", wrap=True)
        self.report.setPlaceholderText(
            "Run writes labels and an overlay for each image, and tables of objects, counts and "
            "areas. A summary will be shown here."
        )
        self.classes = ClassTable()
        self.use = push_button(
            "Use in the window", "Take the shared centres and levels into the window.", self._use
        )
        self.cancel.setToolTip("Stop the batch. Run resumes it.")
        self.images.edit.textChanged.connect(self._show_classes)
        self.shared.toggled.connect(self._show_classes)

        fields = QFormLayout(self.form)
        fields.setContentsMargins(0, 0, 0, 0)
        fields.addRow("Images", self.images)
        fields.addRow("Results", self.out)
        fields.addRow("Pixel size", self.pixel_size)
        fields.addRow("Labels as", row(self.label_format, self.outlines, None))
        fields.addRow(row(self.origin, None, self.shared))
        fields.addRow(self.classes)
        fields.addRow(self.naming)
        self.review = Review(workspace.workers, self._open_image)
        layout = row(margin=8)
        layout.setSpacing(12)
        layout.addLayout(column(self.form, self.run_row(), self.report, row(None, self.use)), 3)
        layout.addWidget(self.review, 2)
        self.setLayout(layout)
        self.resize(780, 620)

    def refresh(self) -> None:
        super().refresh()
        settings = self.workspace.draft.settings
        if self.images.edit.text().strip():
            self.out.propose(self.images.folder() / "segmented")
        if not self.pixel_size.isModified():
            self.pixel_size.setText(str(self.workspace.draft.inputs.pixel_size or ""))
        self.use.setEnabled(self.done_batch is not None)
        if not self.is_running:
            self.offer_sharing(settings)
            self.origin.setText(f"Uses the window's settings: {settings.method.title}.")
            self._show_classes()

    def _show_classes(self) -> None:
        """Names belong to one set of centres, and go when those would be fitted afresh."""
        settings = self.workspace.draft.settings
        given = _model_labels(settings)
        subject = settings, None if given else (self.images.edit.text(), self.shares)
        if subject != self._named_for:
            self._named_for = subject
            self.classes.show_labels(given, settings.classes)
        waiting = (
            "Classes can be named after a first run."
            if self.shares
            else "Classes need teaching, or k-means with shared centres, to match across images."
        )
        has_labels = self.classes.rowCount() > 0
        self.classes.note.show_text("" if has_labels else waiting)
        self.classes.horizontalHeader().setVisible(has_labels)
        self.naming.setVisible(has_labels)

    def job(self, tell: Callable[[Any], None]) -> Callable[[], Batch]:
        draft = self.workspace.draft
        if draft.settings.method.is_teachable and draft.run.is_working:
            raise Error("The window is still learning the last stroke. Run again in a moment.")
        settings = draft.settings.replace(classes=self.classes.classes())
        folders = self.images.folder(), self.out.folder()
        picture = self.workspace.draft.inputs.image
        return partial(
            batch,
            *folders,
            settings,
            shared_centers=self.shares,
            label_format=self.label_format.currentData(),
            outlines=self.outlines.isChecked(),
            pixel_size=self.pixel_size.text().strip() or None,
            channel_names=self.workspace.draft.inputs.channel_names,
            pyramid_level=picture.pyramid_level if picture else 0,
            axes=picture.axes if picture else "auto",
            progress=tell,
        )

    def show_progress(self, state: BatchProgress) -> None:
        self.progress.setRange(0, state.total)
        self.progress.setValue(state.done)
        self.progress.setFormat(f"{state.activity}: %v of %m")

    def show_outcome(self, outcome: Batch) -> None:
        self.done_batch, settings = outcome, outcome.settings
        self.classes.show_labels(_model_labels(settings), settings.classes, outcome.class_totals)
        if self.review.isHidden():
            self.resize(min(self.width() * 3 // 2, self.screen().size().width()), self.height())
        self.review.show_overlays(outcome.overlays)
        self.report.setPlainText(
            "\n".join([*batch_report(outcome), *outcome.problems, *outcome.notes])
        )

    def _open_image(self, image: Path) -> None:
        if not self.workspace.draft.settings.method.is_fitted:  # Or its labels would differ there.
            self._use()
        self.image_chosen.emit(image)
        if window := self.parentWidget():
            window.activateWindow()

    def _use(self) -> None:
        assert self.done_batch is not None
        self.workspace.draft.edit(settings=self.done_batch.settings)
