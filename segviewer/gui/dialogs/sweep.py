"""A contact sheet of one or two parameters, with plots and a suggested value."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from segviewer.core.text import quantity
from segviewer.document.document import Document
from segviewer.evaluation.score_names import MEASURES, OWN_SCORES, score_text
from segviewer.gui.dialogs.base import ToolDialog
from segviewer.gui.dialogs.charts import Chart
from segviewer.gui.dialogs.sweep_axis import SweepAxis
from segviewer.gui.dialogs.sweep_sheet import ContactSheet
from segviewer.gui.widgets.basic import (
    Caption,
    column,
    described,
    label,
    letters,
    push_button,
    row,
)
from segviewer.gui.widgets.fields import Choice
from segviewer.tuning.reports import value_text
from segviewer.tuning.suggestions import RULES, best_scoring, curve_value, suggest
from segviewer.tuning.sweeps import Tile
from segviewer.workspace.contact_sheet import PicturedTile, pictured_tiles, sweepable
from segviewer.workspace.workspace import Workspace

_ALONE, _ACROSS, _DOWN = 12, 5, 3  # Steps at first: of one parameter, and of each of two.
_SETTLE_MILLISECONDS = 60
_CURVE_TITLES = {"segments": "Segments", "eigengap": "Eigengap"}
_PREFERRED_SCORES = ("dice", "covering", "silhouette")


class SweepDialog(ToolDialog):
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(workspace, window, "Sweep")
        self.tiles: dict[tuple[int, ...], Tile] = {}
        self.suggested: Tile | None = None
        self._values: dict[str, tuple[Any, ...]] = {}
        self._labels: dict[str, str] = {}
        self._start: Document | None = None
        self._is_running, self._opening = False, workspace.draft.openings
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MILLISECONDS)
        self._settle.timeout.connect(self._show_plots)
        self.across = SweepAxis(workspace.draft, "Across", _ALONE, self.restart)
        self.down = SweepAxis(workspace.draft, "Down", _DOWN, self.restart)
        self.go = push_button("Stop", "Stop the sweep, or run it again.", self._stop_or_restart)
        self.sheet, self.status = ContactSheet(), Caption("faint")
        self.score = Choice("Score", "The score that is plotted, and written under each tile.")
        self.score.activated.connect(self._show_plots)
        self.charts = [
            Chart(f"Plot {n + 1}", "Against the values across. The pink line is the suggestion.")
            for n in range(4)
        ]
        self.advice = label(wrap=True)
        self.take = push_button(
            "Use the suggestion", "Take the suggested settings into the window.", self._take
        )
        side = QWidget()
        stack = column(self.score, *self.charts, self.advice, self.take)
        for chart in self.charts:
            stack.setStretchFactor(chart, 1)
        side.setLayout(stack)
        side.setFixedWidth(letters(self, 46))
        top = row(self.across, None, self.down, None, self.go)
        self.setLayout(column(top, row(self.sheet, side), self.status, margin=6))
        self.resize(1240, 680)

    def refresh(self) -> None:
        """Start again when the window has moved on, but not for one of this sweep's own tiles."""
        workspace, start = self.workspace, self._start
        known = [tile.settings for tile in self.tiles.values()]
        if (
            start
            and start.inputs == workspace.draft.inputs
            and workspace.draft.settings in (start.settings, *known)
        ):
            self._settle.start()
        elif workspace.draft.run.is_working:
            self.stop()
        else:
            self.restart()

    def restart(self) -> None:
        workspace, parameters = self.workspace, sweepable(self.workspace.draft)
        if self._opening != workspace.draft.openings:
            self._opening = workspace.draft.openings
            self.across.forget_range()
            self.down.forget_range()
        main_first = dict(sorted(parameters.items(), key=lambda item: item[0] not in RULES))
        self.across.offer(main_first, optional=False)
        others = {n: p for n, p in main_first.items() if n != self.across.choice.currentData()}
        self.down.offer(others, optional=True)
        if bool(self.down.values()) != (len(self._values) == 2):
            self.across.steps.show_value(_ACROSS if self.down.values() else _ALONE)
        self._values = self.across.values() | self.down.values()
        self._labels = {name: parameters[name].about.label for name in self._values}
        self._start, self.tiles, self._is_running = workspace.draft.document, {}, True
        self.sheet.lay_out([len(each) for each in self._values.values()], self._adopt)
        work = partial(
            pictured_tiles,
            self._start,
            self._values,
            workspace.draft.files,
            workspace.draft.runner.stages,
        )
        self.worker.stream(work, self._receive, self._fail)
        self._show_plots()

    def stop(self) -> None:
        super().stop()
        if self._is_running:
            self._is_running, self._start = False, None
            self._show_plots()

    def _stop_or_restart(self) -> None:
        start = self._start
        if self._is_running:
            self.stop()
        else:
            self.restart()
        self._start = self._start or start

    def _fail(self, message: str) -> None:
        self._is_running = False
        self._show_plots()
        self._settle.stop()
        self.status.show_text(message)

    def _receive(self, pictured: PicturedTile) -> None:
        tile, made = pictured.tile, self.sheet.buttons[pictured.tile.place]
        self.tiles[tile.place] = tile
        described(made, self._name(tile), tile.problem or f"Use {self._name(tile)}.")
        made.setEnabled(not tile.problem)
        if pictured.picture is not None:
            self.sheet.show_picture(tile.place, pictured.picture)
        self._is_running = len(self.tiles) < len(self.sheet.buttons)
        if not self._is_running:
            self._show_plots()
        elif not self._settle.isActive():
            self._settle.start()

    def _name(self, tile: Tile) -> str:
        return ", ".join(f"{self._labels[n]} {value_text(v)}" for n, v in tile.values.items())

    def _adopt(self, place: tuple[int, ...]) -> None:
        self.workspace.draft.edit(settings=self.tiles[place].settings)
        self._show_plots()

    def _take(self) -> None:
        if self.suggested:
            self._adopt(self.suggested.place)

    def _offer_scores(self) -> str:
        """Return the score to plot: the user's choice, or the most telling one that there is."""
        tiles = self.tiles.values()
        if present := [score for score in MEASURES if any(score in tile.scores for tile in tiles)]:
            usual = next(score for score in (*_PREFERRED_SCORES, *present) if score in present)
            is_same = [self.score.itemData(index) for index in range(self.score.count())] == present
            options = {score: MEASURES[score].heading for score in present}
            self.score.show_options(options, self.score.currentData() if is_same else usual)
        return str(self.score.currentData() or "silhouette")

    def _show_plots(self) -> None:
        if not self._values:
            return
        tiles, (name, *_), (across, *down) = self.tiles, self._values, self._values.values()
        score = self._offer_scores()

        # With two parameters, the suggestion is for the row in use, or else the middle one.
        rows = list(product(*(range(len(values)) for values in down)))
        in_use = [
            place[1:] for place, t in tiles.items() if t.settings == self.workspace.draft.settings
        ]
        active = in_use[0] if in_use else rows[len(rows) // 2]
        by_rule = suggest([t for place, t in tiles.items() if place[1:] == active], name)
        by_truth = None if score in OWN_SCORES else best_scoring(list(tiles.values()), score)
        found = [] if self._is_running else [one for one in (by_truth, by_rule) if one]
        self.suggested = found[0].tile if found else None
        self.take.setEnabled(bool(found))
        self.advice.setText("\n".join(f"★ {self._name(one.tile)}: {one.reason}." for one in found))

        curves = list(dict.fromkeys([score, *(by_rule.curves if by_rule else ()), "segments"]))
        for index, chart in enumerate(self.charts):
            chart.setVisible(index < len(curves))
        for chart, curve in zip(self.charts, curves, strict=False):
            places = [[(column, *row) for column in range(len(across))] for row in rows]
            lines = [
                [curve_value(tiles[p], curve) if p in tiles else np.nan for p in line]
                for line in places
            ]
            marked = next((one.tile.place[0] for one in found if curve in one.curves), None)
            title = _CURVE_TITLES.get(curve) or MEASURES[curve].label
            chart.show_lines(
                title, list(map(value_text, across)), lines, rows.index(active), marked
            )
            chart.plotItem.showLabel("bottom", False)
        self.charts[len(curves) - 1].plotItem.getAxis("bottom").setLabel(self._labels[name])
        self._show_captions(score, [one.tile.place for one in found])

    def _show_captions(self, score: str, starred: list[tuple[int, ...]]) -> None:
        for place, tile in self.tiles.items():
            values = ", ".join(map(value_text, tile.values.values()))
            title = "★ " * (place in starred) + (self._name(tile) if len(place) == 1 else values)
            parts = [quantity(tile.segments, "segment"), score_text(tile.scores.get(score))]
            made = self.sheet.buttons[place]
            made.setText(
                f"{title}\n{'cannot run' if tile.problem else ' · '.join(filter(None, parts))}"
            )
            made.setChecked(tile.settings == self.workspace.draft.settings)
        self.go.setText("Stop" if self._is_running else "Sweep again")
        done = f"{len(self.tiles)} of {len(self.sheet.buttons)}"
        self.status.show_text(f"{done}. Click a tile to use its settings.")
