"""What can be compared: the present settings, pins, and each method on the present source."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Image, Points, Source
from segviewer.document.inputs import Inputs
from segviewer.evaluation.assessment import assess
from segviewer.evaluation.score_names import MEASURES, OWN_SCORES, score_text
from segviewer.features.obstacles import without_obstacles
from segviewer.io.inputs import load_source
from segviewer.pipeline import segment
from segviewer.settings.differences import differences
from segviewer.settings.registry import methods
from segviewer.settings.whole import Settings
from segviewer.tuning.reports import value_text
from segviewer.views.frames import Frame, make_backdrop, make_frame
from segviewer.views.truth import load_truths
from segviewer.workspace.changes import fresh_method
from segviewer.workspace.draft import Draft

THREE_METHODS = ("kmeans", "meanshift", "ncut")
_WARM_UP_SIDE = 24


class Subject(NamedTuple):
    inputs: Inputs
    settings: Settings


@dataclass(frozen=True)
class Compared:
    frame: Frame
    seconds: float
    scores: dict[str, float] = field(repr=False)


def pin_key(index: int) -> str:
    return f"pin {index}"


def subjects(draft: Draft) -> dict[str, tuple[str, Subject]]:
    """Return each thing on offer, by key, with its title."""
    inputs, settings = draft.inputs, draft.settings
    found = {"current": (f"Current: {settings.method.title}", Subject(inputs, settings))}
    for index, pin in enumerate(draft.document.pins):
        # Truth that was loaded after a pin was made scores the pin too.
        same_image = pin.inputs.image == inputs.image and inputs.truth is not None
        own = pin.inputs.replace(truth=inputs.truth) if same_image else pin.inputs
        title = f"Pin {index + 1}: {pin.settings.method.title}"
        found[pin_key(index)] = title, Subject(own, pin.settings)
    for name, model in methods().items():
        other = settings
        if name != settings.method.name and draft.source is not None:
            other = without_obstacles(
                draft.source,
                settings.replace(method=fresh_method(name, settings, draft.source)),
            )
        found[name] = model.title, Subject(inputs, other)
    return found


def run_subject(subject: Subject, files: Cache, earlier: Frame | None) -> Compared:
    """Every stage is computed afresh, so that times are comparable."""
    source, settings = load_source(subject.inputs, files), subject.settings
    with suppress(Error):  # Or the time would include loading the method's code.
        segment(_corner(source), settings)
    done = assess(source, settings, load_truths(subject.inputs.truth, source, files), Cache())
    frame = make_frame(done.last_step, make_backdrop(source, settings.levels), earlier)
    return Compared(frame, done.seconds, done.scores)


def _corner(source: Source) -> Source:
    if isinstance(source, Points):
        return Points(source.coordinates[:_WARM_UP_SIDE])
    return Image(source.pixels[:_WARM_UP_SIDE, :_WARM_UP_SIDE], rgb=source.rgb)


def settings_rows(each: Sequence[Subject]) -> list[list[str]]:
    rows = [
        [label, *("" if value is ... else value_text(value) for value in values)]
        for label, values in differences([one.settings for one in each]).items()
    ]
    for part in ("strokes", "region", "dots"):
        if len({getattr(one.inputs, part) for one in each}) > 1:
            rows.append([part.capitalize(), *(str(len(getattr(o.inputs, part))) for o in each)])
    return rows or [["No differences", *[""] * len(each)]]


def score_rows(each: Sequence[Compared | None]) -> list[list[str]]:
    rows = [
        ["Segments", *(f"{one.frame.count:,}" if one else "" for one in each)],
        ["Time", *(f"{1000 * one.seconds:,.0f} ms" if one else "" for one in each)],
    ]
    spaces = {(one.frame.tokens.count, one.frame.space.axes) for one in each if one}
    for name, measure in MEASURES.items():
        caution = " (unlike spaces)" * (name in OWN_SCORES and len(spaces) > 1)
        if any(texts := [score_text(one.scores.get(name)) if one else "" for one in each]):
            rows.append([measure.heading + caution, *texts])
    return rows
