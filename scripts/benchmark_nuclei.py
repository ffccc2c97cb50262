"""Score the two nuclei presets, and time their sliders.

The folder holds fluorescence/ and stained/, each with images/ and truth/ of the same file names.
The presets were tuned on every other image, in the order of their names, from the first.
"""

import argparse
import time
from pathlib import Path

import numpy as np

import segviewer as sv
from segviewer.core.cache import Cache
from segviewer.pipeline import finish, run
from segviewer.settings.parts import with_values

PRESETS = {"fluorescence": "nuclei", "stained": "nuclei-stained"}
SLIDERS = {"object_radius": 9.5, "threshold": 3.3, "edge": 44, "splitting": 52, "min_area": 33}


def pooled_f1(files: list[Path], settings: sv.Settings) -> float:
    """An object is found if its intersection over union with a true one is above a half."""
    doubled_matches = objects = 0.0
    for file in files:
        result = sv.segment(file, settings)
        truth = sv.read_labels(file.parents[1] / "truth" / file.name)[0]
        both = len(result.centers) + np.count_nonzero(np.unique(truth))
        doubled_matches += both * sv.score(result.labels, truth).object_f1
        objects += both
    return doubled_matches / objects


def slider_milliseconds(file: Path, settings: sv.Settings) -> list[float]:
    """The time of a first run, then of one move of each slider with the stages cached."""
    image, cache, times = sv.read_image(file), Cache(), []
    for change in {}, *({name: value} for name, value in SLIDERS.items()):
        start = time.perf_counter()
        finish(run(image, with_values(settings, change), cache))
        times.append(1000 * (time.perf_counter() - start))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for kind, name in PRESETS.items():
        files, settings = sorted((folder / kind / "images").iterdir()), sv.preset(name)
        halves = {"tuned on": files[::2], "held back": files[1::2], "all": files}
        scores = (f"{half} {pooled_f1(some, settings):.3f}" for half, some in halves.items())
        print(f"{name}, object F1: {', '.join(scores)}")
        times = np.array([slider_milliseconds(file, settings) for file in files]).T
        for slider, each in zip(("first run", *SLIDERS), times, strict=True):
            print(f"  {slider}: median {np.median(each):.0f} ms, slowest {each.max():.0f} ms")


if __name__ == "__main__":
    main()
