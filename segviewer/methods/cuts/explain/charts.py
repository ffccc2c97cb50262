"""The axes and curves of a cut's stages, on a page that runs from 0 to 1 across and up."""

from dataclasses import dataclass, replace

import numpy as np

from segviewer.core.arrays import Array, Doubles, sample_indices
from segviewer.core.text import number_text, subscript
from segviewer.methods.cuts.explain.colors import NEUTRAL, SIDE_A, SIDE_B, signed_colors
from segviewer.methods.cuts.explain.spectra import Profile
from segviewer.render.drawing import Lines, Mark, Markers, Polygons, Texts, boxes

LEFT, RIGHT = 0.15, 0.95
SHELF = 0.025, 0.06  # Where the tokens of other regions wait.
BAND = 0.235, 0.56  # Where the tokens in play lie.
_AXIS = 0.2
_CHART = 0.63, 0.9
_TITLE = 0.96
_GRID = (*NEUTRAL, 60)
_RAMP_CELLS = 64
_MOST_EIGENVALUES, _MOST_WRITTEN_EIGENVALUES = 40, 7


@dataclass(frozen=True)
class Scale:
    """Lays values from `low` to `high` across the page. Past a `knee` it is logarithmic."""

    low: float
    high: float
    knee: float | None = None

    @classmethod
    def of(cls, values: Array) -> "Scale":
        """A few values often lie far out, and would leave the rest no room on an even scale."""
        sizes = np.abs(values)
        knee = max(float(np.median(sizes[sample_indices(len(sizes), 2000)])), sizes.max() / 300)
        return cls(values.min(), values.max(), knee if sizes.max() > 8 * knee else None)

    def __call__(self, values: Array | float) -> Doubles:
        low, high, bent = (self._bent(one) for one in (self.low, self.high, values))
        return np.asarray(LEFT + 0.02 + (bent - low) / (high - low or 1) * (RIGHT - LEFT - 0.04))

    def _bent(self, values: Array | float) -> Doubles:
        return np.asarray(values if self.knee is None else np.arcsinh(values / self.knee))

    def value_at(self, x: float) -> float:
        ends = np.array([self.low, self.high])
        bent = float(np.interp(x, self(ends), self._bent(ends)))
        return bent if self.knee is None else float(self.knee * np.sinh(bent))

    def ticks(self) -> Doubles:
        """Return a few round values within the range."""
        rough = (self.high - self.low) / 7
        if rough <= 1e-9 * max(abs(self.low), abs(self.high)):
            return np.array([self.low])
        if self.knee is None:
            steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough))
            ticks = np.arange(-7, 8) * steps[steps.searchsorted(rough).clip(max=3)]
        else:
            powers = 10 ** (np.ceil(np.log10(self.knee)) + np.arange(4))
            ticks = np.r_[-powers[::-1], 0, powers]
        return np.asarray(ticks[(self.low <= ticks) & (ticks <= self.high)])


def text(name: str, x: float, y: float, words: str, scale: float = 1) -> Texts:
    return Texts(name, np.array([[x, y]]), [words], scale=scale, halo=True)


def title(words: str) -> Texts:
    return text("title", 0.5, _TITLE, words)


def value_axis(scale: Scale, name: str, ends: tuple[tuple[int, ...], ...]) -> list[Mark]:
    """The axis under the points, which is also the key to their colours."""
    xs, ticks = np.linspace(scale(scale.low), scale(scale.high), _RAMP_CELLS + 1), scale.ticks()
    values = np.array([scale.value_at(x) for x in xs])
    cells = boxes(xs[:-1], xs[1:] + 0.002, _AXIS - 0.008, _AXIS + 0.008)
    numbers = [number_text(tick) for tick in ticks]
    return [
        Polygons("ramp", cells, signed_colors(values, ends)[:-1]),
        Lines("ticks", _uprights(scale(ticks), _AXIS - 0.02, _AXIS + 0.008), NEUTRAL),
        Texts("tick numbers", _at_height(scale(ticks), _AXIS - 0.042), numbers, scale=0.9),
        text("axis name", (LEFT + RIGHT) / 2, _AXIS - 0.085, name),
    ]


