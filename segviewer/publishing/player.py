"""Runs as the element that `resources/page/player.js` plays."""

import base64
import gzip
import json
from collections.abc import Sequence
from html import escape

import numpy as np

from segviewer.core.resources import resource
from segviewer.document.view import View
from segviewer.publishing.panels import Easel
from segviewer.publishing.recording import Json, Recorder, Show, wishes_of
from segviewer.publishing.svg import svg_element, webp_address
from segviewer.views.original import NEXT_FRAME, draw_original, next_frame
from segviewer.views.sight import Sight

_MOST_MOMENTS = 130


def page_file(name: str) -> str:
    return resource("page", name).read_text("utf-8")


def player_html(show: Show, most_bytes: float) -> str:
    """Record the moments that matter most, until there are enough or they fill `most_bytes`.

    The opening moment is also written out as it stands, for a reader with no scripts.
    """
    recorder = Recorder(show)
    (_, first), *others = wishes_of(show)
    poster = recorder.record(show.chosen, first, is_staged=True)
    views = "".join(
        _view(easel, view, recorder.pool, show.takes[show.chosen].ending)
        for easel, view in zip(show.easels, poster["views"], strict=True)
    )
    most_bytes -= len(views)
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
    notes = "".join(
        f"<div>{''.join(recorder.pool[piece] for piece in note)}</div>" for note in poster["notes"]
    )
    return (
        f'<segviewer-player{" autoplay" * show.plays} data-recording="{recording}">'
        f'<div class="views">{views}</div>'
        f"{_timeline(poster['caption']) if show.has_timeline or show.plays else ''}"
        f"{_slider(show.slider, [take['label'] for take in takes], chosen)}"
        f'<div class="notes">{notes}</div></segviewer-player>'
    )


def _view(easel: Easel, view: Json, pool: Sequence[str], ending: Sight) -> str:
    picture = f'<img alt="" src="{pool[view["picture"]]}">' if "picture" in view else ""
    marks = "".join(pool[layer] for layer in view["layers"].values())
    name = f'role="img" aria-label="{escape(easel.title)}"'
    switch, original = _original(easel, ending) if easel.shows_image else ("", "")
    return (
        f'<figure class="view" style="--width: {easel.size[0]}">'
        f"<figcaption>{escape(easel.title)}{switch}</figcaption>"
        f'<div class="panel"><div class="pictures">{picture}</div>{original}'
        f"{svg_element(f'<g>{marks}</g><g></g><g></g>', easel.size, name)}</div>"
        f"<small>{escape(view['caption'])}</small></figure>"
    )


def _original(easel: Easel, sight: Sight) -> tuple[str, str]:
    """Return a switch, and the bare image that it shows. A pair of frames take turns."""
    is_on_show = sight.view.image == "original"
    modes = {} if is_on_show else {"original": "original"}
    if next_frame(sight.snapshot) is not None:
        modes[NEXT_FRAME] = "second" if is_on_show else "original second"
    images = ""
    for mode, classes in modes.items():
        view = View(image=mode, contrast=sight.view.contrast)
        pixels = easel.panel(Sight(sight.snapshot, view), draw_original).pixels
        assert pixels is not None
        images += f'<img class="{classes}" alt="" src="{webp_address(pixels)}">'
    switch = '<label><input type="checkbox" autocomplete="off">Original</label>'
    return "" if is_on_show else switch, images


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
