"""Scores classes taught from simulated scribbles, beside a random forest on filter responses.

python scripts/benchmark_teaching.py --nuclei FOLDER --mosaics FOLDER [--learned] [--forest]
python scripts/benchmark_teaching.py --strokes

The nuclei's folder holds images/ and truth/. The mosaics' holds them and gt.png, their layout.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import segviewer as sv
from segviewer.core.arrays import Array

Teacher = Callable[[list[sv.Image]], Callable[[sv.Image], Array]]

STROKES, LENGTH = 4, 20


def scribbled(image: sv.Image, classes: Array, seed: int) -> sv.Image:
    """Give each class four straight strokes, three pixels wide, cut off where they leave it."""
    random, strokes = np.random.default_rng(seed), np.zeros(classes.shape, np.uint8)
    for number in np.unique(classes):
        lines = np.zeros_like(strokes)
        for middle in random.choice(np.argwhere(classes == number), STROKES):
            turn = random.uniform(0, np.pi)
            half = LENGTH / 2 * np.array([np.cos(turn), np.sin(turn)])
            ends = np.rint([middle[::-1] - half, middle[::-1] + half]).astype(np.int32)
            cv2.polylines(lines, [ends], False, 1, 2)
        strokes[(lines > 0) & (classes == number)] = number
    return image.replace(strokes=strokes)


def ours(images: list[sv.Image], learned: bool = False) -> Callable[[sv.Image], Array]:
    taught = sv.teach(images, learned=learned)
    return lambda image: sv.segment(image, taught).labels


def forest(images: list[sv.Image]) -> Callable[[sv.Image], Array]:
    from skimage.feature import multiscale_basic_features
    from sklearn.ensemble import RandomForestClassifier

    def filtered(image: sv.Image) -> Array:
        planes = multiscale_basic_features(image.pixels, sigma_min=1, sigma_max=16, channel_axis=-1)
        return np.asarray(planes.reshape(-1, planes.shape[-1]))

    marks = [np.asarray(image.strokes).ravel() for image in images]
    values = [filtered(image)[own > 0] for image, own in zip(images, marks, strict=True)]
    trees = RandomForestClassifier(100, random_state=0, n_jobs=-1)
    trees.fit(np.concatenate(values), np.concatenate([own[own > 0] for own in marks]))
    return lambda image: trees.predict(filtered(image)).reshape(image.shape)


def score_nuclei(folder: Path, teacher: Teacher, first: int) -> str:
    """Teach on every fourth tile from the `first`, and score the rest."""
    files = sorted((folder / "images").iterdir())
    images = [sv.read_image(file) for file in files]
    truths = [sv.read_labels(folder / "truth" / file.name)[0] > 0 for file in files]
    taught = range(first, len(files), 4)
    apply = teacher([scribbled(images[at], 2 - truths[at], at) for at in taught])
    apply(images[first])  # Loads and compiles.
    rest = [at for at in range(len(files)) if at not in taught]
    clock, cpu = time.perf_counter(), time.process_time()
    found = [apply(images[at]) == 1 for at in rest]
    clock, cpu = time.perf_counter() - clock, time.process_time() - cpu
    dice = [
        2 * (one & truths[at]).sum() / (one.sum() + truths[at].sum())
        for one, at in zip(found, rest, strict=True)
    ]
    each = 1000 / len(rest)
    return f"Dice {np.mean(dice):.3f}; {clock * each:.0f} ms a tile, {cpu * each:.0f} ms of CPU"


def score_mosaics(folder: Path, teacher: Teacher, first: int) -> str:
    """Teach each of every second mosaic from the `first` on itself."""
    layout = sv.read_labels(folder / "gt.png")[0]
    classes = np.searchsorted(np.unique(layout), layout) + 1
    files = sorted(file for file in folder.glob("*.png") if file.stem != "gt")
    images = [
        scribbled(sv.read_image(files[at]), classes, at) for at in range(first, len(files), 2)
    ]
    right = [np.mean(teacher([image])(image) == classes) for image in images]
    return f"{np.mean(right):.3f} of the pixels right, and {min(right):.3f} at worst"


def time_strokes() -> str:
    """Time the window from the end of a stroke until both views have drawn its result."""
    from PySide6.QtWidgets import QApplication
    from skimage.data import immunohistochemistry

    application = QApplication([])
    window = sv.view(immunohistochemistry()[:320, :480])
    window.wait()
    teacher, random, times = window.workspace.teacher, np.random.default_rng(0), []
    for stroke in range(24):
        if stroke < 3:
            teacher.make_class()
            window.wait()
        teacher.choose(stroke % 3 + 1)
        row, column = random.uniform(20, 300, 2)
        clock, cpu = time.perf_counter(), time.process_time()
        teacher.paint(((row, column), (row + 10, column + 15)), 3, erases=False)
        window.wait()
        times.append((time.perf_counter() - clock, time.process_time() - cpu))
    application.quit()
    (clock, cpu), worst = 1000 * np.median(times[3:], axis=0), 1000 * np.max(times[3:], axis=0)[0]
    return f"{clock:.0f} ms a stroke at 480×320, {worst:.0f} ms at worst, {cpu:.0f} ms of CPU"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nuclei", type=Path)
    parser.add_argument("--mosaics", type=Path)
    parser.add_argument("--learned", action="store_true", help="also with the learned feature")
    parser.add_argument("--forest", action="store_true", help="also the random forest")
    parser.add_argument("--strokes", action="store_true", help="time the window's answer")
    arguments = parser.parse_args()
    if arguments.strokes:
        print(time_strokes())
    teachers: dict[str, Teacher] = {"segviewer": ours}
    teachers |= {"learned": partial(ours, learned=True)} if arguments.learned else {}
    teachers |= {"forest": forest} if arguments.forest else {}
    for name, teacher in teachers.items():
        for first in range(4 if arguments.nuclei else 0):
            score = score_nuclei(arguments.nuclei, teacher, first)
            print(f"{name}, nuclei, taught from tile {first}: {score}", flush=True)
        for first, part in enumerate(["even", "odd"] if arguments.mosaics else []):
            score = score_mosaics(arguments.mosaics, teacher, first)
            print(f"{name}, {part} mosaics: {score}", flush=True)


if __name__ == "__main__":
    main()
