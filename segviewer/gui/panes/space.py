"""The pane of the feature space, with its choice of plot and axes."""

import numpy as np
from PySide6.QtWidgets import QSizePolicy

from segviewer.core.arrays import Doubles
from segviewer.gui.panes.base import Pane
from segviewer.gui.widgets.basic import button, letters
from segviewer.gui.widgets.fields import Choice
from segviewer.settings import registry
from segviewer.views.axes import EIGENVECTOR, available_axes, chosen_axes, dot_axes, telling_axes
from segviewer.views.drawing import Drawing
from segviewer.views.explainer import explainer_for
from segviewer.views.sight import Sight
from segviewer.views.space import draw_space, point_colors
from segviewer.views.tools import Gesture
from segviewer.workspace.draft import Draft
from segviewer.workspace.toolbox import Toolbox
from segviewer.workspace.viewer import Viewer

_PLOTS = {"plane": "Two axes", "histogram": "Histogram", "principal": "Principal", "3d": "3-D"}


_POINT_COLORS = {"own": "Own colours", "segment": "By segment", "palette": "Palette"}


_DEGREES_PER_PIXEL = 0.5
_ON_AXES = "Cluster on these axes"


class SpacePane(Pane):
    def __init__(self, draft: Draft, viewer: Viewer, toolbox: Toolbox) -> None:
        super().__init__(viewer, toolbox, "Feature space", draw_space, "plot_area")
        self.draft = draft
        self._instead = ""  # The label of a plot that the method shows unasked.
        self.plot = Choice(
            "Plot",
            "Two features, one as a histogram, the principal components, or three.",
            letters=9,
        )
        self.axes = [
            Choice(f"{name} axis", f"The feature along the {name} axis.", letters=4)
            for name in "xyz"
        ]
        self.colors = Choice(
            "Point colours", "Colour points as their tokens are, or by segment.", letters=9
        )
        self.on_axes = button(
            _ON_AXES,
            "Run the method on exactly the plotted features, so that the plot hides nothing.",
            self._cluster_on_axes,
        )
        self.on_axes.setCheckable(True)
        self.on_axes.setProperty("role", "link")
        self.plot.activated.connect(self._choose_plot)
        for axis in self.axes:
            axis.activated.connect(self._choose_axes)
            axis.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            axis.setMaximumWidth(letters(axis, 17))
        self.colors.activated.connect(self._choose_colors)
        self.canvas.drawn.connect(self._describe)
        self.add_controls(None, self.plot, *self.axes)
        self.header.setStretchFactor(self.controls, 1)
        for axis in self.axes:
            self.controls_row.setStretchFactor(axis, 1)
        self.footer.addWidget(self.on_axes)

    def refresh(self) -> None:
        super().refresh()
        snapshot, view = self.viewer.snapshot, self.viewer.view
        if snapshot is None:
            return
        kind, names = chosen_axes(snapshot, view)
        available = available_axes(snapshot)
        few = {
            name: "There are too few features."
            for name, needs in (("plane", 2), ("3d", 3))
            if len(available) < needs
        }
        own = explainer_for(snapshot).plots(snapshot)
        self._instead = explainer_for(snapshot).plot_instead(
            Sight(snapshot, view, focus=self.viewer.focus)
        )
        if self._instead:
            self.plot.show_options({"": self._instead} | _PLOTS | own, "", few)
        else:
            self.plot.show_options(_PLOTS | own, view.plot if view.plot in own else kind, few)
        for index, axis in enumerate(self.axes):
            axis.setVisible(index < len(names) and not (self._instead or view.plot in own))
            if index < len(names):
                axis.show_options({name: name for name in available}, names[index])
        self.colors.show_options(_POINT_COLORS, point_colors(snapshot, view))
        self.colors.setVisible(snapshot.backdrop is not None)  # Dots have no colours of their own.
        is_limited = self.draft.settings.features.only is not None
        can_limit = bool(names) and not any(name.startswith(EIGENVECTOR) for name in names)
        explainer = explainer_for(snapshot)
        gained = [layer.label.lower() for layer in explainer.layers if layer.needs_whole_space]
        has_gain = gained and not is_limited and not explainer.hidden_axes(snapshot)
        text = _ON_AXES + (f" and show {', '.join(gained)}" if has_gain else "")
        self.on_axes.setText("Cluster on every axis again" if is_limited else text)
        self.on_axes.setChecked(is_limited)
        self.on_axes.setEnabled(
            is_limited or (can_limit and set(names) != set(snapshot.space.names))
        )

    def _describe(self) -> None:
        drawing = self.canvas.drawing
        assert drawing is not None and drawing.projection is not None
        sight, projection = drawing.sight, drawing.projection
        explainer, dimensions = explainer_for(sight.snapshot), len(sight.snapshot.space.axes)
        dimensions += explainer.hidden_axes(sight.snapshot)
        if drawing.caption:
            text = drawing.caption + " Drag to turn." * (projection.kind == "3d")
        elif any(name.startswith(EIGENVECTOR) for name in projection.names):
            text = "Eigenvectors of the whole graph."
        elif projection.linear is None:
            text = "The method does not use all these axes."
        elif (shown := len(set(projection.names)) or min(2, dimensions)) < dimensions:
            text = f"{shown} of the method's {dimensions} dimensions"
        else:
            text = "Drag to turn." if projection.kind == "3d" else "All that the method sees"
        self.caption.show_text(text)

    def _choose_plot(self) -> None:
        kind, snapshot = self.plot.currentData(), self.viewer.snapshot
        if snapshot is None or not kind:
            return
        # A lone feature is a histogram until a second axis is asked for by name.
        telling = telling_axes(snapshot)
        alone = kind == "plane" and len(telling) == 1
        # Naming the dots' axes asks for them in place of the method's own plot.
        named = (
            dot_axes(snapshot)
            if self._instead and kind == "plane" and not snapshot.backdrop
            else ()
        )
        self.viewer.set_view(plot=kind, axes=self.viewer.view.axes or named or telling * alone)

    def _choose_axes(self) -> None:
        self.viewer.set_view(
            axes=tuple(axis.currentData() for axis in self.axes if not axis.isHidden())
        )

    def _choose_colors(self) -> None:
        self.viewer.set_view(point_colors=self.colors.currentData())

    def _cluster_on_axes(self) -> None:
        snapshot = self.viewer.snapshot
        features = self.draft.settings.features
        if features.only is not None or snapshot is None:
            self.draft.set_values(only=None)
            return
        kind, names = chosen_axes(snapshot, self.viewer.view)
        needed = {available_axes(snapshot)[name] for name in names} if snapshot.backdrop else set()
        weights = {
            name: getattr(features, name) or 1 for name in registry.features() if name in needed
        }
        view, layers = self.viewer.view, explainer_for(snapshot).layers
        gained = {layer.name: layer.is_on for layer in layers if layer.needs_whole_space}
        switched = {*view.switched} - {*gained} | {name for name in gained if not gained[name]}
        self.viewer.set_view(
            plot=kind if view.plot in _PLOTS else view.plot,
            axes=names,
            switched=tuple(sorted(switched)),
        )
        self.draft.set_values(only=tuple(dict.fromkeys(names)), **weights)

    def takes_drag(self, drawing: Drawing, point: Doubles) -> bool:
        return (
            drawing.projection is not None
            and drawing.projection.kind == "3d"
            and self.toolbox.active.drag == "pan"
        )

    def own_drag(self, gesture: Gesture) -> None:
        across, up = (
            (gesture.points[-1] - gesture.points[0])
            / gesture.drawing.viewport.pixel
            * _DEGREES_PER_PIXEL
        )
        around, above = gesture.drawing.sight.view.turn
        self.viewer.set_view(turn=((around + across) % 360, float(np.clip(above - up, -90, 90))))
