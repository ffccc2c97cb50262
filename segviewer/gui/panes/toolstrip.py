"""The tools in the toolbar, and the switches for what the present method draws."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QGridLayout, QMenu, QSizePolicy, QToolButton, QWidget

from segviewer.gui.widgets.basic import (
    action,
    action_button,
    check_box,
    column,
    label,
    menu,
    menu_button,
    row,
    rule,
)
from segviewer.views.axes import chosen_axes
from segviewer.views.explainer import OFFER_AXES, explainer_for
from segviewer.views.tools import Tool
from segviewer.workspace.correcting import CORRECTION_TOOLS
from segviewer.workspace.draft import Draft
from segviewer.workspace.running.workers import Workers
from segviewer.workspace.toolbox import Toolbox
from segviewer.workspace.tools import IMAGE_TOOLS, SELECTION_TOOLS
from segviewer.workspace.viewer import Viewer

_BRUSH_STEP = 1.3
_GENERAL_TOOLS = SELECTION_TOOLS + IMAGE_TOOLS + CORRECTION_TOOLS
_LAYERS_IN_A_ROW = 3


class ToolStrip(QWidget):
    """The tools on offer. General ones share a drop-down button; others have their own."""

    def __init__(self, toolbox: Toolbox, workers: Workers) -> None:
        super().__init__()
        self._toolbox = toolbox
        self.tools: dict[str, QAction] = {}
        self.buttons: dict[str, QToolButton] = {}
        self.general = QMenu("Tool", self)
        self.correcting = QMenu("Correct by hand", self)
        self.chooser = menu_button(self.general, "", "Choose what a click or a drag does.")
        self.chooser.setProperty("role", "chooser")
        self.chooser.setCheckable(True)
        self._row = row(self.chooser)
        self._row.setSpacing(2)
        self.setLayout(self._row)
        self.others = [
            action(self, "Back to Select", toolbox.put_down, "Esc"),
            action(self, "Smaller brush", partial(toolbox.scale_brush, 1 / _BRUSH_STEP), "["),
            action(self, "Larger brush", partial(toolbox.scale_brush, _BRUSH_STEP), "]"),
        ]
        self.addActions(self.others)
        self.menu = menu("T&ools", self, None, *self.others)
        self._below_tools = self.menu.actions()[0]
        toolbox.changed.connect(workers.unhurried(self._refresh))

    def _add(self, tool: Tool) -> None:
        tip = f"{tool.label}. {tool.hint}"
        made = action(
            self, tool.label, partial(self._toolbox.choose, tool.name), tool.key, tool.icon, tip
        )
        made.setCheckable(True)
        self.tools[tool.name] = made
        self.addAction(made)
        self.menu.insertAction(self._below_tools, made)
        if tool is CORRECTION_TOOLS[0]:
            self.general.addMenu(self.correcting)
        if tool in CORRECTION_TOOLS:
            self.correcting.addAction(made)
        elif tool in _GENERAL_TOOLS:
            self.general.addAction(made)
        else:
            self.buttons[tool.name] = action_button(made, with_text=True)

    def _refresh(self) -> None:
        offered, active = {tool.name: tool for tool in self._toolbox.offered}, self._toolbox.active
        for tool in offered.values():
            if tool.name not in self.tools:
                self._add(tool)
        for name, one in self.tools.items():
            one.setVisible(name in offered)  # That turns its key off too.
            one.setChecked(name == active.name)
        for place, name in enumerate((name for name in offered if name in self.buttons), start=1):
            if self._row.indexOf(self.buttons[name]) != place:
                self._row.insertWidget(place, self.buttons[name])
        for name, one_button in self.buttons.items():
            one_button.setVisible(name in offered)
        self.correcting.menuAction().setVisible(CORRECTION_TOOLS[0].name in offered)
        shown = self.tools[(active if active in _GENERAL_TOOLS else _GENERAL_TOOLS[0]).name]
        self.chooser.setText(shown.text())
        self.chooser.setIcon(shown.icon())
        self.chooser.setChecked(active in _GENERAL_TOOLS[1:])


class LayerBar(QWidget):
    """A check box for each thing that the present method can draw, and `choices` of colours."""

    def __init__(self, draft: Draft, viewer: Viewer, *choices: QWidget) -> None:
        super().__init__()
        self._draft, self._viewer = draft, viewer
        self.boxes: dict[str, QCheckBox] = {}
        self._grid = QGridLayout()
        self._placed: list[str] = []
        heading = row(label("Show", "title"), None, *choices)
        layout = column(rule(), heading, self._grid, rule())
        layout.setContentsMargins(6, 0, 12, 0)
        layout.setSpacing(7)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        viewer.changed.connect(viewer.workers.unhurried(self._refresh))

    def _refresh(self) -> None:
        layers = {layer.name: layer for layer in self._draft.settings.method.explainer().layers}
        for name, layer in layers.items():
            if name not in self.boxes:
                self.boxes[name] = check_box(layer.label, layer.help)
                self.boxes[name].setObjectName(name)
                self.boxes[name].clicked.connect(self._switch)
            is_true = not layer.needs_whole_space or self._shows_whole_space()
            is_on = layer.is_on != (name in self._viewer.view.switched)
            self.boxes[name].setChecked(is_on and is_true)
            self.boxes[name].setEnabled(is_true)
            self.boxes[name].setToolTip(layer.help + ("" if is_true else f" It {OFFER_AXES}"))
        if list(layers) != self._placed:
            self._placed = list(layers)
            for place, name in enumerate(layers):
                self._grid.addWidget(self.boxes[name], *divmod(place, _LAYERS_IN_A_ROW))
        for name, box in self.boxes.items():
            box.setVisible(name in layers)

    def _shows_whole_space(self) -> bool:
        if (snapshot := self._viewer.snapshot) is None or explainer_for(snapshot).hidden_axes(
            snapshot
        ):
            return False
        kind, names = chosen_axes(snapshot, self._viewer.view)
        used = set(snapshot.space.names)
        return len(used) <= 2 and (kind == "principal" or set(names) == used)

    def _switch(self) -> None:
        switched = set(self._viewer.view.switched) ^ {self.sender().objectName()}
        self._viewer.set_view(switched=tuple(sorted(switched)))
