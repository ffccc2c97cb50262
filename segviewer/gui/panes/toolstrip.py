"""The strip above the pictures: the present method's tools, a hint, and its layers."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QToolButton, QWidget

from segviewer.gui.widgets.basic import Caption, action, action_button, check_box, menu, row
from segviewer.workspace.tools import SELECTION_TOOLS, active_tool, tools_for
from segviewer.workspace.workspace import Workspace

_BRUSH_STEP = 1.3


class ToolStrip(QWidget):
    def __init__(self, workspace: Workspace, *trailing: QWidget) -> None:
        super().__init__()
        self._workspace = workspace
        self.tools: dict[str, QAction] = {}
        self.buttons: dict[str, QToolButton] = {}
        self.hint = Caption("faint", lines=2)
        self._row = row()
        self.setLayout(row(self._row, self.hint, *trailing, margin=3))
        self.others = [
            action(self, "Back to Select", self._escape, "Esc"),
            action(self, "Smaller brush", partial(self._size_brush, 1 / _BRUSH_STEP), "["),
            action(self, "Larger brush", partial(self._size_brush, _BRUSH_STEP), "]"),
        ]
        self.addActions(self.others)
        self.menu = menu("T&ools", self, None, *self.others)
        self._below_tools = self.menu.actions()[0]
        workspace.document_changed.connect(self._refresh)

    def _refresh(self) -> None:
        tools, active = (
            {tool.name: tool for tool in tools_for(self._workspace)},
            active_tool(self._workspace),
        )
        for name, tool in tools.items():
            if name not in self.tools:
                choose = partial(self._workspace.choose_tool, name)
                self.tools[name] = action(
                    self, tool.label, choose, tool.key, tool.icon, f"{tool.label}. {tool.hint}"
                )
                self.tools[name].setCheckable(True)
                self.addAction(self.tools[name])
                self.menu.insertAction(self._below_tools, self.tools[name])
                self.buttons[name] = action_button(
                    self.tools[name], with_text=tool not in SELECTION_TOOLS
                )
        for place, name in enumerate(tools):
            if self._row.indexOf(self.buttons[name]) != place:
                self._row.insertWidget(place, self.buttons[name])
        for name, one in self.tools.items():
            one.setVisible(name in tools)  # That turns its key off too.
            one.setChecked(name == active.name)
            self.buttons[name].setVisible(name in tools)
        self.hint.show_text(active.hint)

    def _escape(self) -> None:
        if active_tool(self._workspace) is SELECTION_TOOLS[0]:
            self._workspace.clear_selection()
        else:
            self._workspace.choose_tool(SELECTION_TOOLS[0].name)

    def _size_brush(self, factor: float) -> None:
        workspace = self._workspace
        workspace.brush_radius = min(60, max(1, workspace.brush_radius * factor))
        workspace.say(f"The brush is {2 * workspace.brush_radius:.0f} screen pixels wide.")
        workspace.sight_changed.emit()


class LayerBar(QWidget):
    """A check box for each thing that the present method can draw."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.boxes: dict[str, QCheckBox] = {}
        self._row = row()
        self._row.setSpacing(10)
        self._row.setContentsMargins(0, 0, 6, 0)
        self.setLayout(self._row)
        workspace.sight_changed.connect(self._refresh)

    def _refresh(self) -> None:
        layers = {layer.name: layer for layer in self._workspace.settings.method.explainer().layers}
        for name, layer in layers.items():
            if name not in self.boxes:
                self.boxes[name] = check_box(layer.label, layer.help)
                self.boxes[name].setObjectName(name)
                self.boxes[name].clicked.connect(self._switch)
                self._row.addWidget(self.boxes[name])
            self.boxes[name].setChecked(layer.is_on != (name in self._workspace.view.switched))
        for name, box in self.boxes.items():
            box.setVisible(name in layers)

    def _switch(self) -> None:
        switched = set(self._workspace.view.switched) ^ {self.sender().objectName()}
        self._workspace.set_view(switched=tuple(sorted(switched)))
