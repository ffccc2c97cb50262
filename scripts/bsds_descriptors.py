"""The training photographs and their mirror images, with DINOv2's descriptors kept on disk."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from bsds import parser_with_folder, photograph_paths, read_photograph

import segviewer as sv
from segviewer.core.arrays import Array
from segviewer.core.cache import Cache
from segviewer.maps.catalog import Maps
from segviewer.maps.learned.boundaries import FOLDS
from segviewer.maps.learned.description import Description
from segviewer.maps.learned.network import describe_patches
from segviewer.maps.learned.picture import network_picture
from segviewer.settings.levels import Levels


@dataclass(frozen=True)
class Example:
    """A photograph, each person's labels for it, its fold, and the file for its descriptors."""

    image: sv.Image
    truths: list[Array]
    fold: int
    file: Path

    def description(self) -> Description:
        if not self.file.exists():
            appearance = Maps(self.image, Levels(), Cache()).appearance()
            picture = network_picture(appearance, is_lab=True, mask=None)
            layers = describe_patches(picture).astype(np.float16)
            np.savez(self.file, picture=picture.astype(np.float16), layers=layers)
        with np.load(self.file) as kept:
            return Description.of(
                *(kept[name].astype(np.float32) for name in ("picture", "layers"))
            )


def parser_with_work_folder(description: str | None) -> argparse.ArgumentParser:
    parser = parser_with_folder(description)
    parser.add_argument("work", type=Path, help="a folder for 3 GB of descriptors, kept for reuse")
    return parser


def training_examples(folder: Path, work: Path) -> Iterator[Example]:
    work.mkdir(parents=True, exist_ok=True)
    for index, path in enumerate(photograph_paths(folder, "train")):
        image, truths = read_photograph(path)
        yield Example(image, truths, index % FOLDS, work / f"{path.stem}-0.npz")
        mirrored = sv.Image(image.pixels[:, ::-1]), [truth[:, ::-1] for truth in truths]
        yield Example(*mirrored, index % FOLDS, work / f"{path.stem}-1.npz")
