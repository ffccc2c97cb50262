"""The two linked pictures, each with the controls above it and a caption under it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from segviewer.core.arrays import Doubles
from segviewer.core.errors import Error
from segviewer.core.text import counted, size_text
from segviewer.gui.fields import Choice
from segviewer.gui.keyboard import Splitter
from segviewer.gui.pointer import PointerCanvas
from segviewer.gui.widgets import Caption, button, column, label, letters, row
from segviewer.render.drawing import HIGHLIGHT, Markers
from segviewer.render.viewport import Viewport
from segviewer.settings.features import FEATURE_NAMES
from segviewer.workspace.axes import EIGENVECTOR, available_axes, chosen_axes, dot_axes
from segviewer.workspace.explain.base import OFFER_AXES
from segviewer.workspace.explain.registry import active_tool, explainer_for
from segviewer.workspace.sight import Sight
from segviewer.workspace.tools import Drag, Gesture
from segviewer.workspace.views.disagreement import DISAGREEMENT, LEGEND, drawer_for
from segviewer.workspace.views.drawing import Drawing
from segviewer.workspace.views.image import IMAGE_MODES, image_mode
from segviewer.workspace.views.space import draw_space, point_colors
from segviewer.workspace.workspace import Workspace

_PLOTS = {"plane": "Two axes", "histogram": "Histogram", "principal": "Principal", "3d": "3-D"}
_POINT_COLORS = {"own": "Own colours", "segment": "By segment"}
_WAITING = "Waiting for the first step…"
_NO_DOTS = "Click or drag here with the Add tool (D), or type into the Dots table."
_DEGREES_PER_PIXEL = 0.5


class Pane(QWidget):
    def __init__(
        self,
        workspace: Workspace,
        title: str,
        draw: Callable[[Sight, Viewport], Drawing],
        area_name: str,
    ) -> None:
        super().__init__()
        self.workspace, self._area_name = workspace, area_name
        self.canvas = PointerCanvas(title, draw, workspace.workers)
        self.canvas.drag_for = self._drag_for
        self.canvas.note.show_text(_WAITING)
        self.caption = Caption("faint", lines=2)
        self.title = label(title, "title")
        self.controls = QWidget()
        self.header, self.footer = row(self.title, None, self.controls), row(self.caption)
        self.setLayout(column(self.header, self.canvas, self.footer, margin=3))
        self._own_drag = False
        self.canvas.navigated.connect(self._remember_area)
        self.canvas.pointed.connect(self._point)
        self.canvas.gestured.connect(self._act)
        self.canvas.drawn.connect(self._show_hover)
        workspace.sight_changed.connect(self.refresh)
        workspace.hover_changed.connect(self._show_hover)

    def add_controls(self, *controls: QWidget | None) -> None:
        fit = button(
            "Fit",
            "Show everything. The wheel zooms, and the middle button pans.",
            self.fit,
            "fit-to-screen-outline",
        )
        self.controls.setLayout(row(*controls, fit))

    def fit(self) -> None:
        self.workspace.set_view(**{self._area_name: None})

    def refresh(self) -> None:
        workspace = self.workspace
        self.canvas.brush_radius = workspace.brush_radius
        self.canvas.show_sight(workspace.sight, getattr(workspace.view, self._area_name))
        self.canvas.note.show_text(self._why_empty())
        pans = active_tool(workspace).drag == "pan"
        self.canvas.viewport().setCursor(
            Qt.CursorShape.ArrowCursor if pans else Qt.CursorShape.CrossCursor
        )

    def takes_drag(self, drawing: Drawing, point: Doubles) -> bool:
        """Whether a drag from here is the pane's own, whatever the tool."""
        return False

    def own_drag(self, gesture: Gesture) -> None:
        pass

    def _why_empty(self) -> str:
        if (frame := self.workspace.frame) is None:
            return _WAITING
        if frame.tokens.count:
            return ""
        return (
            _NO_DOTS if frame.backdrop is None else f"There are no {frame.tokens.noun}s to segment."
        )

    def _drag_for(self, drawing: Drawing, point: Doubles) -> Drag:
        self._own_drag = self.takes_drag(drawing, point)
        tool = active_tool(self.workspace)
        if tool.drag == "live" and drawing.projection is not None and not self._own_drag:
            self.canvas.hold_still()
        return "live" if self._own_drag else tool.drag

    def _act(self, gesture: Gesture) -> None:
        if self._own_drag and gesture.phase != "click":
            self.own_drag(gesture)
        elif gesture.frame.reduction == 1 or active_tool(self.workspace).drag == "brush":
            try:
                active_tool(self.workspace).act(self.workspace, gesture)
            except Error as error:
                self.workspace.complain(str(error))

    def _remember_area(self) -> None:
        self.workspace.set_view(**{self._area_name: self.canvas.area})

    def _is_current(self, drawing: Drawing) -> bool:
        frame = self.workspace.frame
        return frame is not None and frame.tokens is drawing.sight.frame.tokens

    def _point(self, point: Doubles | None) -> None:
        drawing = self.canvas.drawing
        is_known = point is not None and drawing is not None and self._is_current(drawing)
        self.workspace.set_hover(
            drawing.token_at(point) if is_known and drawing and point is not None else None
        )

    def _show_hover(self) -> None:
        drawing, token = self.canvas.drawing, self.workspace.hover
        if drawing is None or token is None or not self._is_current(drawing):
            self.canvas.show_hover([])
        else:
            self.canvas.show_hover(
                [Markers("hover", drawing.points_of(np.array([token])), HIGHLIGHT, 15, "ring")]
            )


