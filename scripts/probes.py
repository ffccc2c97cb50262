"""Measurements that need a fresh process. benchmark_window.py runs them, and reads their JSON.

They use only what earlier releases have too, so that one of those can be measured in the same run.
Nothing heavy is imported at the top, since starting is among the things that are timed.
"""

import json
import operator
import os
import runpy
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any, NoReturn

_SLIDER_MOVES, _DRAG_MOVES = 9, 120


def answer(value: object) -> NoReturn:
    print(json.dumps(value), flush=True)
    os._exit(0)


def until(is_done: Callable[[], object], start: float) -> tuple[float, float]:
    """Run the event loop until something holds. Return the time taken, and the worst stall."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    loop, ticks = QEventLoop(), [start]
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)

    def tick() -> None:
        ticks.append(time.perf_counter())
        if is_done():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return ticks[-1] - start, max(later - earlier for earlier, later in pairwise(ticks))


def shown_snapshot(window: Any) -> Any:
    """Return what the image is drawn from, if anything. It is a sight's first field."""
    drawing = window.source_pane.canvas.drawing
    return drawing and next(iter(vars(drawing.sight).values()))


def shown_result(window: Any) -> object:
    """Return the result that the image is drawn with, if it is drawn with one."""
    snapshot = shown_snapshot(window)
    return snapshot and snapshot.step.result


def opened(file: str | Path) -> Any:
    from segviewer.gui.app import new_window

    window = new_window()
    window.files.open_path(Path(file))
    window.show()
    window.wait()
    return window


def launching(*words: str) -> None:
    """When the window is up, when it shows a finished run, and the CPU time by then."""
    from PySide6.QtWidgets import QMainWindow

    show = QMainWindow.show

    def watch(window: Any) -> None:
        show(window)
        times = []

        def is_drawn_from_result() -> bool:
            """The welcome plays from its first step, so any step of the finished run will do."""
            return bool(getattr(shown_snapshot(window), "ending", shown_result(window)))

        for has_come in window.isVisible, lambda: shown_result(window) or is_drawn_from_result():
            until(has_come, 0)
            times.append(time.time())
        answer([*times, time.process_time()])

    QMainWindow.show = watch  # type: ignore[method-assign]
    sys.argv[1:] = words
    runpy.run_module("segviewer", run_name="__main__")


def opening(array_file: str) -> None:
    """The time in `sv.view` itself, then to the result, and the worst stall until all is idle."""
    import numpy as np
    from PySide6.QtWidgets import QApplication

    import segviewer as sv

    pixels, _app, view = np.load(array_file), QApplication([]), sv.view
    start = time.perf_counter()
    window = view(pixels)
    returned = time.perf_counter()
    took, stall = until(lambda: window.result and shown_result(window) is window.result, returned)
    later_stall = until(lambda: not window.workspace.workers.busy, time.perf_counter())[1]
    answer([returned - start, took, max(stall, later_stall)])


def cutting(file: str) -> None:
    """The time that a k-way cut into 500 regions takes, and the worst stall on the way."""
    import segviewer as sv

    window = opened(file)
    draft: Any = getattr(window.workspace, "draft", window.workspace)
    draft.set_settings(sv.Settings(method=sv.NormalizedCut()))
    window.wait()
    method, start = sv.NormalizedCut(mode="k-way", regions=500), time.perf_counter()
    draft.set_settings(sv.Settings(method=method, tokens=sv.Superpixels(count=3500)))
    answer(until(lambda: not window.workspace.workers.busy, start))


def scoring(array_file: str) -> None:
    """The least times to score a few regions, and then speckled clusters, against regions."""
    import numpy as np

    import segviewer as sv

    pixels, times = np.load(array_file), []
    truth = sv.segment(pixels, sv.NormalizedCut(regions=14)).labels
    for method in sv.NormalizedCut(), sv.KMeans():
        work = partial(sv.score, sv.segment(pixels, method).labels, truth)
        times.append(min(timeit.repeat(work, number=1, repeat=3)))
    answer(times)


def sliding(file: str, sliders: str) -> None:
    """For each method, the median times from a key to the new image, and to both pictures."""
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    import segviewer as sv

    view = import_module("pyqtgraph").GraphicsView
    paint, painted = view.paintEvent, dict[tuple[object, object], float]()

    def paint_and_note(canvas: Any, event: Any) -> None:
        paint(canvas, event)
        if getattr(canvas, "drawing", None):
            result = next(iter(vars(canvas.drawing.sight).values())).step.result
            painted.setdefault((canvas, result), time.perf_counter())

    view.paintEvent = paint_and_note
    window, medians = opened(file), []
    canvases = window.source_pane.canvas, window.space_pane.canvas
    for method, name in json.loads(sliders):
        draft: Any = getattr(window.workspace, "draft", window.workspace)
        draft.set_settings(sv.Settings(method=method))
        times = []
        for _ in range(_SLIDER_MOVES):
            window.wait()
            slider, start = window.panel.row_for(name).slider, time.perf_counter()
            QTest.keyClick(slider or window, Qt.Key.Key_Right)
            until(lambda: all((one, window.result or 0) in painted for one in canvases), start)
            each = [painted[one, window.result] - start for one in canvases]
            times.append((each[0], max(each)))
        medians += [median(column) for column in zip(*times, strict=True)]
    answer(medians)


def dragging(file: str, sliders: str) -> None:
    """For each method, the seconds between new results while its slider moves 60 times a second."""
    from PySide6.QtCore import Qt, QTimer

    window, gaps = opened(file), []
    draft: Any = getattr(window.workspace, "draft", window.workspace)
    shown: set[object] = set()
    window.source_pane.canvas.drawn.connect(lambda: shown.add(shown_result(window)))
    for method, name in json.loads(sliders):
        draft.set_settings(draft.settings.replace(method=method))
        window.wait()
        slider, timer = (
            window.panel.row_for(name).slider,
            QTimer(timerType=Qt.TimerType.PreciseTimer),
        )
        reach = max(8, slider.maximum() // 7)
        places = [slider.value() + abs(move % (2 * reach) - reach) for move in range(_DRAG_MOVES)]
        timer.timeout.connect(partial(_move_on, slider, places))
        shown.clear()
        timer.start(16)
        took = until(partial(operator.not_, places), time.perf_counter())[0]
        timer.stop()
        gaps.append(took / max(len(shown - {None}), 1))
    answer(gaps)


def _move_on(slider: Any, places: list[int]) -> None:
    if places:
        slider.setValue(places.pop())


def first_uses(file: str) -> None:
    """For each method and preset, the seconds that its first use spends compiling."""
    from numba.core import event

    import segviewer as sv
    from segviewer.settings.presets import preset_names

    uses = {
        name: sv.Settings().replace(method={"name": name})
        for name in ("kmeans", "meanshift", "ncut")
    }
    uses["mincut"] = sv.Settings(method=sv.MinCut())
    uses["joint"] = sv.Settings(method=sv.MeanShift(spatial_bandwidth=8))
    uses |= {name: sv.preset(name) for name in preset_names()}
    waits = {}
    for name, settings in uses.items():
        if not dict(settings.features).get("learned"):
            waits[name] = 0.0
            with event.install_timer("numba:compile", partial(waits.__setitem__, name)):
                sv.segment(file, settings)
    answer(waits)


if __name__ == "__main__":
    probes: list[Callable[..., None]] = [
        launching,
        opening,
        cutting,
        scoring,
        sliding,
        dragging,
        first_uses,
    ]
    {probe.__name__: probe for probe in probes}[sys.argv[1]](*sys.argv[2:])
