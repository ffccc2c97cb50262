"""The rows that set how bright the image is shown."""

from functools import partial

from PySide6.QtWidgets import QWidget

from segviewer.document.view import Contrast
from segviewer.gui.panel.controls import ParameterRow
from segviewer.gui.widgets.basic import column
from segviewer.settings.declaration import declared
from segviewer.workspace.viewer import Viewer


class ContrastRows(QWidget):
    """They change the view, and so start no run."""

    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer = viewer
        self.rows = {
            name: ParameterRow(parameter, partial(self._change, name))
            for name, parameter in declared(Contrast).items()
        }
        self.setLayout(column(*self.rows.values()))

    def refresh(self) -> None:
        for name, value in self._viewer.view.contrast:
            self.rows[name].offer_reset(None, value is not None)
            self.rows[name].show_value(value)

    def _change(self, name: str, value: object) -> None:
        self._viewer.set_view(contrast=self._viewer.view.contrast.replace(**{name: value}))
        self.refresh()
