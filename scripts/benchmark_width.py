"""Times every feature, preset, export, view and command, on a small and a large image.

python scripts/benchmark_width.py PHOTOGRAPH [JOB ...]

Each cell gives seconds at 0.15 and at 12 megapixels. "Stall" is the longest that the window went
without answering. All the jobs together take about a quarter of an hour.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np
import PIL.Image
from benchmark_window import HERE, SLIDERS, parser_with_jobs, python, small_and_large
from probes import opened, until
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import segviewer as sv
from segviewer.document.document import Document
from segviewer.gui.window import Window
from segviewer.io.exports import Kind, export_suffixes
from segviewer.io.inputs import embedded_inputs
from segviewer.settings.flags import as_flags
from segviewer.settings.presets import preset_names
from segviewer.settings.registry import features as all_features

Row = tuple[str, dict[str, float]]

METHODS = {title: method for title, (method, _) in SLIDERS.items()}
VARIANTS: dict[str, dict[str, Any]] = {
    "Defaults": {},
    **{
        f"Colour as {space}": {"features": {"color_space": space}}
        for space in ("rgb", "luv", "hsv", "stains")
    },
    **{
        feature.title: {"features": {name: 1}}
        for name, feature in all_features().items()
        if name not in ("color", "extra", "shape")
    },
    "Superpixels": {"tokens": sv.Superpixels()},
    "Blobs, with shape": {"tokens": sv.Blobs(), "features": {"shape": 1}},
    "Least size": {"merging": sv.Merging(connected=True, min_size=50)},
    "Detail": {"merging": sv.Merging(detail=50)},
}
# As shares of the canvas, around its middle.
CLICK, LINE = [(0.0, 0.0)], [(-0.2, -0.1), (0.0, 0.05), (0.2, 0.1)]
LOOP = [(-0.2, -0.2), (0.2, -0.2), (0.2, 0.2), (-0.2, 0.2)]
GESTURES = {"select": CLICK, "lasso": LOOP, "join": LINE, "split": LINE, "region": LOOP}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*words: object) -> float:
    return seconds(partial(python, HERE.parent, "-m", "segviewer", *words))


def in_window(window: Window, change: Callable[[], object]) -> dict[str, float]:
    start = time.perf_counter()
    change()
    took, stall = until(lambda: not window.workspace.workers.busy, start)
    if problem := window.workspace.draft.run.error or (
        window.workspace.messages.is_error and window.workspace.messages.text
    ):
        raise SystemExit(problem)
    return {"Window": took, "Stall": stall}


def with_companions(file: Path) -> tuple[sv.Image, Path, Path]:
    """Return the image with a next frame and strokes, and the files of those two."""
    following, marked = file.with_name("next.bmp"), file.with_name("strokes.png")
    image = sv.read_image(file)
    (rows, columns), strokes = image.shape, np.zeros(image.shape, np.uint8)
    for label, row in (1, rows // 2), (2, rows // 10):
        strokes[row : row + rows // 50, 2 * columns // 5 : 3 * columns // 5] = label
    PIL.Image.fromarray(np.roll(image.pixels, 2, axis=1)).save(following)
    PIL.Image.fromarray(strokes).save(marked)
    return image.replace(next_frame=sv.read_image(following), strokes=strokes), following, marked


def features(file: Path) -> Iterator[Row]:
    """Each feature with k-means, and each preset, by every route."""
    image, following, marked = with_companions(file)
    runs = {name: sv.Settings(**parts) for name, parts in VARIANTS.items()}
    window, inputs = opened(file), embedded_inputs(image)
    for name, settings in (runs | {f"`{one}`": sv.preset(one) for one in preset_names()}).items():
        flags = as_flags(settings) + ["--next-frame", str(following)] * (name == "Motion")
        times = {"API": seconds(partial(sv.segment, image, settings))}
        times["Command"] = command("segment", file, "--strokes", marked, *flags)
        window.workspace.storage.open(partial(Document, inputs, sv.Settings(method=sv.KMeans(k=2))))
        window.wait()
        yield (
            name,
            times | in_window(window, partial(window.workspace.draft.set_settings, settings)),
        )
    window.workspace.storage.mark_saved(file)
    window.close()


def methods(file: Path) -> Iterator[Row]:
    """Each feature with each method, through the API."""
    image = with_companions(file)[0].replace(strokes=None)
    for name, parts in VARIANTS.items():
        runs = {title: sv.Settings(method=method, **parts) for title, method in METHODS.items()}
        yield name, {title: seconds(partial(sv.segment, image, one)) for title, one in runs.items()}


def exports(file: Path) -> Iterator[Row]:
    window = opened(file)
    for kind, suffixes in export_suffixes(of_image=True).items():
        settings = sv.preset("nuclei") if kind in ("objects", "outlines") else sv.Settings()
        in_window(window, partial(window.workspace.draft.set_settings, settings))
        out, part = file.with_name(f"out{suffixes[0]}"), ["--segment", "1"]
        assert window.result is not None
        export = partial(sv.export, window.result, out, cast(Kind, kind), segment=1)
        option = {"labels": "--out", "objects": "--each-object"}.get(kind, f"--{kind}")
        flags = [option, out, *as_flags(settings)]
        flags += part * (kind in ("mask", "cutout"))
        times = {"API": seconds(export), "Command": command("segment", file, *flags)}
        yield kind, times | in_window(window, partial(window.workspace.storage.write, export, out))
    in_window(window, partial(window.workspace.draft.set_settings, sv.Settings()))
    for flag, name in [
        ("--figure", "out.png"),
        ("--figure", "out.svg"),
        ("--animation", "out.gif"),
    ]:
        path = file.with_name(name)
        save = window.save_figure if flag == "--figure" else window.save_animation
        times = {"API": seconds(partial(save, path, "both"))}
        yield f"{flag[2:]}, {path.suffix}", times | {"Command": command(file, flag, path)}
    window.close()


def gesture(window: Window, tool: str) -> None:
    window.workspace.toolbox.choose(tool)
    target, held = window.source_pane.canvas.viewport(), Qt.MouseButton.LeftButton
    places = [
        target.rect().center() + QPoint(round(x * target.width()), round(y * target.width()))
        for x, y in GESTURES[tool]
    ]
    QTest.mousePress(target, held, pos=places[0])
    for place in places[1:]:
        QTest.mouseMove(target, place)
    QTest.mouseRelease(target, held, pos=places[-1])


def things_to_do(window: Window) -> Iterator[tuple[str, Callable[[], object]]]:
    """Yield every picture, table and tool that the window offers for its present method."""
    viewer, draft, tabs = window.workspace.viewer, window.workspace.draft, window.inspectors
    for part, choice in ("image", window.source_pane.mode), ("plot", window.space_pane.plot):
        for name in filter(None, [choice.itemData(at) for at in range(choice.count())]):
            yield f"{part}: {name}", partial(viewer.set_view, **{part: name})
        yield "back", partial(viewer.set_view, image="", plot="plane")
    yield "table: segments", partial(tabs.open_at, "segments")
    for name, tab in tabs.made.items():
        if tabs.isTabVisible(tabs.indexOf(tab)):
            yield f"table: {name}", partial(tabs.open_at, name)
    yield "back", partial(tabs.open_at, None)
    for index in 0, len(draft.run.steps) // 2, len(draft.run.steps):
        yield "timeline", partial(viewer.seek, index)
    for tool in GESTURES:
        yield f"tool: {tool}", partial(gesture, window, tool)
        yield "back", draft.undo if tool in ("join", "split", "region") else viewer.clear_selection


def views(file: Path) -> Iterator[Row]:
    """The slowest of the methods for each view, with the score of a truth on show."""
    window, truth = opened(file), file.with_name("truth.png")
    sv.export(sv.segment(file, sv.NormalizedCut()), truth)
    worst: dict[str, dict[str, float]] = {}
    window.tuning.use_truth(truth)
    window.wait()
    for method in METHODS.values():
        in_window(window, partial(window.workspace.draft.use_method, method))
        for name, change in things_to_do(window):
            times, known = in_window(window, change), worst.setdefault(name, {})
            known |= {column: max(took, known.get(column, 0)) for column, took in times.items()}
    window.workspace.storage.mark_saved(file)
    window.close()
    yield from worst.items()


def commands(file: Path) -> Iterator[Row]:
    folder = file.with_name(f"{file.stem}-commands")
    images, truths, labels = folder / "images", folder / "truths", folder / "labels.png"
    image, _, marked = with_companions(file)
    for one in images, truths:
        one.mkdir(parents=True, exist_ok=True)
    for name in "abc":
        (images / f"{name}{file.suffix}").write_bytes(file.read_bytes())
        sv.export(
            sv.segment(file, sv.NormalizedCut(regions=ord(name) - 90)), truths / f"{name}.png"
        )
    sv.export(result := sv.segment(file, sv.preset("photo-ncut")), labels)
    people = [sv.read_labels(truth)[0] for truth in sorted(truths.iterdir())]
    np.save(folder / "people.npy", np.array(people))
    saved, out = ("--out", folder / "out.json", "--overwrite"), folder / "out"
    search: dict[str, Any] = {"trials": 10, "folds": 0}
    jobs: dict[str, tuple[Callable[[], object], tuple[object, ...]]] = {
        "score": (
            partial(sv.score, result, people[0]),
            ("score", labels, "--truth", truths / "a.png"),
        ),
        "score, three truths": (
            partial(sv.score, result, people),
            ("score", labels, "--truth", folder / "people.npy"),
        ),
        "teach": (partial(sv.teach, image), ("teach", file, "--strokes", marked, *saved)),
        "apply what was taught": (
            partial(sv.segment, file, sv.teach(image)),
            ("segment", file, "--settings", folder / "out.json"),
        ),
        "a folder of three": (
            partial(sv.batch, images, out, overwrite=True),
            ("segment", images, "--out", folder / "other", "--overwrite"),
        ),
        "tune on three, ten trials": (
            partial(sv.tune, images, truths, **search),
            ("tune", images, "--truth", truths, *saved, *(f"--{k}={v}" for k, v in search.items())),
        ),
        "sweep of six": (lambda: [*sv.sweep(file, sv.KMeans(), {"k": range(2, 8)})], ()),
        "play in a notebook": (lambda: sv.play(file)._repr_html_(), ()),
    }
    for name, (call, words) in jobs.items():
        yield name, {"API": seconds(call)} | ({"Command": command(*words)} if words else {})


JOBS = {job.__name__: job for job in (features, methods, exports, views, commands)}


def main() -> None:
    arguments = parser_with_jobs(__doc__, JOBS, "all").parse_args()
    with small_and_large(arguments.photograph) as (small, large):
        opened(small).close()
        for name in arguments.jobs or JOBS:
            list(JOBS[name](small))  # Loads every kernel.
            little, big = dict(JOBS[name](small)), dict(JOBS[name](large))
            columns = list(dict.fromkeys(column for row in big.values() for column in row))
            print(
                f"| {name.capitalize()} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|"
            )
            for title in filter(little.__contains__, big):
                cells = (
                    f"{little[title][one]:.2f} / {big[title][one]:.2f}" if one in big[title] else ""
                    for one in columns
                )
                print(f"| {title} | {' | '.join(cells)} |")
            print(flush=True)


if __name__ == "__main__":
    main()
