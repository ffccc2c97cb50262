"""Results and runs as a notebook shows them."""

from __future__ import annotations  # So that help() shows the aliases by name.

from dataclasses import dataclass, field
from html import escape
from types import EllipsisType

from segviewer.api import MethodLike, SourceLike, as_settings, as_source
from segviewer.core.cache import Cache
from segviewer.features.scene import build_scene
from segviewer.features.space import build_space
from segviewer.methods.steps import Result, Step
from segviewer.pipeline import run
from segviewer.publishing.notes import segments_html, summary_html
from segviewer.publishing.panels import easels_for
from segviewer.publishing.player import page_file, player_html
from segviewer.publishing.recording import Show
from segviewer.publishing.svg import data_address
from segviewer.publishing.takes import Take
from segviewer.settings.features import Features
from segviewer.settings.merging import Merging
from segviewer.settings.tokens import AnyTokens
from segviewer.views.segment_table import segment_table
from segviewer.views.sight import Sight
from segviewer.views.snapshots import make_backdrop, make_snapshot

_MOST_BYTES = 3_000_000  # A notebook's file keeps every output.
_PICTURE_STYLE = "max-width: 100%; margin: 4px; vertical-align: middle"
_PLAIN_TEXT = "tex2jax_ignore mathjax_ignore"  # Or Jupyter would typeset what lies between two $.


@dataclass(frozen=True, eq=False)
class Playback:
    """A recorded run, as `play` returns it. A notebook shows it as a player.

    Attributes
    ----------
    result : Result
        What the run came to.
    html : str
        The player, with its style and script, which any web page can hold.

    Examples
    --------
    >>> sv.play(sv.Points([1, 3, 11]), sv.KMeans(centers=[[0], [9]])).result.labels.tolist()
    [1, 1, 2]
    """

    result: Result
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html


def play(
    source: SourceLike | Result,
    method: MethodLike = None,
    *,
    tokens: AnyTokens | None = None,
    features: Features | None = None,
    merging: Merging | EllipsisType | None = ...,
) -> Playback:
    """Run a method, and record its steps for a notebook to play. It needs no display.

    Parameters
    ----------
    source : Image, Points, path, array or Result
        What to segment. A result brings its source and its settings.
    method, tokens, features, merging : optional
        As for `segment`. Each yield of your own generator is a step.

    Returns
    -------
    Playback
        End a cell with it to see the two pictures, with a timeline and each step's equations.

    Examples
    --------
    >>> def halves(points):
    ...     yield points[:, 0] > points[:, 0].mean()
    >>> sv.play([[0, 0, 0, 255]], halves).result.labels.tolist()
    [[1, 1, 1, 2]]
    """
    if isinstance(source, Result):
        method = source.settings if method is None else method
        source = source.source
    steps = list(run(as_source(source), as_settings(method, tokens, features, merging), Cache()))
    ending, result = _ending(steps[-1]), steps[-1].result
    assert result is not None
    player = player_html(Show([Take(steps, ending)], easels_for(ending), plays=True), _MOST_BYTES)
    style, script = page_file("player.css"), page_file("player.js")
    return Playback(
        result,
        f'<div class="{_PLAIN_TEXT}"><style>{style}</style>{player}<script>{script}</script></div>',
    )


def result_html(result: Result) -> str:
    """Return both pictures and the table, with no script, so that any viewer shows them.

    A result does not keep its feature space, which is large, so that is made again.
    """
    scene = build_scene(result.source, result.settings, Cache())
    space = build_space(scene, result.settings.features)
    sight = _ending(Step(text="", space=space, result=result))
    pictures = "".join(
        f'<img alt="{easel.title}" width="{easel.size[0]}" style="{_PICTURE_STYLE}" '
        f'src="{data_address("image/svg+xml", easel.panel(sight).svg().encode())}">'
        for easel in easels_for(sight)
    )
    summary = f"<b>{escape(result.settings.method.title)}</b> · {summary_html(sight.snapshot)}"
    table = segments_html(segment_table(sight, by_object=True))
    return f'<div class="{_PLAIN_TEXT}"><p>{summary}</p><div>{pictures}</div>{table}</div>'


def _ending(step: Step) -> Sight:
    scene = step.space.scene
    return Sight(make_snapshot(step, make_backdrop(scene.source, scene.settings.levels)))
