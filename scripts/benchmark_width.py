"""Times each feature, token kind, export and view by every route, on a small and a large image.

python scripts/benchmark_width.py PHOTOGRAPH
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from benchmark_window import HERE, opened, python, small_and_large

import segviewer as sv
from segviewer.gui.window import Window
from segviewer.io.exports import Kind
from segviewer.settings.flags import as_flags

RUNS = {
    "Defaults": sv.Settings(),
    **{
        space: sv.Settings(features=sv.Features().replace(color_space=space))
        for space in ("rgb", "luv", "hsv")
    },
    **{
        name: sv.Settings(features=sv.Features().replace(**{name: 1}))
        for name in ("position", "texture", "motion", "size", "orientation")
    },
    "superpixels": sv.Settings(tokens=sv.Superpixels()),
    "blobs": sv.Settings(tokens=sv.Blobs()),
    "merging": sv.Settings(merging=sv.Merging(connected=True, min_size=50)),
}
EXPORTS: dict[Kind, str] = {
    "labels": "--out",
    "overlay": "--overlay",
    "mean": "--mean",
    "filtered": "--filtered",
    "cutout": "--cutout",
    "table": "--table",
}
VIEWS: list[dict[str, Any]] = [
    *({"image": mode} for mode in ("outlines", "labels", "filtered", "edges")),
    *({"plot": plot} for plot in ("histogram", "principal", "3d")),
]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_window(window: Window, change: Callable[[], object]) -> float:
    return seconds(change) + seconds(window.wait)


def measure(file: Path) -> dict[str, list[float | None]]:
    """Return the times of each job through the API, the command line and the window."""
    following, image = file.with_name("next.bmp"), sv.read_image(file)
    PIL.Image.fromarray(np.roll(image.pixels, 2, axis=1)).save(following)
    image, window = image.replace(next_frame=sv.read_image(following)), opened(file)
    in_window(window, partial(window.workspace.storage.attach, "next_frame", following))
    command = partial(python, HERE.parent, "-m", "segviewer", "segment", file)
    times: dict[str, list[float | None]] = {}
    for name, settings in reversed(RUNS.items()):
        flags = as_flags(settings) + ["--next-frame", str(following)] * (name == "motion")
        times[name] = [
            seconds(partial(sv.segment, image, settings)),
            seconds(partial(command, *flags)),
            in_window(window, partial(window.workspace.draft.set_settings, settings)),
        ]
    times, result = dict(reversed(times.items())), sv.segment(image)
    for kind, flag in EXPORTS.items():
        out = file.with_name("out.csv" if kind == "table" else "out.png")
        export = partial(sv.export, result, out, kind, segment=1)
        times[f"export: {kind}"] = [
            seconds(export),
            seconds(partial(command, flag, out, "--segment", 1)),
            in_window(window, partial(window.workspace.storage.write, export, out)),
        ]
    truth = sv.segment(image, sv.NormalizedCut())
    times["score"] = [
        seconds(partial(sv.score, truth.labels, np.roll(truth.labels, 3))),
        None,
        None,
    ]
    for view in VIEWS:
        took = in_window(window, partial(window.workspace.viewer.set_view, **view))
        times[f"view: {next(iter(view.values()))}"] = [None, None, took]
    window.close()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photograph", type=Path, help="of about 0.15 megapixels")
    with small_and_large(parser.parse_args().photograph) as (small, large):
        measure(small)  # Loads every kernel.
        columns = measure(small), measure(large)
    print("| Seconds: 0.15 MP / 12 MP | API | Command | Window |\n|---|---|---|---|")
    for name in columns[0]:
        pairs = zip(columns[0][name], columns[1][name], strict=True)
        print(
            f"| {name} | {' | '.join(f'{a:.2f} / {b:.2f}' if a and b else '' for a, b in pairs)} |"
        )


if __name__ == "__main__":
    main()
