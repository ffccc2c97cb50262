"""Where each token lies on a plot: two features, one feature, principal components, or 3-D."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, cast

import numpy as np

from segviewer.core.arrays import Array, Bools, Doubles, Floats, sample_indices
from segviewer.core.cache import Cache
from segviewer.core.text import number_text
from segviewer.core.work import map_chunks
from segviewer.document.view import Area, View
from segviewer.features.space import FeatureSpace
from segviewer.render.points import Pile, pile_up, points_in
from segviewer.render.viewport import Viewport
from segviewer.views.axes import EIGENVECTOR, available_axes, chosen_axes, dot_axes
from segviewer.views.snapshots import Snapshot

_PILE_BYTES = 3_000_000
_OUTLYING_SHARE = 0.0005
_BLANK_CANVAS = (0, 10, 0, 10)


@dataclass(frozen=True, eq=False)
class Projection:
    """A token is drawn at (x, y) + `origin`.

    A weighted place p of the method's space is drawn at `linear` · p + `offset`; `linear` is None
    where the plot shows something that the method does not use.
    aspect: a unit of x's length on screen over a unit of y's, if distances are to be to scale.
    drawn_axes: for 3-D, each feature's name and its line through the cloud.
    """

    key: Hashable
    kind: str
    names: tuple[str, ...]
    titles: tuple[str, str]
    x: Floats = field(repr=False)
    y: Floats = field(repr=False)
    origin: Doubles
    linear: Doubles | None
    offset: Doubles
    aspect: float | None
    drawn_axes: tuple[tuple[str, Doubles], ...] = ()
    _piles: Cache = field(default_factory=lambda: Cache(_PILE_BYTES), repr=False)

    @property
    def has_axes(self) -> bool:
        return self.kind not in ("3d", "bare")

    @property
    def is_whole(self) -> bool:
        """Whether the plot shows every dimension that the method works in, and no other."""
        shown = 1 if self.kind == "histogram" else 2
        return (
            self.linear is not None
            and self.linear.shape[1] == shown
            and np.linalg.matrix_rank(self.linear) == shown
        )

    @cached_property
    def bounds(self) -> Area:
        if self.x.size == 0:
            return _BLANK_CANVAS
        if self.drawn_axes:  # The same at every turn.
            return -1.05, 1.05, -0.95, 0.95
        ends = np.array([_bulk(self.x), _bulk(self.y)])
        ends += self.origin[:, None]
        widths = np.diff(ends, axis=1)
        ends += np.where(widths > 0, 0.07 * widths, 1) * [-1, 1]
        left, right, low, high = ends.ravel().tolist()
        return left, right, low, high

    @cached_property
    def lattice(self) -> tuple[float, float]:
        """The lowest x and the least gap between two, for values such as 8-bit levels."""
        values = np.unique(self.x[sample_indices(self.x.size, 20_000)]).astype(float)
        return (values[0] + self.origin[0], np.diff(values).min()) if values.size > 1 else (0, 0)

    def of_tokens(self, tokens: Array) -> Doubles:
        return np.asarray(np.stack([self.x[tokens], self.y[tokens]], axis=-1) + self.origin)

    def of_places(self, places: Array) -> Doubles:
        assert self.linear is not None
        return np.asarray(places[..., : self.linear.shape[1]] @ self.linear.T + self.offset)

    def place_at(self, points: Array, near: Array | None = None) -> Doubles:
        """Undo `of_places`. What the plot does not show is taken from the place `near`."""
        assert self.linear is not None
        near = np.zeros(self.linear.shape[1]) if near is None else near
        return np.asarray(near + (points - self.of_places(near)) @ np.linalg.pinv(self.linear).T)

    def places_under(self, cells: Viewport) -> Floats:
        """Return `place_at` for every cell of a grid, as planes (axes, cells)."""
        across = self.place_at(np.column_stack([cells.xs, np.full(cells.width, cells.top)]))
        down = self.place_at(np.column_stack([np.full(cells.height, cells.xs[0]), cells.ys]))
        rows, columns = (one.T.astype(np.float32, order="C") for one in (down - across[0], across))
        return np.asarray((rows[:, :, None] + columns[:, None]).reshape(len(rows), -1))

    def pile(self, viewport: Viewport, chosen: Bools | None = None) -> Pile:
        def compute() -> Pile:
            return replace(
                pile_up(self.x, self.y, self.own_grid(viewport), chosen), viewport=viewport
            )

        return self._piles.get(viewport, compute) if chosen is None else compute()

    def within(self, polygon: Doubles) -> Bools:
        low, high = polygon.min(axis=0), polygon.max(axis=0)
        if self.kind == "histogram":
            return np.asarray(
                (self.x >= low[0] - self.origin[0]) & (self.x <= high[0] - self.origin[0])
            )
        steps = np.maximum(high - low, 1e-30) / 1024
        viewport = Viewport(low[0], low[1], steps[0], steps[1], 1024, 1024)
        return points_in(self.x, self.y, self.own_grid(viewport), viewport.inside(polygon))

    def own_grid(self, viewport: Viewport) -> Viewport:
        """Return the same grid in the coordinates of `x` and `y`, which lack the origin."""
        return replace(
            viewport, left=viewport.left - self.origin[0], top=viewport.top - self.origin[1]
        )


def _bulk(values: Floats) -> Doubles:
    """Return the range of some values, but for a few among very many that lie far out."""
    whole = np.array([values.min(), values.max()], float)
    if values.size < 1 / _OUTLYING_SHARE:
        return whole
    sample = values[sample_indices(values.size, 50_000)]
    low, high = np.quantile(sample, [_OUTLYING_SHARE, 1 - _OUTLYING_SHARE])
    margin = 0.1 * (high - low)
    return whole.clip(low - margin, high + margin) if margin else whole


@dataclass(frozen=True)
class _Column:
    title: str
    feature: str
    values: Floats
    origin: float = 0


def project(snapshot: Snapshot, view: View) -> Projection:
    kind, names = chosen_axes(snapshot, view)
    space = snapshot.space
    on_graph = any(name.startswith(EIGENVECTOR) for name in names)
    graph = snapshot.method_step.graph
    graph_key = graph.key if graph and on_graph else None
    key = space.key, graph_key, kind, names, view.turn if kind == "3d" else None

    def compute() -> Projection:
        if kind == "principal":
            return _principal(space, key)
        columns = [_column(snapshot, name) for name in names]
        return (
            _turned(space, key, names, columns, view.turn)
            if kind == "3d"
            else _flat(space, key, kind, names, columns)
        )

    latest = snapshot.projections
    if (found := latest.get(key)) is None:
        latest.clear()
        found = latest[key] = compute()
    return cast(Projection, found)


def plain_projection(
    name: str,
    points: Array,
    titles: tuple[str, str] = ("", ""),
    aspect: float | None = None,
    kind: Literal["plane", "histogram", "3d", "bare"] = "plane",
) -> Projection:
    """Return axes for a method's own plot, with each token at its row of `points`, if any.

    A "bare" plot shows no axes. Nor does a "3d" one, where a drag changes the view's `turn`.
    A user's zoom lasts while the name does.
    """
    x, y = np.ascontiguousarray(points.T, np.float32)
    return Projection(object(), kind, (name,), titles, x, y, np.zeros(2), None, np.zeros(2), aspect)


def dot_canvas(snapshot: Snapshot) -> Projection:
    """Dots where they were put, whatever the other plot shows."""
    space, names = snapshot.space, dot_axes(snapshot)
    return _flat(
        space, (space.key, "canvas"), "plane", names, [_column(snapshot, name) for name in names]
    )


def _column(snapshot: Snapshot, name: str) -> _Column:
    feature, space = available_axes(snapshot)[name], snapshot.space
    if feature == EIGENVECTOR:
        assert snapshot.eigenvectors is not None
        vector = snapshot.eigenvectors[:, int(name.split()[-1]) - 1]
        return _Column(name, feature, (vector / np.abs(vector).max()).astype(np.float32))
    measured = space.scene.measure(feature, space.features)
    index = space.scene.names(feature, space.features).index(name)
    unit = space.scene.unit(feature, space.features)
    return _Column(
        f"{name} ({unit})" if unit else name,
        feature,
        measured.plane(index),
        measured.origins[index],
    )


def _own_units(space: FeatureSpace, names: tuple[str, ...]) -> Doubles | None:
    """Return (names, axes), which takes weighted places to those names' values less origins."""
    if not set(names) <= set(space.names):
        return None
    return np.asarray(
        np.eye(len(space.axes))[[space.names.index(n) for n in names]] / space.factors
    )


