"""Times the window through real events, and how the methods scale. Linux only.

python scripts/benchmark_window.py PHOTOGRAPH [JOB ...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import PIL.Image
from bsds import enlarged
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

import segviewer as sv
from segviewer.gui.app import new_window
from segviewer.gui.window import Window

LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
SLIDERS: dict[str, tuple[Any, str]] = {
    "k-means": (sv.KMeans(), "k"),
    "Mean shift": (sv.MeanShift(bandwidth=8), "bandwidth"),
    "Joint mean shift": (sv.MeanShift(bandwidth=7, spatial_bandwidth=8), "bandwidth"),
    "Normalized cut": (sv.NormalizedCut(), "sigma_color"),
    "Minimum cut": (sv.MinCut(), "regions"),
}
SCALING = """
import sys, time, numpy, segviewer as sv
pixels, method = numpy.load(sys.argv[1]), eval("sv." + sys.argv[2])
sv.segment(pixels[:400, :400], method)
start = time.perf_counter()
sv.segment(pixels, method)
peak = 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
print(time.perf_counter() - start, peak)
"""
STARTING = """
import os, time
from segviewer.cli import main
from segviewer.gui.panes import canvas
from segviewer.gui import window
window.Window.paintEvent = lambda *_: print(time.time(), flush=True)
receive = canvas.Canvas._receive
def received(self, drawing, painted):
    receive(self, drawing, painted)
    if drawing.sight.frame.step.result and drawing.projection is None:
        print(time.time(), flush=True)
        os._exit(0)
canvas.Canvas._receive = received
main([])
"""


def until(is_done: Callable[[], object], start: float) -> tuple[float, float]:
    """Run the event loop until something holds. Return the time taken, and the worst stall."""
    loop, timer, ticks = (
        QEventLoop(),
        QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer),
        [start],
    )

    def tick() -> None:
        ticks.append(time.perf_counter())
        if is_done():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return ticks[-1] - start, float(np.diff(ticks).max())


def opened(file: Path) -> Window:
    window = new_window()
    window.files.open_path(file)
    window.show()
    window.wait()
    return window


def slide(window: Window, name: str, key: Qt.Key) -> tuple[float, float, float]:
    """Return the times to the first new segments and to the last, and the worst stall."""
    canvas, workspace, start = window.source_pane.canvas, window.workspace, time.perf_counter()
    earlier = workspace.viewer.frame
    QTest.keyClick(window.panel.row_for(name).slider or window, key)
    first, stall = until(
        lambda: (
            (d := canvas.drawing) and d.sight.frame is not earlier and d.sight.frame.step.result
        ),
        start,
    )
    waited = time.perf_counter()
    later_stall = until(lambda: not workspace.workers.busy, waited)[1]
    return first, time.perf_counter() - start, max(stall, later_stall)


def sliders(small: Path, large: Path) -> None:
    print("| Slider | 0.15 MP | 12 MP: preview | 12 MP: finished | Worst stall |")
    print("|---" * 5 + "|")
    windows = opened(small), opened(large)
    for title, (method, name) in SLIDERS.items():
        runs = []
        for window, moves in zip(windows, (9, 3), strict=True):
            window.workspace.draft.set_settings(sv.Settings(method=method))
            window.wait()
            runs.append([slide(window, name, Qt.Key.Key_Right) for _ in range(moves)])
        first, (preview, last, _) = median(run[0] for run in runs[0]), np.median(runs[1], axis=0)
        times = first, preview, last, max(run[2] for run in runs[1])
        print(f"| {title} | {' | '.join(f'{1000 * took:,.0f} ms' for took in times)} |", flush=True)


def pointing(_: Path, large: Path) -> None:
    window = opened(large)
    workspace, canvases = window.workspace, (window.source_pane.canvas, window.space_pane.canvas)
    window.tools.tools["lasso"].trigger()
    print("| On 12 MP | Hover | Lasso |\n|---|---|---|")
    for canvas, other in (canvases, canvases[::-1]):
        target: QWidget = canvas.viewport()
        hovers, lassos = [], []
        for shift in range(7):
            centre, start = target.rect().center() + QPoint(shift, shift), time.perf_counter()
            QTest.mouseMove(target, centre)
            other.repaint()
            hovers.append(time.perf_counter() - start)
            QTest.mousePress(target, LEFT, NO_KEY, centre - QPoint(60, 60))
            for corner in QPoint(60, -60), QPoint(60, 60), QPoint(-60, 60):
                QTest.mouseMove(target, centre + corner)
            earlier, start = workspace.viewer.selection, time.perf_counter()
            QTest.mouseRelease(target, LEFT, NO_KEY, centre + corner)

            def is_lit(drawn: Any = other, before: object = earlier) -> bool:
                return drawn.drawing.sight.selection is not before

            lassos.append(until(is_lit, start)[0])
            window.wait()
        hover, lasso = 1000 * median(hovers), 1000 * median(lassos)
        print(f"| {canvas.accessibleName()} | {hover:.0f} ms | {lasso:.0f} ms |")


def playing(small: Path, large: Path) -> None:
    print("| Play, frames a second in the slower view | 0.15 MP | 12 MP |\n|---|---|---|")
    windows = opened(small), opened(large)
    for title, (method, _) in SLIDERS.items():
        cells = []
        for window in windows:
            window.workspace.draft.set_settings(sv.Settings(method=method))
            window.wait()
            play(window)  # Kernels are loaded, and formulas typeset.
            rate, gap = play(window)
            cells.append(f"{rate:.0f} (longest gap {1000 * gap:.0f} ms)")
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


class Painted(QObject):
    """Notes when each moment of a run is first painted on a canvas."""

    def __init__(self, canvas: Any) -> None:
        super().__init__()
        self.times: dict[object, float] = {}
        self._canvas = canvas
        canvas.viewport().installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            sight = self._canvas.drawing.sight
            self.times.setdefault((id(sight.frame.step), sight.phase), time.perf_counter())
        return False


def play(window: Window) -> tuple[float, float]:
    """Play a whole run. Return the slower view's painted frames a second, and its longest gap."""
    views = Painted(window.source_pane.canvas), Painted(window.space_pane.canvas)
    window.timeline.play.trigger()
    took = until(lambda: not window.timeline.is_playing, time.perf_counter())[0]
    times = min((list(view.times.values()) for view in views), key=len)
    window.wait()
    return len(times) / took, float(np.diff(times).max())


