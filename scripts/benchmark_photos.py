"""Scores the photograph presets on BSDS500, beside scikit-image, each at one fixed setting."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import TypeAlias

import cv2
import numpy as np
from bsds import enlarged, in_grey, parser_with_folder, photographs
from skimage import graph, segmentation

import segviewer as sv
from segviewer.core.arrays import Array
from segviewer.evaluation.scores import pooled

Segmenter: TypeAlias = Callable[[Array], Array]
# In so narrow a window, each superpixel is its own mode.
_EACH_ALONE = sv.MeanShift(bandwidth=0.001, spatial_bandwidth=1)


def ours(settings: sv.Settings, pixels: Array) -> Array:
    return sv.segment(pixels, settings).labels


def felzenszwalb(pixels: Array, scale: float, sigma: float, min_size: int) -> Array:
    return np.asarray(segmentation.felzenszwalb(pixels, scale, sigma, min_size))


def slic_and_cut(pixels: Array, compactness: float, sigma: float, thresh: float) -> Array:
    superpixels = segmentation.slic(pixels, n_segments=400, compactness=compactness)
    similarity = graph.rag_mean_color(pixels, superpixels, mode="similarity", sigma=sigma)
    return np.asarray(graph.cut_normalized(superpixels, similarity, thresh=thresh, rng=0))


def learned_stages() -> dict[str, Segmenter]:
    whole = sv.preset("photo-learned")
    slic = whole.chosen_tokens.replace(follow="color")
    classical = sv.preset("photo-meanshift").merging
    stages = {
        "photo-learned": whole,
        "learned-feature": whole.replace(tokens=slic, merging=classical),
        "learned-feature-and-superpixels": whole.replace(merging=classical),
        "learned-feature-and-evidence": whole.replace(tokens=slic),
        "learned-without-mean-shift": whole.replace(method=_EACH_ALONE),
        "learned-without-merging": whole.replace(method=sv.MeanShift(), merging=None),
    }
    return {name: partial(ours, settings) for name, settings in stages.items()}


def segmenters() -> dict[str, Segmenter]:
    ncut = sv.preset("photo-ncut")
    return {
        **learned_stages(),
        "photo-ncut": partial(ours, ncut),
        "photo-meanshift": partial(ours, sv.preset("photo-meanshift")),
        "without-contours": partial(
            ours, ncut.replace(method=ncut.method.replace(sigma_contour=None))
        ),
        "without-merging": partial(
            ours, ncut.replace(method=ncut.method.replace(regions=10), merging=None)
        ),
        "merging-alone": partial(ours, ncut.replace(method=_EACH_ALONE)),
        "ncut-default": partial(ours, sv.Settings(method=sv.NormalizedCut())),
        # The peers' settings have the best covering that --search-peers finds.
        "felzenszwalb": partial(felzenszwalb, scale=400, sigma=1.3, min_size=500),
        "slic-cut": partial(slic_and_cut, compactness=30, sigma=1000, thresh=0.01),
    }


def peer_grid() -> dict[str, Segmenter]:
    merging = product((250, 400, 700), (0.8, 1.3, 2), (200, 500, 1000))
    cutting = product((30,), (1000, 2500), (0.01, 0.03, 0.1))
    return {
        **{
            f"felzenszwalb {a} {b} {c}": partial(felzenszwalb, scale=a, sigma=b, min_size=c)
            for a, b, c in merging
        },
        **{
            f"slic-cut {a} {b} {c}": partial(slic_and_cut, compactness=a, sigma=b, thresh=c)
            for a, b, c in cutting
        },
    }


def measure(segmenter: Segmenter, split: str, given: argparse.Namespace) -> str:
    """Return the cells of a row. The median time leaves out compiling, which only the first has."""
    scores, counts, seconds = [], [], []
    for image, truths in photographs(given.folder, split, given.every):
        pixels = in_grey(image).pixels.repeat(3, axis=2) if given.grey else image.pixels
        pixels = enlarged(pixels, given.megapixels, noise=0) if given.megapixels else pixels
        start = time.perf_counter()
        found = segmenter(pixels).astype(np.int32, copy=False)
        seconds.append(time.perf_counter() - start)
        labels = cv2.resize(found, image.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        scores.append(sv.score(labels, truths))
        counts.append(len(np.unique(labels)))
    total = pooled(scores)
    return (
        f"{total.covering:.3f} | {total.pri:.3f} | {total.vi:.2f} | {total.boundary_f:.3f} | "
        f"{np.mean(counts):.0f} | {np.median(seconds):.2f} | {max(seconds[1:] or seconds):.2f}"
    )


def main() -> None:
    parser = parser_with_folder(__doc__)
    parser.add_argument("--split", default="val", help="train, val (the default) or test")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth image")
    parser.add_argument("--megapixels", type=float, default=0, help="enlarge the images first")
    parser.add_argument("--grey", action="store_true", help="take the colour out first")
    parser.add_argument("--only", nargs="+", default="", metavar="NAME", help="rows that start so")
    parser.add_argument("--search-peers", action="store_true", help="try their settings on train")
    given = parser.parse_args()
    rows, split = (peer_grid(), "train") if given.search_peers else (segmenters(), given.split)
    print(f"| On {split} | Covering | PRI | VI | Boundary F | Segments | Median s | Longest s |")
    print("|---" * 8 + "|")
    for name, segmenter in rows.items():
        if name.startswith(tuple(given.only) or ""):
            print(f"| {name} | {measure(segmenter, split, given)} |", flush=True)


if __name__ == "__main__":
    main()
