"""Times measuring and scoring 10,000 objects on 12 megapixels."""

import time
from collections.abc import Callable

import cv2
import numpy as np
from skimage.measure import regionprops_table

import segviewer as sv
from segviewer.core.arrays import Ints

PROPERTIES = [
    *("area", "centroid", "bbox", "perimeter", "axis_major_length", "axis_minor_length"),
    *("eccentricity", "solidity", "intensity_mean", "intensity_std"),
    *("intensity_min", "intensity_max"),
]


def ellipses() -> Ints:
    random, labels = np.random.default_rng(0), np.zeros((3000, 4000), np.int32)
    for index in range(10_000):
        centre = 20 + index % 100 * 40, 15 + index // 100 * 30
        axes, angle = random.integers((8, 6), (14, 12)).tolist(), float(random.uniform(0, 180))
        cv2.ellipse(labels, centre, axes, angle, 0, 360, index + 1, -1)
    return labels


def seconds(work: Callable[[], object]) -> float:
    work()  # Compiles the kernels.
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main() -> None:
    truth = ellipses()
    noise = np.random.default_rng(1).integers(0, 200, truth.shape)
    pixels = (1000 * (truth > 0) + noise).astype(np.uint16)
    result = sv.segment(pixels, sv.KMeans(k=2), tokens=sv.Blobs())
    shifted = np.roll(truth, 2, axis=1)
    jobs: dict[str, Callable[[], object]] = {
        "`sv.measure`": lambda: sv.measure(result, objects=True),
        "`regionprops_table`": lambda: regionprops_table(truth, pixels, PROPERTIES),
        "`sv.score`": lambda: sv.score(shifted, truth),
        "`sv.score`, without boundaries": lambda: sv.score(shifted, truth, boundaries=False),
    }
    print(f"| {result.tokens.count:,} objects on 12 megapixels | Seconds |\n|---|---|")
    for name, work in jobs.items():
        print(f"| {name} | {seconds(work):.2f} |")


if __name__ == "__main__":
    main()
