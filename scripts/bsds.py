"""Reads the Berkeley segmentation data set, BSDS500 (Arbeláez, Maire, Fowlkes and Malik, 2011)."""

import argparse
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

import segviewer as sv
from segviewer.core.arrays import Array


def parser_with_folder(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="holds images/SPLIT and groundTruth/SPLIT")
    return parser


def in_grey(image: sv.Image) -> sv.Image:
    return sv.Image(cv2.cvtColor(image.pixels, cv2.COLOR_RGB2GRAY))


def photograph_paths(folder: Path, split: str) -> list[Path]:
    paths = sorted((folder / "images" / split).glob("*.jpg"))
    if not paths:
        raise SystemExit(f"{folder / 'images' / split} holds no .jpg files")
    return paths


def read_photograph(path: Path) -> tuple[sv.Image, list[Array]]:
    """Return an image with the labels of each person who segmented it."""
    truth = path.parents[2] / "groundTruth" / path.parent.name / f"{path.stem}.mat"
    return sv.read_image(path), list(sv.read_labels(truth))


def photographs(folder: Path, split: str, every: int = 1) -> Iterator[tuple[sv.Image, list[Array]]]:
    return map(read_photograph, photograph_paths(folder, split)[::every])


def enlarged(pixels: Array, megapixels: float, noise: int = 4) -> Array:
    """A larger copy with a sensor's noise, so that it has as many colours as a real one."""
    factor = (megapixels * 1e6 / pixels[..., 0].size) ** 0.5
    large = cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC)
    grain = np.random.default_rng(0).integers(-noise, noise + 1, large.shape, np.int16)
    return np.asarray(np.clip(large + grain, 0, 255), np.uint8)


def mosaic(paths: list[Path], megapixels: float) -> Array:
    """Photographs side by side. Unlike an enlargement, this has fine detail everywhere."""
    rows, columns = (round((megapixels * 1e6 * aspect) ** 0.5) for aspect in (3 / 4, 4 / 3))
    tiles = (sv.read_image(path).pixels for path in cycle(paths))
    level = (tile if tile.shape[0] < tile.shape[1] else np.rot90(tile) for tile in tiles)
    lines = [np.hstack([*islice(level, -(-columns // 481))]) for _ in range(-(-rows // 321))]
    return np.vstack(lines)[:rows, :columns].copy()
