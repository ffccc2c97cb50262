"""Remakes resources/weights/boundaries-*.onnx from the training photographs of BSDS500.

It needs PyTorch. One network sees all the photographs, and each of the others misses one fold of
them, so that fit_learned_merging.py has boundaries for photographs that were never seen.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from boundary_network import BoundaryNetwork, contrasts, export, side_by_side
from bsds_descriptors import Example, parser_with_work_folder, training_examples
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from segviewer.core.arrays import Array
from segviewer.maps.cues import resized
from segviewer.maps.learned.boundaries import FOLDS, network_file
from segviewer.maps.learned.picture import GUIDE_PIXELS

CROP = 20  # Patches across.
BATCH = 8
CROPS_PER_EXAMPLE = 32
BOUNDARY_WEIGHT = 2.0  # Boundaries are rare.


class Sample(NamedTuple):
    """descriptors, contrasts, guide: the network's inputs.

    boundaries: on the guide, the share of people who drew one.
    members: for each patch, its share in each segment of each person, scaled so that the product
    of two patches is the chance that a person puts them together.
    """

    descriptors: Tensor
    contrasts: Tensor
    guide: Tensor
    boundaries: Tensor
    members: Tensor


def drawn_boundaries(truth: Array, shape: tuple[int, ...]) -> Array:
    """Mark the pixels on both sides of each boundary, so that the line is not moved to one."""
    labels, cross = truth.astype(np.uint16), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    lines = cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, cross) > 0
    return resized(lines.astype(np.float32), shape)


def as_sample(example: Example) -> Sample:
    description, truths = example.description(), example.truths
    descriptors, grid = torch.from_numpy(description.descriptors), description.grid
    lines = [drawn_boundaries(truth, description.guide.shape[1:]) for truth in truths]
    shares = [
        resized((truth == label).astype(np.float32), grid)
        for truth in truths
        for label in np.unique(truth)
    ]
    return Sample(
        side_by_side(descriptors).half(),
        contrasts(descriptors),
        torch.from_numpy(description.guide),
        torch.from_numpy(np.mean(lines, axis=0)),
        torch.from_numpy(np.stack(shares, axis=-1)) / len(truths) ** 0.5,
    )


def random_crop(sample: Sample, random: np.random.Generator) -> tuple[Tensor, ...]:
    """Return the inputs, the boundaries, and the chance that each two patches are together."""
    corner = [int(random.integers(length - CROP + 1)) for length in sample.members.shape[:2]]
    rows, columns = (slice(start, start + CROP) for start in corner)
    down, across = (slice(GUIDE_PIXELS * at, GUIDE_PIXELS * (at + CROP)) for at in corner)
    members = sample.members[rows, columns].flatten(0, 1)
    # Other colours, or none, keep the network from leaning on the guide's own.
    turn, vividness = (
        random.uniform(0, 2 * np.pi),
        random.uniform(0.6, 1.4) * (random.random() > 0.1),
    )
    cosine, sine = vividness * np.cos(turn), vividness * np.sin(turn)
    mix = [[random.uniform(0.7, 1.3), 0, 0], [0, cosine, -sine], [0, sine, cosine]]
    guide = torch.einsum("ab,bij->aij", torch.tensor(mix).float(), sample.guide[:, down, across])
    # So does hiding some of the descriptors' values.
    shown = torch.from_numpy(random.random(sample.descriptors.shape[2]) > 0.2) / 0.8
    return (
        sample.descriptors[rows, columns] * shown,
        sample.contrasts[:, rows, columns],
        guide,
        sample.boundaries[down, across],
        members @ members.T,
    )


def fit(samples: Sequence[Sample]) -> BoundaryNetwork:
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    network = BoundaryNetwork()
    network.to(memory_format=torch.channels_last)
    steps = CROPS_PER_EXAMPLE * len(samples) // BATCH
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, steps, pct_start=0.1)
    places = torch.cartesian_prod(torch.arange(CROP), torch.arange(CROP)).float()
    nearness = 1 / (4 + torch.cdist(places, places) ** 2)  # Merging compares regions that touch.
    nearness = nearness.fill_diagonal_(0) / nearness.mean()
    for step in range(steps):
        crops = [random_crop(samples[i], random) for i in random.integers(len(samples), size=BATCH)]
        descriptors, contrast, guide, boundaries, together = map(
            torch.stack, zip(*crops, strict=True)
        )
        contrast, guide = (
            x.contiguous(memory_format=torch.channels_last) for x in (contrast, guide)
        )
        with torch.autocast("cpu", torch.bfloat16):
            odds, embedding = network(descriptors, contrast, guide)
        points = embedding.float().flatten(2).transpose(1, 2)
        lengths = points.square().sum(dim=2, keepdim=True)
        squares = lengths + lengths.transpose(1, 2) - 2 * points @ points.transpose(1, 2)
        losses = (
            cross_entropy(odds.float(), boundaries, pos_weight=torch.tensor(BOUNDARY_WEIGHT)),
            cross_entropy(-2 * torch.log(squares / 4 + 0.1), together.clamp(0, 1), nearness),
        )
        optimizer.zero_grad()
        (losses[0] + 0.3 * losses[1]).backward()
        optimizer.step()
        schedule.step()
        if step % 100 == 0:
            print(f"Step {step} of {steps}: losses {losses[0]:.3f}, {losses[1]:.3f}", flush=True)
    return network


def main() -> None:
    given = parser_with_work_folder(__doc__).parse_args()
    examples = training_examples(given.folder, given.work)
    samples = [(example.fold, as_sample(example)) for example in examples]
    for left_out in range(FOLDS + 1):
        export(
            fit([sample for fold, sample in samples if fold != left_out]), network_file(left_out)
        )
        print(f"Wrote {network_file(left_out)}")


if __name__ == "__main__":
    main()
