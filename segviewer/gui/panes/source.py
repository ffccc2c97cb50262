"""The pane of the image, or of the dots as they lie."""

from collections.abc import Callable

from segviewer.core.arrays import Doubles
from segviewer.core.text import counted, size_text
from segviewer.gui.panes.base import Pane
from segviewer.gui.widgets.fields import Choice
from segviewer.render.viewport import Viewport
from segviewer.views.disagreement import DISAGREEMENT, LEGEND, draw_scored
from segviewer.views.drawing import Drawing
from segviewer.views.explainer import explainer_for
from segviewer.views.image import IMAGE_MODES, image_mode
from segviewer.views.sight import Sight
from segviewer.views.tools import Gesture
from segviewer.workspace.draft import Draft
from segviewer.workspace.toolbox import Toolbox
from segviewer.workspace.viewer import Viewer


def drawer_for(draft: Draft) -> Callable[[Sight, Viewport], Drawing]:
    return lambda sight, viewport: draw_scored(sight, viewport, draft.inputs.truth, draft.files)


class SourcePane(Pane):
    def __init__(self, draft: Draft, viewer: Viewer, toolbox: Toolbox) -> None:
        super().__init__(viewer, toolbox, "Image", drawer_for(draft), "image_area")
        self.draft = draft
        self.mode = Choice("Show", "How the segments are shown on the image.", letters=13)
        self.mode.activated.connect(self._choose_mode)
        self.add_controls(self.mode)

    def refresh(self) -> None:
        super().refresh()
        frame, picture = self.viewer.frame, self.draft.inputs.image
        self.title.setText("Image" if picture else "Dots")
        self.mode.setVisible(picture is not None)
        modes = IMAGE_MODES | (explainer_for(frame).image_modes(frame) if frame else {})
        modes |= DISAGREEMENT if self.draft.inputs.truth else {}
        self.mode.show_options(modes, image_mode(frame, self.viewer.view) if frame else "")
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
        self.viewer.set_view(image=self.mode.currentData())

    def takes_drag(self, drawing: Drawing, point: Doubles) -> bool:
        return drawing.is_on_wipe(point)

    def own_drag(self, gesture: Gesture) -> None:
        self.viewer.set_view(wipe=gesture.drawing.wipe_at(gesture.points[-1]))
