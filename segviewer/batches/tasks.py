"""What a batch does for one image. Tasks and their answers are small, and can be pickled."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, TypeVar

from segviewer.api import segment
from segviewer.batches import sharing
from segviewer.batches.classes import shared_kinds
from segviewer.batches.ledger import FOLDER, Kept, Ledger, OutputError, file_digest, fingerprint
from segviewer.batches.tables import Measured
from segviewer.core.axes import Axes
from segviewer.core.cache import Cache
from segviewer.core.calibration import PixelSize
from segviewer.core.errors import Cancelled, Error
from segviewer.core.sources import Image
from segviewer.io.exports import encode_export, encode_picture, overlay
from segviewer.io.images import read_image
from segviewer.measuring.tables import has_blobs, has_kinds
from segviewer.render.display import display_pixels
from segviewer.settings.levels import Levels
from segviewer.settings.saved import to_saved
from segviewer.settings.whole import Settings

T = TypeVar("T")

OVERLAYS, OUTLINES, OBJECTS = "overlays", "outlines", "objects"


class Item(NamedTuple):
    """An image, and the stem of its outputs."""

    file: Path
    stem: str
    digest: str = ""

    @property
    def entry(self) -> str:
        return f"{self.stem}.png"

    @property
    def overlay(self) -> str:
        return f"{OVERLAYS}/{self.stem}.jpg"

    @property
    def measurements(self) -> str:
        return f"{FOLDER}/measured/{self.stem}.json"


class Survey(NamedTuple):
    levels: tuple[str, Levels]
    sample: sharing.TokenSample | None


class Done(NamedTuple):
    """An image's finished result. Its notes are what was noted in `kept`."""

    was_reused: bool
    kept: Kept


@dataclass(frozen=True)
class Recipe:
    """Everything but the image that decides a result."""

    settings: Settings
    levels: sharing.SharedLevels
    frame: int
    label_suffix: str = ".png"
    pixel_size: PixelSize | None = None
    channel_names: tuple[str, ...] | None = None
    pyramid_level: int = 0
    axes: Axes = "auto"
    outlines: bool = False

    def read(self, file: Path) -> Image:
        image = read_image(file, self.frame, pyramid_level=self.pyramid_level, axes=self.axes)
        given = {"pixel_size": self.pixel_size, "channel_names": self.channel_names}
        return image.replace(**{name: value for name, value in given.items() if value}).having(
            self.settings.levels.channels
        )

    @cached_property
    def key(self) -> str:
        levels = {name: one.model_dump(mode="json") for name, one in self.levels.items()}
        saved = sharing.with_levels(self.settings, self.levels).replace(classes=())
        by_type = levels if len(set(self.levels.values())) > 1 else {}
        options = self.frame, self.label_suffix, self.pixel_size, self.channel_names
        return fingerprint(
            version("segviewer"),
            to_saved(saved),
            by_type,
            self._class_key(),
            repr((*options, self.pyramid_level, self.axes, self.outlines)),
        )

    def _class_key(self) -> object:
        """Only outlines hold the names, so merely naming labels segments nothing again."""
        classes = self.settings.chosen_classes
        is_joined = any(one.labels != (at + 1,) for at, one in enumerate(classes))
        matter = is_joined or self.outlines or self.settings.chosen_merging
        return [(one.labels, one.name * self.outlines) for one in classes if matter]


def guarded(work: Callable[[Item], T], item: Item) -> T | Error:
    """Turn any failure into an answer that names the file, so that the other files go on."""
    try:
        return work(item)
    except (Cancelled, OutputError):
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
        return Error(cause if str(item.file) in cause else f"{item.file.name}: {cause}")


def with_digest(item: Item) -> Item:
    return item._replace(digest=file_digest(item.file))


def survey(recipe: Recipe, sampled_images: int, item: Item) -> Survey:
    """Find an image's own levels. If `sampled_images` share centres, take its share of tokens."""
    image = recipe.read(item.file)
    settings = sharing.for_image(recipe.settings, recipe.levels, image)
    return Survey(
        sharing.own_levels(image, settings.levels),
        sharing.sample_tokens(image, settings, sampled_images, Cache()) if sampled_images else None,
    )


def process(recipe: Recipe, ledger: Ledger, item: Item) -> Done:
    made_from = fingerprint(recipe.key, item.digest)
    exports = {f"{item.stem}{recipe.label_suffix}": "labels"}
    if recipe.outlines:
        exports[f"{OUTLINES}/{item.stem}.geojson"] = "outlines"
    kept = ledger.recall(item.entry, made_from)
    if not kept or kept.root != ledger.out:
        ledger.claim(item.entry, [*exports, item.overlay], protect=[item.file])
    if kept:
        return Done(True, ledger.publish_early(item.entry, kept))

    image = recipe.read(item.file)
    result = segment(image, sharing.for_image(recipe.settings, recipe.levels, image))
    picture, shared = display_pixels(image, result.settings.levels), shared_kinds(recipe.settings)
    if has_kinds(result) or (shared and has_blobs(result)):  # The labels are kinds, not objects.
        name = f"{OBJECTS}/{item.stem}{recipe.label_suffix}"
        ledger.claim(item.entry, [name], protect=[item.file])
        exports[name] = "objects"
    streams = {name: io.BytesIO() for name in (*exports, item.overlay)}
    for name, kind in exports.items():
        encode_export(result, kind, Path(name).suffix, streams[name])
    encode_picture(overlay(result, picture, bool(shared)), ".jpg", streams[item.overlay])
    files = {name: [stream.getvalue()] for name, stream in streams.items()}
    files[item.measurements] = [Measured.of(result, picture, shared).encoded()]
    kept = ledger.stage(item.entry, files, made_from, result.notes)
    return Done(False, ledger.publish_early(item.entry, kept))