def spectrum_chart(values: Doubles, chosen: range) -> list[Mark]:
    """The eigenvalues as stems from 0. Those `chosen` stand out."""
    values = values[:_MOST_EIGENVALUES]
    numbers = np.arange(len(values))
    xs = Scale(-0.5, len(values) - 0.5)(numbers)
    low, high = _CHART[0] + 0.03, _CHART[1] - 0.04
    tops = np.column_stack([xs, low + (high - low) * values / (values.max() or 1)])
    is_chosen = np.isin(numbers, chosen)
    named = numbers[:: -(-len(values) // 12)]
    written = numbers if len(values) <= _MOST_WRITTEN_EIGENVALUES else numbers[-1:]
    return [
        title("The smallest eigenvalues"),
        Lines("baseline", np.array([[[LEFT, low], [RIGHT, low]]]), NEUTRAL),
        Lines("stems", np.stack([_at_height(xs, low), tops], axis=1), NEUTRAL, 2),
        Markers("other eigenvalues", tops[~is_chosen], NEUTRAL, 7),
        Markers("eigenvalues", tops[is_chosen], None, 12),
        Texts(
            "eigenvalue names",
            _at_height(xs[named], low - 0.04),
            [f"λ{subscript(number + 1)}" for number in named],
        ),
        Texts(
            "eigenvalue numbers",
            tops[written] + [0, 0.04],
            [number_text(value, 2) for value in values[written]],
            scale=0.85,
        ),
    ]


def ncut_chart(profile: Profile, stairs: Doubles, threshold: float, reached: float) -> list[Mark]:
    """Ncut at each threshold up to `reached`, on a log scale, and the threshold being tried."""
    scale, (cut, first, second, ncut) = Scale.of(profile.vector), profile.sums_at(threshold)
    decades = profile.decades()

    def height(ncuts: Array | float) -> Doubles:
        logs = np.log10(np.maximum(ncuts, decades[-1]))
        return np.asarray(np.interp(logs, np.log10([decades[-1], 2]), _CHART))

    levels, x = height(decades), float(scale(threshold))
    drawn = stairs[: stairs[:, 0].searchsorted(reached, "right") + 1]
    curve = np.column_stack([scale(np.minimum(drawn[:, 0], reached)), height(drawn[:, 1])])
    cut_text, over_a, over_b, total = map(number_text, (cut, first, second, ncut))
    sides = boxes(np.array([LEFT, x]), np.array([x, RIGHT]), BAND[0] - 0.02, BAND[1] + 0.045)
    names = np.array([[LEFT + 0.025, BAND[1] + 0.022], [RIGHT - 0.025, BAND[1] + 0.022]])
    return [
        Polygons("sides", sides, np.array([(*SIDE_A, 34), (*SIDE_B, 40)])),
        Texts("side names", names, "AB", np.array([SIDE_A, SIDE_B]), scale=1.25),
        Lines("decades", _uprights(levels, LEFT, RIGHT)[..., ::-1], _GRID),
        Texts(
            "decade numbers",
            _at_height(levels, LEFT - 0.01)[:, ::-1],
            [number_text(one) for one in decades],
            align="right",
            scale=0.85,
        ),
        Lines("Ncut", curve[None], None, 2),
        Lines("threshold", _uprights(np.array([x]), _AXIS, _CHART[1]), None, 1.5, dashed=True),
        Markers("Ncut now", np.array([[x, height(ncut)]]), None, 11),
        title(f"Ncut = {cut_text} / {over_a} + {cut_text} / {over_b} = {total}"),
    ]


def faded(mark: Mark, share: float) -> Mark:
    """Return a mark that is only `share` there."""
    if share == 1 or not isinstance(mark, Markers | Lines | Polygons | Texts):
        return mark
    colors = np.atleast_2d(NEUTRAL if mark.colors is None else mark.colors)
    alphas = share * (colors[:, 3] if colors.shape[1] == 4 else np.full(len(colors), 255))
    rows = np.column_stack([colors[:, :3], alphas]).astype(np.uint8)
    return replace(
        mark, colors=rows if isinstance(mark.colors, np.ndarray) else tuple(rows[0].tolist())
    )


def _at_height(xs: Array, y: float) -> Doubles:
    return np.column_stack([xs, np.full(len(xs), y)])


def _uprights(xs: Array, low: float, high: float) -> Doubles:
    return np.stack([_at_height(xs, low), _at_height(xs, high)], axis=1)
