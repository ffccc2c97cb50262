"""Classes: names for the labels of a fitted model, which mean the same in every image."""

from collections.abc import Sequence

from pydantic import Field, PositiveInt

from segviewer.core.errors import Error
from segviewer.settings.declaration import Parameters

MOST_CLASSES = 255  # That strokes can teach.


class LabelClass(Parameters):
    """One or more of a model's labels under one name. If not `counted`, it is in no fraction."""

    title = "Class"
    name: str = Field(min_length=1, description="some text")
    labels: tuple[PositiveInt, ...] = Field(min_length=1, description="a list of labels from 1")
    counted: bool = Field(default=True, description="true or false")


def every_class(named: Sequence[LabelClass], count: int) -> tuple[LabelClass, ...]:
    """Return the classes of `count` labels, in the order that numbers them.

    Those of one name are joined. If every label is named, they keep their order. Otherwise each
    other label is a class of its own, and classes go by their lowest label.
    """
    owners: dict[int, str] = {}
    for one in named:
        for label in one.labels:
            if label > count:
                raise Error(f'class "{one.name}" has label {label}, but the last is {count}')
            if owners.setdefault(label, one.name) != one.name:
                raise Error(f'label {label} is in both "{owners[label]}" and "{one.name}"')
    members: dict[str, list[int]] = {one.name: [] for one in named if len(owners) == count}
    for label in range(1, count + 1):
        members.setdefault(owners.get(label, f"label {label}"), []).append(label)
    left_out = {one.name for one in named if not one.counted}
    return tuple(
        LabelClass(name=name, labels=tuple(labels), counted=name not in left_out)
        for name, labels in members.items()
    )
