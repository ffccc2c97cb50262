"""Records runs as the element that `resources/page/player.js` plays."""

import base64
import gzip
import json
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from html import escape
from typing import Any

import numpy as np

from segviewer.core.arrays import Array, sample_indices
from segviewer.core.work import checkpoint
from segviewer.publishing.notes import Note, explanation
from segviewer.publishing.panels import STILL_QUALITY, Easel, Panel
from segviewer.publishing.svg import svg_element, webp_address
from segviewer.publishing.takes import Take, Wish
from segviewer.views.playback import step_caption
from segviewer.views.sight import Sight

_MOST_MOMENTS = 110
_MOVING_QUALITY = 50
_OTHER_TAKES_WORTH = 1 / 6  # Of the same gap in the run that the step is about.
_MOST_PROBES = 4_000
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


def player_html(show: Show, most_bytes: float) -> str:
    """Record the moments that matter most, until there are enough or they fill `most_bytes`.

    The opening moment is also written out as it stands, for a reader with no scripts.
    """
    recorder = _Recorder(show)
    (_, first), *others = _wishes(show)
    poster = recorder.record(show.chosen, first, is_staged=True)
    most_bytes -= 2 * recorder.size
    for take, wish in others[: _MOST_MOMENTS - 1]:
        if recorder.size < most_bytes:
            recorder.record(take, wish, is_staged=take != show.chosen and wish.gap == np.inf)
    takes: list[Json] = [
        {"label": take.label, "moments": sorted(moments, key=lambda one: one["time"])}
        for take, moments in zip(show.takes, recorder.moments, strict=True)
        if moments
    ]
    chosen = sum(map(bool, recorder.moments[: show.chosen]))
    content = {"pool": recorder.pool, "takes": takes, "take": chosen, "time": poster["time"]}
    packed = gzip.compress(json.dumps(content, separators=(",", ":")).encode(), 6, mtime=0)
    recording = base64.b64encode(packed).decode()
    views = zip(show.easels, poster["views"], strict=True)
    notes = "".join(
        f"<div>{''.join(recorder.pool[piece] for piece in note)}</div>" for note in poster["notes"]
    )
    return (
        f'<segviewer-player{" autoplay" * show.plays} data-recording="{recording}">'
        f'<div class="views">{"".join(_view(*view, recorder.pool) for view in views)}</div>'
        f"{_timeline(poster['caption']) if show.has_timeline or show.plays else ''}"
        f"{_slider(show.slider, [take['label'] for take in takes], chosen)}"
        f'<div class="notes">{notes}</div></segviewer-player>'
    )


def _wishes(show: Show) -> list[tuple[int, Wish]]:
    """Return each take's moments in the order of recording: the opening, the ends, the rest."""
    main = show.takes[show.chosen]
    last = len(main.steps) - 1
    wishes = [(show.chosen, main.still(last if show.opening is None else min(show.opening, last)))]
    nearest_first = sorted(enumerate(show.takes), key=lambda one: abs(one[0] - show.chosen))
    wishes += [
        (n, take.still(len(take.steps) - 1)) for n, take in nearest_first if take is not main
    ]
    if not (show.has_timeline or show.plays):
        return wishes
    wishes.insert(1, (show.chosen, main.still(last)))
    for number, take in nearest_first:
        worth = 1 if take is main else _OTHER_TAKES_WORTH
        start = take.still(-1)._replace(gap=1e9)
        own = [start, *(wish for wish in take.wishes() if take is main or wish.moment.phase == 1)]
        wishes += [(number, wish._replace(gap=worth * wish.gap)) for wish in own]
    wishes.sort(key=lambda one: -one[1].gap)
    unique: dict[object, tuple[int, Wish]] = {}
    for number, wish in wishes:
        unique.setdefault((number, wish.moment), (number, wish))
    return list(unique.values())


