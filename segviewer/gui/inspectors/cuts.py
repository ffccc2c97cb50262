"""The charts of a cut: its split tree, eigenvalues, second eigenvector and affinity matrix."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QResizeEvent,
)
from PySide6.QtWidgets import QLabel, QSizePolicy, QTreeWidget, QTreeWidgetItem, QWidget

from segviewer.core.text import number_text
from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.panes.marks import paint_sketch
from segviewer.gui.widgets.basic import Note, column, described, label, row
from segviewer.gui.widgets.plot import Plot
from segviewer.methods.cuts.explain.colors import NEUTRAL, signed_colors
from segviewer.methods.cuts.explain.matrix import Matrix
from segviewer.methods.cuts.explain.spectra import Profile, profile_of
from segviewer.methods.cuts.splitting import CutStep, Split
from segviewer.render.drawing import HIGHLIGHT
from segviewer.views.explanation import Sketch
from segviewer.views.sight import Sight
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.viewer import Viewer

_HEIGHT = 290
_RUG_POINTS = 300
_INDENT, _WIDEST_INDENT = 14, 60
_KEY_STEPS = 100
_NO_EIGENVECTOR = "No eigenvector to show: none is solved for yet, or the graph is in pieces."


class SplitTree(QTreeWidget):
    def __init__(self, draft: Draft, viewer: Viewer, value_name: str) -> None:
        super().__init__()
        self._draft, self._viewer = draft, viewer
        described(self, "Split tree", "Click a split to see it made.")
        self.setHeaderLabels(["Split", "Tokens", value_name])
        self.note = Note(self.viewport())
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.itemClicked.connect(self._show_split)
        self.itemActivated.connect(self._show_split)
        self.items: list[QTreeWidgetItem] = []
        self._splits: tuple[Split, ...] | None = None

    def show_splits(self, splits: tuple[Split, ...]) -> None:
        if splits == self._splits:
            return
        self._splits, self.items = splits, []
        self.clear()
        makers: dict[int, QTreeWidgetItem] = {}  # The split that last changed each region.
        depths: dict[int, int] = {}
        for number, split in enumerate(splits, start=1):
            leaving = int(np.count_nonzero(split.leaving))
            texts = [
                str(number),
                f"{len(split.nodes) - leaving:,} | {leaving:,}",
                number_text(split.value, 2),
            ]
            self.items.append(
                QTreeWidgetItem(makers.get(split.region, self.invisibleRootItem()), texts)
            )
            makers[split.region] = makers[number] = self.items[-1]
            depths[split.region] = depths[number] = depths.get(split.region, 0) + 1
        self.note.show_text("" if splits else "No two-way splits.")
        self.setHeaderHidden(not splits)
        self.setIndentation(min(_INDENT, _WIDEST_INDENT // max(depths.values(), default=1)))
        self.expandAll()
        for place in range(3):
            self.resizeColumnToContents(place)

    def _show_split(self, item: QTreeWidgetItem) -> None:
        if item in self.items:
            index = self.items.index(item)
            made = (
                len(step.splits) if isinstance(step, CutStep) else 0
                for step in self._draft.run.steps
            )
            self._viewer.seek(next((place for place, count in enumerate(made) if count > index), 0))


class MatrixView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        described(self, "Affinity matrix", "The weights W, ordered by segment, and the degrees D.")
        self.sketch: Sketch | None = None
        self.note = Note(self)

    def show_sketch(self, sketch: Sketch | None) -> None:
        self.sketch = sketch
        self.note.show_text("No graph yet." if sketch is None else "")
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        ink, paper = map(self.palette().color, (QPalette.ColorRole.Text, QPalette.ColorRole.Base))
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), paper)
            if self.sketch:
                paint_sketch(painter, self.sketch, QRectF(self.rect()), ink, paper, self.font())


class ThresholdPlot(Plot):
    """A plot with an upright line, which the mouse or the arrow keys move."""

    def __init__(self) -> None:
        super().__init__("Second eigenvector")
        self.setToolTip(
            "Ncut at each threshold, over the tokens' values on the second eigenvector. "
            "Drag the line, or use the arrow keys."
        )
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.line = pg.InfiniteLine(
            movable=True, pen=pg.mkPen(HIGHLIGHT, width=3), hoverPen=pg.mkPen(HIGHLIGHT, width=5)
        )
        self.line.setCursor(Qt.CursorShape.SizeHorCursor)
        self.addItem(self.line, ignoreBounds=True)

    def focusInEvent(self, _: QFocusEvent) -> None:
        self.line.setMouseHover(True)

    def focusOutEvent(self, _: QFocusEvent) -> None:
        self.line.setMouseHover(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        way = (event.key() == Qt.Key.Key_Right) - (event.key() == Qt.Key.Key_Left)
        if way and self.line.isVisible():
            low, high = self.line.bounds()
            self.line.setValue(self.line.value() + way * (high - low) / _KEY_STEPS)
            self.line.sigDragged.emit(self.line)
        else:
            event.ignore()


class GraphInspector(Inspector):
    title, comes_forward = "Splits and matrix", True
    value_name = "Cut"

    def __init__(self, draft: Draft, viewer: Viewer, messages: Messages) -> None:
        super().__init__(draft, viewer, messages)
        self.tree, self.matrix = SplitTree(draft, viewer, self.value_name), MatrixView()
        self._row = row()
        self.setLayout(self._row)
        self._add_chart(0, "Splits: click one to see it", self.tree, 10)
        self._add_chart(1, "Weights and degrees", self.matrix, 12)

    def _add_chart(self, place: int, title: str, chart: QWidget, share: int) -> QLabel:
        heading = label(title, "title")
        heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        chart.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._row.insertLayout(place, column(heading, chart), share)
        return heading

    def sizeHint(self) -> QSize:
        return QSize(0, _HEIGHT)

    def resizeEvent(self, _: QResizeEvent) -> None:
        self.refresh_soon()

    def subject(self, sight: Sight) -> object:
        return sight.snapshot, self.matrix.size()

    def refresh(self, sight: Sight) -> None:
        steps = [step for step in self.draft.run.steps if isinstance(step, CutStep)]
        self.tree.show_splits(steps[-1].splits if steps else ())
        size = self.matrix.width(), self.matrix.height()
        self.in_background(partial(_charts, size), sight, self.receive)

    def receive(self, charts: tuple[Sketch | None, Profile | None]) -> None:
        self.matrix.show_sketch(charts[0])


class SpectrumInspector(GraphInspector):
    title, value_name = "Splits and eigenvectors", "Ncut"

    def __init__(self, draft: Draft, viewer: Viewer, messages: Messages) -> None:
        super().__init__(draft, viewer, messages)
        self.spectrum, self.thresholds = Plot("Eigenvalues"), ThresholdPlot()
        self.spectrum.setToolTip(
            "The smallest eigenvalues. A gap after the k-th suggests k regions."
        )
        self.spectrum.plotItem.setLabel("bottom", "k")
        self.thresholds.plotItem.setLabel("bottom", "threshold on eigenvector 2")
        self.eigenvalues = self.spectrum.plot(
            pen=NEUTRAL, symbol="o", symbolSize=7, symbolBrush=NEUTRAL, symbolPen=None
        )
        self.curve = self.thresholds.plot(pen=pg.mkPen(NEUTRAL, width=2))
        self.rug = self.thresholds.plot(pen=None, symbol="o", symbolSize=5, symbolPen=None)
        self.line = self.thresholds.line
        self.line.setZValue(1)
        self.line.sigDragged.connect(self._drag)
        self._profile: Profile | None = None
        self._add_chart(1, "Eigenvalues", self.spectrum, 10)
        self.thresholds_title = self._add_chart(2, "Ncut", self.thresholds, 13)

    def subject(self, sight: Sight) -> object:
        return super().subject(sight), sight.focus.threshold is None

    def refresh(self, sight: Sight) -> None:
        super().refresh(sight)
        step = sight.snapshot.method_step
        values = step.eigenvalues if isinstance(step, CutStep) else None
        values = np.empty(0) if values is None else values
        numbers = np.arange(1, len(values) + 1)
        self.eigenvalues.setData(numbers, values)
        named = numbers[:: 1 + len(numbers) // 8].tolist()
        self.spectrum.plotItem.getAxis("bottom").setTicks([[(one, str(one)) for one in named]])
        self.spectrum.show_note("" if len(values) else "No eigenvalues at this step.")

    def receive(self, charts: tuple[Sketch | None, Profile | None]) -> None:
        super().receive(charts)
        self._profile = profile = charts[1]
        for item in (self.rug, self.curve, self.line):
            item.setVisible(profile is not None)
        self.thresholds.show_note("" if profile else _NO_EIGENVECTOR)
        if profile is None:
            self.thresholds_title.setText("Ncut")
            return
        stairs, decades = profile.staircase(), profile.decades()
        self.curve.setData(stairs[:, 0], np.log10(stairs[:, 1]))
        ticks = [(np.log10(one), number_text(one)) for one in decades]
        self.thresholds.plotItem.getAxis("left").setTicks([ticks])
        self.thresholds.box.setYRange(ticks[-1][0], np.log10(2))
        values = profile.cuts.thresholds
        shown = values[np.linspace(0, len(values) - 1, _RUG_POINTS).round().astype(int)]
        brushes = [QColor(*rgb) for rgb in signed_colors(shown).tolist()]
        self.rug.setData(shown, np.full(len(shown), ticks[-1][0]), symbolBrush=brushes)
        self.line.setBounds((values[0], values[-1]))
        tried = self.viewer.focus.threshold
        self.line.setValue(profile.threshold if tried is None else tried)
        self._show_ncut()

    def _drag(self) -> None:
        self._show_ncut()
        self.viewer.set_focus(threshold=float(self.line.value()))

    def _show_ncut(self) -> None:
        if (profile := self._profile) is not None:
            ncut = number_text(profile.sums_at(self.line.value())[-1])
            self.thresholds_title.setText(f"{profile.title}: Ncut = {ncut}")


def _charts(size: tuple[int, int], sight: Sight) -> tuple[Sketch | None, Profile | None]:
    if not isinstance(sight.snapshot.method_step, CutStep):
        return None, None
    return Matrix(sight, np.maximum(size, 1.0)).sketch(), profile_of(sight)
