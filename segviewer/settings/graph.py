"""The parameters of the graph that a cut works on."""

from typing import Annotated, Literal

from segviewer.settings.declaration import About, Auto
from segviewer.settings.methods import LENGTHS, Method
from segviewer.settings.tokens import Superpixels


def _sigma(label: str, unit: str, slider: tuple[float, float]) -> About:
    meaning = f"Affinity falls to 0.61 at this difference in {label}."
    return About(f"σ {label}", meaning, LENGTHS, slider, unit, advanced=label != "colour")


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
        About("Radius", "Join tokens this close.", LENGTHS, (1, 100), "px", advanced=True),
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
