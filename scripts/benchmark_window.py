"""Times what a person waits for, through real events. Linux only.

python scripts/benchmark_window.py PHOTOGRAPH [JOB ...] [--against CHECKOUT]

The usual jobs take about five minutes, and measure another release in the same run if asked.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import PIL.Image
from probes import opened, until
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

import segviewer as sv
from segviewer.gui.window import Window

HERE = Path(__file__).resolve().parent
CHECKOUTS = {"This": HERE.parent}
LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
SLIDERS: dict[str, tuple[Any, str]] = {
    "k-means": (sv.KMeans(), "k"),
    "Mean shift": (sv.MeanShift(bandwidth=8), "bandwidth"),
    "Joint mean shift": (sv.MeanShift(bandwidth=7, spatial_bandwidth=8), "bandwidth"),
    "Normalized cut": (sv.NormalizedCut(), "sigma_color"),
    "Minimum cut": (sv.MinCut(), "regions"),
}


def slide(window: Window, name: str, key: Qt.Key) -> tuple[float, float, float]:
    """Return the times to the first new segments and to the last, and the worst stall."""
    canvas, workspace, start = window.source_pane.canvas, window.workspace, time.perf_counter()
    earlier = workspace.viewer.snapshot
    QTest.keyClick(window.panel.row_for(name).slider or window, key)
    first, stall = until(
        lambda: (
            (d := canvas.drawing)
            and d.sight.snapshot is not earlier
            and d.sight.snapshot.step.result
        ),
        start,
    )
    waited = time.perf_counter()
    later_stall = until(lambda: not workspace.workers.busy, waited)[1]
    return first, time.perf_counter() - start, max(stall, later_stall)


def previews(_: Path, large: Path) -> None:
    print("| Slider, 12 MP | Preview | Finished | Worst stall |\n|---|---|---|---|")
    window = opened(large)
    for title, (method, name) in SLIDERS.items():
        window.workspace.draft.set_settings(sv.Settings(method=method))
        window.wait()
        runs = np.array([slide(window, name, Qt.Key.Key_Right) for _ in range(3)])
        times = *np.median(runs[:, :2], axis=0), runs[:, 2].max()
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
            self.times.setdefault((id(sight.snapshot.step), sight.phase), time.perf_counter())
        return False


def play(window: Window) -> tuple[float, float]:
    """Play a whole run. Return the slower view's painted frames a second, and its longest gap."""
    views = Painted(window.source_pane.canvas), Painted(window.space_pane.canvas)
    window.timeline.play.trigger()
    took = until(lambda: not window.timeline.is_playing, time.perf_counter())[0]
    times = min((list(view.times.values()) for view in views), key=len)
    window.wait()
    return len(times) / took, float(np.diff(times).max())


