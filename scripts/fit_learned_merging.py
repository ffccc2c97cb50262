"""Remakes resources/weights/learned-borders.json, after fit_boundary_network.py has run.

It needs PyTorch. The examples are the merges made on the way from superpixels to one region. Each
photograph gets its boundaries from a network that never saw it, as a user's photograph will.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from bsds_descriptors import Example
from scipy.special import xlogy

from segviewer.core.arrays import Array
from segviewer.core.cache import Cache
from segviewer.maps.catalog import Maps
from segviewer.maps.learned import boundaries, description
from segviewer.maps.weights import Weights
from segviewer.postprocess.adjacency import Adjacency
from segviewer.postprocess.evidence import EVIDENCE
from segviewer.postprocess.hierarchy import build_hierarchy
from segviewer.postprocess.learned_evidence import LEARNED_EVIDENCE, measure_learned_adjacency
from segviewer.settings.levels import Levels

NAMES = [*EVIDENCE, *LEARNED_EVIDENCE]
ROUNDS = 3
UNITS = 32
STEPS = 2500
DECAY = 0.3
AREA_POWER = 0.6  # A wrong merge of large regions costs more, so they count for more.


class Scene(NamedTuple):
    """`tables` has, for each person, the pixels that each leaf shares with each true segment."""

    adjacency: Adjacency
    tables: list[Array]


def prepared_maps(example: Example, model: Callable[[], bytes]) -> Maps:
    """The image's maps, with both networks' outputs already in their cache."""
    maps = Maps(example.image, Levels(), Cache())
    described = maps.cached(description.STAGE, (), example.description)
    maps.cached(boundaries.STAGE, (), lambda: boundaries.predict_boundaries(described, model))
    return maps


def scene_of(maps: Maps, leaves: Array, truths: list[Array]) -> Scene:
    count, tables = int(leaves.max()) + 1, []
    for truth in truths:
        width = int(truth.max()) + 1
        shared = np.bincount((leaves * width + truth).ravel(), minlength=count * width)
        tables.append(shared.reshape(count, width).astype(np.int32))
    return Scene(measure_learned_adjacency(leaves, count, maps), tables)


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
    first_guess = {"odds of a boundary": 1, "smaller area": 0.3, "embedding: distance": 0.5}
    weights = Weights(0, np.array([first_guess.get(name, 0.0) for name in NAMES]))
    evidence, targets = [], []
    for _ in range(ROUNDS):
        for adjacency, tables in scenes:
            hierarchy = build_hierarchy(adjacency, weights)
            evidence.append(hierarchy.evidence.astype(np.float32))
            targets.append(worth_of_borders(hierarchy.merges, tables))
        weights = regress(np.concatenate(evidence), np.concatenate(targets))
    return weights
