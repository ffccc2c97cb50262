"""The pane of the image, or of the dots as they lie."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent

from segviewer.core.arrays import Doubles
from segviewer.core.text import quantity, size_text
from segviewer.document.view import View
from segviewer.gui.panes.base import Pane
from segviewer.gui.widgets.basic import action, action_button
from segviewer.gui.widgets.fields import Choice
from segviewer.render.viewport import Viewport
from segviewer.views.disagreement import DISAGREEMENT, LEGEND, draw_scored
from segviewer.views.drawing import Drawing
from segviewer.views.explainer import explainer_for
from segviewer.views.image import image_mode, image_modes
from segviewer.views.learned import CAPTIONS, COMPONENTS
from segviewer.views.original import NEXT_FRAME, draw_original, next_frame, what_the_original_shows
from segviewer.views.sight import Sight
from segviewer.views.tools import Gesture
from segviewer.workspace.draft import Draft
from segviewer.workspace.toolbox import Toolbox
from segviewer.workspace.viewer import Viewer

_LEAST_ORIGINAL_PIXELS = 90
_FRAME_MILLISECONDS = 450
_OVER_THE_ORIGINAL = "original", "outlines", "filtered", "tinted"


def drawer_for(draft: Draft) -> Callable[[Sight, Viewport], Drawing]:
    return lambda sight, viewport: draw_scored(sight, viewport, draft.inputs.truth, draft.files)


class SourcePane(Pane):
    """The segments, over the `original` where the image's shape leaves room for it.

    An original that is a pair of frames shows each in turn.
    """

    def __init__(self, draft: Draft, viewer: Viewer, toolbox: Toolbox) -> None:
        super().__init__(viewer, toolbox, "Image", drawer_for(draft), "image_area")
        self.draft = draft
        self.original = self.add_canvas("Original", draw_original)
        self.original.depends_on = what_the_original_shows
        self.original.setMinimumSize(1, 1)
        self.original.hide()
        self.mode = Choice("Show", "How the segments are shown on the image.", letters=13)
        self.mode.activated.connect(self._choose_mode)
        self.show_original = action(
            self,
            "Show the origina&l",
            self._swap_original,
            "U",
            "image-outline",
            "Show the image unsegmented, or go back",
        )
        self.show_original.setCheckable(True)
        self.addAction(self.show_original)
        self.add_controls(self.mode, action_button(self.show_original))
        self._mode_before, self._shows_next = "", False
        self._is_plain = False
        self._flipper = QTimer(self, interval=_FRAME_MILLISECONDS)
        self._flipper.timeout.connect(self._flip)
        viewer.hover_changed.connect(self._follow_pointer)
        draft.runner.loaded.connect(self._show_photograph)
        self.canvas.box.sigResized.connect(self._show_photograph)

    def set_plain(self, is_plain: bool) -> None:
        """A plain pane, as in a lesson, names no file, and never shows the original twice."""
        if is_plain != self._is_plain:
            self._is_plain = is_plain
            self.refresh()

    def refresh(self) -> None:
        snapshot, picture, view = self.viewer.snapshot, self.draft.inputs.image, self.viewer.view
        if snapshot is None or next_frame(snapshot) is None:
            self._flipper.stop()
            self._shows_next = False
        elif not self._flipper.isActive():
            self._flipper.start()
        super().refresh()
        self.title.setText("Image" if picture else "Dots")
        self.mode.setVisible(picture is not None)
        self.show_original.setEnabled(picture is not None)
        self.show_original.setChecked(view.image == "original")
        if snapshot is None:
            self.caption.show_text("")
            self._show_photograph()
            return
        modes = image_modes(snapshot) | explainer_for(snapshot).image_modes(snapshot)
        modes |= DISAGREEMENT if self.draft.inputs.truth else {}
        self.mode.show_options(modes, image_mode(snapshot, view))
        if snapshot.backdrop is None or picture is None:
            text = quantity(snapshot.tokens.count, "dot")
        elif self.mode.currentData() in DISAGREEMENT:
            text = LEGEND
        elif self.mode.currentData() in CAPTIONS:
            text = CAPTIONS[self.mode.currentData()]
        elif self._is_plain:
            text = ""
        else:
            text = f"{picture.file.name} · {size_text(snapshot.backdrop.picture.shape)}"
        self.caption.set_lines(
            2 if text == LEGEND or (self._is_plain and text in CAPTIONS.values()) else 1
        )
        self.caption.show_text(text)
        self._share_room()

    def show_sight(self) -> None:
        sight, area = self.viewer.sight, self.viewer.view.image_area
        frame = NEXT_FRAME if self._shows_next else "original"
        plain = View(image=frame, contrast=self.viewer.view.contrast)
        if sight is None or sight.snapshot.backdrop is None:
            self.original.show_sight(None)
        else:  # It is the same sight all through a motion, and so is not drawn again.
            snapshot = sight.snapshot.final or sight.snapshot
            self.original.item.enlargement = self.canvas.item.enlargement
            self.original.show_sight(Sight(snapshot, plain, focus=sight.focus), area)
        if sight and self._shows_next and sight.view.image == "original":
            sight = replace(sight, view=sight.view.replace(image=NEXT_FRAME))
        if sight and sight.view.image == COMPONENTS:
            sight = replace(sight, pointed=self.viewer.hover)
        self.canvas.show_sight(sight, area)

    def _show_photograph(self, *_: object) -> None:
        """Until the first step, which may have to wait for the compiler."""
        if self.viewer.snapshot is None and (backdrop := self.draft.runner.backdrop):
            self.canvas.note.show_text("")
            self.canvas.show_backdrop(backdrop)

    def _follow_pointer(self) -> None:
        if self.viewer.view.image == COMPONENTS:
            self.show_sight()

    def takes_drag(self, drawing: Drawing, point: Doubles) -> bool:
        return drawing.is_on_wipe(point)

    def own_drag(self, gesture: Gesture) -> None:
        self.viewer.set_view(wipe=gesture.drawing.wipe_at(gesture.points[-1]))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_room()

    def _share_room(self) -> None:
        """The original takes only the height that the segmented image cannot use."""
        snapshot, spare = self.viewer.snapshot, 0
        is_repeat = self._is_plain and self.mode.currentData() in _OVER_THE_ORIGINAL
        if snapshot is not None and snapshot.backdrop is not None and not is_repeat:
            rows, columns = snapshot.backdrop.picture.shape[:2]
            room = self.canvases.geometry()
            spare = round(room.height() - room.width() * rows / columns) - self.canvases.spacing()
            spare = min(spare, room.height() // 2)
        self.original.setVisible(spare >= _LEAST_ORIGINAL_PIXELS)
        self.original.setMaximumHeight(max(spare, _LEAST_ORIGINAL_PIXELS))

    def _choose_mode(self) -> None:
        self.viewer.set_view(image=self.mode.currentData())

    def _swap_original(self) -> None:
        if (mode := self.viewer.view.image) == "original":
            self.viewer.set_view(image=self._mode_before)
        else:
            self._mode_before = mode
            self.viewer.set_view(image="original")

    def _flip(self) -> None:
        self._shows_next = not self._shows_next
        self.show_sight()
