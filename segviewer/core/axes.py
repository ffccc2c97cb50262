"""Which axis is which, in an array of three axes that does not say."""

from typing import Literal, TypeAlias, get_args

Axes: TypeAlias = Literal["auto", "channels-last", "channels-first", "frames"]
AXES: tuple[Axes, ...] = get_args(Axes)
AXIS_ORDERS = {
    "channels-last": "rows, columns, channels",
    "channels-first": "channels, rows, columns",
    "frames": "frames, rows, columns",
}
FEW_CHANNELS, MANY_CHANNELS = 4, 32


def has_planes_first(shape: tuple[int, ...]) -> bool:
    """Whether the first axis is so much the shortest that it counts channels or frames."""
    first, middle, last = shape
    return last > 2 * FEW_CHANNELS and 2 * first <= min(middle, last)


def has_planes_last(shape: tuple[int, ...]) -> bool:
    """Whether the last axis is so much the shortest that it counts channels."""
    first, middle, last = shape
    return last < min(first, middle) and (last <= MANY_CHANNELS or 2 * last <= min(first, middle))
