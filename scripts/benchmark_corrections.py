"""Time corrections by hand on 12 megapixels: from a finished run to the corrected result."""

import time
from collections import deque

import cv2
import numpy as np

import segviewer as sv
from segviewer import pipeline
from segviewer.core.corrections import Action
from segviewer.workspace.samples import SAMPLES

SIZE = 4000, 3000
ACTIONS: tuple[Action, ...] = ("split", "join", "paint", "remove")
CASES = {
    "pixels": sv.Settings(method=sv.KMeans(k=3)),
    "superpixels": sv.Settings(method=sv.NormalizedCut(regions=12)),
    "blobs": sv.preset("nuclei"),
}


def main() -> None:
    random = np.random.default_rng(0)
    starts = random.uniform(200, 2800, (40, 2))
    corrections = [
        sv.Correction(ACTIONS[index % 4], (start, start + random.uniform(-200, 200, 2)), 20)
        for index, start in enumerate(starts)
    ]
    picture = SAMPLES["nuclei"].document().inputs.pictures["image"]
    image = sv.Image(cv2.resize(sv.read_image(picture.file).pixels, SIZE))
    for name, settings in CASES.items():
        (last,) = deque(sv.steps(image, settings), maxlen=1)
        earlier = pipeline.corrected(last, image.replace(corrections=corrections[:-1]))
        for what, known in ("all 40", None), ("the 40th", earlier):
            started, used = time.perf_counter(), time.process_time()
            pipeline.corrected(last, image.replace(corrections=corrections), known)
            seconds, used = time.perf_counter() - started, time.process_time() - used
            print(f"{name}, {what}: {seconds:.2f} s, {used:.2f} s of processor time")


if __name__ == "__main__":
    main()
