"""The methods' parameters."""

from typing import Annotated, ClassVar, Literal, Self, TypeAlias

from pydantic import model_validator

from segviewer.core.errors import Error
from segviewer.settings.declaration import About, Auto, Parameters
from segviewer.settings.merging import Merging
from segviewer.settings.tokens import AnyTokens, Pixels, Superpixels

_LENGTHS = (1e-15, 1e15)
_Seed = Annotated[
    int,
    About("Seed", "The same seed gives the same labels.", (0, 2**31 - 1), (0, 30), advanced=True),
]


class Method(Parameters):
    usual_tokens: ClassVar[type[AnyTokens]] = Pixels

    def usual_merging(self) -> Merging | None:
        return None


class KMeans(Method):
    """Assign each point to its nearest centre, move each centre to its points' mean, repeat."""

    title = "k-means"
    name: Literal["kmeans"] = "kmeans"
    k: Annotated[int, About("K", "The number of centres.", (1, 4096), slider=(1, 20))] = 5
    start: Annotated[
        Literal["k-means++", "random"],
        About(
            "Start",
            "k-means++ spreads the first centres apart; random takes any K tokens.",
            choice_labels=("k-means++", "Random"),
        ),
    ] = "k-means++"
    restarts: Annotated[
        int,
        About("Restarts", "How many starts to try. The lowest cost wins.", (1, 1000), (1, 10)),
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
    seed: _Seed = 0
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


class MeanShift(Method):
    """Every point climbs the density. Points that reach the same mode are one cluster."""

    title = "Mean shift"
    name: Literal["meanshift"] = "meanshift"
    bandwidth: Annotated[
        float | Auto,
        About(
            "Bandwidth hᵣ",
            "Radius of the window in feature space; σ for the Gaussian kernel.",
            limits=_LENGTHS,
            slider=(1, 50),
            unit="ΔE",
        ),
    ] = "auto"
    spatial_bandwidth: Annotated[
        float | Auto | None,
        About(
            "Spatial hₛ",
            "Radius of the window in the image. Turns on the joint position-colour domain. "
            "Automatic: twice the spacing of the tokens, and at least 8.",
            limits=(0.5, 1e5),
            slider=(2, 40),
            when_on=8,
            unit="px",
        ),
    ] = None
    kernel: Annotated[
        Literal["epanechnikov", "gaussian"],
        About(
            "Kernel",
            "Epanechnikov moves to the plain mean of the window; Gaussian weighs by distance.",
            choice_labels=("Epanechnikov", "Gaussian"),
        ),
    ] = "epanechnikov"

    def usual_merging(self) -> Merging | None:
        return None if self.spatial_bandwidth is None else Merging(min_size=20)


def _sigma(label: str, unit: str, slider: tuple[float, float]) -> About:
    meaning = f"Affinity falls to 0.61 at this difference in {label}."
    return About(f"σ {label}", meaning, _LENGTHS, slider, unit, advanced=label != "colour")


class GraphMethod(Method):
    """The graph that a cut works on. Each feature that is on adds a term exp(−d² / 2σ²)."""

    usual_tokens = Superpixels
    graph: Annotated[
        Literal["auto", "adjacent", "radius", "nearest", "all"],
        About(
            "Graph",
            "Which tokens are joined. Automatic: a radius for pixels or if one is given, touching "
            "regions for superpixels, nearest neighbours for blobs and dots.",
            choice_labels=("Automatic", "Touching", "Within a radius", "Nearest", "All pairs"),
        ),
    ] = "auto"
    radius: Annotated[
        float | Auto,
        About("Radius", "Join tokens this close.", _LENGTHS, (1, 100), "px", advanced=True),
    ] = "auto"
    neighbors: Annotated[
        int,
        About(
            "Neighbours",
            "Join each token to this many others, those of greatest affinity.",
            limits=(1, 1000),
            slider=(1, 40),
            advanced=True,
        ),
    ] = 10
    sigma_color: Annotated[float | Auto, _sigma("colour", "ΔE", (1, 60))] = "auto"
    sigma_distance: Annotated[float | Auto | None, _sigma("distance", "px", (0.5, 300))] = "auto"
    sigma_contour: Annotated[
        float | None,
        About(
            "σ contour",
            "Affinity falls to 0.61 when an edge of this strength lies between two tokens.",
            limits=(0.001, 100),
            slider=(0.02, 1),
            when_on=0.1,
        ),
    ] = None
    sigma_intensity: Annotated[float | Auto, _sigma("intensity", "L*", (1, 60))] = "auto"
    sigma_texture: Annotated[float | Auto, _sigma("texture", "", (0.02, 10))] = "auto"
    sigma_motion: Annotated[float | Auto, _sigma("motion", "px", (0.05, 20))] = "auto"
    sigma_size: Annotated[float | Auto, _sigma("size", "octaves", (0.02, 4))] = "auto"
    sigma_orientation: Annotated[float | Auto, _sigma("orientation", "", (0.02, 2))] = "auto"
    sigma_extra: Annotated[float | Auto, _sigma("own features", "", (0.01, 100))] = "auto"

    def unused(self) -> dict[str, str]:
        reasons = {}
        if self.graph not in ("auto", "radius"):
            reasons["radius"] = "Only the radius graph has a radius."
        if self.graph not in ("auto", "nearest"):
            reasons["neighbors"] = "Only the nearest-neighbour graph counts neighbours."
        return reasons


class NormalizedCut(GraphMethod):
    """Cut the graph where it is weak for the size of the parts, guided by eigenvectors."""

    title = "Normalized cut"
    name: Literal["ncut"] = "ncut"
    regions: Annotated[
        int | None,
        About("Regions", "Stop at this many regions.", (1, 1000), slider=(1, 40), when_on=10),
    ] = 10
    mode: Annotated[
        Literal["recursive", "k-way"],
        About(
            "Mode",
            "Recursive splits one region at a time; k-way clusters several eigenvectors at once.",
            choice_labels=("Recursive", "k-way"),
        ),
    ] = "recursive"
    split: Annotated[
        Literal["least-ncut", "sign", "median"],
        About(
            "Split at",
            "Where the second eigenvector is cut in two.",
            choice_labels=("Least Ncut", "Zero", "Median"),
        ),
    ] = "least-ncut"
    max_ncut: Annotated[
        float | None,
        About(
            "Ncut limit",
            "Stop when the best remaining split has an Ncut of this or more.",
            limits=(0, 2),
            slider=(0.0005, 1),
            when_on=0.04,
        ),
    ] = None
    seed: _Seed = 0

    @model_validator(mode="after")
    def _check_stopping_rule(self) -> Self:
        if self.regions is None and self.mode == "k-way":
            raise Error("regions cannot be off for a k-way cut")
        if self.regions is None and self.max_ncut is None:
            raise Error("regions and max_ncut cannot both be off: the cut would never stop")
        return self

    def unused(self) -> dict[str, str]:
        if self.mode == "recursive":
            return super().unused() | {"seed": "A recursive cut makes no random choice."}
        return super().unused() | dict.fromkeys(["split", "max_ncut"], "For recursive cuts only.")


class MinCut(GraphMethod):
    """Cut the graph where it is weakest, or between the image's object and background strokes."""

    title = "Minimum cut"
    name: Literal["mincut"] = "mincut"
    regions: Annotated[
        int, About("Regions", "Stop at this many regions.", (1, 1000), slider=(1, 40))
    ] = 2


AnyMethod: TypeAlias = KMeans | MeanShift | NormalizedCut | MinCut
METHODS: dict[str, type[AnyMethod]] = {
    "kmeans": KMeans,
    "meanshift": MeanShift,
    "ncut": NormalizedCut,
    "mincut": MinCut,
}
