"""What the network makes of one image. Its size does not depend on the image's."""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Bools, Floats
from segviewer.maps.catalog import Maps
from segviewer.maps.cues import resized
from segviewer.maps.learned.network import describe_patches
from segviewer.maps.learned.picture import guide_planes, network_picture, patch_grid

STAGE = "learned features"


@dataclass(frozen=True, eq=False)
class Description:
    """An image as a grid of patches.

    descriptors: (layers, grid rows, grid columns, 384), each of unit length.
    guide: the picture's Lab planes at a few pixels for each patch, which show where edges run.
    """

    descriptors: Floats
    guide: Floats

    @classmethod
    def of(cls, picture: Floats, layers: Floats) -> "Description":
        return cls(layers / np.linalg.norm(layers, axis=3, keepdims=True), guide_planes(picture))

    @property
    def grid(self) -> tuple[int, ...]:
        return self.descriptors.shape[1:3]

    @property
    def nbytes(self) -> int:
        return self.descriptors.nbytes + self.guide.nbytes


def describe(maps: Maps) -> Description:
    """Run the network on an image, once."""

    def compute() -> Description:
        picture = network_picture(maps.appearance(), maps.rgb, maps.image.mask)
        return Description.of(picture, describe_patches(picture))

    return maps.cached(STAGE, (), compute)


def included_patches(maps: Maps) -> Bools:
    """Mark the patches that are mostly included pixels, or failing those, all."""
    grid, mask = patch_grid(maps.image.shape), maps.image.mask
    if mask is None:
        return np.ones(grid, bool)
    shares = resized(mask.astype(np.float32), grid)
    return np.asarray(shares >= shares.max() / 2)
