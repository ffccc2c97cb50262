"""The drawer of tables and charts under the pictures."""

from functools import cache
from pkgutil import resolve_name

from PySide6.QtWidgets import QTabWidget, QWidget

from segviewer.gui.inspectors.base import Inspector
from segviewer.gui.widgets.basic import action, button, described
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.toolbox import Toolbox
from segviewer.workspace.viewer import Viewer

# Each is imported on first use. A method's explainer names its own tab in the same way.
_SHARED_TABS = {
    "segments": "segviewer.gui.inspectors.segments:SegmentInspector",
    "pair": "segviewer.gui.inspectors.pair:PairInspector",
    "scores": "segviewer.gui.inspectors.scores:ScoreInspector",
    "dots": "segviewer.gui.inspectors.dots:DotInspector",
}
_kind_named = cache(resolve_name)


class Inspectors(QTabWidget):
    """The tabs that suit the present method and source. `toggle` opens and closes them.

    A tool whose answer is a table opens that tab for as long as the tool is in hand.
    """

    def __init__(
        self, draft: Draft, viewer: Viewer, toolbox: Toolbox, messages: Messages, window: QWidget
    ) -> None:
        super().__init__()
        self._draft, self._viewer, self._toolbox, self._messages = draft, viewer, toolbox, messages
        self.made: dict[str, Inspector] = {}
        self._offered: dict[str, type[Inspector]] = {}
        self._shown: list[str] = []  # Tabs are made only once the drawer is open.
        self._tool, self._is_open_for_tool = "", False
        self.toggle = action(
            window,
            "Ta&bles",
            self._keep_as_chosen,
            "Ctrl+J",
            "chart-box-outline",
            "Open or close the tables and charts",
        )
        self.toggle.setCheckable(True)
        self.toggle.toggled.connect(self._show)
        close = button("Close", "Close the tables and charts.", self.toggle.trigger, "close")
        self.setCornerWidget(close)
        described(self.tabBar(), "Tables and charts")
        self.setMinimumHeight(120)
        self.hide()
        toolbox.changed.connect(viewer.workers.unhurried(self._refresh))

    def open_at(self, name: str | None) -> None:
        """Open at a tab, or close if there is none of that name."""
        self._is_open_for_tool = False
        self.toggle.setChecked(name in self._offered)
        if name in self._offered:
            self.setCurrentWidget(self.made[name])

    def _show(self, is_open: bool) -> None:
        self._make_tabs()
        self.setVisible(is_open)

    def _keep_as_chosen(self) -> None:
        self._is_open_for_tool = False

    def _refresh(self) -> None:
        offered = dict(_SHARED_TABS)
        if self._draft.inputs.image is not None:
            del offered["dots"]
        method = self._draft.settings.method
        if own := method.explainer().tab:
            offered[method.name] = own
        self._offered = {name: _kind_named(path) for name, path in offered.items()}
        self._make_tabs()
        if self._toolbox.active.name != self._tool:
            self._tool = self._toolbox.active.name
            self._follow_tool()

    def _make_tabs(self) -> None:
        offered = self._offered
        if list(offered) == self._shown or not self.toggle.isChecked():
            return
        for name, kind in offered.items():
            if name not in self.made:
                self.made[name] = kind(self._draft, self._viewer, self._messages)
                self.addTab(self.made[name], self.made[name].title)
        current = self.currentWidget()
        for name, tab in self.made.items():
            self.setTabVisible(self.indexOf(tab), name in offered)
        fresh = [name for name in offered if name not in self._shown]
        choices: list[QWidget] = [self.made["segments"]]
        if self.isTabVisible(self.indexOf(current)):
            choices.append(current)
        choices += [
            self.made[name] for name in fresh if name == "dots" or self.made[name].comes_forward
        ]
        self.setCurrentWidget(choices[-1])
        self._shown = list(offered)

    def _follow_tool(self) -> None:
        name = next((name for name, kind in self._offered.items() if kind.tool == self._tool), None)
        was_closed = self._is_open_for_tool or not self.toggle.isChecked()
        if name or self._is_open_for_tool:
            self.open_at(name)
            self._is_open_for_tool = was_closed and name is not None
