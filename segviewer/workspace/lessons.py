"""Plays a lesson in a workspace, and records the workspace as a lesson's steps."""

from dataclasses import replace
from functools import partial

import numpy as np

from segviewer.core.arrays import Bools
from segviewer.io.lessons import (
    Lesson,
    LessonStep,
    SavedFocus,
    Script,
    Spot,
    packed_mask,
    unpacked_mask,
)
from segviewer.tokens.sets import Tokens
from segviewer.views.sight import Focus
from segviewer.views.snapshots import Snapshot
from segviewer.workspace.events import Event
from segviewer.workspace.workspace import Workspace


class Player:
    """Plays a lesson in a workspace.

    `lesson` is None while there is none. Opening anything else ends one, unless `is_editing`.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.changed = Event()  # The lesson, the place in it, or `is_editing`.
        self.arrived = Event()  # A step's document has opened.
        self.settled = Event()  # Its run has ended, and is back where the step begins.
        self.lesson: Lesson | None = None
        self.index = 0
        self.is_editing = False
        self.saved: Lesson | None = None
        self._opening = workspace.draft.openings
        self._awaited: LessonStep | None = None
        self._has_opened = False
        workspace.draft.changed.connect(self._notice_opening)
        workspace.draft.run_changed.connect(self._follow_run)

    @property
    def steps(self) -> tuple[LessonStep, ...]:
        return self.lesson.steps if self.lesson else ()

    @property
    def step(self) -> LessonStep | None:
        return self.steps[self.index] if self.steps else None

    @property
    def is_arriving(self) -> bool:
        """Whether the present step's run has yet to end."""
        has_failed = self._has_opened and self.workspace.draft.run.error is not None
        return self._awaited is not None and not has_failed

    @property
    def has_unsaved_steps(self) -> bool:
        return bool(self.steps) and self.lesson != self.saved

    @property
    def holds_the_work(self) -> bool:
        """Whether the present step has all of the workspace's strokes, dots, pins and classes."""
        now, step = self.workspace.draft.document, self.step
        return step is not None and (
            (now.inputs, now.pins, now.teaching)
            == (step.document.inputs, step.document.pins, step.document.teaching)
        )

    def start(self, lesson: Lesson | None) -> None:
        self.lesson = self.saved = lesson
        self.is_editing, self._awaited = False, None
        self.go_to(0)

    def go_to(self, index: int) -> None:
        self.index = index
        if step := self.step:
            self._awaited, self._has_opened = step, False
            self.workspace.storage.open(lambda: step.document)
        self.changed.emit()

    def set_editing(self, is_editing: bool) -> None:
        self.is_editing = is_editing
        self.changed.emit()

    def rename(self, title: str) -> None:
        assert self.lesson is not None
        self.lesson = replace(self.lesson, title=title)
        self.changed.emit()

    def rewrite(self, **changes: object) -> None:
        """Change what the present step says or offers."""
        assert self.step is not None
        self._put(replace(self.step, script=self.step.script.replace(**changes)))

    def add_step(self, script: Script) -> None:
        """Record the workspace as a new step, after the present one."""
        place = self.index + bool(self.steps)
        self._arrange([*self.steps[:place], self._recorded(script), *self.steps[place:]], place)

    def record_again(self) -> None:
        assert self.step is not None
        self._put(self._recorded(self.step.script))

    def remove_step(self) -> None:
        left = [*self.steps[: self.index], *self.steps[self.index + 1 :]]
        self._arrange(left, max(0, self.index - 1))

    def move_step(self, by: int) -> None:
        steps = list(self.steps)
        steps.insert(self.index + by, steps.pop(self.index))
        self._arrange(steps, self.index + by)

    def _put(self, step: LessonStep) -> None:
        self._arrange([*self.steps[: self.index], step, *self.steps[self.index + 1 :]], self.index)

    def _arrange(self, steps: list[LessonStep], index: int) -> None:
        assert self.lesson is not None
        self.lesson, self.index = replace(self.lesson, steps=tuple(steps)), index
        self.changed.emit()

    def _recorded(self, script: Script) -> LessonStep:
        workspace, probe, selection = self.workspace, SavedFocus(), ""
        if (snapshot := workspace.viewer.snapshot) is not None and snapshot.reduction == 1:
            focus = workspace.viewer.focus
            spots = {
                "pair": [_spot_of(snapshot.tokens, token) for token in focus.pair],
                "token": None if focus.token is None else _spot_of(snapshot.tokens, focus.token),
            }
            probe = SavedFocus.model_validate(vars(focus) | spots)
            if (sight := workspace.viewer.sight) and sight.selected is not None:
                selection = packed_mask(snapshot.tokens.paint(sight.selected))
        state = {"tool": workspace.toolbox.active.name, "timeline": workspace.draft.run.position}
        return LessonStep(
            script.replace(probe=probe, selection=selection, **state), workspace.draft.document
        )

    def _notice_opening(self) -> None:
        workspace, step = self.workspace, self._awaited
        if self._opening == workspace.draft.openings:
            return
        self._opening = workspace.draft.openings
        if step is not None and workspace.draft.document is step.document:
            self._has_opened = True
            workspace.toolbox.choose(step.script.tool)
            self.arrived.emit()
        elif self.lesson and not (self.is_editing or self.has_unsaved_steps):
            self.start(None)

    def _follow_run(self) -> None:
        was_awaited = self._awaited is not None
        self._finish_arriving()
        if was_awaited and self._awaited is None:
            self.settled.emit()

    def _finish_arriving(self) -> None:
        """The timeline and the tokens exist only once the method has run."""
        workspace, step = self.workspace, self._awaited
        if step is None or workspace.draft.run.final is None or not self._has_opened:
            return
        self._awaited = None
        if (workspace.draft.inputs, workspace.draft.settings) == (
            step.document.inputs,
            step.document.settings,
        ):
            final = workspace.draft.run.final
            if step.script.timeline is not None:
                workspace.viewer.seek(step.script.timeline)
            workspace.viewer.set_focus(**vars(focus_of(step.script, final)))
            if step.script.selection:
                workspace.viewer.select(final, partial(selected_by, step.script, final.tokens))


def _spot_of(tokens: Tokens, token: int) -> Spot:
    spots = np.argwhere(tokens.token_map == token)
    return tuple(spots[len(spots) // 2].tolist())


def _token_at(tokens: Tokens, spot: Spot | None) -> int | None:
    if spot is None or len(spot) != len(tokens.shape) or np.greater_equal(spot, tokens.shape).any():
        return None
    token = int(tokens.token_map[spot])
    return token if token >= 0 else None


def focus_of(script: Script, snapshot: Snapshot) -> Focus:
    """Return what a step asks about, among a run's tokens. Published pages ask the same."""
    probe, tokens = script.probe, snapshot.tokens
    pair = tuple(token for spot in probe.pair if (token := _token_at(tokens, spot)) is not None)
    place = probe.place if len(probe.place or ()) == len(snapshot.space.axes) else None
    token = _token_at(tokens, probe.token)
    return Focus(pair, token, place, probe.shift, threshold=probe.threshold)


def selected_by(script: Script, tokens: Tokens) -> Bools:
    return tokens.covered_by(unpacked_mask(script.selection, tokens.shape))
