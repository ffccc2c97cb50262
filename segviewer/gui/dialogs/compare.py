"""Two or three results side by side, or two under a wipe, with what differs between them."""

from functools import partial

from PySide6.QtWidgets import QHeaderView, QWidget

from segviewer.core.arrays import Doubles
from segviewer.document.view import Area, View
from segviewer.gui.dialogs.base import ToolDialog
from segviewer.gui.panes.pointer import PointerCanvas
from segviewer.gui.panes.source import drawer_for
from segviewer.gui.widgets.basic import Caption, button, column, described, label, push_button, row
from segviewer.gui.widgets.fields import Choice
from segviewer.gui.widgets.tables import Table
from segviewer.views.disagreement import DISAGREEMENT, LEGEND
from segviewer.views.drawing import Drawing
from segviewer.views.image import IMAGE_MODES
from segviewer.views.sight import Sight
from segviewer.views.tools import Drag, Gesture
from segviewer.views.wipe import draw_wipe
from segviewer.workspace.comparing import (
    THREE_METHODS,
    Compared,
    OwnRun,
    Subject,
    likest_method,
    own_run,
    pin_key,
    run_subject,
    score_rows,
    settings_rows,
    subjects,
)
from segviewer.workspace.workspace import Workspace

_LAYOUTS = {"two": "Side by side", "wipe": "Wipe", "three": "Three side by side"}
_MODES = {name: IMAGE_MODES[name] for name in ("outlines", "mean", "labels")}


class Slot(QWidget):
    """One result's controls. `key` names it among the subjects."""

    def __init__(self, dialog: "CompareDialog", letter: str) -> None:
        super().__init__()
        self._dialog, self.letter = dialog, letter
        self.key = "current"
        self.choice = Choice(f"Result {letter}", "The present result, a pin, or another method.")
        self.choice.activated.connect(self._choose)
        self.use = push_button("Use", "Take these settings into the window.", self._use)
        self.unpin = push_button("Unpin", "Forget this pin.", self._unpin)
        self.canvas = PointerCanvas(f"Result {letter}", dialog.draw, dialog.workspace.workers)
        described(self.canvas, f"Result {letter}", "The wheel zooms and a drag pans, in all alike.")
        self.canvas.navigated.connect(self._navigate)
        parts = label(letter, "title"), self.choice, self.use, self.unpin, None
        self.setLayout(row(*parts))

    def _choose(self) -> None:
        self.key = self.choice.currentData()
        self._dialog.refresh()

    def _use(self) -> None:
        workspace = self._dialog.workspace
        workspace.draft.edit(**subjects(workspace.draft)[self.key][1]._asdict())

    def _unpin(self) -> None:
        self._dialog.unpin(self.key)

    def _navigate(self) -> None:
        self._dialog.show_area(self.canvas.area)


