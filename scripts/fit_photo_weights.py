"""Remakes resources/weights from the training photographs of BSDS500.

Both sets of weights are logistic regressions on whether people drew a boundary. Which examples
arise depends on the weights themselves, so each is fitted a few times over.
"""

import json
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from bsds import in_grey, parser_with_folder, photographs
from scipy.optimize import minimize
from scipy.special import expit

import segviewer as sv
from segviewer.core.arrays import Array, sample_indices
from segviewer.core.cache import Cache
from segviewer.core.resources import resource
from segviewer.maps.catalog import Maps
from segviewer.maps.contours import CONTRAST_NAMES, DISCS, disc_contrasts, strongest_edges
from segviewer.maps.weights import Weights, fitted_weights
from segviewer.postprocess.adjacency import measure_adjacency
from segviewer.postprocess.evidence import EVIDENCE
from segviewer.postprocess.hierarchy import build_hierarchy
from segviewer.render.overlays import boundaries
from segviewer.settings.levels import Levels
from segviewer.tokens.superpixels import find_superpixels

BY_DISC = [f"{name}, radius {r * reduction}" for r, reduction in DISCS for name in CONTRAST_NAMES]
RIDGE_PIXELS_PER_IMAGE = 3000
NEAR = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))  # People draw to within two pixels.
MERGING_ROUNDS = 4
AREA_POWER = 0.75  # A wrong merge of large regions costs more, so they count for more.


def regress(evidence: Array, targets: Array, importance: Array, least: float | None) -> Weights:
    """Fit chances to `targets`, which lie from 0 to 1, with no factor under `least`."""
    columns = np.column_stack([np.ones(len(evidence)), evidence])
    importance = importance / importance.sum()

    def loss_and_gradient(numbers: Array) -> tuple[float, Array]:
        odds = columns @ numbers
        loss = importance @ (np.logaddexp(0, odds) - targets * odds)
        return loss, (importance * (expit(odds) - targets)) @ columns

    bounds = [(None, None)] + [(least, None)] * evidence.shape[1]
    start = np.zeros(len(bounds))
    best = minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-12).x.round(3)
    return Weights(float(best[0]), best[1:])


def near_boundary(truth: Array) -> Array:
    return cv2.dilate(boundaries(truth).view(np.uint8), NEAR)


def fit_contours(folder: Path) -> Weights:
    """The examples are pixels on ridges, each at its strongest angle."""
    weights = Weights(0, np.full(len(BY_DISC), 0.5))
    for every in 8, 1:
        evidence, targets = [], []
        for image, truths in photographs(folder, "train", every):
            contrasts = disc_contrasts(Maps(image, Levels(), Cache()).cues())
            _, angles, on_ridge = strongest_edges(contrasts, weights)
            ridge = np.argwhere(on_ridge)
            rows, columns = ridge[sample_indices(len(ridge), RIDGE_PIXELS_PER_IMAGE)].T
            by_disc = [
                of_disc[:, angles[rows, columns], rows // reduction, columns // reduction]
                for of_disc, (_, reduction) in zip(contrasts, DISCS, strict=True)
            ]
            evidence.append(np.concatenate(by_disc).T)
            targets.append(np.mean([near_boundary(truth)[rows, columns] for truth in truths], 0))
        wanted = np.concatenate(targets)
        # More contrast never speaks against a contour.
        weights = regress(np.concatenate(evidence), wanted, np.ones(len(wanted)), least=0)
    return weights


def chances_apart(merges: Array, tables: list[Array]) -> list[float]:
    """For each merge, how often a person puts a pixel of each side in different segments."""
    overlaps, chances = np.concatenate(tables, axis=1).astype(np.float64), []
    for kept, gone in merges:
        one, other = overlaps[kept], overlaps[gone]
        chances.append(1 - len(tables) * (one @ other) / (one.sum() * other.sum()))
        one += other
    return chances


def fit_borders(folder: Path) -> Weights:
    """The examples are the merges made on the way from superpixels to one region."""
    scenes = []
    grey_copies = ((in_grey(image), truths) for image, truths in photographs(folder, "train", 2))
    for image, truths in chain(photographs(folder, "train"), grey_copies):
        maps = Maps(image, Levels(), Cache())
        leaves = find_superpixels(maps.appearance(), None, sv.Superpixels(count=1000))
        tables = [np.zeros((leaves.count, int(truth.max()) + 1), np.int32) for truth in truths]
        for table, truth in zip(tables, truths, strict=True):
            np.add.at(table, (leaves.token_map, truth), 1)
        scenes.append((measure_adjacency(leaves.token_map, leaves.count, maps), tables))

    first_guess = {"edge strength": 1, "smaller area": 0.3}
    weights = Weights(0, np.array([first_guess.get(name, 0.0) for name in EVIDENCE]))
    examples = []
    for _ in range(MERGING_ROUNDS):
        for adjacency, tables in scenes:
            hierarchy = build_hierarchy(adjacency, weights)
            examples.append((hierarchy.evidence, chances_apart(hierarchy.merges, tables)))
        # Two rounds' examples together keep the weights from swinging to and fro.
        evidence, targets = map(np.concatenate, zip(*examples[-2 * len(scenes) :], strict=True))
        importance = np.exp(AREA_POWER * evidence[:, list(EVIDENCE).index("smaller area")])
        weights = regress(evidence, targets, importance, least=None)
    return weights


def save(name: str, weights: Weights, names: Iterable[str]) -> None:
    factors = dict(zip(names, weights.factors.tolist(), strict=True))
    path = resource("weights", f"{name}.json")
    path.write_text(json.dumps({"bias": weights.bias, "factors": factors}, indent=2) + "\n")
    fitted_weights.cache_clear()
    print(f"Wrote {path}")


def main() -> None:
    folder = parser_with_folder(__doc__).parse_args().folder
    save("contours", fit_contours(folder), BY_DISC)
    save("borders", fit_borders(folder), EVIDENCE)


if __name__ == "__main__":
    main()