def _flat(
    space: FeatureSpace, key: Hashable, kind: str, names: tuple[str, ...], columns: list[_Column]
) -> Projection:
    linear = _own_units(space, names)
    if len(columns) == 1:
        title = "tokens (tallest bar = 1)" if kind == "histogram" else ""
        columns = [columns[0], _Column(title, "", np.zeros_like(columns[0].values))]
        linear = None if linear is None else np.vstack([linear, 0 * linear])
        aspect = None
    elif linear is not None:
        aspect = float(linear[1].max() / linear[0].max())
    else:
        aspect = 1.0 if columns[0].feature == columns[1].feature else None
    x, y = columns
    origin = np.array([x.origin, y.origin], float)
    return Projection(
        key, kind, names, (x.title, y.title), x.values, y.values, origin, linear, origin, aspect
    )


def _principal(space: FeatureSpace, key: Hashable) -> Projection:
    sample = space.planes.take(sample_indices(space.tokens.count, 20_000), axis=1).astype(float)
    centre = sample.sum(axis=1) / max(sample.shape[1], 1)
    sample -= centre[:, None]
    variances, directions = np.linalg.eigh(sample @ sample.T)
    linear = np.vstack([directions.T[::-1], 0 * centre])[:2]
    linear *= np.where(linear.sum(axis=1) < 0, -1, 1)[:, None]
    shares = np.append(variances[::-1], 0) / (variances.sum() or 1)
    first, second = (f"component {i + 1} ({shares[i]:.0%} of the variance)" for i in range(2))
    x, y = _mixed(linear, list(space.planes))
    offset = -linear @ centre
    return Projection(key, "principal", (), (first, second), x, y, offset, linear, offset, 1)


