"""Which features can be plotted, and which of them are."""

import numpy as np

from segviewer.core.arrays import spread
from segviewer.document.view import View
from segviewer.settings import registry
from segviewer.views.snapshots import Snapshot

AXIS_COUNTS = {"plane": 2, "histogram": 1, "principal": 0, "3d": 3}


EIGENVECTOR = "eigenvector"


_MOST_EIGENVECTORS = 12
_FLAT = 0.01  # Of the widest axis's spread.


def available_axes(snapshot: Snapshot) -> dict[str, str]:
    """Return each axis that can be plotted, with its feature. Those in use come first."""
    return snapshot.memory.get("available axes", lambda: _available_axes(snapshot))


def _available_axes(snapshot: Snapshot) -> dict[str, str]:
    space = snapshot.space
    axes = {axis.name: axis.feature for axis in space.axes}
    for feature in registry.features():
        axes |= dict.fromkeys(space.scene.names(feature, space.features), feature)
    if (vectors := snapshot.eigenvectors) is not None:
        numbers = range(2, min(vectors.shape[1], _MOST_EIGENVECTORS) + 1)
        axes |= {f"{EIGENVECTOR} {number}": EIGENVECTOR for number in numbers}
    return axes


def telling_axes(snapshot: Snapshot) -> tuple[str, ...]:
    """Return the method's axes, the widest first. Those of an image that are flat are left out."""
    space = snapshot.space

    def find() -> tuple[str, ...]:
        spreads = np.array([spread(plane[None]) for plane in space.planes])
        least = 0 if snapshot.backdrop is None else _FLAT * spreads.max()
        order = np.argsort(-spreads, kind="stable")
        return tuple(space.names[axis] for axis in order if spreads[axis] >= least)

    return space.scene.cache.get((space.key, "telling axes"), find)


def chosen_axes(snapshot: Snapshot, view: View) -> tuple[str, tuple[str, ...]]:
    """Return the kind of plot and its axes: the user's where they exist, else the telling ones."""
    available, own = available_axes(snapshot), snapshot.space.axes
    telling = telling_axes(snapshot)
    names = [name for name in view.axes if name in available]
    kind = view.plot if view.plot in AXIS_COUNTS else "plane"
    if (kind == "plane" and not names and len(telling) == 1) or len(available) == 1:
        kind = "histogram"
    elif kind == "3d" and len(available) == 2:
        kind = "plane"
    unasked = snapshot.space.scene.settings.method.added_features
    others = [axis.name for axis in own if axis.feature not in ("color", *unasked)]
    if others and others[0] in ("row", "motion down"):  # Across comes first on a plot.
        others[:2] = others[1::-1]
    colors = []
    if [axis.name for axis in own[:3]] == ["L*", "a*", "b*"] and kind != "histogram":
        # A flat plot leaves out the axis that tells least. Lightness runs up.
        kept = [name for name in telling if name in ("L*", "a*", "b*")][: AXIS_COUNTS[kind]]
        colors = sorted(kept, key=("a*", "b*", "L*").index)
    usual = [*(telling if len(telling) == 1 else ()), *others[:2], *colors, *available]
    names += [name for name in dict.fromkeys(usual) if name not in names]
    return kind, tuple(names[: AXIS_COUNTS[kind]])


def dot_axes(snapshot: Snapshot) -> tuple[str, ...]:
    """The axes that dots are put down on."""
    return snapshot.space.scene.names("position", snapshot.space.features)[:2]
