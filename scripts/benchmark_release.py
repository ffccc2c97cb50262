"""Times some runs with whichever segviewer is on the path, so that two releases can be compared.

python scripts/benchmark_release.py BSDS_FOLDER OUT.npz ROW ...

benchmark.py runs this once for each release. It uses only names that every release has.
"""

import time
from pathlib import Path
from typing import Any

import numpy as np
from bsds import mosaic, parser_with_folder, photograph_paths

import segviewer as sv

_TEXTURE = sv.Features().replace(texture=1)
_GAUSSIAN = sv.MeanShift(kernel="gaussian")

# Each row's settings, and how many photographs it takes; or 0 for one mosaic of 12 megapixels.
ROWS = {
    "colour": (sv.Settings(method=sv.MeanShift(bandwidth=8)), 6),
    "colour-gaussian": (sv.Settings(method=_GAUSSIAN), 6),
    "ab-gaussian": (sv.Settings(method=_GAUSSIAN, features=sv.Features(color_space="ab")), 6),
    "with-texture": (sv.Settings(method=sv.MeanShift(), features=_TEXTURE), 3),
    "with-texture-gaussian": (sv.Settings(method=_GAUSSIAN, features=_TEXTURE), 2),
    "joint-wide": (sv.Settings(method=sv.MeanShift(bandwidth=7, spatial_bandwidth=20)), 3),
    "texture-preset-12mp": (sv.preset("texture"), 0),
    "photo-ncut": (sv.preset("photo-ncut"), 4),
}


def main() -> None:
    parser = parser_with_folder(__doc__)
    parser.add_argument("out", type=Path, help="gets each row's seconds and labels")
    parser.add_argument("rows", nargs="+", choices=ROWS)
    arguments = parser.parse_args()
    paths = photograph_paths(arguments.folder, "val")
    saved: dict[str, Any] = {}
    for row in arguments.rows:
        settings, count = ROWS[row]
        images = [sv.read_image(path).pixels for path in paths[5::10][:count]] or [
            mosaic(paths, 12)
        ]
        sv.segment(images[0][:200, :200].copy(), settings)  # Loads the kernels.
        for index, pixels in enumerate(images):
            seconds: list[float] = []
            while len(seconds) < 2 or (sum(seconds) < 0.5 and len(seconds) < 5):
                start = time.perf_counter()
                labels = sv.segment(pixels, settings).labels
                seconds.append(time.perf_counter() - start)
            saved |= {f"{row} {index} seconds": np.array(min(seconds)), f"{row} {index}": labels}
    np.savez(arguments.out, allow_pickle=False, **saved)


if __name__ == "__main__":
    main()
