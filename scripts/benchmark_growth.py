"""Measures how time grows with the work, and memory with the length of a sitting. Linux only.

python scripts/benchmark_growth.py PHOTOGRAPH [scaling] [memory]
"""

import json
import random
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
from benchmark_width import METHODS, in_window, seconds, things_to_do
from benchmark_window import HERE, SLIDERS, parser_with_jobs, python, small_and_large
from probes import opened
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import segviewer as sv

Work = Callable[[], object]
PRESETS = "photo-ncut", "photo-learned", "texture", "nuclei"
_SITTING_ROUNDS, _ROUNDS_BETWEEN_READINGS = 120, 10


def on_pixels(settings: sv.Method | sv.Settings, large: Path, megapixels: float) -> Work:
    pixels = sv.read_image(large).pixels
    rows, columns = (round(side * (megapixels / 12) ** 0.5) for side in pixels.shape[:2])
    return partial(sv.segment, pixels[:rows, :columns].copy(), settings)


def on_dots(method: sv.Method, _: Path, count: float) -> Work:
    draw = np.random.default_rng(0)
    centres = draw.uniform(0, 30, (8, 2))
    dots = centres[draw.integers(0, 8, int(count))] + draw.normal(size=(int(count), 2))
    return partial(sv.cluster, dots, method)


def on_objects(_: Path, count: float) -> Work:
    """Find, measure and score discs, in a field that grows with their number."""
    draw, across = np.random.default_rng(0), round(count**0.5)
    truth = np.zeros((34 * across,) * 2, np.int32)
    for index in range(across**2):
        centre = 34 * np.array(divmod(index, across)) + draw.integers(12, 22, 2)
        cv2.circle(truth, centre.tolist(), int(draw.integers(8, 13)), index + 1, -1)
    pixels = (1000 * (truth > 0) + draw.integers(0, 200, truth.shape)).astype(np.uint16)

    def work() -> object:
        result = sv.segment(pixels, sv.preset("nuclei"))
        return sv.measure(result, objects=True), sv.score(result, truth)

    return work


def on_files(large: Path, count: float) -> Work:
    folder, pixels = Path(tempfile.mkdtemp(dir=large.parent)), sv.read_image(large).pixels
    corners = cycle((row, column) for row in range(0, 2000, 90) for column in range(0, 3400, 230))
    for number, (row, column) in enumerate(islice(corners, int(count))):
        tile = pixels[row : row + 768, column : column + 768]
        cv2.imwrite(str(folder / f"{number}.tif"), 257 * tile.astype(np.uint16))
    return lambda: sv.batch(folder, tempfile.mkdtemp(dir=large.parent), sv.preset("stain"))


# Each job's work for a size, and the smaller of its two sizes.
GROWING: dict[str, tuple[Callable[[Path, float], Work], float]] = {
    **{f"{title}, MP": (partial(on_pixels, one), 1.2) for title, one in METHODS.items()},
    **{f"`{name}`, MP": (partial(on_pixels, sv.preset(name)), 1.2) for name in PRESETS},
    "k-means, dots": (partial(on_dots, sv.KMeans(k=8)), 100_000),
    "Mean shift, dots": (partial(on_dots, sv.MeanShift()), 100_000),
    "Normalized cut, dots": (partial(on_dots, sv.NormalizedCut(regions=8)), 10_000),
    "Minimum cut, dots": (partial(on_dots, sv.MinCut(regions=8)), 10_000),
    "Find, measure and score, objects": (on_objects, 1_000),
    "A batch of 768×768 tiles, files": (on_files, 30),
}


def memory_status(name: str) -> float:
    """Return a figure of this process, in gigabytes."""
    return int(Path("/proc/self/status").read_text().split(f"{name}:")[1].split()[0]) * 1024 / 1e9


def grow(name: str, large: str) -> None:
    """Print the least times at both sizes, and the peak memory. It needs a process of its own."""
    make, size = GROWING[name]
    works = (make(Path(large), size * factor) for factor in (1, 10))
    least = [min(seconds(work) for _ in range(3)) for work in works]
    print(json.dumps([*least, memory_status("VmHWM")]))


def scaling(_: Path, large: Path) -> None:
    print(
        "| Job | Size | Time | At ten times the size | Ratio | Peak memory |\n" + "|---" * 6 + "|"
    )
    for name, (_make, size) in GROWING.items():
        little, big, peak = json.loads(python(HERE.parent, __file__, "--grow", name, large))
        title, _comma, unit = name.rpartition(", ")
        times = f"{little:.3f} s | {big:.2f} s | {big / little:.1f}"
        print(f"| {title} | {size:,} {unit} | {times} | {peak:.1f} GB |", flush=True)


def memory(small: Path, large: Path) -> None:
    """Open images, change methods, move sliders, and use every view and tool, again and again."""
    window, draw, moves = opened(small), random.Random(0), 0
    draft, files = window.workspace.draft, [small, large, small, small.with_name("other.png")]
    pixels = sv.read_image(large).pixels
    print("| Actions | Memory |\n|---|---|")
    for done in range(1, _SITTING_ROUNDS + 1):
        row, column = draw.randrange(2000), draw.randrange(3000)
        cv2.imwrite(str(files[-1]), pixels[row : row + 800, column : column + 1200])
        window.workspace.storage.mark_saved(small)
        in_window(window, partial(window.files.open_path, files[done % len(files)]))
        method, name = draw.choice(list(SLIDERS.values()))
        in_window(window, partial(draft.use_method, method))
        key = partial(QTest.keyClick, window.panel.row_for(name).slider, Qt.Key.Key_Right)
        for change in [key] * 5 + [change for _title, change in things_to_do(window)]:
            in_window(window, change)
            moves += 1
        if done % _ROUNDS_BETWEEN_READINGS == 0:
            print(f"| {moves:,} | {memory_status('VmRSS'):.2f} GB |", flush=True)
    print(f"\nThe peak was {memory_status('VmHWM'):.2f} GB.")


JOBS = {job.__name__: job for job in (scaling, memory)}


def main() -> None:
    arguments = parser_with_jobs(__doc__, JOBS, "both").parse_args()
    with small_and_large(arguments.photograph) as (small, large):
        for name in arguments.jobs or JOBS:
            JOBS[name](small, large)


if __name__ == "__main__":
    grow(*sys.argv[2:]) if sys.argv[1:2] == ["--grow"] else main()
