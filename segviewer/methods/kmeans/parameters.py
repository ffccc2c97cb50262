"""The parameters of k-means."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from segviewer.settings.declaration import About, Auto
from segviewer.settings.methods import Method, Seed

if TYPE_CHECKING:
    from segviewer.core.arrays import Doubles
    from segviewer.features.space import FeatureSpace
    from segviewer.methods.steps import Run
    from segviewer.views.explainer import Explainer


class KMeans(Method):
    """Assign each point to its nearest centre, move each centre to its points' mean, repeat.

    Examples
    --------
    >>> sorted(sv.cluster([1, 3, 11], sv.KMeans(k=2)).centers.ravel().tolist())
    [2.0, 11.0]
    """

    title = "k-means"
    count_parameter = "k"
    can_be_fitted = True
    name: Literal["kmeans"] = "kmeans"
    k: Annotated[int, About("K", "The number of centres.", (1, 4096), slider=(1, 20))] = 5
    start: Annotated[
        Literal["k-means++", "random"],
        About(
            "Start",
            "k-means++ spreads the first centres apart; random takes any K tokens.",
            choice_labels=("k-means++", "Random"),
            searched=False,
        ),
    ] = "k-means++"
    restarts: Annotated[
        int,
        About(
            "Restarts",
            "How many starts to try. The lowest cost wins.",
            (1, 1000),
            (1, 10),
            searched=False,
        ),
    ] = 3
    epsilon: Annotated[
        float | Auto,
        About(
            "ε",
            "Stop when no centre moves further than this.",
            limits=(0, 1e15),
            slider=(0.001, 10),
            unit="ΔE",
            advanced=True,
        ),
    ] = "auto"
    max_iterations: Annotated[
        int,
        About(
            "Most updates",
            "Stop after this many updates. At 0 the starting centres are kept as they are.",
            limits=(0, 10_000),
            slider=(0, 300),
            advanced=True,
        ),
    ] = 300
    seed: Seed = 0
    centers: Annotated[
        tuple[tuple[float, ...], ...] | None,
        About(
            "Starting centres",
            "Start from these, in the features' own units. Their number replaces K.",
            unit="centres, each a list of numbers",
        ),
    ] = None

    def unused(self) -> dict[str, str]:
        if self.centers is None:
            return {}
        return dict.fromkeys(["k", "start", "restarts"], "The starting centres are given.")

    @property
    def places(self) -> tuple[tuple[float, ...], ...]:
        return self.centers or ()

    def starting_from(self, places: "Doubles") -> Self:
        return self.replace(centers=places, epsilon=0)

    def without_places(self) -> Self:
        if self.centers is None:
            return self
        return self.replace(centers=None, max_iterations=KMeans().max_iterations)

    @property
    def is_fitted(self) -> bool:
        return self.centers is not None and not self.max_iterations

    @property
    def label_count(self) -> int:
        return len(self.centers) if self.centers else self.k

    def fitted_to(self, values: "Doubles", factors: "Doubles") -> Self:
        from segviewer.methods.kmeans.fitting import fitted_centres

        centres = fitted_centres(self, values, factors)
        return self.replace(k=len(centres), centers=centres, max_iterations=0)

    def run(self, space: "FeatureSpace") -> "Run":
        from segviewer.methods.kmeans.run import run

        return run(space, self)

    def explainer(self) -> "Explainer":
        from segviewer.methods.kmeans.explain.explainer import KMeansExplainer

        return KMeansExplainer()
