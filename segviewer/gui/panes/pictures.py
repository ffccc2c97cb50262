"""Which of the panes are shown."""

from PySide6.QtCore import Qt

from segviewer.gui.panes.base import Pane
from segviewer.gui.panes.source import SourcePane
from segviewer.gui.panes.space import SpacePane
from segviewer.gui.widgets.keyboard import Splitter
from segviewer.views.space import plot_is_enough
from segviewer.workspace.viewer import Viewer


class Pictures(Splitter):
    """The panes side by side. Dots that the plot shows just as they lie need only the one."""

    def __init__(self, viewer: Viewer, source: SourcePane, space: SpacePane) -> None:
        super().__init__("pictures", Qt.Orientation.Horizontal, source, space)
        self._viewer, self._source, self._space = viewer, source, space
        self._filling: Pane | None = None
        self.distinct: list[Pane] = [source, space]
        viewer.changed.connect(viewer.workers.unhurried(self._refresh))

    def fill_with(self, pane: Pane | None) -> None:
        self._filling = pane
        self._refresh()

    def zoom(self, factor: float) -> None:
        """Zoom the plot if the mouse or the focus is there, and otherwise the image."""
        space = self._space
        is_plot = space.underMouse() or space.canvas.hasFocus() or self._source.isHidden()
        (space if is_plot else self._source).canvas.zoom(factor)

    def fit(self) -> None:
        self._viewer.set_view(image_area=None, plot_area=None)

    def _refresh(self) -> None:
        if (snapshot := self._viewer.snapshot) is not None:
            is_same = plot_is_enough(snapshot, self._viewer.view)
            self.distinct = [self._space] if is_same else [self._source, self._space]
        shown = [self._filling] if self._filling else self.distinct
        panes = self._source, self._space
        loses_focus = any(pane.canvas.hasFocus() for pane in panes if pane not in shown)
        for pane in panes:
            pane.setVisible(pane in shown)
        if loses_focus:
            shown[0].canvas.setFocus()
