"""Scores the first normalized cut against object masks for photographs of BSDS500.

The side of the cut that holds less of the image's frame is taken for the object.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
from bsds import parser_with_folder, photograph_paths

import segviewer as sv
from segviewer.core.arrays import Array
from segviewer.core.cache import Cache
from segviewer.pipeline import finish, run

FEATURES = {
    "`Features()`": sv.Features(),
    "`Features(learned=1)`": sv.Features(learned=1),
    "`Features(learned=1, color=0)`": sv.Features(learned=1, color=0),
}


def overlap(labels: Array, truth: Array) -> float:
    frame = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    found = labels == (1 if np.mean(frame == 1) < 0.5 else 2)
    return float(np.sum(found & truth) / np.sum(found | truth))


def main() -> None:
    parser = parser_with_folder(__doc__)
    parser.add_argument("masks", type=Path, help="holds NAME.png, with the object above 0")
    given = parser.parse_args()
    print("| Photographs | Features | Mean IoU | Median | Over 0.5 |\n" + "|---" * 5 + "|")
    for split in "train", "val":
        scores = defaultdict(list)
        for path in photograph_paths(given.folder, split):
            if (mask := given.masks / f"{path.stem}.png").exists():
                image, truth, cache = sv.read_image(path), sv.read_labels(mask)[0] > 0, Cache()
                for name, features in FEATURES.items():
                    settings = sv.Settings(method=sv.NormalizedCut(regions=2), features=features)
                    scores[name].append(overlap(finish(run(image, settings, cache)).labels, truth))
        for name, each in scores.items():
            print(
                f"| {len(each)} of `{split}` | {name} | {np.mean(each):.2f} | "
                f"{np.median(each):.2f} | {np.mean(np.array(each) > 0.5):.0%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
