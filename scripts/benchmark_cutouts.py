"""Scores and times cut-outs from strokes, beside OpenCV's GrabCut.

Sorted by name, every other image from the first is in the half that the constants were tuned on.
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


def grabcut(image: sv.Image) -> Array:
    """Five rounds, starting with all that is unpainted as probable background."""
    states = np.full(image.shape, cv2.GC_PR_BGD, np.uint8)
    states[image.strokes == 1], states[image.strokes == 2] = cv2.GC_FGD, cv2.GC_BGD
    models = np.zeros((2, 1, 65))
    cv2.grabCut(
        image.pixels.copy(), states, (0, 0, 0, 0), models[0], models[1], 5, cv2.GC_INIT_WITH_MASK
    )
    return np.isin(states, (cv2.GC_FGD, cv2.GC_PR_FGD))


def cut_out(settings: sv.Settings, image: sv.Image) -> Array:
    return np.asarray(sv.segment(image, settings).labels == 1)


CUTTERS: dict[str, Callable[[sv.Image], Array]] = {
    "grabcut": grabcut,
    "weights-only": partial(cut_out, sv.Settings(method=sv.MinCut(learn_sides=False))),
    "mincut": partial(cut_out, sv.Settings(method=sv.MinCut())),
    "cutout": partial(cut_out, sv.preset("cutout")),
}


def read_examples(photographs: Path, cutouts: Path) -> list[tuple[sv.Image, Array]]:
    examples = []
    for truth in sorted((cutouts / "truth").glob("*.png")):
        photograph = next(photographs.rglob(f"{truth.stem}.jpg"), None)
        if photograph is None:
            raise SystemExit(f"{photographs} holds no {truth.stem}.jpg")
        strokes = sv.read_labels(cutouts / "strokes" / truth.name)[0]
        image = sv.read_image(photograph).replace(strokes=strokes)
        examples.append((image, sv.read_labels(truth)[0] > 0))
    if len(examples) < 2:
        raise SystemExit(f"{cutouts / 'truth'} must hold at least two .png files")
    return examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", type=Path, help="holds NAME.jpg, at any depth")
    parser.add_argument("cutouts", type=Path, help="holds truth/NAME.png and strokes/NAME.png")
    parser.add_argument("--only", nargs="+", choices=CUTTERS, default=list(CUTTERS))
    arguments = parser.parse_args()
    examples = read_examples(arguments.photographs, arguments.cutouts)
    print("Method | IoU, tuned half | IoU, other half | IoU, all | Seconds | Processor seconds")
    for name in arguments.only:
        cut, rows = CUTTERS[name], []
        cut(examples[0][0])  # Compiles and loads.
        for image, truth in examples:
            start, work = time.perf_counter(), time.process_time()
            found = cut(image)
            times = time.perf_counter() - start, time.process_time() - work
            rows.append(((found & truth).sum() / (found | truth).sum(), *times))
        ious, *times_taken = np.transpose(rows)
        figures = ious[::2].mean(), ious[1::2].mean(), ious.mean(), *np.median(times_taken, axis=1)
        print(" | ".join([name, *(f"{figure:.3f}" for figure in figures)]), flush=True)


if __name__ == "__main__":
    main()
