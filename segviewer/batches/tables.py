"""A batch's three tables, put together from what was measured in each image."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np

from segviewer.batches.classes import TALLIED, ClassCount, count_classes
from segviewer.core.arrays import Bytes, Doubles
from segviewer.core.sources import Image
from segviewer.io.files import reading
from segviewer.io.tables import csv_text
from segviewer.measuring.tables import (
    fraction_basis,
    object_rows,
    object_segments,
    table_rows,
    with_shares,
)
from segviewer.methods.steps import Result
from segviewer.render.overlays import colors_and_sizes
from segviewer.render.palette import class_colors
from segviewer.settings.classes import LabelClass

Lists: TypeAlias = dict[str, list[Any]]

NAMES = "objects.csv", "counts.csv", "classes.csv"  # The last marks a finished run.


@dataclass(frozen=True)
class Measured:
    """What was measured in one image. Names are added later, so renaming a class is quick.

    tally: a row for each class or shared label, or else for each segment: the sums that
        `TALLIED` names, then that of each channel.
    """

    objects: Lists
    tally: list[list[float]]
    image_pixels: int
    pixel_area: float
    unit: str
    unsure: float | None = None

    @classmethod
    def of(cls, result: Result, picture: Bytes, shared_labels: int) -> Self:
        assert isinstance(result.source, Image)
        objects, count, size = object_rows(result), len(result.centers), result.source.pixel_size
        colors, pixels = (part[1:] for part in colors_and_sizes(picture, result.labels, count))
        segments = object_segments(result) - 1
        channels = [
            np.bincount(segments, objects[name] * objects["pixels"], count)
            for name in _channel_means(objects)
        ]
        numbers = np.bincount(segments, minlength=count)
        tally = np.column_stack([pixels, numbers, colors * pixels[:, None], *channels])
        if shared_labels:
            kinds = np.arange(count) if result.kinds is None else result.kinds - 1
            by_segment, tally = tally, np.zeros((shared_labels, tally.shape[1]))
            np.add.at(tally, kinds, by_segment)
        return cls(
            objects={name: column.tolist() for name, column in objects.items()},
            tally=tally.tolist(),
            image_pixels=result.labels.size,
            pixel_area=size.area if size else 1,
            unit=size.unit if size else "px",
            unsure=result.unsure,
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        with reading(path) as file:
            return cls(**json.loads(file.read_bytes()))

    def encoded(self) -> bytes:
        return json.dumps(vars(self)).encode()

    @property
    def sums(self) -> Doubles:
        return np.reshape(self.tally, (-1, len(TALLIED) + len(_channel_means(self.objects))))


@dataclass(frozen=True)
class Tables:
    """The tables of the images in `files`, which gives each one's file of measurements by name."""

    files: Mapping[str, Path]
    classes: Sequence[LabelClass]
    shared_labels: int

    def contents(self) -> dict[str, Iterator[bytes]]:
        """Return each table's text in pieces, an image at a time."""
        tables = self._object_table, self._count_table, self._class_table
        return {name: self._text(table) for name, table in zip(NAMES, tables, strict=True)}

    def totals(self) -> tuple[int, Doubles, int, dict[str, float | None]]:
        """Return all the images' objects, tally and pixels, and how unsure each image is."""
        unsure = {}
        objects, tally, pixels = 0, np.zeros((self.shared_labels, len(TALLIED))), 0
        for name, one in zip(self.files, map(Measured.read, self.files.values()), strict=True):
            unsure[name] = one.unsure
            objects, pixels = objects + len(one.objects["label"]), pixels + one.image_pixels
            if self.shared_labels:
                tally += one.sums[:, : len(TALLIED)]
        return objects, tally, pixels, unsure

    def _text(self, table: Callable[[Measured], Mapping[str, Any]]) -> Iterator[bytes]:
        headings: dict[str, None] = {"image": None}
        for path in self.files.values():  # Images may differ in their channels.
            headings |= dict.fromkeys(table(Measured.read(path)))
        yield csv_text([list(headings)]).encode("utf-8-sig", errors="replace")
        for name, path in self.files.items():
            columns = table(Measured.read(path))
            length = len(next(iter(columns.values())))
            blank = dict.fromkeys(headings, [""] * length) | {"image": [name] * length}
            yield csv_text(table_rows(blank | dict(columns))).encode(errors="replace")

    def _object_table(self, one: Measured) -> Mapping[str, Any]:
        rows = {name: np.array(column) for name, column in one.objects.items()}
        return with_shares(rows, one.image_pixels, self.classes)

    def _count_table(self, one: Measured) -> Lists:
        pixels = sum(one.objects["pixels"])
        classes = self._classes_in(one) if self.shared_labels else []
        row = {
            "objects": len(one.objects["label"]),
            "objects_touching_border": sum(one.objects["touches_border"]),
            **{f"objects-{each.name}": each.objects for each in classes},
            "pixels": pixels,
            "fraction_of_image": pixels / one.image_pixels,
            "unit": one.unit,
            "area": float(pixels * one.pixel_area),
            **({} if one.unsure is None else {"unsure": one.unsure}),
        }
        return {name: [value] for name, value in row.items()}

    def _class_table(self, one: Measured) -> Lists:
        classes, basis = self._classes_in(one), fraction_basis("pixels", self.classes)
        colors = np.reshape([each.color or [np.nan] * 3 for each in classes], (-1, 3)).round(2).T
        return {
            "class": [each.name for each in classes],
            "labels": [" ".join(map(str, each.labels)) for each in classes],
            "pixels": [each.pixels for each in classes],
            "fraction": [np.nan if each.fraction is None else each.fraction for each in classes],
            "mean_color": [each.hex_color for each in classes],
            **dict(zip(("mean_red", "mean_green", "mean_blue"), colors.tolist(), strict=True)),
            "fraction_of": [basis] * len(classes),
            "fraction_of_image": [each.fraction_of_image for each in classes],
            "objects": [each.objects for each in classes],
            "number": list(range(1, len(classes) + 1)),
            "tint": [f"#{bytes(tint).hex()}" for tint in class_colors(len(classes))[1:]],
            "unit": [one.unit] * len(classes),
            "area": [float(each.pixels * one.pixel_area) for each in classes],
            **{
                name: [each.channel_means[place] if each.pixels else np.nan for each in classes]
                for place, name in enumerate(_channel_means(one.objects))
            },
        }

    def _classes_in(self, one: Measured) -> list[ClassCount]:
        return count_classes(one.sums, one.image_pixels, self.classes)


def _channel_means(headings: Iterable[str]) -> list[str]:
    return [name for name in headings if name.startswith("intensity_mean")]
