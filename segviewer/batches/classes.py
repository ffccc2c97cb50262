"""Counts labels by class: named, joined, or left out of the fractions."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Array
from segviewer.core.errors import Error
from segviewer.settings.classes import LabelClass

HEADING = (
    *("image", "class", "labels", "pixels", "fraction"),
    *("mean_color", "mean_red", "mean_green", "mean_blue"),
)


class ClassCount(NamedTuple):
    """`fraction` is of the counted pixels. It is None for a class that is left out."""

    name: str
    labels: tuple[int, ...]
    pixels: int
    fraction: float | None
    color: tuple[float, ...] | None

    @property
    def hex_color(self) -> str:
        return "#" + bytes(map(round, self.color)).hex() if self.color else ""

    def row(self, image: str) -> list[object]:
        fraction = "" if self.fraction is None else round(self.fraction, 8)
        color = [round(value, 2) for value in self.color] if self.color else [""] * 3
        labels = " ".join(map(str, self.labels))
        return [image, self.name, labels, self.pixels, fraction, self.hex_color, *color]


def every_class(named: Sequence[LabelClass], count: int) -> list[LabelClass]:
    """Join classes of the same name, and give each other label a class of its own."""
    owners: dict[int, LabelClass] = {}
    for one in named:
        for label in one.labels:
            if label > count:
                raise Error(f'class "{one.name}" has label {label}, but the last is {count}')
            if owners.setdefault(label, one).name != one.name:
                raise Error(f'label {label} is in both "{owners[label].name}" and "{one.name}"')
    members: dict[str, list[int]] = {}
    for label in range(1, count + 1):
        members.setdefault(owners[label].name if label in owners else f"label {label}", []).append(
            label
        )
    left_out = {one.name for one in named if not one.counted}
    return [
        LabelClass(name=name, labels=tuple(labels), counted=name not in left_out)
        for name, labels in members.items()
    ]


def count_classes(tally: Array, named: Sequence[LabelClass]) -> list[ClassCount]:
    """Row i of `tally` has label i + 1's pixels, and the sums of their red, green and blue."""
    classes = every_class(named, len(tally))
    sums = [tally[np.array(one.labels) - 1].sum(axis=0).tolist() for one in classes]
    total = sum(row[0] for one, row in zip(classes, sums, strict=True) if one.counted)
    return [
        ClassCount(
            one.name,
            one.labels,
            int(pixels),
            pixels / total if one.counted and total else None,
            tuple(value / pixels for value in colors) if pixels else None,
        )
        for one, (pixels, *colors) in zip(classes, sums, strict=True)
    ]


def parse_classes(
    earlier: Sequence[LabelClass], names: Iterable[str], left_out: Iterable[str]
) -> tuple[LabelClass, ...]:
    """Read "NAME=1,3" for each of `names`, and a name or a label for each of `left_out`."""
    classes = []
    for text in names:
        name, _, numbers = text.rpartition("=")
        words = numbers.replace("+", ",").split(",")
        if not name or not all(word.strip().isdecimal() for word in words):
            raise Error(f"a class is NAME=LABEL or NAME=LABEL,LABEL, not {text!r}")
        classes.append(LabelClass(name=name, labels=tuple(map(int, words))))
    taken = {label for one in classes for label in one.labels}
    for one in earlier:
        if labels := tuple(label for label in one.labels if label not in taken):
            classes.append(one.replace(labels=labels))
    for word in left_out:
        label = int(word) if word.isdecimal() else None
        found = [one for one in classes if one.name == word or label in one.labels]
        if not found and label is None:
            raise Error(f'there is no class "{word}" to leave out; name it, or give its label')
        classes = [one.replace(counted=False) if one in found else one for one in classes]
        if not found and label is not None:
            classes.append(LabelClass(name=f"label {label}", labels=(label,), counted=False))
    return tuple(classes)
