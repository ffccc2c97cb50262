"""The parameters of the graph that a cut works on."""

from typing import TYPE_CHECKING, Annotated, Literal, cast

from pydantic import create_model

from segviewer.settings import registry
from segviewer.settings.declaration import About, Auto, Obstacles
from segviewer.settings.methods import LENGTHS, Method
from segviewer.settings.tokens import Superpixels

if TYPE_CHECKING:
    from segviewer.settings.whole import Settings


def _sigma(label: str, unit: str, slider: tuple[float, float]) -> About:
    meaning = f"Affinity falls to 0.61 at this difference in {label}."
    return About(f"σ {label}", meaning, LENGTHS, slider, unit, advanced=label != "colour")


if TYPE_CHECKING:
    _EachSigma = Method
else:
    _EachSigma = create_model(
        "_EachSigma",
        __base__=Method,
        **{
            f"sigma_{name}": (
                Annotated[
                    float | Auto, _sigma(one.title.lower(), one.sigma_unit, one.sigma_slider)
                ],
                "auto",
            )
            for name, one in registry.features().items()
            if one.sigma_slider
        },
    )


class GraphMethod(_EachSigma):
    """The graph that a cut works on. Each feature that is on adds a term exp(−d² / 2σ²)."""

    usual_tokens = Superpixels
    uses_weights = False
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
    sigma_distance: Annotated[float | Auto | None, _sigma("distance", "px", (0.5, 300))] = "auto"
    sigma_contour: Annotated[
        float | None,
        About(
            "σ contour",
            "Affinity falls to 0.61 when an edge of this strength lies between two tokens.",
            limits=(0.001, 100),
            needs_image=True,
            slider=(0.02, 1),
            when_on=0.1,
        ),
    ] = None

    def unused(self) -> dict[str, str]:
        reasons = {}
        if self.graph not in ("auto", "radius"):
            reasons["radius"] = "Only the radius graph has a radius."
        if self.graph not in ("auto", "nearest"):
            reasons["neighbors"] = "Only the nearest-neighbour graph counts neighbours."
        return reasons

    def sigma_of(self, feature: str) -> float | Auto | None:
        """Return a feature's σ, or None if it has none of its own."""
        return cast(float | Auto | None, vars(self).get(f"sigma_{feature}"))

    def obstacles(self, is_image: bool, settings: "Settings") -> Obstacles:
        tokens = settings.chosen_tokens
        if is_image and tokens.touching:
            return {}
        return {
            ("graph", "adjacent"): f"{tokens.name if is_image else 'dots'} do not touch each other"
        }
