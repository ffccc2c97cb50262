"""Shows the inspectors that suit the present method and source, and only those."""

from pkgutil import resolve_name

from PySide6.QtWidgets import QTabWidget

from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.widgets.basic import described
from segviewer.workspace.workspace import Workspace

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
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.made: dict[str, Inspector] = {}
        self._shown: list[str] = []
        self._tool = ""
        self.setDocumentMode(True)
        described(self.tabBar(), "Tables and charts")
        self.setMinimumHeight(90)
        workspace.document_changed.connect(self._refresh)

    def _refresh(self) -> None:
        workspace = self._workspace
        wanted = [
            "segments",
            "pair",
            "scores",
            *["dots"] * (workspace.inputs.image is None),
            workspace.settings.method.name,
        ]
        if wanted != self._shown:
            for name in wanted:
                if name not in self.made:
                    self.made[name] = resolve_name(f"{__package__}.{_INSPECTORS[name]}")(workspace)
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
        if workspace.tool != self._tool:
            self._tool = workspace.tool
            for name in wanted:
                if self.made[name].tool == workspace.tool:
                    self.setCurrentWidget(self.made[name])
