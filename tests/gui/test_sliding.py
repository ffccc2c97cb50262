"""What the window shows while a slider is moved faster than runs can follow."""

import threading
from types import SimpleNamespace

import numpy as np
import pytest

import segviewer as sv
from segviewer.workspace.running import runner, workers
from segviewer.workspace.running.workers import Workers


@pytest.fixture
def held(launch, stripes, monkeypatch):
    """A window whose runs wait for `go`. `begun` has the K of each, and `shown` of each picture."""
    ui, perform = launch(stripes, sv.KMeans(k=2)), runner.perform
    held = SimpleNamespace(ui=ui, go=threading.Event(), begun=[], shown=[], failing=None)

    def when_let_go(document, *others):
        held.begun.append(document.settings.method.k)
        assert held.go.wait(60)
        if held.begun[-1] == held.failing:
            raise sv.Error("no")
        return perform(document, *others)

    def note():
        if (result := ui.workspace.viewer.snapshot.step.result) and len(result.centers) > 2:
            held.shown.append(len(result.centers))

    monkeypatch.setattr(runner, "perform", when_let_go)
    monkeypatch.setattr(runner, "_LONGEST_WAIT_SECONDS", 60)
    ui.workspace.draft.runner._are_quick = True  # Whatever the first run took.
    ui.workspace.viewer.changed.connect(note)
    yield held
    held.go.set()


def drag(held, values):
    for k in values:
        held.ui.row("k").slider.setValue(k)


def test_a_drag_shows_the_run_under_way_and_then_the_newest(held, stripes):
    drag(held, [3, 4, 5, 6])
    assert held.ui.window.result is None and held.ui.row("k").box.value() == 6
    held.go.set()
    held.ui.window.wait()
    assert held.begun == [3, 6] and list(dict.fromkeys(held.shown)) == [3, 6]
    assert np.array_equal(held.ui.window.result.labels, sv.segment(stripes, sv.KMeans(k=6)).labels)
    assert held.ui.workspace.draft.run.steps[0].centers.shape[0] == 6


def test_a_slow_run_is_not_waited_for(held, monkeypatch, qtbot):
    drag(held, [3, 4])
    monkeypatch.setattr(runner, "_LONGEST_WAIT_SECONDS", 0)
    qtbot.waitUntil(lambda: held.ui.workspace.draft.runner._held is None)
    held.go.set()
    held.ui.window.wait()
    assert set(held.shown) == {4}


def test_the_failure_of_a_value_that_was_passed_is_not_reported(held):
    held.failing = 3
    drag(held, [3, 4])
    held.go.set()
    held.ui.window.wait()
    assert held.ui.workspace.draft.run.error is None and set(held.shown) == {4}


def test_another_kind_of_edit_does_not_wait(held):
    drag(held, [3, 4])
    held.ui.workspace.draft.set_settings(sv.Settings(method=sv.KMeans(k=5)))
    held.go.set()
    held.ui.window.wait()
    assert set(held.shown) == {5}


def test_the_original_is_not_drawn_again_but_knows_the_new_segments(launch, stripes):
    ui = launch(np.tile(stripes, (1, 2, 1)), sv.KMeans(k=2))
    original = ui.window.source_pane.original
    rasters = original.drawing.rasters
    ui.row("k").slider.setValue(3)
    ui.window.wait()
    assert original.drawing.rasters is rasters
    assert original.drawing.sight.snapshot.step.result is ui.window.result


@pytest.mark.parametrize("delay", [0, 60])
def test_what_is_unhurried_answers_once_when_the_work_is_done_or_it_is_due(delay, monkeypatch):
    monkeypatch.setattr(workers, "_LONGEST_DELAY_SECONDS", delay)
    team, go, calls = Workers(print), threading.Event(), []
    listener, worker = team.unhurried(lambda: calls.append(1)), team.add("queue")
    team.put_pictures_first()
    worker.call(lambda: go.wait(60), lambda _: None)
    listener(), listener()
    assert not calls
    team.poll()
    assert len(calls) == (delay == 0)
    go.set()
    worker.finish()
    team.poll()
    assert calls == [1] and not team.busy
    listener()
    assert calls == [1, 1]