def python(*words: object, **environment: str) -> tuple[float, list[str]]:
    """Return when a Python process was started, and the words that it printed."""
    start, command = time.time(), [sys.executable, *map(str, words)]
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=True
    )
    return start, done.stdout.split()


def starting(small: Path, _: Path) -> None:
    print("| Start | Time |\n|---|---|")
    commands: dict[str, list[object]] = {
        "--help": ["--help"],
        "segment": ["segment", small, "--out", small.with_name("out.png")],
    }
    for title, words in commands.items():
        times = [-python("-m", "segviewer", *words)[0] + time.time() for _ in range(5)]
        print(f"| `segviewer {title}` | {median(times):.2f} s |")
    for title in ("First launch", "Later launches"):
        start, printed = python("-c", STARTING, NUMBA_CACHE_DIR=str(small.with_name("kernels")))
        up, segmented = (float(printed[index]) - start for index in (0, -1))
        print(f"| {title} | up in {up:.1f} s, segmented in {segmented:.1f} s |")


def scaling(small: Path, _: Path) -> None:
    files = [small.with_name(f"{size}.npy") for size in (1.2, 12)]
    for file in files:
        np.save(file, enlarged(sv.read_image(small).pixels, float(file.stem)))
    print("| Method | 1.2 MP | 12 MP | Ratio | Peak memory |\n|---|---|---|---|---|")
    for title, (method, _name) in SLIDERS.items():
        (little, _peak), (took, peak) = (
            map(float, python("-c", SCALING, file, repr(method))[1]) for file in files
        )
        times = f"{little:.2f} s | {took:.2f} s | {took / little:.1f}"
        print(f"| {title} | {times} | {peak / 1e9:.2f} GB |", flush=True)


@contextmanager
def small_and_large(photograph: Path) -> Iterator[tuple[Path, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder  # Keeps these files out of the recent ones.
        small, large = Path(folder, "small.png"), Path(folder, "large.jpg")
        pixels = sv.read_image(photograph).pixels
        PIL.Image.fromarray(pixels).save(small)
        PIL.Image.fromarray(enlarged(pixels, 12)).save(large, quality=92)
        yield small, large


JOBS = {job.__name__: job for job in (scaling, starting, sliders, pointing, playing)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photograph", type=Path, help="of about 0.15 megapixels")
    parser.add_argument("jobs", nargs="*", help=f"some of {', '.join(JOBS)}; by default all")
    arguments = parser.parse_args()
    with small_and_large(arguments.photograph) as (small, large):
        for name in arguments.jobs or JOBS:
            JOBS[name](small, large)
            print()


if __name__ == "__main__":
    main()