class _Recorder:
    """`pool` holds each picture and piece of text once, and moments hold their places in it.

    `size` is about what they will take up in the page.
    """

    def __init__(self, show: Show) -> None:
        self.pool: list[str] = []
        self.moments: list[list[Json]] = [[] for _ in show.takes]
        self.size = 0.0
        self._show = show
        self._places: dict[object, int] = {}

    def record(self, number: int, wish: Wish, is_staged: bool) -> Json:
        checkpoint()
        take, index, is_still = self._show.takes[number], wish.moment.index, wish.moment.phase == 1
        sight = take.sight(wish.moment, is_staged)
        panels = [easel.panel(sight) for easel in self._show.easels]
        views = [self._view(panel, is_still) for panel in panels]
        if is_still and len(panels) > 1:
            for view, probes in zip(views, _probes(panels), strict=False):
                view["probes"] = self._keep(json.dumps(probes.tolist(), separators=(",", ":")))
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

    def _view(self, panel: Panel, is_still: bool) -> Json:
        view: Json = {
            "layers": {name: self._keep(svg) for name, svg in panel.layers.items()},
            "caption": panel.drawing.caption,
        }
        if panel.pixels is not None:
            key = blake2b(panel.pixels.tobytes()).digest()
            if key not in self._places:
                quality = STILL_QUALITY if is_still else _MOVING_QUALITY
                self._places[key] = self._keep(webp_address(panel.pixels, quality))
            view["picture"] = self._places[key]
        return view

    def _keep(self, text: str) -> int:
        if text not in self._places:
            self._places[text] = len(self.pool)
            self.pool.append(text)
            self.size += 4 / 3 * len(zlib.compress(text.encode(), 1))
        return self._places[text]


def _probes(panels: Sequence[Panel]) -> list[Array]:
    """Return where the same tokens lie in each panel, as x, y, x, y, … in whole pixels.

    An image is probed on an even grid, so that every part of a large token leads to its point.
    """
    source, plot = panels[0], panels[-1]
    frame, projection = plot.drawing.sight.frame, plot.drawing.projection
    if projection is not None and projection.x.size != frame.tokens.count:
        return []  # A method's own plot, of something other than tokens.
    if frame.backdrop is None:
        tokens = sample_indices(frame.tokens.count, _MOST_PROBES)
        points = source.drawing.points_of(tokens)
    else:
        cells = source.drawing.viewport.over_image(frame.labels.shape)
        cells = cells.coarser(int(np.sqrt(cells.width * cells.height / _MOST_PROBES)) + 1)
        rows, columns = cells.pixels_under(frame.labels.shape)
        tokens = frame.tokens.at(rows[:, None], columns).ravel()
        tokens, points = tokens[tokens >= 0], cells.centres[tokens >= 0]
    places = source.place(points), plot.place(plot.drawing.points_of(tokens))
    return [
        np.nan_to_num(one, nan=-1e3).clip(-1e3, 1e4).round().astype(int).ravel() for one in places
    ]


def _view(easel: Easel, view: Json, pool: Sequence[str]) -> str:
    picture = f'<img alt="" src="{pool[view["picture"]]}">' if "picture" in view else ""
    marks = "".join(pool[layer] for layer in view["layers"].values())
    name = f'role="img" aria-label="{escape(easel.title)}"'
    return (
        f'<figure class="view"><figcaption>{escape(easel.title)}</figcaption>'
        f'<div class="panel"><div class="pictures">{picture}</div>'
        f"{svg_element(f'<g>{marks}</g><g></g>', easel.size, name)}</div>"
        f"<small>{escape(view['caption'])}</small></figure>"
    )


def _timeline(caption: str) -> str:
    return (
        '<div class="timeline"><button class="play" aria-label="Play" disabled></button>'
        '<button class="back" aria-label="Step back" disabled>‹</button>'
        '<button class="forward" aria-label="Step forward" disabled>›</button>'
        '<input type="range" aria-label="Timeline" step="any" max="1" value="1" disabled>'
        f'<p class="caption">{escape(caption)}</p></div>'
    )


def _slider(name: str, labels: Sequence[str], chosen: int) -> str:
    if len(labels) < 2:
        return ""
    ticks = "".join(
        f"<span{' aria-current' * (number == chosen)}>{escape(label)}</span>"
        for number, label in enumerate(labels)
    )
    return (
        f'<div class="slider" style="--count: {len(labels)}"><b>{escape(name)}</b><div>'
        f'<input type="range" aria-label="{escape(name)}" max="{len(labels) - 1}" '
        f'value="{chosen}" autocomplete="off" disabled><div class="ticks">{ticks}</div></div></div>'
    )
