"""Runs a lesson's step at each stop of its slider, and says what its player shows."""

from dataclasses import replace
from functools import partial

from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.document.document import Document
from segviewer.document.inputs import Picture
from segviewer.io.lessons import LessonStep, Script
from segviewer.methods.steps import Step
from segviewer.publishing.notes import (
    Note,
    explanation,
    scores_html,
    segments_html,
    summary_html,
    table_html,
)
from segviewer.publishing.panels import easels_for
from segviewer.publishing.recording import Show
from segviewer.publishing.sliders import main_slider
from segviewer.publishing.takes import Take
from segviewer.views.disagreement import draw_scored
from segviewer.views.segment_table import segment_table
from segviewer.views.selection import combined
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Snapshot
from segviewer.views.truth import truth_scores
from segviewer.views.two_tokens import HEADINGS, compare_pair
from segviewer.workspace.lessons import focus_of, selected_by
from segviewer.workspace.running.runs import perform


def step_show(step: LessonStep, files: Cache) -> Show:
    script, document, cache = step.script, step.document, Cache()
    main = _take(script, document, files, cache, None)
    final = main.ending.snapshot
    assert final.step.result is not None
    slider, takes = main_slider(script, document.settings, final.step.result), []
    for label, settings in slider.stops.items():
        if label == slider.own:
            takes.append(replace(main, label=label))
            continue
        try:
            take = _take(script, replace(document, settings=settings), files, cache, final)
        except Error:  # The window would refuse this value too.
            continue
        takes.append(replace(take, label=label))
    truth = document.inputs.truth
    return Show(
        takes,
        easels_for(main.ending, script.shows, partial(draw_scored, truth=truth, files=files)),
        chosen=[take.label for take in takes].index(slider.own),
        opening=script.timeline,
        slider=slider.name,
        has_timeline="timeline" in script.shows,
        plays=script.plays,
        notes=partial(_notes, script, truth, files),
    )


def _take(
    script: Script, document: Document, files: Cache, cache: Cache, like: Snapshot | None
) -> Take:
    """Segments take the colours of those that they overlap in `like`."""
    *made, final = perform(document, files, cache, like.backdrop if like else None, like)
    assert isinstance(final, Snapshot)
    selection = None
    if script.selection:
        selection = combined(None, final.tokens, selected_by(script, final.tokens), "replace")
    ending = Sight(final, document.view, selection, focus_of(script, final))
    return Take([one for one in made if isinstance(one, Step)], ending)


def _notes(script: Script, truth: Picture | None, files: Cache, sight: Sight) -> list[Note]:
    notes, table = explanation(sight) if "equations" in script.shows else [], script.table
    if table == "pair" and len(sight.focus.pair) == 2:
        notes.insert(0, [table_html(HEADINGS, *compare_pair(sight))])
    elif table == "segments" and sight.snapshot.count:
        notes.append([segments_html(segment_table(sight, by_object=False))])
    has_status = "status" in script.shows
    if (has_status or table == "scores") and sight.snapshot.step.result and truth:
        notes.insert(0, [scores_html(truth_scores(sight, truth, files))])
    if has_status and sight.snapshot.step.result:
        notes.append([f'<p class="status">{summary_html(sight.snapshot)}</p>'])
    return notes
