"""What a batch does for one image. Tasks and their answers are small, and can be pickled."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from segviewer.batches import sharing
from segviewer.batches.ledger import Ledger, file_digest, fingerprint
from segviewer.core.arrays import Bytes, Ints
from segviewer.core.cache import Cache
from segviewer.core.errors import Cancelled, Error
from segviewer.io.exports import encode_picture
from segviewer.io.images import read_frame, read_image
from segviewer.io.labels import encode_labels
from segviewer.pipeline import segment
from segviewer.render.display import display_pixels
from segviewer.render.overlays import colors_and_sizes, outlined, painted
from segviewer.render.palette import label_colors
from segviewer.settings.levels import Levels
from segviewer.settings.saved import to_saved
from segviewer.settings.whole import Settings

T = TypeVar("T")

OVERLAYS = "overlays"


class Item(NamedTuple):
    """An image, and the stem of its outputs."""

    file: Path
    stem: str
    digest: str = ""

    @property
    def outputs(self) -> tuple[str, str]:
        return f"{self.stem}.png", f"{OVERLAYS}/{self.stem}.jpg"

    @property
    def entry(self) -> str:
        return self.outputs[0]


class Survey(NamedTuple):
    levels: tuple[str, Levels]
    sample: sharing.TokenSample | None


class Done(NamedTuple):
    was_reused: bool
    notes: list[str]


@dataclass(frozen=True)
class Recipe:
    """Everything but the image that decides a result."""

    settings: Settings
    levels: sharing.SharedLevels
    frame: int

    @cached_property
    def key(self) -> str:
        levels = {name: one.model_dump(mode="json") for name, one in self.levels.items()}
        saved = sharing.with_levels(self.settings, self.levels).replace(classes=())
        by_type = levels if len(set(self.levels.values())) > 1 else {}
        return fingerprint(version("segviewer"), to_saved(saved), by_type, self.frame)


def guarded(work: Callable[[Item], T], item: Item) -> T | Error:
    """Turn any failure into an answer that names the file, so that the other files go on."""
    try:
        return work(item)
    except Cancelled:
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
        return Error(cause if str(item.file) in cause else f"{item.file.name}: {cause}")


def with_digest(item: Item) -> Item:
    return item._replace(digest=file_digest(item.file))


def survey(recipe: Recipe, sampled_images: int, item: Item) -> Survey:
    """Find an image's own levels. If `sampled_images` share centres, take its share of tokens."""
    image = read_image(item.file, recipe.frame)
    settings = sharing.for_image(recipe.settings, recipe.levels, image)
    return Survey(
        sharing.own_levels(image, settings.levels),
        sharing.sample_tokens(image, settings, sampled_images, Cache()) if sampled_images else None,
    )


def process(recipe: Recipe, ledger: Ledger, item: Item) -> Done:
    made_from = fingerprint(recipe.key, item.digest)
    if noted := ledger.recall(item.entry, made_from):
        return Done(True, noted["notes"])
    ledger.claim(item.entry, item.outputs)
    image, frames = read_frame(item.file, recipe.frame)
    result = segment(image, sharing.for_image(recipe.settings, recipe.levels, image))
    labels, picture = result.labels, display_pixels(image, result.settings.levels)
    notes = [*result.notes, *[f"Only frame {recipe.frame} of {frames:,} was used."] * (frames > 1)]

    shared = sharing.shared_label_count(recipe.settings)
    count = shared or len(result.centers)
    files = io.BytesIO(), io.BytesIO()
    encode_labels(labels, ".png", files[0])
    encode_picture(_overlay(picture, labels, bool(shared)), ".jpg", files[1])
    means, sizes = colors_and_sizes(picture, labels, count)
    tally = np.rint(np.column_stack([sizes, means * sizes[:, None]])[1:]).astype(np.int64)
    contents = dict(zip(item.outputs, files, strict=True))
    noted = {"tally": tally.tolist(), "notes": notes}
    ledger.write(item.entry, contents, made_from, noted, protect=[item.file])
    return Done(False, notes)


def _overlay(picture: Bytes, labels: Ints, is_shared: bool) -> Bytes:
    """Shared labels are tinted, in the same colours in every image. Others are outlined."""
    if not is_shared:
        return outlined(picture, labels)
    tints = painted(labels, label_colors(np.arange(labels.max())))
    return np.asarray(cv2.addWeighted(picture, 0.55, tints, 0.45, 0), np.uint8)
