"""Which features can be plotted, and which of them are."""

from segviewer.document.view import View
from segviewer.settings.features import FEATURE_NAMES
from segviewer.views.frames import Frame

AXIS_COUNTS = {"plane": 2, "histogram": 1, "principal": 0, "3d": 3}


EIGENVECTOR = "eigenvector"


_MOST_EIGENVECTORS = 12


def available_axes(frame: Frame) -> dict[str, str]:
    """Return each axis that can be plotted, with its feature. Those in use come first."""
    space = frame.space
    axes = {axis.name: axis.feature for axis in space.axes}
    for feature in FEATURE_NAMES:
        axes |= dict.fromkeys(space.scene.names(feature, space.features), feature)
    if (vectors := frame.eigenvectors) is not None:
        numbers = range(2, min(vectors.shape[1], _MOST_EIGENVECTORS) + 1)
        axes |= {f"{EIGENVECTOR} {number}": EIGENVECTOR for number in numbers}
    return axes


def chosen_axes(frame: Frame, view: View) -> tuple[str, tuple[str, ...]]:
    """Return the kind of plot and its axes: the user's where they exist, else the telling ones."""
    available, own = available_axes(frame), frame.space.axes
    names = [name for name in view.axes if name in available]
    kind = view.plot if view.plot in AXIS_COUNTS else "plane"
    if (kind == "plane" and not names and len(own) == 1) or len(available) == 1:
        kind = "histogram"
    elif kind == "3d" and len(available) == 2:
        kind = "plane"
    is_lab = [axis.name for axis in own[:3]] == ["L*", "a*", "b*"] and kind != "histogram"
    others = [axis.name for axis in own if axis.feature != "color"]
    if others and others[0] in ("row", "motion down"):  # Across comes first on a plot.
        others[:2] = others[1::-1]
    usual = [*others[:2], *(["a*", "b*", "L*"] if is_lab else []), *available]
    names += [name for name in dict.fromkeys(usual) if name not in names]
    return kind, tuple(names[: AXIS_COUNTS[kind]])


def dot_axes(frame: Frame) -> tuple[str, ...]:
    """The axes that dots are put down on."""
    return frame.space.scene.names("position", frame.space.features)[:2]
