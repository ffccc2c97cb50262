"""Small folders of stained tiles whose right answers are known."""

from types import SimpleNamespace

import numpy as np
import PIL.Image
import pytest
import tifffile

GLASS, BLUE, BROWN = (235, 232, 236), (90, 100, 180), (140, 85, 40)


def stained_tile(brown_columns, seed, shape=(40, 60)):
    """Return 16-bit pixels with glass on top and two stains below, and the mask of the brown."""
    kinds = np.ones(shape, int)
    kinds[:, :brown_columns] = 2
    kinds[:10] = 0
    noise = np.random.default_rng(seed).normal(0, 4, (*shape, 3))
    pixels = (np.array([GLASS, BLUE, BROWN])[kinds] + noise).clip(0, 255) * 257
    return pixels.astype(np.uint16), kinds == 2


@pytest.fixture
def tissue(tmp_path):
    """Six tiles, the first with no brown at all, and masks for the last four."""
    images, masks = tmp_path / "images", tmp_path / "masks"
    images.mkdir()
    masks.mkdir()
    brown = {}
    for index in range(6):
        pixels, mask = stained_tile(9 * index, index)
        tifffile.imwrite(images / f"tile{index}.tif", pixels)
        brown[f"tile{index}.tif"] = int(mask.sum())
        if index >= 2:
            PIL.Image.fromarray(mask * np.uint8(255)).save(masks / f"tile{index}_mask.png")
    return SimpleNamespace(
        images=images, masks=masks, out=tmp_path / "out", brown=brown, tile=stained_tile
    )