def _turned(
    space: FeatureSpace,
    key: Hashable,
    names: tuple[str, ...],
    columns: list[_Column],
    turn: tuple[float, float],
) -> Projection:
    """An orthographic view of three axes, the third upright, in a cloud of radius about 1."""
    sample = sample_indices(space.tokens.count, 20_000)
    values = np.array(
        [np.append(column.values[sample], [] if sample.size else [0]) for column in columns], float
    )
    low, high = values.min(axis=1), values.max(axis=1)
    own = _own_units(space, names)
    stretch = 1 / np.where(high > low, high - low, 1) if own is None else 1 / own.max(axis=1)
    stretch *= 2 / (np.linalg.norm((high - low) * stretch) or 1)
    (cos_a, cos_e), (sin_a, sin_e) = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    camera = np.array([[cos_a, -sin_a, 0], [sin_a * sin_e, cos_a * sin_e, cos_e]]) * stretch
    offset = -camera @ (low + high) / 2
    lines = tuple(
        (
            f"{names[i]}: "
            + " to ".join(number_text(end[i] + column.origin) for end in (low, high)),
            np.array([low, low + (high - low) * np.eye(3)[i]]) @ camera.T + offset,
        )
        for i, column in enumerate(columns)
    )
    x, y = _mixed(camera, [column.values for column in columns])
    linear = None if own is None else camera @ own
    return Projection(key, "3d", names, ("", ""), x, y, offset, linear, offset, 1, lines)


def _mixed(matrix: Doubles, planes: list[Floats]) -> Floats:
    mixed = np.zeros((2, len(planes[0])), np.float32)

    def mix(start: int, stop: int) -> None:
        for weights, plane in zip(matrix.T.astype(np.float32), planes, strict=True):
            mixed[:, start:stop] += weights[:, None] * plane[start:stop]

    map_chunks(mix, mixed.shape[1])
    return mixed
