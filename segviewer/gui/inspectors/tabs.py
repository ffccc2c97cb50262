"""Shows the inspectors that suit the present method and source, and only those."""

from pkgutil import resolve_name

from PySide6.QtWidgets import QTabWidget

from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.widgets.basic import described
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.toolbox import Toolbox
from segviewer.workspace.viewer import Viewer

# Each is made on first use, so that the window opens without the libraries of other methods.
_INSPECTORS = {
    "segments": "segments:SegmentInspector",
    "pair": "pair:PairInspector",
    "scores": "scores:ScoreInspector",
    "dots": "dots:DotInspector",
    "kmeans": "restarts:RestartInspector",
    "meanshift": "path:PathInspector",
    "ncut": "cuts:SpectrumInspector",
    "mincut": "cuts:GraphInspector",
}
_BROUGHT_FORWARD = ("dots", "ncut", "mincut")


class Inspectors(QTabWidget):
    def __init__(self, draft: Draft, viewer: Viewer, toolbox: Toolbox, messages: Messages) -> None:
        super().__init__()
        self._draft, self._viewer, self._toolbox, self._messages = draft, viewer, toolbox, messages
        self.made: dict[str, Inspector] = {}
        self._shown: list[str] = []
        self._tool = ""
        self.setDocumentMode(True)
        described(self.tabBar(), "Tables and charts")
        self.setMinimumHeight(90)
        toolbox.changed.connect(self._refresh)

    def _refresh(self) -> None:
        wanted = [
            "segments",
            "pair",
            "scores",
            *["dots"] * (self._draft.inputs.image is None),
            self._draft.settings.method.name,
        ]
        if wanted != self._shown:
            for name in wanted:
                if name not in self.made:
                    self.made[name] = resolve_name(f"{__package__}.{_INSPECTORS[name]}")(
                        self._draft, self._viewer, self._messages
                    )
                    self.addTab(self.made[name], self.made[name].title)
            current = self.currentWidget()
            for name, inspector in self.made.items():
                self.setTabVisible(self.indexOf(inspector), name in wanted)
            fresh = [
                self.made[name]
                for name in _BROUGHT_FORWARD
                if name in wanted and name not in self._shown
            ]
            stays = self.isTabVisible(self.indexOf(current))
            self.setCurrentWidget(
                fresh[-1] if fresh else current if stays else self.made["segments"]
            )
            self._shown = wanted
        if self._toolbox.chosen != self._tool:
            self._tool = self._toolbox.chosen
            for name in wanted:
                if self.made[name].tool == self._toolbox.chosen:
                    self.setCurrentWidget(self.made[name])
