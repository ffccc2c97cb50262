"""Remakes resources/weights/learned-borders.json, after fit_boundary_network.py has run.

It needs PyTorch. The examples are the merges made on the way from pieces to one region. Each
photograph gets its boundaries from a network that never saw it, as a user's photograph will.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from bsds_descriptors import Example, parser_with_work_folder, training_examples
from scipy.special import xlogy

import segviewer as sv
from segviewer.core.arrays import Array
from segviewer.core.cache import Cache
from segviewer.core.resources import resource
from segviewer.evaluation.scores import pooled
from segviewer.maps.catalog import Maps
from segviewer.maps.cues import BINS
from segviewer.maps.learned import boundaries, description
from segviewer.maps.learned.boundaries import FOLDS
from segviewer.maps.regions import connected_pieces
from segviewer.maps.weights import Weights
from segviewer.pipeline import finish, run
from segviewer.postprocess.adjacency import AREA, HISTOGRAMS, Adjacency
from segviewer.postprocess.evidence import EVIDENCE
from segviewer.postprocess.hierarchy import build_hierarchy
from segviewer.postprocess.learned_evidence import LEARNED_EVIDENCE, measure_learned_adjacency
from segviewer.settings.levels import Levels

NAMES = [*EVIDENCE, *LEARNED_EVIDENCE]
DETAILS = (50, 55, 60, 65, 70)
ROUNDS = 3
UNITS = 32
STEPS = 2500
DECAY = 0.3
AREA_POWER = 0.6  # A wrong merge of large regions costs more, so they count for more.


class Scene(NamedTuple):
    """The pieces that the preset's method leaves of one photograph.

    `tables` has, for each person, the pixels that each piece shares with each true segment.
    """

    pieces: Array
    adjacency: Adjacency
    truths: list[Array]
    tables: list[Array]
    fold: int


def scene_of(example: Example) -> Scene:
    maps = Maps(example.image, Levels(), Cache())
    # With both networks' outputs already in the cache, the pipeline runs neither.
    described = maps.cached(description.STAGE, (), example.description)
    maps.cached(
        boundaries.STAGE, (), lambda: boundaries.predict_boundaries(described, example.fold)
    )
    unmerged = sv.preset("photo-learned").replace(merging=None)
    pieces, count = connected_pieces(finish(run(example.image, unmerged, maps.cache)).labels - 1)
    tables = []
    for truth in example.truths:
        width = int(truth.max()) + 1
        shared = np.bincount((pieces * width + truth).ravel(), minlength=count * width)
        tables.append(shared.reshape(count, width))
    adjacency = measure_learned_adjacency(pieces, count, maps)
    return Scene(pieces, adjacency, example.truths, tables, example.fold)


def without_color(adjacency: Adjacency) -> Adjacency:
    """Hardly any training photograph is grey, so some are measured as if they were."""
    regions, context = adjacency.regions.copy(), adjacency.context.copy()
    regions[:, HISTOGRAMS + BINS : HISTOGRAMS + 3 * BINS] = regions[:, [AREA]] / BINS
    context[1] = 1
    return adjacency._replace(regions=regions, context=context)


def worth_of_borders(merges: Array, tables: list[Array]) -> Array:
    """For each merge, the share of the border's information that people's segments have too.

    Removing a border lowers the variation of information just when this is under a half.
    """
    overlaps = np.concatenate(tables, axis=1) / len(tables)
    sides = np.empty((2, len(merges), overlaps.shape[1]))
    for index, (kept, gone) in enumerate(merges):
        sides[:, index] = overlaps[kept], overlaps[gone]
        overlaps[kept] += overlaps[gone]

    def information(pair: Array) -> Array:
        return np.asarray(xlogy(pair.sum(axis=0), pair.sum(axis=0)) - xlogy(pair, pair).sum(axis=0))

    return np.asarray(1 - information(sides).sum(axis=1) / information(sides.sum(axis=2))).clip(
        0, 1
    )


def regress(evidence: Array, targets: Array) -> Weights:
    """Fit a logistic regression with a layer of hidden units beside it."""
    torch.manual_seed(0)
    mean, deviation = evidence.mean(axis=0), evidence.std(axis=0)
    inputs, wanted = (
        torch.tensor((evidence - mean) / deviation).float(),
        torch.tensor(targets).float(),
    )
    sizes = np.exp(AREA_POWER * evidence[:, NAMES.index("smaller area")])
    batches = np.random.default_rng(0).choice(len(sizes), (STEPS, 512), p=sizes / sizes.sum())
    direct, hidden = torch.nn.Linear(len(NAMES), 1), torch.nn.Linear(len(NAMES), UNITS)
    output = torch.nn.Linear(UNITS, 1, bias=False)
    numbers = [*direct.parameters(), *hidden.parameters(), *output.parameters()]
    optimizer = torch.optim.AdamW(numbers, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, STEPS)
    for batch in torch.from_numpy(batches):
        odds = direct(inputs[batch]) + output(hidden(inputs[batch]).relu())
        optimizer.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(odds[:, 0], wanted[batch]).backward()
        optimizer.step()
        schedule.step()

    def in_own_units(layer: torch.nn.Linear) -> Array:
        factors = layer.weight.detach().numpy() / deviation
        return np.column_stack([factors, layer.bias.detach().numpy() - factors @ mean]).round(4)

    *factors, bias = in_own_units(direct)[0]
    outputs = output.weight.detach().numpy()[0].astype(np.float64).round(4)
    return Weights(float(bias), np.array(factors), np.column_stack([in_own_units(hidden), outputs]))


def fit(scenes: Sequence[Scene]) -> Weights:
    """Which merges arise depends on the weights, so each round adds its examples to the last's."""
    first_guess = {"odds of a boundary": 1, "smaller area": 0.3, "distance in the embedding": 0.5}
    weights = Weights(0, np.array([first_guess.get(name, 0.0) for name in NAMES]))
    evidence, targets = [], []
    for turn in range(ROUNDS):
        for index, scene in enumerate(scenes):
            is_grey = (index + turn) % 5 == 0
            adjacency = without_color(scene.adjacency) if is_grey else scene.adjacency
            hierarchy = build_hierarchy(adjacency, weights)
            evidence.append(hierarchy.evidence.astype(np.float32))
            targets.append(worth_of_borders(hierarchy.merges, scene.tables))
        weights = regress(np.concatenate(evidence), np.concatenate(targets))
    return weights


