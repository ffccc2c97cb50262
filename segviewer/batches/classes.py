"""Counts labels by class: named, joined, or left out of the fractions."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from segviewer.batches.sharing import shared_label_count
from segviewer.core.arrays import Array
from segviewer.core.errors import Error
from segviewer.settings.classes import LabelClass, every_class
from segviewer.settings.whole import Settings

TALLIED = "pixels", "objects", "red", "green", "blue"


class ClassCount(NamedTuple):
    """How much of one class a batch found.

    Attributes
    ----------
    name : str
        As given, or "label 3".
    labels : tuple of int
        The shared centres that it joins, from 1.
    pixels, objects : int
        Its size, and its number of blobs or segments.
    fraction : float or None
        Its share of the pixels of all classes that are not left out. None if it is left out itself.
    fraction_of_image : float
        Its share of all pixels.
    color : tuple of float or None
        Its mean red, green and blue as shown, from 0 to 255. None if it has no pixels.
    channel_means : tuple of float
        Its mean stored value in each channel. Empty in totals, since images may differ in depth.

    Examples
    --------
    >>> import segviewer as sv
    >>> sv.ClassCount("brown", (2, 3), 50, 2, 0.5, 0.25, (140, 85, 40)).hex_color
    '#8c5528'
    """

    name: str
    labels: tuple[int, ...]
    pixels: int
    objects: int
    fraction: float | None
    fraction_of_image: float
    color: tuple[float, ...] | None
    channel_means: tuple[float, ...] = ()

    @property
    def hex_color(self) -> str:
        return "#" + bytes(map(round, self.color)).hex() if self.color else ""


def shared_kinds(settings: Settings) -> int:
    """Return how many classes, or labels before any merging, mean the same in every image."""
    return len(settings.chosen_classes) or shared_label_count(settings.replace(merging=None))


def check_classes(settings: Settings) -> None:
    """Refuse classes that could not name the same thing in every image."""
    if settings.classes and not shared_kinds(settings):
        raise Error(
            "classes need shared centres, or a label would differ from image to image. Keep the "
            "centres that they name, or drop the classes (--no-classes)"
        )


def count_classes(
    tally: Array, image_pixels: int, classes: Sequence[LabelClass]
) -> list[ClassCount]:
    """Row i of `tally` has class i + 1's sums: those that `TALLIED` names, then each channel's.

    With no `classes`, each label is one.
    """
    classes, sums = classes or every_class((), len(tally)), tally.tolist()
    total = sum(row[0] for one, row in zip(classes, sums, strict=True) if one.counted)
    return [
        ClassCount(
            name=one.name,
            labels=one.labels,
            pixels=int(pixels),
            objects=int(objects),
            fraction=pixels / max(total, 1) if one.counted else None,
            fraction_of_image=pixels / image_pixels,
            color=tuple(value / pixels for value in values[:3]) if pixels else None,
            channel_means=tuple(value / pixels for value in values[3:] if pixels),
        )
        for one, (pixels, objects, *values) in zip(classes, sums, strict=True)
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
    # The order numbers the classes, and naming a label should not change its number.
    return tuple(
        sorted(classes, key=lambda one: min(one.labels))
        if taken or len(classes) > len(earlier)
        else classes
    )
