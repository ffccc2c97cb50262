"""Reads the Berkeley segmentation data set, BSDS500 (Arbeláez, Maire, Fowlkes and Malik, 2011)."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2

import segviewer as sv
from segviewer.core.arrays import Array


def parser_with_folder(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="holds images/SPLIT and groundTruth/SPLIT")
    return parser


def in_grey(image: sv.Image) -> sv.Image:
    return sv.Image(cv2.cvtColor(image.pixels, cv2.COLOR_RGB2GRAY))


def photographs(folder: Path, split: str, every: int = 1) -> Iterator[tuple[sv.Image, list[Array]]]:
    """Yield each image with the labels of each person who segmented it."""
    paths = sorted((folder / "images" / split).glob("*.jpg"))
    if not paths:
        raise SystemExit(f"{folder / 'images' / split} holds no .jpg files")
    for path in paths[::every]:
        truths = sv.read_labels(folder / "groundTruth" / split / f"{path.stem}.mat")
        yield sv.read_image(path), list(truths)