class SourcePane(Pane):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Image", drawer_for(workspace), "image_area")
        self.mode = Choice("Show", "How the segments are shown on the image.", letters=13)
        self.mode.activated.connect(self._choose_mode)
        self.add_controls(self.mode)

    def refresh(self) -> None:
        super().refresh()
        frame, picture = self.workspace.frame, self.workspace.inputs.image
        self.title.setText("Image" if picture else "Dots")
        self.mode.setVisible(picture is not None)
        modes = IMAGE_MODES | (explainer_for(frame).image_modes(frame) if frame else {})
        modes |= DISAGREEMENT if self.workspace.inputs.truth else {}
        self.mode.show_options(modes, image_mode(frame, self.workspace.view) if frame else "")
        if frame is None:
            text = ""
        elif frame.backdrop is None or picture is None:
            text = counted(frame.tokens.count, "dot")
        elif self.mode.currentData() in DISAGREEMENT:
            text = LEGEND
        else:
            text = f"{picture.file.name} · {size_text(frame.backdrop.picture.shape)}"
        self.caption.show_text(text)

    def _choose_mode(self) -> None:
        self.workspace.set_view(image=self.mode.currentData())

    def takes_drag(self, drawing: Drawing, point: Doubles) -> bool:
        return drawing.is_on_wipe(point)

    def own_drag(self, gesture: Gesture) -> None:
        self.workspace.set_view(wipe=gesture.drawing.wipe_at(gesture.points[-1]))


