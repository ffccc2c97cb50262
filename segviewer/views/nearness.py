"""A token's distance to each centre, split by feature: why it is where it is, for most methods."""

import numpy as np

from segviewer.core.arrays import Array, Doubles
from segviewer.core.text import number_text
from segviewer.features.space import FeatureSpace
from segviewer.render.drawing import HIGHLIGHT, Lines, Mark, Markers, Polygons, Texts, boxes
from segviewer.views.explanation import Equation, Sketch, Value, Why, colored, rgb_of
from segviewer.views.projection import Projection
from segviewer.views.sight import Sight
from segviewer.views.zones import cluster_colors

_MOST_BARS = 5
_MOST_AXES_APART = 4
# Parts of a bar differ in shade, since hue stands for a segment.
_SHADES = np.array([(120, 128, 140, alpha) for alpha in (255, 150, 70, 200, 110, 40)], np.uint8)


def why_nearest(sight: Sight, token: int, centres: Doubles, noun: str) -> Why:
    """Compare a token's own centre with the runner-up. Row i of `centres` is label i + 1's."""
    snapshot = sight.snapshot
    colors, own = cluster_colors(sight, len(centres)), int(snapshot.token_labels[token]) - 1
    if snapshot.step is not snapshot.method_step:
        colors = snapshot.colors[1:]
    thing = f"This {snapshot.tokens.noun}"
    if own < 0:
        return Why(f"{thing} is in no segment at this step.")
    names, squares = _squares_by_part(snapshot.space, token, centres)
    totals = squares.sum(axis=1)
    shown = [own, *(one for one in np.argsort(totals, kind="stable") if one != own)][:_MOST_BARS]

    distance = number_text(np.sqrt(totals[own]))
    sentence = f"{thing} is {distance} from its {noun}, number {own + 1}"
    if len(shown) == 1:
        sentence += ", which is the only one."
    else:
        rival = shown[1]
        other = number_text(np.sqrt(totals[rival]))
        if totals[rival] < totals[own]:
            sentence += f", though {noun} {rival + 1} is nearer, at {other}."
        else:
            sentence += f". The runner-up is {noun} {rival + 1}, at {other}"
            decisive = names[int((squares[rival] - squares[own]).argmax())]
            sentence += f": mostly, {decisive} decides." if len(names) > 1 else "."

    x, centre = colored("x", HIGHLIGHT), colored(r"\mu", colors[own])
    equation = Equation(
        rf"d^2 = \Vert {x} - {centre} \Vert^2 = \sum_f ({x}_f - {centre}_f)^2",
        tuple(Value(_sum_text(squares[one]), rgb_of(colors[one])) for one in shown[:2]),
    )
    return Why(sentence, _bars(names, squares[shown], np.array(shown), colors[shown]), equation)


def nearness_marks(sight: Sight, projection: Projection, centres: Doubles) -> list[Mark]:
    """Lines from the token in focus to its nearest centre and, dashed, to the runner-up."""
    if (token := sight.focus.token) is None or projection.kind == "histogram":
        return []
    distances = np.linalg.norm(centres - sight.snapshot.space.planes[:, token], axis=1)
    start = projection.of_tokens(np.array(token))
    return [
        Lines(
            name,
            np.array([[start, projection.of_places(centres[one])]]),
            HIGHLIGHT,
            2,
            halo=True,
            dashed=name == "runner-up",
            texts=[number_text(distances[one])],
        )
        for name, one in zip(("nearest", "runner-up"), np.argsort(distances), strict=False)
    ]


def _squares_by_part(space: FeatureSpace, token: int, centres: Doubles) -> tuple[list[str], Array]:
    """Return names and (centres, parts). A few axes are each a part; more go by feature."""
    squares = (centres - space.planes[:, token]) ** 2
    if len(space.axes) <= _MOST_AXES_APART:
        return list(space.names), squares
    features = space.axes_by_feature()
    sums = [squares[:, axes].sum(axis=1) for axes in features.values()]
    return [name.replace("color", "colour") for name in features], np.column_stack(sums)


def _sum_text(parts: Array) -> str:
    total = number_text(parts.sum())
    return f"{' + '.join(map(number_text, parts))} = {total}" if len(parts) > 1 else total


def _bars(names: list[str], squares: Array, clusters: Array, colors: Array) -> Sketch:
    """A bar for each centre, as long as its squared distance, over a key to the parts."""
    totals, rows = squares.sum(axis=1), np.arange(len(squares)) + 0.5
    # Far centres run off the end, so that the two that matter can be compared.
    longest = min(totals.max(), 3 * totals[:2].max()) or 1
    edges = np.minimum(np.pad(squares.cumsum(axis=1), ((0, 0), (1, 0))) / longest, 1)
    shades = _SHADES[np.arange(len(names)) % len(_SHADES)]
    key_xs, key_y = np.arange(len(names)) * 1.25 / len(names), len(rows) + 0.55
    key = np.column_stack([key_xs, np.full(len(names), key_y)])
    marks: list[Mark] = [
        Polygons(
            "bars",
            boxes(edges[:, :-1], edges[:, 1:], rows[:, None] - 0.3, rows[:, None] + 0.3),
            np.tile(shades, (len(rows), 1)),
        ),
        Markers(
            "centres",
            np.column_stack([np.full(len(rows), -0.07), rows]),
            colors,
            17,
            texts=[str(cluster + 1) for cluster in clusters],
        ),
        Texts(
            "totals",
            np.column_stack([edges[:, -1] + 0.02, rows]),
            [number_text(total) for total in totals],
            align="left",
        ),
        Polygons("key", boxes(key_xs, key_xs + 0.04, key_y - 0.22, key_y + 0.22), shades),
        Texts("parts", key + np.array([0.055, 0]), names, align="left"),
    ]
    return Sketch(marks, (-0.13, 1.25, 0, key_y + 0.45), 1.25 * (len(rows) + 1))