def cross_validate(scenes: Sequence[Scene]) -> None:
    """Print the scores that the preset's detail is chosen by: each fold, fitted on the others."""
    scores = defaultdict(list)
    for fold in range(FOLDS):
        weights = fit([scene for scene in scenes if scene.fold != fold])
        for scene in (scene for scene in scenes[::2] if scene.fold == fold):  # No mirror images.
            hierarchy = build_hierarchy(scene.adjacency, weights)
            for detail in DETAILS:
                labels = hierarchy.after(hierarchy.merges_at(detail))[0][scene.pieces] + 1
                scores[detail].append(sv.score(labels, scene.truths, boundaries=False))
    for detail, each in scores.items():
        total = pooled(each)
        print(f"Detail {detail}: {total.covering:.3f}, PRI {total.pri:.3f}, VI {total.vi:.3f}")


def save(weights: Weights) -> None:
    factors = json.dumps(dict(zip(NAMES, weights.factors.tolist(), strict=True)), indent=2)
    hidden = ",\n  ".join(json.dumps(unit) for unit in weights.hidden.tolist())
    path = resource("weights", "learned-borders.json")
    path.write_text(
        f'{{"bias": {weights.bias}, "factors": {factors}, "hidden": [\n  {hidden}\n]}}\n'
    )
    print(f"Wrote {path}")


def main() -> None:
    given = parser_with_work_folder(__doc__).parse_args()
    examples = training_examples(given.folder, given.work)
    scenes = [scene_of(example) for example in examples]
    save(fit(scenes))
    cross_validate(scenes)


if __name__ == "__main__":
    main()