class SpacePane(Pane):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Feature space", draw_space, "plot_area")
        self.plot = Choice(
            "Plot",
            "Two features, one as a histogram, the principal components, or three.",
            letters=7,
        )
        self.axes = [
            Choice(f"{name} axis", f"The feature along the {name} axis.", letters=4)
            for name in "xyz"
        ]
        self.colors = Choice(
            "Point colours", "Colour points as their tokens are, or by segment.", letters=9
        )
        self.on_axes = button(
            "Cluster on these axes",
            "Run the method on exactly the plotted features, so that the plot hides nothing.",
            self._cluster_on_axes,
        )
        self.on_axes.setCheckable(True)
        self.on_axes.setProperty("role", "framed")
        self.plot.activated.connect(self._choose_plot)
        for axis in self.axes:
            axis.activated.connect(self._choose_axes)
            axis.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            axis.setMaximumWidth(letters(axis, 26))
        self.colors.activated.connect(self._choose_colors)
        self.canvas.drawn.connect(self._describe)
        self.add_controls(self.plot, *self.axes, None)
        self.header.setStretchFactor(self.controls, 1)
        self.footer.addWidget(self.on_axes)

    def refresh(self) -> None:
        super().refresh()
        frame, view = self.workspace.frame, self.workspace.view
        if frame is None:
            return
        kind, names = chosen_axes(frame, view)
        available = available_axes(frame)
        few = {
            name: "There are too few features."
            for name, needs in (("plane", 2), ("3d", 3))
            if len(available) < needs
        }
        self.plot.show_options(_PLOTS, kind, few)
        for index, axis in enumerate(self.axes):
            axis.setVisible(index < len(names))
            if index < len(names):
                axis.show_options({name: name for name in available}, names[index])
        self.colors.show_options(_POINT_COLORS, point_colors(frame, view))
        self.colors.setVisible(frame.backdrop is not None)  # Dots have no colours of their own.
        is_limited = self.workspace.settings.features.only is not None
        can_limit = bool(names) and not any(name.startswith(EIGENVECTOR) for name in names)
        self.on_axes.setChecked(is_limited)
        self.on_axes.setEnabled(is_limited or (can_limit and set(names) != set(frame.space.names)))

    def _describe(self) -> None:
        drawing = self.canvas.drawing
        assert drawing is not None and drawing.projection is not None
        sight, projection = drawing.sight, drawing.projection
        explainer, dimensions = explainer_for(sight.frame), len(sight.frame.space.axes)
        wanted = [
            layer
            for layer in explainer.layers
            if layer.needs_whole_space and explainer.shows(sight, layer.name)
        ]
        hidden = explainer.hidden_axes(sight.frame)
        dimensions += hidden
        if wanted and hidden:
            text = f"{wanted[0].label} cannot be drawn in the joint domain."
        elif wanted and not projection.is_whole:
            text = f"{wanted[0].label} {OFFER_AXES}"
        elif any(name.startswith(EIGENVECTOR) for name in projection.names):
            text = "Eigenvectors of the whole graph."
        elif projection.linear is None:
            text = "The method does not use all these axes."
        elif (shown := len(set(projection.names)) or min(2, dimensions)) < dimensions:
            text = f"Shows {shown} of the method's {dimensions} dimensions."
        else:
            text = "Drag to turn." if projection.kind == "3d" else "Shows all that the method sees."
        self.caption.show_text(text)

    def _choose_plot(self) -> None:
        kind, frame = self.plot.currentData(), self.workspace.frame
        assert frame is not None
        # A lone feature is a histogram until a second axis is asked for by name.
        alone = kind == "plane" and len(frame.space.axes) == 1
        self.workspace.set_view(
            plot=kind, axes=self.workspace.view.axes or frame.space.names * alone
        )

    def _choose_axes(self) -> None:
        self.workspace.set_view(
            axes=tuple(axis.currentData() for axis in self.axes if not axis.isHidden())
        )

    def _choose_colors(self) -> None:
        self.workspace.set_view(point_colors=self.colors.currentData())

    def _cluster_on_axes(self) -> None:
        workspace, frame = self.workspace, self.workspace.frame
        features = workspace.settings.features
        if features.only is not None or frame is None:
            workspace.set_values(only=None)
            return
        kind, names = chosen_axes(frame, workspace.view)
        needed = {available_axes(frame)[name] for name in names} if frame.backdrop else set()
        weights = {name: getattr(features, name) or 1 for name in FEATURE_NAMES if name in needed}
        workspace.set_view(plot=kind, axes=names)
        workspace.set_values(only=tuple(dict.fromkeys(names)), **weights)

    def takes_drag(self, drawing: Drawing, point: Doubles) -> bool:
        return (
            drawing.projection is not None
            and drawing.projection.kind == "3d"
            and active_tool(self.workspace).drag == "pan"
        )

    def own_drag(self, gesture: Gesture) -> None:
        across, up = (
            (gesture.points[-1] - gesture.points[0])
            / gesture.drawing.viewport.pixel
            * _DEGREES_PER_PIXEL
        )
        around, above = gesture.drawing.sight.view.turn
        self.workspace.set_view(turn=((around + across) % 360, float(np.clip(above - up, -90, 90))))


class Pictures(Splitter):
    """The panes side by side. Dots that the plot shows just as they lie need only the one."""

    def __init__(self, workspace: Workspace, source: SourcePane, space: SpacePane) -> None:
        super().__init__("pictures", Qt.Orientation.Horizontal, source, space)
        self._workspace, self._source, self._space = workspace, source, space
        self._filling: Pane | None = None
        self.distinct: list[Pane] = [source, space]
        workspace.sight_changed.connect(self._refresh)

    def fill_with(self, pane: Pane | None) -> None:
        self._filling = pane
        self._refresh()

    def zoom(self, factor: float) -> None:
        """Zoom the plot if the mouse or the focus is there, and otherwise the image."""
        space = self._space
        is_plot = space.underMouse() or space.canvas.hasFocus() or self._source.isHidden()
        (space if is_plot else self._source).canvas.zoom(factor)

    def fit(self) -> None:
        self._workspace.set_view(image_area=None, plot_area=None)

    def _refresh(self) -> None:
        if (frame := self._workspace.frame) is not None:
            plotted = chosen_axes(frame, self._workspace.view)[1]
            is_same = frame.backdrop is None and plotted == dot_axes(frame)
            self.distinct = [self._space] if is_same else [self._source, self._space]
        shown = [self._filling] if self._filling else self.distinct
        panes = self._source, self._space
        loses_focus = any(pane.canvas.hasFocus() for pane in panes if pane not in shown)
        for pane in panes:
            pane.setVisible(pane in shown)
        if loses_focus:
            shown[0].canvas.setFocus()
