"""The value that a sweep points to, with the curves that explain it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from segviewer.core.arrays import Array
from segviewer.core.text import quantity
from segviewer.evaluation.score_names import MEASURES

if TYPE_CHECKING:
    from segviewer.tuning.sweeps import Tile

_STABLE_WITHIN = 1.1  # Counts within this factor of each other are as good as equal.


class Suggestion(NamedTuple):
    """The tile that a sweep points to.

    Attributes
    ----------
    tile : Tile
    reason : str
        Why, in words.
    curves : tuple of str
        What to plot to see it: scores, "segments" or "eigengap".

    Examples
    --------
    >>> import segviewer as sv
    >>> tiles = list(sv.sweep(sv.Points([0, 1, 20, 21, 40, 41]), sv.KMeans(), {"k": range(1, 6)}))
    >>> sv.suggest(tiles, "k").curves
    ('cost', 'silhouette')
    """

    tile: "Tile"
    reason: str
    curves: tuple[str, ...]


def suggest(tiles: Sequence["Tile"], name: str) -> Suggestion | None:
    """Suggest one of a sweep's tiles, without using any truth.

    Parameters
    ----------
    tiles : sequence of Tile
        They differ in one parameter.
    name : str
        That parameter: "k", "bandwidth" or "regions".

    Returns
    -------
    Suggestion or None
        None for other parameters, or if fewer than three tiles ran.

    Examples
    --------
    >>> import segviewer as sv
    >>> tiles = list(sv.sweep(sv.Points([0, 1, 20, 21, 40, 41]), sv.KMeans(), {"k": range(1, 6)}))
    >>> sv.suggest(tiles, "k").tile.values
    {'k': 3}
    """
    line = [t for t in tiles if t.segments and type(t.values[name]) in (int, float)]
    line.sort(key=lambda tile: tile.values[name])
    return RULES[name](line) if name in RULES and len(line) >= 3 else None


def best_scoring(tiles: Sequence["Tile"], score: str) -> Suggestion | None:
    scored, measure = [tile for tile in tiles if score in tile.scores], MEASURES[score]
    if not scored:
        return None
    best = max(scored, key=lambda tile: measure.sign * tile.scores[score])
    return Suggestion(best, f"it has the best {measure.label}, {best.scores[score]:.3g}", (score,))


def curve_value(tile: "Tile", curve: str) -> float:
    """Return a score, the segment count or the eigengap. NaN where the tile has none."""
    if curve == "segments":
        return tile.segments or np.nan
    if curve != "eigengap":
        return tile.scores.get(curve, np.nan)
    values, regions = tile.eigenvalues, tile.values.get("regions")
    if values is None or not regions or regions >= len(values) or values[-1] <= 0:
        return np.nan
    # Plain gaps widen as eigenvalues grow, and plain ratios leap between values that are all but 0.
    return float((values[regions] - values[regions - 1]) / (values[regions] + values.mean()))


def _curve(line: list["Tile"], curve: str) -> Array:
    return np.array([curve_value(tile, curve) for tile in line])


def _unit(values: Array) -> Array:
    return np.asarray((values - values.min()) / (np.ptp(values) or 1))


def _elbow(line: list["Tile"]) -> Suggestion | None:
    """The elbow is where the cost lies furthest under the chord between its ends."""
    silhouettes = _curve(line, "silhouette")
    if np.isnan(silhouettes).all():
        return None
    ks = np.array([tile.values["k"] for tile in line])
    bend = 1 - _unit(ks) - _unit(_curve(line, "cost"))
    merit = _unit(bend) + _unit(np.nan_to_num(silhouettes, nan=np.nanmin(silhouettes)))
    best = int(np.where(np.isnan(silhouettes), -1, merit).argmax())
    elbow, peak = ks[bend.argmax()], ks[np.nanargmax(silhouettes)]
    reason = f"the cost bends most at {elbow}, and the silhouette peaks at {peak}"
    if ks[best] not in (elbow, peak):
        reason = f"it balances the cost's bend at {elbow} and the silhouette's peak at {peak}"
    return Suggestion(line[best], reason, ("cost", "silhouette"))


def _plateau(line: list["Tile"]) -> Suggestion | None:
    """The middle of the widest stretch, by ratio, over which the count of modes holds."""
    line = [tile for tile in line if tile.segments > 1]
    if len(line) < 2:
        return None
    widths, counts = np.log([tile.values["bandwidth"] for tile in line]), _curve(line, "segments")
    stretches = [
        (widths[last] - widths[first], first, last)
        for last in range(len(line))
        for first in range(last)
        if counts[first : last + 1].max() <= _STABLE_WITHIN * counts[first : last + 1].min()
    ]
    if stretches:
        _, first, last = max(stretches)
        how = f"holds at about {quantity(line[(first + last) // 2].segments, 'segment')}"
    else:
        first = int((np.abs(np.diff(np.log(counts))) / np.maximum(np.diff(widths), 1e-9)).argmin())
        last, how = first + 1, "never holds, but changes least"
    low, high = line[first].values["bandwidth"], line[last].values["bandwidth"]
    reason = f"the count {how} from {low:g} to {high:g}"
    return Suggestion(line[(first + last) // 2], reason, ("segments",))


def _eigengap(line: list["Tile"]) -> Suggestion | None:
    line = [tile for tile in line if tile.values["regions"] > 1]
    gaps = _curve(line, "eigengap")
    if np.isnan(gaps).all():
        return None
    best = line[int(np.nanargmax(gaps))]
    reason = f"the eigenvalues jump most after the first {best.values['regions']}"
    return Suggestion(best, reason, ("eigengap",))


RULES = {"k": _elbow, "bandwidth": _plateau, "regions": _eigengap}
