"""The strip above the pictures: the present method's tools, a hint, and its layers."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QToolButton, QWidget

from segviewer.gui.widgets.basic import Caption, action, action_button, check_box, menu, row
from segviewer.workspace.draft import Draft
from segviewer.workspace.toolbox import Toolbox
from segviewer.workspace.tools import SELECTION_TOOLS
from segviewer.workspace.viewer import Viewer

_BRUSH_STEP = 1.3


class ToolStrip(QWidget):
    def __init__(self, toolbox: Toolbox, *trailing: QWidget) -> None:
        super().__init__()
        self._toolbox = toolbox
        self.tools: dict[str, QAction] = {}
        self.buttons: dict[str, QToolButton] = {}
        self.hint = Caption("faint", lines=2)
        self._row = row()
        self.setLayout(row(self._row, self.hint, *trailing, margin=3))
        self.others = [
            action(self, "Back to Select", toolbox.put_down, "Esc"),
            action(self, "Smaller brush", partial(toolbox.scale_brush, 1 / _BRUSH_STEP), "["),
            action(self, "Larger brush", partial(toolbox.scale_brush, _BRUSH_STEP), "]"),
        ]
        self.addActions(self.others)
        self.menu = menu("T&ools", self, None, *self.others)
        self._below_tools = self.menu.actions()[0]
        toolbox.changed.connect(self._refresh)

    def _refresh(self) -> None:
        tools, active = (
            {tool.name: tool for tool in self._toolbox.offered},
            self._toolbox.active,
        )
        for name, tool in tools.items():
            if name not in self.tools:
                choose = partial(self._toolbox.choose, name)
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


class LayerBar(QWidget):
    """A check box for each thing that the present method can draw."""

    def __init__(self, draft: Draft, viewer: Viewer) -> None:
        super().__init__()
        self._draft, self._viewer = draft, viewer
        self.boxes: dict[str, QCheckBox] = {}
        self._row = row()
        self._row.setSpacing(10)
        self._row.setContentsMargins(0, 0, 6, 0)
        self.setLayout(self._row)
        viewer.changed.connect(self._refresh)

    def _refresh(self) -> None:
        layers = {layer.name: layer for layer in self._draft.settings.method.explainer().layers}
        for name, layer in layers.items():
            if name not in self.boxes:
                self.boxes[name] = check_box(layer.label, layer.help)
                self.boxes[name].setObjectName(name)
                self.boxes[name].clicked.connect(self._switch)
                self._row.addWidget(self.boxes[name])
            self.boxes[name].setChecked(layer.is_on != (name in self._viewer.view.switched))
        for name, box in self.boxes.items():
            box.setVisible(name in layers)

    def _switch(self) -> None:
        switched = set(self._viewer.view.switched) ^ {self.sender().objectName()}
        self._viewer.set_view(switched=tuple(sorted(switched)))
