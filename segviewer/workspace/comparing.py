"""What can be compared: the present settings, pins, and each method on the present source."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from segviewer.api import segment
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Image, Points, Source
from segviewer.document.inputs import Inputs
from segviewer.evaluation.assessment import assess, assess_finished
from segviewer.evaluation.parting import parting_text
from segviewer.evaluation.score_names import MEASURES, OWN_SCORES, score_text
from segviewer.features.obstacles import without_obstacles
from segviewer.io.inputs import load_source
from segviewer.methods.own.run import OwnStep
from segviewer.methods.steps import Step
from segviewer.settings.declaration import declared
from segviewer.settings.differences import differences
from segviewer.settings.methods import Method
from segviewer.settings.own import OwnMethod
from segviewer.settings.registry import methods
from segviewer.settings.whole import Settings
from segviewer.tuning.reports import value_text
from segviewer.views.snapshots import Snapshot, make_backdrop, make_snapshot
from segviewer.views.truth import load_truths
from segviewer.workspace.changes import fresh_method, with_method
from segviewer.workspace.draft import Draft

THREE_METHODS = ("kmeans", "meanshift", "ncut")
_WARM_UP_SIDE = 24


class Subject(NamedTuple):
    inputs: Inputs
    settings: Settings


@dataclass(frozen=True)
class Compared:
    snapshot: Snapshot
    seconds: float
    scores: dict[str, float] = field(repr=False)
    parting: str = ""  # Where the user's own method first differs from this one.


class OwnRun(NamedTuple):
    """The window's finished run of the user's own method."""

    subject: Subject
    steps: Sequence[Step]
    seconds: float


def own_run(draft: Draft) -> OwnRun | None:
    if not isinstance(draft.settings.method, OwnMethod) or draft.run.result is None:
        return None
    return OwnRun(Subject(draft.inputs, draft.settings), draft.run.steps, draft.run.seconds)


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
        if model.is_teachable and name != settings.method.name:
            continue  # It has no model until it is chosen. A pin of it can be compared.
        other = settings
        if name != settings.method.name and draft.source is not None:
            other = without_obstacles(
                draft.source,
                with_method(settings, _counterpart(name, draft)),
            )
        found[name] = model.title, Subject(inputs, other)
    return found


def _counterpart(name: str, draft: Draft) -> Method:
    """Beside the user's own method, another takes its like-named arguments and its start."""
    own, method = draft.settings.method, fresh_method(name, draft.settings, draft.source)
    if not isinstance(own, OwnMethod):
        return method
    for parameter in declared(type(own)).keys() & declared(type(method)).keys():
        with suppress(Error):
            method = method.replace(**{parameter: vars(own)[parameter]})
    first = draft.run.steps[0] if draft.run.steps else None
    if isinstance(first, OwnStep) and first.centers is not None:
        with suppress(Error):
            method = method.starting_from(first.centers)
    return method


def likest_method(method: Method) -> str:
    """Return the main method to compare one with: another, with the most parameters in common."""
    own = declared(type(method)).keys() if isinstance(method, OwnMethod) else set()
    others = (name for name in THREE_METHODS if name != method.name)
    return max(others, key=lambda name: len(own & declared(methods()[name]).keys()))


def run_subject(
    subject: Subject, files: Cache, earlier: Snapshot | None, own: OwnRun | None
) -> Compared:
    """Every stage is computed afresh, so that times are comparable."""
    source, settings = load_source(subject.inputs, files), subject.settings
    truths, parting = load_truths(subject.inputs.truth, source, files), ""
    if own and own.subject == subject:  # Run again, it might draw other random numbers.
        done = assess_finished(own.steps, own.seconds, truths, Cache())
    else:
        with suppress(Error):  # Or the time would include loading the method's code.
            segment(_corner(source), settings)
        done = assess(source, settings, truths, Cache())
        if own and own.subject.inputs == subject.inputs:
            titles = own.subject.settings.method.title, settings.method.title
            parting = parting_text(own.steps, done.steps, titles)
    snapshot = make_snapshot(done.steps[-1], make_backdrop(source, settings.levels), earlier)
    return Compared(snapshot, done.seconds, done.scores, parting)


def _corner(source: Source) -> Source:
    if isinstance(source, Points):
        return Points(source.coordinates[:_WARM_UP_SIDE])
    return Image(source.pixels[:_WARM_UP_SIDE, :_WARM_UP_SIDE], rgb=source.rgb)


def settings_rows(each: Sequence[Subject]) -> list[list[str]]:
    rows = [
        [label, *("" if value is ... else value_text(value) for value in values)]
        for label, values in differences([one.settings for one in each]).items()
    ]
    for part in ("strokes", "corrections", "region", "dots"):
        if len({getattr(one.inputs, part) for one in each}) > 1:
            rows.append([part.capitalize(), *(str(len(getattr(o.inputs, part))) for o in each)])
    return rows or [["No differences", *[""] * len(each)]]


def score_rows(each: Sequence[Compared | None]) -> list[list[str]]:
    rows = [
        ["Segments", *(f"{one.snapshot.count:,}" if one else "" for one in each)],
        ["Time", *(f"{1000 * one.seconds:,.0f} ms" if one else "" for one in each)],
    ]
    spaces = {(one.snapshot.tokens.count, one.snapshot.space.axes) for one in each if one}
    for name, measure in MEASURES.items():
        caution = " (unlike spaces)" * (name in OWN_SCORES and len(spaces) > 1)
        if any(texts := [score_text(one.scores.get(name)) if one else "" for one in each]):
            rows.append([measure.heading + caution, *texts])
    return rows