class CompareDialog(ToolDialog):
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(workspace, window, "Compare")
        self.draw = drawer_for(workspace.draft)
        self._done: dict[Subject, Compared | str] = {}
        self._running: Subject | None = None
        self._own: OwnRun | None = None
        self._area: Area | None = None
        self._wipe, self._opening = 0.5, workspace.draft.openings
        self.arrangement = Choice("Arrangement", "Show the results side by side, or under a wipe.")
        self.arrangement.show_options(_LAYOUTS, "two")
        self.mode = Choice("Show", "How the segments are shown on the image.")
        self.mode.show_options(_MODES, workspace.viewer.view.image or "mean")
        for choice in (self.arrangement, self.mode):
            choice.activated.connect(self.refresh)
        self.hint, self.parting = Caption("faint"), label(role="title", wrap=True)
        fit = button(
            "Fit", "Show everything.", partial(self.show_area, None), "fit-to-screen-outline"
        )
        self.slots = [Slot(self, letter) for letter in "ABC"]
        self.slots[0].canvas.drag_for = self._drag_for
        self.slots[0].canvas.gestured.connect(self._move_wipe)
        self.settings = Table("Differing settings", "The settings that differ.")
        self.scores = Table(
            "Times and scores",
            "Times are with nothing cached. Cost, silhouette and Ncut compare only results with "
            "the same tokens and features.",
        )
        for table in (self.settings, self.scores):
            table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            table.setFixedHeight(13 * (self.fontMetrics().height() + 4))
        layout = column(
            row(self.arrangement, self.mode, self.hint, fit),
            row(*self.slots),
            row(*(slot.canvas for slot in self.slots)),
            self.parting,
            row(self.settings, self.scores),
            margin=6,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.resize(1240, 680)

    @property
    def shown(self) -> list[Slot]:
        return self.slots if self.arrangement.currentData() == "three" else self.slots[:2]

    def choose_latest_pin(self) -> None:
        draft = self.workspace.draft
        pins, other = draft.document.pins, likest_method(draft.settings.method)
        self._choose([pin_key(len(pins) - 1) if pins else other, "current"], "two")

    def choose_three_methods(self) -> None:
        self._choose(list(THREE_METHODS), "three")

    def _choose(self, keys: list[str], arrangement: str) -> None:
        for slot, key in zip(self.slots, keys, strict=False):
            slot.key = key
        self.arrangement.show_options(_LAYOUTS, arrangement)
        self.refresh_if_seen()

    def unpin(self, key: str) -> None:
        pins = self.workspace.draft.document.pins
        kept = [index for index in range(len(pins)) if pin_key(index) != key]
        renamed = {key: "current"} | {pin_key(old): pin_key(new) for new, old in enumerate(kept)}
        for slot in self.slots:
            slot.key = renamed.get(slot.key, slot.key)
        self.workspace.draft.edit(pins=tuple(pins[index] for index in kept))

    def show_area(self, area: Area | None) -> None:
        self._area = area
        self.refresh()

    def stop(self) -> None:
        super().stop()
        self._done, self._running = {}, None
        for slot in self.slots:
            slot.canvas.show_sight(None)

    def refresh(self) -> None:
        workspace = self.workspace
        if self._opening != workspace.draft.openings:
            self._opening, self._area = workspace.draft.openings, None
        if (own := own_run(workspace.draft)) != self._own:
            self._own, self._done, self._running = own, {}, None
        offered = subjects(workspace.draft)
        for slot in self.slots:
            slot.key = slot.key if slot.key in offered else "current"
            slot.choice.show_options({key: title for key, (title, _) in offered.items()}, slot.key)
            slot.unpin.setVisible(slot.key.startswith("pin"))
            slot.use.setEnabled(offered[slot.key][1] != offered["current"][1])
            slot.setVisible(slot in self.shown)
        wanted = [offered[slot.key][1] for slot in self.shown]
        self._done = {subject: done for subject, done in self._done.items() if subject in wanted}
        self._run_next(wanted)

        outcomes = [self._done.get(subject) for subject in wanted]
        for slot, outcome in zip(self.shown, outcomes, strict=True):
            slot.canvas.note.show_text(
                "" if isinstance(outcome, Compared) else outcome or "Working…"
            )
        compared = [one if isinstance(one, Compared) else None for one in outcomes]
        self._show_pictures(compared)
        partings = [
            f"Against {slot.letter}: {one.parting}"
            for slot, one in zip(self.shown, compared, strict=True)
            if one and one.parting
        ]
        self.parting.setText("\n".join(partings))
        self.parting.setVisible(bool(partings))
        letters = [slot.letter for slot in self.shown]
        self.settings.show_rows(["Setting", *letters], settings_rows(wanted))
        self.scores.show_rows(["Score", *letters], score_rows(compared))
        for table in (self.settings, self.scores):
            table.horizontalHeader().setSectionResizeMode(
                0, QHeaderView.ResizeMode.ResizeToContents
            )

    def _run_next(self, wanted: list[Subject]) -> None:
        """One run at a time, and none beside the window's own, so that their times are fair."""
        workspace = self.workspace
        missing = next((subject for subject in wanted if subject not in self._done), None)
        if missing is None or workspace.draft.run.is_working:
            self.worker.cancel()
            self._running = None
        elif missing != self._running:
            self._running = missing
            frames = (done.snapshot for done in self._done.values() if isinstance(done, Compared))
            work = partial(
                run_subject,
                missing,
                workspace.draft.files,
                next(frames, workspace.draft.run.final),
                self._own,
            )
            self.worker.call(work, partial(self._receive, missing), partial(self._receive, missing))

    def _receive(self, subject: Subject, outcome: Compared | str) -> None:
        self._done[subject], self._running = outcome, None
        self.refresh()

    def _show_pictures(self, compared: list[Compared | None]) -> None:
        inputs = self.workspace.draft.inputs
        no_wipe = {} if inputs.image else {"wipe": "Only images can be wiped."}
        arrangement = self.arrangement.currentData()
        self.arrangement.show_options(
            _LAYOUTS, "two" if arrangement in no_wipe else arrangement, no_wipe
        )
        self.mode.show_options(
            _MODES | (DISAGREEMENT if inputs.truth else {}), self.mode.currentData()
        )
        self.mode.setEnabled(inputs.image is not None)
        view = View(image=self.mode.currentData(), point_colors="segment", wipe=self._wipe)
        sights = [Sight(one.snapshot, view) if one else None for one in compared]
        is_wipe = self.arrangement.currentData() == "wipe"
        hint = (
            LEGEND
            if view.image in DISAGREEMENT
            else "Drag the line: A is on its left."
            if is_wipe
            else ""
        )
        hidden = [slot.canvas.note.text() for slot in self.shown[1:] if is_wipe]
        self.hint.show_text("".join(hidden) or hint)

        first, second = sights[:2]
        can_wipe = (
            is_wipe
            and first
            and second
            and first.snapshot.labels.shape == second.snapshot.labels.shape
        )
        self.slots[0].canvas.draw = (
            partial(draw_wipe, self.draw, second) if can_wipe and second else self.draw
        )
        for slot, sight in zip(self.slots, [*sights, None], strict=False):
            slot.canvas.setVisible(slot in self.shown[: 1 if is_wipe else None])
            slot.canvas.show_sight(sight, self._area)

    def _drag_for(self, drawing: Drawing, point: Doubles) -> Drag:
        return "live" if drawing.is_on_wipe(point) else "pan"

    def _move_wipe(self, gesture: Gesture) -> None:
        if gesture.drawing.mark("wipe"):
            self._wipe = gesture.drawing.wipe_at(gesture.points[-1])
            self.refresh()