def python(checkout: Path, *words: object, **environment: str) -> str:
    """Run Python on a checkout, with its bytecode kept as an installed copy's is."""
    environment |= {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, *map(str, words)]
    done = subprocess.run(
        command, cwd=checkout, env=os.environ | environment, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def probe(checkout: Path, *words: object, **environment: str) -> Any:
    return json.loads(python(checkout, HERE / "probes.py", *words, **environment).splitlines()[-1])


def command_time(checkout: Path, *words: object, **environment: str) -> list[float]:
    start = time.perf_counter()
    python(checkout, "-m", "segviewer", *words, **environment)
    return [time.perf_counter() - start]


def launch_times(checkout: Path, *words: object, **environment: str) -> list[float]:
    start = time.time()
    up, segmented, _ = probe(checkout, "launching", *words, **environment)
    return [up - start, segmented - start]


def compare(titles: list[str], measure: Callable[[Path], list[float]], repeats: int = 3) -> None:
    """Print a row for each time that `measure` returns. The checkouts take turns."""
    runs = [[measure(checkout) for checkout in CHECKOUTS.values()] for _ in range(repeats)]
    for title, times in zip(titles, np.median(runs, axis=0).T, strict=True):
        cells = [f"{1000 * took:,.0f} ms" for took in times]
        cells += [f"{other / times[0]:.1f}×" if times[0] else "" for other in times[1:]]
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


def heading(title: str) -> None:
    columns = [title, *CHECKOUTS, *["Ratio"] * (len(CHECKOUTS) - 1)]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def starting(small: Path, _: Path) -> None:
    heading("Start")
    compare(["`segviewer --help`"], lambda checkout: command_time(checkout, "--help"))
    words = "segment", small, "--out", small.with_name("out.png")
    compare(["`segviewer segment`"], lambda checkout: command_time(checkout, *words), 11)
    compare(["Launch: up", "Launch: the sample segmented"], launch_times, 7)
    titles = ["Launch on a file: up", "Launch on a file: segmented by k-means"]
    compare(titles, lambda checkout: launch_times(checkout, small))


def opening(_: Path, large: Path) -> None:
    np.save(array := large.with_suffix(".npy"), sv.read_image(large).pixels)
    heading("`sv.view`, 12 MP")
    titles = ["The call", "Then, to the result", "Worst stall"]
    compare(titles, lambda checkout: probe(checkout, "opening", array))


def cutting(small: Path, _: Path) -> None:
    heading("k-way cut, 3,500 superpixels, 500 regions")
    compare(["To the result", "Worst stall"], lambda checkout: probe(checkout, "cutting", small))


def scoring(_: Path, large: Path) -> None:
    np.save(array := large.with_suffix(".npy"), sv.read_image(large).pixels)
    heading("`sv.score`, 12 MP")
    compare(["Regions", "k-means's clusters"], lambda one: probe(one, "scoring", array), 1)


def sliders(small: Path, _: Path) -> None:
    moves = json.dumps(
        [
            (method.model_dump(exclude_defaults=True) | {"name": method.name}, name)
            for method, name in SLIDERS.values()
        ]
    )
    heading("Slider, 0.15 MP")
    titles = [f"{title}: {part}" for title in SLIDERS for part in ("the image", "both pictures")]
    compare(titles, lambda checkout: probe(checkout, "sliding", small, moves), 5)
    print()
    heading("Between results, in a drag of two seconds")
    compare(list(SLIDERS), lambda checkout: probe(checkout, "dragging", small, moves))


def first_use(small: Path, _: Path, **environment: str) -> None:
    """Learned features are left out, as they may need a download."""
    took = command_time(HERE.parent, "compile", **environment)[0]
    waits = probe(HERE.parent, "first_uses", small, **environment)
    compiling = ", ".join(f"{name} {wait:.1f} s" for name, wait in waits.items() if wait)
    print(f"`segviewer compile` took {took:.0f} s. Then, of {len(waits)} methods and presets,")
    print(f"these compiled at their first use: {compiling or 'none'}.")


def cold(small: Path, large: Path) -> None:
    """As after `pip install`, with nothing compiled."""
    empty = partial(tempfile.mkdtemp, dir=small.parent)
    heading("First launch")
    compare(["Up", "Segmented"], lambda one: launch_times(one, NUMBA_CACHE_DIR=empty()), 1)
    print()
    first_use(small, large, NUMBA_CACHE_DIR=empty())


def mosaic_around(photograph: Path) -> PIL.Image.Image:
    """Return 12 megapixels of the photographs in a folder. An enlargement would lack detail."""
    mosaic, files = (
        PIL.Image.new("RGB", (4240, 2830)),
        sorted(photograph.parent.glob(f"*{photograph.suffix}")),
    )
    tiles = cycle(files)
    with PIL.Image.open(photograph) as first:
        width, height = first.size
    for top in range(0, mosaic.height, height):
        for left in range(0, mosaic.width, width):
            with PIL.Image.open(next(tiles)) as tile:
                mosaic.paste(tile.resize((width, height)), (left, top))
    return mosaic


@contextmanager
def small_and_large(photograph: Path) -> Iterator[tuple[Path, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        # These files stay out of the recent ones, and nothing compiles in the background.
        os.environ.update(XDG_CONFIG_HOME=folder, SEGVIEWER_HOME=folder, SEGVIEWER_WARM_UP="0")
        small, large = Path(folder, "small.png"), Path(folder, "large.jpg")
        pixels = sv.read_image(photograph).pixels
        PIL.Image.fromarray(pixels).save(small)
        mosaic_around(photograph).save(large, quality=92)
        yield small, large


USUAL_JOBS = first_use, starting, opening, sliders
JOBS: dict[str, Callable[[Path, Path], None]] = {
    job.__name__: job for job in (*USUAL_JOBS, cold, cutting, scoring, previews, pointing, playing)
}


def parser_with_jobs(about: str | None, jobs: Iterable[str], usual: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("photograph", type=Path, help="of about 0.15 megapixels")
    parser.add_argument("jobs", nargs="*", help=f"some of {', '.join(jobs)}; by default {usual}")
    return parser


def main() -> None:
    parser = parser_with_jobs(__doc__, JOBS, "the first four")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="of another release")
    arguments = parser.parse_args()
    if arguments.against:
        CHECKOUTS["The other"] = arguments.against.resolve()
    with small_and_large(arguments.photograph) as (small, large):
        for job in [JOBS[name] for name in arguments.jobs] or USUAL_JOBS:
            job(small, large)
            print()


if __name__ == "__main__":
    main()
