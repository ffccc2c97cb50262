"""Which features are on, and how strong. Both classes are made from the registered features."""

from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, PositiveFloat, create_model

from segviewer.settings import registry
from segviewer.settings.declaration import About, Auto, Parameters
from segviewer.settings.feature import Feature


def _weights_and_parameters() -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, feature in registry.features().items():
        meaning = f"Weight of {feature.meaning}. 0 is off."
        about = About(feature.title, meaning, limits=(0, 1000), slider=(0.05, 5), when_on=1)
        fields[name] = Annotated[float, about], feature.usual_weight
        fields |= {own: (field.annotation, field) for own, field in feature.model_fields.items()}
    return fields


@lru_cache(maxsize=64, typed=True)
def _made(model: type[Feature], /, **values: Any) -> Feature:
    """The panel and the plot ask for every feature many times at each move of a slider."""
    return model.model_construct(**values)


if TYPE_CHECKING:

    class _EachScale(Parameters): ...

    class _EachFeature(Parameters):
        def __getattr__(self, name: str) -> Any: ...

else:
    _EachFeature = create_model("_EachFeature", __base__=Parameters, **_weights_and_parameters())
    _EachScale = create_model(
        "_EachScale",
        __base__=Parameters,
        **{
            name: (PositiveFloat | Auto, "auto")
            for name, feature in registry.features().items()
            if feature.is_scaled
        },
    )


class Scales(_EachScale):
    """What brings each feature to colour's strength, before its weight. Taken from the data."""

    title = "Scales"


class Features(_EachFeature):
    """A weight for each feature, and the features' own parameters.

    At a weight of 1, a feature is about as strong as colour.

    Examples
    --------
    >>> sv.Features(color=0, texture=1).weights
    {'texture': 1.0}
    """

    title = "Features"

    only: Annotated[
        tuple[str, ...] | None,
        About("Only", "Keep just these of the features' coordinates.", unit="names"),
    ] = None
    scales: Scales = Field(default=Scales(), description="a number above 0 for each feature")

    if TYPE_CHECKING:

        def __init__(self, **values: Any) -> None: ...

    @property
    def weights(self) -> dict[str, float]:
        """The weights of the features that are on."""
        values = vars(self)
        return {name: values[name] for name in registry.features() if values[name]}

    def feature(self, name: str) -> Feature:
        """Return one feature with its own parameters, whether it is on or off."""
        model, values = registry.features()[name], vars(self)
        return _made(model, **{own: values[own] for own in model.__pydantic_fields__})

    def with_feature(self, feature: Feature) -> Self:
        return self.replace(**dict(feature))

    def unused(self) -> dict[str, str]:
        owners: dict[str, list[type[Feature]]] = {}
        for model in registry.features().values():
            for name in model.model_fields:
                owners.setdefault(name, []).append(model)
        return {
            name: f"{', '.join(model.title.lower() for model in models).capitalize()} "
            f"{'are' if models[1:] else 'is'} off."
            for name, models in owners.items()
            if not any(model.name in self.weights for model in models)
        }
