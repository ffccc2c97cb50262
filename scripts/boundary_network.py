"""The small network that reads DINOv2's descriptors and says where people draw boundaries.

It is defined in PyTorch, for fitting only: segviewer runs its exports, boundaries-*.onnx.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu, interpolate, normalize, pad, pixel_shuffle, relu

from segviewer.maps.learned.network import LAYERS, WIDTH
from segviewer.maps.learned.picture import GUIDE_PIXELS

CHANNELS = 64
EMBEDDING = 16
NEIGHBOURS = [
    (down * reach, across * reach)
    for reach in (1, 2)
    for down in (-1, 0, 1)
    for across in (-1, 0, 1)
    if down or across
]


def contrasts(descriptors: Tensor) -> Tensor:
    """How unlike its neighbours each patch is. That means the same for things never seen before.

    descriptors: (layers, rows, columns, WIDTH), of unit length.
    """
    rows, columns = descriptors.shape[1:3]
    padded = pad(descriptors[None], (0, 0, 2, 2, 2, 2), mode="replicate")[0]
    cosines = [
        (
            descriptors * padded[:, 2 + down : 2 + down + rows, 2 + across : 2 + across + columns]
        ).sum(dim=3)
        for down, across in NEIGHBOURS
    ]
    return torch.log(1.02 - torch.cat(cosines)) + 1.5


def side_by_side(descriptors: Tensor) -> Tensor:
    """Return (rows, columns, all the layers' values), at about unit variance."""
    return descriptors.permute(1, 2, 0, 3).flatten(2) * WIDTH**0.5


def _convolution(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    return nn.Conv2d(inputs, outputs, 3, stride, padding=dilation, dilation=dilation)


def _stage(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    convolution = _convolution(inputs, outputs, stride, dilation)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class BoundaryNetwork(nn.Module):  # type: ignore[misc]
    """The patches say which boundaries matter, and the guide's colours say just where they run."""

    def __init__(self) -> None:
        super().__init__()
        self.from_descriptors = nn.Linear(len(LAYERS) * WIDTH, CHANNELS)
        self.from_contrasts = nn.Conv2d(len(LAYERS) * len(NEIGHBOURS), CHANNELS, 1)
        self.context = nn.ModuleList(_stage(CHANNELS, CHANNELS, dilation=d) for d in (1, 2, 1))
        self.to_embedding = nn.Conv2d(CHANNELS, EMBEDDING, 1)
        self.to_half_size = nn.Conv2d(CHANNELS, 16 * (GUIDE_PIXELS // 2) ** 2, 1)
        self.fine_colors = _stage(3, 16)
        self.coarse_colors = _stage(16, 16, stride=2)
        self.at_half_size = nn.Sequential(_stage(32, 32), _stage(32, 16))
        self.at_full_size = nn.Sequential(_stage(16, 16), nn.Conv2d(16, 1, 1))
        self.from_fine_colors = nn.Conv2d(16, 16, 1)
        nn.init.constant_(self.at_full_size[1].bias, -2.5)

    def forward(
        self, descriptors: Tensor, contrast: Tensor, guide: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return the log odds of a boundary on the guide, and an embedding of the patches."""
        patches = self.from_descriptors(descriptors).permute(0, 3, 1, 2)
        patches = dropout(gelu(patches + self.from_contrasts(contrast)), 0.1, self.training)
        for stage in self.context:
            patches = patches + stage(patches)
        colors = self.fine_colors(guide / 25)
        half = relu(pixel_shuffle(self.to_half_size(patches), GUIDE_PIXELS // 2))
        half = self.at_half_size(torch.cat([half, self.coarse_colors(colors)], dim=1))
        full = interpolate(half, scale_factor=2, mode="bilinear") + self.from_fine_colors(colors)
        return self.at_full_size(full)[:, 0], self.to_embedding(patches)


class _OnOneImage(nn.Module):  # type: ignore[misc]
    def __init__(self, network: BoundaryNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, descriptors: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
        inputs = side_by_side(descriptors), contrasts(descriptors), guide
        odds, embedding = self.network(*(values[None] for values in inputs))
        return odds[0], embedding[0]


def export(network: BoundaryNetwork, path: Path) -> None:
    descriptors = normalize(torch.ones(len(LAYERS), 4, 6, WIDTH), dim=3)
    torch.onnx.export(
        _OnOneImage(network).eval(),
        (descriptors, torch.zeros(3, 4 * GUIDE_PIXELS, 6 * GUIDE_PIXELS)),
        path,
        input_names=["descriptors", "guide"],
        output_names=["odds", "embedding"],
        dynamic_axes={"descriptors": [1, 2], "guide": [1, 2], "odds": [0, 1], "embedding": [1, 2]},
        opset_version=17,
        dynamo=False,
    )
