"""The charts of a cut: its split tree, eigenvalues, second eigenvector and affinity matrix."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFocusEvent, QImage, QKeyEvent, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from segviewer.core.arrays import Bytes
from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.panes.marks import as_qimage
from segviewer.gui.widgets.basic import Note, column, described, label, row
from segviewer.gui.widgets.plot import Plot
from segviewer.methods.cuts.explain.spectra import Profile, affinity_picture, profile_of
from segviewer.methods.cuts.splitting import CutStep, Split
from segviewer.render.drawing import HIGHLIGHT
from segviewer.views.sight import Sight
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.viewer import Viewer

_BARS = 48
_INDENT, _WIDEST_INDENT = 9, 45
_KEY_STEPS = 100
_NO_EIGENVECTOR = "No eigenvector to show: none is solved for yet, or the graph is in pieces."


class SplitTree(QTreeWidget):
    def __init__(self, draft: Draft, viewer: Viewer) -> None:
        super().__init__()
        self._draft, self._viewer = draft, viewer
        described(self, "Split tree", "Click a split to see it made.")
        self.setHeaderLabels(["Split", "Tokens", "Value"])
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
                f"{split.value:.2g}",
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
            self._viewer.set_focus(split=index)


class MatrixView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        described(
            self, "Affinity matrix", "The affinity matrix W, ordered by segment. Bright is strong."
        )
        self.image, self.note = QImage(), Note(self)

    def show_picture(self, picture: Bytes | None) -> None:
        self.image = QImage() if picture is None else as_qimage(picture)
        self.note.show_text("No graph yet." if picture is None else "")
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        side = min(self.width(), self.height())
        with QPainter(self) as painter:
            painter.setRenderHint(
                QPainter.RenderHint.SmoothPixmapTransform, self.image.width() > side
            )
            painter.drawImage(QRect((self.width() - side) // 2, 0, side, side), self.image)


class ThresholdPlot(Plot):
    """A plot with an upright line, which the mouse or the arrow keys move."""

    def __init__(self) -> None:
        super().__init__("Second eigenvector")
        self.setToolTip(
            "The second eigenvector's histogram, and Ncut at each threshold. "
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

    def __init__(self, draft: Draft, viewer: Viewer, messages: Messages) -> None:
        super().__init__(draft, viewer, messages)
        self.tree, self.matrix = SplitTree(draft, viewer), MatrixView()
        self._row = row(self.tree, self.matrix)
        self._row.setStretch(0, 9)
        self._row.setStretch(1, 5)
        self.setLayout(self._row)

    def subject(self, sight: Sight) -> object:
        return sight.frame, sight.focus.split

    def refresh(self, sight: Sight) -> None:
        steps = [step for step in self.draft.run.steps if isinstance(step, CutStep)]
        self.tree.show_splits(steps[-1].splits if steps else ())
        self.in_background(_charts, sight, self.receive)

    def receive(self, charts: tuple[Bytes | None, Profile | None]) -> None:
        self.matrix.show_picture(charts[0])


class SpectrumInspector(GraphInspector):
    title = "Splits and eigenvectors"

    def __init__(self, draft: Draft, viewer: Viewer, messages: Messages) -> None:
        super().__init__(draft, viewer, messages)
        self.spectrum, self.histogram = Plot("Eigenvalues"), ThresholdPlot()
        self.spectrum.setToolTip(
            "The smallest eigenvalues. A gap after the k-th suggests k regions."
        )
        self.spectrum.plotItem.setLabel("bottom", "eigenvalues")
        self.histogram.plotItem.setLabel("bottom", "eigenvector 2, and log Ncut")
        accent = QColor(61, 139, 240)
        self.eigenvalues = self.spectrum.plot(
            pen=accent, symbol="o", symbolSize=6, symbolBrush=accent, symbolPen=None
        )
        self.bars = self.histogram.plot(
            stepMode="center", fillLevel=0, brush=(140, 145, 155, 150), pen=None
        )
        self.curve = self.histogram.plot(pen=pg.mkPen(accent, width=1.5))
        self.line = self.histogram.line
        self.line.setZValue(1)
        self.line.sigDragged.connect(self._drag)
        self.values = label()
        self.values.setBackgroundRole(QPalette.ColorRole.Base)
        self._profile: Profile | None = None
        self._row.insertWidget(1, self.spectrum, 8)
        self._row.insertWidget(2, self.histogram, 11)
        self._row.insertLayout(3, column(self.values, None, margin=2), 6)

    def subject(self, sight: Sight) -> object:
        return super().subject(sight), sight.focus.threshold is None

    def refresh(self, sight: Sight) -> None:
        super().refresh(sight)
        values = getattr(sight.frame.method_step, "eigenvalues", None)
        values = np.empty(0) if values is None else values
        self.eigenvalues.setData(np.arange(1, len(values) + 1), values)
        self.spectrum.show_note("" if len(values) else "No eigenvalues at this step.")

    def receive(self, charts: tuple[Bytes | None, Profile | None]) -> None:
        super().receive(charts)
        self._profile = profile = charts[1]
        for item in (self.bars, self.curve, self.line):
            item.setVisible(profile is not None)
        self.histogram.show_note("" if profile else _NO_EIGENVECTOR)
        self.histogram.plotItem.hideAxis("left")
        if profile is None:
            self.values.clear()
            return
        counts, edges = np.histogram(profile.vector, _BARS)
        self.bars.setData(edges, np.sqrt(counts / counts.max()))
        places = np.linspace(edges[0], edges[-1], 200)
        ncuts = profile.cuts.ncut[[profile.cuts.position(place) for place in places]]
        heights = np.log(np.maximum(ncuts, 1e-12))
        self.curve.setData(places, (heights - heights.min()) / (np.ptp(heights) or 1))
        self.line.setBounds((edges[0], edges[-1]))
        tried = self.viewer.focus.threshold
        self.line.setValue(profile.threshold if tried is None else tried)
        self._show_values()

    def _drag(self) -> None:
        self._show_values()
        self.viewer.set_focus(threshold=float(self.line.value()))

    def _show_values(self) -> None:
        if (profile := self._profile) is not None:
            cuts = profile.cuts
            at = cuts.position(self.line.value())
            cut, first, second = cuts.cut[at], cuts.assoc_a[at], cuts.assoc_b[at]
            numbers = {
                "cut": cut,
                "assoc A": first,
                "assoc B": second,
                "Ncut": cut / first + cut / second,
            }
            self.values.setText(
                "\n".join(
                    [profile.title, *(f"{name}  {value:.4g}" for name, value in numbers.items())]
                )
            )


def _charts(sight: Sight) -> tuple[Bytes | None, Profile | None]:
    return affinity_picture(sight), profile_of(sight)
