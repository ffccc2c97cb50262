"""Chooses the moments of some runs that a page has room for, and records them."""

import json
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from typing import Any

import numpy as np

from segviewer.core.arrays import Array, sample_indices
from segviewer.core.work import at_once, checkpoint
from segviewer.publishing.notes import Note, explanation
from segviewer.publishing.panels import Easel, Panel
from segviewer.publishing.svg import webp_address
from segviewer.publishing.takes import Take, Wish
from segviewer.views.playback import step_caption
from segviewer.views.sight import Sight

_OTHER_TAKES_WORTH = 1 / 10  # Of the same gap in the run that the step is about.
_MOST_PROBES = 4_000
_FAR = 10_000
_ENDLESS = 1e9  # Longer than any run, and yet after the results, whose gap is infinite.
_BEFORE_THE_RUN = "Before the first step."

Json = dict[str, Any]


@dataclass(frozen=True)
class Show:
    """What a player holds. It opens on step `opening` of `takes[chosen]`, or on its last.

    slider: the name of what differs between the takes.
    plays: whether it starts by itself, as it comes into view.
    notes: gives what stands under the pictures at one step.
    """

    takes: Sequence[Take]
    easels: Sequence[Easel]
    chosen: int = 0
    opening: int | None = None
    slider: str = ""
    has_timeline: bool = True
    plays: bool = False
    notes: Callable[[Sight], list[Note]] = explanation


def wishes_of(show: Show) -> list[tuple[int, Wish]]:
    """Return each take's moments in the order of recording: the opening, the ends, the rest."""
    nearest_first = sorted(enumerate(show.takes), key=lambda one: abs(one[0] - show.chosen))
    if not (show.has_timeline or show.plays):
        return [(number, take.still(show.opening)) for number, take in nearest_first]
    wishes = [(show.chosen, show.takes[show.chosen].still(show.opening))]
    wishes += [(number, take.still(None)) for number, take in nearest_first]
    for number, take in nearest_first:
        is_main = number == show.chosen
        start = take.still(-1)._replace(gap=_ENDLESS)
        own = [start, *(wish for wish in take.wishes() if is_main or wish.moment.phase == 1)]
        worth = 1 if is_main else _OTHER_TAKES_WORTH
        wishes += [(number, wish._replace(gap=worth * wish.gap)) for wish in own]
    wishes.sort(key=lambda one: -one[1].gap)
    unique: dict[object, tuple[int, Wish]] = {}
    for number, wish in wishes:
        unique.setdefault((number, wish.moment), (number, wish))
    return list(unique.values())


class Recorder:
    """Records the moments of a page's player.

    `pool` holds each picture and piece of text once, and moments hold their places in it.
    `size` is about what they will take up in the page.
    """

    def __init__(self, show: Show) -> None:
        self.pool: list[str] = []
        self.moments: list[list[Json]] = [[] for _ in show.takes]
        self.size = 0.0
        self._show = show
        self._places: dict[str, int] = {}
        self._encoded: dict[bytes, str] = {}  # By a hash of the pixels.

    def record(self, number: int, wish: Wish, is_staged: bool) -> Json:
        checkpoint()
        take, index, is_still = self._show.takes[number], wish.moment.index, wish.moment.phase == 1
        sight = take.sight(wish.moment, is_staged)
        panels = [easel.panel(sight) for easel in self._show.easels]
        pictures = at_once(*(partial(self._picture, one, wish.gap < np.inf) for one in panels))
        views = list(map(self._view, panels, pictures))
        if is_still:
            for view, probes in zip(views, _probes(panels), strict=False):
                rows = (json.dumps(row, separators=(",", ":")) for row in probes.tolist())
                view["probes"] = [self._keep(row) for row in rows]
        notes = self._show.notes(sight.still)
        moment = {
            "time": round(wish.time, 4),
            "still": is_still,
            "caption": step_caption(take.steps, index) if index >= 0 else _BEFORE_THE_RUN,
            "views": views,
            "notes": [[self._keep(piece) for piece in note] for note in notes],
        }
        self.moments[number].append(moment)
        return moment

    def _picture(self, panel: Panel, is_passing: bool) -> str | None:
        if panel.pixels is None:
            return None
        key = blake2b(panel.pixels.tobytes()).digest()
        if key not in self._encoded:
            return self._encoded.setdefault(key, webp_address(panel.pixels, is_passing))
        return self._encoded[key]

    def _view(self, panel: Panel, picture: str | None) -> Json:
        view: Json = {
            "layers": {name: self._keep(svg) for name, svg in panel.layers.items()},
            "caption": panel.drawing.caption,
        }
        return view if picture is None else view | {"picture": self._keep(picture)}

    def _keep(self, text: str) -> int:
        if text not in self._places:
            self._places[text] = len(self.pool)
            self.pool.append(text)
            self.size += 4 / 3 * len(zlib.compress(text.encode(), 1))
        return self._places[text]


def _probes(panels: Sequence[Panel]) -> list[Array]:
    """Return, for each panel, three rows of whole numbers: the x, y and label of the same tokens.

    An image is probed on an even grid, so that every part of a large token leads to its point.
    """
    first = panels[0].drawing
    snapshot = first.sight.snapshot
    if first.projection is None:
        cells = first.viewport.over_image(snapshot.labels.shape)
        cells = cells.coarser(int(np.sqrt(cells.width * cells.height / _MOST_PROBES)) + 1)
        rows, columns = cells.pixels_under(snapshot.labels.shape)
        tokens = snapshot.tokens.at(rows[:, None], columns).ravel()
        tokens, on_image = tokens[tokens >= 0], cells.centres[tokens >= 0]
    else:
        tokens = sample_indices(snapshot.tokens.count, _MOST_PROBES)
    probes = []
    for panel in panels:
        projection = panel.drawing.projection
        if projection is not None and projection.x.size != snapshot.tokens.count:
            break  # A method's own plot, of something other than tokens.
        places = panel.place(on_image if projection is None else panel.drawing.points_of(tokens))
        places = np.nan_to_num(places, nan=-_FAR).clip(-_FAR, _FAR).round()
        probes.append(np.vstack([places.T, snapshot.token_labels[tokens]]).astype(int))
    return probes
